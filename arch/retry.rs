//! The compare-exchange loops.
//!
//! The first attempt is inline and outside the loop, so it pays nothing for the rest.
//! Except around a user's closure the rest is a cold function, which leaves the operation
//! small enough to inline. That function is `SeqCst`, so that one copy serves every
//! ordering: beside a lost race, the stronger one costs little.
//!
//! # Safety
//!
//! For every function: as for the methods of [`Word`], or those of [`dispatch`] where there is a `C`.
#![allow(clippy::missing_safety_doc)]

use core::ops::ControlFlow::{self, Break, Continue};
use core::sync::atomic::Ordering::{self, SeqCst};

use super::backoff::Backoff;
use super::dispatch::{self, Tier};
use super::features::Features;
use super::value::Rmw;
use super::{Word, backend};

/// Follows a failed attempt with more until one breaks. One that continues has a newer value.
#[inline(always)]
unsafe fn persist<W: Word, R>(
    cpu: Features,
    ptr: *mut W,
    load: impl Fn() -> W,
    mut attempt: impl FnMut(W) -> ControlFlow<R, W>,
) -> R {
    // SAFETY: the same contract.
    let mut backoff = unsafe { Backoff::after_failure(cpu, ptr) };
    let mut old = load();
    loop {
        old = match attempt(old) {
            Break(result) => return result,
            Continue(_) if backoff.wait() => load(),
            Continue(found) => found,
        };
    }
}

/// A read-modify-write for which `cpu` has no instruction.
#[inline(always)]
pub(crate) unsafe fn rmw<W: Word, const OP: Rmw>(
    cpu: Features,
    ptr: *mut W,
    value: W,
    order: Ordering,
) -> W {
    // SAFETY: the same contract. A torn guess only fails the compare-exchange.
    unsafe {
        loop {
            match rmw_once::<W, OP>(cpu, ptr, W::guess(cpu, ptr), value, order) {
                Break(old) => return old,
                // A `Local` was only interrupted, and has nobody to wait for.
                Continue(_) if cpu.covers(Features::UNSHARED) => {}
                Continue(_) => return contended_rmw::<W, OP>(ptr, value, cpu),
            }
        }
    }
}

#[inline(always)]
unsafe fn rmw_once<W: Word, const OP: Rmw>(
    cpu: Features,
    ptr: *mut W,
    old: W,
    value: W,
    order: Ordering,
) -> ControlFlow<W, W> {
    // SAFETY: the same contract.
    let (found, replaced) = unsafe { W::attempt(cpu, ptr, old, old.apply::<OP>(value), order) };
    if replaced { Break(found) } else { Continue(found) }
}

#[cold]
#[inline(never)]
unsafe fn contended_rmw<W: Word, const OP: Rmw>(ptr: *mut W, value: W, cpu: Features) -> W {
    // Tells the compiler what it knew in `rmw`, so that it leaves out the other ways.
    let cpu = cpu.without(Features::UNSHARED).union(backend::STATIC);
    // SAFETY: the same contract.
    unsafe {
        let attempt = |old| rmw_once::<W, OP>(cpu, ptr, old, value, SeqCst);
        persist(cpu, ptr, || W::guess(cpu, ptr), attempt)
    }
}

/// Replaces the word by `f` of it unless `f` declines. Returns the last value
/// that `f` saw, and whether it was replaced. `fetch` orders the loads, and
/// `order`, which is at least as strong, the rest.
///
/// `INLINE` keeps the whole loop in the caller, for a closure that may borrow
/// variables: a call would force those into memory.
#[inline(always)]
pub(crate) unsafe fn update<const INLINE: bool, C: Tier, W: Word>(
    ptr: *mut W,
    order: Ordering,
    fetch: Ordering,
    mut f: impl FnMut(W) -> Option<W>,
) -> (W, bool) {
    // SAFETY: the same contract.
    unsafe {
        match update_once::<C, W>(ptr, dispatch::load::<C, W>(ptr, fetch), order, &mut f) {
            Break(outcome) => outcome,
            Continue(_) if INLINE => update_again::<C, W>(ptr, order, fetch, f),
            Continue(_) => contended_update::<C, W>(ptr, f),
        }
    }
}

#[inline(always)]
unsafe fn update_once<C: Tier, W: Word>(
    ptr: *mut W,
    old: W,
    order: Ordering,
    f: &mut impl FnMut(W) -> Option<W>,
) -> ControlFlow<(W, bool), W> {
    let Some(new) = f(old) else { return Break((old, false)) };
    // SAFETY: the same contract.
    let (found, replaced) = unsafe { dispatch::attempt::<C, W>(ptr, old, new, order) };
    // Not `old`, since equal pointers may differ in provenance.
    if replaced { Break((found, true)) } else { Continue(found) }
}

#[inline(always)]
unsafe fn update_again<C: Tier, W: Word>(
    ptr: *mut W,
    order: Ordering,
    fetch: Ordering,
    mut f: impl FnMut(W) -> Option<W>,
) -> (W, bool) {
    // SAFETY: the same contract.
    unsafe {
        persist(
            C::KNOWN,
            ptr,
            #[inline(always)]
            || dispatch::load::<C, W>(ptr, fetch),
            #[inline(always)]
            |old| update_once::<C, W>(ptr, old, order, &mut f),
        )
    }
}

#[cold]
#[inline(never)]
unsafe fn contended_update<C: Tier, W: Word>(
    ptr: *mut W,
    f: impl FnMut(W) -> Option<W>,
) -> (W, bool) {
    // SAFETY: the same contract.
    unsafe { update_again::<C, W>(ptr, SeqCst, SeqCst, f) }
}
