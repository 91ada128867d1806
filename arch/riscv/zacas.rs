//! Words that fill two registers: `amocas` on a register pair, or locks without Zacas.

use core::arch::asm;
use core::sync::atomic::Ordering;

use super::{ZACAS, fence_if_seq_cst};
use crate::arch::features::Features;
use crate::arch::value::{Double, Pair, Rmw, SWAP};
use crate::arch::{Word, halves, locked, retry};

/// Returns the value found.
///
/// # Safety
///
/// `ptr` is aligned and valid for atomic access, and the CPU has Zacas.
#[inline(always)]
unsafe fn amocas<W: Double>(ptr: *mut W, old: W, new: W, order: Ordering) -> W {
    let (Pair { mut lo, mut hi }, new) = (old.split(), new.split());
    macro_rules! amocas {
        ($amo:literal, $lr:literal, $sc:literal,) => {
            asm!(
                // Each pair starts at an even register, which no register class can ask for.
                extended!("amocas.", double_size!(), $amo, " a4, a2, ({ptr})"),
                ptr = in(reg) ptr,
                inout("a4") lo,
                inout("a5") hi,
                in("a2") new.lo,
                in("a3") new.hi,
                options(nostack, preserves_flags),
            )
        };
    }
    fence_if_seq_cst(order);
    // SAFETY: the caller vouches for `ptr` and Zacas.
    unsafe { with_ordering!(order, amocas!()) };
    W::join(lo, hi)
}

impl<W: Double> Word for W {
    const LOCK_FREE_WITH: Option<Features> = Some(ZACAS);

    #[inline(always)]
    unsafe fn load(cpu: Features, ptr: *mut Self, order: Ordering) -> Self {
        // SAFETY: the caller vouches for `ptr` and `cpu`.
        unsafe {
            if cpu.covers(ZACAS) {
                amocas(ptr, W::zero(), W::zero(), order)
            } else {
                locked::load(ptr, order)
            }
        }
    }

    #[inline(always)]
    unsafe fn store(cpu: Features, ptr: *mut Self, value: Self, order: Ordering) {
        // SAFETY: the same contract.
        unsafe { Self::rmw::<SWAP>(cpu, ptr, value, order) };
    }

    #[inline(always)]
    unsafe fn cas(
        cpu: Features,
        ptr: *mut Self,
        old: Self,
        new: Self,
        order: Ordering,
    ) -> (Self, bool) {
        // SAFETY: the caller vouches for `ptr` and `cpu`.
        unsafe {
            if cpu.covers(ZACAS) {
                let found = amocas(ptr, old, new, order);
                (found, found == old)
            } else {
                locked::cas(ptr, old, new, order)
            }
        }
    }

    #[inline(always)]
    unsafe fn guess(_: Features, ptr: *mut Self) -> Self {
        // SAFETY: the caller vouches for `ptr`.
        unsafe { halves::guess(ptr) }
    }

    #[inline(always)]
    unsafe fn wait(_: Features, ptr: *mut Self, seen: Self) {
        // SAFETY: the caller vouches for `ptr`.
        unsafe { halves::wait(ptr, seen) }
    }

    #[inline(always)]
    unsafe fn rmw<const OP: Rmw>(
        cpu: Features,
        ptr: *mut Self,
        value: Self,
        order: Ordering,
    ) -> Self {
        // SAFETY: the caller vouches for `ptr` and `cpu`.
        unsafe {
            if cpu.covers(ZACAS) {
                retry::rmw::<W, OP>(cpu, ptr, value, order)
            } else {
                locked::rmw::<W, OP>(ptr, value, order)
            }
        }
    }
}
