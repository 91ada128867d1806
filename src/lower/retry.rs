//! The compare-exchange loop around a closure.
//!
//! The first attempt is outside the loop, so an uncontended update pays nothing for the back-off.
//! Every later attempt is `SeqCst`, so that one copy of its code serves every ordering. Beside a
//! lost race, the stronger ordering costs little.
//!
//! The helpers are `#[inline]` but not `#[inline(always)]`. A debug build then shares them between
//! all closures, and an optimised one keeps the larger ones out of the contended path.
//!
//! # Safety
//!
//! For every function: as for those of [`route`].
#![allow(clippy::missing_safety_doc)]

use core::sync::atomic::Ordering::{self, Relaxed, SeqCst};

use super::backoff::Backoff;
use super::route::{self, Attempt, CasInTurn};
use crate::arch::Backend;
use crate::arch::contract::{Candidate, Context, Isa, Usize, Word};

/// Replaces the word by `f` of it, unless `f` returns `None`. Returns the last value that `f` saw,
/// and whether it was replaced. `fetch` orders the first load, and `order`, which is at least as
/// strong, orders the compare-exchange.
///
/// `INLINE` keeps the contended loop in the caller. That suits a user's closure, which may borrow
/// variables that a call would force into memory.
#[inline(always)]
pub(crate) unsafe fn update<const INLINE: bool, Cx: Context, W: Word>(
    ptr: *mut W,
    order: Ordering,
    fetch: Ordering,
    mut f: impl FnMut(W) -> Option<W>,
) -> (W, bool) {
    // SAFETY: the same contract.
    unsafe {
        if const { !Backend::BACKS_OFF } {
            return take_turns::<Cx, W>(ptr, order, fetch, f);
        }
        let mut backoff = Backoff::new();
        loop {
            let old = load::<Cx, W>(ptr, fetch);
            let Some(new) = f(old) else { return (old, false) };
            // It returns `found` and not `old`, since equal pointers may differ in provenance.
            let (found, replaced) = attempt::<Cx, W>(ptr, old, new, order);
            if replaced {
                return (found, true);
            } else if !INLINE {
                return persist_apart::<Cx, W>(ptr, f);
            } else if const { !has_long_attempt::<Cx, W>() } {
                return persist::<true, Cx, W>(ptr, f);
            }
            backoff = stand_aside(ptr, backoff);
        }
    }
}

/// [`update`] for a back end that doesn't back off. The first attempt is inside the loop, because
/// a GPU's warp stays together after a plain loop, but not after one that only some lanes enter.
#[inline(always)]
unsafe fn take_turns<Cx: Context, W: Word>(
    ptr: *mut W,
    order: Ordering,
    fetch: Ordering,
    mut f: impl FnMut(W) -> Option<W>,
) -> (W, bool) {
    // SAFETY: the same contract.
    unsafe {
        let mut old = route::load::<Cx, _>(ptr, fetch);
        while let Some(new) = f(old) {
            match route::cas::<Cx, CasInTurn, W>(ptr, old, new, order) {
                (found, false) => old = found,
                replaced => return replaced,
            }
        }
        (old, false)
    }
}

/// Whether an attempt is a test of the features followed by two inline candidates. That is too long
/// to have twice in each caller, so the first attempt is then inside the loop too.
const fn has_long_attempt<Cx: Context, W: Word>() -> bool {
    route::choice::<Cx, Attempt, W>().inline_candidates > 1
}

/// Retries after a failed first attempt, until one succeeds or `f` declines.
#[inline(always)]
unsafe fn persist<const INLINE: bool, Cx: Context, W: Word>(
    ptr: *mut W,
    mut f: impl FnMut(W) -> Option<W>,
) -> (W, bool) {
    let mut backoff = Backoff::new();
    loop {
        // SAFETY: the same contract.
        unsafe {
            // A call here would make the caller save registers even when it is uncontended. Where
            // the attempt tests the features, the caller has a call already.
            backoff = if const { INLINE && route::choice::<Cx, Attempt, W>().is_certain } {
                backoff.after_failure(|| look(ptr))
            } else {
                stand_aside(ptr, backoff)
            };
            let old = load::<Cx, W>(ptr, SeqCst);
            let Some(new) = f(old) else { return (old, false) };
            let (found, replaced) = attempt_again::<Cx, W>(ptr, old, new);
            if replaced {
                return (found, true);
            }
        }
    }
}

#[cold]
#[inline(never)]
unsafe fn persist_apart<Cx: Context, W: Word>(
    ptr: *mut W,
    f: impl FnMut(W) -> Option<W>,
) -> (W, bool) {
    // SAFETY: the same contract.
    unsafe { persist::<false, Cx, W>(ptr, f) }
}

#[inline]
unsafe fn load<Cx: Context, W: Word>(ptr: *mut W, order: Ordering) -> W {
    // SAFETY: the same contract.
    unsafe { route::load::<Cx, _>(ptr, order) }
}

#[inline]
unsafe fn attempt<Cx: Context, W: Word>(ptr: *mut W, old: W, new: W, order: Ordering) -> (W, bool) {
    // SAFETY: the same contract.
    unsafe { route::cas::<Cx, Attempt, W>(ptr, old, new, order) }
}

#[inline]
unsafe fn attempt_again<Cx: Context, W: Word>(ptr: *mut W, old: W, new: W) -> (W, bool) {
    // SAFETY: the same contract.
    unsafe { attempt::<Cx, W>(ptr, old, new, SeqCst) }
}

/// Follows a failed compare-exchange, and waits if other threads keep writing the word. The caller
/// must then read the word again.
#[cold]
#[inline(never)]
pub(super) unsafe fn stand_aside<W: Word>(ptr: *mut W, backoff: Backoff) -> Backoff {
    // SAFETY: the same contract.
    unsafe {
        if const { size_of::<W>() <= size_of::<usize>() } {
            stand_aside_from_single(ptr.cast(), backoff, size_of::<W>())
        } else {
            backoff.after_failure(|| look(ptr))
        }
    }
}

/// One copy of the back-off serves every word that fits a register. It is told the size and not
/// given a function to call. `capi` is marked for Arm's branch target identification, under which an
/// indirect call faults unless it lands on a `bti` instruction, and stable rustc emits none.
#[inline(never)]
pub(crate) unsafe fn stand_aside_from_single(
    ptr: *mut (),
    backoff: Backoff,
    size: usize,
) -> Backoff {
    // SAFETY: the same contract, for a word of `size` bytes.
    backoff.after_failure(|| unsafe {
        match size {
            _ if size == size_of::<usize>() => look::<Usize>(ptr.cast()),
            1 => look::<u8>(ptr.cast()),
            2 => look::<u16>(ptr.cast()),
            _ => look::<u32>(ptr.cast()),
        }
    })
}

#[inline(always)]
unsafe fn look<W: Word>(ptr: *mut W) -> u32 {
    // SAFETY: the caller vouches for `ptr`, and `Peek` needs no feature.
    unsafe { W::Peek::load(ptr, Relaxed) }.fold()
}
