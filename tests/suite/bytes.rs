//! `raw::load_bytes` and `raw::store_bytes`.

use crate::support::effort;
use crate::support::threads::{Control, Race, has_two_cores, race};
use asm_atomics::{Ordering, Ordering::*, raw};
use std::sync::atomic::AtomicU8;

type Copier = unsafe fn(*const u8, *mut u8, usize, Ordering);

const COPIERS: [(&str, Copier, Ordering); 4] = [
    ("load_bytes", raw::load_bytes, Relaxed),
    ("load_bytes", raw::load_bytes, Acquire),
    ("store_bytes", raw::store_bytes, Relaxed),
    ("store_bytes", raw::store_bytes, Release),
];

/// Every short length, and those around each size at which a copy may change its method.
fn lengths() -> impl Iterator<Item = usize> {
    let long =
        [256, 512, 768, 1024, 2048, 4096, 8192].into_iter().flat_map(|n| [n - 1, n, n + 1, n + 77]);
    (0..=200).chain(long).step_by(if cfg!(miri) { 41 } else { 1 })
}

/// Bytes that are never zero, and repeat at no power of two.
fn pattern(len: usize) -> Vec<u8> {
    (1..=251).cycle().take(len).collect()
}

#[test]
fn a_copy_fills_its_range_and_no_more_at_every_alignment() {
    const PAD: usize = 96;
    let (source, zeros) = (pattern(9000), [0; PAD]);
    // Long copies and slow builds take a different sample of the alignments at each length.
    let mut alignments = (0..32 * 32).cycle().step_by(37);
    for len in lengths() {
        let mut target = vec![0; len + 3 * PAD];
        let sample = if len <= 80 && !cfg!(debug_assertions) { 32 * 32 } else { effort(64) };
        for alignment in alignments.by_ref().take(sample) {
            let (from, to) = (alignment / 32, PAD + alignment % 32);
            for (name, copy, order) in COPIERS {
                // SAFETY: both ranges are inside their buffers.
                unsafe { copy(source.as_ptr().add(from), target.as_mut_ptr().add(to), len, order) };
                assert!(
                    target[to..][..len] == source[from..][..len]
                        && target[to - PAD..to] == zeros
                        && target[to + len..][..PAD] == zeros,
                    "{name} of {len} bytes from +{from} to +{to} left {target:?}"
                );
                // SAFETY: as above. Unoptimised, `fill` takes too long.
                unsafe { target.as_mut_ptr().add(to).write_bytes(0, len) };
            }
        }
    }
}

#[cfg(all(unix, not(miri)))]
#[test]
fn a_copy_stays_clear_of_guard_pages() {
    use libc::{MAP_ANON, MAP_FAILED, MAP_PRIVATE, PROT_NONE, PROT_READ, PROT_WRITE};
    // A multiple of every page size.
    const SPAN: usize = 1 << 16;

    // SAFETY: this maps three spans of its own, and touches only the middle one.
    let guarded = |protection| unsafe {
        let start =
            libc::mmap(std::ptr::null_mut(), 3 * SPAN, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
        assert_ne!(start, MAP_FAILED);
        let middle = start.byte_add(SPAN);
        assert_eq!(libc::mprotect(middle, SPAN, PROT_READ | PROT_WRITE), 0);
        middle.cast::<u8>().copy_from(pattern(SPAN).as_ptr(), SPAN);
        assert_eq!(libc::mprotect(middle, SPAN, protection), 0);
        middle.cast::<u8>()
    };
    let (source, target) = (guarded(PROT_READ), guarded(PROT_READ | PROT_WRITE));
    for len in lengths() {
        let ends = [0, SPAN - len];
        for (from, to) in ends.into_iter().flat_map(|from| ends.map(|to| (from, to))) {
            for (name, copy, order) in COPIERS {
                // SAFETY: both ranges are inside the middle spans.
                unsafe {
                    let (source, target) = (source.add(from), target.add(to));
                    target.write_bytes(0, len);
                    copy(source, target, len, order);
                    let bytes = |start| std::slice::from_raw_parts(start, len);
                    assert!(bytes(source) == bytes(target), "{name} of {len} bytes");
                }
            }
        }
    }
}

/// A wide access that wrote back what it had read would pass the tests above.
#[test]
fn a_store_does_not_undo_writes_beside_its_range() {
    let shared = [const { AtomicU8::new(0) }; 128];
    let (source, beside) = (pattern(100), [&shared[2], &shared[103]]);
    let copy = |race: &Race| {
        for len in (1..=100).cycle().take_while(|_| !race.is_over()) {
            for start in [3, 103 - len] {
                // SAFETY: the range is inside `shared`, whose bytes are atomics.
                unsafe {
                    raw::store_bytes(
                        source.as_ptr(),
                        shared.as_ptr().add(start).cast_mut().cast(),
                        len,
                        Relaxed,
                    )
                };
            }
        }
    };
    let count = |_: &_| {
        let (mut control, mut count) = (Control::new(effort(5000)), 0_u8);
        while !control.is_satisfied(&"store_bytes") {
            assert_eq!(beside.map(|byte| byte.swap(count.wrapping_add(1), Relaxed)), [count; 2]);
            count = count.wrapping_add(1);
            // The control counts inside the range, where writes are undone.
            control.record(shared[3].swap(0, Relaxed) != 0);
        }
    };
    if has_two_cores() {
        race(count, copy);
    }
}
