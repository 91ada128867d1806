//! The candidates for each width, best first.

use super::cs::Cs;
use super::interlocked::Interlocked;
use super::plain::Plain;
use super::rotated::Rotated;
use crate::arch::contract::*;

macro_rules! lists {
    ($($word:ty),* => $cas:ty, $rmw:ty, $peek:ty) => {$(
        impl Word for $word {
            type Load<Cx: Context> = (Inline<Plain>,);
            type Store<Cx: Context> = (Inline<Plain>,);
            type Cas<Cx: Context> = (Inline<$cas>,);
            type Rmw<Cx: Context> = $rmw;
            type Idle = (Inline<Pause>,);
            type Peek = $peek;
        }
    )*};
}

lists!(u8, u16 => Rotated, (Inline<Interlocked>, Cold<Rotated>), Plain);
lists!(u32, u64, Ptr => Cs, (Inline<Interlocked>, Cold<ByCas<Cs>>), Plain);
// `lpq` is much slower than two plain loads.
lists!(u128, Pair => Cs, (Inline<ByCas<Cs>>,), Halves);
