//! The candidates for each width, best first.

use super::exclusive::Exclusive;
use super::plain::Plain;
use crate::arch::contract::*;

/// `wfe` helps only where a store that clears the exclusive monitor is an event, which is so from
/// ARMv8 on in the A and R profiles. Anywhere else it could sleep until the next interrupt.
#[cfg(built_for = "v8")]
type Idler<Otherwise> = (Inline<Exclusive>, Inline<Otherwise>);
#[cfg(not(built_for = "v8"))]
type Idler<Otherwise> = (Inline<Otherwise>,);

macro_rules! lists {
    ($word:ty, $size:tt) => {
        impl Word for $word {
            type Load<Cx: Context> = (Inline<Plain>,);
            type Store<Cx: Context> = (Inline<Plain>,);
            type Cas<Cx: Context> = (Inline<Exclusive>,);
            type Rmw<Cx: Context> = (Inline<Exclusive>,);
            type Idle = Idler<Pause>;
            type Peek = Plain;
        }
    };
}

each_word!(lists);

#[cfg(not(built_for = "mclass"))]
impl<W: Double> Word for W {
    type Load<Cx: Context> = (Inline<Exclusive>,);
    type Store<Cx: Context> = (Inline<Exclusive>,);
    type Cas<Cx: Context> = (Inline<Exclusive>,);
    type Rmw<Cx: Context> = (Inline<Exclusive>,);
    type Idle = Idler<Halves>;
    type Peek = Halves;
}

#[cfg(built_for = "mclass")]
no_instructions!(u64, Pair);
no_instructions!(u128);
