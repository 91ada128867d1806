//! What the compiler can tell of a whole list, by the rule in [`route`](super::route).

use super::route::{is_known, may_run};
use crate::arch::Backend;
use crate::arch::contract::*;

/// What the rule leaves of a whole list.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    /// Whether one candidate is left, so that there is nothing to test.
    pub(super) is_certain: bool,
    /// Whether a CPU with none of the features that are still in question takes the lock.
    pub(super) may_lock: bool,
    /// How many candidates have their code in the caller, if there is a test.
    pub(super) inline_candidates: usize,
    /// The best candidate's [`Candidate::CAS_SETS_FLAG`].
    pub(super) cas_sets_flag: bool,
    /// The best candidate's [`Candidate::LOAD_WRITES`].
    pub(super) load_writes: bool,
}

impl Choice {
    pub(super) const fn of<Cx: Context, W: Value, L: List<W>>(step: Step) -> Self {
        if !may_run::<Cx, W, L>(step) {
            return Self::of::<Cx, W, L::Rest>(step);
        }
        let is_certain = is_known::<Cx, W, L>();
        let (may_lock, more_inline) = if is_certain {
            (L::First::LOCKS, 0)
        } else {
            let rest = Self::of::<Cx, W, L::Rest>(step);
            (rest.may_lock, rest.inline_candidates)
        };
        Self {
            is_certain,
            may_lock,
            inline_candidates: if L::PLACE == COLD { 0 } else { 1 + more_inline },
            cas_sets_flag: L::First::CAS_SETS_FLAG,
            load_writes: L::First::LOAD_WRITES,
        }
    }
}

/// Whether `W` has instructions on every CPU that this build runs on. The compare-exchange speaks
/// for all operations, because `tiers` checks that they agree.
pub(crate) const fn is_always_lock_free<W: Word>() -> bool {
    const { !Choice::of::<Auto, W, W::Cas<Auto>>(Step::Cas).may_lock }
}

/// Whether operations on `W` compile.
pub(crate) const fn is_supported<W: Word>() -> bool {
    Backend::UNSUPPORTED.is_none() || is_always_lock_free::<W>()
}

/// Stops the build, with the back end's message, unless `W` is supported. Call it in a `const` block.
pub(super) const fn require_support<W: Word>() {
    if let (Some(message), false) = (Backend::UNSUPPORTED, is_supported::<W>()) {
        panic!("{}", message);
    }
}

/// Whether every CPU that this build runs on has a candidate for `op`.
pub(crate) const fn has_candidate<W: Word>(op: Rmw) -> bool {
    !Choice::of::<Auto, W, W::Rmw<Auto>>(Step::Rmw(op, Returns::Old)).may_lock
}
