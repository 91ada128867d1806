//! The one table of locks and waiters that all the copies of the library in a process share.
//!
//! Its layout is a stored format, which `docs/waiting.md` describes. A change to it, to a protocol
//! that uses it, or to which lock or bucket an address has, needs a new version in `os::table`.
//!
//! # How the copies agree
//!
//! A copy visits the slots of the process in the order of loading. It adopts the table in the first,
//! or puts a new one there, and then fills all the others. Modules are only ever added at the end of
//! that order, so the first slot is empty only if no copy that is still loaded has a table.
//!
//! Visiting may take the loader's lock, which a signal handler or the child of a `fork` can't count
//! on. So a constructor does it when the module is loaded. Only code that runs before that, or in a
//! program that runs no constructors, does it at first use.

use core::mem::{self, offset_of};
use core::ptr::{self, null_mut};
use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use super::machine::{SharedWord, ThisMachine};
use super::protocol::lock::SeqLock;
use super::protocol::{Shared, records};
use super::sleepers::Sleepers;
use crate::os::sleep::{self, SLEEP, Sleep};
use crate::os::table::{self as os, IS_SHARED, PAGE};

pub(super) type Record = records::Record<ThisMachine, Sleepers>;
pub(super) type Bucket = records::Bucket<'static, ThisMachine, Sleepers>;

pub(super) const LOCKS: usize = 64;

/// With 10,000 addresses in use, a notify looks at two or three records. Only the pages that are
/// written take up memory, where there is virtual memory.
pub(super) const BUCKETS: usize = match SLEEP {
    _ if IS_SHARED => 4096,
    Sleep::Works | Sleep::WithoutTimeouts => 128,
    Sleep::NeedsStd | Sleep::Never => 0,
};

/// This many buckets share a count, so that the counts fill no more than a page. Pages that have never
/// been written are all one page of zeros, and AMD's caches thrash on two addresses for one line.
const SHARING: usize = 4;

/// Padded to a cache line, except on microcontrollers, which have no RAM to spare.
#[cfg_attr(any(target_pointer_width = "64", not(bare_metal)), repr(align(64)))]
#[repr(C)]
struct Padded(SeqLock<ThisMachine>);

/// All zeros is a new table.
#[repr(C)]
pub(super) struct Table {
    locks: [Padded; LOCKS],
    /// `lower::state` keeps this.
    features: SharedWord<u32>,
    /// The next unused record of the newest page of them.
    spare: SharedWord<*mut Record>,
    /// This starts the rest on a cache line of its own.
    _line: [Padded; 0],
    waiters: [SharedWord<u32>; BUCKETS / SHARING],
    first_records: [Record; BUCKETS],
}

const _: () = if IS_SHARED {
    assert!(offset_of!(Table, features) == os::FEATURES_OFFSET);
    assert!(offset_of!(Table, waiters) == 4160 && offset_of!(Table, first_records) == 8256);
    assert!(offset_of!(SeqLock<ThisMachine>, tickets) == size_of::<usize>() + 24);
    assert!(offset_of!(Record, sleepers) == 2 * size_of::<usize>() + 16);
};

/// The table, if this copy is in the program itself or is alone.
// SAFETY: every field is an integer or a pointer.
static OWN: Table = unsafe { mem::zeroed() };

/// Which bucket an address has. Multiplying by 2^64 over the golden ratio spreads evenly spaced
/// addresses, and mixes the top bits best.
#[inline(always)]
pub(super) fn hash(address: usize) -> usize {
    const GOLDEN: usize = (0x9E37_79B9_7F4A_7C15_u64 >> (64 - usize::BITS)) as usize | 1;
    const BITS: u32 = if BUCKETS == 0 { 1 } else { BUCKETS.ilog2() };
    address.wrapping_mul(GOLDEN) >> (usize::BITS - BITS)
}

impl Table {
    /// Only inline code may call this, or every program would get the slot and the constructor.
    #[inline(always)]
    pub(super) fn get() -> &'static Self {
        if const { !IS_SHARED } {
            return &OWN;
        }
        // SAFETY: a table is never freed.
        match unsafe { os::found().cast::<Self>().as_ref() } {
            Some(table) => table,
            None => find_now(),
        }
    }

    #[inline(always)]
    pub(super) fn lock(&self, index: usize) -> &SeqLock<ThisMachine> {
        &self.locks[index % LOCKS].0
    }

    #[inline(always)]
    pub(super) fn bucket(&'static self, address: usize) -> Bucket {
        let index = hash(address);
        Bucket { waiters: &self.waiters[index / SHARING], first: &self.first_records[index] }
    }

    /// A record that is in no list yet, unless the system has no memory for it.
    #[inline]
    pub(super) fn new_record(&self) -> Option<&'static Record> {
        let fits = |at: usize| (1..=PAGE - size_of::<Record>()).contains(&(at % PAGE));
        loop {
            let spare = self.spare.load(Acquire);
            let record = if fits(spare.addr()) { spare } else { os::allocate(PAGE).cast() };
            if record.is_null() {
                return None;
            }
            // The first record of a new page is this thread's, even if the rest is lost in a race.
            if self.spare.replace(spare, record.wrapping_add(1), AcqRel) || record != spare {
                // SAFETY: it is zeros, is never freed, and no other thread has been given it.
                return Some(unsafe { &*record });
            }
        }
    }
}

#[cold]
#[inline]
fn find_now() -> &'static Table {
    find();
    // SAFETY: `find` has stored the address of a table, which is never freed.
    unsafe { &*os::found().cast() }
}

/// It is inline so that only the object files that use the table have what `modules!` emits.
#[cold]
#[inline]
extern "C" fn find() {
    // Even if the table has been found, this module's slot may be empty: the modules that use the
    // library through one Rust `dylib` share what it has found.
    os::set_found(agree(os::modules!(find)));
}

#[cold]
#[inline(never)]
fn agree(modules: os::Modules) -> *mut u8 {
    let own = ptr::from_ref(&OWN).cast_mut().cast::<u8>();
    let mut table = null_mut::<u8>();
    modules.each_slot(|slot| {
        // SAFETY: a slot is only accessed atomically, and its module stays loaded during the visit.
        let slot = unsafe { SharedWord::from_ptr(slot) };
        while table.is_null() && slot.load(Relaxed).is_null() {
            table = if modules.is_permanent(own.addr()) {
                own
            } else {
                os::allocate(size_of::<Table>())
            };
            // Going on with a table that could be unloaded, or with a second one, would lose updates.
            if table.is_null() {
                sleep::yield_now();
            }
        }
        table = slot.update(Relaxed, |found| found.is_null().then_some(table));
    });
    // A linker script may have discarded the slot.
    if table.is_null() { own } else { table }
}
