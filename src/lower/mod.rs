//! From an operation to the candidate that does it.
//!
//! [`route`] takes an operation down its list of candidates. Where the compiler can't finish that,
//! [`run_time`] tests the features that [`state`] settles once. [`choice`], [`tiers`] and [`report`]
//! answer questions about the lists. The other files are the loops and the candidates that are written
//! once for every back end.

pub(crate) mod backoff;
mod by_cas;
pub(crate) mod choice;
mod idle;
#[cfg(all(short_pointers, not(any(miri, asm_atomics_portable))))]
mod packed;
pub(crate) mod report;
pub(crate) mod retry;
pub(crate) mod route;
mod run_time;
pub(crate) mod state;
pub(crate) mod tiers;

/// 2^32 over the golden ratio. Multiplying by it spreads evenly spaced numbers well.
/// It picks a cell's lock, so it is part of the shared table's format.
pub(crate) const GOLDEN: u32 = 0x9E37_79B9;

/// Moves its branch aside, so that the other one falls through. A jump costs as much as a
/// load and a comparison. With `inline(always)` the call would vanish before the compiler took the hint.
#[cold]
#[inline]
pub(crate) fn rarely() {}
