//! The tokens of `dispatch!`, which move the test of the CPU's features out of a loop.

use super::Token;
use crate::arch::contract::{Context, Features};
use crate::lower::tiers::TIERS;

/// The type of the [`Token`] that [`dispatch!`](crate::dispatch) passes to its closure.
///
/// The closure is compiled once for each kind of CPU, with a different `N` each time. What a number
/// stands for depends on the build and may change, so take the token as `impl Token`.
#[derive(Clone, Copy, Debug)]
pub struct Tier<const N: usize>(());

impl<const N: usize> Token for Tier<N> {}
impl<const N: usize> Context for Tier<N> {
    const TIER: Option<Features> = TIERS[N];
}

/// Calls a closure with a [`Token`] for this CPU. The closure is compiled once for each kind of
/// CPU, and an operation [`with`](crate::Atomic::with) the token is that CPU's bare instruction.
///
/// ```
/// use asm_atomics::{AtomicU64, Ordering::Relaxed, cpu::Token, dispatch};
///
/// fn add_all(cpu: impl Token, total: &AtomicU64, values: &[u64]) {
///     for &value in values {
///         total.with(cpu).add(value, Relaxed);
///     }
/// }
///
/// let total = AtomicU64::new(0);
/// dispatch!(|cpu| add_all(cpu, &total, &[1, 2, 3]));
/// assert_eq!(dispatch!(|cpu| total.with(cpu).load(Relaxed)), 6);
/// ```
#[macro_export]
macro_rules! dispatch {
    ($closure:expr $(,)?) => {
        match $crate::cpu::__private::choose() {
            $crate::cpu::__private::AnyTier::Tier0(token) => {
                $crate::cpu::__private::call(token, $closure)
            }
            $crate::cpu::__private::AnyTier::Tier1(token) => {
                $crate::cpu::__private::call(token, $closure)
            }
            $crate::cpu::__private::AnyTier::Tier2(token) => {
                $crate::cpu::__private::call(token, $closure)
            }
            $crate::cpu::__private::AnyTier::Tier3(token) => {
                $crate::cpu::__private::call(token, $closure)
            }
            $crate::cpu::__private::AnyTier::Tier4(token) => {
                $crate::cpu::__private::call(token, $closure)
            }
            $crate::cpu::__private::AnyTier::Tier5(token) => {
                $crate::cpu::__private::call(token, $closure)
            }
            $crate::cpu::__private::AnyTier::Tier6(token) => {
                $crate::cpu::__private::call(token, $closure)
            }
            $crate::cpu::__private::AnyTier::Tier7(token) => {
                $crate::cpu::__private::call(token, $closure)
            }
        }
    };
}

/// For `dispatch!` alone. It is no part of the API.
#[doc(hidden)]
pub mod __private {
    use super::{TIERS, Tier};
    use crate::lower::tiers;

    #[derive(Debug)]
    pub enum AnyTier {
        Tier0(Tier<0>),
        Tier1(Tier<1>),
        Tier2(Tier<2>),
        Tier3(Tier<3>),
        Tier4(Tier<4>),
        Tier5(Tier<5>),
        Tier6(Tier<6>),
        Tier7(Tier<7>),
    }

    #[inline(always)]
    pub fn choose() -> AnyTier {
        match tiers::current() {
            0 => AnyTier::Tier0(Tier(())),
            1 => AnyTier::Tier1(Tier(())),
            2 => AnyTier::Tier2(Tier(())),
            3 => AnyTier::Tier3(Tier(())),
            4 => AnyTier::Tier4(Tier(())),
            5 => AnyTier::Tier5(Tier(())),
            6 => AnyTier::Tier6(Tier(())),
            _ => AnyTier::Tier7(Tier(())),
        }
    }

    /// A constant picks the function, as in `lower::route`, so that the closure is instantiated
    /// only for the tiers that exist.
    #[inline(always)]
    pub fn call<const N: usize, R, F: FnOnce(Tier<N>) -> R>(token: Tier<N>, closure: F) -> R {
        #[inline(always)]
        fn run<T, R>(token: T, closure: impl FnOnce(T) -> R) -> R {
            closure(token)
        }
        #[inline(always)]
        fn never<T, R, F>(_: T, _: F) -> R {
            // SAFETY: only `choose` makes a token, and only for a tier that exists.
            unsafe { core::hint::unreachable_unchecked() }
        }
        (const { if TIERS[N].is_some() { run } else { never } })(token, closure)
    }
}
