//! How a back end learns the CPU's features. The system only fetches answers, and what their bits
//! and names mean is the back end's business.

use core::ffi::CStr;

use super::{Extension, Features};

/// The optional features of an instruction set. The defaults are for one that has none.
pub(crate) trait Detect {
    /// The optional features that the candidates may need. A feature comes after those that it
    /// builds on.
    const EXTENSIONS: &[Extension] = &[];

    /// Where [`detect`](Self::detect) can learn features. If the system has none of these, only
    /// `cpu::init` can add features.
    const SOURCES: &[Source] = &[];

    /// Whether the back end keeps its own copy of the word that holds the settled features, because it
    /// can read that in fewer instructions than a `static`.
    const COPIES_STATE: bool = false;

    /// The features that every core of this machine has. `ask` puts a question to the system.
    fn detect(_ask: impl Fn(Question) -> u64) -> Features {
        Features::NONE
    }

    /// Loads the copy of the executable or shared object that this call is inlined into. It is zero
    /// until something fills it in.
    fn read_state_copy() -> u32 {
        0
    }

    /// The address of that copy.
    fn state_copy() -> *mut u32 {
        core::ptr::null_mut()
    }
}

/// Where features can be learnt.
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "each back end and each system has its own")]
pub(crate) enum Source {
    /// An instruction that any program may run, so no system is needed.
    Instruction,
    /// The ELF auxiliary vector.
    Auxv,
    Hwprobe,
    Sysctl,
    ProcessorFeature,
}

/// A question for the system, about what every core has. The answer is zero where it is unknown.
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "each back end and each system has its own")]
pub(crate) enum Question {
    /// `AT_HWCAP`.
    Hwcap,
    /// `AT_HWCAP2`.
    Hwcap2,
    /// The value of a key of Linux's `riscv_hwprobe`.
    Hwprobe(i64),
    /// The integer `sysctl` of this name.
    Sysctl(&'static CStr),
    /// Windows' `IsProcessorFeaturePresent`.
    ProcessorFeature(u32),
}
