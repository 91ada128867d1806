//! The read-modify-write instruction, `atom`, which has 32, 64 and 128 bits.

use core::sync::atomic::Ordering;

use super::entry::Family;
use super::plain::Unsigned;
use super::suffixes::semantics;
use crate::arch::contract::*;

/// An unsigned integer that `atom` works on.
///
/// # Safety
///
/// For every method: `ptr` is aligned, valid, and not on the stack.
#[allow(clippy::missing_safety_doc)]
pub(crate) trait AtomWord: Unsigned {
    /// The integer operations that [`atom`](Self::atom) has.
    const RMWS: &[Rmw];

    /// Returns the value found.
    unsafe fn cas<Cx: Context>(ptr: *mut Self, old: Self, new: Self, order: Ordering) -> Self;

    /// `OP` is one of [`RMWS`](Self::RMWS), or below 128 bits it may be `FADD`; see `float.rs`.
    unsafe fn atom<const OP: Rmw, Cx: Context>(
        ptr: *mut Self,
        value: Self,
        order: Ordering,
    ) -> Self;
}

macro_rules! whole {
    ($type:ty, $bits:literal, $class:ident) => {
        impl AtomWord for $type {
            const RMWS: &[Rmw] = &[SWAP, ADD, SUB, AND, OR, XOR, NOT, SMAX, SMIN, UMAX, UMIN];

            #[inline(always)]
            unsafe fn cas<Cx: Context>(ptr: *mut Self, old: Self, new: Self, order: Ordering) -> Self {
                let found;
                // SAFETY: the same contract.
                unsafe {
                    access!(
                        atom, order, Cx, ptr, ["", concat!(".cas.b", $bits, " {found}, [address], {old}, {new};")],
                        found = out($class) found, old = in($class) old, new = in($class) new
                    );
                }
                found
            }

            #[inline(always)]
            unsafe fn atom<const OP: Rmw, Cx: Context>(ptr: *mut Self, value: Self, order: Ordering) -> Self {
                let value = if OP == SUB { value.wrapping_neg() } else { value };
                // From sm_90 on, shared memory has a 64-bit add, but only for a generic address.
                // With `.shared`, `ptxas` makes a loop.
                let is_generic = cfg!(target_feature = "sm_90") && $bits == 64 && matches!(OP, ADD | SUB);
                let old;
                macro_rules! atom {
                    ($operation:literal) => {
                        access!(
                            atom unless is_generic, order, Cx, ptr,
                            ["", concat!($operation, $bits, " {old}, [address], {value};")],
                            old = out($class) old, value = in($class) value
                        )
                    };
                }
                // SAFETY: the same contract.
                unsafe {
                    match OP {
                        SWAP => atom!(".exch.b"),
                        ADD | SUB => atom!(".add.u"),
                        AND => atom!(".and.b"),
                        OR => atom!(".or.b"),
                        XOR | NOT => atom!(".xor.b"),
                        SMAX => atom!(".max.s"),
                        SMIN => atom!(".min.s"),
                        UMAX => atom!(".max.u"),
                        UMIN => atom!(".min.u"),
                        FADD => atom!(".add.f"),
                        _ => unreachable!(),
                    }
                }
                old
            }
        }
    };
}

whole!(u32, 32, reg32);
whole!(u64, 64, reg64);

#[cfg(all(target_feature = "sm_90", target_feature = "ptx84"))]
const _: () = {
    /// An `atom` that stores `$new` from the register `new`, and leaves what it found in `old`.
    macro_rules! wide {
        ($order:ident, $Cx:ty, $ptr:ident, $new:ident, [$before:literal, $after:literal] $($more:tt)*) => {{
            let (lo, hi): (u64, u64);
            access!(
                atom, $order, $Cx, $ptr,
                [
                    concat!(".reg .b128 old, new; ", $before, "mov.b128 new, {{{new_lo}, {new_hi}}};"),
                    concat!($after, " mov.b128 {{{lo}, {hi}}}, old;")
                ] $($more)*,
                new_lo = in(reg64) $new as u64, new_hi = in(reg64) ($new >> 64) as u64,
                lo = out(reg64) lo, hi = out(reg64) hi
            );
            u128::from(hi) << 64 | u128::from(lo)
        }};
    }

    impl AtomWord for u128 {
        const RMWS: &[Rmw] = &[SWAP];

        #[inline(always)]
        unsafe fn cas<Cx: Context>(ptr: *mut Self, old: Self, new: Self, order: Ordering) -> Self {
            // SAFETY: the same contract.
            unsafe {
                wide!(
                    order, Cx, ptr, new,
                    ["mov.b128 old, {{{old_lo}, {old_hi}}}; ", ".cas.b128 old, [address], old, new;"],
                    old_lo = in(reg64) old as u64, old_hi = in(reg64) (old >> 64) as u64
                )
            }
        }

        #[inline(always)]
        unsafe fn atom<const OP: Rmw, Cx: Context>(
            ptr: *mut Self,
            new: Self,
            order: Ordering,
        ) -> Self {
            assert!(OP == SWAP);
            // SAFETY: the same contract.
            unsafe { wide!(order, Cx, ptr, new, ["", ".exch.b128 old, [address], new;"]) }
        }
    }
};

pub(super) fn describe(out: &mut Lowering, step: Step, order: Ordering) {
    let operation = match step {
        Step::Rmw(SWAP, _) => ".exch",
        Step::Rmw(ADD | SUB | FADD | FSUB, _) => ".add",
        Step::Rmw(AND, _) => ".and",
        Step::Rmw(OR, _) => ".or",
        Step::Rmw(XOR | NOT, _) => ".xor",
        Step::Rmw(SMAX | UMAX, _) => ".max",
        Step::Rmw(SMIN | UMIN, _) => ".min",
        _ => ".cas",
    };
    out.push(&["atom", semantics("atom", order), operation]);
}

/// One `atom`.
pub(crate) struct Atom;

impl<U: AtomWord> Family<U> for Atom {
    const RMWS: &[Rmw] = U::RMWS;

    fn describe(out: &mut Lowering, step: Step, order: Ordering) {
        describe(out, step, order);
    }

    #[inline(always)]
    unsafe fn cas<Cx: Context>(ptr: *mut U, old: U, new: U, order: Ordering) -> U {
        // SAFETY: the same contract.
        unsafe { U::cas::<Cx>(ptr, old, new, order) }
    }

    #[inline(always)]
    unsafe fn rmw<const OP: Rmw, Cx: Context>(ptr: *mut U, value: U, order: Ordering) -> U {
        // SAFETY: the same contract.
        unsafe { U::atom::<OP, Cx>(ptr, value, order) }
    }
}
