//! Operations on integers alone: `neg`, and reference counts.

use core::sync::atomic::Ordering;

use super::{route, with_operator};
use crate::cpu::Token;
use crate::lower::route::SubAndTest;
use crate::{Atomic, Integer};

impl<T: Integer, C: Token> Atomic<T, C> {
    /// [`fetch_neg`](Self::fetch_neg) with no result: `lock neg` on x86.
    ///
    /// ```
    /// # use asm_atomics::{AtomicI32, Ordering::Relaxed};
    /// let a = AtomicI32::new(3);
    /// a.neg(Relaxed);
    /// assert_eq!(a.into_inner(), -3);
    /// ```
    #[inline]
    pub fn neg(&self, order: Ordering) {
        // SAFETY: any bits are a valid integer.
        unsafe { with_operator!(Neg, self.modify(T::zero().to_word(), order)) }
    }

    /// Subtracts, wrapping, and returns whether that left zero: `lock sub` on x86.
    ///
    /// ```
    /// # use asm_atomics::{AtomicUsize, Ordering::Relaxed};
    /// let a = AtomicUsize::new(1);
    /// assert!(a.sub_and_test(1, Relaxed));
    /// assert_eq!(a.into_inner(), 0);
    /// ```
    #[inline]
    #[must_use = "if it is true, the caller must free what was counted"]
    pub fn sub_and_test(&self, value: T, order: Ordering) -> bool {
        // SAFETY: see `word`; any bits are a valid integer.
        unsafe { route::perform::<C, SubAndTest, _>(self.word(), value.to_word(), (), order) }
    }

    /// Adds, wrapping, unless the value is `unless`. Either result holds the old value.
    /// It is a compare-exchange loop, and only a load if it declines.
    ///
    /// ```
    /// # use asm_atomics::{AtomicI32, Ordering::Relaxed};
    /// let a = AtomicI32::new(-1);
    /// assert_eq!(a.fetch_add_unless(1, -1, Relaxed), Err(-1));
    /// assert_eq!(a.into_inner(), -1);
    /// ```
    #[inline]
    pub fn fetch_add_unless(&self, add: T, unless: T, order: Ordering) -> Result<T, T> {
        self.update_if(order, move |old| (old != unless).then(|| old.plus(add)))
    }

    /// Takes a reference unless the count is zero, and returns whether it did.
    /// It is a compare-exchange loop, and only a load if it declines.
    ///
    /// ```
    /// # use asm_atomics::{AtomicUsize, Ordering::Relaxed};
    /// let a = AtomicUsize::new(0);
    /// assert!(!a.inc_not_zero(Relaxed));
    /// assert_eq!(a.into_inner(), 0);
    /// ```
    ///
    /// # Panics
    ///
    /// If the count is `T::MAX`, which it leaves unchanged.
    #[inline(always)] // With its panic, a wide one is too large to be inlined on a hint.
    #[track_caller]
    #[must_use = "if it is false, no reference was taken"]
    pub fn inc_not_zero(&self, order: Ordering) -> bool {
        let take = |old: T| (old != T::zero() && old != T::LARGEST).then(|| old.plus(T::ONE));
        let result = self.update_if(order, take);
        assert!(result != Err(T::LARGEST), "inc_not_zero: the count is at its maximum");
        result.is_ok()
    }

    /// Subtracts one if the value is above zero. Either result holds the old value.
    /// It is a compare-exchange loop, and only a load if it declines.
    ///
    /// ```
    /// # use asm_atomics::{AtomicI32, Ordering::Relaxed};
    /// let a = AtomicI32::new(1);
    /// assert_eq!(a.dec_if_positive(Relaxed), Ok(1));
    /// assert_eq!(a.into_inner(), 0);
    /// ```
    #[inline]
    pub fn dec_if_positive(&self, order: Ordering) -> Result<T, T> {
        self.update_if(order, |old| (old > T::zero()).then(|| old.minus(T::ONE)))
    }
}
