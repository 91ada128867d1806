//! What this CPU has, and what each operation becomes on it.
//!
//! ```
//! use asm_atomics::{Ordering::SeqCst, cpu};
//!
//! let add = cpu::lowering::<u64>(cpu::Op::FetchAdd, SeqCst);
//! println!("{} ({}): {}, {}", cpu::backend(), cpu::features(), add.instruction(), add.progress());
//! ```

mod lowering;
mod services;
mod token;

use core::fmt;

pub use self::lowering::lowering;
pub use self::services::{asymmetric_fences, rseq};
#[doc(hidden)]
pub use self::token::__private;
pub use self::token::Tier;
use crate::arch::Backend;
use crate::arch::contract::Isa;
pub use crate::arch::contract::{Auto, Feature, Features, Lowering, Progress, Unavailable};
pub use crate::arch::riscv::isa_string::IsaError;
pub use crate::atomic::{Op, Token};
use crate::lower::state;

/// The back end in this build: `"x86_64"`, `"x86"`, `"aarch64"`, `"arm"`, `"riscv64"`,
/// `"riscv32"`, `"powerpc64"`, `"s390x"`, `"nvptx"` or `"portable"`.
pub const fn backend() -> &'static str {
    Backend::NAME
}

/// The features that operations use: those that the build is for, and those
/// detected or given to [`init`]. The answer never changes afterwards.
#[inline]
pub fn features() -> Features {
    state::current()
}

/// Supplies the CPU's features where the library can't detect them. That is in an SGX enclave, and on
/// AArch64, RISC-V or POWER with no OS that it knows how to ask. Without this call, such a program
/// uses only the features that its build enables.
///
/// Features that the build is for stay on. Those that it can't use are dropped,
/// such as `Vmovdqa` on a target with no vector registers.
///
/// ```
/// use asm_atomics::cpu::{self, Features};
///
/// // SAFETY: this claims no feature at all.
/// match unsafe { cpu::init(Features::NONE) } {
///     Ok(()) => println!("using {}", cpu::features()),
///     Err(error) => println!("{error}"),
/// }
/// ```
///
/// # Errors
///
/// It fails, and changes nothing, if a feature belongs to another architecture or if different
/// features are already settled.
///
/// The features settle at the first call of this function or of anything that asks about them,
/// such as [`features`], `is_lock_free` or [`dispatch!`](crate::dispatch). They also settle at the
/// first operation that has a choice of instructions. Where the library has no way to detect
/// features, an operation settles them only if it might take the lock, so a spin lock that is used
/// before this call does no harm.
///
/// Whether double words take the lock is settled once for all the copies of the library in a process,
/// so another copy can also make this too late. A copy that is built for the instruction always uses it,
/// so don't share a double word with one after leaving that feature out.
///
/// # Safety
///
/// Every core that will ever run this program has all of `features`, enabled. Atomic
/// instructions already work, which on AArch64 means that the MMU and caches are on.
pub unsafe fn init(features: Features) -> Result<(), InitError> {
    match features.without(state::ACCEPTED).iter().next() {
        Some(feature) => Err(InitError::Foreign(feature)),
        None => state::settle(features).map(drop).map_err(|_| InitError::TooLate),
    }
}

/// Why [`init`] changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InitError {
    /// Other features are in use. Changing them could mix locks and instructions on one address.
    TooLate,
    /// This feature belongs to another architecture.
    Foreign(Feature),
}

impl fmt::Display for InitError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLate => f.write_str(
                "cpu::init came too late: other features are already in use; \
                 call it before the first atomic operation",
            ),
            Self::Foreign(feature) => {
                write!(f, "{} is not a feature of {}", feature.name(), backend())
            }
        }
    }
}

impl core::error::Error for InitError {}
