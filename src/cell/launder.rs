//! Turns any value into plain bytes, and those bytes back into the value.
//!
//! This assumes that the compiler treats what comes out of an `asm!` block as defined. LLVM does, and
//! Rust doesn't promise it, so the test below would notice a change.

use core::ffi::{c_int, c_void};
use core::mem::MaybeUninit;
use core::ptr::copy_nonoverlapping;

use crate::arch::contract::{Isa, Ptr};
use crate::arch::{Backend, launder};

/// Whether a `T` is laundered in registers, so that it need never be in memory.
pub(super) const fn fits_registers<T>() -> bool {
    size_of::<T>() < 8 * size_of::<Ptr>()
}

/// Gives each undefined byte of `value` a fixed value, and leaves the other bytes as they are.
/// Pointers in it may then travel as integers, and are usable again after a second laundering.
///
/// Moving a `MaybeUninit<T>` may undefine its padding again, so the bytes must be read in place.
/// On the portable back end this does nothing, and the bytes must not be read as integers.
#[inline(always)]
pub(super) fn launder<T>(value: &mut MaybeUninit<T>) {
    if const { !Backend::IN_ASSEMBLY } {
        return;
    }
    let (bytes, size) = (value.as_mut_ptr().cast::<MaybeUninit<u8>>(), size_of::<T>());
    if const { !fits_registers::<T>() } {
        return launder::in_memory(bytes.cast());
    }
    let piece = |start: usize, len: usize| {
        let mut word = MaybeUninit::<Ptr>::uninit();
        // SAFETY: the piece is inside `value`, and no larger than `word`.
        unsafe {
            copy_nonoverlapping(bytes.add(start), word.as_mut_ptr().cast(), len);
            word = launder::in_register(word);
            copy_nonoverlapping(word.as_ptr().cast(), bytes.add(start), len);
        }
    };
    let rest = size % size_of::<Ptr>();
    for index in 0..size / size_of::<Ptr>() {
        piece(index * size_of::<Ptr>(), size_of::<Ptr>());
    }
    if rest != 0 {
        piece(size - rest, rest);
    }
}

/// The value whose bytes were copied out of a cell into `bytes`, with its pointers fit to use.
///
/// # Safety
///
/// The bytes are those of one whole `T`.
#[inline(always)]
pub(super) unsafe fn revive<T>(bytes: &mut MaybeUninit<T>) -> &T {
    if const { size_of::<T>() >= size_of::<Ptr>() } {
        launder(bytes);
    }
    // SAFETY: the caller vouches for the bytes, and pointers among them have their provenance.
    unsafe { bytes.assume_init_ref() }
}

/// Compares bytes that may be undefined, with no assembly. C may read padding where Rust may not, so
/// this calls `memcmp`, through a pointer that the compiler can't follow.
///
/// Miri and MemorySanitizer follow it all the same, and would report the read. There the answer is
/// always no.
///
/// # Safety
///
/// Both ranges are valid for reads, and nothing writes to them meanwhile.
#[inline]
pub(super) unsafe fn are_same_in_c(a: *const c_void, b: *const c_void, len: usize) -> bool {
    unsafe extern "C" {
        fn memcmp(a: *const c_void, b: *const c_void, len: usize) -> c_int;
    }
    if const { cfg!(any(miri, checks_padding, gpu)) } {
        return false;
    }
    let compare: unsafe extern "C" fn(_, _, _) -> _ = memcmp;
    // SAFETY: `compare` is a local, and the caller vouches for the ranges.
    unsafe { (&raw const compare).read_volatile()(a, b, len) == 0 }
}

#[cfg(all(test, not(any(miri, asm_atomics_portable))))]
mod tests {
    use super::*;

    /// An optimised build gives each use of an undefined value whatever bits suit it.
    #[test]
    fn undefined_bytes_come_out_with_fixed_values() {
        #[inline(never)]
        fn sum_with_complement<const WORDS: usize>() -> usize {
            let mut value = MaybeUninit::<[usize; WORDS]>::uninit();
            launder(&mut value);
            // SAFETY: this is the assumption.
            let last = unsafe { value.assume_init()[WORDS - 1] };
            (last & 0xff) + (!last & 0xff)
        }
        assert_eq!([sum_with_complement::<1>(), sum_with_complement::<16>()], [0xff; 2]);
    }
}
