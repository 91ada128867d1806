//! The back ends, and what they have in common.
//!
//! A back end implements [`Word`] for every width, and has these items:
//!
//! | Item | Meaning |
//! |---|---|
//! | `NAME` | what `cpu::backend` returns |
//! | `ISA`, `USABLE`, `STATIC` | the features it knows, can use on this target, and is compiled for |
//! | `TIERS` | the feature sets that `dispatch!` compiles its body for, best first |
//! | `DETECTS`, `detect` | whether this target has a way to ask the CPU, and its answer |
//! | `cached`, `refresh` | the inline copy of those features |
//! | `best`, `NEXT_BEST` | the features that an operation tests for before it runs inline, first and second |
//! | `describe`, `describe_fence` | the instructions of an operation, for `cpu::lowering` |
//! | `fence`, `load_bytes`, `store_bytes` | the operations that have no width |
//! | `Chunk` | the widest access that a byte copy may make |
//!
//! Orderings arrive here already checked, and a compare-exchange has one: the
//! union of the caller's two.

mod backoff;
mod bytes;
pub(crate) mod dispatch;
pub(crate) mod features;
pub(crate) mod lowering;
pub(crate) mod retry;
pub(crate) mod state;
pub(crate) mod value;

use core::sync::atomic::Ordering::{self, AcqRel, Acquire, Relaxed, Release};

use features::Features;
use value::{Rmw, SUB, Value};

cfg_if::cfg_if! {
    if #[cfg(any(miri, asm_atomics_portable))] {
        #[path = "portable/mod.rs"]
        pub(crate) mod backend;
        use backend::locked;
    } else if #[cfg(any(
        all(target_arch = "x86_64", target_pointer_width = "64"),
        all(target_arch = "x86", target_has_atomic = "64"),
    ))] {
        #[path = "x86/mod.rs"]
        pub(crate) mod backend;
        mod halves;
        #[path = "portable/locked.rs"]
        mod locked;
    } else if #[cfg(all(
        target_arch = "aarch64",
        target_pointer_width = "64",
        target_endian = "little",
    ))] {
        #[path = "aarch64/mod.rs"]
        pub(crate) mod backend;
    } else if #[cfg(all(
        any(target_arch = "riscv32", target_arch = "riscv64"),
        target_feature = "a",
        target_endian = "little",
    ))] {
        #[path = "riscv/mod.rs"]
        pub(crate) mod backend;
        mod halves;
        #[path = "portable/locked.rs"]
        mod locked;
    } else {
        #[path = "portable/mod.rs"]
        pub(crate) mod backend;
        use backend::locked;
    }
}

/// The atomic operations on one width. A back end supplies the first three,
/// and overrides the others where it has an instruction.
///
/// # Safety
///
/// For every method: `ptr` is aligned to the word's size and valid for atomic
/// access, and `cpu` holds only features that the process has settled on,
/// among them those of `LOCK_FREE_WITH` that it has.
#[allow(clippy::missing_safety_doc)]
pub(crate) trait Word: Value {
    /// The features without which this width takes a lock; `None` if it always does.
    const LOCK_FREE_WITH: Option<Features> = Some(Features::NONE);

    /// Whether [`cas`](Self::cas) has its verdict from the instruction, and needn't compare.
    const CAS_SETS_FLAG: bool = false;

    unsafe fn load(cpu: Features, ptr: *mut Self, order: Ordering) -> Self;

    unsafe fn store(cpu: Features, ptr: *mut Self, value: Self, order: Ordering);

    /// Returns the value found, and whether it was replaced.
    unsafe fn cas(
        cpu: Features,
        ptr: *mut Self,
        old: Self,
        new: Self,
        order: Ordering,
    ) -> (Self, bool);

    #[inline(always)]
    unsafe fn cas_weak(
        cpu: Features,
        ptr: *mut Self,
        old: Self,
        new: Self,
        order: Ordering,
    ) -> (Self, bool) {
        // SAFETY: the same contract.
        unsafe { Self::cas(cpu, ptr, old, new, order) }
    }

    /// [`cas`](Self::cas) for the library's own loops, where `old` was read from
    /// `ptr`. When it fails, it may return a later value than the one that it found.
    /// When it succeeds, a pointer must still have the provenance of the one replaced.
    #[inline(always)]
    unsafe fn attempt(
        cpu: Features,
        ptr: *mut Self,
        old: Self,
        new: Self,
        order: Ordering,
    ) -> (Self, bool) {
        // SAFETY: the same contract.
        unsafe { Self::cas(cpu, ptr, old, new, order) }
    }

    /// A cheap value for a compare-exchange to start from. It may be torn, and
    /// in return `cpu` may lack the features of `LOCK_FREE_WITH`.
    #[inline(always)]
    unsafe fn guess(cpu: Features, ptr: *mut Self) -> Self {
        // SAFETY: the same contract.
        unsafe { Self::load(cpu, ptr, Relaxed) }
    }

    /// Applies `OP` and returns the old value.
    #[inline(always)]
    unsafe fn rmw<const OP: Rmw>(
        cpu: Features,
        ptr: *mut Self,
        value: Self,
        order: Ordering,
    ) -> Self {
        // SAFETY: the same contract.
        unsafe { retry::rmw::<Self, OP>(cpu, ptr, value, order) }
    }

    /// Applies `OP`.
    #[inline(always)]
    unsafe fn modify<const OP: Rmw>(cpu: Features, ptr: *mut Self, value: Self, order: Ordering) {
        // SAFETY: the same contract.
        unsafe { Self::rmw::<OP>(cpu, ptr, value, order) };
    }

    /// Sets (`OR`), clears (`AND`) or toggles (`XOR`) a bit below the width, and returns the old bit.
    #[inline(always)]
    unsafe fn bit<const OP: Rmw>(cpu: Features, ptr: *mut Self, bit: u32, order: Ordering) -> bool {
        // SAFETY: the same contract.
        unsafe { Self::rmw::<OP>(cpu, ptr, Self::bit_operand::<OP>(bit), order) }.has_bit(bit)
    }

    /// Subtracts, and returns whether that left zero.
    #[inline(always)]
    unsafe fn sub_and_test(cpu: Features, ptr: *mut Self, value: Self, order: Ordering) -> bool {
        // SAFETY: the same contract.
        unsafe { Self::rmw::<SUB>(cpu, ptr, value, order) == value }
    }

    /// Idles. It may return at any time, and must once the word differs from `seen`.
    #[inline(always)]
    unsafe fn wait(_cpu: Features, _ptr: *mut Self, _seen: Self) {
        core::hint::spin_loop();
    }
}

/// What is left of a read-modify-write's ordering when it writes nothing.
#[inline(always)]
pub(crate) const fn load_part(order: Ordering) -> Ordering {
    match order {
        Release => Relaxed,
        AcqRel => Acquire,
        _ => order,
    }
}
