//! The storage of an `AtomicCell`: the bytes of each value that it has held, and a [`Location`]
//! that says which is current.

use core::mem::{ManuallyDrop, MaybeUninit};
use core::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::vec;
use std::vec::Vec;

use super::{Location, Unmodelled};

/// It owns the newest value. The others are kept for stale loads, which only a `Copy` type has.
pub(crate) struct Slot<T> {
    current: Location<usize>,
    values: Unmodelled<Vec<MaybeUninit<T>>>,
}

impl<T> Slot<T> {
    pub(crate) fn new(value: T) -> Self {
        Self { current: Location::new(0), values: Unmodelled::new(vec![MaybeUninit::new(value)]) }
    }

    pub(crate) fn into_inner(mut self) -> T {
        let current = *self.current.get_mut();
        // SAFETY: the slot owns this value, and is left with none to drop.
        unsafe { core::mem::take(self.values.get_mut())[current].assume_init_read() }
    }

    /// Forgets the old value.
    pub(crate) fn store(&self, value: T) {
        self.current.store(self.push(value), Release);
    }

    pub(crate) fn swap(&self, value: T) -> T {
        let new = self.push(value);
        ManuallyDrop::into_inner(self.copy(self.current.rmw(AcqRel, |_| new)))
    }

    fn push(&self, value: T) -> usize {
        let mut values = self.values.get();
        values.push(MaybeUninit::new(value));
        values.len() - 1
    }

    fn copy(&self, index: usize) -> ManuallyDrop<T> {
        // SAFETY: every entry has the bytes of a value, and no destructor runs on the copy.
        ManuallyDrop::new(unsafe { self.values.get()[index].assume_init_read() })
    }
}

impl<T: Copy> Slot<T> {
    pub(crate) fn load(&self) -> T {
        *self.copy(self.current.load(Acquire))
    }

    pub(crate) fn fetch_update(&self, mut f: impl FnMut(T) -> Option<T>) -> Result<T, T> {
        let next = |old| f(*self.copy(old)).map(|new| self.push(new));
        let result = self.current.try_update(AcqRel, Acquire, next);
        result.map(|old| *self.copy(old)).map_err(|found| *self.copy(found))
    }

    pub(crate) fn replace_with(&self, f: impl Fn(T) -> T) -> T {
        *self.copy(self.current.rmw(AcqRel, |old| self.push(f(*self.copy(old)))))
    }
}

impl<T: Copy + Eq> Slot<T> {
    pub(crate) fn exchange_if_equal(&self, current: T, new: T) -> Result<T, T> {
        self.fetch_update(|found| (found == current).then_some(new))
    }
}

impl<T> Drop for Slot<T> {
    fn drop(&mut self) {
        if let Some(value) = self.values.get_mut().get_mut(self.current.newest()) {
            // SAFETY: the slot owns the newest value.
            unsafe { value.assume_init_drop() }
        }
    }
}
