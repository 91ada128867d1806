//! The candidates for each width, best first.

use super::amo::{Amo, Amocas};
use super::lrsc::{Lrsc, Wrs};
use super::masked::{MaskedAmo, MaskedLrsc, MaskedWrs};
use super::plain::Plain;
use super::zacas::AmocasPair;
use crate::arch::contract::*;

/// Bytes and halfwords. A masked AMO on the word around them is as short as a test for Zabha, so
/// the bitwise operations use Zabha only if it is known.
macro_rules! small_word {
    ($word:ty) => {
        impl Word for $word {
            type Load<Cx: Context> = (Inline<Plain>,);
            type Store<Cx: Context> = (Inline<Plain>,);
            type Cas<Cx: Context> = (Inline<Amocas>, Inline<MaskedLrsc>);
            type Rmw<Cx: Context> =
                (IfKnown<Amo>, Inline<MaskedAmo>, Inline<Amo>, Inline<MaskedLrsc>);
            type Idle = (Inline<MaskedWrs>, Inline<Pause>);
            type Peek = Plain;
        }
    };
}

small_word!(u8);
small_word!(u16);

/// From 32 bits to XLEN. The loop of `lr` and `sc` is so short that a test for Zacas wouldn't pay.
macro_rules! word {
    ($word:ty, $size:literal) => {
        impl Word for $word {
            type Load<Cx: Context> = (Inline<Plain>,);
            type Store<Cx: Context> = (Inline<Plain>,);
            type Cas<Cx: Context> = (IfKnown<Amocas>, Inline<Lrsc>);
            type Rmw<Cx: Context> = (Inline<Amo>, Inline<Lrsc>);
            type Idle = (Inline<Wrs>, Inline<Pause>);
            type Peek = Plain;
        }
    };
}

each_word!(word);

impl<W: Double> Word for W {
    type Load<Cx: Context> = (Inline<ByCas<AmocasPair>>,);
    type Store<Cx: Context> = Self::Load<Cx>;
    type Cas<Cx: Context> = (Inline<AmocasPair>,);
    type Rmw<Cx: Context> = Self::Load<Cx>;
    type Idle = (Inline<Halves>,);
    type Peek = Halves;
}
