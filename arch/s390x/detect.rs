//! The one optional feature, which the CPU reports itself.

use core::arch::asm;

use super::Backend;
use crate::arch::contract::*;

impl Detect for Backend {
    const EXTENSIONS: &[Extension] =
        &[Extension::new(Feature::Interlocked, cfg!(built_for = "interlocked-access1"))];
    const SOURCES: &[Source] = &[Source::Instruction];

    /// `stfle` needs no privilege and no operating system.
    fn detect(_: impl Fn(Question) -> u64) -> Features {
        const INTERLOCKED_ACCESS_1: u32 = 45;
        let mut facilities = 0_u64;
        // SAFETY: `r0` is one less than the number of doublewords that `stfle` may store.
        unsafe {
            asm!(
                "stfle 0({list})",
                list = in(reg_addr) &raw mut facilities,
                inout("r0") 0_u64 => _,
                options(nostack),
            );
        }
        // The manual numbers bits from the most significant.
        let present = facilities << INTERLOCKED_ACCESS_1 >> 63 != 0;
        Features::NONE.with_if(Feature::Interlocked, present)
    }
}
