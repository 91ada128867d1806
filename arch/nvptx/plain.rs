//! Loads and stores: `ld` and `st`.

use core::sync::atomic::Ordering;

use super::suffixes::semantics;
use crate::arch::contract::*;

/// An unsigned integer that one instruction can load or store.
///
/// # Safety
///
/// For every method: `ptr` is aligned and valid. For `load` and `store` it is not on the stack, and
/// for the other two no other thread is using it.
#[allow(clippy::missing_safety_doc)]
pub(crate) trait Unsigned: Value {
    unsafe fn load<Cx: Context>(ptr: *mut Self, order: Ordering) -> Self;
    unsafe fn store<Cx: Context>(ptr: *mut Self, value: Self, order: Ordering);
    unsafe fn read(ptr: *mut Self) -> Self;
    unsafe fn write(ptr: *mut Self, value: Self);

    fn widen(self) -> u128;
    fn truncate(bits: u128) -> Self;
}

/// Each row is a type, the registers that hold it, the ways into and out of those, and the text and
/// operands of its load and of its store.
macro_rules! unsigned {
    ($(
        $type:ty, $registers:ty, |$value:ident| $split:expr, $join:expr,
        [$load_before:expr, $load:expr; $($outputs:tt)*], [$store_before:expr, $store:expr; $($inputs:tt)*];
    )*) => {$(
        #[allow(clippy::unnecessary_cast, unused_assignments)] // for some rows
        impl Unsigned for $type {
            #[inline(always)]
            unsafe fn load<Cx: Context>(ptr: *mut Self, order: Ordering) -> Self {
                let mut $value = <$registers>::default();
                // SAFETY: the same contract.
                unsafe { access!(ld, order, Cx, ptr, [$load_before, $load], $($outputs)*) };
                $join
            }

            #[inline(always)]
            unsafe fn store<Cx: Context>(ptr: *mut Self, $value: Self, order: Ordering) {
                let $value: $registers = $split;
                // SAFETY: the same contract.
                unsafe { access!(st, order, Cx, ptr, [$store_before, $store], $($inputs)*) }
            }

            #[inline(always)]
            unsafe fn read(ptr: *mut Self) -> Self {
                let mut $value = <$registers>::default();
                // SAFETY: the same contract.
                unsafe { instruction!("", "ld", "", "mov", ptr, [$load_before, $load], $($outputs)*) };
                $join
            }

            #[inline(always)]
            unsafe fn write(ptr: *mut Self, $value: Self) {
                let $value: $registers = $split;
                // SAFETY: the same contract.
                unsafe { instruction!("", "st", "", "mov", ptr, [$store_before, $store], $($inputs)*) }
            }

            #[inline(always)]
            fn widen(self) -> u128 {
                self as u128
            }

            #[inline(always)]
            fn truncate(bits: u128) -> Self {
                bits as Self
            }
        }
    )*};
}

macro_rules! in_one_register {
    ($($type:ty, $suffix:literal, $class:ident;)*) => {$(
        unsigned! {
            $type, $type, |value| value, value,
            ["", concat!($suffix, " {value}, [address];"); value = out($class) value],
            ["", concat!($suffix, " [address], {value};"); value = in($class) value];
        }
    )*};
}

in_one_register! {
    u8, ".u8", reg16;
    u16, ".u16", reg16;
    u32, ".u32", reg32;
    u64, ".u64", reg64;
}

// `asm!` has no class for a register of 128 bits, so the block declares its own.
#[cfg(all(target_feature = "sm_90", target_feature = "ptx84"))]
unsigned! {
    u128, (u64, u64), |value| (value as u64, (value >> 64) as u64),
    u128::from(value.1) << 64 | u128::from(value.0),
    [
        ".reg .b128 value;", ".b128 value, [address]; mov.b128 {{{lo}, {hi}}}, value;";
        lo = out(reg64) value.0, hi = out(reg64) value.1
    ],
    [
        ".reg .b128 value; mov.b128 value, {{{lo}, {hi}}};", ".b128 [address], value;";
        lo = in(reg64) value.0, hi = in(reg64) value.1
    ];
}

pub(super) fn describe(out: &mut Lowering, name: &str, order: Ordering) {
    out.push(&[name, semantics(name, order)]);
}
