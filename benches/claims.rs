//! The speed targets, which are set for x86_64.

use asm_atomics_cli::document::Key;
use asm_atomics_cli::harness::Plan;
use asm_atomics_cli::rows::{CORE, COUNTER_ADD, PORTABLE};

pub struct Claim {
    pub work: &'static str,
    pub covers: fn(Key) -> bool,
    pub plans: &'static [Plan],
    /// The fastest of these is the one to beat.
    pub beside: &'static [&'static str],
    /// Its time over ours must be at least this, in every row and plan.
    pub speedup: f64,
}

const ALONE: &[Plan] = &[Plan::Alone];
const SATURATED: &[Plan] = &[Plan::Contended { threads: 2, private_ns: 0 }];
const SWEEP: &[Plan] = &Plan::sweep(2);
const CROWDED: &[Plan] = &[Plan::Contended { threads: 8, private_ns: 0 }];
const PEERS: &[&str] = &[CORE, PORTABLE, "libatomic", "ck"];

const SINGLE: &str = "swap fetch_add fetch_sub compare_exchange compare_exchange_weak";
const NO_RESULT: &str = "add sub and or xor not neg bit_set bit_clear bit_toggle";
const LOOPS: &str = "fetch_and fetch_nand fetch_or fetch_xor fetch_not fetch_neg fetch_abs \
                     fetch_max fetch_min update try_update";

fn among(key: Key, ops: &str) -> bool {
    ops.split(' ').any(|op| op == key.op)
}

fn narrow_integer(key: Key) -> bool {
    key.bits <= 64 && !key.ty.starts_with('f')
}

fn pair(key: Key) -> bool {
    key.ty.starts_with('(')
}

/// Whether x86_64 needs a compare-exchange loop.
fn looping(key: Key) -> bool {
    let wide = key.bits == 128 && (among(key, SINGLE) || among(key, NO_RESULT));
    let float = key.ty.starts_with('f') && among(key, "fetch_add fetch_sub");
    !pair(key) && (wide || float || among(key, LOOPS))
}

fn backs_off(key: Key) -> bool {
    matches!((key.op, key.ty), ("fetch_add", "f64" | "u128") | ("update", _))
}

const fn claim(
    work: &'static str,
    covers: fn(Key) -> bool,
    plans: &'static [Plan],
    beside: &'static [&'static str],
    speedup: f64,
) -> Claim {
    Claim { work, covers, plans, beside, speedup }
}

#[rustfmt::skip]
pub const CLAIMS: &[Claim] = &[
    claim("swap, add, compare-exchange to 64 bits", |k| narrow_integer(k) && among(k, SINGLE), ALONE, &[CORE], 0.97),
    claim("no-result and bit operations", |k| narrow_integer(k) && among(k, NO_RESULT), ALONE, &[CORE], 0.97),
    claim("128-bit load", |k| k.op.starts_with("load") && k.ty == "u128", ALONE, PEERS, 2.0),
    claim("loop operations, uncontended", looping, ALONE, PEERS, 0.95),
    claim("Local add", |k| k.op == "local_add", ALONE, &[CORE], 4.0),
    // Equal code differs by this much from one address to another.
    claim("AtomicPair beside its integer", pair, ALONE, &["u128"], 0.97),
    claim("byte copies from 256 bytes", |k| k.op.contains("_bytes"), ALONE, &["memcpy"], 0.8),
    claim("f64 add, u128 add, update: 2 threads", backs_off, SATURATED, PEERS, 4.0),
    claim("  with 0 to 256 ns of private work", backs_off, SWEEP, PEERS, 0.95),
    claim("  beside a loop with ck_backoff", backs_off, SWEEP, &["ck_backoff"], 0.95),
    claim("  with 8 threads", backs_off, CROWDED, PEERS, 0.95),
    claim("running maximum: 2 threads", |k| k.op == "raise_to", SATURATED, &[CORE], 15.0),
    claim("Counter::add: 2 threads", |k| k.op == COUNTER_ADD, SATURATED, &[CORE], 8.0),
    claim("  both with 0 to 256 ns of private work", |k| among(k, "raise_to counter_add"), SWEEP, &[CORE], 0.95),
    claim("  both with 8 threads", |k| among(k, "raise_to counter_add"), CROWDED, &[CORE], 0.95),
    claim("128-bit load: 2 readers", |k| k.op == "load", SATURATED, PEERS, 0.95),
];
