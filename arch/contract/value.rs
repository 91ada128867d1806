//! The words that back ends move, and the plain arithmetic on them.

use core::panic::UnwindSafe;

use super::float;

/// A read-modify-write. It is a number rather than an enum so that it can be a
/// const parameter: even an unoptimised build then keeps one arm of a `match`.
pub(crate) type Rmw = u8;

pub(crate) const SWAP: Rmw = 0;
pub(crate) const ADD: Rmw = 1;
pub(crate) const SUB: Rmw = 2;
pub(crate) const AND: Rmw = 3;
pub(crate) const NAND: Rmw = 4;
pub(crate) const OR: Rmw = 5;
pub(crate) const XOR: Rmw = 6;
/// Its operand is all ones, so `XOR` may stand in for it.
pub(crate) const NOT: Rmw = 7;
/// Its operand is zero, so subtracting from the operand may stand in for it.
pub(crate) const NEG: Rmw = 8;
pub(crate) const SMAX: Rmw = 9;
pub(crate) const SMIN: Rmw = 10;
pub(crate) const UMAX: Rmw = 11;
pub(crate) const UMIN: Rmw = 12;

// These read a word of 16, 32 or 64 bits as an IEEE 754 float.
pub(crate) const FADD: Rmw = 13;
pub(crate) const FSUB: Rmw = 14;
/// maximumNumber and minimumNumber, in which a NaN loses.
pub(crate) const FMAX: Rmw = 15;
pub(crate) const FMIN: Rmw = 16;
/// maximum and minimum, in which a NaN wins.
pub(crate) const FMAXIMUM: Rmw = 17;
pub(crate) const FMINIMUM: Rmw = 18;

pub(crate) const fn is_float(op: Rmw) -> bool {
    op >= FADD
}

pub(crate) const INTEGER_RMWS: &[Rmw] =
    &[SWAP, ADD, SUB, AND, NAND, OR, XOR, NOT, NEG, SMAX, SMIN, UMAX, UMIN];

/// A pointer is a word of its own, so that its provenance survives.
pub(crate) type Ptr = *mut ();

/// Two halves of a word, which are pointers unless it says otherwise. `lo` is at the lower address
/// and `hi` at the higher, in either byte order.
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub(crate) struct Pair<Half = Ptr> {
    pub(crate) lo: Half,
    pub(crate) hi: Half,
}

// Every double-width instruction ties its first register to the lower address.
const _: () = assert!(memoffset::offset_of!(Pair, lo) == 0);
const _: () = assert!(memoffset::offset_of!(Pair, hi) == size_of::<Ptr>());

cfg_if::cfg_if! {
    if #[cfg(target_pointer_width = "64")] {
        pub(crate) type Usize = u64;
        pub(crate) type DoubleUsize = u128;
    } else if #[cfg(target_pointer_width = "32")] {
        pub(crate) type Usize = u32;
        pub(crate) type DoubleUsize = u64;
    } else {
        pub(crate) type Usize = u16;
        pub(crate) type DoubleUsize = u32;
    }
}

/// The same bits as another type of the same size.
///
/// # Safety
///
/// The bits are a valid `B`.
#[inline(always)]
pub(crate) const unsafe fn cast<A: Copy, B: Copy>(value: A) -> B {
    // Unlike `transmute_copy`, a union is no call in a debug build.
    #[repr(C)]
    union Both<A: Copy, B: Copy> {
        from: A,
        to: B,
    }
    const { assert!(size_of::<A>() == size_of::<B>()) };
    // SAFETY: the sizes agree, and the caller vouches for the bits.
    unsafe { Both { from: value }.to }
}

