//! [`CounterVec`]: a table that is sized at run time.

use alloc::{boxed::Box, vec, vec::Vec};
use core::{fmt, ptr};

use super::shards::Claim;
use super::table::{self, CounterTable, Rows};
use crate::AtomicU32;
use crate::arch::contract::rseq::Cpus;
use crate::os::{self, rseq::Area};

/// Rows start on lines of their own. It is the alignment of the other counters too.
const LINE: usize = 128;

/// How many CPUs there are taken to be, if the system doesn't say.
const ASSUMED_CPUS: usize = 4;

/// Totals that many threads can add to, whose number is chosen at run time. It needs the `alloc`
/// feature.
///
/// It is [`Counters`](crate::Counters) on the heap, with rows only for the CPUs that this process may
/// run on. A thread on any other CPU still counts correctly, with a locked add.
///
/// ```
/// use asm_atomics::CounterVec;
///
/// let routes = ["/", "/login", "/search"];
/// let hits = CounterVec::new(routes.len());
/// std::thread::scope(|scope| {
///     for route in [0, 2, 2] {
///         let hits = &hits;
///         scope.spawn(move || hits.add(route, 1));
///     }
/// });
/// assert_eq!(hits.sum(2), 2);
/// assert!(hits.iter().eq([1, 0, 2]));
/// ```
///
/// # Size
///
/// It has at most two rows of `8 * len` bytes for each CPU, each padded to a multiple of 128. With
/// restartable sequences and many CPUs, it has five rows for every four.
// The tests find the rows through the first field.
#[repr(C)]
pub struct CounterVec {
    cpu_rows: Rows,
    shards: Rows,
    len: usize,
    /// Kept here, it takes one load to find.
    area: Option<Area>,
    row_of_cpu: Box<[*mut u64]>,
    /// A line for the seed, then the CPUs' rows, then the shards. Only the pointers above reach it.
    memory: Vec<u8>,
}

// SAFETY: the pointers lead only to atomics, in memory that the value owns.
unsafe impl Send for CounterVec {}
// SAFETY: the same.
unsafe impl Sync for CounterVec {}

impl CounterVec {
    /// `len` counters at zero.
    ///
    /// The CPUs that get rows are those that this thread or the main thread may run on now. On systems
    /// other than Linux and Android it takes their number from `std`, and without that feature
    /// assumes four.
    ///
    /// # Panics
    ///
    /// As a `Vec` does, if it would take more than `isize::MAX` bytes. If the allocator refuses the
    /// memory, it calls [`handle_alloc_error`](alloc::alloc::handle_alloc_error).
    pub fn new(len: usize) -> Self {
        let cpus = os::cpus::allowed();
        let area = Area::find();
        if area.is_some() && !cpus.is_empty() {
            // Shards then take only the adds that were interrupted, or came from other CPUs.
            Self { area, ..Self::with_rows(len, &cpus, cpus.len().div_ceil(4)) }
        } else {
            // Threads pick shards by a hash, which needs spare ones to keep them apart.
            let count = if cpus.is_empty() { ASSUMED_CPUS } else { cpus.len() };
            Self::with_rows(len, &[], 2 * count - 1)
        }
    }

