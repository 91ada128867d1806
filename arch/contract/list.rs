//! The ordered lists of candidates. They are types, so that a choice costs nothing at run time.

use core::marker::PhantomData;

use super::{Candidate, Context, Fallback, Value};

/// The candidates for each operation on one width, best first.
///
/// A list is a tuple of up to four entries, such as `(Inline<Lse2>, Cold<Llsc>)`. An
/// operation runs the first candidate whose features the CPU has. If there is none, it takes the
/// lock. On any one CPU, either every operation on a width takes the lock or none does, and the
/// compiler checks that.
///
/// Only a GPU's lists use the context `Cx`, for its scope.
pub(crate) trait Word: Value {
    type Load<Cx: Context>: List<Self>;
    type Store<Cx: Context>: List<Self>;
    type Cas<Cx: Context>: List<Self>;
    type Rmw<Cx: Context>: List<Self>;
    type Idle: List<Self>;

    /// A cheap load that needs no feature and never writes, but may tear. A loop starts its
    /// compare-exchange from it, and a torn value only makes that fail.
    type Peek: Candidate<Self>;
}

/// Implements [`Word`] for widths that the back end has no instructions for.
#[allow(unused_macros, reason = "only some back ends use it")]
macro_rules! no_instructions {
    ($($word:ty),*) => {$(
        impl $crate::arch::contract::Word for $word {
            type Load<Cx: $crate::arch::contract::Context> = ();
            type Store<Cx: $crate::arch::contract::Context> = ();
            type Cas<Cx: $crate::arch::contract::Context> = ();
            type Rmw<Cx: $crate::arch::contract::Context> = ();
            type Idle = ($crate::arch::contract::Inline<$crate::arch::contract::Pause>,);
            type Peek = $crate::arch::contract::Fallback;
        }
    )*};
}
#[allow(unused_imports, reason = "only some back ends use it")]
pub(crate) use no_instructions;

/// Where a candidate's code goes when the choice has to wait until run time. If the features are
/// known at compile time, the chosen candidate is always inline.
pub(crate) type Place = u8;

/// In the caller, behind a test of the features.
pub(crate) const INLINE: Place = 0;
/// In a separate function, as is every candidate after it.
pub(crate) const COLD: Place = 1;
/// Nowhere, because it gains less than a test would cost.
pub(crate) const IF_KNOWN: Place = 2;

/// An entry of a list: the candidate `C`, and its place.
pub(crate) struct Placed<C, const PLACE: Place>(PhantomData<C>);

pub(crate) type Inline<C> = Placed<C, INLINE>;
#[allow(dead_code, reason = "only some back ends use it")]
pub(crate) type Cold<C> = Placed<C, COLD>;
#[allow(dead_code, reason = "only some back ends use it")]
pub(crate) type IfKnown<C> = Placed<C, IF_KNOWN>;

/// A tuple of entries, taken apart into its first entry and the list of the others.
#[diagnostic::on_unimplemented(
    note = "a list has up to four entries, each with a candidate for the word"
)]
pub(crate) trait List<W: Value> {
    type First: Candidate<W>;
    const PLACE: Place;
    type Rest: List<W>;
}

/// Every list ends in the lock, which can do anything, so nothing ever goes on to this one's `Rest`.
impl<W: Value> List<W> for () {
    type First = Fallback;
    const PLACE: Place = COLD;
    type Rest = ();
}

impl<W: Value, A: Candidate<W>, const P: Place> List<W> for (Placed<A, P>,) {
    type First = A;
    const PLACE: Place = P;
    type Rest = ();
}

impl<W: Value, A: Candidate<W>, const P: Place, B> List<W> for (Placed<A, P>, B)
where
    (B,): List<W>,
{
    type First = A;
    const PLACE: Place = P;
    type Rest = (B,);
}

impl<W: Value, A: Candidate<W>, const P: Place, B, C> List<W> for (Placed<A, P>, B, C)
where
    (B, C): List<W>,
{
    type First = A;
    const PLACE: Place = P;
    type Rest = (B, C);
}

impl<W: Value, A: Candidate<W>, const P: Place, B, C, D> List<W> for (Placed<A, P>, B, C, D)
where
    (B, C, D): List<W>,
{
    type First = A;
    const PLACE: Place = P;
    type Rest = (B, C, D);
}
