//! The back end's relaxed loads and stores, and the mover that needs nothing else.

use core::marker::PhantomData;
use core::sync::atomic::Ordering::Relaxed;

use super::{WORD, is_loose};
use crate::arch::Backend;
use crate::arch::contract::{Bulk, Job, Mover, Usize};
use crate::lower::route::{self, Baseline};

/// What the algorithms need of an ISA. It is a trait so that a test can watch every access.
pub(crate) trait Scalars {
    /// Whether `load` and `store` accept any address. A misaligned one may tear.
    const UNALIGNED: bool;

    /// Loads `N` bytes, which is a power of two no larger than a pointer, and extends with zeros.
    unsafe fn load<const N: usize>(ptr: *const u8) -> usize;

    /// Stores the low `N` bytes of `value`.
    unsafe fn store<const N: usize>(ptr: *mut u8, value: usize);

    /// Returns whether one of the ISA's own movers did the job.
    unsafe fn offer_movers(job: &impl Job) -> bool;
}

/// The back end of this build.
pub(crate) struct Instructions;

impl Scalars for Instructions {
    const UNALIGNED: bool = Backend::UNALIGNED;

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn load<const N: usize>(ptr: *const u8) -> usize {
        let ptr = ptr.cast_mut();
        // SAFETY: the caller vouches for `ptr`, and these loads need no feature.
        unsafe {
            match N {
                1 => route::load::<Baseline, u8>(ptr, Relaxed) as usize,
                2 => route::load::<Baseline, u16>(ptr.cast(), Relaxed) as usize,
                4 => route::load::<Baseline, u32>(ptr.cast(), Relaxed) as usize,
                _ => route::load::<Baseline, Usize>(ptr.cast(), Relaxed) as usize,
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn store<const N: usize>(ptr: *mut u8, value: usize) {
        // SAFETY: the caller vouches for `ptr`, and these stores need no feature.
        unsafe {
            match N {
                1 => route::store::<Baseline, u8>(ptr, value as u8, Relaxed),
                2 => route::store::<Baseline, u16>(ptr.cast(), value as u16, Relaxed),
                4 => route::store::<Baseline, u32>(ptr.cast(), value as u32, Relaxed),
                _ => route::store::<Baseline, Usize>(ptr.cast(), value as Usize, Relaxed),
            }
        }
    }

    #[inline(always)]
    unsafe fn offer_movers(job: &impl Job) -> bool {
        // SAFETY: the same contract.
        unsafe { Backend::offer_movers(job) }
    }
}

/// Moves blocks as pointer-sized words.
pub(super) struct Words<S>(PhantomData<S>);

impl<S: Scalars> Mover for Words<S> {
    const WIDTH: usize = WORD;
    type Pattern = usize;

    #[inline(always)]
    fn stride(unit: usize) -> Option<usize> {
        Some(if is_loose::<S>(unit) { 1 } else { WORD })
    }

    #[inline(always)]
    unsafe fn copy<const UNIT: usize, const N: usize>(src: *const u8, dst: *mut u8) {
        // SAFETY: the block has two words or four, which are aligned unless they needn't be.
        unsafe {
            let (a, b) = (S::load::<WORD>(src), S::load::<WORD>(src.add(WORD)));
            if const { N > 2 * WORD } {
                let c = S::load::<WORD>(src.add(2 * WORD));
                let d = S::load::<WORD>(src.add(3 * WORD));
                S::store::<WORD>(dst.add(3 * WORD), d);
                S::store::<WORD>(dst.add(2 * WORD), c);
            }
            S::store::<WORD>(dst.add(WORD), b);
            S::store::<WORD>(dst, a);
        }
    }

    #[inline(always)]
    unsafe fn pattern(word: usize) -> usize {
        word
    }

    #[inline(always)]
    unsafe fn fill<const N: usize>(dst: *mut u8, word: usize) {
        // SAFETY: as in `copy`.
        unsafe {
            S::store::<WORD>(dst, word);
            S::store::<WORD>(dst.add(WORD), word);
            if const { N > 2 * WORD } {
                S::store::<WORD>(dst.add(2 * WORD), word);
                S::store::<WORD>(dst.add(3 * WORD), word);
            }
        }
    }
}
