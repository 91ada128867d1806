//! Words as operands. `asm!` leaves the rest of a register undefined, so a block that compares or
//! shifts a narrow word must be given it extended.

use super::{Pair, Ptr, Value, cast};

cfg_if::cfg_if! {
    if #[cfg(short_pointers)] {
        // This is x32 or AArch64's ILP32, where a pointer fills only half of a register. A pair of
        // them is a single word, which `src/lower/packed.rs` gives the instructions of `u64`.
        pub(crate) type Register = u64;
        #[allow(dead_code, reason = "only some back ends use it")]
        pub(crate) type RegisterBits = u64;
        impl Double for u128 {}

        #[allow(unused_imports, reason = "only some back ends use it")]
        pub(crate) use core::convert::{identity as from_bits, identity as to_bits};

        #[allow(unused_macros, reason = "only some back ends use it")]
        macro_rules! address {
            ($ptr:expr) => { $ptr.expose_provenance() as u64 };
        }
    } else {
        /// A word that fills a register, and keeps the provenance of any pointer that fits.
        pub(crate) type Register = Ptr;
        /// The integer that fills a register.
        #[allow(dead_code, reason = "only some back ends use it")]
        pub(crate) type RegisterBits = super::Usize;
        impl Double for Pair {}
        impl Double for super::DoubleUsize {}

        /// Exposes the provenance of `register`, for a journey that would lose it.
        #[allow(dead_code, reason = "only some back ends use it")]
        #[inline(always)]
        pub(crate) fn to_bits(register: Register) -> RegisterBits {
            register.expose_provenance() as RegisterBits
        }

        #[allow(dead_code, reason = "only some back ends use it")]
        #[inline(always)]
        pub(crate) fn from_bits(bits: RegisterBits) -> Register {
            core::ptr::with_exposed_provenance_mut(bits as usize)
        }

        /// A pointer as an operand that fills its register. Only the back ends that have an ABI with
        /// short pointers need it. There a block that leaves it out gets rustc's warning
        /// `asm_sub_register`.
        #[allow(unused_macros, reason = "only some back ends use it")]
        macro_rules! address {
            ($ptr:expr) => { $ptr };
        }
    }
}
#[allow(unused_imports, reason = "only some back ends use it")]
pub(crate) use address;

/// A word that fills two registers. It splits by address, so `lo` is the less significant half of
/// an integer only on a little-endian CPU.
#[allow(dead_code, reason = "only some back ends use it")]
pub(crate) trait Double: Value {
    #[inline(always)]
    fn split(self) -> Pair<Register> {
        // SAFETY: any bits are a valid `Register`.
        unsafe { cast(self) }
    }

    #[inline(always)]
    fn join(lo: Register, hi: Register) -> Self {
        // SAFETY: any bits are a valid `Value`.
        unsafe { cast(Pair { lo, hi }) }
    }

    /// The less significant half.
    #[inline(always)]
    fn low(self) -> Register {
        if cfg!(target_endian = "big") { self.split().hi } else { self.split().lo }
    }

    /// The more significant half.
    #[inline(always)]
    fn high(self) -> Register {
        if cfg!(target_endian = "big") { self.split().lo } else { self.split().hi }
    }

    #[inline(always)]
    fn from_halves(low: Register, high: Register) -> Self {
        if cfg!(target_endian = "big") { Self::join(high, low) } else { Self::join(low, high) }
    }
}

/// A word that is no wider than a pointer.
#[allow(dead_code, reason = "only some back ends use it")]
pub(crate) trait Single: Value {
    fn zero_extended(self) -> usize;
    fn sign_extended(self) -> usize;
}

/// A byte or a halfword, which some CPUs can update only as a field of a 32-bit word.
#[allow(dead_code, reason = "only some back ends use it")]
pub(crate) trait Small: Single {
    const BITS: u32 = size_of::<Self>() as u32 * 8;

    /// The lowest bits of `register`.
    fn truncate(register: usize) -> Self;
}

macro_rules! single {
    ($($word:ty),*) => {$(
        impl Single for $word {
            #[inline(always)]
            fn zero_extended(self) -> usize {
                self as usize
            }

            #[inline(always)]
            fn sign_extended(self) -> usize {
                self.cast_signed() as usize
            }
        }
    )*};
}

single!(u8, u16, u32);
#[cfg(target_pointer_width = "64")]
single!(u64);

impl Single for Ptr {
    #[inline(always)]
    fn zero_extended(self) -> usize {
        self.addr()
    }

    #[inline(always)]
    fn sign_extended(self) -> usize {
        self.addr()
    }
}

impl Small for u8 {
    #[inline(always)]
    fn truncate(register: usize) -> Self {
        register as Self
    }
}

impl Small for u16 {
    #[inline(always)]
    fn truncate(register: usize) -> Self {
        register as Self
    }
}
