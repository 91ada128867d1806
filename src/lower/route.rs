//! From an operation to the candidate that does it.
//!
//! Each `if const` is decided when the operation is compiled, even in a debug build. So if the
//! compiler knows enough to choose, an operation is just its candidate's instructions.
//!
//! # Safety
//!
//! For every function: `ptr` is aligned to the word's size and valid for atomic access, and the
//! process has settled on the features in `Cx::TIER`, or the build is for them.
#![allow(clippy::missing_safety_doc)]

use core::sync::atomic::Ordering;

use super::choice::{Choice, is_known, may_run, require_support};
use super::{run_time, state};
use crate::arch::contract::*;

/// Does the operation `O`, which is one of those at the end of this file.
#[inline(always)]
pub(crate) unsafe fn perform<Cx: Context, O: Operation<W>, W: Word>(
    ptr: *mut W,
    a: O::A,
    b: O::B,
    order: Ordering,
) -> O::Output {
    const { require_support::<W>() };
    // SAFETY: the same contract.
    unsafe { choose::<Cx, O, W, O::List<Cx>>(ptr, a, b, order) }
}

/// Goes down the list `L` for as long as the compiler can tell what to do.
#[inline(always)]
unsafe fn choose<Cx: Context, O: Operation<W>, W: Word, L: List<W>>(
    ptr: *mut W,
    a: O::A,
    b: O::B,
    order: Ordering,
) -> O::Output {
    // SAFETY: the same contract, and a candidate runs here only if its features are known.
    unsafe {
        if const { !may_run::<Cx, W, L>(O::STEP) } {
            choose::<Cx, O, W, L::Rest>(ptr, a, b, order)
        } else if const { is_known::<Cx, W, L>() } {
            O::run::<L::First>(ptr, a, b, order)
        } else {
            run_time::choose_inline::<Cx, O, W, L>(ptr, a, b, order, state::cached())
        }
    }
}

#[inline(always)]
pub(crate) unsafe fn load<Cx: Context, W: Word>(ptr: *mut W, order: Ordering) -> W {
    // SAFETY: the same contract.
    unsafe { perform::<Cx, Load, W>(ptr, (), (), order) }
}

#[inline(always)]
pub(crate) unsafe fn store<Cx: Context, W: Word>(ptr: *mut W, value: W, order: Ordering) {
    // SAFETY: the same contract.
    unsafe { perform::<Cx, Store, W>(ptr, value, (), order) }
}

/// The compare-exchange `O`, in any of its forms. While the choice is open, a strong one stands in
/// for them all, so that they share their cold path.
#[inline(always)]
pub(crate) unsafe fn cas<Cx, O, W>(ptr: *mut W, old: W, new: W, order: Ordering) -> (W, bool)
where
    Cx: Context,
    O: Operation<W, A = W, B = W, Output = (W, bool)>,
    W: Word,
{
    // SAFETY: the same contract.
    unsafe {
        if const { choice::<Cx, O, W>().is_certain } {
            perform::<Cx, O, W>(ptr, old, new, order)
        } else if const { choice::<Cx, O, W>().cas_sets_flag } {
            perform::<Cx, Cas, W>(ptr, old, new, order)
        } else {
            // One comparison after the paths have met is shorter than one in each path, and
            // lets the cold path return in registers.
            let found = perform::<Cx, CasFound, W>(ptr, old, new, order);
            (found, found == old)
        }
    }
}

/// What is left of the list of `O` at compile time.
pub(super) const fn choice<Cx: Context, O: Operation<W>, W: Word>() -> Choice {
    Choice::of::<Cx, W, O::List<Cx>>(O::STEP)
}

/// Names the list that an operation chooses from, and the method that it calls on its choice.
pub(crate) trait Operation<W: Word> {
    const STEP: Step;
    type List<Cx: Context>: List<W>;
    /// The operands. One that is missing is `()`, which takes no register.
    type A;
    type B;
    type Output;

