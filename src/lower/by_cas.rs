//! Every operation, made from a compare-exchange.

use core::sync::atomic::Ordering::{self, Relaxed, SeqCst};

use super::backoff::Backoff;
use super::retry::stand_aside;
use crate::arch::contract::*;

#[allow(dead_code, reason = "only some back ends list this candidate")]
impl<W: Word, C: Candidate<W>> Candidate<W> for ByCas<C> {
    const NEEDS: Features = C::NEEDS;
    const ATOMIC_IN: Scope = C::ATOMIC_IN;
    const LOAD_WRITES: bool = true;

    fn describe(out: &mut Lowering, step: Step, order: Ordering) {
        if step != Step::Load {
            W::Peek::describe(out, Step::Load, Relaxed);
            out.loops();
        }
        C::describe(out, Step::Cas, order);
    }

    /// The compare-exchange either finds zero and writes that back, or fails with the value.
    #[inline(always)]
    unsafe fn load(ptr: *mut W, order: Ordering) -> W {
        // SAFETY: the same contract.
        unsafe { C::cas(ptr, W::zero(), W::zero(), order).0 }
    }

    #[inline(always)]
    unsafe fn store(ptr: *mut W, value: W, order: Ordering) {
        // SAFETY: the same contract.
        unsafe { Self::rmw::<SWAP>(ptr, value, order) };
    }

    #[inline(always)]
    unsafe fn rmw<const OP: Rmw>(ptr: *mut W, value: W, order: Ordering) -> W {
        // SAFETY: the same contract. If the first value is torn, the compare-exchange only fails.
        unsafe {
            let mut old = W::Peek::load(ptr, Relaxed);
            if const { backs_off::<W>(OP) && !matches!(C::ATOMIC_IN, Scope::Thread) } {
                let (found, replaced) = C::attempt(ptr, old, old.apply::<OP>(value), order);
                return if replaced { found } else { contended::<W, C, OP>(ptr, value) };
            }
            loop {
                let (found, replaced) = C::cas(ptr, old, old.apply::<OP>(value), order);
                if replaced {
                    return found;
                }
                old = found;
            }
        }
    }
}

/// Whether a loop for `op` waits after losing a race. At the widths that core has, only minimum and
/// maximum do. Programs release their own locks with the others, and a wait would delay that.
const fn backs_off<W>(op: Rmw) -> bool {
    let core_has_it = size_of::<W>() <= if cfg!(target_has_atomic = "64") { 8 } else { 4 };
    !core_has_it || matches!(op, SMAX | SMIN | UMAX | UMIN)
}

/// The rest of a loop whose first attempt failed. It is `SeqCst` so that one copy serves every
/// ordering: beside a lost race, the stronger ordering costs little.
///
/// # Safety
///
/// As for the methods of [`Candidate`].
#[cold]
#[inline(never)]
unsafe fn contended<W: Word, C: Candidate<W>, const OP: Rmw>(ptr: *mut W, value: W) -> W {
    let mut backoff = Backoff::new();
    loop {
        // SAFETY: the same contract.
        let (found, replaced) = unsafe {
            backoff = stand_aside(ptr, backoff);
            let old = W::Peek::load(ptr, Relaxed);
            C::attempt(ptr, old, old.apply::<OP>(value), SeqCst)
        };
        if replaced {
            return found;
        }
    }
}
