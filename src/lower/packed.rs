//! Pairs of 32-bit pointers on a 64-bit CPU, which get the instructions of `u64`.
//!
//! An integer has no provenance, so each pointer is exposed on its way in.

use core::marker::PhantomData;
use core::ptr::with_exposed_provenance_mut;
use core::sync::atomic::Ordering;

use crate::arch::contract::*;

/// A candidate for `u64`, or a list of them, as one for [`Pair`].
pub(crate) struct Packed<C>(PhantomData<C>);

impl Word for Pair {
    type Load<Cx: Context> = Packed<<u64 as Word>::Load<Cx>>;
    type Store<Cx: Context> = Packed<<u64 as Word>::Store<Cx>>;
    type Cas<Cx: Context> = Packed<<u64 as Word>::Cas<Cx>>;
    type Rmw<Cx: Context> = Packed<<u64 as Word>::Rmw<Cx>>;
    type Idle = Packed<<u64 as Word>::Idle>;
    type Peek = Packed<<u64 as Word>::Peek>;
}

impl<L: List<u64>> List<Pair> for Packed<L> {
    type First = Packed<L::First>;
    const PLACE: Place = L::PLACE;
    type Rest = Packed<L::Rest>;
}

#[inline(always)]
fn pack(Pair { lo, hi }: Pair) -> u64 {
    // SAFETY: any bits are a `u64`.
    unsafe { cast([lo.expose_provenance(), hi.expose_provenance()]) }
}

#[inline(always)]
fn unpack(word: u64) -> Pair {
    // SAFETY: any bits are two addresses.
    let [lo, hi] = unsafe { cast::<_, [usize; 2]>(word) };
    Pair { lo: with_exposed_provenance_mut(lo), hi: with_exposed_provenance_mut(hi) }
}

impl<C: Candidate<u64>> Candidate<Pair> for Packed<C> {
    const NEEDS: Features = C::NEEDS;
    const RMWS: &[Rmw] = C::RMWS;
    const ATOMIC_IN: Scope = C::ATOMIC_IN;
    const CAS_SETS_FLAG: bool = C::CAS_SETS_FLAG;
    const LOAD_WRITES: bool = C::LOAD_WRITES;
    const EXISTS: bool = C::EXISTS;
    const LOCKS: bool = C::LOCKS;

    fn describe(out: &mut Lowering, step: Step, order: Ordering) {
        C::describe(out, step, order);
    }

    #[inline(always)]
    unsafe fn load(ptr: *mut Pair, order: Ordering) -> Pair {
        // SAFETY: the same contract.
        unpack(unsafe { C::load(ptr.cast(), order) })
    }

    #[inline(always)]
    unsafe fn store(ptr: *mut Pair, value: Pair, order: Ordering) {
        // SAFETY: the same contract.
        unsafe { C::store(ptr.cast(), pack(value), order) }
    }

    #[inline(always)]
    unsafe fn cas(ptr: *mut Pair, old: Pair, new: Pair, order: Ordering) -> (Pair, bool) {
        // SAFETY: the same contract.
        let (found, replaced) = unsafe { C::cas(ptr.cast(), pack(old), pack(new), order) };
        (unpack(found), replaced)
    }

    #[inline(always)]
    unsafe fn rmw<const OP: Rmw>(ptr: *mut Pair, value: Pair, order: Ordering) -> Pair {
        // SAFETY: the same contract.
        unpack(unsafe { C::rmw::<OP>(ptr.cast(), pack(value), order) })
    }

    #[inline(always)]
    unsafe fn idle(ptr: *mut Pair, seen: Pair) {
        // SAFETY: the same contract.
        unsafe { C::idle(ptr.cast(), pack(seen)) }
    }
}
