//! Reads from the lists what an operation does on this CPU.

use core::sync::atomic::Ordering;

use super::choice::{Choice, is_always_lock_free};
use super::route::{is_known, may_run};
use super::state;
use crate::arch::contract::*;

/// Whether `W` has instructions on this CPU.
#[inline]
pub(crate) fn is_lock_free<W: Word>() -> bool {
    is_always_lock_free::<W>() || !locks::<W, W::Cas<Auto>>(state::current())
}

/// Whether a CPU with these features gets to the end of `L`, a list of compare-exchanges.
#[inline(always)]
fn locks<W: Word, L: List<W>>(cpu: Features) -> bool {
    if const { is_known::<Auto, W, L>() && may_run::<Auto, W, L>(Step::Cas) } {
        return L::First::LOCKS;
    }
    let runs = const { may_run::<Auto, W, L>(Step::Cas) } && cpu.covers(L::First::NEEDS);
    !runs && locks::<W, L::Rest>(cpu)
}

/// Whether this CPU's load of `W` writes. It is for `u64`, whose best load is either certain, or the
/// only one apart from the lock.
#[inline]
pub(crate) fn load_writes<W: Word>() -> bool {
    let writes = const { Choice::of::<Auto, W, W::Load<Auto>>(Step::Load).load_writes };
    writes && is_lock_free::<W>()
}

/// Adds to `out` the instructions that `step` runs on this CPU without a token.
pub(crate) fn describe<W: Word>(out: &mut Lowering, step: Step, order: Ordering) {
    match step {
        Step::Load => describe_from::<W, W::Load<Auto>>(out, step, order),
        Step::Store => describe_from::<W, W::Store<Auto>>(out, step, order),
        Step::Cas => describe_from::<W, W::Cas<Auto>>(out, step, order),
        Step::Rmw(..) => describe_from::<W, W::Rmw<Auto>>(out, step, order),
        Step::Idle => describe_from::<W, W::Idle>(out, step, order),
    }
}

fn describe_from<W: Word, L: List<W>>(out: &mut Lowering, step: Step, order: Ordering) {
    // A question that needs no features doesn't settle them.
    let has_features = || is_known::<Auto, W, L>() || state::current().covers(L::First::NEEDS);
    if may_run::<Auto, W, L>(step) && has_features() {
        L::First::describe(out, step, order);
        out.may_write |= step == Step::Load && L::First::LOAD_WRITES;
    } else {
        describe_from::<W, L::Rest>(out, step, order);
    }
}
