//! Bytes and halfwords without Zabha, as fields of the aligned 32-bit word around them.
//!
//! The neighbouring bytes are written back unchanged in the same atomic step, so no other access
//! can tell that they were touched. The loops follow the rules in `lrsc.rs`.

use core::arch::asm;
use core::sync::atomic::Ordering;

use super::amo::Amo;
use super::lrsc::{Lrsc, Wrs};
use crate::arch::contract::*;

/// The word around `ptr`, and the shift and the mask of the field in it.
#[inline(always)]
fn field<W>(ptr: *mut W) -> (*mut u32, usize, usize) {
    let shift = ptr.addr() % 4 * 8;
    (ptr.map_addr(|address| address & !3).cast(), shift, ((1 << (8 * size_of::<W>())) - 1) << shift)
}

/// A bitwise AMO on the whole word, with an operand that leaves the neighbours as they are.
pub(crate) struct MaskedAmo;

impl<W: Small> Candidate<W> for MaskedAmo {
    const RMWS: &[Rmw] = &[AND, OR, XOR, NOT];

    fn describe(out: &mut Lowering, step: Step, order: Ordering) {
        <Amo as Candidate<u32>>::describe(out, step, order);
    }

    #[inline(always)]
    unsafe fn rmw<const OP: Rmw>(ptr: *mut W, value: W, order: Ordering) -> W {
        let (word, shift, mask) = field(ptr);
        let shifted = value.zero_extended() << shift;
        let operand = if OP == AND { shifted | !mask } else { shifted };
        // SAFETY: the caller vouches for `ptr`, and the word is on the same page.
        let old = unsafe { Amo::rmw::<OP>(word, operand as u32, order) };
        W::truncate(old as usize >> shift)
    }
}

pub(crate) struct MaskedLrsc;

impl<W: Small> Candidate<W> for MaskedLrsc {
    const RMWS: &[Rmw] = &[SWAP, ADD, SUB, NAND, NEG, SMAX, SMIN, UMAX, UMIN];

    fn describe(out: &mut Lowering, step: Step, order: Ordering) {
        <Lrsc as Candidate<u32>>::describe(out, step, order);
    }

    #[inline(always)]
    unsafe fn cas(ptr: *mut W, expected: W, new: W, order: Ordering) -> (W, bool) {
        let (word, shift, mask) = field(ptr);
        let old: usize;
        macro_rules! cas {
            ($amo:literal, $lr:literal, $sc:literal,) => {
                asm!(
                    "2:",
                    concat!("lr.w", $lr, " {old}, ({word})"),
                    "and {new}, {old}, {mask}",
                    "bne {new}, {expected}, 3f",
                    "xor {new}, {old}, {change}",
                    concat!("sc.w", $sc, " {new}, {new}, ({word})"),
                    "bnez {new}, 2b",
                    "3:",
                    word = in(reg) word,
                    mask = in(reg) mask,
                    expected = in(reg) expected.zero_extended() << shift,
                    change = in(reg) (expected.zero_extended() ^ new.zero_extended()) << shift,
                    old = out(reg) old,
                    new = out(reg) _,
                    options(nostack, preserves_flags),
                )
            };
        }
        // SAFETY: the caller vouches for `ptr`, and the word is on the same page.
        unsafe { with_ordering!(order, cas!()) };
        let found = W::truncate(old >> shift);
        (found, found == expected)
    }

    #[inline(always)]
    unsafe fn rmw<const OP: Rmw>(ptr: *mut W, value: W, order: Ordering) -> W {
        let (word, shift, mask) = field(ptr);
        let shifted = value.zero_extended() << shift;
        // How far a value moves to reach the top of a register, where its sign counts.
        let to_top = usize::BITS as usize - 8 * size_of::<W>();
        let old: usize;
        macro_rules! retry {
            ($amo:literal, $lr:literal, $sc:literal, $compute:expr, $($operand:tt)*) => {
                asm!(
                    "2:",
                    concat!("lr.w", $lr, " {old}, ({word})"),
                    $compute,
                    // Take the field from `new`, and the other bytes from `old`.
                    "xor {new}, {new}, {old}",
                    "and {new}, {new}, {mask}",
                    "xor {new}, {new}, {old}",
                    concat!("sc.w", $sc, " {new}, {new}, ({word})"),
                    "bnez {new}, 2b",
                    word = in(reg) word,
                    mask = in(reg) mask,
                    value = in(reg) shifted,
                    old = out(reg) old,
                    new = out(reg) _,
                    $($operand)*
                    options(nostack, preserves_flags),
                )
            };
        }
        macro_rules! rmw {
            // The neighbours below the field decide only a tie, where either choice is right.
            (keep if $branch:literal) => {
                with_ordering!(order, retry!(
                    concat!(
                        "sll {old_top}, {old}, {up}\n",
                        "mv {new}, {old}\n",
                        $branch, " {old_top}, {value_top}, 3f\n",
                        "mv {new}, {value}\n",
                        "3:",
                    ),
                    up = in(reg) to_top - shift,
                    value_top = in(reg) value.zero_extended() << to_top,
                    old_top = out(reg) _,
                ))
            };
            ($compute:literal) => {
                with_ordering!(order, retry!($compute,))
            };
        }
        // SAFETY: the caller vouches for `ptr`, and the word is on the same page.
        unsafe {
            match OP {
                SWAP => rmw!("mv {new}, {value}"),
                ADD => rmw!("add {new}, {old}, {value}"),
                SUB => rmw!("sub {new}, {old}, {value}"),
                NAND => rmw!("and {new}, {old}, {value}\n not {new}, {new}"),
                // The mask comes first, or the neighbours below would borrow from the field.
                NEG => rmw!("and {new}, {old}, {mask}\n sub {new}, {value}, {new}"),
                SMAX => rmw!(keep if "bge"),
                SMIN => rmw!(keep if "blt"),
                UMAX => rmw!(keep if "bgeu"),
                UMIN => rmw!(keep if "bltu"),
                _ => unreachable!(),
            }
        }
        W::truncate(old >> shift)
    }
}

pub(crate) struct MaskedWrs;

impl<W: Small> Candidate<W> for MaskedWrs {
    const NEEDS: Features = Features::only(Feature::Zawrs);

    fn describe(out: &mut Lowering, step: Step, order: Ordering) {
        <Wrs as Candidate<u32>>::describe(out, step, order);
    }

    #[inline(always)]
    unsafe fn idle(ptr: *mut W, seen: W) {
        let (word, shift, mask) = field(ptr);
        // SAFETY: the caller vouches for `ptr` and Zawrs, and the word is on the same page.
        unsafe {
            asm!(
                "lr.w {old}, ({word})",
                "and {old}, {old}, {mask}",
                "bne {old}, {seen}, 2f",
                extended!("wrs.nto"),
                "2:",
                word = in(reg) word,
                mask = in(reg) mask,
                seen = in(reg) seen.zero_extended() << shift,
                old = out(reg) _,
                options(nostack, preserves_flags),
            );
        }
    }
}
