//! 32-bit Arm: ARMv7 and later in Arm or Thumb state, and the M-profile chips that have exclusives.
//! `words.rs` says which instructions serve which operation.
//!
//! The sequences are LLVM's. A build for ARMv7 puts `dmb` around plain accesses, and a build
//! for ARMv8 uses the acquire and release forms. The two don't mix for `SeqCst`, because ARMv7's
//! load has no barrier in front to wait for an ARMv8 `stl`. So the choice follows the build, as
//! core's does, and nothing is detected at run time.
//!
//! Every block must assemble in both states. The assembler accepts `it` in Arm state, and emits
//! nothing for it there.

cfg_if::cfg_if! {
    if #[cfg(any(built_for = "v8", built_for = "v8m"))] {
        /// Whether the accesses themselves can acquire and release.
        const ORDERED_ACCESSES: bool = true;

        /// The one table of orderings. It calls `$asm!` with the third letters of the load's and
        /// the store's names first: `ldr` or `lda`, and `str` or `stl`.
        macro_rules! with_ordering {
            ($order:expr, $asm:ident!($($argument:tt)*)) => {
                match $order {
                    Ordering::Relaxed => $asm!("r", "r", $($argument)*),
                    Ordering::Acquire => $asm!("a", "r", $($argument)*),
                    Ordering::Release => $asm!("r", "l", $($argument)*),
                    _ => $asm!("a", "l", $($argument)*),
                }
            };
        }
    } else {
        const ORDERED_ACCESSES: bool = false;

        /// Here [`before`] and [`after`] supply all the order.
        macro_rules! with_ordering {
            ($order:expr, $asm:ident!($($argument:tt)*)) => {{
                let _: Ordering = $order;
                $asm!("r", "r", $($argument)*)
            }};
        }
    }
}

/// Calls `$row!` with each word that fits a register, and the suffix for its size.
macro_rules! each_word {
    ($row:ident) => {
        $row!(u8, "b");
        $row!(u16, "h");
        $row!(u32, "");
        $row!(Ptr, "");
    };
}

mod exclusive;
#[cfg(not(built_for = "mclass"))]
mod exclusive_wide;
#[cfg(any(target_os = "linux", target_os = "android"))]
mod linux;
mod plain;
mod words;

use core::sync::atomic::Ordering::{self, AcqRel, Acquire, Release, SeqCst};

use crate::arch::contract::*;

pub(crate) struct Backend;

impl Isa for Backend {
    const NAME: &str = "arm";
    const PAUSE: &str = "yield";

    /// The compiler writes the `dmb`. Its assembler refuses one where `+v7` or `+v8` was added to an
    /// older target, as it is for `armeb-unknown-linux-gnueabi`.
    #[inline(always)]
    fn fence(_: Ordering) {
        core::sync::atomic::fence(SeqCst);
    }

    fn describe_fence(out: &mut Lowering, _: Ordering) {
        // The M profile has only the barrier for the whole system.
        out.push(&[if cfg!(built_for = "mclass") { "dmb sy" } else { "dmb ish" }]);
    }
}

impl Detect for Backend {}

impl Bulk for Backend {}

/// Whether ARMv7 needs a barrier before `step`.
#[inline(always)]
const fn fences_before(step: Step, order: Ordering) -> bool {
    !ORDERED_ACCESSES && !matches!(step, Step::Load) && matches!(order, Release | AcqRel | SeqCst)
}

/// Whether ARMv7 needs a barrier after an access. A `SeqCst` store has one too, and that is what
/// keeps a later `SeqCst` load behind it.
#[inline(always)]
const fn fences_after(order: Ordering) -> bool {
    !ORDERED_ACCESSES && matches!(order, Acquire | AcqRel | SeqCst)
}

/// Comes before every operation that may write.
#[inline(always)]
fn before(order: Ordering) {
    if fences_before(Step::Store, order) {
        Backend::fence(order);
    }
}

/// Comes after every operation.
#[inline(always)]
fn after(order: Ordering) {
    if fences_after(order) {
        Backend::fence(order);
    }
}

/// Describes `step`, with its barriers. It loads, stores or does both, with instructions whose
/// names end in `ending`.
fn describe(out: &mut Lowering, step: Step, order: Ordering, ending: [&str; 2]) {
    macro_rules! both {
        ($a:literal, $l:literal,) => {
            ($a, $l)
        };
    }
    let (a, l) = with_ordering!(order, both!());
    let [exclusive, size] = ending;
    if step == Step::Idle {
        out.push(&["ldrex", size]).push(&["wfe"]);
        return;
    }
    if fences_before(step, order) {
        Backend::describe_fence(out, order);
    }
    if step == Step::Load || !exclusive.is_empty() {
        out.push(&["ld", a, exclusive, size]);
    }
    if step != Step::Load {
        out.push(&["st", l, exclusive, size]);
        if !exclusive.is_empty() {
            out.loops();
        }
    }
    if fences_after(order) {
        Backend::describe_fence(out, order);
    }
}
