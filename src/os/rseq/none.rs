//! A system with no restartable sequences.

use crate::arch::contract::Unavailable;
use crate::arch::contract::rseq::{Cpus, RowAdd};

#[inline]
pub(crate) fn status() -> Result<(), Unavailable> {
    Err(Unavailable::NotInThisBuild)
}

#[derive(Clone, Copy)]
pub(crate) enum Area {}

impl Area {
    #[inline(always)]
    pub(crate) fn find() -> Option<Self> {
        None
    }

    /// # Safety
    ///
    /// It can't be called.
    #[inline(always)]
    pub(crate) unsafe fn add_on_this_cpu(self, _: RowAdd<impl Cpus>) -> bool {
        match self {}
    }
}
