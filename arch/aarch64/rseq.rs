//! A restartable sequence that adds to the current CPU's word, for AArch64 Linux.
//!
//! The sequence reads the thread pointer itself. A copy that the compiler had kept would be
//! another thread's once a coroutine had moved between threads.

use super::Backend;
use crate::arch::contract::rseq::*;

// The macro implements `Rseq`. It is in `contract/rseq.rs`, which shows the order of these parts.
sequence! {
    thread_pointer: "mrs {}, tpidr_el0",
    registration: [
        "adrp {size}, :got:asm_atomics.rseq_size",
        "ldr {size}, [{size}, :got_lo12:asm_atomics.rseq_size]",
        "mov {offset}, xzr",
        "cbz {size}, 2f",
        "ldr {offset:w}, [{size}]",
        "cbz {offset:w}, 2f",
        "adrp {offset}, :got:asm_atomics.rseq_offset",
        "ldr {offset}, [{offset}, :got_lo12:asm_atomics.rseq_offset]",
        "ldr {offset}, [{offset}]",
        "2:",
    ],
    enter: [
        "mrs {area}, tpidr_el0",
        "add {area}, {area}, {offset}",
        "adrp {scratch}, 2b",
        "add {scratch}, {scratch}, :lo12:2b",
        "str {scratch}, [{area}, {RSEQ_CS}]",
    ],
    check_cpu: [
        "ldr {word:w}, [{area}, {CPU_ID}]",
        "cmp {word}, {count}",
        "b.hs 5f",
    ],
    spaced: [
        "madd {word}, {word}, {stride}, {first}",
    ],
    listed: [
        "ldr {word}, [{list}, {word}, lsl 3]",
        "cbz {word}, 5f",
        "add {word}, {word}, {index}, lsl 3",
    ],
    commit: [
        "ldr {scratch}, [{word}]",
        "add {scratch}, {scratch}, {value}",
        "str {scratch}, [{word}]",
    ],
    succeed: [
        "str xzr, [{area}, {RSEQ_CS}]",
        "b 6f",
        // The signature, which is `brk #0x45e0`.
        ".inst 0xd428bc00",
    ],
    abort: [
        "str xzr, [{area}, {RSEQ_CS}]",
        "b {failed}",
    ],
    constants: [in(reg)],
    operands: [area = out(reg) _, word = out(reg) _, scratch = out(reg) _, options(nostack)],
}
