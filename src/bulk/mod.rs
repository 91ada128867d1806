//! Copies and fills of memory that other threads may be using.
//!
//! This file chooses how one runs: inline ([`short`]), through a mover ([`long`]), or one element at
//! a time.
//!
//! `memmove` and `memset` deal with odd lengths by overlapping two wide stores. That is not
//! allowed here, because the second store to a byte could undo another thread's. So a range is cut
//! into disjoint pieces whose sizes are powers of two, which [`pieces`] does.
//!
//! An element stays whole because it always lies inside one access that the ISA makes atomic. All
//! shared accesses are `asm!`, so their sizes needn't match those of the accesses that they race
//! with. For the same reason a pointer survives a trip through an integer register: the load
//! counts as exposing its provenance, and the store as taking that up again. Neither holds on the
//! portable back end, so there a range goes element by element.
//!
//! Some functions are forced inline only when debug assertions are off. An unoptimised build keeps
//! every branch of what it inlines, so a single copy would otherwise need 100 KB of stack.
//!
//! # Safety
//!
//! For every function: as for the function of the same name in `raw`, or else as in [`long`].
#![allow(clippy::missing_safety_doc)]

mod long;
mod pages;
mod pieces;
mod scalars;
mod shifted;
mod short;
#[cfg(test)]
mod tests;

use core::mem::{MaybeUninit, transmute_copy};
use core::sync::atomic::Ordering::Relaxed;

use self::scalars::{Instructions, Scalars};
use crate::arch::Backend;
use crate::arch::contract::{Auto, Bulk, Features, Ptr, Word};
use crate::lower::route::BUILT_FOR;
use crate::lower::state::{self, DETECTS, State};
use crate::lower::{rarely, route};

/// The size of a pointer, which is the widest access that every back end makes atomic. In this
/// module a *word* is always that wide.
const WORD: usize = size_of::<usize>();

/// Whether a copy must start at the top, because it would otherwise overwrite bytes before it had
/// read them.
#[inline(always)]
fn must_descend(src: *const u8, dst: *mut u8, len: usize) -> bool {
    dst.addr().wrapping_sub(src.addr()) < len
}

/// Whether every access may be made at any address: the ISA allows that, and nothing can tear.
const fn is_loose<S: Scalars>(unit: usize) -> bool {
    S::UNALIGNED && unit == 1
}

/// A word that is filled with copies of the low `UNIT` bytes of `element`, whose other bytes are 0.
#[inline(always)]
fn repeated<const UNIT: usize>(element: usize) -> usize {
    element * const { usize::MAX / (usize::MAX >> (8 * WORD.saturating_sub(UNIT))) }
}

/// Whether several words of this type may be moved by one access.
const fn widens<W>() -> bool {
    Backend::MIXES_SIZES && size_of::<W>() <= WORD
}

#[inline(always)]
pub(crate) unsafe fn copy_words<W: Word>(src: *const W, dst: *mut W, count: usize) {
    let (from, to, len) = (src.cast(), dst.cast(), count * size_of::<W>());
    // SAFETY: the same contract.
    unsafe {
        if const { widens::<W>() } {
            return match const { size_of::<W>() } {
                1 => copy::<1>(from, to, len),
                2 => copy::<2>(from, to, len),
                4 => copy::<4>(from, to, len),
                _ => copy::<WORD>(from, to, len),
            };
        }
        let element = |index| {
            let value = route::load::<Auto, W>(src.add(index).cast_mut(), Relaxed);
            route::store::<Auto, W>(dst.add(index), value, Relaxed);
        };
        if must_descend(from, to, len) {
            (0..count).rev().for_each(element);
        } else {
            (0..count).for_each(element);
        }
    }
}

#[inline(always)]
pub(crate) unsafe fn fill_words<W: Word>(dst: *mut W, value: W, count: usize) {
    let (to, len) = (dst.cast(), count * size_of::<W>());
    // SAFETY: the same contract. Each arm reads `value` as a type of its own size.
    unsafe {
        if const { widens::<W>() } {
            return match const { size_of::<W>() } {
                1 => fill::<1>(to, transmute_copy::<W, u8>(&value) as usize, len),
                2 => fill::<2>(to, transmute_copy::<W, u16>(&value) as usize, len),
                #[allow(unreachable_patterns, reason = "a pointer may have two bytes")]
                WORD => fill::<WORD>(to, transmute_copy::<W, Ptr>(&value).expose_provenance(), len),
                _ => fill::<4>(to, transmute_copy::<W, u32>(&value) as usize, len),
            };
        }
        (0..count).for_each(|index| route::store::<Auto, W>(dst.add(index), value, Relaxed));
    }
}

#[inline(always)]
pub(crate) unsafe fn load_bytes(src: *const u8, dst: *mut u8, len: usize) {
    // SAFETY: the same contract.
    unsafe {
        if const { !Backend::MIXES_SIZES } {
            load_each_byte(src, dst, len);
        } else if !short::transfer::<Instructions, true>(src, dst, len) {
            long_copy::<1>(src, dst, len);
        }
    }
}

#[inline(always)]
pub(crate) unsafe fn store_bytes(src: *const u8, dst: *mut u8, len: usize) {
    // SAFETY: the same contract.
    unsafe {
        if const { !Backend::MIXES_SIZES } {
            store_each_byte(src, dst, len);
        } else if !short::transfer::<Instructions, false>(src, dst, len) {
            long_copy::<1>(src, dst, len);
        }
    }
}

#[inline(always)]
unsafe fn load_each_byte(src: *const u8, dst: *mut u8, len: usize) {
    for at in 0..len {
        // SAFETY: the same contract.
        unsafe { dst.add(at).write(route::load::<Auto, _>(src.add(at).cast_mut(), Relaxed)) };
    }
}

