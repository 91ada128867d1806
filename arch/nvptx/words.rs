//! The candidates for each width, best first. A build is for one GPU, so nothing is detected.

use super::atom::Atom;
use super::combining::Combining;
use super::entry::Ptx;
use super::float::{FloatAtom, HalfAtom};
use super::masked::Masked;
use crate::arch::contract::*;

macro_rules! lists {
    ($($word:ty),* => $first:ty, $rmw:tt) => {$(
        impl Word for $word {
            type Load<Cx: Context> = (Inline<Ptx<$first, Cx>>,);
            type Store<Cx: Context> = (Inline<Ptx<$first, Cx>>,);
            type Cas<Cx: Context> = (Inline<Ptx<$first, Cx>>,);
            type Rmw<Cx: Context> = lists!(@families Cx $rmw);
            type Idle = (Inline<Pause>,);
            type Peek = Ptx<$first, Auto>;
        }
    )*};
    (@families $context:ident [$($family:ty),*]) => { ($(Inline<Ptx<$family, $context>>,)*) };
}

lists!(u8 => Masked, [Masked, Combining]);
lists!(u16 => Masked, [Masked, HalfAtom, Combining]);
lists!(u32, u64, Ptr => Atom, [Atom, FloatAtom, Combining]);

// The instructions came with PTX 8.3, but without the system's scope.
#[cfg(all(target_feature = "sm_90", target_feature = "ptx84"))]
lists!(u128, Pair => Atom, [Atom, Combining]);
#[cfg(not(all(target_feature = "sm_90", target_feature = "ptx84")))]
no_instructions!(u128, Pair);
