//! A `no_std` dependent. It instantiates each kind of operation at each width,
//! so that building it for a platform puts the library through its assembler.

#![no_std]

use core::hint::black_box;

use asm_atomics::{Atomic, AtomicCell, AtomicF32, AtomicF64, AtomicPair, Counter, Counters};
use asm_atomics::{Integer, Ordering::*, cpu, dispatch, hybrid, opencl, raw, renderscript};

fn integer<T: Integer + From<bool> + PartialEq>() {
    let (zero, one) = (T::from(false), T::from(true));
    let atomic = Atomic::new(zero);
    operations(&atomic, zero, one);
    dispatch!(|cpu| operations(atomic.with(cpu), zero, one));
    waits(&atomic, zero, one);

    let atomic = hybrid::Atomic::new(zero);
    assert!(atomic.fetch_add(one, AcqRel) == zero && atomic.fetch_max(zero, SeqCst) == one);
    assert!(atomic.compare_exchange(one, zero, SeqCst, Acquire) == Ok(one));
    assert!(atomic.swap(one, SeqCst) == zero && atomic.load(Acquire) == one);
}

fn operations<T: Integer + PartialEq, C: cpu::Token>(atomic: &Atomic<T, C>, zero: T, one: T) {
    atomic.store(zero, SeqCst);
    assert!(atomic.fetch_add(one, AcqRel) == zero && atomic.swap(zero, SeqCst) == one);
    assert!(atomic.compare_exchange(zero, one, SeqCst, Acquire) == Ok(zero));
    assert!(atomic.fetch_and(one, Release) == one && atomic.fetch_or(one, Relaxed) == one);
    assert!(atomic.fetch_max(zero, SeqCst) == one && atomic.fetch_nand(one, SeqCst) == one);
    atomic.not(SeqCst);
    assert!(atomic.bit_toggle(0, AcqRel) && !atomic.inc_not_zero(Acquire));
    assert!(atomic.compare_exchange_weak(one, one, Release, Relaxed) == Err(zero));
    atomic.add(one, Relaxed);
    assert!(atomic.sub_and_test(one, Release) && atomic.fetch_xor(zero, SeqCst) == zero);
    atomic.neg(Release);
    assert!(atomic.fetch_min(one, Acquire) == zero && atomic.lower_to(one, AcqRel) == zero);
    assert!(atomic.spin_until(Acquire, |value| value == zero) == atomic.load(SeqCst));
}

/// Other systems would need the `std` feature.
#[allow(unused_variables)]
fn waits<T: Integer + PartialEq>(atomic: &Atomic<T>, zero: T, one: T) {
    #[cfg(any(
        all(any(target_os = "linux", target_os = "android"), not(target_family = "wasm")),
        all(windows, not(target_vendor = "win7")),
        target_os = "none",
        target_os = "uefi",
    ))]
    {
        atomic.store(zero, Release);
        atomic.notify_one();
        atomic.notify_all();
        assert!(atomic.wait(one, Acquire) == zero);
        #[cfg(not(any(asm_atomics_kernel, target_os = "none", target_os = "uefi")))]
        assert!(atomic.wait_timeout(zero, Acquire, core::time::Duration::from_micros(1)).is_none());
    }
}

fn cell<T: Copy + Eq>(old: T, new: T) {
    let cell = AtomicCell::new(new);
    cell.store(old);
    assert!(cell.compare_exchange(old, new) == Ok(old) && cell.swap(old) == new);
    assert!(cell.fetch_update(|_| Some(new)) == Ok(old) && cell.load() == new);
}

fn other_types() {
    assert_eq!(AtomicF32::new(1.5).fetch_max(2.0, Relaxed), 1.5);
    assert_eq!(AtomicF64::new(1.5).fetch_add(1.0, Relaxed), 1.5);
    assert_eq!(AtomicPair::new((1_usize, 2_usize)).swap((3, 4), AcqRel), (1, 2));
    assert!(!Atomic::new(false).fetch_not(SeqCst));
    let pointer = Atomic::new(core::ptr::null_mut::<u8>());
    assert!(pointer.fetch_byte_add(1, Release).is_null() && pointer.load_consume().addr() == 1);
}

fn counters() {
    let (counter, table) = (Counter::new(), Counters::<2, 2>::new());
    counter.add(2);
    table.add(1, 3);
    assert_eq!((counter.sum(), table.sums()), (2, [0, 3]));
}

fn copies<T: Integer + From<bool> + PartialEq>() {
    let (mut first, mut second) = ([T::from(false); 40], [T::from(false); 40]);
    let (from, to, len) = (first.as_mut_ptr(), second.as_mut_ptr(), black_box(40));
    // SAFETY: both arrays have that many elements.
    unsafe {
        raw::fill_words(from, T::from(true), len);
        raw::copy_words(from, to, len);
        raw::fill_bytes(from.cast(), 7, len);
        raw::copy_bytes(from.cast(), from.cast::<u8>().add(1), len - 1);
        raw::store_unaligned(from.byte_add(1).cast(), 0x0102_0304_u32);
        assert_eq!(raw::load_unaligned(from.byte_add(1).cast::<u32>()), 0x0102_0304);
    }
    assert!(second == [T::from(true); 40]);
}

fn kernel_languages() {
    let word = Atomic::new(1_i32);
    assert_eq!((opencl::atomic_inc(&word), opencl::atomic_fetch_max(&word, 5)), (1, 2));
    assert_eq!(opencl::half::atomic_fetch_add(&Atomic::new(0), 0x3c00), 0);
    assert_eq!(renderscript::rs_atomic_cas(&word, 5, 6), 5);
}

/// LLVM can't compile a fence for every target. `ci/sweep` finds out, and sets the `cfg`.
#[cfg(not(without_fences))]
fn fences() {
    use asm_atomics::{Local, asymmetric, fence};

    fence(SeqCst);
    asymmetric::light_fence();
    asymmetric::heavy_fence();
    assert_eq!(Local::new(1_usize).fetch_add(1), 1);

    let (mut shared, mut copy) = ([0; 99], [0; 99]);
    // SAFETY: the three arrays are distinct, and of that length.
    unsafe {
        raw::store_bytes([7; 99].as_ptr(), shared.as_mut_ptr(), 99, Release);
        raw::load_bytes(shared.as_mut_ptr(), copy.as_mut_ptr(), 99, Acquire);
    }
    assert_eq!(copy, [7; 99]);
}

/// Panics if an operation gives a wrong answer.
pub fn tour() -> cpu::Features {
    integer::<u8>();
    integer::<i16>();
    integer::<u32>();
    integer::<i64>();
    integer::<u128>();
    other_types();
    cell(None, Some(&1));
    cell([1_u16; 3], [2; 3]);
    cell([1_u8; 70], [2; 70]);
    counters();
    copies::<u16>();
    copies::<u64>();
    kernel_languages();
    #[cfg(not(without_fences))]
    fences();
    cpu::features()
}