    /// `cpus` is in rising order, and `shards` is not zero.
    fn with_rows(len: usize, cpus: &[usize], shards: usize) -> Self {
        // A size that overflows stays at the maximum, which `Vec` refuses.
        let stride = |extra| {
            let bytes = len.saturating_mul(size_of::<u64>()).saturating_add(extra);
            bytes.checked_next_multiple_of(LINE).unwrap_or(usize::MAX)
        };
        let (cpu_stride, shard_stride) = (stride(0), stride(size_of::<Claim>()));
        let cpu_bytes = cpu_stride.saturating_mul(cpus.len());
        let bytes = shard_stride.saturating_mul(shards).saturating_add(cpu_bytes);
        // Asked for more alignment than `malloc` has, the allocator would touch every page to zero it.
        let mut memory = vec![0_u8; bytes.saturating_add(2 * LINE - 1)];
        let start = memory.as_mut_ptr();
        let first = start.wrapping_add(start.addr().wrapping_neg() % LINE + LINE);

        let mut row_of_cpu = vec![ptr::null_mut(); cpus.last().map_or(0, |last| last + 1)];
        for (row, &cpu) in cpus.iter().enumerate() {
            row_of_cpu[cpu] = first.wrapping_add(row * cpu_stride).cast();
        }
        let rows = |first: *mut u8, count, stride| Rows { first: first.cast(), count, stride };
        Self {
            cpu_rows: rows(first, cpus.len(), cpu_stride),
            shards: rows(first.wrapping_add(cpu_bytes), shards, shard_stride),
            len,
            area: None,
            row_of_cpu: row_of_cpu.into(),
            memory,
        }
    }

    /// The number of counters.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no counters.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Adds `value` to one counter, as [`Counter::add`](crate::Counter::add) does. For a value that
    /// also goes down, use an [`AtomicI64`](crate::AtomicI64).
    ///
    /// # Panics
    ///
    /// If `index` is [`len`](Self::len) or more.
    #[inline]
    #[track_caller]
    pub fn add(&self, index: usize, value: u64) {
        table::add(self, index, value);
    }

    /// The total of one counter, as [`Counter::sum`](crate::Counter::sum) gives it.
    ///
    /// # Panics
    ///
    /// If `index` is [`len`](Self::len) or more.
    #[track_caller]
    pub fn sum(&self, index: usize) -> u64 {
        table::sum(self, index)
    }

    /// The total of each counter in turn. Each is summed when the iterator reaches it.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = u64> + ExactSizeIterator + Clone {
        (0..self.len).map(|index| self.sum(index))
    }
}

// SAFETY: `with_rows` laid the memory out so. Zeros are atomics at zero, and a new claim.
unsafe impl CounterTable for CounterVec {
    #[inline(always)]
    fn columns(&self) -> usize {
        self.len
    }

    #[inline(always)]
    fn cpus(&self) -> impl Cpus {
        &*self.row_of_cpu
    }

    #[inline(always)]
    fn cpu_rows(&self) -> Rows {
        self.cpu_rows
    }

    #[inline(always)]
    fn shards(&self) -> Rows {
        self.shards
    }

    #[inline(always)]
    fn seed(&self) -> &AtomicU32 {
        // SAFETY: the line before the rows holds nothing else.
        unsafe { &*self.cpu_rows.first.byte_sub(LINE).cast() }
    }

    #[inline(always)]
    fn area(&self) -> Option<Area> {
        self.area
    }
}

impl fmt::Debug for CounterVec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bytes(counters: &CounterVec) -> usize {
        size_of::<CounterVec>() + counters.memory.capacity() + size_of_val(&*counters.row_of_cpu)
    }

    #[test]
    fn many_counters_take_at_most_16_bytes_for_each_counter_and_cpu() {
        let cpus = os::cpus::allowed().len();
        // One CPU needs a row and a shard, which are the 16 bytes, and then the lines around them.
        let allowance = if cpus == 1 { 1024 } else { 0 };
        let cpus = if cpus == 0 { ASSUMED_CPUS } else { cpus };
        for len in [10_000, 100_000] {
            let bytes = bytes(&CounterVec::new(len));
            assert!(bytes <= 16 * len * cpus + allowance, "{bytes} bytes on {cpus} CPUs");
        }
    }

    #[test]
    fn cpus_that_are_far_apart_take_only_their_own_rows() {
        let counters = CounterVec::with_rows(10_000, &[3, 67], 1);
        assert!(bytes(&counters) < 3 * 81_000);
        let rows = counters.row_of_cpu.iter().enumerate().filter(|(_, row)| !row.is_null());
        let offsets = rows.map(|(cpu, row)| (cpu, row.addr() - counters.cpu_rows.first.addr()));
        assert!(offsets.eq([(3, 0), (67, 80_000)]));
    }
}
