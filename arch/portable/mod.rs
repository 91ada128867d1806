//! The back end that has no instructions of its own. It uses core's atomics, and leaves the widths
//! that core lacks to the lock.
//!
//! It serves every target without another back end, and the tools that can't see into assembly:
//! Miri and the sanitizers that check memory.

pub(crate) mod launder;
#[cfg(any(target_os = "linux", target_os = "android"))]
mod linux;
pub(crate) mod native;

use core::sync::atomic::{Ordering, fence};

use crate::arch::contract::*;

pub(crate) struct Backend;

impl Isa for Backend {
    const NAME: &str = "portable";
    const IN_ASSEMBLY: bool = false;

    #[inline(always)]
    fn fence(order: Ordering) {
        fence(order);
    }

    fn describe_fence(out: &mut Lowering, _: Ordering) {
        out.delegate("core");
    }
}

impl Detect for Backend {}

impl Bulk for Backend {}

/// Implements `Word` with core's atomics if the target has them at this width.
macro_rules! word {
    ($word:ty, $width:literal) => {
        #[cfg(all(target_has_atomic = "ptr", target_has_atomic = $width))]
        impl Word for $word {
            type Load<Cx: Context> = (Inline<Self::Peek>,);
            type Store<Cx: Context> = Self::Load<Cx>;
            type Cas<Cx: Context> = Self::Load<Cx>;
            type Rmw<Cx: Context> = Self::Load<Cx>;
            type Idle = (Inline<Pause>,);
            type Peek = native::Core;
        }
        #[cfg(not(all(target_has_atomic = "ptr", target_has_atomic = $width)))]
        no_instructions!($word);
    };
}

word!(u8, "8");
word!(u16, "16");
word!(u32, "32");
word!(u64, "64");
word!(Ptr, "ptr");

// Core has no atomic pair of pointers, and an integer would lose their provenance.
no_instructions!(u128, Pair);
