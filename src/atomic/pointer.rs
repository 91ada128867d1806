//! Arithmetic on a pointer's address.

use core::ptr::without_provenance_mut;
use core::sync::atomic::Ordering;

use super::with_operator;
use crate::Atomic;
use crate::cpu::Token;
use crate::primitive::RawPointer;

/// For `*mut T` and `*const T`. These wrap, keep the provenance, and use the instructions of
/// [`fetch_add`](Self::fetch_add).
///
/// ```
/// # use asm_atomics::{AtomicPtr, Ordering::Relaxed};
/// let mut slots = [0_u32; 4];
/// let start = slots.as_mut_ptr();
/// let next = AtomicPtr::new(start);
/// assert_eq!(next.fetch_ptr_add(3, Relaxed), start);
/// assert_eq!(next.fetch_byte_sub(4, Relaxed), start.wrapping_add(3));
/// assert_eq!(next.into_inner(), start.wrapping_add(2));
/// ```
impl<T: RawPointer, C: Token> Atomic<T, C> {
    /// Moves the pointer up by `count` of the values that it points to.
    #[inline]
    pub fn fetch_ptr_add(&self, count: usize, order: Ordering) -> T {
        self.fetch_byte_add(count.wrapping_mul(T::STRIDE), order)
    }

    /// Moves the pointer down by `count` of the values that it points to.
    #[inline]
    pub fn fetch_ptr_sub(&self, count: usize, order: Ordering) -> T {
        self.fetch_byte_sub(count.wrapping_mul(T::STRIDE), order)
    }

    /// Moves the pointer up by `bytes`.
    #[inline]
    pub fn fetch_byte_add(&self, bytes: usize, order: Ordering) -> T {
        // SAFETY: any bits are a valid pointer.
        unsafe { with_operator!(FetchByteAdd, self.fetch(without_provenance_mut(bytes), order)) }
    }

    /// Moves the pointer down by `bytes`.
    #[inline]
    pub fn fetch_byte_sub(&self, bytes: usize, order: Ordering) -> T {
        // SAFETY: any bits are a valid pointer.
        unsafe { with_operator!(FetchByteSub, self.fetch(without_provenance_mut(bytes), order)) }
    }
}
