//! Operations on a width that the CPU has no instruction for.
//!
//! # Safety
//!
//! For every function: `ptr` is aligned to the word's size and valid for atomic
//! access, and no access that races with this one bypasses the lock. The loads
//! of `halves` may, since they are in assembly and only decide how long to wait.
#![allow(clippy::missing_safety_doc)]

use core::sync::atomic::Ordering;

use crate::arch::lowering::Lowering;
use crate::arch::value::{Rmw, Value};

cfg_if::cfg_if! {
    if #[cfg(all(
        feature = "critical-section",
        any(target_os = "none", not(target_has_atomic = "ptr")),
    ))] {
        #[path = "critical_section.rs"]
        mod lock;
    } else if #[cfg(target_has_atomic = "ptr")] {
        #[path = "lock_table.rs"]
        mod lock;
    } else {
        compile_error!(
            "this target has no compare-and-swap: turn on the `critical-section` feature of asm-atomics"
        );
    }
}

pub(crate) use lock::load;

#[inline(always)]
pub(crate) unsafe fn cas<W: Value>(ptr: *mut W, old: W, new: W, _: Ordering) -> (W, bool) {
    // SAFETY: the same contract.
    let found = unsafe { lock::update(ptr, |found| (found == old).then_some(new)) };
    (found, found == old)
}

#[inline(always)]
pub(crate) unsafe fn rmw<W: Value, const OP: Rmw>(ptr: *mut W, value: W, _: Ordering) -> W {
    // SAFETY: the same contract.
    unsafe { lock::update(ptr, |old| Some(old.apply::<OP>(value))) }
}

pub(crate) fn describe(out: &mut Lowering) {
    out.delegate(lock::NAME).blocks();
}

/// Implements `Word` for widths that always take the lock.
#[allow(unused_macros)]
macro_rules! word {
    ($($word:ty),*) => {$(
        impl $crate::arch::Word for $word {
            const LOCK_FREE_WITH: Option<Features> = None;

            #[inline]
            unsafe fn load(_: Features, ptr: *mut Self, order: Ordering) -> Self {
                // SAFETY: the caller vouches for `ptr`, and this width has no other path.
                unsafe { $crate::arch::locked::load(ptr, order) }
            }

            #[inline]
            unsafe fn store(cpu: Features, ptr: *mut Self, value: Self, order: Ordering) {
                // SAFETY: as for `load`.
                unsafe { Self::rmw::<{ $crate::arch::value::SWAP }>(cpu, ptr, value, order) };
            }

            #[inline]
            unsafe fn cas(
                _: Features,
                ptr: *mut Self,
                old: Self,
                new: Self,
                order: Ordering,
            ) -> (Self, bool) {
                // SAFETY: as for `load`.
                unsafe { $crate::arch::locked::cas(ptr, old, new, order) }
            }

            #[inline]
            unsafe fn rmw<const OP: $crate::arch::value::Rmw>(
                _: Features,
                ptr: *mut Self,
                value: Self,
                order: Ordering,
            ) -> Self {
                // SAFETY: as for `load`.
                unsafe { $crate::arch::locked::rmw::<Self, OP>(ptr, value, order) }
            }
        }
    )*};
}
#[allow(unused_imports)]
pub(crate) use word;
