//! Arithmetic that integers and floats share, and that of floats alone.

use core::sync::atomic::Ordering;

use super::with_operator;
use crate::arch::Backend;
use crate::arch::contract::{AND, FMAX, FMIN, Isa, OR, Rmw, Value, load_part};
use crate::cpu::Token;
use crate::lower::rarely;
use crate::primitive::Kind;
use crate::{Atomic, Float, Number};

impl<T: Number, C: Token> Atomic<T, C> {
    /// Adds, wrapping if an integer: `lock xadd`, `ldadd` or `amoadd`. Floats loop.
    ///
    /// ```
    /// # use asm_atomics::{AtomicF64, Ordering::Relaxed};
    /// let a = AtomicF64::new(1.5);
    /// assert_eq!(a.fetch_add(2.0, Relaxed), 1.5);
    /// assert_eq!(a.into_inner(), 3.5);
    /// ```
    #[inline]
    pub fn fetch_add(&self, value: T, order: Ordering) -> T {
        // SAFETY: any bits are a valid number.
        unsafe { with_operator!(FetchAdd, self.fetch(value.to_word(), order)) }
    }

    /// Subtracts, as [`fetch_add`](Self::fetch_add) adds.
    ///
    /// ```
    /// # use asm_atomics::{AtomicU8, Ordering::Relaxed};
    /// let a = AtomicU8::new(0);
    /// assert_eq!(a.fetch_sub(1, Relaxed), 0);
    /// assert_eq!(a.into_inner(), 255);
    /// ```
    #[inline]
    pub fn fetch_sub(&self, value: T, order: Ordering) -> T {
        // SAFETY: any bits are a valid number.
        unsafe { with_operator!(FetchSub, self.fetch(value.to_word(), order)) }
    }

    /// [`fetch_add`](Self::fetch_add) with no result: `lock add` on x86. Floats loop.
    ///
    /// ```
    /// # use asm_atomics::{AtomicU32, Ordering::Relaxed};
    /// let a = AtomicU32::new(1);
    /// a.add(2, Relaxed);
    /// assert_eq!(a.into_inner(), 3);
    /// ```
    #[inline]
    pub fn add(&self, value: T, order: Ordering) {
        // SAFETY: any bits are a valid number.
        unsafe { with_operator!(Add, self.modify(value.to_word(), order)) }
    }

    /// [`fetch_sub`](Self::fetch_sub) with no result: `lock sub` on x86. Floats loop.
    ///
    /// ```
    /// # use asm_atomics::{AtomicU32, Ordering::Relaxed};
    /// let a = AtomicU32::new(3);
    /// a.sub(2, Relaxed);
    /// assert_eq!(a.into_inner(), 1);
    /// ```
    #[inline]
    pub fn sub(&self, value: T, order: Ordering) {
        // SAFETY: any bits are a valid number.
        unsafe { with_operator!(Sub, self.modify(value.to_word(), order)) }
    }

    /// Negates: a wrapping loop for an integer, and one instruction on the sign for a float.
    ///
    /// ```
    /// # use asm_atomics::{AtomicI32, Ordering::Relaxed};
    /// let a = AtomicI32::new(5);
    /// assert_eq!(a.fetch_neg(Relaxed), 5);
    /// assert_eq!(a.into_inner(), -5);
    /// ```
    #[inline]
    pub fn fetch_neg(&self, order: Ordering) -> T {
        let is_float = const { matches!(T::KIND, Kind::Float) };
        let operand = if is_float { Value::bit_operand::<OR>(T::TOP_BIT) } else { Value::zero() };
        // SAFETY: any bits are a valid number.
        unsafe { with_operator!(FetchNeg, self.fetch(operand, order)) }
    }

    /// Keeps the larger value: `ldsmax` or `amomax` and their kin; x86 and floats loop.
    ///
    /// For floats it is IEEE 754-2019's maximumNumber: a NaN loses, and −0 is below +0.
    ///
    /// ```
    /// # use asm_atomics::{AtomicI8, Ordering::Relaxed};
    /// let a = AtomicI8::new(-1);
    /// assert_eq!(a.fetch_max(2, Relaxed), -1);
    /// assert_eq!(a.into_inner(), 2);
    /// ```
    #[inline]
    pub fn fetch_max(&self, value: T, order: Ordering) -> T {
        // SAFETY: any bits are a valid number.
        unsafe { with_operator!(FetchMax, self.fetch(value.to_word(), order)) }
    }

    /// Keeps the smaller value: `ldsmin` or `amomin` and their kin; x86 and floats loop.
    ///
    /// For floats it is IEEE 754-2019's minimumNumber: a NaN loses, and −0 is below +0.
    ///
    /// ```
    /// # use asm_atomics::{AtomicI8, Ordering::Relaxed};
    /// let a = AtomicI8::new(2);
    /// assert_eq!(a.fetch_min(-1, Relaxed), 2);
    /// assert_eq!(a.into_inner(), -1);
    /// ```
    #[inline]
    pub fn fetch_min(&self, value: T, order: Ordering) -> T {
        // SAFETY: any bits are a valid number.
        unsafe { with_operator!(FetchMin, self.fetch(value.to_word(), order)) }
    }

