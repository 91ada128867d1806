//! [`Counter`]: a table of one column, in which a CPU's row and a shard share a line.

use core::fmt;
use core::mem::offset_of;

use super::shards::Claim;
use super::table::{self, CounterTable, Rows};
use crate::arch::contract::rseq::{Cpus, Spaced};
use crate::{AtomicU32, AtomicU64};

/// The lines of a [`Counter`]. Each has a CPU's word, and each but the last has a shard.
const LINES: usize = 64;

/// A total that many threads can add to without sharing a cache line. It takes 8 KiB, is aligned
/// to 128 bytes, allocates nothing, and needs no OS.
///
/// Where the thread has an rseq area, as [`cpu::rseq`](crate::cpu::rseq) tells, an add is a plain
/// add to a word of the current CPU. Elsewhere, and on CPUs past the first 64, it is an atomic add
/// to a word that the thread seldom shares.
///
/// ```
/// static REQUESTS: asm_atomics::Counter = asm_atomics::Counter::new();
///
/// std::thread::scope(|scope| {
///     for _ in 0..4 {
///         scope.spawn(|| REQUESTS.add(10));
///     }
/// });
/// assert_eq!(REQUESTS.sum(), 40);
/// ```
///
/// A program that adds to a counter, and is linked against glibc 2.35 or later, needs 2.35 to load.
#[cfg_attr(
    feature = "zerocopy",
    derive(zerocopy::FromBytes, zerocopy::IntoBytes, zerocopy::KnownLayout)
)]
#[repr(transparent)]
pub struct Counter {
    lines: [Line; LINES],
}

/// 128 bytes: a cache line on some CPUs, and the pair that is prefetched together on others.
#[cfg_attr(
    feature = "zerocopy",
    derive(zerocopy::FromBytes, zerocopy::IntoBytes, zerocopy::KnownLayout)
)]
#[repr(C, align(128))]
struct Line {
    shard_total: AtomicU64,
    claim: Claim,
    /// Every locked add reads the last line's, which is seldom written since that line has no shard.
    seed: AtomicU32,
    /// Keeps a CPU's word 64 bytes from the shard's, which a thread on another CPU may be using.
    gap: [u8; 44],
    cpu_total: AtomicU64,
    rest: [u8; 56],
}

impl Counter {
    /// A counter at zero.
    pub const fn new() -> Self {
        const fn line() -> Line {
            Line {
                shard_total: AtomicU64::new(0),
                claim: Claim::new(),
                seed: AtomicU32::new(0),
                gap: [0; 44],
                cpu_total: AtomicU64::new(0),
                rest: [0; 56],
            }
        }
        Self { lines: [const { line() }; LINES] }
    }

    /// Views memory as a counter. Bytes that are all zero are a counter at zero.
    ///
    /// ```
    /// use asm_atomics::Counter;
    /// use std::alloc::{Layout, alloc_zeroed};
    ///
    /// // SAFETY: the memory has a counter's layout, is zeroed, and is never freed.
    /// let counter: &'static Counter = unsafe {
    ///     let memory = alloc_zeroed(Layout::new::<Counter>());
    ///     assert!(!memory.is_null());
    ///     Counter::from_ptr(memory.cast())
    /// };
    /// counter.add(2);
    /// assert_eq!(counter.sum(), 2);
    /// ```
    ///
    /// # Safety
    ///
    /// `ptr` is aligned to 128 bytes, and valid for 8 KiB during `'a`. The bytes are all zero or a
    /// counter's, and during `'a` they are used only as a counter. They may be mapped read-only, if
    /// nothing calls [`add`](Self::add) through that mapping.
    ///
    /// Processes that share them run under one kernel, and use the same release of this library. Where
    /// [`AtomicU64`] [takes a lock](AtomicU64::is_lock_free), which belongs to one process, only one of
    /// them adds, and another's sum can be out by a multiple of 2³² while it does.
    #[inline]
    pub const unsafe fn from_ptr<'a>(ptr: *mut Self) -> &'a Self {
        // SAFETY: the caller's promise.
        unsafe { &*ptr }
    }

    /// Adds `value`, wrapping. It is `Relaxed`, and a signal handler may call it wherever
    /// [`AtomicU64`] is lock-free.
    ///
    /// A counter is not a gauge. For a value that also goes down, such as the number of open
    /// connections, use an [`AtomicI64`](crate::AtomicI64). A sum is no snapshot: it can meet many
    /// subtractions on one CPU and miss their additions on another, and so be far from any value that
    /// the total ever had.
    #[inline]
    pub fn add(&self, value: u64) {
        table::add(self, 0, value);
    }

    /// The total, wrapping. It is exact once the writers have stopped; until then it counts every
    /// `add` that happened before it, and perhaps some others. It never writes to the counter.
    pub fn sum(&self) -> u64 {
        table::sum(self, 0)
    }
}

// SAFETY: a line starts with a shard's word and its claim, and has one CPU's word.
unsafe impl CounterTable for Counter {
    #[inline(always)]
    fn columns(&self) -> usize {
        1
    }

    #[inline(always)]
    fn cpus(&self) -> impl Cpus {
        self.cpu_rows().first as Spaced<Line, LINES>
    }

    #[inline(always)]
    fn cpu_rows(&self) -> Rows {
        Rows::within(&self.lines, offset_of!(Line, cpu_total))
    }

    #[inline(always)]
    fn shards(&self) -> Rows {
        let [shards @ .., _] = &self.lines;
        Rows::within(shards, 0)
    }

    #[inline(always)]
    fn seed(&self) -> &AtomicU32 {
        &self.lines[LINES - 1].seed
    }
}

impl Default for Counter {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Counter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.sum().fmt(f)
    }
}