#[inline(always)]
unsafe fn store_each_byte(src: *const u8, dst: *mut u8, len: usize) {
    for at in 0..len {
        // SAFETY: the same contract.
        unsafe { route::store::<Auto, _>(dst.add(at), src.add(at).read(), Relaxed) };
    }
}

/// Whether a number at any address is best treated as a byte copy of its size. If not, it is one
/// access where it is aligned, and single bytes elsewhere.
const fn is_copied<W>() -> bool {
    Backend::MIXES_SIZES && (Backend::UNALIGNED || size_of::<W>() > WORD)
}

/// `W` must be an integer, because a pointer could lose its provenance.
#[inline(always)]
pub(crate) unsafe fn load_unaligned<W: Word>(ptr: *const W) -> W {
    let mut value = MaybeUninit::<W>::uninit();
    let (src, dst) = (ptr.cast(), value.as_mut_ptr().cast());
    // SAFETY: the same contract, and each copy writes all of `value`.
    unsafe {
        if const { is_copied::<W>() } {
            load_bytes(src, dst, size_of::<W>());
        } else if ptr.addr().is_multiple_of(size_of::<W>()) {
            return route::load::<Auto, _>(ptr.cast_mut(), Relaxed);
        } else {
            load_each_byte(src, dst, size_of::<W>());
        }
        value.assume_init()
    }
}

/// `W` must be an integer, as for [`load_unaligned`].
#[inline(always)]
pub(crate) unsafe fn store_unaligned<W: Word>(ptr: *mut W, value: W) {
    let (src, dst) = ((&raw const value).cast(), ptr.cast());
    // SAFETY: the same contract.
    unsafe {
        if const { is_copied::<W>() } {
            store_bytes(src, dst, size_of::<W>());
        } else if ptr.addr().is_multiple_of(size_of::<W>()) {
            route::store::<Auto, _>(ptr, value, Relaxed);
        } else {
            store_each_byte(src, dst, size_of::<W>());
        }
    }
}

#[inline(always)]
unsafe fn copy<const UNIT: usize>(src: *const u8, dst: *mut u8, len: usize) {
    // SAFETY: the same contract.
    unsafe {
        if !short::copy::<Instructions, UNIT>(src, dst, len) {
            long_copy::<UNIT>(src, dst, len);
        }
    }
}

#[inline(always)]
unsafe fn fill<const UNIT: usize>(dst: *mut u8, element: usize, len: usize) {
    let word = repeated::<UNIT>(element);
    // SAFETY: the same contract.
    unsafe {
        if !short::fill::<Instructions, UNIT>(dst, word, len) {
            long_fill::<UNIT>(dst, word, len);
        }
    }
}

/// The features with which every mover may run.
const BEST: Features = BUILT_FOR.union(Backend::MOVERS_NEED);

/// Whether the best mover of bytes is a function of its own, because the build is not for its
/// features. The caller then calls that function directly, which saves going through `choose`.
const fn is_entered(unit: usize) -> bool {
    unit == 1 && !BUILT_FOR.covers(BEST) && !Backend::FAULTS_HALFWAY
}

#[inline(always)]
fn has_best() -> bool {
    let is_built_for = const { BUILT_FOR.covers(BEST) };
    is_built_for || !state::cached().lacks(const { State::needed_for(BEST) })
}

/// Defines `$name`, which runs `long::$job` with the settled features. `$part` gives the arguments for
/// the part of the range at an offset.
macro_rules! long {
    ($name:ident, $job:ident($a:ident: $A:ty, $b:ident: $B:ty), $dst:ident, $descends:expr, $part:expr) => {
        #[inline(always)]
        unsafe fn $name<const UNIT: usize>($a: $A, $b: $B, len: usize) {
            #[inline(never)]
            unsafe fn choose<const UNIT: usize>($a: $A, $b: $B, len: usize) {
                // SAFETY: the same contract, and the CPU has the features that are passed.
                unsafe {
                    if const { Backend::FAULTS_HALFWAY } && pages::must_cut($dst.addr(), len) {
                        return pages::in_parts(
                            $dst.addr(),
                            len,
                            $descends(len),
                            move |at, len| {
                                let ($a, $b) = $part(at);
                                choose::<UNIT>($a, $b, len);
                            },
                        );
                    }
                    if const { !is_entered(UNIT) } && has_best() {
                        return long::$job::<Instructions, UNIT>(BEST, $a, $b, len);
                    }
                    rarely();
                    if DETECTS && !state::cached().is_settled() {
                        first_use($a, $b, len, |$a, $b, len| $name::<UNIT>($a, $b, len));
                    } else {
                        long::$job::<Instructions, UNIT>(BUILT_FOR, $a, $b, len);
                    }
                }
            }
            // SAFETY: as above.
            unsafe {
                if const { is_entered(UNIT) } && has_best() {
                    long::$job::<Instructions, UNIT>(BEST, $a, $b, len);
                } else {
                    choose::<UNIT>($a, $b, len);
                }
            }
        }
    };
}

long!(long_copy, copy(src: *const u8, dst: *mut u8), dst, |len| must_descend(src, dst, len), |at| (src.add(at), dst.add(at)));
long!(long_fill, fill(dst: *mut u8, word: usize), dst, |_| false, |at| (dst.add(at), word));

/// Detects the features and starts again. It is apart so that its callers need no stack frame.
#[cold]
#[inline(never)]
fn first_use<A, B>(a: A, b: B, len: usize, again: impl FnOnce(A, B, usize)) {
    state::Cache::here().fill();
    again(a, b, len);
}
