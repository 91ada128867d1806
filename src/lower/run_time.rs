//! The rest of a choice, where the compiler can't tell which candidate the CPU has.
//!
//! The operation loads the cached features, and tests them for each inline candidate in turn. The
//! other candidates are in [`cold`], which does the whole operation, so that the inline path needs
//! no stack frame.
//!
//! Before first use the cache is empty, and every test fails. The operation then settles the
//! features, and later ones pass their test.
//!
//! # Safety
//!
//! For every function: as for those of [`route`](super::route).
#![allow(clippy::missing_safety_doc)]

use core::sync::atomic::Ordering;

use super::route::{Operation, choice, is_known, may_run};
use super::state::{self, Cache, DETECTS, State};
use crate::arch::contract::*;

/// The rest of an operation, once the features have been read.
type Remainder<O, W> = unsafe fn(
    *mut W,
    <O as Operation<W>>::A,
    <O as Operation<W>>::B,
    Ordering,
    State,
) -> <O as Operation<W>>::Output;

/// Does the operation `O`, where the choice is open from the list `L` on.
#[inline(always)]
pub(super) unsafe fn test_features<Cx: Context, O: Operation<W>, W: Word, L: List<W>>(
    ptr: *mut W,
    a: O::A,
    b: O::B,
    order: Ordering,
) -> O::Output {
    // SAFETY: the same contract.
    unsafe { (const { next::<IN_CALLER, Cx, O, W, L>() })(ptr, a, b, order, state::cached()) }
}

// A list is gone through once in the caller, and again in `cold`.
const IN_CALLER: bool = true;
const IN_COLD: bool = false;

/// What to do about the first candidate of `L`, in the caller or in [`cold`].
const fn next<const HERE: bool, Cx: Context, O: Operation<W>, W: Word, L: List<W>>()
-> Remainder<O, W> {
    let is_known = is_known::<Cx, W, L>();
    match HERE {
        _ if !may_run::<Cx, W, L>(O::STEP) => next::<HERE, Cx, O, W, L::Rest>(),
        IN_CALLER if L::PLACE == COLD => go_cold::<Cx, O, W>,
        // The candidate that every CPU has may run before the features are settled, because it is
        // atomic against the newer ones. A load may not: it may write, to memory that is read-only.
        IN_CALLER if is_known && !matches!(O::STEP, Step::Load) => run_and_settle::<O, W, L::First>,
        IN_COLD if is_known => run::<O, W, L::First>,
        // Such a load has no feature to test, so its test is whether the features are settled.
        _ => test::<HERE, Cx, O, W, L>,
    }
}

/// Runs the first candidate of `L` if the CPU has its features, and otherwise goes on to the next.
#[inline(always)]
unsafe fn test<const HERE: bool, Cx: Context, O: Operation<W>, W: Word, L: List<W>>(
    ptr: *mut W,
    a: O::A,
    b: O::B,
    order: Ordering,
    cached: State,
) -> O::Output {
    // SAFETY: the same contract, and the candidate runs only if its features are cached.
    unsafe {
        if cached.lacks(const { State::needed_for(L::First::NEEDS) }) {
            (const { next::<HERE, Cx, O, W, L::Rest>() })(ptr, a, b, order, cached)
        } else {
            O::run::<L::First>(ptr, a, b, order)
        }
    }
}

/// Runs a candidate that every CPU has, and then settles the features if this was the first use.
#[inline(always)]
unsafe fn run_and_settle<O: Operation<W>, W: Word, C: Candidate<W>>(
    ptr: *mut W,
    a: O::A,
    b: O::B,
    order: Ordering,
    cached: State,
) -> O::Output {
    // SAFETY: the same contract.
    let output = unsafe { O::run::<C>(ptr, a, b, order) };
    let first_use = DETECTS && !cached.is_settled();
    if first_use { settle_after(output, Cache::here()) } else { output }
}

/// Runs a candidate that needs no test.
#[inline(always)]
unsafe fn run<O: Operation<W>, W: Word, C: Candidate<W>>(
    ptr: *mut W,
    a: O::A,
    b: O::B,
    order: Ordering,
    _: State,
) -> O::Output {
    // SAFETY: the same contract.
    unsafe { O::run::<C>(ptr, a, b, order) }
}

/// Leaves the whole operation to [`cold`].
#[inline(always)]
unsafe fn go_cold<Cx: Context, O: Operation<W>, W: Word>(
    ptr: *mut W,
    a: O::A,
    b: O::B,
    order: Ordering,
    _: State,
) -> O::Output {
    // SAFETY: the same contract.
    O::after_cold(unsafe { cold::<Cx, O, W>(ptr, a, b, order, Cache::here()) })
}

/// Runs an operation for the first time, or on a CPU that lacks every inline candidate.
#[cold]
#[inline(never)]
unsafe fn cold<Cx: Context, O: Operation<W>, W: Word>(
    ptr: *mut W,
    a: O::A,
    b: O::B,
    order: Ordering,
    cache: Cache,
) -> O::Output {
    let cached = cache.read();
    // SAFETY: the same contract.
    unsafe {
        // Where only `cpu::init` can tell the features, leave the way open for it as long as possible,
        // which is until there is a choice between the lock and an instruction.
        if const { DETECTS || choice::<Cx, O, W>().may_lock } && !cached.is_settled() {
            return first_use::<Cx, O, W>(ptr, a, b, order, cache);
        }
        (const { next::<IN_COLD, Cx, O, W, O::List<Cx>>() })(ptr, a, b, order, cached)
    }
}

/// Settles the features and starts again. It is apart from [`cold`] so that older CPUs, which go
/// there on every operation, don't pay for its stack frame.
#[cold]
#[inline(never)]
unsafe fn first_use<Cx: Context, O: Operation<W>, W: Word>(
    ptr: *mut W,
    a: O::A,
    b: O::B,
    order: Ordering,
    cache: Cache,
) -> O::Output {
    cache.fill();
    // SAFETY: the same contract.
    unsafe { cold::<Cx, O, W>(ptr, a, b, order, cache) }
}

/// Settles the features after an operation that didn't need them, and hands its output back, so
/// that the caller needn't save that across the call.
#[cold]
#[inline(never)]
fn settle_after<T>(output: T, cache: Cache) -> T {
    cache.fill();
    // Without this the compiler would see that the output is unchanged, and save it after all.
    core::hint::black_box(output)
}
