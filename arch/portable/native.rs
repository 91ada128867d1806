//! The words that core has an atomic type for.
#![allow(unstable_name_collisions, clippy::incompatible_msrv)] // See `PointerArithmetic`.

use core::borrow::Borrow;
use core::ptr::without_provenance_mut;
use core::sync::atomic::{self, Ordering};

use crate::arch::features::Features;
use crate::arch::value::*;
use crate::arch::{Word, load_part, retry};

type AtomicPtr = atomic::AtomicPtr<()>;

macro_rules! cas {
    ($ours:ident, $atomic:ty, $cores:ident) => {
        #[inline(always)]
        unsafe fn $ours(
            _: Features,
            ptr: *mut Self,
            old: Self,
            new: Self,
            order: Ordering,
        ) -> (Self, bool) {
            // SAFETY: the caller vouches for `ptr`.
            let atomic = unsafe { <$atomic>::from_ptr(ptr) };
            let result = atomic.$cores(old, new, order, load_part(order));
            let (Ok(found) | Err(found)) = result;
            (found, result.is_ok())
        }
    };
}

/// Forwards each `OP` to a method of one of core's types, and loops for the rest.
macro_rules! word {
    ($word:ty, $atomic:ty, $($op:pat => $owner:ty: $method:ident,)*) => {
        impl Word for $word {
            #[inline(always)]
            unsafe fn load(_: Features, ptr: *mut Self, order: Ordering) -> Self {
                // SAFETY: the caller vouches for `ptr`.
                unsafe { <$atomic>::from_ptr(ptr) }.load(order)
            }

            #[inline(always)]
            unsafe fn store(_: Features, ptr: *mut Self, value: Self, order: Ordering) {
                // SAFETY: the caller vouches for `ptr`.
                unsafe { <$atomic>::from_ptr(ptr) }.store(value, order);
            }

            cas!(cas, $atomic, compare_exchange);
            cas!(cas_weak, $atomic, compare_exchange_weak);

            #[inline(always)]
            unsafe fn rmw<const OP: Rmw>(
                cpu: Features,
                ptr: *mut Self,
                value: Self,
                order: Ordering,
            ) -> Self {
                // SAFETY: the caller vouches for `ptr`, and each owner has the word's size.
                unsafe {
                    match OP {
                        $($op => <$owner>::from_ptr(ptr.cast()).$method(value as _, order) as _,)*
                        _ => retry::rmw::<Self, OP>(cpu, ptr, value, order),
                    }
                }
            }
        }
    };
}

macro_rules! integer {
    ($word:ty, $unsigned:ty, $signed:ty) => {
        word!($word, $unsigned,
            SWAP => $unsigned: swap,
            ADD => $unsigned: fetch_add,
            SUB => $unsigned: fetch_sub,
            AND => $unsigned: fetch_and,
            NAND => $unsigned: fetch_nand,
            OR => $unsigned: fetch_or,
            XOR | NOT => $unsigned: fetch_xor,
            SMAX => $signed: fetch_max,
            SMIN => $signed: fetch_min,
            UMAX => $unsigned: fetch_max,
            UMIN => $unsigned: fetch_min,
        );
    };
}

integer!(u8, atomic::AtomicU8, atomic::AtomicI8);
integer!(u16, atomic::AtomicU16, atomic::AtomicI16);
integer!(u32, atomic::AtomicU32, atomic::AtomicI32);
#[cfg(target_has_atomic = "64")]
integer!(u64, atomic::AtomicU64, atomic::AtomicI64);
#[cfg(not(target_has_atomic = "64"))]
super::locked::word!(u64);

word!(Ptr, AtomicPtr,
    SWAP => AtomicPtr: swap,
    ADD => AtomicPtr: fetch_byte_add,
    SUB => AtomicPtr: fetch_byte_sub,
    AND => AtomicPtr: fetch_and,
    OR => AtomicPtr: fetch_or,
    XOR => AtomicPtr: fetch_xor,
);

macro_rules! before_rust_1_91 {
    ($($method:ident: $op:ident),*) => {
        /// Stands in for methods that `AtomicPtr` gained in Rust 1.91, and yields to them.
        /// They are better than a loop, which can't tell equal addresses' provenance apart.
        #[allow(dead_code)]
        trait PointerArithmetic: Borrow<AtomicPtr> {$(
            #[inline(always)]
            fn $method(&self, value: usize, order: Ordering) -> Ptr {
                let (ptr, value) = (self.borrow().as_ptr(), without_provenance_mut(value));
                // SAFETY: `ptr` comes from a reference to an atomic.
                unsafe { retry::rmw::<Ptr, $op>(Features::NONE, ptr, value, order) }
            }
        )*}
        impl PointerArithmetic for AtomicPtr {}
    };
}

before_rust_1_91!(fetch_byte_add: ADD, fetch_byte_sub: SUB, fetch_and: AND, fetch_or: OR, fetch_xor: XOR);
