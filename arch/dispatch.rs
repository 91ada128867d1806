//! Run-time dispatch, written once for every back end.
//!
//! An operation tests the cached features for those that the back end calls
//! best, and runs inline if they are there. First use and older CPUs leave
//! through [`cold`], which does the whole operation, so the inline path needs
//! no stack frame. A [`Tier`] that knows the answer skips the test.
//!
//! # Safety
//!
//! For every function: `ptr` is aligned to the word's size and valid for atomic
//! access, and `C` claims only features that the process has settled on.
#![allow(clippy::missing_safety_doc)]

use core::sync::atomic::Ordering;

use super::features::Features;
use super::value::{Rmw, SUB};
use super::{Word, backend, state};

/// What is known about the CPU at compile time.
pub(crate) trait Tier {
    /// Features that it has.
    const KNOWN: Features = backend::STATIC;
    /// Whether it is also known to have no better ones.
    const EXACT: bool = false;
}

/// An operation, as far as choosing its instructions goes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Step {
    Load,
    Store,
    Cas,
    Rmw(Rmw, Returns),
    Wait,
}

/// What the caller wants back from a read-modify-write.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Returns {
    Old,
    Nothing,
    Bit,
    IsZero,
}

/// Whether `step` on `W` needs no look at the CPU.
pub(crate) const fn is_static<C: Tier, W: Word>(step: Step) -> bool {
    C::EXACT || C::KNOWN.covers(backend::best(size_of::<W>(), step))
}

/// The tier that gets a second inline test, for when the best is rare.
const fn next_best<W: Word>(step: Step) -> Option<Features> {
    match backend::NEXT_BEST {
        Some(next) if !next.covers(backend::best(size_of::<W>(), step)) => Some(next),
        _ => None,
    }
}

/// The features whose code [`cold`] can leave out, because an older instruction will
/// do for first use. It won't if that means a lock, or a load that writes.
const fn inline_only<W: Word>(step: Step) -> Features {
    let best = backend::best(size_of::<W>(), step);
    match (step, backend::NEXT_BEST) {
        (Step::Load, _) => Features::NONE,
        _ if !is_lock_free::<W>(backend::STATIC) => Features::NONE,
        (_, Some(next)) => best.union(next).without(backend::STATIC),
        (_, None) => best.without(backend::STATIC),
    }
}

/// Calls `$method(cpu, $ptr, $a, $b, $order)` with the right `cpu`. A missing
/// operand is passed to [`cold`] as `()`, which takes no register. `$then` is applied to
/// what [`cold`] returns.
macro_rules! select {
    (
        $step:expr, $method:expr, $ptr:ident, [$($a:ident)?], [$($b:ident)?], [$($order:ident)?]
        $(, $then:ident)?
    ) => {{
        let best = const { backend::best(size_of::<W>(), $step) };
        // SAFETY: the caller vouches for `ptr` and `C`. The other features come from `state`.
        unsafe {
            if const { is_static::<C, W>($step) } {
                return $method(C::KNOWN, $ptr $(, $a)? $(, $b)? $(, $order)?);
            }
            let cached = backend::cached();
            if cached.covers(best) {
                return $method(best.union(C::KNOWN), $ptr $(, $a)? $(, $b)? $(, $order)?);
            }
            if let Some(next) = const { next_best::<W>($step) } {
                if cached.covers(next) {
                    return $method(next.union(C::KNOWN), $ptr $(, $a)? $(, $b)? $(, $order)?);
                }
            }
            let baseline_will_do = || const { inline_only::<W>($step).0 != 0 };
            #[allow(unused_parens)]
            let result = cold($ptr, ($($a)?), ($($b)?), ($($order)?), |cpu, $ptr, ($($a)?), ($($b)?), ($($order)?)| {
                let cpu = cpu.without(const { inline_only::<W>($step) });
                $method(cpu, $ptr $(, $a)? $(, $b)? $(, $order)?)
            }, baseline_will_do);
            $($then)?(result)
        }
    }};
}

/// Runs an operation for the first time, or on a CPU that lacks the best instruction.
/// `baseline_will_do` is a closure so that its answer is part of this function's type.
#[cold]
#[inline(never)]
fn cold<W: Word, A, B, O, R>(
    ptr: *mut W,
    a: A,
    b: B,
    order: O,
    operation: impl FnOnce(Features, *mut W, A, B, O) -> R,
    baseline_will_do: impl Fn() -> bool,
) -> R {
    let cached = state::cached();
    // Where only `cpu::init` can tell, leave the way open for it as long as
    // possible: until there is a choice between a lock and an instruction.
    let must_settle = backend::DETECTS || !is_lock_free::<W>(backend::STATIC);
    let is_first = must_settle && !cached.covers(Features::SETTLED);
    if is_first && !baseline_will_do() {
        return first_use(ptr, a, b, order, operation, baseline_will_do);
    }
    backend::refresh(cached);
    let cpu = cached.without(Features::UNSHARED).union(backend::STATIC);
    let result = operation(cpu, ptr, a, b, order);
    if is_first { settle_after(result) } else { result }
}

