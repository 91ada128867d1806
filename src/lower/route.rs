//! From an operation to the candidate that does it.
//!
//! There is one rule: an operation runs the first candidate of its list that [`may_run`] and whose
//! features the CPU has.
//!
//! [`choose`] applies it at compile time, even in a debug build, and returns a pointer to a function.
//! A call through a constant pointer is a direct call, and is inlined. So if the compiler knows enough
//! to choose, an operation is just its candidate's instructions.
//!
//! `if const` could choose too. But the compiler instantiates each branch that isn't taken, and all
//! that it calls, so a user's crate would take several times as long to build.
//!
//! # Safety
//!
//! For every function: `ptr` is aligned to the word's size and valid for atomic access, and the
//! process has settled on the features in `Cx::TIER`, or the build is for them.
#![allow(clippy::missing_safety_doc)]

use core::sync::atomic::Ordering;

use super::choice::{Choice, require_support};
use super::run_time;
use crate::arch::Backend;
use crate::arch::contract::*;

/// The features that this build is compiled for, so that every CPU that runs it has them.
pub(crate) const BUILT_FOR: Features = Extension::built_for(Backend::EXTENSIONS);

/// The features that this build can use if the CPU has them.
pub(crate) const USABLE: Features = Extension::usable(Backend::EXTENSIONS, Features(!0));

/// The context that uses only what the build promises, and so never asks the CPU.
///
/// It is for words no wider than a pointer. A wider one might take the lock in this context while
/// other code uses an instruction on it.
pub(crate) struct Baseline;

impl Context for Baseline {
    const TIER: Option<Features> = Some(BUILT_FOR);
}

/// Does the operation `O`, which is one of those at the end of this file.
#[inline(always)]
pub(crate) unsafe fn perform<Cx: Context, O: Operation<W>, W: Word>(
    ptr: *mut W,
    a: O::A,
    b: O::B,
    order: Ordering,
) -> O::Output {
    const { require_support::<W>() };
    // SAFETY: the same contract, and `choose` gives only code that this CPU can run.
    unsafe { (const { choose::<Cx, O, W, O::List<Cx>>() })(ptr, a, b, order) }
}

/// Goes down the list `L` for as long as the compiler can tell what to do.
const fn choose<Cx: Context, O: Operation<W>, W: Word, L: List<W>>()
-> unsafe fn(*mut W, O::A, O::B, Ordering) -> O::Output {
    if !may_run::<Cx, W, L>(O::STEP) {
        choose::<Cx, O, W, L::Rest>()
    } else if is_known::<Cx, W, L>() {
        O::run::<L::First>
    } else {
        run_time::test_features::<Cx, O, W, L>
    }
}

/// Whether the first candidate of `L` can do `step`, and its features are known or are worth a test.
pub(super) const fn may_run<Cx: Context, W: Value, L: List<W>>(step: Step) -> bool {
    let may_test = Cx::TIER.is_none() && L::PLACE != IF_KNOWN;
    can_do::<Cx, W, L>(step) && (is_known::<Cx, W, L>() || may_test)
}

/// Whether the CPU is known to have the features of the first candidate of `L`.
pub(super) const fn is_known<Cx: Context, W: Value, L: List<W>>() -> bool {
    let known = if let Some(tier) = Cx::TIER { tier } else { BUILT_FOR };
    known.covers(L::First::NEEDS)
}

/// Whether the first candidate of `L` can do `step`, on a CPU that has its features.
pub(super) const fn can_do<Cx: Context, W: Value, L: List<W>>(step: Step) -> bool {
    let has_step = match step {
        Step::Rmw(op, _) => L::First::LOCKS || contains(L::First::RMWS, op),
        _ => true,
    };
    let has_scope = L::First::ATOMIC_IN as u8 >= Cx::SCOPE as u8;
    L::First::EXISTS && USABLE.covers(L::First::NEEDS) && has_step && has_scope
}

const fn contains(ops: &[Rmw], op: Rmw) -> bool {
    matches!(ops, [first, rest @ ..] if *first == op || contains(rest, op))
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
    type A: Copy;
    type B: Copy;
    type Output: Copy;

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
