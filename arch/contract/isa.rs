//! The part of a back end that doesn't depend on a width.

use core::mem::MaybeUninit;
use core::sync::atomic::Ordering;

use super::{Context, Lowering};

/// An instruction set. Each back end implements this for a type named `Backend`.
pub(crate) trait Isa: 'static {
    /// What `cpu::backend` returns.
    const NAME: &str;

    /// Whether every access to a word is in `asm!`, and so may read bytes that Rust holds to be
    /// undefined. Only the portable back end says no.
    const IN_ASSEMBLY: bool = true;

    /// Whether core's swap, compare-exchange, add and bitwise operations call a helper function in
    /// this build. `hybrid` then uses ours, which are inline.
    const CORE_CALLS_HELPERS: bool = false;

    /// Whether a loop around a closure waits after losing a race, and then loads the word again. If
    /// not, it goes on at once with [`cas_in_turn`](super::Candidate::cas_in_turn). A GPU has too many
    /// threads for waiting to help.
    const BACKS_OFF: bool = !cfg!(gpu);

    /// The compile error for a width that has no instruction, where it can't take the lock. A GPU
    /// can't: each module there has its own statics, and the lanes of a warp may deadlock on a lock.
    const UNSUPPORTED: Option<&str> = if cfg!(gpu) {
        Some(
            "this GPU has no instruction for a 128-bit atomic or a pair, and a GPU can't take a lock",
        )
    } else {
        None
    };

    /// The name of the instruction that `core::hint::spin_loop` becomes, for `cpu::lowering`.
    const PAUSE: &str = "";

    /// A memory barrier. The ordering is never `Relaxed`.
    fn fence(order: Ordering);

    /// A barrier that need only order memory among the threads of `Cx`'s scope.
    #[inline(always)]
    fn scoped_fence<Cx: Context>(order: Ordering) {
        Self::fence(order);
    }

    /// Keeps the compiler from moving any memory access across it, with no instruction.
    #[inline(always)]
    fn compiler_fence() {
        core::sync::atomic::compiler_fence(Ordering::SeqCst);
    }

    /// Adds the instructions of [`fence`](Self::fence) to `out`.
    fn describe_fence(out: &mut Lowering, order: Ordering);

    /// An address on this thread's stack. The default takes that of a local, which gives its caller a
    /// frame and keeps it from ending in a jump.
    #[inline(always)]
    fn stack_address() -> usize {
        let marker = MaybeUninit::<u8>::uninit();
        marker.as_ptr().addr()
    }

    /// The number of the processor that runs this thread, on a GPU. It spreads the adds to a counter,
    /// which a CPU does by the address of the thread's stack.
    #[inline(always)]
    fn processor() -> Option<u32> {
        None
    }
}
