//! Sleeping until an atomic changes, and waking the threads that do.

use core::sync::atomic::Ordering::{self, SeqCst};
use core::time::Duration;

use crate::cpu::Token;
pub use crate::sync::waiting::WaitResult;
use crate::sync::waiting::{self, ONLY_SPINS, require_sleep, require_timeouts};
use crate::{Atomic, AtomicPrimitive, ordering};

impl<T: AtomicPrimitive, C: Token> Atomic<T, C> {
    /// Sleeps while the value has the bits of `old`, and returns the different value that it
    /// loaded. Only a notify makes it sure to look again, so follow each store with
    /// [`notify_one`](Self::notify_one) or [`notify_all`](Self::notify_all).
    ///
    /// It may spin or yield for some microseconds, and then sleeps with `futex` or `WaitOnAddress`.
    /// Systems other than Linux, Android and Windows need the `std` feature. With no OS it is
    /// [`spin_until`](Self::spin_until). A signal doesn't end the wait.
    ///
    /// ```
    /// # use asm_atomics::{AtomicU64, Ordering::{Acquire, Release}};
    /// let answer = AtomicU64::new(0);
    /// std::thread::scope(|scope| {
    ///     scope.spawn(|| {
    ///         answer.store(42, Release);
    ///         answer.notify_one();
    ///     });
    ///     assert_eq!(answer.wait(0, Acquire), 42);
    /// });
    /// ```
    ///
    /// # Panics
    ///
    /// If `order` is `Release` or `AcqRel`.
    #[inline]
    #[track_caller]
    pub fn wait(&self, old: T, order: Ordering) -> T {
        const { Self::require_sleep_or_no_os() };
        if ONLY_SPINS {
            return self.spin_until(order, |value| value.to_word() != old.to_word());
        }
        self.wait_for_change(old, order, None).unwrap_or(old)
    }

    /// A [`wait`](Self::wait) that returns `None` if the bits still match once `timeout` has passed
    /// on a monotonic clock. It never gives up early. It doesn't compile with no OS, or on
    /// `wasm32-unknown-unknown` without threads, where nothing can measure time.
    ///
    /// ```
    /// # use asm_atomics::{AtomicBool, Ordering::Acquire};
    /// # use core::time::Duration;
    /// let ready = AtomicBool::new(false);
    /// assert_eq!(ready.wait_timeout(false, Acquire, Duration::from_millis(1)), None);
    /// assert_eq!(ready.wait_timeout(true, Acquire, Duration::MAX), Some(false));
    /// ```
    ///
    /// # Panics
    ///
    /// If `order` is `Release` or `AcqRel`.
    #[inline]
    #[track_caller]
    #[must_use = "`None` means that the value has not changed"]
    pub fn wait_timeout(&self, old: T, order: Ordering, timeout: Duration) -> Option<T> {
        const { require_timeouts() };
        self.wait_for_change(old, order, Some(timeout))
    }

    /// Wakes one thread that sleeps on this address, if there is one. No wake-up is lost:
    /// after a store of any ordering, a thread that is starting to wait either sees the new value or
    /// counts as asleep. Where waiters expect different values, use [`notify_all`](Self::notify_all).
    ///
    /// It picks the thread that has slept longest. Linux puts real-time threads first, and counts from
    /// the last signal that a thread handled.
    ///
    /// With no waiter it is a `SeqCst` fence and two loads. On Linux and Android it never takes a lock,
    /// so a signal handler or the child of a `fork` may call it. On ELF systems and Windows it
    /// reaches the waiters of every copy of the library in the process. For other processes there is
    /// [`ipc::Event`](crate::ipc::Event). With no OS it does nothing. [`wait`](Self::wait) has an example.
    #[inline]
    pub fn notify_one(&self) {
        self.notify(1);
    }

