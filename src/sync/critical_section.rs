//! The lock for bare metal, where an interrupt handler would spin for ever on a lock that the code
//! it interrupted holds. It has the interface of `lock_table.rs`, with one lock for every address.

use core::cell::Cell;
use core::sync::atomic::Ordering::{self, SeqCst};
use core::sync::atomic::fence;

use critical_section::{CriticalSection, Mutex};

use crate::arch::launder;

pub(super) const NAME: &str = "critical section";

/// How many writes there have been through [`Section::write`].
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Version(u64);

static VERSION: Mutex<Cell<Version>> = Mutex::new(Cell::new(Version(0)));

#[inline(always)]
fn exclusively<R>(access: impl FnOnce(CriticalSection) -> R) -> R {
    // A critical section is only acquire and release. That orders it with other sections, and the
    // fences order it with lock-free `SeqCst` operations too.
    let order_with_lock_free = || {
        if cfg!(target_has_atomic = "ptr") {
            fence(SeqCst);
        }
    };
    critical_section::with(|section| {
        order_with_lock_free();
        let result = access(section);
        order_with_lock_free();
        result
    })
}

#[derive(Clone, Copy)]
pub(crate) struct Section;

pub(crate) use Section as Lock;

impl Section {
    #[inline(always)]
    pub(crate) fn of_cell(_address: usize) -> Self {
        Self
    }

    #[inline(always)]
    pub(crate) fn read<R>(self, _: Ordering, copy: impl FnMut() -> R) -> (R, Version) {
        self.read_locked(copy)
    }

    #[inline(always)]
    pub(crate) fn try_read(self, copy: impl FnMut()) -> Option<Version> {
        Some(self.read_locked(copy).1)
    }

    #[inline(always)]
    pub(crate) fn read_locked<R>(self, copy: impl FnOnce() -> R) -> (R, Version) {
        exclusively(|section| (copy(), VERSION.borrow(section).get()))
    }

    #[inline(always)]
    pub(crate) fn write<R>(self, access: impl FnOnce(Version) -> (R, bool)) -> R {
        exclusively(|section| {
            let version = VERSION.borrow(section);
            let (result, wrote) = access(version.get());
            version.set(Version(version.get().0.wrapping_add(wrote.into())));
            result
        })
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Range;

impl Range {
    #[inline(always)]
    pub(crate) fn new(_address: usize, _size: usize) -> Self {
        Self
    }

    #[inline(always)]
    pub(crate) fn read(self, mut copy: impl FnMut()) {
        exclusively(|_| copy());
    }

    #[inline(always)]
    pub(crate) fn write<R>(self, access: impl FnOnce() -> (R, bool)) -> R {
        exclusively(|_| access().0)
    }
}

/// # Safety
///
/// As for the methods of `Candidate`.
#[inline]
pub(super) unsafe fn load<W: Copy>(ptr: *mut W, _: Ordering) -> W {
    // SAFETY: the same contract.
    unsafe { update(ptr, |_| None) }
}

/// Replaces the word by `f` of it unless `f` declines, and returns the old value.
///
/// # Safety
///
/// As for the methods of `Candidate`.
#[inline]
pub(super) unsafe fn update<W: Copy>(ptr: *mut W, f: impl FnOnce(W) -> Option<W>) -> W {
    exclusively(|_| {
        // The word may be an `AtomicCell`, with padding and with pointers that travel as integers.
        launder::in_memory(ptr.cast());
        // SAFETY: the caller vouches for `ptr`, and the section excludes every other write.
        let old = unsafe { ptr.read() };
        if let Some(new) = f(old) {
            // SAFETY: as for the read. Only assembly reads the word outside a section.
            unsafe { ptr.write(new) };
            launder::in_memory(ptr.cast());
        }
        old
    })
}
