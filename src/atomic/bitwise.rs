//! Operations on the bits of integers, `bool`s and pointers.

use core::sync::atomic::Ordering;

use super::{route, with_operator};
use crate::arch::contract::{NOT, OR, Rmw, Value, cast};
use crate::cpu::Token;
use crate::lower::route::TestBit;
use crate::primitive::Kind;
use crate::{Atomic, Bitwise};

#[inline(always)]
pub(crate) fn mask_operand<T: Bitwise>(mask: T::Mask) -> T::Word {
    // SAFETY: any bits are a valid word.
    unsafe { cast(mask) }
}

/// `!0` or `true`.
#[inline(always)]
pub(crate) fn ones<T: Bitwise<Mask = T>>() -> T {
    let zero = T::zero().to_word();
    let word =
        if T::KIND == Kind::Bool { Value::bit_operand::<OR>(0) } else { zero.apply::<NOT>(zero) };
    // SAFETY: 1 is a valid `bool`, and any bits are a valid integer.
    unsafe { T::from_word(word) }
}

/// On a pointer these change the address and keep the provenance.
impl<T: Bitwise, C: Token> Atomic<T, C> {
    /// Bitwise and: `ldclr` or `amoand`, and a loop on x86, where [`and`](Self::and) needs none.
    ///
    /// ```
    /// # use asm_atomics::{AtomicU8, Ordering::Relaxed};
    /// let a = AtomicU8::new(0b1100);
    /// assert_eq!(a.fetch_and(0b1010, Relaxed), 0b1100);
    /// assert_eq!(a.into_inner(), 0b1000);
    /// ```
    #[inline]
    pub fn fetch_and(&self, value: T::Mask, order: Ordering) -> T {
        // SAFETY: this leaves a `bool` 0 or 1.
        unsafe { with_operator!(FetchAnd, self.fetch(mask_operand::<T>(value), order)) }
    }

    /// [`fetch_and`](Self::fetch_and) with no result: `lock and` on x86.
    ///
    /// ```
    /// # use asm_atomics::{AtomicU8, Ordering::Relaxed};
    /// let a = AtomicU8::new(0b1100);
    /// a.and(0b1010, Relaxed);
    /// assert_eq!(a.into_inner(), 0b1000);
    /// ```
    #[inline]
    pub fn and(&self, value: T::Mask, order: Ordering) {
        // SAFETY: this leaves a `bool` 0 or 1.
        unsafe { with_operator!(And, self.modify(mask_operand::<T>(value), order)) }
    }

    /// Bitwise or: `ldset` or `amoor`, and a loop on x86, where [`or`](Self::or) needs none.
    ///
    /// ```
    /// # use asm_atomics::{AtomicU8, Ordering::Relaxed};
    /// let a = AtomicU8::new(0b1100);
    /// assert_eq!(a.fetch_or(0b1010, Relaxed), 0b1100);
    /// assert_eq!(a.into_inner(), 0b1110);
    /// ```
    #[inline]
    pub fn fetch_or(&self, value: T::Mask, order: Ordering) -> T {
        // SAFETY: this leaves a `bool` 0 or 1.
        unsafe { with_operator!(FetchOr, self.fetch(mask_operand::<T>(value), order)) }
    }

    /// [`fetch_or`](Self::fetch_or) with no result: `lock or` on x86.
    ///
    /// ```
    /// # use asm_atomics::{AtomicU8, Ordering::Relaxed};
    /// let a = AtomicU8::new(0b1100);
    /// a.or(0b1010, Relaxed);
    /// assert_eq!(a.into_inner(), 0b1110);
    /// ```
    #[inline]
    pub fn or(&self, value: T::Mask, order: Ordering) {
        // SAFETY: this leaves a `bool` 0 or 1.
        unsafe { with_operator!(Or, self.modify(mask_operand::<T>(value), order)) }
    }

    /// Bitwise xor: `ldeor` or `amoxor`, and a loop on x86, where [`xor`](Self::xor) needs none.
    ///
    /// ```
    /// # use asm_atomics::{AtomicU8, Ordering::Relaxed};
    /// let a = AtomicU8::new(0b1100);
    /// assert_eq!(a.fetch_xor(0b1010, Relaxed), 0b1100);
    /// assert_eq!(a.into_inner(), 0b0110);
    /// ```
    #[inline]
    pub fn fetch_xor(&self, value: T::Mask, order: Ordering) -> T {
        // SAFETY: this leaves a `bool` 0 or 1.
        unsafe { with_operator!(FetchXor, self.fetch(mask_operand::<T>(value), order)) }
    }

