//! What every operation does before its instructions: it looks for the stack, and starts `SeqCst`.
//!
//! An `atom`, or an ordering, on a thread's own stack is undefined in PTX, yet safe Rust can put an
//! atomic there. No other thread can reach that memory, and a GPU has no interrupts, so an ordinary
//! load and store serve. They serve `Local` too, wherever it is.

use core::marker::PhantomData;
use core::sync::atomic::Ordering::{self, SeqCst};

use super::plain::{self, Unsigned};
use super::{Backend, space, warp};
use crate::arch::contract::*;

/// One way to change an unsigned integer. It is a [`Candidate`] less the work of [`Ptx`].
///
/// # Safety
///
/// For every method: `ptr` is aligned, valid, and not on the stack.
#[allow(clippy::missing_safety_doc)]
pub(crate) trait Family<U: Unsigned> {
    const RMWS: &[Rmw];

    fn describe(out: &mut Lowering, step: Step, order: Ordering);

    /// Returns the value found.
    unsafe fn cas<Cx: Context>(_ptr: *mut U, _old: U, _new: U, _order: Ordering) -> U {
        unreachable!("this family has no compare-exchange")
    }

    /// A [`cas`](Self::cas) that has no loop, and so may fail although the value equals `old`.
    /// Returns the value found, and whether it was replaced.
    #[inline(always)]
    unsafe fn cas_once<Cx: Context>(ptr: *mut U, old: U, new: U, order: Ordering) -> (U, bool) {
        // SAFETY: the same contract.
        let found = unsafe { Self::cas::<Cx>(ptr, old, new, order) };
        (found, found == old)
    }

    unsafe fn rmw<const OP: Rmw, Cx: Context>(ptr: *mut U, value: U, order: Ordering) -> U;
}

/// A word as the unsigned integer of its size. A pointer's provenance is exposed on the way.
pub(crate) trait AsUnsigned: Value {
    type Unsigned: Unsigned;

    fn to_bits(self) -> Self::Unsigned;
    fn from_bits(bits: Self::Unsigned) -> Self;
}

impl<U: Unsigned> AsUnsigned for U {
    type Unsigned = U;

    #[inline(always)]
    fn to_bits(self) -> U {
        self
    }

    #[inline(always)]
    fn from_bits(bits: U) -> U {
        bits
    }
}

impl AsUnsigned for Ptr {
    type Unsigned = u64;

    #[inline(always)]
    fn to_bits(self) -> u64 {
        self.expose_provenance() as u64
    }

    #[inline(always)]
    fn from_bits(bits: u64) -> Self {
        core::ptr::with_exposed_provenance_mut(bits as usize)
    }
}

#[cfg(all(target_feature = "sm_90", target_feature = "ptx84"))]
impl AsUnsigned for Pair {
    type Unsigned = u128;

    #[inline(always)]
    fn to_bits(self) -> u128 {
        u128::from(self.hi.to_bits()) << 64 | u128::from(self.lo.to_bits())
    }

    #[inline(always)]
    fn from_bits(bits: u128) -> Self {
        Self {
            lo: AsUnsigned::from_bits(bits as u64),
            hi: AsUnsigned::from_bits((bits >> 64) as u64),
        }
    }
}

/// The candidate that loads, stores, and uses the family `F`, in the scope of `Cx`.
pub(crate) struct Ptx<F, Cx>(PhantomData<(F, Cx)>);

/// Whether other threads may use `ptr`. If so, a `SeqCst` operation now has its fence.
#[inline(always)]
fn enter<Cx: Context, W>(ptr: *mut W, order: Ordering) -> bool {
    if const { matches!(Cx::SCOPE, Scope::Thread) } || space::is_on_stack(ptr.cast()) {
        return false;
    }
    if matches!(order, SeqCst) {
        Backend::scoped_fence::<Cx>(SeqCst);
    }
    true
}

impl<W: AsUnsigned, F: Family<W::Unsigned>, Cx: Context> Candidate<W> for Ptx<F, Cx> {
    const RMWS: &[Rmw] = F::RMWS;

    fn describe(out: &mut Lowering, step: Step, order: Ordering) {
        if order == SeqCst {
            Backend::describe_fence(out, SeqCst);
        }
        match step {
            Step::Load => plain::describe(out, "ld", order),
            Step::Store => plain::describe(out, "st", order),
            _ => F::describe(out, step, order),
        }
    }

