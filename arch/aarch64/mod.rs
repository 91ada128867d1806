//! AArch64, in either byte order and with pointers of either size, and Windows' Arm64EC. `words.rs`
//! says which instructions serve which operation.
//!
//! The sequences are those of Arm's atomics ABI. Any of them may therefore share a location with
//! any other, and with a compiler's.

/// The one table of orderings. It calls `$asm!` with the letters for acquire and for release, and
/// then the other arguments.
macro_rules! with_ordering {
    ($order:expr, $asm:ident!($($argument:tt)*)) => {
        match $order {
            Ordering::Relaxed => $asm!("", "", $($argument)*),
            Ordering::Acquire => $asm!("a", "", $($argument)*),
            Ordering::Release => $asm!("", "l", $($argument)*),
            _ => $asm!("a", "l", $($argument)*),
        }
    };
}

/// Calls `$row!` with each word that fits a register, the suffix of its instructions, and
/// the letter of its register.
macro_rules! each_word {
    ($row:ident) => {
        $row!(u8, "b", "w");
        $row!(u16, "h", "w");
        $row!(u32, "", "w");
        $row!(u64, "", "x");
        #[cfg(short_pointers)]
        $row!(Ptr, "", "w");
        #[cfg(not(short_pointers))]
        $row!(Ptr, "", "x");
    };
}

/// Turns the extension `$name` on for the instruction that the pieces `$text` spell. The assembler
/// has no stack of extensions, so afterwards each one that the build isn't for is turned off again.
macro_rules! with_extension {
    ($name:literal, $($text:expr),*) => {
        concat!(".arch_extension ", $name, "\n", $($text,)* restore_extensions!())
    };
}

cfg_if::cfg_if! {
    if #[cfg(not(target_feature = "lse"))] {
        macro_rules! restore_extensions { () => { "\n.arch_extension nolse128\n.arch_extension nolse" } }
    } else if #[cfg(not(built_for = "lse128"))] {
        macro_rules! restore_extensions { () => { "\n.arch_extension nolse128" } }
    } else {
        macro_rules! restore_extensions { () => { "" } }
    }
}

mod bulk;
mod detect;
mod id_registers;
#[cfg(any(target_os = "linux", target_os = "android"))]
mod linux;
mod llsc;
mod llsc_wide;
mod lse;
mod lse_wide;
mod plain;
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
mod rseq;
mod state_copy;
mod words;

use core::arch::asm;
use core::sync::atomic::Ordering::{self, Acquire, SeqCst};

use crate::arch::contract::*;

pub(crate) struct Backend;

impl Isa for Backend {
    const NAME: &str = "aarch64";

    /// These are the targets on which rustc turns on `outline-atomics`.
    const CORE_CALLS_HELPERS: bool = cfg!(all(
        target_os = "linux",
        any(target_env = "gnu", target_env = "musl"),
        not(target_feature = "lse"),
    ));

    #[inline(always)]
    fn fence(order: Ordering) {
        // SAFETY: a barrier has no operands.
        unsafe {
            match order {
                Acquire => asm!("dmb ishld", options(nostack, preserves_flags)),
                _ => asm!("dmb ish", options(nostack, preserves_flags)),
            }
        }
    }

    fn describe_fence(out: &mut Lowering, order: Ordering) {
        out.push(&[if order == Acquire { "dmb ishld" } else { "dmb ish" }]);
    }
}

impl Bulk for Backend {
    /// On bare metal a misaligned access faults until the MMU is on, which is why Rust's own
    /// targets for it have `strict-align`.
    const UNALIGNED: bool = !cfg!(target_os = "none");
    const FAULTS_HALFWAY: bool = true;

    #[inline(always)]
    unsafe fn offer_movers(job: &impl Job) -> bool {
        // SAFETY: the same contract.
        unsafe { job.try_with::<bulk::Best>() }
    }
}

/// The letters that `order` adds to an instruction for acquire and for release.
fn letters(order: Ordering) -> (&'static str, &'static str) {
    macro_rules! both {
        ($a:literal, $l:literal,) => {
            ($a, $l)
        };
    }
    with_ordering!(order, both!())
}

/// MSVC's `SeqCst` loads are not `ldar`, so a store-release alone doesn't order them. There a fence
/// follows every `SeqCst` write that is not an LSE instruction.
const FENCES_AFTER_WRITES: bool = cfg!(target_env = "msvc");

#[inline(always)]
fn trailing_fence(order: Ordering) {
    if FENCES_AFTER_WRITES && order == SeqCst {
        Backend::fence(order);
    }
}

fn describe_trailing_fence(out: &mut Lowering, order: Ordering) {
    if FENCES_AFTER_WRITES && order == SeqCst {
        Backend::describe_fence(out, order);
    }
}
