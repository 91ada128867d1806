//! The tiers of `dispatch!`: the kinds of CPU for which the lists give different code.
//!
//! A tier is a set of the features that some candidate needs. There is one for each such set that a
//! process can settle on, so a token always chooses from the very features that other code sees.
//!
//! The lists for `Idle` are left out. It runs when there is time to spare, so it always tests at run time.

use super::route::{BUILT_FOR, USABLE, can_do, may_run};
use super::state;
use crate::arch::Backend;
use crate::arch::contract::*;

/// How many copies of its closure `dispatch!` has room for.
const MAX_TIERS: usize = 8;

/// The features that tell the tiers apart.
const DECIDING: Features = (needed_by::<u8>().union(needed_by::<u16>()))
    .union(needed_by::<u32>().union(needed_by::<u64>()).union(needed_by::<u128>()))
    .union(needed_by::<Ptr>().union(needed_by::<Pair>()))
    .intersection(USABLE);

/// The features that any candidate for `W` needs.
const fn needed_by<W: Word>() -> Features {
    const fn in_list<W: Word, L: List<W>>() -> Features {
        if L::First::LOCKS {
            Features::NONE
        } else {
            L::First::NEEDS.union(in_list::<W, L::Rest>())
        }
    }
    let accesses = in_list::<W, W::Load<Auto>>().union(in_list::<W, W::Store<Auto>>());
    accesses.union(in_list::<W, W::Cas<Auto>>()).union(in_list::<W, W::Rmw<Auto>>())
}

/// The tiers, the best first. Those past the last are `None`.
pub(crate) const TIERS: [Option<Features>; MAX_TIERS] = {
    let (mut tiers, mut count) = ([None; MAX_TIERS], 0);
    let mut subset = DECIDING;
    loop {
        let settled = Extension::usable(Backend::EXTENSIONS, subset.union(BUILT_FOR));
        if settled.intersection(DECIDING).0 == subset.0 {
            assert!(count < MAX_TIERS, "`dispatch!` needs another arm for this many tiers");
            tiers[count] = Some(settled);
            count += 1;
        }
        if subset.is_empty() {
            break tiers;
        }
        // The next smaller subset.
        subset = Features(subset.0 - 1).intersection(DECIDING);
    }
};

// These checks are outside `TIERS`, because every crate that uses a token evaluates that again.
const _: () = {
    let mut tiers = TIERS.as_slice();
    assert!(tiers[0].is_some());
    while let [Some(cpu), rest @ ..] = tiers {
        check_lock_freedom::<u8>(*cpu);
        check_lock_freedom::<u16>(*cpu);
        check_lock_freedom::<u32>(*cpu);
        check_lock_freedom::<u64>(*cpu);
        check_lock_freedom::<u128>(*cpu);
        check_lock_freedom::<Ptr>(*cpu);
        check_lock_freedom::<Pair>(*cpu);
        tiers = rest;
    }
};

/// The index in [`TIERS`] of this CPU's tier. It settles the features, unless there is only one.
#[inline(always)]
pub(crate) fn current() -> usize {
    if const { TIERS[1].is_none() } {
        return 0;
    }
    let cpu = state::current().union(BUILT_FOR);
    let mut index = 0;
    // The tiers are in descending order, so the first that the CPU covers has all its features.
    // The last needs only what the build is for.
    while let (Some(tier), Some(Some(_))) = (TIERS[index], TIERS.get(index + 1)) {
        if cpu.covers(tier) {
            break;
        }
        index += 1;
    }
    index
}

/// Stops the build unless, on a CPU with these features, all operations on `W` agree about
/// whether to take the lock, both with a token and without. Otherwise they would lose updates.
const fn check_lock_freedom<W: Word>(cpu: Features) {
    let expected = locks::<W, W::Cas<Auto>>(Step::Cas, cpu, false);
    check_agreement::<W, W::Load<Auto>>(Step::Load, cpu, expected);
    check_agreement::<W, W::Store<Auto>>(Step::Store, cpu, expected);
    check_agreement::<W, W::Cas<Auto>>(Step::Cas, cpu, expected);
    let mut ops = INTEGER_RMWS;
    while let [op, rest @ ..] = ops {
        check_agreement::<W, W::Rmw<Auto>>(Step::Rmw(*op, Returns::Old), cpu, expected);
        ops = rest;
    }
}

const fn check_agreement<W: Word, L: List<W>>(step: Step, cpu: Features, expected: bool) {
    assert!(
        locks::<W, L>(step, cpu, true) == expected && locks::<W, L>(step, cpu, false) == expected,
        "on some CPU, one operation on a width takes the lock and another uses an instruction"
    );
}

/// Whether `step` gets to the end of `L` on a CPU with these features. With a token, even the
/// candidates that aren't worth a test may run.
const fn locks<W: Word, L: List<W>>(step: Step, cpu: Features, with_token: bool) -> bool {
    let fits = if with_token { can_do::<Auto, W, L>(step) } else { may_run::<Auto, W, L>(step) };
    if fits && cpu.covers(L::First::NEEDS) {
        L::First::LOCKS
    } else {
        locks::<W, L::Rest>(step, cpu, with_token)
    }
}
