//! How every kind of counter adds and sums.
//!
//! A table has a column for each total, and two kinds of row. A CPU's row takes unlocked adds, from a
//! restartable sequence on that CPU. A shard takes locked adds, from any thread whose sequence can't
//! run or was interrupted. The kinds must never mix, because an unlocked add can overwrite a locked
//! one.
//!
//! A *locked* add is an ordinary atomic one, so called after x86's prefix. It doesn't block.

use core::slice;
use core::sync::atomic::Ordering::{Acquire, Relaxed};

use super::shards::{self, Claim};
use crate::arch::Backend;
use crate::arch::contract::Isa;
use crate::arch::contract::rseq::{Cpus, RowAdd};
use crate::lower::report;
use crate::os::rseq::Area;
use crate::{AtomicU32, AtomicU64};

/// `count` rows, which start `stride` bytes apart.
#[derive(Clone, Copy)]
pub(super) struct Rows {
    pub(super) first: *const AtomicU64,
    pub(super) count: usize,
    pub(super) stride: usize,
}

impl Rows {
    /// A row in each of `items`, which starts `offset` bytes into it.
    #[inline(always)]
    pub(super) fn within<T>(items: &[T], offset: usize) -> Self {
        let first = items.as_ptr().wrapping_byte_add(offset).cast();
        Self { first, count: items.len(), stride: size_of::<T>() }
    }

    /// # Safety
    ///
    /// `number` is below `count`.
    #[inline(always)]
    unsafe fn start_of(self, number: usize) -> *const AtomicU64 {
        // SAFETY: the rows are in one allocation.
        unsafe { self.first.byte_add(number * self.stride) }
    }
}

/// Where a type of counter has its rows.
///
/// # Safety
///
/// Each row is `columns` words of the value's own, which only [`add`] writes. There is at least one
/// shard, and a [`Claim`] follows the words of each. `cpus` leads only to `cpu_rows`, and never to the
/// same one for two CPUs.
pub(super) unsafe trait CounterTable {
    fn columns(&self) -> usize;
    fn cpus(&self) -> impl Cpus;
    fn cpu_rows(&self) -> Rows;
    fn shards(&self) -> Rows;
    /// The seed of the hash that picks a shard.
    fn seed(&self) -> &AtomicU32;

    #[inline(always)]
    fn area(&self) -> Option<Area> {
        Area::find()
    }
}

#[inline(always)]
#[track_caller]
pub(super) fn add(table: &impl CounterTable, index: usize, value: u64) {
    // The compiler hoists this out of a loop only if it comes before the check.
    let area = table.area();
    if index >= table.columns() {
        return out_of_range(index, table.columns());
    }
    // SAFETY: the index is within a row, each shard's number is below their count, and the table
    // vouches for the rest.
    unsafe {
        let add = RowAdd { cpus: table.cpus(), index, value };
        if matches!(area, Some(area) if area.add_on_this_cpu(add)) {
            return;
        }
        let shards = table.shards();
        // A GPU's threads all have one stack address, and too many run at once to claim a shard.
        if let Some(processor) = Backend::processor() {
            let shard = shards.start_of((processor % shards.count as u32) as usize);
            return (*shard.add(index)).add(value, Relaxed);
        }
        let thread = shards::this_thread();
        let shard = shards.start_of(shards::pick(thread, table.seed(), shards.count));
        let (word, claim) = (&*shard.add(index), &*shard.add(table.columns()).cast::<Claim>());
        if shards.count == 1 || claim.is_held_by(thread) {
            word.add(value, Relaxed);
        } else {
            claim.take_over_and_add(value, word, thread, table.seed());
        }
    }
}

#[inline]
#[track_caller]
pub(super) fn sum(table: &impl CounterTable, index: usize) -> u64 {
    if index >= table.columns() {
        out_of_range(index, table.columns());
    }
    let [sum] = sums(table, index);
    sum
}

/// The totals of `N` columns from `start` on, read a row at a time. It writes nothing to the table.
#[inline]
pub(super) fn sums<const N: usize>(table: &impl CounterTable, start: usize) -> [u64; N] {
    // Some 32-bit CPUs can load 64 bits at once only with a compare-exchange.
    let load_writes = report::load_writes::<u64>();
    let mut sums = [0_u64; N];
    for rows in [table.cpu_rows(), table.shards()] {
        for number in 0..rows.count {
            // SAFETY: the table vouches for this row.
            let row = unsafe { slice::from_raw_parts(rows.start_of(number), table.columns()) };
            for (sum, word) in sums.iter_mut().zip(row.iter().skip(start)) {
                let part = if load_writes { load_halves(word) } else { word.load(Relaxed) };
                *sum = sum.wrapping_add(part);
            }
        }
    }
    sums
}

/// It is declared to return so that an add can end in a jump to it. A call that never returns would
/// give every add a stack frame.
#[cold]
#[inline(never)]
#[track_caller]
fn out_of_range(index: usize, len: usize) {
    panic!("index out of bounds: there are {len} counters but the index is {index}")
}

/// Reads the low half between two equal readings of the high one. That is a value that the word had,
/// unless adds took it all the way round meanwhile.
#[inline]
fn load_halves(word: &AtomicU64) -> u64 {
    // SAFETY: only a back end in assembly has such a load, and there lock-free accesses of different
    // sizes may race.
    let [first, second] = unsafe { &*word.as_ptr().cast::<[AtomicU32; 2]>() };
    let (low, high) =
        if cfg!(target_endian = "little") { (first, second) } else { (second, first) };
    loop {
        let (above, below) = (high.load(Acquire), low.load(Acquire));
        if high.load(Relaxed) == above {
            return u64::from(above) << 32 | u64::from(below);
        }
    }
}
