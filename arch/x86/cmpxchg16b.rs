//! x86_64's 16-byte instructions. `cmpxchg8b.rs` has the same items for i686.

use core::arch::asm;
#[cfg(target_feature = "sse2")]
use {
    crate::arch::value::{Pair, cast},
    core::{arch::x86_64::__m128i, ptr::with_exposed_provenance_mut},
};

pub(crate) use super::detect::detect;
use crate::arch::features::Feature::{Cmpxchg16b, Vmovdqa};
use crate::arch::features::Features;
use crate::arch::value::Double;

pub(crate) const NAME: &str = "x86_64";
pub(super) const CAS_NAME: &str = "lock cmpxchg16b";
pub(super) const VECTOR_NAME: &str = "vmovdqa";

pub(super) const CAS: Features = Features::NONE.with(Cmpxchg16b);
pub(super) const VECTOR: Features = Features::NONE.with(Vmovdqa);

/// Kernel targets turn SSE off, because they don't save the vector registers.
pub(crate) const USABLE: Features = CAS.with_if(Vmovdqa, cfg!(target_feature = "sse2"));

/// A build for AVX is taken to be for a vendor that promises an atomic `vmovdqa`.
pub(crate) const STATIC: Features = Features::NONE
    .with_if(Cmpxchg16b, cfg!(target_feature = "cmpxchg16b"))
    .with_if(Vmovdqa, cfg!(target_feature = "avx"))
    .within(USABLE);

pub(crate) const TIERS: [Features; 4] = [USABLE, CAS, Features::NONE, Features::NONE];

/// # Safety
///
/// `ptr` is aligned and valid for atomic access, and the CPU has `CAS`.
#[inline(always)]
pub(super) unsafe fn cas<W: Double>(ptr: *mut W, old: W, new: W) -> (W, bool) {
    let (old, new) = (old.split(), new.split());
    let (lo, hi, equal);
    // SAFETY: the caller vouches for `ptr` and the CPU, and `sete` gives 0 or 1.
    unsafe {
        // LLVM reserves rbx, so it is saved and restored here. Every operand is in
        // a named register, since one of class `reg` might be given rbx itself.
        asm!(
            "mov r8, rbx",
            "mov rbx, rsi",
            "lock cmpxchg16b [rdi]",
            "mov rbx, r8",
            "sete cl",
            in("rdi") ptr,
            inout("rax") old.lo => lo,
            inout("rdx") old.hi => hi,
            in("rsi") new.lo,
            in("rcx") new.hi,
            lateout("cl") equal,
            out("r8") _,
            options(nostack),
        );
        (W::join(lo, hi), super::to_bool(equal))
    }
}

/// The value stays in the vector register, which the compiler takes apart only if it must.
/// The VEX encoding costs nothing extra beside either SSE or AVX code.
///
/// # Safety
///
/// `ptr` is aligned and valid for atomic reads, and the CPU has `VECTOR`.
#[cfg(target_feature = "sse2")]
#[inline(always)]
pub(super) unsafe fn load<W: Double>(ptr: *mut W) -> W {
    let both: __m128i;
    // SAFETY: the caller vouches for `ptr` and the CPU, and any bits are an address.
    let [lo, hi] = unsafe {
        asm!(
            "vmovdqa {both}, [{ptr}]",
            ptr = in(reg) ptr,
            both = lateout(xmm_reg) both,
            options(nostack, preserves_flags),
        );
        cast::<_, [usize; 2]>(both)
    };
    // A vector has no provenance, so the instruction counts as exposing what it read.
    W::join(with_exposed_provenance_mut(lo), with_exposed_provenance_mut(hi))
}

/// # Safety
///
/// `ptr` is aligned and valid for atomic writes, and the CPU has `VECTOR`.
#[cfg(target_feature = "sse2")]
#[inline(always)]
pub(super) unsafe fn store<W: Double>(ptr: *mut W, value: W) {
    let Pair { lo, hi } = value.split();
    // SAFETY: the caller vouches for `ptr` and the CPU, and any bits are a vector.
    unsafe {
        asm!(
            "vmovdqa [{ptr}], {both}",
            ptr = in(reg) ptr,
            both = in(xmm_reg) cast::<_, __m128i>([lo.expose_provenance(), hi.expose_provenance()]),
            options(nostack, preserves_flags),
        );
    }
}