    #[inline(always)]
    unsafe fn load(ptr: *mut W, order: Ordering) -> W {
        // SAFETY: the same contract, and `enter` has looked for the stack.
        W::from_bits(unsafe {
            if enter::<Cx, W>(ptr, order) {
                Unsigned::load::<Cx>(ptr.cast(), order)
            } else {
                Unsigned::read(ptr.cast())
            }
        })
    }

    #[inline(always)]
    unsafe fn store(ptr: *mut W, value: W, order: Ordering) {
        // SAFETY: the same contract, and `enter` has looked for the stack.
        unsafe {
            if enter::<Cx, W>(ptr, order) {
                Unsigned::store::<Cx>(ptr.cast(), value.to_bits(), order);
            } else {
                Unsigned::write(ptr.cast(), value.to_bits());
            }
        }
    }

    #[inline(always)]
    unsafe fn cas(ptr: *mut W, old: W, new: W, order: Ordering) -> (W, bool) {
        let (old, new) = (old.to_bits(), new.to_bits());
        // SAFETY: the same contract, and `enter` has looked for the stack.
        let found = unsafe {
            if enter::<Cx, W>(ptr, order) {
                F::cas::<Cx>(ptr.cast(), old, new, order)
            } else {
                unshared(ptr.cast(), |found| if found == old { new } else { found })
            }
        };
        (W::from_bits(found), found == old)
    }

    /// A closure must see only values that were really stored, so lanes can't combine. But of those
    /// on one address only one can win, and the others' attempts would only delay it. They keep the
    /// value that they have, which they loaded themselves. A lane that changes nothing fails no
    /// other's attempt, so it takes no part, and can't keep the others waiting for ever.
    ///
    /// In shared memory an attempt costs less than finding that out. There it matters more that the
    /// caller's loop is the only one, as `combining.rs` explains.
    #[inline(always)]
    unsafe fn cas_in_turn(ptr: *mut W, old: W, new: W, order: Ordering) -> (W, bool) {
        // SAFETY: the same contract, and shared memory is not the stack.
        unsafe {
            if space::is_shared(ptr.cast()) && enter::<Cx, W>(ptr, order) {
                let (found, replaced) =
                    F::cas_once::<Cx>(ptr.cast(), old.to_bits(), new.to_bits(), order);
                (W::from_bits(found), replaced)
            } else if new != old && !space::is_on_stack(ptr.cast()) && warp::should_give_way(ptr) {
                (old, false)
            } else {
                Self::cas(ptr, old, new, order)
            }
        }
    }

    #[inline(always)]
    unsafe fn rmw<const OP: Rmw>(ptr: *mut W, value: W, order: Ordering) -> W {
        let value = value.to_bits();
        // SAFETY: the same contract, and `enter` has looked for the stack.
        W::from_bits(unsafe {
            if enter::<Cx, W>(ptr, order) {
                F::rmw::<OP, Cx>(ptr.cast(), value, order)
            } else {
                unshared(ptr.cast(), |old: W::Unsigned| old.apply::<OP>(value))
            }
        })
    }

    /// LLVM 22 miscompiles `!(1_u128 << bit)` for this target, so this shifts only 64 bits.
    #[inline(always)]
    unsafe fn bit<const OP: Rmw>(ptr: *mut W, bit: u32, order: Ordering) -> bool {
        let half = match size_of::<W>() {
            ..=4 => u128::from(1_u32.wrapping_shl(bit)),
            _ => u128::from(1_u64.wrapping_shl(bit)),
        };
        let mask = if size_of::<W>() == 16 && bit >= 64 { half << 64 } else { half };
        let operand = W::from_bits(Unsigned::truncate(if OP == AND { !mask } else { mask }));
        // SAFETY: the same contract.
        unsafe { Self::rmw::<OP>(ptr, operand, order) }.to_bits().widen() & mask != 0
    }
}

/// Stores `f` of the value, and returns the old one.
///
/// # Safety
///
/// `ptr` is aligned and valid, and no other thread is using it.
#[inline(always)]
unsafe fn unshared<U: Unsigned>(ptr: *mut U, f: impl FnOnce(U) -> U) -> U {
    // SAFETY: the same contract.
    unsafe {
        let old = U::read(ptr);
        U::write(ptr, f(old));
        old
    }
}
