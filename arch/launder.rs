//! Blocks of assembly with no instruction, which the compiler must assume to have read and written
//! their operands. They are the same on every ISA.
//!
//! Neither may be `pure` or `nomem`. The compiler could then reuse an earlier result for an equal
//! address, although that was freed and allocated again in between.

use core::arch::asm;
use core::mem::MaybeUninit;

use super::contract::Ptr;

/// Returns `word` with a fixed value in each undefined byte, and the others unchanged. A pointer that
/// goes in is exposed, and the one that comes out may have any exposed provenance.
#[inline(always)]
#[allow(asm_sub_register)]
pub(crate) fn in_register(mut word: MaybeUninit<Ptr>) -> MaybeUninit<Ptr> {
    // SAFETY: the block is only a comment.
    unsafe {
        #[cfg(not(gpu))]
        asm!("/* {} */", inout(reg) word, options(nostack, preserves_flags));
        #[cfg(gpu)]
        asm!("/* {} */", inout(reg64) word, options(nostack));
    }
    word
}

/// Does the same to the object at `ptr`, in place.
#[inline(always)]
#[allow(asm_sub_register)]
pub(crate) fn in_memory(ptr: *mut u8) {
    // SAFETY: the block is only a comment.
    unsafe {
        #[cfg(not(gpu))]
        asm!("/* {} */", in(reg) ptr, options(nostack, preserves_flags));
        #[cfg(gpu)]
        asm!("/* {} */", in(reg64) ptr, options(nostack));
    }
}
