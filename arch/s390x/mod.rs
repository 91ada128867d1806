//! IBM Z, from the z10 on. It is big-endian. `words.rs` says which instructions serve which
//! operation.
//!
//! The only reordering that the architecture allows is of a load ahead of an earlier store. So every
//! load acquires and every store releases, and only a `SeqCst` store or fence needs more: a `bcr`
//! that serializes. An interlocked update needs none. The compilers do the same.

mod cs;
mod detect;
mod interlocked;
#[cfg(any(target_os = "linux", target_os = "android"))]
mod linux;
mod plain;
mod rotated;
mod words;

use core::arch::asm;
use core::sync::atomic::Ordering::{self, SeqCst};

use crate::arch::contract::*;

/// `bcr 14,0` leaves out the checkpoint that makes `bcr 15,0` slow. Before the z196 it does nothing.
#[cfg(built_for = "interlocked-access1")]
macro_rules! serialize {
    () => {
        "bcr 14,0"
    };
}
#[cfg(not(built_for = "interlocked-access1"))]
macro_rules! serialize {
    () => {
        "bcr 15,0"
    };
}

pub(crate) struct Backend;

impl Isa for Backend {
    const NAME: &str = "s390x";

    #[inline(always)]
    fn fence(order: Ordering) {
        // SAFETY: with register 0 as its target, `bcr` doesn't branch.
        unsafe {
            match order {
                SeqCst => asm!(serialize!(), options(nostack, preserves_flags)),
                _ => asm!("", options(nostack, preserves_flags)),
            }
        }
    }

    fn describe_fence(out: &mut Lowering, order: Ordering) {
        if order == SeqCst {
            out.push(&[serialize!()]);
        }
    }
}

impl Bulk for Backend {
    const UNALIGNED: bool = true;
}
