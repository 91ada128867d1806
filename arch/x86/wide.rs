//! Words that fill two registers: vector loads and stores where they are
//! atomic, `cmpxchg8b` or `cmpxchg16b` for the rest, and locks without those.

use core::sync::atomic::Ordering;

use super::double::{self, CAS};
use crate::arch::features::Features;
use crate::arch::value::{Double, Rmw, SWAP};
use crate::arch::{Word, halves, locked, retry};

impl<W: Double> Word for W {
    const LOCK_FREE_WITH: Option<Features> = Some(CAS);
    const CAS_SETS_FLAG: bool = true;

    #[inline(always)]
    unsafe fn load(cpu: Features, ptr: *mut Self, order: Ordering) -> Self {
        // SAFETY: the caller vouches for `ptr` and `cpu`.
        unsafe {
            #[cfg(target_feature = "sse2")]
            if cpu.covers(double::VECTOR) {
                return double::load(ptr);
            }
            if cpu.covers(CAS) {
                double::cas(ptr, W::zero(), W::zero()).0
            } else {
                locked::load(ptr, order)
            }
        }
    }

    #[inline(always)]
    unsafe fn store(cpu: Features, ptr: *mut Self, value: Self, order: Ordering) {
        // SAFETY: the caller vouches for `ptr` and `cpu`.
        unsafe {
            #[cfg(target_feature = "sse2")]
            if cpu.covers(double::VECTOR) {
                double::store(ptr, value);
                if order == Ordering::SeqCst {
                    super::fence(order);
                }
                return;
            }
            Self::rmw::<SWAP>(cpu, ptr, value, order);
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
        unsafe {
            if cpu.covers(CAS) {
                double::cas(ptr, old, new)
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
            if cpu.covers(CAS) {
                retry::rmw::<W, OP>(cpu, ptr, value, order)
            } else {
                locked::rmw::<W, OP>(ptr, value, order)
            }
        }
    }
}
