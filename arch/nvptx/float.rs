//! Floats, with the CPU's results bit for bit, and with no loop in all but rare cases.
//!
//! Each rare case starts with an instruction that writes back what it finds. If the operator would
//! have done the same, that was the operation. If not, it has changed nothing, and the loop follows.
//!
//! # Safety
//!
//! For every unsafe function: `ptr` is aligned, valid, and not on the stack.
#![allow(clippy::missing_safety_doc)]

use core::arch::asm;
use core::sync::atomic::Ordering::{self, AcqRel};

use super::atom::{self, AtomWord};
use super::combining::{Combining, Commit, alone, at_once, group};
use super::entry::Family;
use super::plain::Unsigned;
use super::{HAS_PTX_63, space, warp};
use crate::arch::contract::*;

/// `atom.add.f32` flushes subnormal numbers to zero in global memory. That changes nothing when the
/// operand is at least 2⁻¹⁰⁰ in size: a subnormal is then under half of its last place, and a sum
/// that cancels is zero or a multiple of 2⁻¹²⁴. These are the bits of 2⁻¹⁰⁰.
const SMALLEST_EXACT: u32 = (127 - 100) << 23;

/// The floats of 32 and 64 bits.
pub(crate) struct FloatAtom;

impl<U: AtomWord> Family<U> for FloatAtom {
    const RMWS: &[Rmw] = &[FADD, FSUB, FMAX, FMIN];

    fn describe(out: &mut Lowering, step: Step, order: Ordering) {
        let is_sum = matches!(step, Step::Rmw(FADD | FSUB, _));
        if is_sum {
            atom::describe(out, step, order);
        } else {
            atom::describe(out, Step::Rmw(SMAX, Returns::Old), order);
            atom::describe(out, Step::Rmw(SMIN, Returns::Old), order);
        }
        if !is_sum || size_of::<U>() == 4 {
            out.loops();
        }
    }

    #[inline(always)]
    unsafe fn rmw<const OP: Rmw, Cx: Context>(ptr: *mut U, value: U, order: Ordering) -> U {
        // SAFETY: the same contract. A group's lanes have one purpose, so they take one path.
        unsafe {
            if const { matches!(OP, FADD | FSUB) } {
                let flip = if OP == FSUB { sign::<U>() } else { 0 };
                return add::<Cx, U>(ptr, U::truncate(value.widen() ^ flip), order);
            }
            let is_shared = space::is_shared(ptr.cast());
            if is_shared && size_of::<U>() == 8 {
                // Shared memory has no 64-bit maximum, and one loop is better than `ptxas`'s two.
                return alone::<OP, Cx, U>(ptr, value, order);
            }
            // Global memory takes the lanes on one address one at a time, and a warp is faster.
            if !is_shared && warp::all_at(ptr) == u32::MAX {
                if let Some(group) = group::<OP, Cx, U>(ptr, Commit::Instruction).if_whole_warp() {
                    return at_once::<OP, Cx, U>(group, value, |all| {
                        extreme::<OP, Cx, U>(ptr, all, AcqRel)
                    });
                }
            }
            extreme::<OP, Cx, U>(ptr, value, order)
        }
    }
}

/// Sums of `half`s. The instruction is a loop of `ptxas`'s, which is the faster in shared memory.
pub(crate) struct HalfAtom;

impl Family<u16> for HalfAtom {
    const RMWS: &[Rmw] = &[FADD, FSUB];

    fn describe(out: &mut Lowering, step: Step, order: Ordering) {
        <Combining as Family<u16>>::describe(out, step, order);
    }

    #[inline(always)]
    unsafe fn rmw<const OP: Rmw, Cx: Context>(ptr: *mut u16, value: u16, order: Ordering) -> u16 {
        let value = if OP == FSUB { value ^ sign::<u16>() as u16 } else { value };
        let old;
        // SAFETY: the same contract.
        unsafe {
            if const { !HAS_PTX_63 } || !space::is_shared(ptr.cast()) {
                return Combining::rmw::<FADD, Cx>(ptr, value, order);
            }
            access!(
                atom, order, Cx, ptr, ["", ".add.noftz.f16 {old}, [address], {value};"],
                old = out(reg16) old, value = in(reg16) value
            );
        }
        old
    }
}

const fn sign<U>() -> u128 {
    1 << (8 * size_of::<U>() - 1)
}

