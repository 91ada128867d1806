//! The candidates for each width, best first.

use super::llsc::Llsc;
use super::llsc_wide::LlscPair;
use super::lse::Lse;
use super::lse_wide::{Casp, Ldp, Lse2, Lse128};
use super::plain::Plain;
use crate::arch::contract::*;

macro_rules! word {
    ($word:ty, $size:literal, $r:literal) => {
        impl Word for $word {
            type Load<Cx: Context> = (Inline<Plain>,);
            type Store<Cx: Context> = (Inline<Plain>,);
            type Cas<Cx: Context> = (Inline<Lse>, Inline<Llsc>);
            type Rmw<Cx: Context> = (Inline<Lse>, Inline<ByCas<Lse>>, Inline<Llsc>);
            type Idle = (Inline<Llsc>,);
            type Peek = Plain;
        }
    };
}

each_word!(word);

/// A build for LSE is taken to be for a known CPU, so it doesn't look for LSE128.
const LSE128_PLACE: Place = if cfg!(target_feature = "lse") { IF_KNOWN } else { INLINE };

/// Many servers have LSE and nothing newer, so `casp` stays inline even where it is second best.
impl<W: Double> Word for W {
    type Load<Cx: Context> = (Inline<Lse2>, Inline<ByCas<Casp>>, Cold<LlscPair>);
    type Store<Cx: Context> = (Inline<Lse2>, Inline<ByCas<Casp>>, Cold<LlscPair>);
    type Cas<Cx: Context> = (Inline<Casp>, Cold<LlscPair>);
    type Rmw<Cx: Context> = (Placed<Lse128, LSE128_PLACE>, Inline<ByCas<Casp>>, Cold<LlscPair>);
    type Idle = (Inline<LlscPair>,);
    type Peek = Ldp;
}
