//! [`Counters`]: a table whose size is in its type.

use core::fmt;

use super::shards::Claim;
use super::table::{self, CounterTable, Rows};
use crate::arch::contract::rseq::{Cpus, Spaced};
use crate::{AtomicU32, AtomicU64};

/// `N` totals that many threads can add to, for a histogram or a table of statistics.
///
/// An add lowers as [`Counter`](crate::Counter)'s does, but the `N` words of one CPU lie side by
/// side. CPUs past the first `CPUS` still count correctly, with a locked add.
///
/// ```
/// use asm_atomics::Counters;
///
/// static LENGTHS: Counters<8> = Counters::new();
///
/// std::thread::scope(|scope| {
///     for word in ["to", "be", "or", "not"] {
///         scope.spawn(move || LENGTHS.add(word.len(), 1));
///     }
/// });
/// assert_eq!(LENGTHS.sum(2), 3);
/// assert_eq!(LENGTHS.sums(), [0, 0, 3, 1, 0, 0, 0, 0]);
/// ```
///
/// # Size
///
/// There are `CPUS` rows of `8 * N` bytes for the CPUs, and `CPUS` rows of `8 * N + 8` bytes for
/// locked adds. Each row is rounded up to 128 bytes, which is also the alignment, and 128 more
/// follow. So `Counters<8>` takes 16 KiB and 128 bytes, and `Counters<256>` takes 264 KiB and 128.
/// Keep a large one off the stack, in a `static` or with [`from_ptr`](Self::from_ptr), or use a
/// `CounterVec`. In a debug build, `Box::default` passes the whole value through the stack once.
///
/// `CPUS` must be from 1 to 65,536, and `N` at most 2²⁷. Anything else doesn't compile:
///
/// ```compile_fail,E0080
/// static NOWHERE: asm_atomics::Counters<8, 0> = asm_atomics::Counters::new();
/// ```
#[cfg_attr(feature = "zerocopy", derive(zerocopy::FromBytes, zerocopy::KnownLayout))]
#[repr(C)]
pub struct Counters<const N: usize, const CPUS: usize = 64> {
    cpus: [Row<N>; CPUS],
    shards: [Shard<N>; CPUS],
    seed: AtomicU32,
}

#[cfg_attr(feature = "zerocopy", derive(zerocopy::FromBytes, zerocopy::KnownLayout))]
#[repr(C, align(128))]
struct Row<const N: usize>([AtomicU64; N]);

#[cfg_attr(feature = "zerocopy", derive(zerocopy::FromBytes, zerocopy::KnownLayout))]
#[repr(C, align(128))]
struct Shard<const N: usize> {
    totals: [AtomicU64; N],
    claim: Claim,
}

impl<const N: usize, const CPUS: usize> Counters<N, CPUS> {
    /// A sequence has both the number of CPUs and the size of a row as 32-bit immediates.
    const FITS: () = {
        assert!(CPUS >= 1 && CPUS as u64 <= 1 << 16, "`Counters` needs from 1 to 65,536 CPUS");
        assert!(N as u64 <= 1 << 27, "`Counters` holds at most 2^27 counters");
    };

    /// Counters that are all at zero.
    pub const fn new() -> Self {
        const fn zeros<const N: usize>() -> [AtomicU64; N] {
            [const { AtomicU64::new(0) }; N]
        }
        let () = Self::FITS;
        Self {
            cpus: [const { Row(zeros()) }; CPUS],
            shards: [const { Shard { totals: zeros(), claim: Claim::new() } }; CPUS],
            seed: AtomicU32::new(0),
        }
    }

    /// Views memory as counters. Bytes that are all zero are counters at zero.
    ///
    /// ```
    /// use asm_atomics::Counters;
    /// use std::alloc::{Layout, alloc_zeroed};
    ///
    /// type Ports = Counters<65536, 8>;
    /// // SAFETY: the memory has the right layout, is zeroed, and is never freed.
    /// let ports: &'static Ports = unsafe {
    ///     let memory = alloc_zeroed(Layout::new::<Ports>());
    ///     assert!(!memory.is_null());
    ///     Ports::from_ptr(memory.cast())
    /// };
    /// ports.add(443, 1);
    /// assert_eq!(ports.sum(443), 1);
    /// ```
    ///
    /// # Safety
    ///
    /// As for [`Counter::from_ptr`](crate::Counter::from_ptr), with the size of a `Self`.
    #[inline]
    pub const unsafe fn from_ptr<'a>(ptr: *mut Self) -> &'a Self {
        let () = Self::FITS;
        // SAFETY: the caller's promise.
        unsafe { &*ptr }
    }

    /// Adds `value` to one counter, as [`Counter::add`](crate::Counter::add) does. For a value that
    /// also goes down, use an [`AtomicI64`](crate::AtomicI64).
    ///
    /// # Panics
    ///
    /// If `index` is `N` or more.
    #[inline]
    #[track_caller]
    pub fn add(&self, index: usize, value: u64) {
        table::add(self, index, value);
    }

    /// The total of one counter, as [`Counter::sum`](crate::Counter::sum) gives it.
    ///
    /// # Panics
    ///
    /// If `index` is `N` or more.
    #[track_caller]
    pub fn sum(&self, index: usize) -> u64 {
        table::sum(self, index)
    }

    /// The total of every counter. While writers are running, they are not all of one moment.
    pub fn sums(&self) -> [u64; N] {
        table::sums(self, 0)
    }
}

// SAFETY: a row starts with its words, and `FITS` checks the sizes.
unsafe impl<const N: usize, const CPUS: usize> CounterTable for Counters<N, CPUS> {
    #[inline(always)]
    fn columns(&self) -> usize {
        let () = Self::FITS;
        N
    }

    #[inline(always)]
    fn cpus(&self) -> impl Cpus {
        &self.cpus as Spaced<Row<N>, CPUS>
    }

    #[inline(always)]
    fn cpu_rows(&self) -> Rows {
        Rows::within(&self.cpus, 0)
    }

    #[inline(always)]
    fn shards(&self) -> Rows {
        Rows::within(&self.shards, 0)
    }

    #[inline(always)]
    fn seed(&self) -> &AtomicU32 {
        &self.seed
    }
}

impl<const N: usize, const CPUS: usize> Default for Counters<N, CPUS> {
    fn default() -> Self {
        // A constant goes straight to the caller's place, even in a debug build. A call would leave
        // further copies on the stack.
        const { Self::new() }
    }
}

impl<const N: usize, const CPUS: usize> fmt::Debug for Counters<N, CPUS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries((0..N).map(|index| self.sum(index))).finish()
    }
}
