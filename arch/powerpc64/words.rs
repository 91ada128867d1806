//! The candidates for each width, best first.

use super::masked::Masked;
use super::plain::Plain;
use super::quadword::Quadword;
use super::reserved::Reserved;
use crate::arch::contract::*;

macro_rules! lists {
    ($($word:ty),* => $updates:ty) => {$(
        impl Word for $word {
            type Load<Cx: Context> = (Inline<Plain>,);
            type Store<Cx: Context> = (Inline<Plain>,);
            type Cas<Cx: Context> = $updates;
            type Rmw<Cx: Context> = $updates;
            type Idle = (Inline<Pause>,);
            type Peek = Plain;
        }
    )*};
}

lists!(u8, u16 => (Inline<Reserved>, Cold<Masked>));
lists!(u32, u64, Ptr => (Inline<Reserved>,));

impl<W: Double> Word for W {
    type Load<Cx: Context> = (Inline<Quadword>,);
    type Store<Cx: Context> = (Inline<Quadword>,);
    type Cas<Cx: Context> = (Inline<Quadword>,);
    type Rmw<Cx: Context> = (Inline<Quadword>,);
    type Idle = (Inline<Halves>,);
    type Peek = Halves;
}