#[inline(always)]
fn is_nan<U: Unsigned>(value: U) -> bool {
    let bits = value.widen();
    if size_of::<U>() == 4 {
        f32::from_bits(bits as u32).is_nan()
    } else {
        f64::from_bits(bits as u64).is_nan()
    }
}

#[inline(always)]
unsafe fn add<Cx: Context, U: AtomWord>(ptr: *mut U, value: U, order: Ordering) -> U {
    let is_tiny = size_of::<U>() == 4 && (value.widen() & !sign::<U>()) < SMALLEST_EXACT.into();
    // SAFETY: the same contract.
    unsafe {
        if !is_tiny || space::is_shared(ptr.cast()) {
            return U::atom::<FADD, Cx>(ptr, value, order);
        }
        // Most tiny operands are zeros, or vanish in the sum.
        let old = U::atom::<OR, Cx>(ptr, U::zero(), order);
        if old.apply::<FADD>(value) == old {
            old
        } else {
            Combining::rmw::<FADD, Cx>(ptr, value, order)
        }
    }
}

/// `FMAX` or `FMIN`, by integer instructions.
///
/// Floats with no sign bit are in the order of their bits as signed integers, and above all those
/// with one. Floats with a sign bit are in the reverse order as unsigned integers. A NaN in memory
/// lies beyond the infinity of its sign, so it wrongly wins at one end, and needs a second look.
#[inline(always)]
unsafe fn extreme<const OP: Rmw, Cx: Context, U: AtomWord>(
    ptr: *mut U,
    value: U,
    order: Ordering,
) -> U {
    let is_negative = |bits: U| bits.widen() & sign::<U>() != 0;
    // A NaN operand must lose, so it becomes the one that is furthest out at the losing end.
    let loser = U::truncate(if OP == FMAX { !0 } else { !sign::<U>() });
    let operand = if is_nan(value) { loser } else { value };
    // SAFETY: the same contract.
    unsafe {
        let old = match (OP, is_negative(operand)) {
            (FMAX, false) => U::atom::<SMAX, Cx>(ptr, operand, order),
            (FMAX, true) => U::atom::<UMIN, Cx>(ptr, operand, order),
            (_, false) => U::atom::<SMIN, Cx>(ptr, operand, order),
            (_, true) => U::atom::<UMAX, Cx>(ptr, operand, order),
        };
        let has_stayed = is_nan(old) && (is_nan(value) || is_negative(old) == (OP == FMIN));
        if has_stayed { alone::<OP, Cx, U>(ptr, value, order) } else { old }
    }
}

/// [`Value::apply`], with one instruction for each float operator that PTX has and LLVM can't find.
#[inline(always)]
pub(super) fn apply<const OP: Rmw, U: Unsigned>(old: U, value: U) -> U {
    macro_rules! by {
        ($name:literal, $type:ty, $class:ident) => {{
            let (a, b, new): ($type, $type, $type);
            (a, b) = (old.widen() as $type, value.widen() as $type);
            // SAFETY: it is only arithmetic.
            unsafe {
                asm!(concat!($name, " {}, {}, {};"), out($class) new, in($class) a, in($class) b, options(pure, nomem, nostack));
            }
            U::truncate(new.into())
        }};
    }
    // In these a NaN loses, unless they say `.NaN`, and −0 is below +0.
    match (OP, size_of::<U>(), cfg!(target_feature = "sm_80")) {
        (FADD, 2, _) => by!("add.rn.f16", u16, reg16),
        (FMAX, 2, true) => by!("max.f16", u16, reg16),
        (FMIN, 2, true) => by!("min.f16", u16, reg16),
        (FMAX, 4, _) => by!("max.f32", u32, reg32),
        (FMIN, 4, _) => by!("min.f32", u32, reg32),
        (FMAX, 8, _) => by!("max.f64", u64, reg64),
        (FMIN, 8, _) => by!("min.f64", u64, reg64),
        (FMAXIMUM | FMINIMUM, 8, _) => {
            let number = if OP == FMAXIMUM {
                by!("max.f64", u64, reg64)
            } else {
                by!("min.f64", u64, reg64)
            };
            if is_nan(old) || is_nan(value) {
                U::truncate(f64::NAN.to_bits().into())
            } else {
                number
            }
        }
        (FMAXIMUM, 4, true) => by!("max.NaN.f32", u32, reg32),
        (FMINIMUM, 4, true) => by!("min.NaN.f32", u32, reg32),
        _ => old.apply::<OP>(value),
    }
}
