//! All that depends on an instruction set: the [`contract`], and the back ends that implement it.
//! This file only picks the back end. `docs/architecture.md` explains how the layers fit together.

pub(crate) mod contract;
#[cfg(elf_loader)]
pub(crate) mod note;

/// Declares the parts of these back ends that every build has, whichever back end it picked.
macro_rules! parts_of {
    // Any program may decode a description of these two kinds of CPU.
    (aarch64) => { mod aarch64 { mod id_registers; } };
    (riscv) => { pub(crate) mod riscv { pub(crate) mod isa_string; } };
    // `hybrid` uses core's atomics.
    (portable) => { pub(crate) mod portable { pub(crate) mod native; } };
    ($($other:tt),+) => { $(parts_of!($other);)+ };
}

macro_rules! pick {
    (portable; $($other:tt),+) => {
        pub(crate) mod portable;
        pub(crate) use portable::{Backend, launder};
        parts_of!($($other),+);
    };
    ($name:ident; $($other:tt),+) => {
        pub(crate) mod $name;
        pub(crate) mod launder;
        pub(crate) use $name::Backend;
        parts_of!($($other),+);
    };
}

cfg_if::cfg_if! {
    if #[cfg(target_arch = "nvptx64")] {
        // The portable back end would be wrong here, because LLVM drops core's orderings.
        #[cfg(not(unstable_asm))]
        compile_error!("NVIDIA GPUs need unstable `asm!`: use a nightly Rust, or set RUSTC_BOOTSTRAP=1");
        #[cfg(all(unstable_asm, not(target_feature = "sm_70")))]
        compile_error!("GPUs before sm_70 have no memory orderings: pass -Ctarget-cpu=sm_70 or later");
        #[cfg(all(unstable_asm, target_feature = "sm_70"))]
        pick!(nvptx; aarch64, riscv, portable);
        // This keeps the error above from being followed by hundreds.
        #[cfg(not(all(unstable_asm, target_feature = "sm_70")))]
        pick!(portable; aarch64, riscv);
    } else if #[cfg(any(miri, asm_atomics_portable))] {
        pick!(portable; aarch64, riscv);
    } else if #[cfg(any(
        target_arch = "x86_64",
        all(target_arch = "x86", target_has_atomic = "64"),
    ))] {
        pick!(x86; aarch64, riscv, portable);
    } else if #[cfg(any(target_arch = "aarch64", target_arch = "arm64ec"))] {
        pick!(aarch64; riscv, portable);
    } else if #[cfg(all(
        any(target_arch = "riscv32", target_arch = "riscv64"),
        target_feature = "a",
        target_has_atomic = "ptr",
        target_endian = "little",
    ))] {
        pick!(riscv; aarch64, portable);
    } else if #[cfg(all(
        target_arch = "arm",
        target_has_atomic = "ptr",
        any(built_for = "v7", built_for = "v8m"),
    ))] {
        pick!(arm; aarch64, riscv, portable);
    } else if #[cfg(target_arch = "s390x")] {
        pick!(s390x; aarch64, riscv, portable);
    } else if #[cfg(all(target_arch = "powerpc64", stable_asm))] {
        pick!(powerpc64; aarch64, riscv, portable);
    } else {
        pick!(portable; aarch64, riscv);
    }
}
