//! RV32 and RV64 with the A extension. `words.rs` says which instructions serve which operation.
//!
//! The sequences are those of the psABI. It has two mappings for `SeqCst`, and the fence after our
//! `SeqCst` stores lets them share a location with code that uses either.

/// The one table of orderings. It calls `$asm!` with the suffixes for an AMO, an `lr` and an `sc`,
/// and then the other arguments.
macro_rules! with_ordering {
    ($order:expr, $asm:ident!($($argument:tt)*)) => {
        match $order {
            Ordering::Relaxed => $asm!("", "", "", $($argument)*),
            Ordering::Acquire => $asm!(".aq", ".aq", "", $($argument)*),
            Ordering::Release => $asm!(".rl", "", ".rl", $($argument)*),
            Ordering::AcqRel => $asm!(".aqrl", ".aq", ".rl", $($argument)*),
            _ => $asm!(".aqrl", ".aqrl", ".rl", $($argument)*),
        }
    };
}

/// Assembles `$text` with the extensions on, for this instruction only.
macro_rules! extended {
    ($($text:expr),*) => {
        concat!(".option push\n.option arch, +zabha, +zacas, +zawrs\n", $($text,)* "\n.option pop")
    };
}

cfg_if::cfg_if! {
    if #[cfg(target_arch = "riscv64")] {
        macro_rules! double_size { () => { "q" } }
        /// Calls `$row!` with each word from 32 bits to XLEN, and the suffix of its instructions.
        macro_rules! each_word {
            ($row:ident) => { $row!(u32, "w"); $row!(u64, "d"); $row!(Ptr, "d"); };
        }
    } else {
        macro_rules! double_size { () => { "d" } }
        macro_rules! each_word {
            ($row:ident) => { $row!(u32, "w"); $row!(Ptr, "w"); };
        }
        no_instructions!(u128);
    }
}

mod amo;
mod bulk;
mod detect;
pub(crate) mod isa_string;
#[cfg(any(target_os = "linux", target_os = "android"))]
mod linux;
mod lrsc;
mod masked;
mod plain;
#[cfg(all(target_os = "linux", target_arch = "riscv64"))]
mod rseq;
mod words;
mod zacas;

use core::arch::asm;
use core::sync::atomic::Ordering::{self, AcqRel, Acquire, Release, SeqCst};

use crate::arch::contract::*;

pub(crate) struct Backend;

impl Isa for Backend {
    const NAME: &str = if usize::BITS == 64 { "riscv64" } else { "riscv32" };

    const PAUSE: &str = "pause";

    #[inline(always)]
    fn fence(order: Ordering) {
        // SAFETY: a fence has no operands.
        unsafe {
            match order {
                Acquire => asm!("fence r, rw", options(nostack, preserves_flags)),
                Release => asm!("fence rw, w", options(nostack, preserves_flags)),
                AcqRel => asm!("fence.tso", options(nostack, preserves_flags)),
                _ => asm!("fence rw, rw", options(nostack, preserves_flags)),
            }
        }
    }

    fn describe_fence(out: &mut Lowering, order: Ordering) {
        out.push(&[match order {
            Acquire => "fence r,rw",
            Release => "fence rw,w",
            AcqRel => "fence.tso",
            _ => "fence rw,rw",
        }]);
    }
}

impl Bulk for Backend {
    #[inline(always)]
    unsafe fn offer_movers(job: &impl Job) -> bool {
        // SAFETY: the same contract.
        unsafe { job.try_with::<bulk::Registers>() }
    }
}

/// Goes before a load, after a store, and before an `amocas`, which has no release half when it
/// fails.
#[inline(always)]
fn fence_if_seq_cst(order: Ordering) {
    if order == SeqCst {
        Backend::fence(order);
    }
}

fn describe_fence_if_seq_cst(out: &mut Lowering, order: Ordering) {
    if order == SeqCst {
        Backend::describe_fence(out, order);
    }
}

/// The suffixes that `order` gives to an AMO, an `lr` and an `sc`.
fn suffixes(order: Ordering) -> (&'static str, &'static str, &'static str) {
    macro_rules! all {
        ($amo:literal, $lr:literal, $sc:literal,) => {
            ($amo, $lr, $sc)
        };
    }
    with_ordering!(order, all!())
}
