//! What a back end must provide, and the types that it speaks in.
//!
//! A back end implements [`Isa`] once, [`Candidate`] for each family of instructions, and [`Word`]
//! for each width. `Word` only lists the candidates, best first. The layers above derive everything
//! else from those lists: the inline test, the cold path, the tiers of `dispatch!`,
//! `cpu::lowering` and `is_lock_free`.
//!
//! It also implements [`Detect`] and [`Bulk`], whose defaults will do, and on Linux the traits for
//! system calls and restartable sequences.

mod bulk;
mod candidate;
mod context;
mod detection;
mod features;
mod float;
mod isa;
#[cfg(any(target_os = "linux", target_os = "android"))]
pub(crate) mod linux;
mod list;
mod lowering;
mod register;
pub(crate) mod rseq;
mod unavailable;
mod value;

pub(crate) use self::bulk::*;
pub(crate) use self::candidate::*;
pub use self::context::{Auto, Device, WorkGroup};
pub(crate) use self::context::{Context, Scope, Thread};
pub(crate) use self::detection::*;
pub(crate) use self::features::Extension;
pub use self::features::{Feature, Features};
pub(crate) use self::isa::*;
pub(crate) use self::list::*;
pub use self::lowering::{Lowering, Progress};
pub(crate) use self::register::*;
pub use self::unavailable::Unavailable;
pub(crate) use self::value::*;
