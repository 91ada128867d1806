//! Spells an access with its suffixes: the ordering, the scope and the memory space, in that order.
//!
//! `asm!` takes only literal text, so each choice is a branch. Those on the scope are decided by
//! the context, and the others fold away wherever the optimiser knows the answer.

use core::sync::atomic::Ordering::{self, AcqRel, Relaxed, Release};

/// Expands `$then!(SCOPE, ...)` with the suffix of the scope of the context `$context`.
macro_rules! with_scope {
    ($context:ty, $then:ident!($($arguments:tt)*)) => {
        if const { matches!(<$context>::SCOPE, Scope::System) } {
            $then!(".sys", $($arguments)*)
        } else if const { matches!(<$context>::SCOPE, Scope::Device) } {
            $then!(".gpu", $($arguments)*)
        } else {
            $then!(".cta", $($arguments)*)
        }
    };
}

/// One `ld`, `st` or `atom` on `$ptr`, which is not on the stack. The text in brackets comes before
/// the instruction's name and after its suffixes, and finds the address in the register `address`.
/// After `unless` comes a condition under which shared memory is better left unnamed.
///
/// The `fence.sc` that starts a `SeqCst` operation is not here but in `entry.rs`, so that a family's
/// own loop has only one.
macro_rules! access {
    (ld, $order:expr, $($rest:tt)*) => {
        match $order {
            Ordering::Relaxed | Ordering::Release => in_space!("ld.relaxed", $($rest)*),
            _ => in_space!("ld.acquire", $($rest)*),
        }
    };
    (st, $order:expr, $($rest:tt)*) => {
        match $order {
            Ordering::Release => in_space!("st.release", $($rest)*),
            _ => in_space!("st.relaxed", $($rest)*),
        }
    };
    (atom $(unless $generic:expr)?, $order:expr, $($rest:tt)*) => {
        match $order {
            Ordering::Relaxed => in_space!("atom.relaxed" $(unless $generic)?, $($rest)*),
            Ordering::Release => in_space!("atom.release" $(unless $generic)?, $($rest)*),
            Ordering::AcqRel => in_space!("atom.acq_rel" $(unless $generic)?, $($rest)*),
            _ => in_space!("atom.acquire" $(unless $generic)?, $($rest)*),
        }
    };
}

/// The suffix that [`access`] gives to `name`, for `cpu::lowering`.
pub(super) fn semantics(name: &str, order: Ordering) -> &'static str {
    match (name, order) {
        (_, Relaxed) | ("ld", Release) => ".relaxed",
        ("st" | "atom", Release) => ".release",
        ("st", _) => ".relaxed",
        ("atom", AcqRel) => ".acq_rel",
        _ => ".acquire",
    }
}

macro_rules! in_space {
    ($name:literal $(unless $generic:expr)?, $context:ty, $ptr:ident, $($rest:tt)*) => {
        if super::space::is_global($ptr.cast()) {
            with_scope!($context, instruction!($name, ".global", "cvta.to.global", $ptr, $($rest)*))
        } else if $(!$generic &&)? super::space::is_shared($ptr.cast()) {
            with_scope!($context, instruction!($name, ".shared", "cvta.to.shared", $ptr, $($rest)*))
        } else {
            // Another block's shared memory, in a cluster.
            with_scope!($context, instruction!($name, "", "mov", $ptr, $($rest)*))
        }
    };
}

macro_rules! instruction {
    (
        $scope:literal, $name:literal, $space:literal, $convert:literal, $ptr:ident,
        [$before:expr, $after:expr], $($operands:tt)*
    ) => {
        core::arch::asm!(
            concat!("{{ .reg .u64 address; ", $convert, ".u64 address, {ptr}; ", $before),
            concat!($name, $scope, $space, $after, " }}"),
            ptr = in(reg64) $ptr,
            $($operands)*,
            options(nostack),
        )
    };
}
