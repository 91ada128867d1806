//! Copies and fills of memory that other threads may be using.
//!
//! `memmove` and `memset` deal with odd lengths by overlapping two wide stores. That is not
//! allowed here, because the second store to a byte could undo another thread's. So a range is cut
//! into disjoint pieces whose sizes are powers of two, which [`pieces`] does.
//!
//! An element stays whole because it always lies inside one access that the ISA makes atomic. All
//! shared accesses are `asm!`, so their sizes needn't match those of the accesses that they race
//! with. For the same reason a pointer survives a trip through an integer register: the load
//! counts as exposing its provenance, and the store as taking that up again. Neither holds on the
//! portable back end, so there `dispatch::bulk` goes element by element and never comes here.
//!
//! Some functions are forced inline only when debug assertions are off. An unoptimised build keeps
//! every branch of what it inlines, so a single copy would otherwise need 100 KB of stack.
//!
//! # Safety
//!
//! For every function: `UNIT` is the size of an element, and is a power of two no larger than a
//! pointer. The addresses and `len` are multiples of it. The ranges are initialised where they are
//! read, and valid for atomic access.
#![allow(clippy::missing_safety_doc)]

mod pieces;
mod scalars;
mod shifted;
pub(crate) mod short;
#[cfg(test)]
mod tests;

use core::marker::PhantomData;

use self::pieces::{Copying, Filling, whole_range};
pub(crate) use self::scalars::Instructions;
use self::scalars::{Scalars, Words};
use crate::arch::contract::{Features, Job, Mover};

/// The size of a pointer, which is the widest access that every back end makes atomic. In this
/// module a *word* is always that wide.
pub(crate) const WORD: usize = size_of::<usize>();

/// Whether a copy must start at the top, because it would otherwise overwrite bytes before it had
/// read them.
#[inline(always)]
pub(crate) fn must_descend(src: *const u8, dst: *mut u8, len: usize) -> bool {
    dst.addr().wrapping_sub(src.addr()) < len
}

/// Moves its branch aside, so that the other one falls through. A jump costs about as much as
/// moving 64 bytes. With `inline(always)` the call would vanish before the compiler took the hint.
#[cold]
#[inline]
pub(crate) fn rarely() {}

/// Whether every access may be made at any address: the ISA allows that, and nothing can tear.
const fn is_loose<S: Scalars>(unit: usize) -> bool {
    S::UNALIGNED && unit == 1
}

/// A word that is filled with copies of the low `UNIT` bytes of `element`, whose other bytes are 0.
#[inline(always)]
pub(crate) fn repeated<const UNIT: usize>(element: usize) -> usize {
    element * const { usize::MAX / (usize::MAX >> (8 * WORD.saturating_sub(UNIT))) }
}

/// Copies any number of elements with the best mover that `cpu` has.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) unsafe fn copy<S: Scalars, const UNIT: usize>(
    cpu: Features,
    src: *const u8,
    dst: *mut u8,
    len: usize,
) {
    let job = CopyJob::<S, UNIT> { cpu, src, dst, len, scalars: PhantomData };
    // SAFETY: the same contract. If `Words` declines, the ranges are not aligned alike.
    unsafe {
        if !S::offer_movers(&job) && !job.try_with::<Words<S>>() {
            shifted::copy::<S, UNIT>(src, dst, len);
        }
    }
}

/// Fills any number of elements from `word`, which is [`repeated`].
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) unsafe fn fill<S: Scalars, const UNIT: usize>(
    cpu: Features,
    dst: *mut u8,
    word: usize,
    len: usize,
) {
    let job = FillJob::<S, UNIT> { cpu, dst, word, len, scalars: PhantomData };
    // SAFETY: the same contract. `Words` accepts every fill.
    unsafe {
        if !S::offer_movers(&job) {
            job.try_with::<Words<S>>();
        }
    }
}

struct CopyJob<S, const UNIT: usize> {
    cpu: Features,
    src: *const u8,
    dst: *mut u8,
    len: usize,
    scalars: PhantomData<S>,
}

impl<S: Scalars, const UNIT: usize> Job for CopyJob<S, UNIT> {
    #[inline(always)]
    unsafe fn try_with<M: Mover>(&self) -> bool {
        let distance = self.dst.addr().wrapping_sub(self.src.addr());
        if !M::suits(UNIT, distance) || !self.cpu.covers(M::NEEDS) {
            return false;
        }
        // SAFETY: `copy`'s caller vouches for the ranges, and the rest was checked above.
        unsafe {
            M::enter(
                self.src,
                self.dst,
                self.len,
                #[inline(always)]
                |src, dst, len| {
                    if must_descend(src, dst, len) {
                        rarely();
                        let pieces = Copying::<S, M, UNIT, true>::new(src, dst, len);
                        whole_range::<S, M, UNIT>(pieces, len);
                    } else {
                        let pieces = Copying::<S, M, UNIT, false>::new(src, dst, len);
                        whole_range::<S, M, UNIT>(pieces, len);
                    }
                },
            );
        }
        true
    }
}

struct FillJob<S, const UNIT: usize> {
    cpu: Features,
    dst: *mut u8,
    word: usize,
    len: usize,
    scalars: PhantomData<S>,
}

impl<S: Scalars, const UNIT: usize> Job for FillJob<S, UNIT> {
    #[inline(always)]
    unsafe fn try_with<M: Mover>(&self) -> bool {
        if M::stride(UNIT).is_none() || !self.cpu.covers(M::NEEDS) {
            return false;
        }
        // SAFETY: `fill`'s caller vouches for the range, and the rest was checked above.
        unsafe {
            M::enter(
                self.dst,
                self.word,
                self.len,
                #[inline(always)]
                |dst, word, len| whole_range::<S, M, UNIT>(Filling::<S, M>::new(dst, word), len),
            );
        }
        true
    }
}
