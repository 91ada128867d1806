//! Values of 8 and 16 bits, as parts of the 32-bit word around them.
//!
//! `atom` has no narrower form in the hardware: `ptxas` turns `atom.cas.b16` and `atom.add.f16` into
//! loops on that word too. An atomic on the word writes its other bytes back as they are.
//!
//! PTX's memory model orders only accesses that overlap completely. That an `atom` on the word loses
//! no racing store to one of its bytes, and synchronises with it, is a property of the hardware, on
//! which `ptxas`'s loops rely as well. `gpu/run check` tests both.

use core::sync::atomic::Ordering;

use super::atom::{self, AtomWord};
use super::entry::Family;
use super::plain::{self, Unsigned};
use crate::arch::contract::*;

/// An unsigned integer, and the narrowest one around it that `atom` works on.
pub(crate) trait Part: Unsigned {
    type Word: AtomWord;
}

impl Part for u8 {
    type Word = u32;
}

impl Part for u16 {
    type Word = u32;
}

impl<U: AtomWord> Part for U {
    type Word = U;
}

/// Where a value is in its word. A value of 32 bits or more is the whole of it.
#[derive(Clone, Copy)]
pub(super) struct Field<U: Part> {
    pub(super) word: *mut U::Word,
    shift: u32,
}

impl<U: Part> Field<U> {
    const IS_NARROW: bool = size_of::<U>() < size_of::<U::Word>();

    #[inline(always)]
    pub(super) fn at(ptr: *mut U) -> Self {
        let offset = if Self::IS_NARROW { ptr.addr() % 4 } else { 0 };
        Self { word: ptr.wrapping_byte_sub(offset).cast(), shift: 8 * offset as u32 }
    }

    #[inline(always)]
    pub(super) fn get(self, word: U::Word) -> U {
        let bits = word.widen();
        U::truncate(if Self::IS_NARROW { (bits as u32 >> self.shift).into() } else { bits })
    }

    /// `word`, with `value` in this field.
    #[inline(always)]
    pub(super) fn put(self, word: U::Word, value: U) -> U::Word {
        if !Self::IS_NARROW {
            return Unsigned::truncate(value.widen());
        }
        let mask = (U::truncate(!0).widen() as u32) << self.shift;
        let bits = word.widen() as u32 & !mask | (value.widen() as u32) << self.shift;
        Unsigned::truncate(bits.into())
    }
}

/// A bitwise `atom` whose operand leaves the neighbours alone, or a compare-exchange that is
/// repeated while only they have changed.
pub(crate) struct Masked;

impl<U: Part<Word = u32>> Family<U> for Masked {
    const RMWS: &[Rmw] = &[AND, OR, XOR, NOT];

    fn describe(out: &mut Lowering, step: Step, order: Ordering) {
        if step == Step::Cas {
            plain::describe(out, "ld", order);
            out.loops();
        }
        atom::describe(out, step, order);
    }

    #[inline(always)]
    unsafe fn cas<Cx: Context>(ptr: *mut U, old: U, new: U, order: Ordering) -> U {
        let field = Field::at(ptr);
        // SAFETY: the same contract, and memory comes in whole words.
        unsafe {
            // A failure may be this load alone, so it has the ordering.
            let mut word = u32::load::<Cx>(field.word, order);
            while field.get(word) == old {
                let expected = word;
                word = u32::cas::<Cx>(field.word, expected, field.put(expected, new), order);
                if word == expected {
                    break;
                }
            }
            field.get(word)
        }
    }

    #[inline(always)]
    unsafe fn cas_once<Cx: Context>(ptr: *mut U, old: U, new: U, order: Ordering) -> (U, bool) {
        let field = Field::at(ptr);
        // SAFETY: the same contract, and memory comes in whole words.
        unsafe {
            let expected = field.put(u32::load::<Cx>(field.word, order), old);
            let found = u32::cas::<Cx>(field.word, expected, field.put(expected, new), order);
            (field.get(found), found == expected)
        }
    }

    #[inline(always)]
    unsafe fn rmw<const OP: Rmw, Cx: Context>(ptr: *mut U, value: U, order: Ordering) -> U {
        let field = Field::at(ptr);
        let operand = field.put(if OP == AND { !0 } else { 0 }, value);
        // SAFETY: the same contract, and memory comes in whole words.
        field.get(unsafe { u32::atom::<OP, Cx>(field.word, operand, order) })
    }
}
