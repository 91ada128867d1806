//! Read-modify-writes on words that fit one register.

use core::arch::asm;
use core::sync::atomic::Ordering::{self, Relaxed};

use super::plain::Mov;
use super::to_bool;
use super::words::each_word;
use crate::arch::contract::*;

/// The instructions that take a `lock` prefix. `LOCK` says whether they get it.
pub(crate) struct Prefixable<const LOCK: bool>;

pub(crate) type Prefixed = Prefixable<true>;

/// For a `Local`. An interrupt can't split an instruction, and no other core is looking.
pub(crate) type Unprefixed = Prefixable<false>;

/// An `asm!` block of the lines `$before` and then the pieces `$text`, which get the `lock` prefix
/// if `LOCK` is true.
macro_rules! with_prefix {
    ([$($text:expr),*], $($operand:tt)*) => {
        with_prefix!([] then [$($text),*], $($operand)*)
    };
    ([$($before:expr),*] then [$($text:expr),*], $($operand:tt)*) => {
        if LOCK {
            asm!($($before,)* concat!("lock ", $($text),*), $($operand)*, options(nostack))
        } else {
            asm!($($before,)* concat!($($text),*), $($operand)*, options(nostack))
        }
    };
}

fn describe<W: Value>(out: &mut Lowering, step: Step)
where
    Mov: Candidate<W>,
{
    let has_bit_tests = size_of::<W>() > 1;
    out.push(&[match step {
        Step::Cas => "lock cmpxchg",
        Step::Rmw(SWAP, _) => "xchg",
        Step::Rmw(ADD | SUB, Returns::Old) => "lock xadd",
        Step::Rmw(ADD, _) => "lock add",
        Step::Rmw(SUB, _) => "lock sub",
        Step::Rmw(AND, Returns::Nothing) => "lock and",
        Step::Rmw(OR, Returns::Nothing) => "lock or",
        Step::Rmw(XOR, Returns::Nothing) => "lock xor",
        Step::Rmw(NOT, Returns::Nothing) => "lock not",
        Step::Rmw(NEG, Returns::Nothing) => "lock neg",
        Step::Rmw(OR, Returns::Bit) if has_bit_tests => "lock bts",
        Step::Rmw(AND, Returns::Bit) if has_bit_tests => "lock btr",
        Step::Rmw(XOR, Returns::Bit) if has_bit_tests => "lock btc",
        _ => {
            Mov::describe(out, Step::Load, Relaxed);
            return out.push(&["lock cmpxchg"]).loops();
        }
    }]);
}

/// Returns the word that a successful `cmpxchg` replaced, given the word that it expected. Two
/// pointers may be equal and differ in provenance, so the compiler mustn't learn that the result is
/// the pointer that was passed in.
#[inline(always)]
#[allow(asm_sub_register)]
fn as_found<W: Value>(expected: W) -> W {
    if const { !W::IS_POINTER } {
        return expected;
    }
    // SAFETY: the word is a pointer, and the block is only a comment.
    unsafe {
        let mut pointer = (&raw const expected).cast::<Ptr>().read();
        asm!("/* {} */", inout(reg) pointer, options(nostack, preserves_flags));
        (&raw const pointer).cast::<W>().read()
    }
}

