//! The movers of the bulk operations.
//!
//! They keep elements whole by three rules of the Arm ARM's "Requirements for single-copy
//! atomicity", each of which holds for stores as it does for loads:
//!
//! - An `ldp` of two aligned general registers is two atomic accesses.
//! - A 128-bit vector that is aligned to 8 bytes is two atomic 8-byte accesses.
//! - An `ld1` accesses each of its lanes atomically, if that is aligned to its own size.

cfg_if::cfg_if! {
    if #[cfg(all(target_feature = "neon", not(any(soft_float, asm_atomics_kernel))))] {
        mod vectors;
        pub(super) use vectors::Vectors as Best;
    } else {
        mod registers;
        pub(super) use registers::Registers as Best;
    }
}
