//! When a loop that has lost a race stands aside, and for how long.

use core::hint::spin_loop;

use super::Word;
use super::features::Features;
use super::value::GOLDEN;

/// Stands aside when a word is saturated, so that the thread that is winning
/// keeps the cache line for a run of operations.
///
/// Waiting idles a core, which pays only if the others come back for the line in
/// less time than it takes to move. There are two signs of that, and neither needs
/// a clock or the distance between the cores:
///
/// - A streak of failures. A failed compare-exchange leaves this core with the line,
///   so a prompt retry fails only if another was already asking for it again.
/// - Two writes in quick succession. Distant cores keep the line long enough for a
///   retry to succeed, and so see no streaks. Instead, watch for the next write and
///   try at once: that fails only if one more write beat the line here.
///
/// Every wait is as long as the last and earns a whole streak of retries, so a
/// thread that has waited stands better than a newcomer.
#[derive(Default)]
pub(crate) struct Backoff {
    failures: u32,
}

/// With three, threads with 0 to 130 ns of other work between operations lose 7%.
const STREAK: u32 = 4;

/// Watching delays an operation, so a loop does it for only one value in this many.
const WATCH_ONE_IN: u32 = 8;

/// Steps of [`idle`]. A microcontroller's cores are slow, and close together.
const WAIT: u32 = if cfg!(target_os = "none") && usize::BITS < 64 { 64 } else { 4096 };
const WATCH: u32 = WAIT / 16;

impl Backoff {
    /// Counts a failure, and returns whether it waited.
    #[cold]
    #[inline(always)]
    pub(crate) fn wait(&mut self) -> bool {
        self.failures = self.failures.wrapping_add(1);
        let ends_streak = self.failures.is_multiple_of(STREAK);
        if ends_streak {
            idle(WAIT, |state| {
                if state.is_multiple_of(WAIT / 16) {
                    spin_loop();
                }
                true
            });
        }
        ends_streak
    }

    /// Starts the count for a loop whose first attempt on `ptr` has just failed.
    ///
    /// # Safety
    ///
    /// As for [`Word::guess`].
    #[cold]
    #[inline(always)]
    pub(super) unsafe fn after_failure<W: Word>(cpu: Features, ptr: *mut W) -> Self {
        // SAFETY: the same contract.
        let look = || unsafe { W::guess(cpu, ptr) };
        let seen = look();
        // The value stands in for a random number, which would need state.
        if seen.fold().wrapping_mul(GOLDEN) <= u32::MAX - u32::MAX / WATCH_ONE_IN {
            return Self { failures: 1 };
        }
        let was_quiet = idle(WATCH, |_| look() == seen);
        Self { failures: if was_quiet { 1 } else { STREAK - 1 } }
    }
}

/// Passes four cycles for each of `steps`, a power of two, unless `go_on` stops it first.
/// Returns whether it ran to the end.
///
/// `pause` takes from 10 to 140 cycles according to the CPU, so the time is kept by a
/// chain of multiplications, which is about as fast everywhere. It is a generator
/// whose low `n` bits repeat every 2^`n` steps. The compiler can't shorten that,
/// and it needs no call, which would cost an inline loop a stack frame.
#[inline(always)]
fn idle(steps: u32, go_on: impl Fn(u32) -> bool) -> bool {
    let mut state = 1_u32;
    while !state.is_multiple_of(steps) && go_on(state) {
        state = state.wrapping_mul(0x4D5).wrapping_add(1);
    }
    state.is_multiple_of(steps)
}
