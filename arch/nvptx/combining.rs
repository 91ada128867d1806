//! The compare-exchange loop for an operator with no instruction, in which lanes combine.
//!
//! When n threads loop on one word, each success fails all the others, so they make about n²/2
//! attempts. Sleeping only makes that worse. Here the lanes of a warp that have one address apply
//! their operands in the order of their numbers, and their leader commits the result. Each gets the
//! value that its turn found.
//!
//! A lane decides that before its first attempt, and otherwise runs a plain loop. Deciding after a
//! lost race would nest the loop in a branch. The lanes that had won would then not wait for the
//! others, and the warp would run the rest of its kernel in pieces.
//!
//! # Orderings
//!
//! The leader's instruction stands for every lane's, so it must release and acquire for them. That
//! holds even for `Relaxed`, since a lane may have fences of its own around the operation. So the
//! leader releases and acquires between two barriers of the group. Each `SeqCst` lane has already
//! run its own `fence.sc`. There is no fence here, because one anywhere in a kernel stops `ptxas`
//! from making reductions of that kernel's atomics.
//!
//! # Safety
//!
//! For every function: `ptr` is aligned, valid, and not on the stack.
#![allow(clippy::missing_safety_doc)]

use core::sync::atomic::Ordering::{self, Acquire, Relaxed, Release};

use super::atom::{self, AtomWord};
use super::entry::Family;
use super::float::apply;
use super::masked::{Field, Part};
use super::plain::{self, Unsigned};
use super::space;
use super::warp::{self, Group};
use crate::arch::contract::*;

/// Fewer lanes than this finish sooner by trying again.
const SMALLEST_GROUP: u32 = 4;

pub(crate) struct Combining;

impl<U: Part> Family<U> for Combining {
    const RMWS: &[Rmw] = &[
        SWAP, ADD, SUB, AND, NAND, OR, XOR, NOT, NEG, SMAX, SMIN, UMAX, UMIN, FADD, FSUB, FMAX,
        FMIN, FMAXIMUM, FMINIMUM,
    ];

    fn describe(out: &mut Lowering, _: Step, order: Ordering) {
        plain::describe(out, "ld", Relaxed);
        atom::describe(out, Step::Cas, order);
        out.loops();
    }

    #[inline(always)]
    unsafe fn rmw<const OP: Rmw, Cx: Context>(ptr: *mut U, value: U, order: Ordering) -> U {
        // SAFETY: the same contract. A group's lanes have one purpose, so they take one path.
        unsafe {
            if const { OP == NOT } {
                // Its operand is all ones, and only `XOR` would heed a merged one.
                return Self::rmw::<XOR, Cx>(ptr, value, order);
            }
            let field = Field::at(ptr);
            let word = Unsigned::load::<Cx>(field.word, Relaxed);
            // An attempt on shared memory costs little more than looking for a group would.
            if !space::is_shared(ptr.cast()) && warp::repeats_addresses(ptr) {
                let group = group::<OP, Cx, U>(ptr, Commit::Loop);
                if group.size() >= SMALLEST_GROUP {
                    let commit =
                        |all| persist::<OP, Cx, U>(field, release::<Cx, U>(field), all, Acquire);
                    return if const { is_associative(OP) } {
                        at_once::<OP, Cx, U>(group, value, commit)
                    } else {
                        in_sequence::<OP, Cx, U>(group, field, value)
                    };
                }
            }
            persist::<OP, Cx, U>(field, word, value, order)
        }
    }
}

/// Loads the word with an `atom` that changes nothing. As a release, it covers this thread's later
/// writes to the word, so that the attempts needn't each pay for one.
#[inline(always)]
unsafe fn release<Cx: Context, U: Part>(field: Field<U>) -> U::Word {
    // SAFETY: the same contract.
    unsafe { AtomWord::cas::<Cx>(field.word, Value::zero(), Value::zero(), Release) }
}

/// Attempts until one succeeds, starting from `word`. Returns the old value.
#[inline(always)]
unsafe fn persist<const OP: Rmw, Cx: Context, U: Part>(
    field: Field<U>,
    mut word: U::Word,
    value: U,
    order: Ordering,
) -> U {
    loop {
        let expected = word;
        let new = field.put(expected, apply::<OP, U>(field.get(expected), value));
        // SAFETY: the same contract.
        word = unsafe { AtomWord::cas::<Cx>(field.word, expected, new, order) };
        if word == expected {
            return field.get(word);
        }
    }
}

/// The loop with no combining.
#[inline(always)]
pub(super) unsafe fn alone<const OP: Rmw, Cx: Context, U: Part>(
    ptr: *mut U,
    value: U,
    order: Ordering,
) -> U {
    let field = Field::at(ptr);
    // SAFETY: the same contract.
    unsafe { persist::<OP, Cx, U>(field, Unsigned::load::<Cx>(field.word, Relaxed), value, order) }
}

/// How a group's leader will write.
pub(super) enum Commit {
    Loop,
    Instruction,
}

/// The lanes that are doing exactly this.
#[inline(always)]
pub(super) fn group<const OP: Rmw, Cx: Context, U>(ptr: *mut U, commit: Commit) -> Group {
    let purpose = u32::from_le_bytes([OP, Cx::SCOPE as u8, size_of::<U>() as u8, commit as u8]);
    Group::at(ptr, purpose)
}

/// Whether two operands can be merged into one that has the effect of both.
const fn is_associative(op: Rmw) -> bool {
    !matches!(op, NAND | NEG | FADD | FSUB)
}

/// Merges the operands of an associative operator, and lets the leader `commit` them.
/// That must release and acquire. Every lane of the group must call it.
#[inline(always)]
pub(super) unsafe fn at_once<const OP: Rmw, Cx: Context, U: Unsigned>(
    group: Group,
    value: U,
    commit: impl FnOnce(U) -> U,
) -> U {
    let merge = |a, b| if OP == SUB { apply::<ADD, U>(a, b) } else { apply::<OP, U>(a, b) };
    let is_leader = group.is_led_by_this_lane();
    // SAFETY: the same contract.
    unsafe {
        let (before, all) = group.scan(value, merge);
        group.barrier();
        let old = group.broadcast(if is_leader { commit(all) } else { value });
        group.barrier();
        if is_leader { old } else { apply::<OP, U>(old, before) }
    }
}

/// Applies the operands one by one, afresh for each attempt. Every lane of the group must call it.
#[inline(always)]
unsafe fn in_sequence<const OP: Rmw, Cx: Context, U: Part>(
    group: Group,
    field: Field<U>,
    value: U,
) -> U {
    // SAFETY: the same contract. All lanes have the same `word`, so they leave the loop together.
    unsafe {
        group.barrier();
        let first =
            if group.is_led_by_this_lane() { release::<Cx, U>(field) } else { Value::zero() };
        let mut word = group.broadcast(first);
        loop {
            let expected = word;
            let (old, new) = group.fold(field.get(expected), value, apply::<OP, U>);
            if group.is_led_by_this_lane() {
                word = AtomWord::cas::<Cx>(field.word, expected, field.put(expected, new), Acquire);
            }
            word = group.broadcast(word);
            if word == expected {
                group.barrier();
                return old;
            }
        }
    }
}
