//! The ways in to ThreadSanitizer and Valgrind. Neither needs anything at link time.

type Hook = Option<unsafe extern "C" fn(*const u8)>;

// Stable Rust has no weak references. The linker leaves these null if there is no sanitizer.
core::arch::global_asm!(
    ".weak __tsan_release, __tsan_acquire",
    ".pushsection .data.rel.ro.asm_atomics_tsan, \"aw\"",
    ".balign 8",
    ".globl asm_atomics_tsan",
    ".hidden asm_atomics_tsan",
    "asm_atomics_tsan: .dc.a __tsan_release, __tsan_acquire",
    ".popsection",
);

#[repr(C)]
pub struct ThreadSanitizer {
    pub release: Hook,
    pub acquire: Hook,
}

unsafe extern "C" {
    #[link_name = "asm_atomics_tsan"]
    pub safe static THREAD_SANITIZER: ThreadSanitizer;
}

/// Makes one of Valgrind's client requests, and returns its answer, or 0 outside Valgrind.
///
/// Valgrind recognises the instructions. On a CPU they do nothing, because the rotations
/// add up to whole turns.
#[inline(always)]
#[allow(unused_mut)]
pub fn valgrind(request: usize, first: usize, second: usize) -> usize {
    let _arguments = [request, first, second, 0, 0, 0];
    let mut answer = 0;
    #[cfg(target_arch = "x86_64")]
    // SAFETY: only the flags and the answer change.
    unsafe {
        core::arch::asm!(
            "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
            in("rax") &_arguments, inout("rdx") answer, options(nostack),
        );
    }
    #[cfg(target_arch = "x86")]
    // SAFETY: only the flags and the answer change.
    unsafe {
        core::arch::asm!(
            "rol edi, 3", "rol edi, 13", "rol edi, 29", "rol edi, 19", "xchg ebx, ebx",
            in("eax") &_arguments, inout("edx") answer, options(nostack),
        );
    }
    #[cfg(target_arch = "arm")]
    // SAFETY: only the answer changes.
    unsafe {
        core::arch::asm!(
            "ror r12, r12, #3", "ror r12, r12, #13", "ror r12, r12, #29", "ror r12, r12, #19",
            "orr r10, r10, r10",
            in("r4") &_arguments, inout("r3") answer, options(nostack, preserves_flags),
        );
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: only the answer changes.
    unsafe {
        core::arch::asm!(
            "ror x12, x12, 3", "ror x12, x12, 13", "ror x12, x12, 51", "ror x12, x12, 61",
            "orr x10, x10, x10",
            in("x4") &_arguments, inout("x3") answer, options(nostack, preserves_flags),
        );
    }
    answer
}
