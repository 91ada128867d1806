//! How threads wait for each other: the lock, waiting on an address, and the event.
//!
//! These files name nothing outside this folder. All that they need is in [`Machine`] or is passed
//! to them, so `tests/loom` can run this same code on a model of the memory system and the kernel.

#[cfg_attr(not(futex), allow(dead_code, reason = "only Linux has the futex that it needs"))]
pub(crate) mod event;
pub(crate) mod lock;
#[cfg_attr(futex, allow(dead_code, reason = "Linux has no use for it"))]
pub(crate) mod queue;
pub(crate) mod records;

use core::sync::atomic::Ordering::{self, Relaxed};

/// How a sleep ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Slept {
    /// Another thread woke this one, and counted it.
    Woken,
    /// The whole timeout passed.
    TimedOut,
    /// Anything else, such as a signal, or a word that had already changed.
    Early,
}

/// An integer or a pointer that threads share.
pub(crate) trait Shared<T: Copy> {
    fn new(value: T) -> Self;

    fn load(&self, order: Ordering) -> T;

    fn store(&self, value: T, order: Ordering);

    /// A strong compare-exchange. Returns whether it stored `new`.
    fn replace(&self, old: T, new: T, order: Ordering) -> bool;

    /// Replaces the value by `f` of it unless `f` declines, and returns the value that it leaves.
    #[inline]
    fn update(&self, order: Ordering, f: impl Fn(T) -> Option<T>) -> T {
        loop {
            let old = self.load(Relaxed);
            let Some(new) = f(old) else { return old };
            if self.replace(old, new, order) {
                return new;
            }
        }
    }
}

/// What the protocols need from the CPU and the OS.
pub(crate) trait Machine: Sized {
    type U32: Shared<u32>;
    type Usize: Shared<usize>;
    type Ptr<T>: Shared<*mut T>;

    /// Whether a thread that can't get the lock may sleep. If not, it never calls `nap`.
    const SLEEPS: bool;

    /// Whether `rouse` works. If not, every nap has a timer.
    const ROUSES: bool;

    /// Whether a `usize` is too short to be a lock's whole version.
    const COUNTS_WRAPS: bool;

    /// The pauses between a thread's attempts on a lock, before it sleeps.
    const LOCK_PAUSES: &[u32];

    /// The pauses that follow those, for as long as each sees the lock change hands.
    const BUSY_PAUSES: &[u32] = &[];

    /// The pauses before each further optimistic read, before a reader takes the lock.
    const READ_PAUSES: &[u32];

    fn fence(order: Ordering);

    /// Keeps the compiler, but not the CPU, from moving a load before a store.
    fn compiler_fence();

    /// Passes time without touching memory. The unit is the machine's own.
    fn pause(length: u32);

    /// Calls `attempt` until it succeeds, on a machine that can't sleep.
    fn spin(attempt: impl FnMut() -> bool);

    /// Sleeps if `word` is 1, until a [`rouse`](Self::rouse) or for about `nanoseconds`.
    /// It may return at any time, and says whether its time ran out.
    fn nap(word: &Self::U32, nanoseconds: Option<u32>) -> bool;

    /// Ends the nap of one thread on `word`, or of all of them.
    fn rouse(word: &Self::U32, all: bool);
}
