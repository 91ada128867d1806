//! x86_64 and i686. `words.rs` says which instructions serve which operation.
//!
//! Every load acquires, every store releases, and a locked instruction is a full barrier. The
//! ordering therefore matters only to a `SeqCst` store or fence.

mod bulk;
mod detect;
#[cfg(any(target_os = "linux", target_os = "android"))]
mod linux;
mod plain;
mod rmw;
#[cfg(all(target_os = "linux", target_arch = "x86_64", target_pointer_width = "64"))]
mod rseq;
mod words;

use core::arch::asm;
use core::sync::atomic::Ordering::{self, SeqCst};

use crate::arch::contract::Feature::Vmovdqa;
use crate::arch::contract::*;

cfg_if::cfg_if! {
    if #[cfg(target_arch = "x86_64")] {
        mod cpuid;
        mod x86_64;
        use x86_64 as mode;
    } else {
        mod i686;
        use i686 as mode;
    }
}

cfg_if::cfg_if! {
    if #[cfg(any(not(target_feature = "sse2"), soft_float, asm_atomics_kernel))] {
        // Nobody saves the vector registers for a kernel or a soft-float build, so it may not touch them.
        type Vector = Absent;
    } else if #[cfg(target_arch = "x86_64")] {
        mod vmovdqa;
        type Vector = vmovdqa::Vmovdqa;
    } else {
        mod movq;
        type Vector = movq::Movq;
    }
}

#[cfg(target_arch = "x86_64")]
type Widest = u128;
#[cfg(target_arch = "x86")]
type Widest = u64;

const IS_64_BIT: bool = cfg!(target_arch = "x86_64");
const HAS_AVX_CODE: bool = IS_64_BIT && <Vector as Candidate<Widest>>::EXISTS;

/// i686 has nothing to detect, and `cpuid` faults in an enclave.
const HAS_CPUID: bool = IS_64_BIT && cfg!(not(target_env = "sgx"));

pub(crate) struct Backend;

impl Isa for Backend {
    const NAME: &str = if IS_64_BIT { "x86_64" } else { "x86" };

    const PAUSE: &str = "pause";

    #[inline(always)]
    fn fence(order: Ordering) {
        if order == SeqCst {
            mode::full_fence();
        } else {
            // SAFETY: there is no instruction. The block only stops the compiler from reordering.
            unsafe { asm!("", options(nostack, preserves_flags)) }
        }
    }

    fn describe_fence(out: &mut Lowering, order: Ordering) {
        if order == SeqCst {
            out.push(&["lock or"]);
        }
    }

    #[cfg(all(target_arch = "x86_64", target_pointer_width = "64"))]
    #[inline(always)]
    fn stack_address() -> usize {
        let address;
        // SAFETY: this copies a register. Any value that it has had will do.
        unsafe {
            asm!("mov {}, rsp", out(reg) address, options(pure, nomem, nostack, preserves_flags))
        };
        address
    }
}

impl Bulk for Backend {
    const UNALIGNED: bool = true;

    const STORES_BLOCKS: bool = <Vector as Candidate<Widest>>::EXISTS;

    #[cfg(all(target_feature = "sse2", not(any(soft_float, asm_atomics_kernel))))]
    #[inline(always)]
    unsafe fn store_block(dst: *mut u8, block: core::mem::MaybeUninit<[u8; 16]>) {
        // SAFETY: the same contract.
        unsafe { bulk::store_block(dst, block) }
    }

    /// `Vmovdqa` is detected only where AVX is enabled.
    const MOVERS_NEED: Features = Features::NONE.with_if(Vmovdqa, HAS_AVX_CODE);

    #[inline(always)]
    unsafe fn offer_movers(job: &impl Job) -> bool {
        // SAFETY: the same contract.
        unsafe { bulk::offer_movers(job) }
    }
}

/// The result of a `setcc`.
///
/// # Safety
///
/// `flag` is 0 or 1.
#[inline(always)]
unsafe fn to_bool(flag: u8) -> bool {
    // SAFETY: those are the bits of a `bool`.
    unsafe { cast(flag) }
}
