//! Spreads the threads that make locked adds over several cache lines.
//!
//! A thread's shard is a hash of where its stack is, which needs no OS and no thread-local. When
//! two busy threads land on one shard they notice, and the hash changes. Any thread may add to any
//! shard, so nothing here affects a total.

use core::sync::atomic::Ordering::Relaxed;

use crate::arch::Backend;
use crate::arch::contract::Isa;
use crate::lower::GOLDEN;
use crate::{AtomicU32, AtomicU64};

/// How many times a shard changes hands before the hash's *seed* changes, which gives every thread a
/// new shard.
const PATIENCE: u32 = 256;

/// Which thread last used a shard. It lies in the shard, so checking it fetches no other cache line.
#[cfg_attr(
    feature = "zerocopy",
    derive(zerocopy::FromBytes, zerocopy::IntoBytes, zerocopy::KnownLayout)
)]
#[repr(C)]
pub(super) struct Claim {
    last_thread: AtomicU32,
    handovers: AtomicU32,
}

impl Claim {
    pub(super) const fn new() -> Self {
        Self { last_thread: AtomicU32::new(0), handovers: AtomicU32::new(0) }
    }

    #[inline(always)]
    pub(super) fn is_held_by(&self, thread: u32) -> bool {
        self.last_thread.load(Relaxed) == thread
    }

    /// It makes the add too, so that its caller has no register to save.
    #[cold]
    pub(super) fn take_over_and_add(
        &self,
        value: u64,
        word: &AtomicU64,
        thread: u32,
        seed: &AtomicU32,
    ) {
        word.add(value, Relaxed);
        self.last_thread.store(thread, Relaxed);
        if self.handovers.fetch_add(1, Relaxed) % PATIENCE == PATIENCE - 1 {
            // An even step keeps the hash's multiplier, `GOLDEN ^ seed`, odd.
            seed.add(GOLDEN << 1, Relaxed);
        }
    }
}

/// The number of a thread's shard. It is below `count`, which must not be zero.
#[inline(always)]
pub(super) fn pick(thread: u32, seed: &AtomicU32, count: usize) -> usize {
    let hash = thread.wrapping_mul(GOLDEN ^ seed.load(Relaxed));
    ((u64::from(hash) * count as u64) >> 32) as usize
}

/// A number that differs between threads, on any target.
#[inline(always)]
pub(super) fn this_thread() -> u32 {
    (Backend::stack_address() >> 12) as u32
}