    /// [`fetch_xor`](Self::fetch_xor) with no result: `lock xor` on x86.
    ///
    /// ```
    /// # use asm_atomics::{AtomicU8, Ordering::Relaxed};
    /// let a = AtomicU8::new(0b1100);
    /// a.xor(0b1010, Relaxed);
    /// assert_eq!(a.into_inner(), 0b0110);
    /// ```
    #[inline]
    pub fn xor(&self, value: T::Mask, order: Ordering) {
        // SAFETY: this leaves a `bool` 0 or 1.
        unsafe { with_operator!(Xor, self.modify(mask_operand::<T>(value), order)) }
    }

    /// Sets one bit and returns what it was: `lock bts` on x86 from 16 bits up.
    /// `bit` wraps at the width.
    ///
    /// ```
    /// # use asm_atomics::{AtomicU32, Ordering::Relaxed};
    /// let a = AtomicU32::new(0b001);
    /// assert!(!a.bit_set(2, Relaxed));
    /// assert_eq!(a.into_inner(), 0b101);
    /// ```
    #[inline]
    pub fn bit_set(&self, bit: u32, order: Ordering) -> bool {
        with_operator!(BitSet, self.bit(bit, order))
    }

    /// Clears one bit and returns what it was: `lock btr` on x86 from 16 bits up.
    /// `bit` wraps at the width.
    ///
    /// ```
    /// # use asm_atomics::{AtomicU32, Ordering::Relaxed};
    /// let a = AtomicU32::new(0b101);
    /// assert!(a.bit_clear(2, Relaxed));
    /// assert_eq!(a.into_inner(), 0b001);
    /// ```
    #[inline]
    pub fn bit_clear(&self, bit: u32, order: Ordering) -> bool {
        with_operator!(BitClear, self.bit(bit, order))
    }

    /// Flips one bit and returns what it was: `lock btc` on x86 from 16 bits up.
    /// `bit` wraps at the width.
    ///
    /// ```
    /// # use asm_atomics::{AtomicU32, Ordering::Relaxed};
    /// let a = AtomicU32::new(0b101);
    /// assert!(a.bit_toggle(2, Relaxed));
    /// assert_eq!(a.into_inner(), 0b001);
    /// ```
    #[inline]
    pub fn bit_toggle(&self, bit: u32, order: Ordering) -> bool {
        with_operator!(BitToggle, self.bit(bit, order))
    }

    #[inline(always)]
    fn bit<const OP: Rmw>(&self, bit: u32, order: Ordering) -> bool {
        // SAFETY: see `word`. The bit is below the width, which for a `bool` is 1.
        unsafe { route::perform::<C, TestBit<OP>, _>(self.word(), bit % T::WIDTH, (), order) }
    }
}

impl<T: Bitwise<Mask = T>, C: Token> Atomic<T, C> {
    /// Bitwise nand: a loop, since no ISA has an instruction for it.
    ///
    /// ```
    /// # use asm_atomics::{AtomicU8, Ordering::Relaxed};
    /// let a = AtomicU8::new(0b1100);
    /// assert_eq!(a.fetch_nand(0b1010, Relaxed), 0b1100);
    /// assert_eq!(a.into_inner(), !0b1000);
    /// ```
    #[inline]
    pub fn fetch_nand(&self, value: T, order: Ordering) -> T {
        if T::KIND != Kind::Bool {
            // SAFETY: any bits are a valid integer.
            unsafe { with_operator!(FetchNand, self.fetch(value.to_word(), order)) }
        } else if value.to_word().has_bit(0) {
            self.fetch_not(order)
        } else {
            self.swap(ones(), order)
        }
    }

    /// Flips every bit: [`fetch_xor`](Self::fetch_xor) with all ones.
    ///
    /// ```
    /// # use asm_atomics::{AtomicU8, Ordering::Relaxed};
    /// let a = AtomicU8::new(0b1100);
    /// assert_eq!(a.fetch_not(Relaxed), 0b1100);
    /// assert_eq!(a.into_inner(), !0b1100);
    /// ```
    #[inline]
    pub fn fetch_not(&self, order: Ordering) -> T {
        // SAFETY: this leaves a `bool` 0 or 1.
        unsafe { with_operator!(FetchNot, self.fetch(ones::<T>().to_word(), order)) }
    }

    /// [`fetch_not`](Self::fetch_not) with no result: `lock not` on x86.
    ///
    /// ```
    /// # use asm_atomics::{AtomicU8, Ordering::Relaxed};
    /// let a = AtomicU8::new(0b1100);
    /// a.not(Relaxed);
    /// assert_eq!(a.into_inner(), !0b1100);
    /// ```
    #[inline]
    pub fn not(&self, order: Ordering) {
        // SAFETY: this leaves a `bool` 0 or 1.
        unsafe { with_operator!(Not, self.modify(ones::<T>().to_word(), order)) }
    }
}
