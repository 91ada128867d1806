//! The area that glibc registered. A thread can have only one, so registering our own would take it
//! from the program's allocator.
//!
//! Every function is inline, so that only a program that calls them refers to glibc's rseq symbols.
//! If it is linked against glibc 2.35 or later, even a weak reference makes it need 2.35.

use core::num::NonZeroIsize;
use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

use crate::arch::Backend;
use crate::arch::contract::Unavailable;
use crate::arch::contract::linux::releases;
use crate::arch::contract::rseq::{CPU_ID, Cpus, RowAdd, Rseq};
use crate::os::release;

#[inline]
pub(crate) fn status() -> Result<(), Unavailable> {
    let offset = offset()?;
    if !kernel_is_trusted() {
        let is_faulty = KERNEL.load(Relaxed) == FAULTY;
        return Err(if is_faulty { Unavailable::FaultyKernel } else { Unavailable::Refused });
    }
    // SAFETY: glibc keeps an area there for every thread, even if the kernel refused it. The
    // kernel writes the field only while this thread is stopped.
    let cpu = unsafe {
        let area = Backend::thread_pointer().wrapping_offset(offset.get());
        area.add(CPU_ID).cast::<i32>().read_volatile()
    };
    if cpu < 0 { Err(Unavailable::ThreadNotRegistered) } else { Ok(()) }
}

/// Where each thread has its area, under a kernel that can be trusted with it.
#[derive(Clone, Copy)]
pub(crate) struct Area(NonZeroIsize);

impl Area {
    #[inline(always)]
    pub(crate) fn find() -> Option<Self> {
        match offset() {
            Ok(offset) if kernel_is_trusted() => Some(Self(offset)),
            _ => None,
        }
    }

    /// # Safety
    ///
    /// As for [`Rseq::add_on_this_cpu`], apart from the offset.
    #[inline(always)]
    pub(crate) unsafe fn add_on_this_cpu(self, add: RowAdd<impl Cpus>) -> bool {
        // SAFETY: the offset is glibc's, and the caller vouches for the words.
        unsafe { Backend::add_on_this_cpu(self.0.get(), add) }
    }
}

/// The distance from a thread's pointer to its area.
#[inline(always)]
fn offset() -> Result<NonZeroIsize, Unavailable> {
    if const { !cfg!(target_env = "gnu") } {
        return Err(Unavailable::OldCLibrary);
    }
    let Some(glibc) = Backend::registration() else { return Err(Unavailable::NotInThisBuild) };
    match NonZeroIsize::new(glibc.offset) {
        Some(offset) => Ok(offset),
        None if glibc.size.is_null() => Err(Unavailable::OldCLibrary),
        None => Err(Unavailable::NotRegistered),
    }
}

/// What is known about the kernel. Threads needn't agree on it, since locked adds have their own words.
static KERNEL: AtomicU8 = AtomicU8::new(NOT_ASKED);

const NOT_ASKED: u8 = 0;
/// It is the only odd one, so that one instruction tests for it.
const TRUSTED: u8 = 1;
const FAULTY: u8 = 2;
const UNKNOWN: u8 = 4;

/// Whether the kernel is known to abort sequences.
#[inline(always)]
fn kernel_is_trusted() -> bool {
    #[cold]
    #[inline(never)]
    fn ask() -> bool {
        let answer = match release::lacks(releases::RSEQ) {
            Ok(()) => TRUSTED,
            Err(Unavailable::FaultyKernel) => FAULTY,
            Err(_) => UNKNOWN,
        };
        KERNEL.store(answer, Relaxed);
        answer == TRUSTED
    }

    #[cold]
    #[inline(always)]
    fn unlikely() {}

    if const { releases::RSEQ.is_none() } {
        return true;
    }
    let kernel = KERNEL.load(Relaxed);
    if kernel & TRUSTED != 0 {
        return true;
    }
    unlikely();
    kernel == NOT_ASKED && ask()
}
