//! Stands in for `arch/launder.rs`. Without assembly an undefined byte can't be given a value, so these
//! do nothing, and on this back end their callers never read such a byte as an integer.

use core::mem::MaybeUninit;

use crate::arch::contract::Ptr;

#[inline(always)]
pub(crate) fn in_register(word: MaybeUninit<Ptr>) -> MaybeUninit<Ptr> {
    word
}

#[inline(always)]
pub(crate) fn in_memory(_: *mut u8) {}