/// Apart from [`cold`], so that older CPUs don't pay for a stack frame each time.
#[cold]
#[inline(never)]
fn first_use<W: Word, A, B, O, R>(
    ptr: *mut W,
    a: A,
    b: B,
    order: O,
    operation: impl FnOnce(Features, *mut W, A, B, O) -> R,
    baseline_will_do: impl Fn() -> bool,
) -> R {
    state::current();
    cold(ptr, a, b, order, operation, baseline_will_do)
}

/// Apart for the same reason. Unlike [`first_use`], it needn't be compiled for each operation.
#[cold]
#[inline(never)]
fn settle_after<R>(result: R) -> R {
    state::current();
    backend::refresh(state::cached());
    // Otherwise the compiler would know what this returns, and keep that in the caller's frame.
    core::hint::black_box(result)
}

pub(crate) const fn is_lock_free<W: Word>(cpu: Features) -> bool {
    matches!(W::LOCK_FREE_WITH, Some(needed) if cpu.covers(needed))
}

#[inline(always)]
pub(crate) unsafe fn load<C: Tier, W: Word>(ptr: *mut W, order: Ordering) -> W {
    select!(Step::Load, W::load, ptr, [], [], [order])
}

#[inline(always)]
pub(crate) unsafe fn store<C: Tier, W: Word>(ptr: *mut W, value: W, order: Ordering) {
    select!(Step::Store, W::store, ptr, [value], [], [order])
}

macro_rules! compare_exchanges {
    ($($method:ident),*) => {$(
        #[inline(always)]
        pub(crate) unsafe fn $method<C: Tier, W: Word>(
            ptr: *mut W,
            old: W,
            new: W,
            order: Ordering,
        ) -> (W, bool) {
            // SAFETY: the same contract.
            unsafe {
                if const { is_static::<C, W>(Step::Cas) } {
                    W::$method(C::KNOWN, ptr, old, new, order)
                } else {
                    selected_cas::<C, W>(ptr, old, new, order)
                }
            }
        }
    )*};
}

compare_exchanges!(cas, cas_weak, attempt);

#[inline(always)]
unsafe fn selected_cas<C: Tier, W: Word>(
    ptr: *mut W,
    old: W,
    new: W,
    order: Ordering,
) -> (W, bool) {
    if W::CAS_SETS_FLAG {
        // `cold` returns through memory. Were its result only moved, the inline one would go there too.
        let rebuilt = |(found, replaced): (W, bool)| (found, u8::from(replaced) != 0);
        return select!(Step::Cas, W::cas, ptr, [old], [new], [order], rebuilt);
    }
    // SAFETY: the same contract.
    let found = unsafe { cas_found::<C, W>(ptr, old, new, order) };
    (found, found == old)
}

/// One comparison after the paths have met is shorter than one in each, and lets
/// [`cold`] return in registers.
#[inline(always)]
unsafe fn cas_found<C: Tier, W: Word>(ptr: *mut W, old: W, new: W, order: Ordering) -> W {
    #[inline(always)]
    unsafe fn found<W: Word>(cpu: Features, ptr: *mut W, old: W, new: W, order: Ordering) -> W {
        // SAFETY: the same contract.
        unsafe { W::cas(cpu, ptr, old, new, order).0 }
    }
    select!(Step::Cas, found, ptr, [old], [new], [order])
}

#[inline(always)]
pub(crate) unsafe fn rmw<C: Tier, W: Word, const OP: Rmw>(
    ptr: *mut W,
    value: W,
    order: Ordering,
) -> W {
    select!(Step::Rmw(OP, Returns::Old), W::rmw::<OP>, ptr, [value], [], [order])
}

#[inline(always)]
pub(crate) unsafe fn modify<C: Tier, W: Word, const OP: Rmw>(
    ptr: *mut W,
    value: W,
    order: Ordering,
) {
    select!(Step::Rmw(OP, Returns::Nothing), W::modify::<OP>, ptr, [value], [], [order])
}

#[inline(always)]
pub(crate) unsafe fn bit<C: Tier, W: Word, const OP: Rmw>(
    ptr: *mut W,
    bit: u32,
    order: Ordering,
) -> bool {
    select!(Step::Rmw(OP, Returns::Bit), W::bit::<OP>, ptr, [bit], [], [order])
}

#[inline(always)]
pub(crate) unsafe fn sub_and_test<C: Tier, W: Word>(
    ptr: *mut W,
    value: W,
    order: Ordering,
) -> bool {
    select!(Step::Rmw(SUB, Returns::IsZero), W::sub_and_test, ptr, [value], [], [order])
}

#[inline(always)]
pub(crate) unsafe fn wait<C: Tier, W: Word>(ptr: *mut W, seen: W) {
    select!(Step::Wait, W::wait, ptr, [seen], [], [])
}
