//! The threads that wait on one location. Only a notify wakes one, so loom reports a missing notify
//! as a deadlock.
//!
//! A notify is no fence here. A thread that it wakes does happen after the notifier, because loom
//! can't wake a thread otherwise. That hides nothing: loom also runs the execution in which the
//! thread comes too late to sleep.

use core::mem::replace;
use core::time::Duration;
use std::collections::VecDeque;

use loom::sync::mpsc::{Sender, channel};

use super::Unmodelled;
use super::turn::Turn;

#[derive(Default)]
pub(super) struct Sleepers {
    turn: Turn,
    state: Unmodelled<Sleeping>,
}

#[derive(Default)]
struct Sleeping {
    /// The oldest is first.
    queue: VecDeque<Sleeper>,
    notifies: usize,
    tickets: usize,
    has_given_up: bool,
}

struct Sleeper {
    ticket: usize,
    /// A thread with a timeout doesn't block, and so needs none.
    waker: Option<Sender<()>>,
}

impl Sleepers {
    /// Sleeps until `ready` gives a value. Its argument says whether a notify came before, in which
    /// case it must see the stores that came before that.
    ///
    /// Loom has no clock, so any timeout short of `Duration::MAX` may run out at any moment.
    pub(super) fn wait_for<R>(
        &self,
        timeout: Duration,
        mut ready: impl FnMut(bool) -> Option<R>,
    ) -> Option<R> {
        let mut notifies = 0;
        loop {
            if let Some(result) = ready(notifies != 0) {
                return Some(result);
            }
            self.turn.take();
            if self.state.get().notifies == notifies {
                if timeout == Duration::MAX {
                    self.sleep();
                } else if self.times_out() {
                    self.give_up();
                    return None;
                }
            }
            notifies = self.state.get().notifies;
        }
    }

    /// Wakes at most `count` threads, oldest first.
    pub(super) fn notify(&self, count: usize) {
        self.turn.take();
        let woken: VecDeque<_> = {
            let mut state = self.state.get();
            state.notifies += 1;
            let count = count.min(state.queue.len());
            state.queue.drain(..count).collect()
        };
        for waker in woken.into_iter().filter_map(|sleeper| sleeper.waker) {
            waker.send(()).expect("a sleeper keeps its receiver");
        }
    }

    /// Loom runs a thread that never yields for ever, and a yield leaves some executions out. So a
    /// thread that gives up yields only if it is not the first to, as in a loop.
    pub(super) fn give_up(&self) {
        let is_again = replace(&mut self.state.get().has_given_up, true);
        if is_again {
            loom::thread::yield_now();
        }
    }

    fn join(&self, waker: Option<Sender<()>>) -> usize {
        let state = &mut *self.state.get();
        state.tickets += 1;
        state.queue.push_back(Sleeper { ticket: state.tickets, waker });
        state.tickets
    }

    fn sleep(&self) {
        let (waker, wake_up) = channel();
        self.join(Some(waker));
        wake_up.recv().expect("a notify keeps its sender");
    }

    /// Stays in the queue for one turn, in which it may use up a notify.
    fn times_out(&self) -> bool {
        let ticket = self.join(None);
        self.turn.take();
        let queue = &mut self.state.get().queue;
        let place = queue.iter().position(|sleeper| sleeper.ticket == ticket);
        place.and_then(|place| queue.remove(place)).is_some()
    }
}
