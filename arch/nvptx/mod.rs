//! NVIDIA GPUs, from sm_70 on. `words.rs` says which instructions serve which operation.
//!
//! The orderings follow NVIDIA's "PTX atomics ABI", so kernels in CUDA C++ may share the memory:
//!
//! | Operation | Up to `AcqRel` | `SeqCst` |
//! |---|---|---|
//! | load | `ld.relaxed`, `ld.acquire` | `fence.sc; ld.acquire` |
//! | store | `st.relaxed`, `st.release` | `fence.sc; st.relaxed` |
//! | read-modify-write | `atom` with that suffix | `fence.sc; atom.acquire` |
//! | fence | `fence.acq_rel`, or one-way from PTX 8.6 on sm_90 | `fence.sc` |
//!
//! Nothing uses `red`, even with no result, because a later acquire fence doesn't synchronise through
//! it. `ptxas` makes a reduction of an `atom` whose result is unused, wherever that is right.

#[macro_use]
mod suffixes;

mod atom;
mod combining;
mod entry;
mod float;
mod masked;
mod plain;
mod space;
mod warp;
mod words;

use core::arch::asm;
use core::sync::atomic::Ordering::{self, Acquire, Release, SeqCst};

use crate::arch::contract::*;

pub(crate) struct Backend;

/// PTX 6.3 has `activemask`, without which lanes can't combine, and `atom.add.f16`. For sm_70 and
/// sm_72, rustc writes an older version unless it is asked.
const HAS_PTX_63: bool = cfg!(any(target_feature = "sm_75", target_feature = "ptx63"));

const HAS_ONE_WAY_FENCES: bool = cfg!(all(target_feature = "sm_90", target_feature = "ptx86"));

impl Isa for Backend {
    const NAME: &str = "nvptx";
    const UNSUPPORTED: Option<&str> = Some(
        "a 128-bit atomic or a pair needs `-Ctarget-cpu=sm_90 -Ctarget-feature=+ptx84` or later, \
         because a GPU can't take a lock",
    );

    #[inline(always)]
    fn fence(order: Ordering) {
        Self::scoped_fence::<Auto>(order);
    }

    #[inline(always)]
    fn scoped_fence<Cx: Context>(order: Ordering) {
        macro_rules! fence {
            ($scope:literal, $semantics:literal) => {
                asm!(concat!("fence", $semantics, $scope, ";"), options(nostack))
            };
        }
        // SAFETY: a fence has no operands, and this build has each one that it uses.
        unsafe {
            match order {
                SeqCst => with_scope!(Cx, fence!(".sc")),
                Acquire if const { HAS_ONE_WAY_FENCES } => with_scope!(Cx, fence!(".acquire")),
                Release if const { HAS_ONE_WAY_FENCES } => with_scope!(Cx, fence!(".release")),
                _ => with_scope!(Cx, fence!(".acq_rel")),
            }
        }
    }

    fn describe_fence(out: &mut Lowering, order: Ordering) {
        out.push(&[match order {
            SeqCst => "fence.sc",
            Acquire if HAS_ONE_WAY_FENCES => "fence.acquire",
            Release if HAS_ONE_WAY_FENCES => "fence.release",
            _ => "fence.acq_rel",
        }]);
    }

    /// LLVM can't compile core's for this target.
    #[inline(always)]
    fn compiler_fence() {
        // SAFETY: the block is empty.
        unsafe { asm!("", options(nostack)) }
    }

    #[inline(always)]
    fn processor() -> Option<u32> {
        let multiprocessor;
        // SAFETY: it only reads a special register.
        unsafe { asm!("mov.u32 {}, %smid;", out(reg32) multiprocessor, options(nomem, nostack)) };
        Some(multiprocessor)
    }
}

impl Detect for Backend {}

impl Bulk for Backend {}
