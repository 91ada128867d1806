//! 128-bit words: the choice between `lse_wide` and `llsc_wide`.

use core::sync::atomic::Ordering::{self, Relaxed};

use super::{LSE, llsc_wide, lse_wide};
use crate::arch::features::Feature::{Lse2, Lse128};
use crate::arch::features::Features;
use crate::arch::value::{Double, Rmw, SWAP};
use crate::arch::{Word, retry};

impl<W: Double> Word for W {
    #[inline(always)]
    unsafe fn load(cpu: Features, ptr: *mut Self, order: Ordering) -> Self {
        // SAFETY: the caller vouches for `ptr` and `cpu`.
        unsafe {
            if cpu.has(Lse2) {
                lse_wide::load(ptr, order)
            } else if cpu.covers(LSE) {
                lse_wide::cas(ptr, W::zero(), W::zero(), order)
            } else {
                llsc_wide::load(ptr, order)
            }
        }
    }

    #[inline(always)]
    unsafe fn store(cpu: Features, ptr: *mut Self, value: Self, order: Ordering) {
        // SAFETY: the caller vouches for `ptr` and `cpu`.
        unsafe {
            if cpu.has(Lse2) {
                lse_wide::store(ptr, value, order);
            } else {
                Self::rmw::<SWAP>(cpu, ptr, value, order);
            }
        }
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
        let found = unsafe {
            if cpu.covers(LSE) {
                lse_wide::cas(ptr, old, new, order)
            } else {
                llsc_wide::cas(ptr, old, new, order)
            }
        };
        (found, found == old)
    }

    #[inline(always)]
    unsafe fn guess(_: Features, ptr: *mut Self) -> Self {
        // SAFETY: the caller vouches for `ptr`, and expects that it may tear.
        unsafe { lse_wide::load(ptr, Relaxed) }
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
            if lse_wide::has_rmw(OP) && cpu.has(Lse128) {
                lse_wide::rmw::<W, OP>(ptr, value, order)
            } else if cpu.covers(LSE) {
                retry::rmw::<W, OP>(cpu, ptr, value, order)
            } else {
                llsc_wide::rmw::<W, OP>(ptr, value, order)
            }
        }
    }

    #[inline(always)]
    unsafe fn wait(_: Features, ptr: *mut Self, seen: Self) {
        // SAFETY: the caller vouches for `ptr`.
        unsafe { llsc_wide::wait(ptr, seen) }
    }
}
