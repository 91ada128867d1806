//! Waiting on an address, with no lock and nothing on a stack.
//!
//! Each address that has a waiter has a *record*, and its waiters sleep on the record's *epoch*. So
//! the value may have any width, and the kernel's queue for that epoch holds this address's waiters
//! and no others. That is what makes the counts exact.
//!
//! An address picks a *bucket*, which is a list of records and a count of their waiters. A list
//! grows when all of its records are in use, and never shrinks. A thread *pins* a record before it
//! relies on it, and only a record with no pin can be given another address.
//!
//! # Why no wake-up is lost
//!
//! A waiter counts itself in its record and its bucket, reads the epoch, fences, and compares the
//! value. A notifier has stored the value, fences, and looks at the counts. Whichever fence is second
//! shows its thread what the other wrote. Either the waiter sees the new value and stays awake, or
//! the notifier finds the record, changes the epoch and wakes its sleepers. A waiter that wasn't yet
//! asleep then can't fall asleep on the old epoch. No notify counted it, so it compares again.
//!
//! A woken thread may not get a CPU for some time, and nor may its notifier. So whichever of the two
//! comes first takes it off the counts, and later notifies make no system call for its sake.
//!
//! # Why a thread that stops harms nobody
//!
//! No step waits for another thread. One that stops for ever leaves a pin or a count behind. The pin
//! keeps one record from being reused, and the count makes notifies on that one address ask the
//! kernel. A count that would overflow stays at its maximum for good.
//!
//! That is also why an address may have two records: a thread that finds no record ready takes a
//! free one, and doesn't wait for another thread that is doing the same. A notify visits them all,
//! from the first on. New waiters join the last, so the earlier ones drain. A thread that waits
//! again at once may then be woken and counted twice by one notify, but only after all the others.

use core::iter;
use core::ptr::null_mut;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};

use super::{Machine, Shared, Slept};

/// How a `raw::wait` ended. As integers, these are the results of WebAssembly's `memory.atomic.wait`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WaitResult {
    /// A notify woke the thread, and counted it.
    Woken = 0,
    /// The value didn't have the expected bits, so the thread didn't sleep.
    NotEqual = 1,
    /// The timeout passed, and no notify counted the thread.
    TimedOut = 2,
}

/// All zeros is a free record at the end of its list.
#[repr(C)]
pub(crate) struct Record<M: Machine, S> {
    pub(crate) next: M::Ptr<Self>,
    /// It means something only while the record is pinned.
    pub(crate) address: M::Usize,
    /// How many threads rely on the record, or [`TAKING`].
    pub(crate) pins: M::U32,
    /// How many of them are waiting.
    pub(crate) waiters: M::U32,
    pub(crate) epoch: M::U32,
    /// The wake-ups that notifiers have reported, less those that waiters have. It is signed.
    pub(crate) balance: M::U32,
    /// Whatever else the system needs to put threads to sleep on `epoch`.
    pub(crate) sleepers: S,
}

/// The records of the addresses that have one hash.
pub(crate) struct Bucket<'a, M: Machine, S> {
    /// The waiters of all its records, and perhaps of other buckets'.
    pub(crate) waiters: &'a M::U32,
    pub(crate) first: &'a Record<M, S>,
}

/// A thread is giving the record a new address.
const TAKING: u32 = u32::MAX;
/// The maximum of a count.
pub(crate) const FULL: u32 = TAKING - 1;

#[inline]
fn count_up(count: &impl Shared<u32>) {
    count.update(Relaxed, |count| (count < FULL).then(|| count + 1));
}

#[inline]
fn count_down(count: &impl Shared<u32>, by: u32) {
    count.update(Release, |count| (count < FULL && by != 0).then(|| count.wrapping_sub(by)));
}

impl<M: Machine, S> Record<M, S> {
    #[inline(always)]
    fn next(&self) -> Option<&Self> {
        // SAFETY: a record that is in a list is never freed.
        unsafe { self.next.load(Acquire).as_ref() }
    }

    /// Pins the record if it is in use for `address`, and returns whether it did.
    #[inline]
    fn pin(&self, address: usize) -> bool {
        let pins = self
            .pins
            .update(Acquire, |pins| (pins != 0 && pins != TAKING).then(|| FULL.min(pins + 1)));
        if pins == 0 || pins == TAKING {
            return false;
        }
        // It may have passed to another address since the caller looked. Now it can't.
        let is_right = self.address.load(Relaxed) == address;
        if !is_right {
            count_down(&self.pins, 1);
        }
        is_right
    }

    /// Pins the record and gives it `address` if it is free, and returns whether it did.
    #[inline]
    fn take(&self, address: usize) -> bool {
        let is_taken = self.pins.load(Relaxed) == 0 && self.pins.replace(0, TAKING, Acquire);
        if is_taken {
            self.address.store(address, Relaxed);
            self.pins.store(1, Release);
        }
        is_taken
    }

