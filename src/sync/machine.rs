//! The real [`Machine`]: this build's back end and scheduler.
//!
//! It uses only the instructions that every CPU of the build has. Core's compare-exchange would be
//! a call to libgcc on AArch64, and the C library must link without that.

use core::cell::UnsafeCell;
use core::sync::atomic::Ordering;

use super::protocol::{Machine, Shared};
use crate::arch::Backend;
use crate::arch::contract::{Isa, Ptr, Usize};
use crate::lower::backoff::{Backoff, delay};
use crate::lower::route::Baseline;
use crate::lower::route::{self, Cas};
use crate::os::sleep;

pub(crate) struct ThisMachine;

/// A pointer, or an integer that is no wider, that is only accessed atomically.
#[repr(transparent)]
pub(crate) struct SharedWord<T>(UnsafeCell<T>);

// SAFETY: every access is atomic.
unsafe impl<T> Sync for SharedWord<T> {}

impl<T> SharedWord<T> {
    pub(super) const fn new(value: T) -> Self {
        Self(UnsafeCell::new(value))
    }

    /// # Safety
    ///
    /// `ptr` is aligned, and is valid for atomic access for all of `'a`.
    #[allow(dead_code, reason = "not every system shares words with other code")]
    #[inline(always)]
    pub(super) unsafe fn from_ptr<'a>(ptr: *mut T) -> &'a Self {
        // SAFETY: the caller vouches for `ptr`, and the type is transparent.
        unsafe { &*ptr.cast() }
    }

    #[inline(always)]
    pub(super) fn as_ptr(&self) -> *mut T {
        self.0.get()
    }
}

macro_rules! shared {
    ($(<$generic:ident>)? for $type:ty, $word:ty) => {
        impl$(<$generic>)? Shared<$type> for SharedWord<$type> {
            #[inline(always)]
            fn new(value: $type) -> Self {
                Self::new(value)
            }

            #[inline(always)]
            fn load(&self, order: Ordering) -> $type {
                // SAFETY: the word is aligned, and every access to it is one of these.
                unsafe { route::load::<Baseline, $word>(self.0.get().cast(), order) as $type }
            }

            #[inline(always)]
            fn store(&self, value: $type, order: Ordering) {
                // SAFETY: as for `load`.
                unsafe { route::store::<Baseline, _>(self.0.get().cast(), value as $word, order) }
            }

            #[inline(always)]
            fn replace(&self, old: $type, new: $type, order: Ordering) -> bool {
                let ptr = self.0.get().cast();
                // SAFETY: as for `load`.
                unsafe { route::cas::<Baseline, Cas, $word>(ptr, old as $word, new as $word, order).1 }
            }
        }
    };
}

shared!(for u32, u32);
shared!(for usize, Usize);
shared!(<T> for *mut T, Ptr);

impl Machine for ThisMachine {
    type U32 = SharedWord<u32>;
    type Usize = SharedWord<usize>;
    type Ptr<T> = SharedWord<*mut T>;

    const SLEEPS: bool = sleep::NAPS;
    const ROUSES: bool = sleep::ROUSES;

    /// A reader that slept through 2^30 writes must still notice.
    const COUNTS_WRAPS: bool = usize::BITS < 64;

    // These are steps of `backoff::delay`, of about four cycles each. The first pause outlasts a word's
    // critical section. The later ones give a busy holder a long run, and together they take about
    // as long as it would to sleep and be woken.
    const LOCK_PAUSES: &[u32] = if cfg!(miri) { &[2] } else { &[64, 1024, 2048, 4096, 4096] };
    // A holder that keeps coming back leaves the lock free for a small part of the time, so five looks
    // often miss it. Sleeping then would cost that holder a system call at once.
    const BUSY_PAUSES: &[u32] = if cfg!(miri) { &[] } else { &[1024; 64] };
    const READ_PAUSES: &[u32] = if cfg!(miri) { &[2] } else { &[16, 64, 256] };

    #[inline(always)]
    fn fence(order: Ordering) {
        Backend::fence(order);
    }

    /// Only the search for sleepers needs it, and LLVM can't compile one for every target.
    #[inline(always)]
    fn compiler_fence() {
        if const { Self::SLEEPS } {
            Backend::compiler_fence();
        }
    }

    #[inline]
    fn pause(steps: u32) {
        delay(steps, |_| true);
        core::hint::spin_loop(); // After the loop, for the reason in `backoff.rs`.
    }

    #[inline]
    fn spin(mut attempt: impl FnMut() -> bool) {
        let mut backoff = Backoff::new();
        while !attempt() {
            backoff = backoff.while_locked();
        }
    }

    #[inline]
    fn nap(word: &Self::U32, nanoseconds: Option<u32>) -> bool {
        // SAFETY: the word is borrowed.
        unsafe { sleep::nap(word.as_ptr(), nanoseconds) }
    }

    #[inline]
    fn rouse(word: &Self::U32, all: bool) {
        sleep::rouse(word.as_ptr(), all);
    }
}