    /// A [`fetch_max`](Self::fetch_max) that is only a load when nothing would change,
    /// so that threads keeping a running maximum share the cache line.
    ///
    /// ```
    /// # use asm_atomics::{AtomicU64, Ordering::Relaxed};
    /// let a = AtomicU64::new(10);
    /// assert_eq!(a.raise_to(3, Relaxed), 10);
    /// assert_eq!(a.into_inner(), 10);
    /// ```
    #[inline]
    pub fn raise_to(&self, value: T, order: Ordering) -> T {
        with_operator!(RaiseTo, self.change(value, order))
    }

    /// A [`fetch_min`](Self::fetch_min) that is only a load when nothing would change.
    ///
    /// ```
    /// # use asm_atomics::{AtomicU64, Ordering::Relaxed};
    /// let a = AtomicU64::new(10);
    /// assert_eq!(a.lower_to(3, Relaxed), 10);
    /// assert_eq!(a.into_inner(), 3);
    /// ```
    #[inline]
    pub fn lower_to(&self, value: T, order: Ordering) -> T {
        with_operator!(LowerTo, self.change(value, order))
    }

    /// Applies `OP`, a maximum or a minimum, unless a load shows that it would change nothing.
    #[inline(always)]
    pub(crate) fn change<const OP: Rmw>(&self, value: T, order: Ordering) -> T {
        if const { !changes_by_instruction::<T::Word>(OP) } {
            let (Ok(old) | Err(old)) =
                self.update_if(order, move |old| changed::<OP, T>(old, value));
            return old;
        }
        let old = self.load(load_part(order));
        // SAFETY: any bits are a valid number.
        changed::<OP, T>(old, value)
            .map_or(old, |_| unsafe { self.fetch::<OP>(value.to_word(), order) })
    }
}

/// Whether `raise_to` follows its load with a maximum instruction, which a GPU has for 32 and 64 bits,
/// although not for an `f64` in shared memory. Otherwise it loops, and can stop as soon as another
/// thread has gone higher.
pub(crate) const fn changes_by_instruction<W>(op: Rmw) -> bool {
    !Backend::BACKS_OFF
        && (size_of::<W>() == 4 || size_of::<W>() == 8 && !matches!(op, FMAX | FMIN))
}

/// What `OP` makes of `old`, if that has other bits.
#[inline(always)]
pub(crate) fn changed<const OP: Rmw, T: Number>(old: T, value: T) -> Option<T> {
    // One comparison is much cheaper than a float's operator.
    if OP == FMAX && old > value || OP == FMIN && old < value {
        return None;
    }
    // A GPU's warp takes the longest path of any of its lanes, so there this case is common too.
    if !Backend::BACKS_OFF && (OP == FMAX && old < value || OP == FMIN && old > value) {
        return Some(value);
    }
    let new = old.to_word().apply::<OP>(value.to_word());
    if new == old.to_word() {
        return None;
    }
    rarely();
    // SAFETY: any bits are a valid number.
    Some(unsafe { T::from_word(new) })
}

impl<T: Float, C: Token> Atomic<T, C> {
    /// Clears the sign: `ldclr` or `amoand`, and a loop on x86.
    ///
    /// ```
    /// # use asm_atomics::{AtomicF32, Ordering::Relaxed};
    /// let a = AtomicF32::new(-2.0);
    /// assert_eq!(a.fetch_abs(Relaxed), -2.0);
    /// assert_eq!(a.into_inner(), 2.0);
    /// ```
    #[inline]
    pub fn fetch_abs(&self, order: Ordering) -> T {
        // SAFETY: any bits are a valid float.
        unsafe {
            with_operator!(FetchAbs, self.fetch(Value::bit_operand::<AND>(T::TOP_BIT), order))
        }
    }

    /// IEEE 754-2019's maximum, in a loop: a NaN wins, and −0 is below +0.
    ///
    /// ```
    /// # use asm_atomics::{AtomicF32, Ordering::Relaxed};
    /// let a = AtomicF32::new(1.0);
    /// assert_eq!(a.fetch_maximum(2.0, Relaxed), 1.0);
    /// assert_eq!(a.into_inner(), 2.0);
    /// ```
    #[inline]
    pub fn fetch_maximum(&self, value: T, order: Ordering) -> T {
        // SAFETY: any bits are a valid number.
        unsafe { with_operator!(FetchMaximum, self.fetch(value.to_word(), order)) }
    }

    /// IEEE 754-2019's minimum, in a loop: a NaN wins, and −0 is below +0.
    ///
    /// ```
    /// # use asm_atomics::{AtomicF32, Ordering::Relaxed};
    /// let a = AtomicF32::new(2.0);
    /// assert_eq!(a.fetch_minimum(1.0, Relaxed), 2.0);
    /// assert_eq!(a.into_inner(), 1.0);
    /// ```
    #[inline]
    pub fn fetch_minimum(&self, value: T, order: Ordering) -> T {
        // SAFETY: any bits are a valid number.
        unsafe { with_operator!(FetchMinimum, self.fetch(value.to_word(), order)) }
    }

    /// The same memory as an unsigned integer.
    ///
    /// ```
    /// # use asm_atomics::{AtomicF32, Ordering::Relaxed};
    /// assert_eq!(AtomicF32::new(-0.0).as_bits().load(Relaxed), 1 << 31);
    /// ```
    #[inline]
    pub const fn as_bits(&self) -> &Atomic<T::Bits, C> {
        // SAFETY: both are views of the same word, and any bits are valid in each.
        unsafe { &*core::ptr::from_ref(self).cast() }
    }
}
