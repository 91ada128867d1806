//! Waiting on an address. [`records`](super::protocol::records) explains the protocol.

use core::time::Duration;

use super::deadline::Deadline;
use super::linger::linger;
use super::protocol::Slept;
pub use super::protocol::records::WaitResult;
use super::sleepers;
use super::table::{Record, Table};
use crate::os::sleep::{SLEEP, Sleep};

/// Whether this build has no scheduler, so that a waiter can only spin.
pub(crate) const ONLY_SPINS: bool = matches!(SLEEP, Sleep::Never);

/// Stops the build, with a message, unless threads can sleep. Call it in a `const` block.
pub(crate) const fn require_sleep() {
    match SLEEP {
        Sleep::Works | Sleep::WithoutTimeouts => {}
        Sleep::NeedsStd => {
            panic!("to wait or notify on this OS, turn on the `std` feature of asm-atomics")
        }
        Sleep::Never => panic!(
            "this needs an OS; without one, asm-atomics has only `Atomic`'s `wait`, `notify_one` and `notify_all`"
        ),
    }
}

/// The same, unless a sleep can also time out.
pub(crate) const fn require_timeouts() {
    require_sleep();
    assert!(
        !matches!(SLEEP, Sleep::WithoutTimeouts),
        "a wait can't time out on this target, which has neither a clock nor threads"
    );
}

/// Wakes at most `count` waiters, and returns how many.
#[inline(always)]
pub(crate) fn notify(address: usize, count: usize) -> usize {
    let table = Table::get();
    if table.bucket(address).has_waiters() { wake(table, address, count) } else { 0 }
}

#[inline(never)]
fn wake(table: &'static Table, address: usize, count: usize) -> usize {
    table.bucket(address).wake(address, count, |record, count| sleepers::wake(table, record, count))
}

/// Sleeps once, for as long as `unchanged` is true.
#[inline]
pub(crate) fn wait_once(
    address: usize,
    timeout: Option<Duration>,
    unchanged: impl Fn() -> bool,
) -> WaitResult {
    if !unchanged() {
        return WaitResult::NotEqual;
    } else if timeout == Some(Duration::ZERO) {
        return WaitResult::TimedOut;
    }
    let (mut deadline, mut changed) = (Deadline::new(timeout), false);
    linger(address, deadline.exists(), || {
        changed = !unchanged();
        changed
    });
    if changed { WaitResult::NotEqual } else { sleep_on(address, &mut deadline, unchanged) }
}

/// Sleeps until `changed` gives a value, or gives none after the timeout.
#[inline]
pub(crate) fn wait_for<T>(
    address: usize,
    timeout: Option<Duration>,
    changed: impl Fn() -> Option<T>,
) -> Option<T> {
    if timeout == Some(Duration::ZERO) {
        return changed();
    }
    // The first value that differs is the result, even if the old one is back a moment later.
    let (mut deadline, mut found) = (Deadline::new(timeout), None);
    linger(address, deadline.exists(), || {
        found = changed();
        found.is_some()
    });
    while found.is_none() {
        let unchanged = || {
            found = changed();
            found.is_none()
        };
        match sleep_on(address, &mut deadline, unchanged) {
            WaitResult::NotEqual => {}
            WaitResult::Woken => found = changed(),
            WaitResult::TimedOut => return changed(),
        }
    }
    found
}

#[inline]
fn sleep_on(
    address: usize,
    deadline: &mut Deadline,
    mut unchanged: impl FnMut() -> bool,
) -> WaitResult {
    let table = Table::get();
    loop {
        if let Some(record) = join(table, address) {
            let outcome = record.wait(unchanged, |epoch| sleep_in(table, record, epoch, deadline));
            table.bucket(address).leave(record, outcome);
            return outcome;
        }
        // There is no memory for a record, so no notify can find this thread. It polls until there is.
        if !unchanged() {
            return WaitResult::NotEqual;
        } else if rest(table, deadline) == Slept::TimedOut {
            return WaitResult::TimedOut;
        }
    }
}

#[inline(never)]
fn join(table: &'static Table, address: usize) -> Option<&'static Record> {
    table.bucket(address).join(address, || table.new_record())
}

#[inline(never)]
fn sleep_in(table: &Table, record: &Record, epoch: u32, deadline: &mut Deadline) -> Slept {
    deadline.sleep(None, |timeout| sleepers::sleep(table, record, epoch, timeout))
}

/// Sleeps for a millisecond at most, on a record that nobody else knows.
#[cold]
#[inline(never)]
fn rest(table: &Table, deadline: &mut Deadline) -> Slept {
    // SAFETY: every field is an integer or a pointer.
    let record: Record = unsafe { core::mem::zeroed() };
    deadline.sleep(Some(1_000_000), |timeout| sleepers::sleep(table, &record, 0, timeout))
}
