//! An atomic word of any type, on a loom atomic that holds an index into the values seen so far.
//!
//! Equal values have one index, so a compare-exchange is one operation of loom's, with exactly the
//! orderings that its caller gave.

use core::sync::atomic::Ordering::{self, Acquire, Relaxed};
use core::time::Duration;
use std::boxed::Box;
use std::vec;
use std::vec::Vec;

use loom::sync::atomic::AtomicUsize;

use super::Unmodelled;
use super::sleepers::Sleepers;
use super::turn::Turn;

/// It is one pointer, because loom's threads have small stacks. So the views of one word can still
/// be cast to each other.
pub(crate) struct Location<W>(Box<Parts<W>>);

struct Parts<W> {
    index: AtomicUsize,
    table: Unmodelled<Seen<W>>,
    /// A turn that each load has taken since the last write. See [`Location::race_with_loads`].
    loads: Unmodelled<Vec<Turn>>,
    sleepers: Sleepers,
}

struct Seen<W> {
    values: Vec<W>,
    /// The index that was written last.
    newest: usize,
}

impl<W: Copy + PartialEq> Location<W> {
    pub(crate) fn new(value: W) -> Self {
        Self(Box::new(Parts {
            index: AtomicUsize::new(0),
            table: Unmodelled::new(Seen { values: vec![value], newest: 0 }),
            loads: Unmodelled::default(),
            sleepers: Sleepers::default(),
        }))
    }

    /// Loom panics unless every other access happened before this one.
    pub(crate) fn get_mut(&mut self) -> &mut W {
        // This is often called from a destructor, and a second panic would lose the first's report.
        if !std::thread::panicking() {
            self.0.index.with_mut(|_| ());
            // The caller's value may equal an older one, so those are forgotten.
            *self = Self::new(self.newest());
        }
        let table = self.0.table.get_mut();
        &mut table.values[table.newest]
    }

    /// The value that was written last. Loom doesn't see this read.
    pub(super) fn newest(&self) -> W {
        let table = self.0.table.get();
        table.values[table.newest]
    }

    pub(super) fn load(&self, order: Ordering) -> W {
        let turn = Turn::default();
        turn.take();
        let index = self.0.index.load(order);
        self.0.loads.get().push(turn);
        self.value(index)
    }

    /// A load that never gives a stale value, which is how loom treats a failed compare-exchange.
    pub(super) fn load_latest(&self, order: Ordering) -> W {
        self.race_with_loads();
        let result = self.0.index.compare_exchange(usize::MAX, 0, Relaxed, order);
        self.value(result.unwrap_err())
    }

    pub(super) fn store(&self, value: W, order: Ordering) {
        self.race_with_loads();
        let index = self.index_of(value);
        self.0.index.store(index, order);
        self.0.table.get().newest = index;
    }

    pub(super) fn compare_exchange(
        &self,
        current: W,
        new: W,
        success: Ordering,
        failure: Ordering,
    ) -> Result<W, W> {
        self.race_with_loads();
        let (current, new) = (self.index_of(current), self.index_of(new));
        let result = self.0.index.compare_exchange(current, new, success, failure);
        if result.is_ok() {
            self.0.table.get().newest = new;
        }
        result.map(|found| self.value(found)).map_err(|found| self.value(found))
    }

    /// Replaces the value by `f` of it in one step, and returns the old one.
    pub(crate) fn rmw(&self, order: Ordering, f: impl Fn(W) -> W) -> W {
        let mut guess = self.newest();
        loop {
            let found = if order == Acquire && f(guess) == guess {
                // Loom may order a store before a read-modify-write that read an earlier value. A
                // lock's failed test-and-set would then undo the unlocking store, and the model
                // would hang. Such a write changes nothing and releases nothing, so it is left out.
                self.load_latest(Acquire)
            } else {
                let (Ok(found) | Err(found)) =
                    self.compare_exchange(guess, f(guess), order, Relaxed);
                found
            };
            if found == guess {
                return found;
            }
            guess = found;
        }
    }

    /// Replaces the value by `f` of it, unless `f` returns `None`.
    pub(crate) fn try_update(
        &self,
        set_order: Ordering,
        fetch_order: Ordering,
        mut f: impl FnMut(W) -> Option<W>,
    ) -> Result<W, W> {
        let mut old = self.load(fetch_order);
        while let Some(new) = f(old) {
            match self.compare_exchange(old, new, set_order, fetch_order) {
                Err(found) => old = found,
                replaced => return replaced,
            }
        }
        Err(old)
    }

    /// Sleeps while the value is `old`. It returns `None` only if the time runs out.
    pub(crate) fn wait(&self, old: W, order: Ordering, timeout: Duration) -> Option<W> {
        self.0.sleepers.wait_for(timeout, |is_notified| {
            let value = if is_notified { self.load_latest(order) } else { self.load(order) };
            (value != old).then_some(value)
        })
    }

    pub(crate) fn notify(&self, count: usize) {
        self.0.sleepers.notify(count);
    }

    /// Ends a wait that has a limit, and has reached it.
    pub(crate) fn give_up(&self) {
        self.0.sleepers.give_up();
    }

    /// Loom tries a write ahead of only the last access before it. If that is the writer's own load,
    /// as in every compare-exchange loop, then another thread's load would never see the write.
    /// Taking the turns of the loads before the last makes loom try the write ahead of those too.
    fn race_with_loads(&self) {
        let loads = core::mem::take(&mut *self.0.loads.get());
        loads.iter().rev().skip(1).for_each(Turn::take);
    }

    fn value(&self, index: usize) -> W {
        self.0.table.get().values[index]
    }

    fn index_of(&self, value: W) -> usize {
        let values = &mut self.0.table.get().values;
        values.iter().position(|&known| known == value).unwrap_or_else(|| {
            values.push(value);
            values.len() - 1
        })
    }
}