    /// A [`notify_one`](Self::notify_one) that wakes every thread that sleeps on this address.
    ///
    /// ```
    /// # use asm_atomics::{AtomicBool, Ordering::{Acquire, Release}};
    /// let open = AtomicBool::new(false);
    /// std::thread::scope(|scope| {
    ///     for _ in 0..4 {
    ///         scope.spawn(|| assert!(open.wait(false, Acquire)));
    ///     }
    ///     open.store(true, Release);
    ///     open.notify_all();
    /// });
    /// ```
    #[inline]
    pub fn notify_all(&self) {
        self.notify(usize::MAX);
    }

    const fn require_sleep_or_no_os() {
        if !ONLY_SPINS {
            require_sleep();
        }
    }

    #[inline(always)]
    fn notify(&self, count: usize) {
        const { Self::require_sleep_or_no_os() };
        if !ONLY_SPINS {
            waiting::notify(self.as_ptr().addr(), count);
        }
    }

    #[inline(always)]
    #[track_caller]
    fn wait_for_change(&self, old: T, order: Ordering, timeout: Option<Duration>) -> Option<T> {
        let value = self.load(ordering::for_load(order));
        if value.to_word() != old.to_word() {
            Some(value)
        } else {
            self.sleep_until_changed(old, timeout)
        }
    }

    /// `SeqCst` serves for every ordering, so that there is one copy of this for each type.
    #[inline(never)]
    fn sleep_until_changed(&self, old: T, timeout: Option<Duration>) -> Option<T> {
        let changed = || Some(self.load(SeqCst)).filter(|value| value.to_word() != old.to_word());
        waiting::wait_for(self.as_ptr().addr(), timeout, changed)
    }
}

/// Compares the value at `ptr` with `expected` by a `SeqCst` load, and if the bits match, sleeps
/// until a notify or the timeout. To a notify those are one step. This is WebAssembly's
/// `memory.atomic.wait`: it sleeps once, and never wakes for no reason.
///
/// On Linux, no notify counts a thread while it runs a signal handler. Afterwards its wait starts over
/// with the comparison, so a notify that came with no store is missed.
///
/// It is woken by the same notifies as [`Atomic::wait`], and needs what [`Atomic::wait_timeout`] needs.
///
/// ```
/// use asm_atomics::raw::{self, WaitResult};
/// use core::time::Duration;
///
/// let mut word = 7_u32;
/// let ptr = &raw mut word;
/// // SAFETY: `ptr` is aligned, and nothing else uses `word`.
/// unsafe {
///     assert_eq!(raw::wait(ptr, 8, None), WaitResult::NotEqual);
///     assert_eq!(raw::wait(ptr, 7, Some(Duration::from_millis(1))), WaitResult::TimedOut);
/// }
/// ```
///
/// # Safety
///
/// See the [module](crate::raw#safety).
#[inline]
#[track_caller]
pub unsafe fn wait<T: AtomicPrimitive>(
    ptr: *const T,
    expected: T,
    timeout: Option<Duration>,
) -> WaitResult {
    const { require_timeouts() };
    // SAFETY: the same contract.
    let atomic = unsafe { crate::raw::at(ptr) };
    let unchanged = || atomic.load(SeqCst).to_word() == expected.to_word();
    waiting::wait_once(ptr.addr(), timeout, unchanged)
}

/// Wakes at most `count` of the threads that sleep on this address, and returns how
/// many. This is WebAssembly's `memory.atomic.notify`. It uses only the address, which may dangle.
///
/// It is otherwise like [`Atomic::notify_one`], except that with no OS it doesn't compile.
///
/// ```
/// use asm_atomics::{AtomicU32, raw};
///
/// let word = AtomicU32::new(0);
/// std::thread::scope(|scope| {
///     // SAFETY: `word` outlives the thread.
///     let waiter = scope.spawn(|| unsafe { raw::wait(word.as_ptr(), 0, None) });
///     while raw::notify(word.as_ptr(), 1) == 0 {
///         std::thread::yield_now();
///     }
///     assert_eq!(waiter.join().unwrap(), raw::WaitResult::Woken);
/// });
/// ```
#[inline]
pub fn notify<T>(ptr: *const T, count: usize) -> usize {
    const { require_sleep() };
    waiting::notify(ptr.addr(), count)
}