/// A word as a plain value. Every bit pattern is valid.
pub(crate) trait Value: Copy + PartialEq + 'static {
    /// A type whose alignment is this one's size. The word's own may be less, as for `u64` on i686.
    type Align: Copy + Unpin + UnwindSafe;

    /// Whether it is [`Ptr`].
    #[allow(dead_code, reason = "only some back ends use it")]
    const IS_POINTER: bool = false;

    /// The value that `OP` with the operand `value` leaves in a word that held `self`.
    fn apply<const OP: Rmw>(self, value: Self) -> Self;

    /// The operand with which `OP` changes that bit alone.
    fn bit_operand<const OP: Rmw>(bit: u32) -> Self;

    fn has_bit(self, bit: u32) -> bool;

    /// Reduces the word to 32 bits, in a way that lets each of its bits affect the result.
    fn fold(self) -> u32;

    #[inline(always)]
    fn zero() -> Self {
        // SAFETY: every bit pattern is valid.
        const { unsafe { core::mem::zeroed() } }
    }
}

macro_rules! integer {
    ($(#[$attribute:meta])* $word:ty, $align:ident, $bytes:literal $(, $float:ident)?) => {
        #[derive(Clone, Copy)]
        #[cfg_attr(feature = "zerocopy", derive(zerocopy::FromBytes))]
        $(#[$attribute])*
        #[repr(C, align($bytes))]
        pub(crate) struct $align($word);

        impl Value for $word {
            type Align = $align;

            #[inline(always)]
            fn apply<const OP: Rmw>(self, value: Self) -> Self {
                match OP {
                    SWAP => value,
                    ADD => self.wrapping_add(value),
                    SUB => self.wrapping_sub(value),
                    AND => self & value,
                    NAND => !(self & value),
                    OR => self | value,
                    XOR => self ^ value,
                    NOT => !self,
                    NEG => self.wrapping_neg(),
                    SMAX => self.cast_signed().max(value.cast_signed()).cast_unsigned(),
                    SMIN => self.cast_signed().min(value.cast_signed()).cast_unsigned(),
                    UMAX => self.max(value),
                    UMIN => self.min(value),
                    $(FADD..=FMINIMUM => float::$float::<OP>(self, value),)?
                    _ => unreachable!(),
                }
            }

            #[inline(always)]
            fn bit_operand<const OP: Rmw>(bit: u32) -> Self {
                let mask = Self::wrapping_shl(1, bit);
                if OP == AND { !mask } else { mask }
            }

            #[inline(always)]
            fn has_bit(self, bit: u32) -> bool {
                self & Self::wrapping_shl(1, bit) != 0
            }

            #[inline(always)]
            fn fold(self) -> u32 {
                let half = self as u64 ^ (self as u128 >> 64) as u64;
                (half ^ half >> 32) as u32
            }
        }
    };
}

integer! { #[cfg_attr(feature = "zerocopy", derive(zerocopy::Unaligned))] u8, Align1, 1 }
integer!(u16, Align2, 2, half);
integer!(u32, Align4, 4, single);
integer!(u64, Align8, 8, double);
integer!(u128, Align16, 16);

impl Value for Ptr {
    type Align = <Usize as Value>::Align;
    const IS_POINTER: bool = true;

    #[inline(always)]
    fn apply<const OP: Rmw>(self, value: Self) -> Self {
        match OP {
            SWAP => value,
            _ => self.with_addr((self.addr() as Usize).apply::<OP>(value.addr() as Usize) as usize),
        }
    }

    #[inline(always)]
    fn bit_operand<const OP: Rmw>(bit: u32) -> Self {
        core::ptr::without_provenance_mut(Usize::bit_operand::<OP>(bit) as usize)
    }

    #[inline(always)]
    fn has_bit(self, bit: u32) -> bool {
        (self.addr() as Usize).has_bit(bit)
    }

    #[inline(always)]
    fn fold(self) -> u32 {
        (self.addr() as Usize).fold()
    }
}

/// Pairs have no arithmetic.
impl Value for Pair {
    type Align = <DoubleUsize as Value>::Align;

    #[inline(always)]
    fn apply<const OP: Rmw>(self, value: Self) -> Self {
        assert!(OP == SWAP);
        value
    }

    fn bit_operand<const OP: Rmw>(_: u32) -> Self {
        unreachable!()
    }

    fn has_bit(self, _: u32) -> bool {
        unreachable!()
    }

    #[inline(always)]
    fn fold(self) -> u32 {
        self.lo.fold() ^ self.hi.fold()
    }
}
