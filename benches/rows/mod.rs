//! The command's rows with the C peers added, and the rows that only the benchmarks have.

#[cfg(c_peers)]
mod peers;

use std::hint::black_box;
use std::sync::atomic::{AtomicU8, AtomicU64 as CoreU64};

use asm_atomics::Ordering::{Acquire, Relaxed, Release, SeqCst};
use asm_atomics::{Atomic, AtomicPrimitive, Local, raw};
use asm_atomics_cli::harness::{Contestant, Digest, Row};
use asm_atomics_cli::rows::{self, CORE, OURS, PORTABLE};

pub fn alone() -> Vec<Row> {
    let mut rows = with_c_peers(rows::alone());
    rows.extend([local(), load_to_memory()]);
    let pairs = words::<(usize, usize)>(OURS).into_iter().zip(words::<u128>("u128"));
    rows.extend(
        pairs.map(|((op, pair), (_, integer))| Row::of::<(usize, usize)>(op, [pair, integer])),
    );
    let sizes = [
        copies::<256>,
        copies::<300>,
        copies::<1024>,
        copies::<4096>,
        copies::<65536>,
        copies::<LONGEST>,
    ];
    rows.extend(sizes.into_iter().flat_map(|copies| copies()));
    rows
}

pub fn contended() -> Vec<Row> {
    with_c_peers(rows::contended())
}

#[cfg_attr(not(c_peers), allow(unused_mut))]
fn with_c_peers(mut rows: Vec<Row>) -> Vec<Row> {
    #[cfg(c_peers)]
    peers::join(&mut rows);
    rows
}

fn local() -> Row {
    thread_local!(static LOCAL: Local<usize> = const { Local::new(0) });
    let ours = Contestant::new(
        OURS,
        || (),
        |(), batch| LOCAL.with(|local| batch.unrolled(|_| local.add(1))),
    );
    let core = Contestant::new(CORE, CoreU64::default, |a, batch| {
        batch.unrolled(|_| _ = a.fetch_add(1, Relaxed))
    });
    Row::of::<u64>("local_add", [ours, core])
}

/// The other use of a wide value: it is stored whole, and needn't pass through two integer registers.
fn load_to_memory() -> Row {
    let ours = Contestant::new(OURS, Atomic::<u128>::default, |a, batch| {
        batch.unrolled(|_| _ = black_box(a.load(SeqCst)))
    });
    let portable = Contestant::new(PORTABLE, portable_atomic::AtomicU128::default, |a, batch| {
        batch.unrolled(|_| _ = black_box(a.load(SeqCst)))
    });
    Row::of::<u128>("load to memory", [ours, portable])
}

/// The operations that pairs and integers have in common.
fn words<T>(name: &'static str) -> [(&'static str, Contestant); 5]
where
    T: AtomicPrimitive + Default + Digest + 'static,
    Atomic<T>: Sync,
{
    macro_rules! row {
        ($op:ident, |$x:pat_param| $($argument:expr),*) => {
            (stringify!($op), Contestant::new(name, || Atomic::new(T::default()), |a, batch| {
                let $x = black_box(T::default());
                batch.unrolled(#[inline(always)] move |_| a.$op($($argument),*))
            }))
        };
    }
    [
        row!(load, |_| SeqCst),
        row!(store, |x| x, SeqCst),
        row!(swap, |x| x, SeqCst),
        row!(compare_exchange, |x| x, x, SeqCst, SeqCst),
        row!(update, |x| SeqCst, SeqCst, |_| x),
    ]
}

const LONGEST: usize = 1 << 20;

/// Copies of `N` bytes beside the C library's, aligned and not. `N` is hidden from the compiler.
fn copies<const N: usize>() -> [Row; 4] {
    fn copy<const N: usize>(
        name: &'static str,
        [from, to]: [usize; 2],
        copy: impl Fn(*const u8, *mut u8, usize) + Copy + Sync + 'static,
    ) -> Contestant {
        // All contestants use the same addresses, since those decide what collides in the cache.
        #[repr(align(4096))]
        struct Buffer([AtomicU8; 3 * LONGEST]);
        static BUFFER: Buffer = Buffer([const { AtomicU8::new(0) }; 3 * LONGEST]);
        // A page that was never written would be the kernel's one page of zeros.
        BUFFER.0[..N + from].iter().for_each(|byte| byte.store(1, Relaxed));
        Contestant::new(
            name,
            || (),
            move |(), batch| {
                let base = BUFFER.0.as_ptr().cast::<u8>().cast_mut();
                let (src, dst) = (base.wrapping_add(from), base.wrapping_add(LONGEST + 2048 + to));
                let (src, dst, len) = black_box((src, dst, N));
                batch.unrolled(
                    #[inline(always)]
                    move |_| {
                        copy(src, dst, len);
                        black_box(());
                    },
                )
            },
        )
    }
    // SAFETY: `copy` passes disjoint ranges of its buffer, which one thread uses.
    let load = |src, dst, len| unsafe { raw::load_bytes(src, dst, len, Acquire) };
    // SAFETY: as above.
    let store = |src, dst, len| unsafe { raw::store_bytes(src, dst, len, Release) };
    // SAFETY: as above.
    let memcpy = |src, dst, len| unsafe { std::ptr::copy_nonoverlapping(src, dst, len) };
    let row =
        |op, ours, offsets| Row::of::<[u8; N]>(op, [ours, copy::<N>("memcpy", offsets, memcpy)]);
    let (aligned, skewed) = ([0, 0], [3, 9]);
    [
        row("load_bytes", copy::<N>(OURS, aligned, load), aligned),
        row("load_bytes skewed", copy::<N>(OURS, skewed, load), skewed),
        row("store_bytes", copy::<N>(OURS, aligned, store), aligned),
        row("store_bytes skewed", copy::<N>(OURS, skewed, store), skewed),
    ]
}
