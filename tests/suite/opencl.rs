//! The functions of OpenCL C 2.0 and 3.0. Those of 1.2 are rows, which the other tests cover.

use crate::support::value::{Type, Value};
use crate::support::{LOAD_ORDERINGS, ORDERINGS, Rng, STORE_ORDERINGS, effort, model};
use asm_atomics::opencl::{MemoryScope::*, *};
use asm_atomics::{Atomic, AtomicI32, AtomicU16, Ordering};

const SCOPES: [MemoryScope; 5] = [WorkItem, WorkGroup, Device, AllDevices, SubGroup];

/// It is given the object and an operand, and returns the old value if the operation does.
type Call<T> = fn(&Atomic<T>, T, MemoryOrder, MemoryScope) -> Option<T>;

/// Runs `call` on every pair of edges, with a random scope and a random one of `orders`.
fn check<T: Value + Scalar>(operation: &str, orders: &[Ordering], call: Call<T>) {
    let (ty, rule, mut rng) = (Type::of::<T>(), model::rule(operation), Rng(1));
    for start in ty.edges().step_by(if cfg!(miri) { 7 } else { 1 }) {
        for a in ty.edges() {
            let object = Atomic::new(T::decode(start));
            let old = call(&object, T::decode(a), rng.pick(orders).into(), rng.pick(&SCOPES));
            let (left, (new, _)) = (object.into_inner().encode(), rule(ty, start, [a, 0]));
            assert!(
                old.is_none_or(|old| old.encode() == start)
                    && model::may_leave(operation, ty, left, new),
                "{operation} of {a:#x} on the {} {start:#x} returned {old:?} and left {left:#x}",
                ty.name,
            );
        }
    }
}

macro_rules! updates {
    ($T:ty, $($operation:literal $plain:ident $explicit:ident),+) => {$(
        check::<$T>($operation, &ORDERINGS, |p, a, _, _| Some($plain(p, a)));
        check::<$T>($operation, &ORDERINGS, |p, a, order, scope| Some($explicit(p, a, order, scope)));
    )+};
}

fn scalar<T: Value + Scalar>() {
    check::<T>("load", &LOAD_ORDERINGS, |p, _, _, _| Some(atomic_load(p)));
    check::<T>("load", &LOAD_ORDERINGS, |p, _, o, s| Some(atomic_load_explicit(p, o, s)));
    check::<T>("store", &STORE_ORDERINGS, |p, a, _, _| (atomic_init(p, a), None).1);
    check::<T>("store", &STORE_ORDERINGS, |p, a, _, _| (atomic_store(p, a), None).1);
    check::<T>("store", &STORE_ORDERINGS, |p, a, o, s| (atomic_store_explicit(p, a, o, s), None).1);
    updates! { T,
        "swap" atomic_exchange atomic_exchange_explicit,
        "fetch_add" atomic_fetch_add atomic_fetch_add_explicit,
        "fetch_sub" atomic_fetch_sub atomic_fetch_sub_explicit,
        "fetch_min" atomic_fetch_min atomic_fetch_min_explicit,
        "fetch_max" atomic_fetch_max atomic_fetch_max_explicit
    }
    exchanges::<T>(1, atomic_compare_exchange_strong);
    exchanges::<T>(100, atomic_compare_exchange_weak);
    exchanges::<T>(1, |p, expected, new| {
        let (success, failure) = (MemoryOrder::Release, MemoryOrder::Acquire);
        atomic_compare_exchange_strong_explicit(p, expected, new, success, failure, Device)
    });
    exchanges::<T>(100, |p, expected, new| {
        let (success, failure) = (MemoryOrder::AcqRel, MemoryOrder::Relaxed);
        atomic_compare_exchange_weak_explicit(p, expected, new, success, failure, WorkGroup)
    });
}

/// An exchange succeeds within `tries` if the bits match, and otherwise reports the bits it found.
fn exchanges<T: Value + Scalar>(tries: usize, call: fn(&Atomic<T>, &mut T, T) -> bool) {
    const NEW: u128 = 0x1234;
    let ty = Type::of::<T>();
    for (start, guess) in
        ty.edges().flat_map(|start| [(start, start), (start, start ^ ty.top_bit())])
    {
        let object = Atomic::new(T::decode(start));
        let exchanged = (0..tries).any(|_| {
            let mut expected = T::decode(guess);
            let exchanged = call(&object, &mut expected, T::decode(NEW));
            assert_eq!(expected.encode(), start);
            exchanged
        });
        assert_eq!(exchanged, start == guess, "{} {start:#x}", ty.name);
        assert_eq!(object.into_inner().encode(), if exchanged { NEW } else { start });
    }
}

fn integer<T: Value + IntegerScalar>() {
    scalar::<T>();
    updates! { T,
        "fetch_and" atomic_fetch_and atomic_fetch_and_explicit,
        "fetch_or" atomic_fetch_or atomic_fetch_or_explicit,
        "fetch_xor" atomic_fetch_xor atomic_fetch_xor_explicit
    }
}

/// The functions are generic, so one type of each kind is enough. `ci/capi` calls them on all.
#[test]
fn both_forms_match_the_model() {
    integer::<i32>();
    scalar::<f64>();
}

#[test]
fn a_flag_is_set_unless_it_is_zero() {
    let flag = AtomicI32::new(0x100);
    assert!(atomic_flag_test_and_set(&flag));
    atomic_flag_clear(&flag);
    assert!(!atomic_flag_test_and_set_explicit(&flag, MemoryOrder::Acquire, Device));
    assert!(atomic_flag_test_and_set_explicit(&flag, MemoryOrder::Relaxed, Device));
    atomic_flag_clear_explicit(&flag, MemoryOrder::Release, Device);
    assert_eq!(flag.into_inner(), 0);
}

