//! A restartable sequence that adds to the current CPU's word, for riscv64 Linux.
//!
//! The linker may shorten instructions, so the descriptor's length is a difference of two labels,
//! which it corrects, and never a number.

use super::Backend;
use crate::arch::contract::rseq::*;

// The macro implements `Rseq`. It is in `contract/rseq.rs`, which shows the order of these parts.
sequence! {
    thread_pointer: "mv {}, tp",
    registration: [
        // This is `lga` written out, because LLVM makes that macro's reference a strong one.
        "3: auipc {size}, %got_pcrel_hi(asm_atomics.rseq_size)",
        "ld {size}, %pcrel_lo(3b)({size})",
        "li {offset}, 0",
        "beqz {size}, 2f",
        "lw {offset}, 0({size})",
        "beqz {offset}, 2f",
        "4: auipc {offset}, %got_pcrel_hi(asm_atomics.rseq_offset)",
        "ld {offset}, %pcrel_lo(4b)({offset})",
        "ld {offset}, 0({offset})",
        "2:",
    ],
    enter: [
        "add {area}, tp, {offset}",
        "lla {scratch}, 2b",
        "sd {scratch}, {RSEQ_CS}({area})",
    ],
    check_cpu: [
        "lwu {word}, {CPU_ID}({area})",
        "bgeu {word}, {count}, 5f",
    ],
    spaced: [
        "mul {word}, {word}, {stride}",
        "add {word}, {word}, {first}",
    ],
    listed: [
        "slli {word}, {word}, 3",
        "add {word}, {word}, {list}",
        "ld {word}, 0({word})",
        "beqz {word}, 5f",
        "slli {scratch}, {index}, 3",
        "add {word}, {word}, {scratch}",
    ],
    commit: [
        "ld {scratch}, 0({word})",
        "add {scratch}, {scratch}, {value}",
        "sd {scratch}, 0({word})",
    ],
    succeed: [
        "sd zero, {RSEQ_CS}({area})",
        "j 6f",
        // The signature, which is `csrw mhartid, zero`. The kernel loads it as an aligned word.
        ".balign 4",
        ".insn 4, 0xf1401073",
    ],
    abort: [
        "sd zero, {RSEQ_CS}({area})",
        "jump {failed}, {scratch}",
    ],
    constants: [in(reg)],
    operands: [
        area = out(reg) _,
        word = out(reg) _,
        scratch = out(reg) _,
        options(nostack, preserves_flags),
    ],
}
