//! The generic calls on an object that is no aligned integer. All are `SeqCst`.
//!
//! An object inside a lock-free word is reached through that whole word. It must be: clang pads
//! such an object to the word and inlines the access, so a lock would not keep clang's code out,
//! and no instruction writes 3 bytes at once. The word's other bytes are written back unchanged.
//!
//! Any other object takes the Rust library's lock for each 64-byte line that it touches. A load may
//! copy the object while a writer holds the lock, and then starts again.
//!
//! # Safety
//!
//! Every pointer that a function here takes is valid for `size` bytes. No buffer
//! overlaps the object, or another buffer unless it is the same one.

use asm_atomics::{__lock as lock, Atomic, Ordering::SeqCst, raw};

use super::bytes::{copy_in, copy_out, equal, read, swap, write};
use super::checkers::watched;
use crate::arch::abi::{self, DoubleWord};

/// Whether the `size` bytes at `address` are within one aligned `Word`.
#[inline(always)]
fn fits<Word>(size: usize, address: usize) -> bool {
    size <= size_of::<Word>() - address % size_of::<Word>()
}

/// Whether the object is reached through the double word around it.
///
/// Where loading that word writes, a constant in read-only memory would fault. So the object
/// then takes the lock, unless a compiler may have inlined accesses to it at this address.
/// A whole double word is always lock-free if it can be, as it is in the sized calls.
#[inline(always)]
fn uses_double_word(size: usize, address: usize) -> bool {
    let inlined = abi::INLINES_DOUBLE_WORDS && address.is_multiple_of(size_of::<DoubleWord>())
        || abi::ignores_alignment(size) && size.is_power_of_two();
    fits::<DoubleWord>(size, address)
        // A write under `raw`'s own lock would race with writes to the object's neighbours.
        && Atomic::<DoubleWord>::is_lock_free()
        && (inlined || size == size_of::<DoubleWord>() || !abi::double_word_load_writes())
}

/// `object` may be any address with the object's alignment. Null asks about every
/// object of this size, so it stands for the last place in a word where one could start.
#[inline(always)]
pub fn is_lock_free(size: usize, object: *mut u8) -> bool {
    let alignment = size & size.wrapping_neg();
    let address = if object.is_null() { alignment.wrapping_neg() } else { object.addr() };
    fits::<usize>(size, address) || uses_double_word(size, address)
}

/// If the object is inside a word, replaces it with what `change` makes of it, and
/// returns its old value. Where `change` gives `None` this is only a load.
#[inline(always)]
unsafe fn in_word(
    size: usize,
    object: *mut u8,
    change: impl Fn(DoubleWord) -> Option<DoubleWord>,
) -> Option<DoubleWord> {
    macro_rules! through {
        ($word:ty) => {{
            let offset = object.addr() % size_of::<$word>();
            let (shift, mask) = (8 * offset, <$word>::MAX >> (8 * (size_of::<$word>() - size)));
            let field = |word: $word| ((word >> shift) & mask) as DoubleWord;
            // SAFETY: the word is on the object's page, and its other bytes keep their values.
            let (Ok(old) | Err(old)) = unsafe {
                raw::try_update(object.wrapping_sub(offset).cast(), SeqCst, SeqCst, |word| {
                    Some((word & !(mask << shift)) | ((change(field(word))? as $word) << shift))
                })
            };
            Some(field(old))
        }};
    }
    match size {
        0 => None,
        _ if fits::<usize>(size, object.addr()) => through!(usize),
        _ if uses_double_word(size, object.addr()) => through!(DoubleWord),
        _ => None,
    }
}

#[inline(never)]
pub unsafe fn load(size: usize, object: *mut u8, result: *mut u8) {
    abi::before_load(SeqCst);
    // SAFETY: the module's contract.
    watched(size, object, [result, result], || unsafe {
        match in_word(size, object, |_| None) {
            Some(value) => write(size, value, result),
            None => lock::read(object.addr(), size, move || copy_out(size, object, result)),
        }
    })
}

#[inline(never)]
pub unsafe fn store(size: usize, object: *mut u8, value: *const u8) {
    // SAFETY: the module's contract.
    watched(size, object, [value; 2], || unsafe {
        if in_word(size, object, |_| Some(read(size, value))).is_none() {
            lock::write(object.addr(), size, || (copy_in(size, value, object), true));
        }
    })
}

#[inline(never)]
pub unsafe fn exchange(size: usize, object: *mut u8, value: *const u8, result: *mut u8) {
    // SAFETY: the module's contract.
    watched(size, object, [value, result], || unsafe {
        match in_word(size, object, |_| Some(read(size, value))) {
            Some(old) => write(size, old, result),
            None => lock::write(object.addr(), size, || (swap(size, object, value, result), true)),
        }
    })
}

#[inline(never)]
pub unsafe fn compare_exchange(
    size: usize,
    object: *mut u8,
    expected: *mut u8,
    desired: *const u8,
) -> bool {
    abi::before_load(SeqCst); // One that fails is only a load.
    // SAFETY: the module's contract.
    watched(size, object, [expected, desired], || unsafe {
        match in_word(size, object, |old| {
            (old == read(size, expected)).then(|| read(size, desired))
        }) {
            Some(old) if old == read(size, expected) => true,
            Some(old) => {
                write(size, old, expected);
                false
            }
            None => lock::write(object.addr(), size, || {
                let same = equal(size, object, expected);
                if same {
                    copy_in(size, desired, object)
                } else {
                    copy_out(size, object, expected)
                }
                (same, same)
            }),
        }
    })
}
