//! A cell whose value has the size and alignment of the unsigned integer `W`.
//!
//! Each operation is the one on `Atomic<W>`. The cell's memory may have undefined padding, which
//! does no harm because only assembly reads it. That holds even if this CPU takes the lock for `W`.
//!
//! # Safety
//!
//! For every function: [`fits`] is true of `T` and `W`, and `cell` is the address of a live cell.
#![allow(clippy::missing_safety_doc)]

use core::mem::MaybeUninit;
use core::sync::atomic::Ordering::{AcqRel, Acquire, Release};

use super::launder::{launder, revive};
use crate::arch::Backend;
use crate::arch::contract::Isa;
use crate::lower::choice::is_supported;
use crate::{Atomic, AtomicPrimitive};

/// The widest integer whose operations compile. The compiler checks even the branches that a cell
/// doesn't take, so on a GPU that lacks `u128` none of them may name it.
pub(super) type WidestSupported = <Wide<{ is_supported::<u128>() }> as Select>::Type;

pub(super) struct Wide<const SUPPORTED: bool>;

pub(super) trait Select {
    type Type;
}

impl Select for Wide<true> {
    type Type = u128;
}

impl Select for Wide<false> {
    type Type = u64;
}

/// Whether a cell of `T` is used as an `Atomic<W>`.
pub(super) const fn fits<T, W>() -> bool {
    Backend::IN_ASSEMBLY && size_of::<T>() == size_of::<W>() && align_of::<T>() >= size_of::<W>()
}

#[inline(always)]
unsafe fn atomic<'a, T, W: AtomicPrimitive>(cell: *mut T) -> &'a Atomic<W> {
    // SAFETY: `T` is aligned to its size, and every access to the cell goes through this type.
    unsafe { Atomic::from_ptr(cell.cast()) }
}

/// The word owns the value from here on.
#[inline(always)]
unsafe fn to_word<T, W>(value: T) -> W {
    let mut bytes = MaybeUninit::new(value);
    launder(&mut bytes);
    // SAFETY: every byte is now defined, and there are as many as `W` has.
    unsafe { bytes.as_ptr().cast::<W>().read() }
}

/// The word must come from the cell. Unless `T` is `Copy`, it must also have left the cell.
#[inline(always)]
unsafe fn from_word<T, W>(word: W) -> T {
    let mut bytes = MaybeUninit::<T>::uninit();
    // SAFETY: the word fills `bytes`, and is one whole `T`.
    unsafe {
        bytes.as_mut_ptr().cast::<W>().write(word);
        core::ptr::read(revive(&mut bytes))
    }
}

#[inline(always)]
pub(super) unsafe fn load<T: Copy, W: AtomicPrimitive>(cell: *mut T) -> T {
    // SAFETY: the same contract.
    unsafe { from_word(atomic::<T, W>(cell).load(Acquire)) }
}

/// Forgets the old value.
#[inline(always)]
pub(super) unsafe fn store<T, W: AtomicPrimitive>(cell: *mut T, value: T) {
    // SAFETY: the same contract.
    unsafe { atomic::<T, W>(cell).store(to_word(value), Release) }
}

#[inline(always)]
pub(super) unsafe fn swap<T, W: AtomicPrimitive>(cell: *mut T, value: T) -> T {
    // SAFETY: the same contract, and the old word has left the cell.
    unsafe { from_word(atomic::<T, W>(cell).swap(to_word(value), AcqRel)) }
}

/// `valgrind.supp` knows this function by its name.
#[inline(always)]
pub(super) unsafe fn exchange_if_equal<T: Copy + Eq, W: AtomicPrimitive>(
    cell: *mut T,
    current: T,
    new: T,
) -> Result<T, T> {
    // SAFETY: the same contract. `expected` becomes a `T` only if the cell held those bits.
    unsafe {
        let expected = to_word(current);
        match atomic::<T, W>(cell).compare_exchange(expected, to_word(new), AcqRel, Acquire) {
            Ok(_) => Ok(from_word(expected)),
            Err(found) => match from_word(found) {
                found if found != current => Err(found),
                // The values are equal and their bits differ, so go by the cell's bits.
                _ => fetch_update::<T, W>(cell, |found| (found == current).then_some(new)),
            },
        }
    }
}

/// `Atomic::try_update` on the value.
#[inline(always)]
pub(super) unsafe fn fetch_update<T: Copy, W: AtomicPrimitive>(
    cell: *mut T,
    mut f: impl FnMut(T) -> Option<T>,
) -> Result<T, T> {
    // The result is the word that was loaded, and not the equal one that the compare-exchange
    // returns. Memcheck holds the whole of that to be undefined if any of its padding is.
    let mut loaded = W::zero();
    // SAFETY: the same contract, and each word that becomes a `T` comes from the cell.
    unsafe {
        let outcome = atomic::<T, W>(cell).try_update(AcqRel, Acquire, |word| {
            loaded = word;
            f(from_word(word)).map(|new| to_word(new))
        });
        let old = from_word(loaded);
        if outcome.is_ok() { Ok(old) } else { Err(old) }
    }
}
