//! What the library runs on in a build with the `loom` feature and `--cfg loom`, for which
//! `build.rs` sets `cfg(model)`.
//!
//! The methods of `Atomic` and `AtomicCell` are the usual ones. Only their storage is replaced, by
//! a [`Location`] and a [`Slot`]. The counters, the asymmetric fences and `ipc` have few methods,
//! and `lib.rs` replaces each of those modules as a whole.
//!
//! A stand-in must order no more than its documentation promises, or it would hide a user's fault.
//! Most of loom's objects make one thread happen before another, so the bookkeeping here is in
//! plain memory, which loom doesn't see. That is exact, because loom switches threads only at the
//! start of one of its own operations. Where the order of two plain steps matters, each follows a
//! [`Turn`](turn::Turn).

pub mod asymmetric;
pub(crate) mod counter;
mod execution;
pub mod ipc;
mod location;
pub(crate) mod route;
mod sleepers;
mod slot;
mod spurious;
mod turn;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use self::location::Location;
pub(crate) use self::slot::Slot;

/// State that loom doesn't see. It must not be held across an operation of loom's, since all the
/// threads of a model share one thread of the system.
#[derive(Default)]
struct Unmodelled<T>(Mutex<T>);

impl<T> Unmodelled<T> {
    fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    fn get(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn get_mut(&mut self) -> &mut T {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}
