// The error says: found `Tier<0>`
use asm_atomics::*;

fn main() {
    dispatch!(|cpu| {
        let _: u32 = cpu;
    });
}
