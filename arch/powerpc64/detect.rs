//! The optional features, which the system reports in the auxiliary vector.

use super::Backend;
use crate::arch::contract::Feature::{Partword, Quadword};
use crate::arch::contract::*;

impl Detect for Backend {
    const EXTENSIONS: &[Extension] = &[
        Extension::new(Partword, cfg!(built_for = "partword-atomics")),
        Extension::new(Quadword, cfg!(built_for = "quadword-atomics")).building_on(Partword),
    ];
    const SOURCES: &[Source] = &[Source::Auxv];

    /// Both features came with version 2.07 of the ISA, in POWER8. A system need not report the
    /// earlier versions that a CPU includes, so any of the later ones counts too.
    fn detect(ask: impl Fn(Question) -> u64) -> Features {
        const ARCH_2_07: u64 = 0x8000_0000;
        const ARCH_3_00: u64 = 0x0080_0000;
        const ARCH_3_1: u64 = 0x0004_0000;
        let present = ask(Question::Hwcap2) & (ARCH_2_07 | ARCH_3_00 | ARCH_3_1) != 0;
        Features::NONE.with_if(Partword, present).with_if(Quadword, present)
    }
}
