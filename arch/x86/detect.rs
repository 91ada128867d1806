//! The optional features. `cpuid.rs` asks the CPU for them.

use super::{Backend, HAS_AVX_CODE, HAS_CPUID, IS_64_BIT};
use crate::arch::contract::Feature::{Cmpxchg16b, Vmovdqa};
use crate::arch::contract::*;

impl Detect for Backend {
    const EXTENSIONS: &[Extension] = &[
        Extension {
            usable: IS_64_BIT,
            ..Extension::new(Cmpxchg16b, cfg!(target_feature = "cmpxchg16b"))
        },
        // A build for AVX is taken to be for a vendor that promises an atomic `vmovdqa`.
        Extension {
            usable: HAS_AVX_CODE,
            ..Extension::new(Vmovdqa, cfg!(target_feature = "avx")).building_on(Cmpxchg16b)
        },
    ];

    const SOURCES: &[Source] = if HAS_CPUID { &[Source::Instruction] } else { &[] };

    #[cfg(target_arch = "x86_64")]
    fn detect(_: impl Fn(Question) -> u64) -> Features {
        super::cpuid::features()
    }
}