    /// Reports wake-ups, as a positive number from a notifier or as -1 from a waiter. Returns how many
    /// of them the other side has not reported yet.
    #[inline]
    fn report(&self, woken: i32) -> u32 {
        let balance =
            self.balance.update(Relaxed, |balance| Some(balance.wrapping_add_signed(woken)));
        let ahead = balance.cast_signed().wrapping_mul(woken.signum());
        ahead.max(0).cast_unsigned().min(woken.unsigned_abs())
    }

    /// Sleeps once, if `unchanged` says so. The thread has joined this record.
    ///
    /// `sleep` is the futex: it sleeps if `epoch` still has the value that it is given.
    #[inline(always)]
    pub(crate) fn wait(
        &self,
        mut unchanged: impl FnMut() -> bool,
        mut sleep: impl FnMut(u32) -> Slept,
    ) -> WaitResult {
        loop {
            let epoch = self.epoch.load(Relaxed);
            M::fence(SeqCst); // Pairs with the notifier's.
            if !unchanged() {
                return WaitResult::NotEqual;
            }
            match sleep(epoch) {
                Slept::Woken => {
                    // This shows the thread all that its notifier wrote before it changed the epoch.
                    self.epoch.load(Acquire);
                    return WaitResult::Woken;
                }
                Slept::TimedOut => return WaitResult::TimedOut,
                Slept::Early => {}
            }
        }
    }
}

impl<'a, M: Machine, S> Bucket<'a, M, S> {
    #[inline(always)]
    fn records_of(&self, address: usize) -> impl Iterator<Item = &'a Record<M, S>> {
        iter::successors(Some(self.first), |record| record.next())
            .filter(move |record| record.address.load(Relaxed) == address)
    }

    /// Makes this thread a waiter on `address`, until it calls [`leave`](Self::leave).
    ///
    /// `allocate` gives a record of zeros that nobody else has. If it is needed and fails, so does this.
    #[inline]
    pub(crate) fn join(
        &self,
        address: usize,
        allocate: impl FnMut() -> Option<&'a Record<M, S>>,
    ) -> Option<&'a Record<M, S>> {
        let is_in_use = |record: &&Record<M, S>| record.pins.load(Relaxed) != 0;
        let record = match self.records_of(address).filter(is_in_use).last() {
            Some(record) if record.pin(address) => record,
            _ => self.take_free(address, allocate)?,
        };
        count_up(&record.waiters);
        count_up(self.waiters);
        Some(record)
    }

    #[inline]
    fn take_free(
        &self,
        address: usize,
        mut allocate: impl FnMut() -> Option<&'a Record<M, S>>,
    ) -> Option<&'a Record<M, S>> {
        let mut record = self.first;
        while !record.take(address) {
            match record.next() {
                Some(next) => record = next,
                None => Self::append(record, allocate()?),
            }
        }
        Some(record)
    }

    /// Puts `new` at the end of the list that `record` is in.
    #[inline]
    fn append(mut record: &Record<M, S>, new: &Record<M, S>) {
        while !record.next.replace(null_mut(), (&raw const *new).cast_mut(), Release) {
            record = record.next().unwrap_or(record);
        }
    }

    #[inline]
    pub(crate) fn leave(&self, record: &Record<M, S>, outcome: WaitResult) {
        self.unpin(record, if outcome == WaitResult::Woken { record.report(-1) } else { 1 });
    }

    /// Also takes the waiters that have `gone` off the counts.
    #[inline]
    fn unpin(&self, record: &Record<M, S>, gone: u32) {
        count_down(self.waiters, gone);
        count_down(&record.waiters, gone);
        count_down(&record.pins, 1);
    }

    /// The first half of a notify. If this is false, there is nobody to [`wake`](Self::wake).
    #[inline(always)]
    pub(crate) fn has_waiters(&self) -> bool {
        M::fence(SeqCst); // Pairs with the waiter's.
        self.waiters.load(Relaxed) != 0
    }

    /// Wakes at most `count` waiters on `address`, and returns how many. `wake` is the futex, which
    /// does that for one record.
    #[inline(always)]
    pub(crate) fn wake(
        &self,
        address: usize,
        count: usize,
        wake: impl Fn(&Record<M, S>, usize) -> usize,
    ) -> usize {
        let mut woken = 0;
        let mut records =
            self.records_of(address).filter(|record| record.waiters.load(Relaxed) != 0);
        let mut next = records.next();
        while let Some(record) = next.filter(|_| woken < count) {
            // Looking only after the wake could find a record that a woken thread has just taken.
            next = records.next();
            if record.pin(address) {
                record.epoch.update(Release, |epoch| Some(epoch.wrapping_add(1)));
                let here = wake(record, count - woken);
                self.unpin(record, if here == 0 { 0 } else { record.report(here as i32) });
                woken += here;
            }
        }
        woken
    }
}
