//! The copy of the settled features that the inline test reads, on ELF systems.
//!
//! Position-independent code reaches another crate's `static` through the GOT, which would add a
//! fourth instruction to every operation. So each executable or shared object gets a hidden copy of
//! its own, in a COMDAT group that the linker folds into one. A copy that is still zero does no
//! harm: the operation treats that as first use, and fills it in.
//!
//! A program may share the code that fills it in with a Rust `dylib`, so that code is told which copy
//! was read. Each copy starts a page, which makes one `adrp` its whole address.

use core::arch::asm;

use crate::arch::contract::Register;

/// The copy is named for the release, because another release in the same program may number its
/// bits differently.
macro_rules! symbol {
    () => {
        concat!(
            "asm_atomics.state.",
            env!("CARGO_PKG_VERSION_MAJOR"),
            ".",
            env!("CARGO_PKG_VERSION_MINOR"),
            ".",
            env!("CARGO_PKG_VERSION_PATCH"),
        )
    };
}

/// The address of the copy, from a block with these further options.
macro_rules! address {
    ($($option:ident),*) => {{
        let address: Register;
        // SAFETY: this defines four zero bytes, once in each object file, and forms an address.
        unsafe {
            asm!(
                concat!(".ifndef ", symbol!()),
                concat!(".pushsection .bss.", symbol!(), ", \"awG\", @nobits, ", symbol!(), ", comdat"),
                concat!(".weak ", symbol!()),
                concat!(".hidden ", symbol!()),
                ".balign 4096",
                concat!(symbol!(), " = ."),
                ".zero 4",
                ".popsection",
                ".endif",
                concat!("adrp {address}, ", symbol!()),
                address = out(reg) address,
                options($($option,)* nomem, nostack, preserves_flags),
            );
        }
        address
    }};
}

#[inline(always)]
pub(super) fn read() -> u32 {
    // It is a pure block of its own so that it can be hoisted out of a loop.
    let address = address!(pure);
    let state;
    // SAFETY: this is an atomic load of the copy. Any value that it has had will do.
    unsafe {
        asm!(
            "ldr {state:w}, [{address}]",
            address = in(reg) address,
            state = lateout(reg) state,
            options(pure, readonly, nostack, preserves_flags),
        );
    }
    state
}

/// It is not pure, or the compiler would keep the address above in a register for the cold path.
#[inline(always)]
pub(super) fn address() -> *mut u32 {
    address!() as *mut u32
}
