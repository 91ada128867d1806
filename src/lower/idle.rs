//! Ways to watch a word that any CPU has.

use core::hint::spin_loop;
use core::sync::atomic::Ordering::{self, Relaxed};

use crate::arch::Backend;
use crate::arch::contract::*;

impl<W: Value> Candidate<W> for Pause {
    fn describe(out: &mut Lowering, _: Step, _: Ordering) {
        out.push(&[Backend::PAUSE]);
    }

    #[inline(always)]
    unsafe fn idle(_: *mut W, _: W) {
        spin_loop();
    }
}

/// The load of one half.
type LoadHalf = <Register as Word>::Peek;

/// How many times [`Halves`] looks at the word before it returns to its caller.
const LOOKS: usize = 64;

#[allow(dead_code, reason = "only some back ends list this candidate")]
impl<W: Double> Candidate<W> for Halves {
    fn describe(out: &mut Lowering, step: Step, _: Ordering) {
        <LoadHalf as Candidate<Register>>::describe(out, Step::Load, Relaxed);
        <LoadHalf as Candidate<Register>>::describe(out, Step::Load, Relaxed);
        if step == Step::Idle {
            out.push(&[Backend::PAUSE]);
        }
    }

    #[inline(always)]
    unsafe fn load(ptr: *mut W, _: Ordering) -> W {
        let lo = ptr.cast::<Register>();
        // SAFETY: both halves are inside the word.
        unsafe { W::join(LoadHalf::load(lo, Relaxed), LoadHalf::load(lo.add(1), Relaxed)) }
    }

    /// Where the atomic load is a compare-exchange, polling with that would keep taking the cache
    /// line from the writer. These plain loads share it.
    #[inline(always)]
    unsafe fn idle(ptr: *mut W, seen: W) {
        for _ in 0..LOOKS {
            // SAFETY: the same contract.
            if unsafe { Self::load(ptr, Relaxed) } != seen {
                return;
            }
            spin_loop();
        }
    }
}
