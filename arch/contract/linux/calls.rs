//! The numbers of Linux's system calls and errors, which differ from one ISA to the next.

/// A call that takes a time. A 32-bit ISA has a second form of it, whose seconds have 64 bits, and
/// the newest such ISAs have only that.
#[derive(Clone, Copy)]
pub(crate) struct TimeCall {
    pub(crate) old: Option<usize>,
    pub(crate) time64: Option<usize>,
}

const MIPS32: bool = cfg!(any(target_arch = "mips", target_arch = "mips32r6"));
const MIPS64: bool = cfg!(any(target_arch = "mips64", target_arch = "mips64r6"));
const SPARC: bool = cfg!(any(target_arch = "sparc", target_arch = "sparc64"));

/// What this ABI adds to every number.
const BASE: usize = if cfg!(all(target_arch = "x86_64", target_pointer_width = "32")) {
    0x4000_0000
} else if MIPS32 {
    4000
} else if MIPS64 {
    5000
} else {
    0
};

/// `futex`, `clock_gettime`, `sched_yield` and `membarrier`.
const NUMBERS: [usize; 4] = if cfg!(target_arch = "x86_64") {
    [202, 228, 24, 324]
} else if cfg!(target_arch = "x86") {
    [240, 265, 158, 375]
} else if cfg!(target_arch = "arm") {
    [240, 263, 158, 389]
} else if cfg!(any(target_arch = "powerpc", target_arch = "powerpc64")) {
    [221, 246, 158, 365]
} else if cfg!(target_arch = "s390x") {
    [238, 260, 158, 356]
} else if cfg!(target_arch = "m68k") {
    [235, 260, 158, 374]
} else if SPARC {
    [142, 257, 245, 351]
} else if MIPS32 {
    [238, 263, 162, 358]
} else if MIPS64 {
    [194, 222, 23, 318]
} else {
    // The kernel's generic table, which AArch64, RISC-V and every newer ISA use.
    [98, 113, 124, 283]
};

const fn time_call(old: usize, time64: usize) -> TimeCall {
    let has_old = !cfg!(target_arch = "riscv32");
    let has_time64 = usize::BITS == 32 && !cfg!(target_arch = "x86_64");
    TimeCall {
        old: if has_old { Some(BASE + old) } else { None },
        time64: if has_time64 { Some(BASE + time64) } else { None },
    }
}

pub(crate) const FUTEX: TimeCall = time_call(NUMBERS[0], 422);
pub(crate) const CLOCK_GETTIME: TimeCall = time_call(NUMBERS[1], 403);
pub(crate) const SCHED_YIELD: usize = BASE + NUMBERS[2];
pub(crate) const MEMBARRIER: usize = BASE + NUMBERS[3];

/// `mmap`, or `mmap2` where the plain call has an older form.
pub(crate) const MMAP: usize = BASE
    + if cfg!(target_arch = "x86_64") || MIPS64 {
        9
    } else if cfg!(any(target_arch = "x86", target_arch = "arm", target_arch = "m68k")) {
        192
    } else if cfg!(any(target_arch = "powerpc", target_arch = "powerpc64", target_arch = "s390x")) {
        90
    } else if SPARC {
        71
    } else if MIPS32 {
        210
    } else {
        222
    };

/// Whether `mmap` takes the address of its six arguments.
pub(crate) const MMAP_IS_INDIRECT: bool = cfg!(target_arch = "s390x");

pub(crate) const MAP_ANONYMOUS: usize = if MIPS32 || MIPS64 { 0x800 } else { 0x20 };

const ERRORS: [isize; 2] = if MIPS32 || MIPS64 {
    [89, 145]
} else if SPARC {
    [90, 60]
} else {
    [38, 110]
};

pub(crate) const ENOSYS: isize = ERRORS[0];
pub(crate) const ETIMEDOUT: isize = ERRORS[1];

/// `getpid` and `sched_getaffinity`.
const AFFINITY: [usize; 2] = if cfg!(target_arch = "x86_64") {
    [39, 204]
} else if cfg!(any(target_arch = "x86", target_arch = "arm")) {
    [20, 242]
} else if cfg!(any(target_arch = "powerpc", target_arch = "powerpc64")) {
    [20, 223]
} else if cfg!(target_arch = "s390x") || MIPS32 {
    [20, 240]
} else if cfg!(target_arch = "m68k") {
    [20, 312]
} else if SPARC {
    [20, 260]
} else if MIPS64 {
    [38, 196]
} else {
    [172, 123]
};

#[allow(dead_code, reason = "only `CounterVec` makes this call")]
pub(crate) const GETPID: usize = BASE + AFFINITY[0];
#[allow(dead_code, reason = "only `CounterVec` makes this call")]
pub(crate) const SCHED_GETAFFINITY: usize = BASE + AFFINITY[1];

/// Only AArch64 and RISC-V ask for the kernel's release.
pub(crate) const UNAME: usize = 160;

/// Only RISC-V has it.
pub(crate) const RISCV_HWPROBE: usize = 258;

/// A field of the old `timespec`. x32 shares its calls with x86_64.
#[cfg(any(target_pointer_width = "64", target_arch = "x86_64"))]
pub(crate) type OldField = i64;
#[cfg(not(any(target_pointer_width = "64", target_arch = "x86_64")))]
pub(crate) type OldField = i32;
