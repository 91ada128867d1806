//! x86_64's 16-byte load and store. `cpuid.rs` says on which CPUs they are atomic.
//!
//! The VEX encoding costs nothing extra beside either SSE or AVX code.

use core::arch::asm;
use core::arch::x86_64::__m128i;
use core::sync::atomic::Ordering::{self, SeqCst};

use super::Backend;
use crate::arch::contract::*;

pub(crate) struct Vmovdqa;

impl<W: Double> Candidate<W> for Vmovdqa {
    const NEEDS: Features = Features::only(Feature::Vmovdqa);

    fn describe(out: &mut Lowering, step: Step, order: Ordering) {
        out.push(&["vmovdqa"]);
        if step == Step::Store {
            Backend::describe_fence(out, order);
        }
    }

    /// The value stays in the vector register, and the compiler takes it apart only if it must.
    #[inline(always)]
    unsafe fn load(ptr: *mut W, _: Ordering) -> W {
        let both: __m128i;
        // SAFETY: the caller vouches for `ptr` and the CPU, and any bits are an address.
        let [lo, hi] = unsafe {
            asm!(
                "vmovdqa {both}, [{ptr}]",
                ptr = in(reg) address!(ptr),
                both = lateout(xmm_reg) both,
                options(nostack, preserves_flags),
            );
            cast::<_, [u64; 2]>(both)
        };
        // A vector has no provenance, so the instruction counts as exposing what it read.
        W::join(from_bits(lo), from_bits(hi))
    }

    #[inline(always)]
    unsafe fn store(ptr: *mut W, value: W, order: Ordering) {
        let Pair { lo, hi } = value.split();
        // SAFETY: the caller vouches for `ptr` and the CPU, and any bits are a vector.
        unsafe {
            asm!(
                "vmovdqa [{ptr}], {both}",
                ptr = in(reg) address!(ptr),
                both = in(xmm_reg) cast::<_, __m128i>([to_bits(lo), to_bits(hi)]),
                options(nostack, preserves_flags),
            );
        }
        if order == SeqCst {
            Backend::fence(order);
        }
    }
}
