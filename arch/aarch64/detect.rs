//! The optional features. The operating system says which of them every core has.
//!
//! The ID registers may trap, and describe only one core, so the library never reads them. A kernel
//! reads them itself and calls `cpu::init`.

use super::{Backend, state_copy};
use crate::arch::contract::Feature::{Lse, Lse2, Lse128};
use crate::arch::contract::Question::{self, Hwcap, Hwcap2, ProcessorFeature, Sysctl};
use crate::arch::contract::{Detect, Extension, Features, Source};

const HWCAP_ATOMICS: u64 = 1 << 8;
const HWCAP_USCAT: u64 = 1 << 25;
const HWCAP2_LSE128: u64 = 1 << 47;

const PF_ARM_V81_ATOMIC_INSTRUCTIONS_AVAILABLE: u32 = 34;
const PF_ARM_LSE2_AVAILABLE: u32 = 62;

impl Detect for Backend {
    const EXTENSIONS: &[Extension] = &[
        Extension::new(Lse, cfg!(target_feature = "lse")),
        Extension::new(Lse2, cfg!(any(built_for = "lse2", target_os = "macos"))).building_on(Lse),
        Extension::new(Lse128, cfg!(built_for = "lse128")).building_on(Lse2),
    ];

    const SOURCES: &[Source] = &[Source::Auxv, Source::Sysctl, Source::ProcessorFeature];

    /// These are the ELF systems that report features.
    const COPIES_STATE: bool = cfg!(all(
        any(
            target_os = "linux",
            target_os = "android",
            target_os = "freebsd",
            target_os = "openbsd"
        ),
        not(asm_atomics_kernel),
    ));

    /// Each system answers only its own questions, and gives zero for the others.
    fn detect(ask: impl Fn(Question) -> u64) -> Features {
        let hwcap = ask(Hwcap);
        let lse = hwcap & HWCAP_ATOMICS != 0
            || ask(Sysctl(c"hw.optional.arm.FEAT_LSE")) != 0
            // This is the name from before iOS 15.
            || ask(Sysctl(c"hw.optional.armv8_1_atomics")) != 0
            || ask(ProcessorFeature(PF_ARM_V81_ATOMIC_INSTRUCTIONS_AVAILABLE)) != 0;
        let lse2 = hwcap & HWCAP_USCAT != 0
            || ask(Sysctl(c"hw.optional.arm.FEAT_LSE2")) != 0
            || ask(ProcessorFeature(PF_ARM_LSE2_AVAILABLE)) != 0;
        // On an old kernel, asking for the second word sets `errno`, so ask only if it matters.
        let lse128 = lse2 && ask(Hwcap2) & HWCAP2_LSE128 != 0;
        Features::NONE.with_if(Lse, lse).with_if(Lse2, lse2).with_if(Lse128, lse128)
    }

    #[inline(always)]
    fn read_state_copy() -> u32 {
        state_copy::read()
    }

    #[inline(always)]
    fn state_copy() -> *mut u32 {
        state_copy::address()
    }
}
