//! Model checks of the lock, of waiting and of the event. loom runs each scenario in every order of its
//! threads' steps, and with every stale value that the memory model allows a load to return.

// `fails_without_fence` learns the name of its test from the type of a closure.
#![allow(clippy::redundant_closure)]

mod event;
mod lock;
mod model;
#[allow(dead_code)]
#[path = "../../../../src/sync/protocol/mod.rs"]
mod protocol;
mod queue;
mod records;
