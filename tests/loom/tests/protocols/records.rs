//! No wake-up is lost, misdirected or miscounted, even if a thread stops for ever.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use loom::sync::atomic::AtomicU32;
use loom::thread::JoinHandle;

use crate::model::*;
use crate::protocol::Shared;
use crate::protocol::records::WaitResult::{self, NotEqual, TimedOut, Woken};
use crate::protocol::records::{Bucket, FULL, Record};

const SOURCE: &str = include_str!("../../../../src/sync/protocol/records.rs");

const FOR_EVER: bool = false;
const SOON: bool = true;
const ALL: usize = usize::MAX;

/// Two words whose addresses share a bucket. Its list starts with one record.
struct Words {
    waiters: Futex,
    records: [Record<Model<REAL>, ()>; 4],
    allocated: Cell<usize>,
    words: [AtomicU32; 2],
}

impl Words {
    fn new() -> Rc<Self> {
        let records = std::array::from_fn(|_| {
            let (next, address) = (Link::with_turnstile(), Word::with_turnstile());
            let [pins, waiters, epoch, balance] = Default::default();
            Record { next, address, pins, waiters, epoch, balance, sleepers: () }
        });
        let (waiters, words) = Default::default();
        Rc::new(Self { waiters, records, allocated: Cell::new(1), words })
    }

    fn bucket(&self) -> Bucket<'_, Model<REAL>, ()> {
        Bucket { waiters: &self.waiters, first: &self.records[0] }
    }

    /// Waits while the word is zero. The weakest load must do.
    fn wait(&self, address: usize, times_out: bool) -> WaitResult {
        let allocate = || self.records.get(self.allocated.replace(self.allocated.get() + 1));
        let record = self.bucket().join(address, allocate).unwrap();
        let unchanged = || self.words[address].load(Relaxed) == 0;
        let outcome = record.wait(unchanged, |epoch| record.epoch.sleep(epoch, times_out));
        self.bucket().leave(record, outcome);
        outcome
    }

    fn notify(&self, address: usize, count: usize) -> usize {
        let wake = |record: &Record<Model<REAL>, ()>, count| Futex::wake(&record.epoch, count);
        if self.bucket().has_waiters() { self.bucket().wake(address, count, wake) } else { 0 }
    }

    fn publish(&self, address: usize, count: usize) -> usize {
        self.words[address].store(1, Relaxed);
        self.notify(address, count)
    }
}

impl Drop for Words {
    fn drop(&mut self) {
        let counts =
            self.records.iter().flat_map(|record| [&record.pins, &record.waiters, &record.balance]);
        assert!(
            counts.chain([&self.waiters]).all(|count| count.load(Relaxed) == 0),
            "a count leaked"
        );
    }
}

fn waiter(words: &Rc<Words>, address: usize, times_out: bool) -> JoinHandle<WaitResult> {
    spawn(words, move |words| words.wait(address, times_out))
}

fn count_woken<const N: usize>(waiters: [JoinHandle<WaitResult>; N]) -> usize {
    waiters.map(|waiter| waiter.join().unwrap()).iter().filter(|&&end| end == Woken).count()
}

/// The runs are then only those of the two waiters against each other.
fn publish_once_asleep(words: &Words) -> usize {
    until_asleep(2);
    loom::skip_branch();
    words.publish(0, ALL)
}

#[test]
fn a_waiter_sees_the_store_or_the_notify() {
    let woken = with_preemptions(3, || {
        let words = Words::new();
        let waiter = waiter(&words, 0, FOR_EVER);
        let woken = words.publish(0, 1);
        assert_eq!(waiter.join().unwrap(), [NotEqual, Woken][woken]);
        woken
    });
    assert_eq!(woken, [0, 1]);
}

#[test]
fn a_woken_waiter_sees_the_store() {
    with_preemptions(3, || {
        let words = Words::new();
        let notifier = spawn(&words, |words| words.publish(0, 1));
        words.wait(0, FOR_EVER);
        assert_eq!(words.words[0].load(Relaxed), 1);
        notifier.join().unwrap();
    });
}

#[test]
fn a_waiter_reports_a_wake_up_exactly_if_it_was_counted() {
    let woken = with_preemptions(3, || {
        let words = Words::new();
        let waiter = waiter(&words, 0, SOON);
        let woken = words.notify(0, 1);
        assert_eq!(waiter.join().unwrap(), [TimedOut, Woken][woken]);
        woken
    });
    assert_eq!(woken, [0, 1]);
}

#[test]
fn a_timeout_doesnt_use_up_a_notify() {
    with_preemptions(1, || {
        let words = Words::new();
        let (hasty, patient) = (waiter(&words, 0, SOON), waiter(&words, 0, FOR_EVER));
        let mut woken = words.publish(0, 1);
        let hasty_was_woken = hasty.join().unwrap() == Woken;
        if hasty_was_woken {
            woken += words.notify(0, 1);
        }
        assert_eq!(woken, usize::from(hasty_was_woken) + count_woken([patient]));
    });
}

