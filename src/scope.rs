//! Scopes, which make an operation on a GPU cheaper by naming the threads that it concerns.
//!
//! A scope is a [`Token`]. An operation [`with`](crate::Atomic::with) one is atomic, and orders
//! memory, only among the threads of that scope. With no token the scope is the whole system, which
//! is always right. On a CPU a scope changes nothing, so one source serves both.
//!
//! ```
//! use asm_atomics::{AtomicU32, Ordering::Relaxed, scope};
//!
//! let (in_group, on_device) = (AtomicU32::new(0), AtomicU32::new(0));
//! in_group.with(scope::WorkGroup).add(1, Relaxed);
//! on_device.with(scope::Device).add(in_group.load(Relaxed), Relaxed);
//! assert_eq!(on_device.into_inner(), 1);
//! ```

use core::sync::atomic::Ordering;

use crate::arch::Backend;
use crate::arch::contract::Isa;
pub use crate::arch::contract::{Device, WorkGroup};
use crate::cpu::Token;
use crate::ordering;

impl Token for WorkGroup {}
impl Token for Device {}

/// A [`fence`](crate::fence) that orders memory only among the threads of `scope`: `fence.cta` or
/// `fence.gpu` on an NVIDIA GPU, and the ordinary fence on a CPU.
///
/// ```
/// use asm_atomics::{Ordering::Release, scope};
///
/// scope::fence(scope::Device, Release);
/// ```
///
/// # Panics
///
/// If `order` is `Relaxed`.
#[inline]
#[track_caller]
pub fn fence<S: Token>(scope: S, order: Ordering) {
    let _ = scope;
    #[cfg(model)]
    return crate::fence(order);
    Backend::scoped_fence::<S>(ordering::for_fence(order));
}
