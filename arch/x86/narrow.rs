//! Words that fit one register.

use core::arch::asm;
use core::sync::atomic::Ordering::{self, SeqCst};

use super::to_bool;
use crate::arch::features::Features;
use crate::arch::value::*;
use crate::arch::{Word, retry};

/// An instruction with the `lock` prefix, unless the word is a `Local`'s: an
/// interrupt can't split an instruction, and no other core is looking.
macro_rules! locked {
    ($cpu:ident, [$($text:expr),*], $($operand:tt)*) => {
        if $cpu.covers(Features::UNSHARED) {
            asm!(concat!($($text),*), $($operand)*, options(nostack))
        } else {
            asm!(concat!("lock ", $($text),*), $($operand)*, options(nostack))
        }
    };
}

/// The pointer that a `cmpxchg` has just replaced, given one with its address. The two may
/// differ in provenance, so the compiler must take it for a new value.
#[inline(always)]
fn as_found(mut pointer: Ptr) -> Ptr {
    // SAFETY: it is only a comment.
    unsafe { asm!("/* {} */", inout(reg) pointer, options(nostack, preserves_flags)) };
    pointer
}

/// `$class` and `$r` are the register's class and width modifier, `$acc` is the
/// accumulator, and `$load` fills a whole `$full`, so as not to merge with its old value.
macro_rules! word {
    (
        $word:ty, $size:literal, $class:ident, $r:literal, $acc:tt, $load:literal, $full:ty
        $(, $as_found:ident)?
    ) => {
        impl Word for $word {
            #[inline(always)]
            unsafe fn load(_: Features, ptr: *mut Self, _: Ordering) -> Self {
                let value: $full;
                // SAFETY: the caller vouches for `ptr`, and an aligned load is atomic.
                unsafe {
                    asm!(
                        concat!($load, ", ", $size, " ptr [{ptr}]"),
                        ptr = in(reg) ptr,
                        value = lateout(reg) value,
                        options(nostack, preserves_flags),
                    );
                    // Spares the caller a second zero-extension.
                    core::hint::assert_unchecked(value as Self as $full == value);
                }
                value as Self
            }

            #[inline(always)]
            unsafe fn store(cpu: Features, ptr: *mut Self, value: Self, order: Ordering) {
                // SAFETY: the caller vouches for `ptr`, and an aligned store is atomic.
                unsafe {
                    if order == SeqCst {
                        Self::rmw::<SWAP>(cpu, ptr, value, order);
                    } else {
                        asm!(
                            concat!("mov [{ptr}], {value", $r, "}"),
                            ptr = in(reg) ptr,
                            value = in($class) value,
                            options(nostack, preserves_flags),
                        );
                    }
                }
            }

            #[inline(always)]
            unsafe fn cas(
                cpu: Features,
                ptr: *mut Self,
                old: Self,
                new: Self,
                _: Ordering,
            ) -> (Self, bool) {
                let found;
                // SAFETY: the caller vouches for `ptr`.
                unsafe {
                    locked!(cpu, ["cmpxchg [{ptr}], {new", $r, "}"],
                        ptr = in(reg) ptr,
                        new = in($class) new,
                        inout($acc) old => found
                    );
                }
                // `asm!` has no flag outputs, and `sete; test` costs more than this `cmp`.
                (found, found == old)
            }

            #[inline(always)]
            unsafe fn attempt(
                cpu: Features,
                ptr: *mut Self,
                old: Self,
                new: Self,
                order: Ordering,
            ) -> (Self, bool) {
                // SAFETY: the caller vouches for `ptr`.
                unsafe {
                    'attempt: {
                        locked!(cpu, ["cmpxchg [{ptr}], {new", $r, "}\n", "jne {failed}"],
                            ptr = in(reg) ptr,
                            new = in($class) new,
                            failed = label { break 'attempt },
                            inout($acc) old => _
                        );
                        return ($($as_found)?(old), true);
                    }
                    // Assembly that jumps can have no outputs.
                    (Self::load(cpu, ptr, order), false)
                }
            }

            #[inline(always)]
            unsafe fn rmw<const OP: Rmw>(
                cpu: Features,
                ptr: *mut Self,
                value: Self,
                order: Ordering,
            ) -> Self {
                if OP != ADD && OP != SUB && (OP != SWAP || cpu.covers(Features::UNSHARED)) {
                    // SAFETY: the caller vouches for `ptr`.
                    return unsafe { retry::rmw::<Self, OP>(cpu, ptr, value, order) };
                }
                let mut value = if OP == SUB { value.apply::<NEG>(value) } else { value };
                // SAFETY: the caller vouches for `ptr`.
                unsafe {
                    match OP {
                        ADD | SUB => locked!(cpu, ["xadd [{ptr}], {value", $r, "}"],
                            ptr = in(reg) ptr,
                            value = inout($class) value
                        ),
                        // `xchg` locks whether or not it is asked to.
                        _ => asm!(
                            concat!("xchg [{ptr}], {value", $r, "}"),
                            ptr = in(reg) ptr,
                            value = inout($class) value,
                            options(nostack, preserves_flags),
                        ),
                    }
                }
                value
            }

            #[inline(always)]
            unsafe fn modify<const OP: Rmw>(
                cpu: Features,
                ptr: *mut Self,
                value: Self,
                order: Ordering,
            ) {
                macro_rules! binary {
                    ($op:literal) => {
                        locked!(cpu, [$op, " [{ptr}], {value", $r, "}"],
                            ptr = in(reg) ptr,
                            value = in($class) value
                        )
                    };
                }
                // SAFETY: the caller vouches for `ptr`.
                unsafe {
                    match OP {
                        ADD => binary!("add"),
                        SUB => binary!("sub"),
                        AND => binary!("and"),
                        OR => binary!("or"),
                        XOR => binary!("xor"),
                        NOT => locked!(cpu, ["not ", $size, " ptr [{ptr}]"], ptr = in(reg) ptr),
                        NEG => locked!(cpu, ["neg ", $size, " ptr [{ptr}]"], ptr = in(reg) ptr),
                        _ => _ = Self::rmw::<OP>(cpu, ptr, value, order),
                    }
                }
            }

            #[inline(always)]
            unsafe fn bit<const OP: Rmw>(
                cpu: Features,
                ptr: *mut Self,
                bit: u32,
                order: Ordering,
            ) -> bool {
                let carry;
                macro_rules! test {
                    ($op:literal) => {
                        locked!(cpu, [$op, " [{ptr}], {bit", $r, "}\n", "setc {carry}"],
                            ptr = in(reg) ptr,
                            bit = in(reg) bit as usize,
                            carry = lateout(reg_byte) carry
                        )
                    };
                }
                // SAFETY: the caller vouches for `ptr`, and that `bit` is below the
                // width: a larger one would address another word. `setc` gives 0 or 1.
                unsafe {
                    match OP {
                        // There is no byte form, and a wider one would touch the neighbours.
                        _ if size_of::<Self>() == 1 => {
                            let operand = Self::bit_operand::<OP>(bit);
                            return Self::rmw::<OP>(cpu, ptr, operand, order).has_bit(bit);
                        }
                        OR => test!("bts"),
                        AND => test!("btr"),
                        _ => test!("btc"),
                    }
                    to_bool(carry)
                }
            }

            #[inline(always)]
            unsafe fn sub_and_test(cpu: Features, ptr: *mut Self, value: Self, _: Ordering) -> bool {
                let zero;
                // SAFETY: the caller vouches for `ptr`, and `sete` gives 0 or 1.
                unsafe {
                    locked!(cpu, ["sub [{ptr}], {value", $r, "}\n", "sete {zero}"],
                        ptr = in(reg) ptr,
                        value = in($class) value,
                        zero = lateout(reg_byte) zero
                    );
                    to_bool(zero)
                }
            }
        }
    };
}

word!(u8, "byte", reg_byte, "", "al", "movzx {value:e}", u32);
word!(u16, "word", reg, ":x", "ax", "movzx {value:e}", u32);
word!(u32, "dword", reg, ":e", "eax", "mov {value:e}", u32);
cfg_if::cfg_if! {
    if #[cfg(target_arch = "x86_64")] {
        word!(u64, "qword", reg, "", "rax", "mov {value}", u64);
        word!(Ptr, "qword", reg, "", "rax", "mov {value}", Ptr, as_found);
    } else {
        word!(Ptr, "dword", reg, "", "eax", "mov {value}", Ptr, as_found);
    }
}
