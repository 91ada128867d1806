//! A candidate: one way to do some of the operations on a width.

use core::marker::PhantomData;
use core::sync::atomic::Ordering::{self, AcqRel, Acquire, Relaxed, Release};

use super::{Features, INTEGER_RMWS, Lowering, Rmw, SUB, Scope, Value};

/// An operation, in as much detail as choosing and describing its instructions needs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Step {
    Load,
    Store,
    Cas,
    Rmw(Rmw, Returns),
    /// The pause between two loads of `spin_until`.
    Idle,
}

/// What the caller wants back from a read-modify-write.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Returns {
    Old,
    Nothing,
    Bit,
    IsZero,
}

/// A family of instructions for the word `W`: the features that it needs, its code, and its
/// description.
///
/// A candidate implements `load`, `store`, `cas`, `rmw` or `idle` for each list of [`Word`] that it
/// appears in. The other methods follow from those five, and a candidate overrides them where it has
/// a better instruction. A missing one panics. It can't be a compile error, because
/// `-Clink-dead-code` compiles even the methods that no list leads to.
///
/// Orderings arrive already checked. A compare-exchange has one, the union of the caller's two.
///
/// # Safety
///
/// For every method: `ptr` is aligned to the word's size and valid for atomic access, and the CPU
/// has [`NEEDS`](Self::NEEDS).
///
/// [`Word`]: super::Word
#[allow(clippy::missing_safety_doc)]
pub(crate) trait Candidate<W: Value> {
    /// The features without which its instructions are illegal, or not atomic.
    const NEEDS: Features = Features::NONE;

    /// The operations that [`rmw`](Self::rmw) can do. Others go on to the next candidate. A float
    /// operator that no candidate has is a compare-exchange loop.
    const RMWS: &[Rmw] = INTEGER_RMWS;

    /// The widest scope in which it is atomic. An operation of a wider scope passes over it.
    const ATOMIC_IN: Scope = Scope::System;

    /// Whether [`cas`](Self::cas) learns of its success from the instruction, without comparing.
    const CAS_SETS_FLAG: bool = false;

    /// Whether [`load`](Self::load) writes back what it found, and so faults on a read-only page.
    const LOAD_WRITES: bool = false;

    /// False only for [`Absent`].
    const EXISTS: bool = true;

    /// True only for [`Fallback`].
    const LOCKS: bool = false;

    /// Adds the memory accesses and barriers of `step` to `out`.
    fn describe(out: &mut Lowering, step: Step, order: Ordering);

    unsafe fn load(_ptr: *mut W, _order: Ordering) -> W {
        unreachable!("this candidate has no load")
    }

    unsafe fn store(_ptr: *mut W, _value: W, _order: Ordering) {
        unreachable!("this candidate has no store")
    }

    /// Stores `new` if the word equals `old`. Returns the value found, and whether it was replaced.
    unsafe fn cas(_ptr: *mut W, _old: W, _new: W, _order: Ordering) -> (W, bool) {
        unreachable!("this candidate has no compare-exchange")
    }

    /// Applies `OP` and returns the old value.
    unsafe fn rmw<const OP: Rmw>(_ptr: *mut W, _value: W, _order: Ordering) -> W {
        unreachable!("this candidate has no read-modify-write")
    }

    /// Lets the core rest. It may return at any time, and must once the word differs from `seen`.
    unsafe fn idle(_ptr: *mut W, _seen: W) {
        unreachable!("this candidate can't idle")
    }

    /// A [`cas`](Self::cas) that may fail although the word equals `old`.
    #[inline(always)]
    unsafe fn cas_weak(ptr: *mut W, old: W, new: W, order: Ordering) -> (W, bool) {
        // SAFETY: the same contract.
        unsafe { Self::cas(ptr, old, new, order) }
    }

    /// A [`cas`](Self::cas) for the library's own loops, which read the word again after a failure.
    /// The value that a failure returns is therefore unspecified. After a success, a returned
    /// pointer has the provenance of the one that was replaced.
    #[inline(always)]
    unsafe fn attempt(ptr: *mut W, old: W, new: W, order: Ordering) -> (W, bool) {
        // SAFETY: the same contract.
        unsafe { Self::cas(ptr, old, new, order) }
    }

    /// The [`cas`](Self::cas) of a loop around a closure, on a back end that doesn't
    /// [back off](super::Isa::BACKS_OFF). It may fail without trying, to let another thread go first.
    /// A failure still returns a value that the word has held, ordered as a load.
    #[inline(always)]
    unsafe fn cas_in_turn(ptr: *mut W, old: W, new: W, order: Ordering) -> (W, bool) {
        // SAFETY: the same contract.
        unsafe { Self::cas(ptr, old, new, order) }
    }

    /// Applies `OP` and returns nothing.
    #[inline(always)]
    unsafe fn modify<const OP: Rmw>(ptr: *mut W, value: W, order: Ordering) {
        // SAFETY: the same contract.
        unsafe { Self::rmw::<OP>(ptr, value, order) };
    }

    /// Sets (`OR`), clears (`AND`) or toggles (`XOR`) a bit, and returns the old bit. `bit` must be
    /// below the width.
    #[inline(always)]
    unsafe fn bit<const OP: Rmw>(ptr: *mut W, bit: u32, order: Ordering) -> bool {
        // SAFETY: the same contract.
        unsafe { Self::rmw::<OP>(ptr, W::bit_operand::<OP>(bit), order) }.has_bit(bit)
    }

    /// Subtracts, and returns whether that left zero.
    #[inline(always)]
    unsafe fn sub_and_test(ptr: *mut W, value: W, order: Ordering) -> bool {
        // SAFETY: the same contract.
        unsafe { Self::rmw::<SUB>(ptr, value, order) == value }
    }
}

// A back end may list the candidates below. Their code needs the layers above, so each says where it is.

/// Does every operation with the compare-exchange of `C`. A read-modify-write or a store loops,
/// and a load writes back what it finds. Its code is in `src/lower/by_cas.rs`.
#[allow(dead_code, reason = "only some back ends use it")]
pub(crate) struct ByCas<C>(PhantomData<C>);

/// Reads a double word as two single words, which may tear. It can serve as `Word::Peek`, and it
/// can idle. Its code is in `src/lower/idle.rs`.
#[allow(dead_code, reason = "only some back ends use it")]
pub(crate) struct Halves;

/// Idles with one `core::hint::spin_loop`. Its code is in `src/lower/idle.rs`.
#[allow(dead_code, reason = "only some back ends use it")]
pub(crate) struct Pause;

/// What every list ends in: the lock, for a width that has no instruction on this CPU. Its code
/// is in `src/sync/fallback.rs`. A GPU has no lock, so there reaching it is a compile error.
pub(crate) struct Fallback;

/// Stands in a list for a candidate that this build leaves out. It is never chosen.
pub(crate) struct Absent;

impl<W: Value> Candidate<W> for Absent {
    const EXISTS: bool = false;

    fn describe(_: &mut Lowering, _: Step, _: Ordering) {}
}

/// What is left of a read-modify-write's ordering when it writes nothing.
#[inline]
pub(crate) const fn load_part(order: Ordering) -> Ordering {
    match order {
        Release => Relaxed,
        AcqRel => Acquire,
        _ => order,
    }
}