#[test]
fn notify_all_wakes_all_even_in_two_records() {
    let records = with_preemptions(1, || {
        let words = Words::new();
        let waiters = [waiter(&words, 0, FOR_EVER), waiter(&words, 0, FOR_EVER)];
        let woken = publish_once_asleep(&words);
        assert_eq!([woken, count_woken(waiters)], [2, 2]);
        words.records.iter().filter(|record| record.epoch.load(Relaxed) != 0).count()
    });
    assert_eq!(records, [1, 2]);
}

#[test]
fn two_notifies_wake_a_waiter_once() {
    with_preemptions(1, || {
        let words = Words::new();
        let waiter = waiter(&words, 0, FOR_EVER);
        let other = spawn(&words, |words| words.notify(0, 1));
        assert_eq!(words.publish(0, 1) + other.join().unwrap(), count_woken([waiter]));
    });
}

/// The notify may find the record, and then lose its CPU until the record has another address.
#[test]
fn a_record_that_is_reused_brings_no_wake_up_with_it() {
    with_preemptions(2, || {
        let words = Words::new();
        let waiter = spawn(&words, |words| [0, 1].map(|address| words.wait(address, SOON)));
        words.notify(0, ALL);
        assert_eq!(waiter.join().unwrap()[1], TimedOut);
    });
}

#[test]
fn a_notify_wakes_a_lone_thread_only_once() {
    with_preemptions(2, || {
        let words = Words::new();
        let waiter = spawn_asleep(&words, |words| [FOR_EVER, SOON].map(|end| words.wait(0, end)));
        assert_eq!((words.notify(0, ALL), waiter.join().unwrap()), (1, [Woken, TimedOut]));
    });
}

/// Both find the only record in use, and add one.
#[test]
fn a_list_that_two_threads_lengthen_hides_neither() {
    with_preemptions(1, || {
        let words = Words::new();
        words.records[0].address.store(2, Relaxed);
        words.records[0].pins.store(1, Relaxed);
        let waiters = [waiter(&words, 0, FOR_EVER), waiter(&words, 1, FOR_EVER)];
        assert_eq!([publish_once_asleep(&words), words.publish(1, ALL)], [1, 1]);
        assert_eq!(count_woken(waiters), 2);
        words.records[0].pins.store(0, Relaxed);
    });
}

#[test]
fn the_oldest_on_the_address_is_woken_first() {
    check(Some(0), || {
        let words = Words::new();
        let sleeper = |address| spawn_asleep(&words, move |words| words.wait(address, FOR_EVER));
        let [neighbour, older, younger] = [1, 0, 0].map(sleeper);
        for (address, waiter) in [(0, older), (1, neighbour), (0, younger)] {
            assert_eq!((words.notify(address, 1), count_woken([waiter])), (1, 1));
        }
    });
}

/// With no preemption, the waiter doesn't run until the notifier has looked.
#[test]
fn a_woken_waiter_is_off_the_counts_before_it_runs() {
    check(Some(0), || {
        let words = Words::new();
        let sleeper = spawn_asleep(&words, |words| words.wait(0, FOR_EVER));
        assert_eq!((words.notify(0, ALL), words.bucket().has_waiters()), (1, false));
        sleeper.join().unwrap();
    });
}

#[test]
fn a_count_that_is_full_stays_full() {
    with_preemptions(1, || {
        let words = Words::new();
        let counts = [&words.waiters, &words.records[0].pins, &words.records[0].waiters];
        counts.iter().for_each(|count| count.store(FULL, Relaxed));
        let waiter = waiter(&words, 0, FOR_EVER);
        assert_eq!(words.publish(0, 1), count_woken([waiter]));
        assert!(counts.iter().all(|count| count.replace(FULL, 0, Relaxed)));
    });
}

/// A wait and a notify must end although the doomed thread has stopped.
fn go_on(words: &Rc<Words>, resume: impl FnOnce()) {
    let waiter = waiter(words, 0, FOR_EVER);
    words.publish(0, ALL);
    waiter.join().unwrap();
    resume();
}

/// It gets as far as it may before the others start, since there would be too many runs otherwise.
#[test]
fn a_waiter_that_stops_for_ever_harms_nobody() {
    fn on<const ADDRESS: usize>() {
        let words = Words::new();
        loom::stop_exploring();
        let resume = spawn_doomed(&words, |words| {
            words.wait(ADDRESS, SOON);
            loom::sync::atomic::fence(SeqCst);
        });
        loom::thread::yield_now();
        loom::sync::atomic::fence(SeqCst);
        loom::explore();
        go_on(&words, resume);
    }
    assert!(at_every_step(1, on::<0>) > 15 && at_every_step(1, on::<1>) > 15);
}

#[test]
fn a_notifier_that_stops_for_ever_harms_nobody() {
    let steps = at_every_step(1, || {
        let words = Words::new();
        go_on(&words, spawn_doomed(&words, |words| _ = words.publish(0, 1)));
    });
    assert!(steps > 10);
}

#[test]
fn a_wake_up_is_lost_without_the_waiters_fence() {
    fails_without_fence(SOURCE, "fn wait(", "deadlock", || a_waiter_sees_the_store_or_the_notify());
}

#[test]
fn a_wake_up_is_lost_without_the_notifiers_fence() {
    fails_without_fence(SOURCE, "fn has_waiters(", "deadlock", || {
        a_waiter_sees_the_store_or_the_notify()
    });
}
