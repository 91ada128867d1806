//! A restartable sequence that adds to the current CPU's word, for x86_64 Linux.
//!
//! An `add` without `lock` can't be interrupted halfway, but the thread could move to another CPU
//! after it has read its CPU's number. So both instructions are in the sequence.

use super::Backend;
use crate::arch::contract::rseq::*;

// The macro implements `Rseq`. It is in `contract/rseq.rs`, which shows the order of these parts.
sequence! {
    // The ABI keeps it in the first word that it points to.
    thread_pointer: "mov {}, fs:[0]",
    registration: [
        "xor {offset:e}, {offset:e}",
        "mov {size}, [rip + asm_atomics.rseq_size@GOTPCREL]",
        "test {size}, {size}",
        "jz 2f",
        "cmp dword ptr [{size}], {offset:e}",
        "je 2f",
        "mov {offset}, [rip + asm_atomics.rseq_offset@GOTPCREL]",
        "mov {offset}, [{offset}]",
        "2:",
    ],
    enter: [
        "lea {scratch}, [rip + 2b]",
        "mov fs:[{offset} + {RSEQ_CS}], {scratch}",
    ],
    check_cpu: [
        "mov {scratch:e}, fs:[{offset} + {CPU_ID}]",
        "cmp {scratch}, {count}",
        "jae 5f",
    ],
    // The addressing mode finishes finding the word, so each way has its own commit.
    spaced: [
        "imul {scratch}, {scratch}, {stride}",
        "add [{first} + {scratch}], {value}",
    ],
    listed: [
        "mov {scratch}, [{list} + 8 * {scratch}]",
        "test {scratch}, {scratch}",
        "jz 5f",
        "add [{scratch} + 8 * {index}], {value}",
    ],
    commit: [],
    // A jump over the abort path would slow a loop by a third, so the two share their way out. The
    // signature is this operand, which is odd and large, so no address or CPU above can equal it.
    succeed: [
        "mov {scratch:e}, 0x53053053",
    ],
    abort: [
        "mov qword ptr fs:[{offset} + {RSEQ_CS}], 0",
        "cmp {scratch}, 0x53053053",
        "jne {failed}",
    ],
    constants: [const],
    operands: [scratch = out(reg) _, options(nostack)],
}
