//! What a back end provides on Linux and Android alone, so that a program needs no C library.

#[cfg_attr(not(futex), allow(dead_code, reason = "a build that never sleeps makes few calls"))]
pub(crate) mod calls;
#[cfg(not(asm_atomics_kernel))]
pub(crate) mod releases;

use core::ffi::c_ulong;

/// The type of the C library's `getauxval`.
pub(crate) type Getauxval = extern "C" fn(c_ulong) -> c_ulong;

#[cfg_attr(any(miri, asm_atomics_kernel), allow(dead_code))]
pub(crate) trait Linux {
    /// Makes a system call, and returns its result or its negated error number. A pointer is passed
    /// by `expose_provenance`.
    ///
    /// # Safety
    ///
    /// The arguments are valid for that call.
    unsafe fn syscall(number: usize, arguments: [usize; 6]) -> isize;

    /// Finds glibc's `getauxval` through a weak reference, so that a program with no C library
    /// still links. Stable Rust can make such a reference only in assembly. A back end that asks
    /// nothing of the auxiliary vector leaves this out.
    fn weak_getauxval() -> Option<Getauxval> {
        None
    }
}
