//! When a thread that has lost a race stands aside, and for how long.
//!
//! Waiting lets the thread that is winning keep the cache line for a run of operations. It also
//! idles a core, so it pays only if the others come back for the line sooner than it can move. A
//! loop has no clock and doesn't know how far apart the cores are, so it goes by two signs:
//!
//! - After its first failure it watches the word, and waits if it sees another write. The length of
//!   the watch is random, and each length is half as likely as the one that is half as long. So the
//!   chance of a wait is in proportion to how often the word is written, with no threshold that
//!   would have to suit the CPU.
//! - It waits after a second failure. The first one brought the line to this core, so a prompt
//!   retry fails only if another core was already asking for the line again.
//!
//! Neither sign is enough alone. Some CPUs keep a line long enough for every prompt retry to
//! succeed, and a watch misses a word whose value comes straight back.
//!
//! A wait earns several retries with no wait between them, so a thread that has waited beats one
//! that has just arrived, and the threads take turns.
//!
//! Every wait has a `pause` after its loop. A CPU that wrongly predicts the end of the loop runs
//! ahead to the next access to the word, and takes the cache line from the thread that is using it.
//! On Zen 5 that can make both threads three times slower. The `pause` holds the CPU back until it
//! has noticed its mistake, which one inside the loop does not.

use core::hint::spin_loop as pause;

use super::GOLDEN;

/// How a retry loop has fared so far.
#[derive(Clone, Copy)]
pub(crate) struct Backoff(pub(crate) u32);

/// Steps of [`delay`] in a wait. It is long beside the few moves of the line that each change of
/// turn costs. A microcontroller's cores are slow, and close together.
const WAIT: u32 = if cfg!(bare_metal) && usize::BITS < 64 { 64 } else { 4096 };

/// Steps of [`delay`] in the shortest watch. The longest is 16 times as long.
const WATCH: u32 = WAIT.div_ceil(512);

/// How many attempts a wait earns.
const ATTEMPTS: u32 = 4;

impl Backoff {
    pub(crate) const fn new() -> Self {
        Self(0)
    }

    /// Follows every failed compare-exchange. The caller must then load the word again.
    ///
    /// `look` reads the word and folds it to 32 bits. It must not write, and it may tear.
    #[inline(always)]
    #[must_use]
    pub(crate) fn after_failure(self, look: impl Fn() -> u32) -> Self {
        let (next, waits) = self.decide(look);
        if waits {
            delay(WAIT, |state| {
                if state.is_multiple_of(WAIT / 16) {
                    pause();
                }
                true
            });
            pause();
        }
        next
    }

    /// The state after one more failure, and whether to wait. The state is 0 at first, and then the
    /// number of failures that are left until the next wait.
    #[inline(always)]
    fn decide(self, look: impl Fn() -> u32) -> (Self, bool) {
        match self.0 {
            0 if stays_quiet(look) => (Self(1), false),
            0 | 1 => (Self(ATTEMPTS), true),
            left => (Self(left - 1), false),
        }
    }

    /// Follows every look that finds the library's lock taken, where threads can't sleep. The state
    /// here counts the looks, and each wait is twice the last, up to a limit.
    #[inline]
    #[must_use]
    pub(crate) fn while_locked(self) -> Self {
        (1..1 << self.0).for_each(|_| pause());
        pause(); // After the loop: see the top of this file.
        Self(u32::min(self.0 + 1, 6))
    }
}

/// Watches a word for 1, 2, 4, 8 or 16 times [`WATCH`], and returns whether it kept its value.
#[inline(always)]
fn stays_quiet(look: impl Fn() -> u32) -> bool {
    let seen = look();
    // A hash of the value stands in for a random number, which would need state.
    let coins = (seen.wrapping_mul(GOLDEN) >> 28) | 16;
    let lowest_set_bit = coins & coins.wrapping_neg();
    delay(WATCH * lowest_set_bit, |_| look() == seen)
}

/// Passes four cycles for each of `steps`, a power of two, unless `go_on` stops it first.
/// Returns whether it ran to the end.
///
/// `pause` takes from 10 to 140 cycles according to the CPU, so the time is kept by a chain of
/// multiplications, which is about as fast everywhere. The chain is a generator whose low `n` bits
/// repeat every 2^`n` steps, which the compiler can't shorten.
#[inline(always)]
pub(crate) fn delay(steps: u32, mut go_on: impl FnMut(u32) -> bool) -> bool {
    let mut state = 1_u32;
    while state & (steps - 1) != 0 && go_on(state) {
        state = state.wrapping_mul(0x4D5).wrapping_add(1);
    }
    state & (steps - 1) == 0
}

#[cfg(test)]
mod tests {
    use core::cell::Cell;

    use super::*;

    /// Which of a loop's first twelve failures start a wait, as a bit for each from the right.
    fn waits(look: impl Fn() -> u32) -> u32 {
        let mut backoff = Backoff::new();
        (0..12).fold(0, |all, failure| {
            let waits;
            (backoff, waits) = backoff.decide(&look);
            all | u32::from(waits) << failure
        })
    }

    /// A word that holds `value` until it has been read `looks` times.
    fn written_after(looks: u32, value: u32) -> impl Fn() -> u32 {
        let done = Cell::new(0);
        move || if done.replace(done.get() + 1) < looks { value } else { !value }
    }

    #[test]
    fn a_quiet_word_is_retried_at_once_and_a_busy_one_is_not() {
        assert_eq!(waits(|| 7), 0b0010_0010_0010);
        assert_eq!(waits(written_after(1, 7)), 0b0001_0001_0001);
    }

    #[test]
    fn the_chance_of_a_wait_follows_the_rate_of_writes() {
        // The values of a count, and of a sum of doubles, whose low bits are all zero.
        for stride in [1, 1 << 12] {
            for (gap, expected) in [(1, 128), (2, 64), (4, 32), (8, 16), (16, 8), (32, 0)] {
                let busy = |&i: &u32| !stays_quiet(written_after(gap * WATCH - 1, i * stride));
                let waits = (0..128).filter(busy).count();
                assert!(waits.abs_diff(expected) <= expected / 4, "{waits} waits at {gap}");
            }
        }
    }
}
