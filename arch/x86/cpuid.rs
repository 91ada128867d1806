//! Asks an x86_64 CPU what it has.

use core::arch::asm;
use core::arch::x86_64::{__cpuid, CpuidResult};

use crate::arch::contract::Feature::{Cmpxchg16b, Vmovdqa};
use crate::arch::contract::Features;

// Bits of ecx in leaf 1.
const CX16: u32 = 1 << 13;
const OSXSAVE: u32 = 1 << 27;
const AVX: u32 = 1 << 28;

/// The bits of XCR0 that say the OS saves the SSE and AVX registers.
const XMM_AND_YMM: u32 = 0b110;

/// It is not called in an enclave, where `cpuid` faults.
pub(super) fn features() -> Features {
    let CpuidResult { eax: signature, ecx, .. } = cpuid(1);
    let avx = ecx & (OSXSAVE | AVX) == OSXSAVE | AVX
        // SAFETY: OSXSAVE is set.
        && unsafe { xcr0() } & XMM_AND_YMM == XMM_AND_YMM;
    let features = Features::NONE.with_if(Cmpxchg16b, ecx & CX16 != 0);
    features.with_if(Vmovdqa, avx && promises_atomic_vectors(signature))
}

/// Intel, AMD and Zhaoxin promise that aligned 16-byte accesses are atomic on every CPU with AVX.
fn promises_atomic_vectors(signature: u32) -> bool {
    let CpuidResult { ebx, edx, ecx, .. } = cpuid(0);
    // Compared as one number, so that no build needs a `memcmp`.
    let vendor = u128::from(ebx) | u128::from(edx) << 32 | u128::from(ecx) << 64;
    let is = |name: &[u8; 16]| vendor == u128::from_le_bytes(*name);
    let family = signature >> 8 & 0xf;
    is(b"GenuineIntel\0\0\0\0")
        || is(b"AuthenticAMD\0\0\0\0")
        || is(b"  Shanghai  \0\0\0\0")
        // Zhaoxin shares this name with VIA, whose family is 6.
        || is(b"CentaurHauls\0\0\0\0") && family > 6
}

#[allow(unused_unsafe)] // The intrinsic is safe in newer Rust.
fn cpuid(leaf: u32) -> CpuidResult {
    // SAFETY: every x86_64 CPU has leaves 0 and 1, and this is no enclave.
    unsafe { __cpuid(leaf) }
}

/// The lower half of XCR0.
///
/// # Safety
///
/// OSXSAVE is set.
unsafe fn xcr0() -> u32 {
    let low;
    // SAFETY: OSXSAVE enables `xgetbv`.
    unsafe {
        asm!(
            "xgetbv",
            in("ecx") 0,
            out("eax") low,
            out("edx") _,
            options(nomem, nostack, preserves_flags),
        );
    }
    low
}