/// `$class` and `$r` are the class and the width modifier of a register for the word, and `$acc` is
/// the accumulator at that width.
macro_rules! rmws {
    ($word:ty, $size:literal, $class:ident, $r:literal, $acc:tt, $load:literal, $full:ty) => {
        impl<const LOCK: bool> Candidate<$word> for Prefixable<LOCK> {
            const RMWS: &[Rmw] = &[SWAP, ADD, SUB, AND, NAND, OR, XOR, NOT, NEG];
            const ATOMIC_IN: Scope = if LOCK { Scope::System } else { Scope::Thread };

            fn describe(out: &mut Lowering, step: Step, _: Ordering) {
                describe::<$word>(out, step);
            }

            #[inline(always)]
            unsafe fn cas(ptr: *mut $word, old: $word, new: $word, _: Ordering) -> ($word, bool) {
                let found;
                // SAFETY: the caller vouches for `ptr`.
                unsafe {
                    with_prefix!(["cmpxchg [{ptr}], {new", $r, "}"],
                        ptr = in(reg) address!(ptr),
                        new = in($class) new,
                        inout($acc) old => found
                    );
                }
                // `asm!` has no flag outputs, and `sete; test` costs more than this `cmp`.
                (found, found == old)
            }

            /// Jumps on the flag, and so needs no comparison. Assembly that jumps can have no
            /// outputs, which is why `cas` can't do the same.
            #[inline(always)]
            unsafe fn attempt(ptr: *mut $word, old: $word, new: $word, _: Ordering) -> ($word, bool) {
                // SAFETY: the caller vouches for `ptr`.
                unsafe {
                    with_prefix!(["cmpxchg [{ptr}], {new", $r, "}\n", "jne {failed}"],
                        ptr = in(reg) address!(ptr),
                        new = in($class) new,
                        failed = label { return (old, false) },
                        inout($acc) old => _
                    );
                }
                (as_found(old), true)
            }

            #[inline(always)]
            unsafe fn rmw<const OP: Rmw>(ptr: *mut $word, value: $word, order: Ordering) -> $word {
                let old;
                // A failed `cmpxchg` leaves the value that it found in the accumulator.
                macro_rules! retry {
                    ($op:literal) => {
                        retry!(concat!($op, " {new", $r, "}, ", $acc))
                    };
                    ($compute:expr) => {
                        with_prefix!(
                            ["2:", concat!("mov {new", $r, "}, {value", $r, "}"), $compute] then
                            ["cmpxchg [{ptr}], {new", $r, "}\n", "jne 2b"],
                            ptr = in(reg) address!(ptr),
                            value = in($class) value,
                            new = out($class) _,
                            inout($acc) Mov::load(ptr, order) => old
                        )
                    };
                }
                // SAFETY: the caller vouches for `ptr`.
                unsafe {
                    match OP {
                        ADD | SUB => with_prefix!(["xadd [{ptr}], {value", $r, "}"],
                            ptr = in(reg) address!(ptr),
                            value = inout($class) if OP == SUB { value.apply::<NEG>(value) } else { value } => old
                        ),
                        // `xchg` locks even without the prefix, so a `Local` is better off in a loop.
                        SWAP if LOCK => asm!(
                            concat!("xchg [{ptr}], {value", $r, "}"),
                            ptr = in(reg) address!(ptr),
                            value = inout($class) value => old,
                            options(nostack, preserves_flags),
                        ),
                        SWAP => retry!(concat!()),
                        AND => retry!("and"),
                        NAND => retry!(concat!("and {new", $r, "}, ", $acc, "\n not {new", $r, "}")),
                        OR => retry!("or"),
                        XOR | NOT => retry!("xor"),
                        NEG => retry!("sub"),
                        _ => unreachable!(),
                    }
                }
                old
            }

            #[inline(always)]
            unsafe fn modify<const OP: Rmw>(ptr: *mut $word, value: $word, order: Ordering) {
                macro_rules! binary {
                    ($op:literal) => {
                        with_prefix!([$op, " [{ptr}], {value", $r, "}"],
                            ptr = in(reg) address!(ptr),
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
                        NOT => with_prefix!(["not ", $size, " ptr [{ptr}]"], ptr = in(reg) address!(ptr)),
                        NEG => with_prefix!(["neg ", $size, " ptr [{ptr}]"], ptr = in(reg) address!(ptr)),
                        _ => _ = Self::rmw::<OP>(ptr, value, order),
                    }
                }
            }

            #[inline(always)]
            unsafe fn bit<const OP: Rmw>(ptr: *mut $word, bit: u32, order: Ordering) -> bool {
                let carry;
                macro_rules! test {
                    ($op:literal) => {
                        with_prefix!([$op, " [{ptr}], {bit", $r, "}\n", "setc {carry}"],
                            ptr = in(reg) address!(ptr),
                            bit = in(reg) bit as RegisterBits,
                            carry = lateout(reg_byte) carry
                        )
                    };
                }
                // SAFETY: the caller vouches for `ptr`, and that `bit` is below the width, since a
                // larger one would address another word. `setc` gives 0 or 1.
                unsafe {
                    match OP {
                        // There is no byte form, and a wider one would touch the neighbours.
                        _ if const { size_of::<$word>() == 1 } => {
                            let operand = <$word>::bit_operand::<OP>(bit);
                            return Self::rmw::<OP>(ptr, operand, order).has_bit(bit);
                        }
                        OR => test!("bts"),
                        AND => test!("btr"),
                        _ => test!("btc"),
                    }
                    to_bool(carry)
                }
            }

            #[inline(always)]
            unsafe fn sub_and_test(ptr: *mut $word, value: $word, _: Ordering) -> bool {
                let zero;
                // SAFETY: the caller vouches for `ptr`, and `sete` gives 0 or 1.
                unsafe {
                    with_prefix!(["sub [{ptr}], {value", $r, "}\n", "sete {zero}"],
                        ptr = in(reg) address!(ptr),
                        value = in($class) value,
                        zero = lateout(reg_byte) zero
                    );
                    to_bool(zero)
                }
            }
        }
    };
}

each_word!(rmws);
