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

use super::choice::{is_known, may_run};
use super::route::{Operation, choice};
use super::state::{Cache, DETECTS, State};
use crate::arch::contract::*;

/// Goes down the list `L` in the caller, until a candidate runs or the list turns cold.
#[inline(always)]
pub(super) unsafe fn choose_inline<Cx: Context, O: Operation<W>, W: Word, L: List<W>>(
    ptr: *mut W,
    a: O::A,
    b: O::B,
    order: Ordering,
    cached: State,
) -> O::Output {
    // SAFETY: the same contract, and a candidate runs only if its features are known or are cached.
    unsafe {
        if const { may_run::<Cx, W, L>(O::STEP) && L::PLACE != COLD } {
            // The candidate that every CPU has may run before the features are settled, because it is
            // atomic against the newer ones. A load may not: it may write, to memory that is read-only.
            if const { is_known::<Cx, W, L>() && !matches!(O::STEP, Step::Load) } {
                let output = O::run::<L::First>(ptr, a, b, order);
                let first_use = DETECTS && !cached.is_settled();
                return if first_use { settle_after(output, Cache::here()) } else { output };
            }
            if cached.has(const { State::needed_for(L::First::NEEDS) }) {
                return O::run::<L::First>(ptr, a, b, order);
            }
        }
        if const { may_run::<Cx, W, L>(O::STEP) && (L::PLACE == COLD || is_known::<Cx, W, L>()) } {
            O::after_cold(cold::<Cx, O, W>(ptr, a, b, order, Cache::here()))
        } else {
            choose_inline::<Cx, O, W, L::Rest>(ptr, a, b, order, cached)
        }
    }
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
        choose_any::<Cx, O, W, O::List<Cx>>(ptr, a, b, order, cached)
    }
}

/// Goes down the whole of the list `L`, until a candidate runs.
#[inline(always)]
unsafe fn choose_any<Cx: Context, O: Operation<W>, W: Word, L: List<W>>(
    ptr: *mut W,
    a: O::A,
    b: O::B,
    order: Ordering,
    cached: State,
) -> O::Output {
    // SAFETY: the same contract, and a candidate runs only if its features are known or are cached.
    unsafe {
        if const { may_run::<Cx, W, L>(O::STEP) }
            && (const { is_known::<Cx, W, L>() }
                || cached.has(const { State::needed_for(L::First::NEEDS) }))
        {
            O::run::<L::First>(ptr, a, b, order)
        } else {
            choose_any::<Cx, O, W, L::Rest>(ptr, a, b, order, cached)
        }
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
