//! Which of the process's locks guard an object. [`super::protocol::lock`] has the lock.
//!
//! Every copy of the library must pick the same ones, so these rules are part of the table's format.
//!
//! No closure that is passed here may unwind or take another lock.

use core::mem::MaybeUninit;
use core::sync::atomic::Ordering::{self, Relaxed, SeqCst};

use super::machine::ThisMachine;
pub(crate) use super::protocol::lock::Version;
use super::protocol::lock::{Locks, SeqLock, Several};
use super::table::{LOCKS, Table};
use crate::arch::contract::{Ptr, Value};
use crate::lower::GOLDEN;
use crate::lower::route::{self, Baseline};

pub(super) const NAME: &str = "lock table";

/// Each lock guards this many bytes of every page of 4,096.
const LINE: usize = 64;

/// The one lock of a word or a cell.
#[derive(Clone, Copy)]
pub(crate) struct Lock(&'static SeqLock<ThisMachine>);

impl Lock {
    /// Goes by the offset in the page, so memory that is mapped twice has the same lock at both
    /// addresses. It is also one of the locks of any [`Range`] around the word.
    #[inline(always)]
    pub(crate) fn of_word(address: usize) -> Self {
        Self(Table::get().lock(address / LINE))
    }

    /// Goes by the whole address, so that cells a page apart, or on the stacks of different
    /// threads, seldom share a lock.
    #[inline(always)]
    pub(crate) fn of_cell(address: usize) -> Self {
        let hash = (address as u32).wrapping_mul(GOLDEN) >> (u32::BITS - LOCKS.ilog2());
        Self(Table::get().lock(hash as usize))
    }

    /// Runs `copy` until one run has met no writer, and returns that run's result. The other runs
    /// race with writers. The read is `Acquire`, or `SeqCst` if `order` is.
    #[inline(always)]
    pub(crate) fn read<R>(self, order: Ordering, copy: impl FnMut() -> R) -> (R, Version) {
        self.0.read(order, copy)
    }

    /// One `Acquire` run of [`read`](Self::read). It is `None` if that met a writer.
    #[inline(always)]
    pub(crate) fn try_read(self, mut copy: impl FnMut()) -> Option<Version> {
        self.0.try_read(Ordering::Acquire, &mut copy).map(|((), version)| version)
    }

    /// Runs `copy` once, while there is no writer.
    #[inline(always)]
    pub(crate) fn read_locked<R>(self, copy: impl FnOnce() -> R) -> (R, Version) {
        self.0.read_locked(copy)
    }

    /// Runs `access` alone. It is told the version, and returns its result and whether it wrote.
    #[inline(always)]
    pub(crate) fn write<R>(self, access: impl FnOnce(Version) -> (R, bool)) -> R {
        self.0.write(
            #[inline(always)]
            |held| access(self.0.version(held)),
        )
    }
}

/// The locks of every line that some bytes touch. Every access through it is `SeqCst`.
#[derive(Clone, Copy)]
pub(crate) struct Range {
    first: usize,
    /// How many locks follow the first. They go round from the end of the table to its start.
    more: usize,
}

impl Range {
    #[inline(always)]
    pub(crate) fn new(address: usize, size: usize) -> Self {
        let more = (address % LINE).saturating_add(size.saturating_sub(1)) / LINE;
        Self { first: address / LINE % LOCKS, more: more.min(LOCKS - 1) }
    }

    /// The locks in the order of the table, which puts those that went round first.
    #[inline(always)]
    fn locks(self) -> impl Locks<ThisMachine> {
        let wrapped = (self.first + self.more + 1).saturating_sub(LOCKS);
        let index = move |nth| if nth < wrapped { nth } else { self.first + nth - wrapped };
        let table = Table::get();
        Several(move || (0..self.more + 1).map(move |nth| table.lock(index(nth))))
    }

    /// As [`Lock::read`].
    #[inline(always)]
    pub(crate) fn read(self, copy: impl FnMut()) {
        match self.more {
            0 => Lock::of_word(self.first * LINE).read(SeqCst, copy),
            _ => self.locks().read(SeqCst, copy),
        };
    }

    /// As [`Lock::write`].
    #[inline(always)]
    pub(crate) fn write<R>(self, access: impl FnOnce() -> (R, bool)) -> R {
        match self.more {
            0 => Lock::of_word(self.first * LINE).0.write(|_| access()),
            _ => self.locks().write(|_| access()),
        }
    }
}

/// Reads the word one pointer at a time, so it may tear. Readers race with writers, so each part is
/// an atomic load, and it is a pointer so that provenance survives.
///
/// # Safety
///
/// As for the methods of `Candidate`, and the word is wider than a pointer.
#[inline(always)]
unsafe fn load_parts<W: Value>(ptr: *mut W) -> W {
    let mut value = MaybeUninit::<W>::uninit();
    // SAFETY: the word is aligned for its parts, they fill it, and any bits are a valid `Value`.
    unsafe {
        for index in 0..size_of::<W>() / size_of::<Ptr>() {
            let part = route::load::<Baseline, _>(ptr.cast::<Ptr>().add(index), Relaxed);
            value.as_mut_ptr().cast::<Ptr>().add(index).write_unaligned(part);
        }
        value.assume_init()
    }
}

/// # Safety
///
/// As for [`load_parts`].
#[inline(always)]
unsafe fn store_parts<W: Value>(ptr: *mut W, value: W) {
    for index in 0..size_of::<W>() / size_of::<Ptr>() {
        // SAFETY: the word is aligned for its parts, and `value` has as many.
        unsafe {
            let part = (&raw const value).cast::<Ptr>().add(index).read_unaligned();
            route::store::<Baseline, _>(ptr.cast::<Ptr>().add(index), part, Relaxed);
        }
    }
}

/// # Safety
///
/// As for [`load_parts`].
#[inline]
pub(super) unsafe fn load<W: Value>(ptr: *mut W, order: Ordering) -> W {
    // SAFETY: the same contract.
    Lock::of_word(ptr.addr()).read(order, move || unsafe { load_parts(ptr) }).0
}

/// Replaces the word by `f` of it unless `f` declines, and returns the old value.
///
/// # Safety
///
/// As for [`load_parts`].
#[inline]
pub(super) unsafe fn update<W: Value>(ptr: *mut W, f: impl FnOnce(W) -> Option<W>) -> W {
    // SAFETY: the same contract.
    Lock::of_word(ptr.addr()).0.write(|_| unsafe {
        let old = load_parts(ptr);
        (old, f(old).map(|new| store_parts(ptr, new)).is_some())
    })
}
