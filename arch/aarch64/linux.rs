//! System calls on Linux and Android.

use core::arch::asm;

use super::Backend;
use crate::arch::contract::RegisterBits;
use crate::arch::contract::linux::Linux;

impl Linux for Backend {
    #[inline(always)]
    unsafe fn syscall(number: usize, arguments: [usize; 6]) -> isize {
        let result: RegisterBits;
        // SAFETY: the caller vouches for the call.
        unsafe {
            asm!(
                "svc 0",
                in("x8") number as RegisterBits,
                inlateout("x0") arguments[0] as RegisterBits => result,
                in("x1") arguments[1] as RegisterBits,
                in("x2") arguments[2] as RegisterBits,
                in("x3") arguments[3] as RegisterBits,
                in("x4") arguments[4] as RegisterBits,
                in("x5") arguments[5] as RegisterBits,
                // A system call discards the predicates and the upper bits of SVE's registers.
                clobber_abi("C"),
                options(nostack),
            );
        }
        result as isize
    }

    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[inline(never)]
    fn weak_getauxval() -> Option<crate::arch::contract::linux::Getauxval> {
        #[cfg(short_pointers)]
        macro_rules! pointer {
            ($operand:literal) => {
                concat!("{", $operand, ":w}")
            };
        }
        #[cfg(not(short_pointers))]
        macro_rules! pointer {
            ($operand:literal) => {
                concat!("{", $operand, ":x}")
            };
        }
        let address: *const ();
        // SAFETY: the GOT holds null or the function, which has this type and accepts any key.
        unsafe {
            // After LTO, `.weak` would make other crates' references weak too. `.weakref` doesn't.
            core::arch::asm!(
                ".weakref {name}.getauxval, getauxval",
                "adrp {address:x}, :got:{name}.getauxval",
                concat!("ldr ", pointer!("address"), ", [{address:x}, :got_lo12:{name}.getauxval]"),
                name = sym <Self as Linux>::weak_getauxval,
                address = out(reg) address,
                options(nostack, preserves_flags),
            );
            core::mem::transmute(address)
        }
    }
}

#[cfg(not(all(target_os = "linux", target_pointer_width = "64")))]
impl crate::arch::contract::rseq::Rseq for Backend {}