    /// # Safety
    ///
    /// As for the methods of [`Candidate`].
    unsafe fn run<C: Candidate<W>>(
        ptr: *mut W,
        a: Self::A,
        b: Self::B,
        order: Ordering,
    ) -> Self::Output;

    /// Applied to a result that comes back from the cold path.
    #[inline(always)]
    fn after_cold(output: Self::Output) -> Self::Output {
        output
    }
}

/// Declares an operation: its name, its list, its step, and the body of `run`.
macro_rules! operation {
    (
        $(#[$doc:meta])*
        $name:ident $(<$op:ident>)?: $list:ty, $step:expr,
        |$ptr:ident, $a:tt: $a_type:ty, $b:tt: $b_type:ty, $order:tt| -> $output:ty $run:block
        $($more:item)?
    ) => {
        $(#[$doc])*
        pub(crate) struct $name $(<const $op: Rmw>)?;

        impl<W: Word $(, const $op: Rmw)?> Operation<W> for $name $(<$op>)? {
            const STEP: Step = $step;
            type List<Cx: Context> = $list;
            type A = $a_type;
            type B = $b_type;
            type Output = $output;

            #[inline(always)]
            unsafe fn run<C: Candidate<W>>(
                $ptr: *mut W,
                $a: $a_type,
                $b: $b_type,
                $order: Ordering,
            ) -> $output {
                // SAFETY: the same contract.
                unsafe { $run }
            }

            $($more)?
        }
    };
}

operation! { Load: W::Load<Cx>, Step::Load, |ptr, _: (), _: (), order| -> W { C::load(ptr, order) } }

operation! {
    Store: W::Store<Cx>, Step::Store,
    |ptr, value: W, _: (), order| -> () { C::store(ptr, value, order) }
}

operation! {
    Cas: W::Cas<Cx>, Step::Cas,
    |ptr, old: W, new: W, order| -> (W, bool) { C::cas(ptr, old, new, order) }

    /// The cold path returns this pair on the stack. Rebuilding it here stops LLVM from sending
    /// the inline path's result through the stack as well.
    #[inline(always)]
    fn after_cold((found, replaced): (W, bool)) -> (W, bool) {
        (found, replaced as u8 != 0)
    }
}

operation! {
    /// A compare-exchange that returns only the value that it found.
    CasFound: W::Cas<Cx>, Step::Cas,
    |ptr, old: W, new: W, order| -> W { C::cas(ptr, old, new, order).0 }
}

operation! {
    CasWeak: W::Cas<Cx>, Step::Cas,
    |ptr, old: W, new: W, order| -> (W, bool) { C::cas_weak(ptr, old, new, order) }
}

operation! {
    Attempt: W::Cas<Cx>, Step::Cas,
    |ptr, old: W, new: W, order| -> (W, bool) { C::attempt(ptr, old, new, order) }
}

operation! {
    CasInTurn: W::Cas<Cx>, Step::Cas,
    |ptr, old: W, new: W, order| -> (W, bool) { C::cas_in_turn(ptr, old, new, order) }
}

operation! {
    Fetch<OP>: W::Rmw<Cx>, Step::Rmw(OP, Returns::Old),
    |ptr, value: W, _: (), order| -> W { C::rmw::<OP>(ptr, value, order) }
}

operation! {
    Modify<OP>: W::Rmw<Cx>, Step::Rmw(OP, Returns::Nothing),
    |ptr, value: W, _: (), order| -> () { C::modify::<OP>(ptr, value, order) }
}

operation! {
    TestBit<OP>: W::Rmw<Cx>, Step::Rmw(OP, Returns::Bit),
    |ptr, bit: u32, _: (), order| -> bool { C::bit::<OP>(ptr, bit, order) }
}

operation! {
    SubAndTest: W::Rmw<Cx>, Step::Rmw(SUB, Returns::IsZero),
    |ptr, value: W, _: (), order| -> bool { C::sub_and_test(ptr, value, order) }
}

operation! { Idle: W::Idle, Step::Idle, |ptr, seen: W, _: (), _| -> () { C::idle(ptr, seen) } }
