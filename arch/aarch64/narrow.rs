//! Words that fit one register: their loads and stores, and the choice between `lse` and `llsc`.

use core::arch::asm;
use core::sync::atomic::Ordering::{self, Acquire, Relaxed};

use super::llsc::Llsc;
use super::lse::Lse;
use super::{LSE, RCPC, trailing_fence};
use crate::arch::features::Features;
use crate::arch::value::{Ptr, Rmw};
use crate::arch::{Word, retry};

macro_rules! word {
    ($word:ty, $size:literal, $r:literal) => {
        impl Word for $word {
            #[inline(always)]
            unsafe fn load(_: Features, ptr: *mut Self, order: Ordering) -> Self {
                let value;
                macro_rules! load {
                                    ($op:literal) => {
                                        asm!(
                                            concat!($op, $size, " {value:", $r, "}, [{ptr}]"),
                                            ptr = in(reg) ptr,
                                            value = lateout(reg) value,
                                            options(nostack, preserves_flags),
                                        )
                                    };
                                }
                // SAFETY: the caller vouches for `ptr`, and `RCPC` for `ldapr`.
                unsafe {
                    match order {
                        Relaxed => load!("ldr"),
                        Acquire if RCPC => load!(".arch_extension rcpc\nldapr"),
                        _ => load!("ldar"),
                    }
                }
                value
            }

            #[inline(always)]
            unsafe fn store(_: Features, ptr: *mut Self, value: Self, order: Ordering) {
                macro_rules! store {
                                    ($op:literal) => {
                                        asm!(
                                            concat!($op, $size, " {value:", $r, "}, [{ptr}]"),
                                            ptr = in(reg) ptr,
                                            value = in(reg) value,
                                            options(nostack, preserves_flags),
                                        )
                                    };
                                }
                // SAFETY: the caller vouches for `ptr`.
                unsafe { if order == Relaxed { store!("str") } else { store!("stlr") } }
                trailing_fence(order);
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
                        Lse::cas(ptr, old, new, order)
                    } else {
                        Llsc::cas(ptr, old, new, order)
                    }
                };
                (found, found == old)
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
                    if !cpu.covers(LSE) {
                        Llsc::rmw::<OP>(ptr, value, order)
                    } else if let Some(old) = Lse::rmw::<OP>(ptr, value, order) {
                        old
                    } else {
                        retry::rmw::<Self, OP>(cpu, ptr, value, order)
                    }
                }
            }

            #[inline(always)]
            unsafe fn wait(_: Features, ptr: *mut Self, seen: Self) {
                // SAFETY: the caller vouches for `ptr`.
                unsafe { Llsc::wait(ptr, seen) }
            }
        }
    };
}

each_word!(word);
