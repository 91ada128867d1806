//! The words, and the candidates for each, best first.

use super::Vector;
use super::mode::DoubleCmpxchg;
use super::plain::Mov;
use super::rmw::{Prefixed, Unprefixed};
use crate::arch::contract::*;

/// Calls `$row!` for each word that fits a register. The columns are the word, its size keyword, the
/// class and width modifier of a register for it, the accumulator, its load, and what that fills.
macro_rules! each_word {
    ($row:ident) => {
        $row!(u8, "byte", reg_byte, "", "al", "movzx {value:e}", u32);
        $row!(u16, "word", reg, ":x", "ax", "movzx {value:e}", u32);
        $row!(u32, "dword", reg, ":e", "eax", "mov {value:e}", u32);
        #[cfg(target_arch = "x86_64")]
        $row!(u64, "qword", reg, "", "rax", "mov {value}", u64);
        #[cfg(target_pointer_width = "32")]
        $row!(Ptr, "dword", reg, ":e", "eax", "mov {value:e}", Ptr);
        #[cfg(target_pointer_width = "64")]
        $row!(Ptr, "qword", reg, "", "rax", "mov {value}", Ptr);
    };
}
pub(super) use each_word;

/// The unprefixed instructions are atomic only within one thread, so only `Local` gets them.
macro_rules! lists {
    ($word:ty, $($rest:tt)*) => {
        impl Word for $word {
            type Load<Cx: Context> = (Inline<Mov>,);
            type Store<Cx: Context> = (Inline<Mov>,);
            type Cas<Cx: Context> = (Inline<Unprefixed>, Inline<Prefixed>);
            type Rmw<Cx: Context> = (
                Inline<Unprefixed>,
                Inline<ByCas<Unprefixed>>,
                Inline<Prefixed>,
                Inline<ByCas<Prefixed>>,
            );
            type Idle = (Inline<Pause>,);
            type Peek = Mov;
        }
    };
}

each_word!(lists);

/// A CPU that has `cmpxchg16b` but no atomic vector move is rare, so its loads and stores are cold.
impl<W: Double> Word for W {
    type Load<Cx: Context> = (Inline<Vector>, Cold<ByCas<DoubleCmpxchg>>);
    type Store<Cx: Context> = Self::Load<Cx>;
    type Cas<Cx: Context> = (Inline<DoubleCmpxchg>,);
    type Rmw<Cx: Context> = (Inline<ByCas<DoubleCmpxchg>>,);
    type Idle = (Inline<Halves>,);
    type Peek = Halves;
}

#[cfg(target_arch = "x86")]
no_instructions!(u128);
