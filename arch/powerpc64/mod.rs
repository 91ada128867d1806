//! 64-bit POWER, in either byte order. `words.rs` says which instructions serve which operation.
//!
//! The orderings are the compilers' "leading sync" mapping, and every access to a location must
//! follow the same one:
//!
//! | Ordering | Before | After a load | After an update |
//! |---|---|---|---|
//! | `Acquire` | | compare, branch, `isync` | `lwsync` |
//! | `Release` | `lwsync` | | |
//! | `SeqCst` | `sync` | compare, branch, `isync` | `lwsync` |
//!
//! `preserves_flags` says nothing here about the condition register or the carry, so each block
//! names the fields that it changes. An address is never in `r0`, which would mean zero there.

/// Follows an acquiring load into `$register`. The branch depends on the value and goes nowhere,
/// and `isync` holds back everything after it until the branch is resolved.
macro_rules! depend_on {
    ($register:literal) => {
        concat!("cmpd 7, ", $register, ", ", $register, "\n bne- 7, 2f\n 2: isync")
    };
}

mod detect;
#[cfg(any(target_os = "linux", target_os = "android"))]
mod linux;
mod masked;
mod plain;
mod quadword;
mod reserved;
mod words;

use core::arch::asm;
use core::sync::atomic::Ordering::{self, AcqRel, Acquire, Relaxed, Release, SeqCst};

use crate::arch::contract::*;

pub(crate) struct Backend;

impl Isa for Backend {
    const NAME: &str = "powerpc64";

    #[inline(always)]
    fn fence(order: Ordering) {
        // SAFETY: a barrier has no operands.
        unsafe {
            match order {
                SeqCst => asm!("sync", options(nostack, preserves_flags)),
                _ => asm!("lwsync", options(nostack, preserves_flags)),
            }
        }
    }

    /// LLVM turns core's into a full `sync` on POWER.
    #[inline(always)]
    fn compiler_fence() {
        // SAFETY: the block is empty.
        unsafe { asm!("", options(nostack, preserves_flags)) }
    }

    fn describe_fence(out: &mut Lowering, order: Ordering) {
        out.push(&[if order == SeqCst { "sync" } else { "lwsync" }]);
    }
}

impl Bulk for Backend {
    /// Before POWER8, many misaligned accesses trap into the kernel.
    const UNALIGNED: bool = cfg!(built_for = "partword-atomics");
    /// The ISA lets a misaligned store be "partially executed".
    const FAULTS_HALFWAY: bool = Self::UNALIGNED;
}

/// Comes before every operation. A compare-exchange has it before its load, so that one which fails
/// is still a `SeqCst` load.
#[inline(always)]
fn before(order: Ordering) {
    if matches!(order, Release | AcqRel | SeqCst) {
        Backend::fence(order);
    }
}

/// Comes after every compare-exchange and read-modify-write.
#[inline(always)]
fn after_update(order: Ordering) {
    if matches!(order, Acquire | AcqRel | SeqCst) {
        Backend::fence(Acquire);
    }
}

/// Describes a load or a store with its barriers.
fn describe_access(out: &mut Lowering, step: Step, order: Ordering, load: &str, store: &str) {
    if matches!(order, Release | SeqCst) {
        Backend::describe_fence(out, order);
    }
    match step {
        Step::Load => out.push(&[load]).push(&[if order == Relaxed { "" } else { "isync" }]),
        _ => out.push(&[store]),
    };
}

/// Describes a reservation loop with its barriers. `size` is the letter in its instructions.
fn describe_loop(out: &mut Lowering, order: Ordering, size: &str) {
    if matches!(order, Release | AcqRel | SeqCst) {
        Backend::describe_fence(out, order);
    }
    out.push(&["l", size, "arx"]).push(&["st", size, "cx."]).loops();
    if matches!(order, Acquire | AcqRel | SeqCst) {
        Backend::describe_fence(out, Acquire);
    }
}