#[test]
fn orders_and_scopes_have_the_values_that_clang_gives_them() {
    for (value, ordering) in [0, 2, 3, 4, 5].into_iter().zip(ORDERINGS) {
        let order = MemoryOrder::try_from(value).unwrap();
        assert_eq!((order as u32, order.into(), order), (value, ordering, ordering.into()));
    }
    assert_eq!([0, 1, 2, 3, 4].map(MemoryScope::try_from), SCOPES.map(Ok));
    let messages = [MemoryOrder::try_from(1).unwrap_err(), MemoryScope::try_from(5).unwrap_err()];
    assert_eq!(
        messages.map(|error| error.to_string()),
        [
            "1 is not a value of OpenCL C's memory_order",
            "5 is not a value of OpenCL C's memory_scope"
        ]
    );
}

const SIGN: u16 = 0x8000;
const INFINITY: u16 = 0x7c00;

/// A `half` in units of 2⁻²⁴. For infinity this gives 2¹⁶, which is the value that rounds to it.
fn units(half: u16) -> i64 {
    let (exponent, fraction) = ((half & !SIGN) >> 10, i64::from(half & 0x3ff));
    let size = if exponent == 0 { fraction } else { (0x400 + fraction) << (exponent - 1) };
    if half & SIGN == 0 { size } else { -size }
}

/// Whether `sum` is the `half` nearest to the sum of two finite ones, and the even one of a tie.
fn is_rounded_sum(a: u16, b: u16, sum: u16) -> bool {
    let (exact, size) = (units(a) + units(b), sum & !SIGN);
    let distance = |size: u16| (units(size) - exact.abs()).abs();
    let beats = |other: u16| (distance(size), size % 2) <= (distance(other), other % 2);
    let sign = if exact < 0 { SIGN } else { a & b & SIGN };
    sum & SIGN == sign
        && size <= INFINITY
        && beats(size.saturating_sub(1))
        && beats((size + 1).min(INFINITY))
}

fn after(operation: fn(&AtomicU16, u16) -> u16, start: u16, operand: u16) -> u16 {
    let object = AtomicU16::new(start);
    assert_eq!(operation(&object, operand), start);
    half::atomic_load(&object)
}

#[test]
fn finite_halves_round_to_nearest_even_and_are_ordered() {
    let mut rng = Rng(1);
    let edges = [0, 1, 0x3ff, 0x400, 0x3c00, 0x3c01, 0x4c00, 0x7bff];
    for _ in 0..effort(200_000) {
        let [a, b] = [(); 2].map(|()| {
            let (edge, any) = (rng.pick(&edges), rng.word() as u16 % INFINITY);
            rng.pick(&[edge, any, any]) | rng.pick(&[0, SIGN])
        });
        assert!(is_rounded_sum(a, b, after(half::atomic_fetch_add, a, b)), "{a:#x} + {b:#x}");
        let difference = after(half::atomic_fetch_sub, a, b);
        assert!(is_rounded_sum(a, b ^ SIGN, difference), "{a:#x} - {b:#x}");
        let mut sorted = [a, b];
        sorted.sort_by_key(|&x| (units(x), x & SIGN == 0));
        assert_eq!(
            [half::atomic_fetch_min, half::atomic_fetch_max].map(|f| after(f, a, b)),
            sorted
        );
    }
}

/// The sequential model accepts any NaN here.
#[test]
fn the_minimum_or_maximum_of_two_signalling_nans_is_quiet() {
    macro_rules! check {
        ($($float:ident)+) => {$(
            let signalling = $float::INFINITY.to_bits() | 1;
            let quiet = signalling ^ 1 | 1 << ($float::MANTISSA_DIGITS - 2);
            for extreme in [atomic_fetch_min::<$float>, atomic_fetch_max] {
                let object = Atomic::<$float>::new(0.0);
                object.as_bits().store(signalling, Ordering::Relaxed);
                extreme(&object, $float::from_bits(signalling));
                assert_eq!(object.as_bits().load(Ordering::Relaxed) & quiet, quiet);
            }
        )+};
    }
    check!(f32 f64);
}

#[test]
fn a_half_nan_spreads_through_a_sum_and_loses_a_comparison() {
    let is_nan = |x: u16| x & !SIGN > INFINITY;
    let is_quiet_nan = |x: u16| x & 0x7e00 == 0x7e00;
    assert!(is_nan(after(half::atomic_fetch_sub, INFINITY, INFINITY)));
    assert_eq!(after(half::atomic_fetch_add, INFINITY, 0xfbff), INFINITY);
    for nan in [0x7e00, 0x7c01, 0xfc01, 0xffff] {
        for x in [0, SIGN, 0x3c00, INFINITY, INFINITY | SIGN] {
            for (a, b) in [(nan, x), (x, nan)] {
                assert!(is_nan(after(half::atomic_fetch_add, a, b)));
                assert_eq!(after(half::atomic_fetch_min, a, b), x);
                assert_eq!(after(half::atomic_fetch_max, a, b), x);
            }
        }
        for extreme in [half::atomic_fetch_min, half::atomic_fetch_max] {
            assert!(is_quiet_nan(after(extreme, nan, nan)));
        }
        assert_eq!(after(half::atomic_exchange, 0, nan), nan);
    }
}
