//! Stands in for `lower::route`, through which the methods of an `Atomic` reach its word. The
//! signatures are that module's, with a [`Location`] for the address. The context is ignored, since
//! loom has neither CPU features nor scopes.
//!
//! # Safety
//!
//! The functions ask nothing of their callers. They are `unsafe` because those that they replace are.
#![allow(clippy::missing_safety_doc, clippy::extra_unused_type_parameters)]

use core::ptr::from_ref;
use core::sync::atomic::Ordering;

use super::Location;
use crate::arch::contract::{Candidate, Lowering, Rmw, Step, Word};
use crate::lower::route::{Cas, CasWeak, Operation};

pub(crate) unsafe fn perform<Cx, O: Operation<W>, W: Word>(
    word: &Location<W>,
    a: O::A,
    b: O::B,
    order: Ordering,
) -> O::Output {
    // SAFETY: this is the address that `OnLoom` expects.
    unsafe { O::run::<OnLoom>(from_ref(word).cast_mut().cast(), a, b, order) }
}

pub(crate) unsafe fn load<Cx, W: Word>(word: &Location<W>, order: Ordering) -> W {
    word.load(order)
}

pub(crate) unsafe fn store<Cx, W: Word>(word: &Location<W>, value: W, order: Ordering) {
    word.store(value, order);
}

pub(crate) unsafe fn cas<Cx, O: Exchange, W: Word>(
    word: &Location<W>,
    old: W,
    new: W,
    (success, failure): (Ordering, Ordering),
) -> (W, bool) {
    if O::IS_WEAK && super::spurious::fails() {
        return (word.load(failure), false);
    }
    flatten(word.compare_exchange(old, new, success, failure))
}

/// Stands in for the function of this name in `lower::retry`.
pub(crate) unsafe fn update<const INLINE: bool, Cx, W: Word>(
    word: &Location<W>,
    order: Ordering,
    fetch: Ordering,
    f: impl FnMut(W) -> Option<W>,
) -> (W, bool) {
    flatten(word.try_update(order, fetch, f))
}

fn flatten<W: Copy>(result: Result<W, W>) -> (W, bool) {
    let (Ok(found) | Err(found)) = result;
    (found, result.is_ok())
}

pub(crate) trait Exchange {
    const IS_WEAK: bool;
}

impl Exchange for Cas {
    const IS_WEAK: bool = false;
}

impl Exchange for CasWeak {
    const IS_WEAK: bool = true;
}

/// The candidate that does every read-modify-write. Its `ptr` is the address of a `Location<W>`.
struct OnLoom;

impl<W: Word> Candidate<W> for OnLoom {
    fn describe(_: &mut Lowering, _: Step, _: Ordering) {}

    unsafe fn rmw<const OP: Rmw>(ptr: *mut W, value: W, order: Ordering) -> W {
        // SAFETY: `perform` made it from a reference.
        let word = unsafe { &*ptr.cast::<Location<W>>() };
        word.rmw(order, |old| old.apply::<OP>(value))
    }

    unsafe fn idle(_: *mut W, _: W) {
        loom::thread::yield_now();
    }
}
