//! Contexts: what is known about an operation when it is compiled, beside its word.

use super::Features;

/// The threads among which an operation is atomic, and orders memory. Each includes those before it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scope {
    Thread,
    WorkGroup,
    Device,
    System,
}

/// Who shares a word, and what is known about the CPU. Every token is one.
///
/// Each list of candidates takes the context as its parameter, so a GPU's candidates can name the
/// scope in their instructions, and a CPU's needn't know of it.
pub(crate) trait Context: 'static {
    const SCOPE: Scope = Scope::System;

    /// Exactly the features to use. With `None`, those that the build isn't for are tested at run time.
    const TIER: Option<Features> = None;
}

/// The default for [`Atomic`](crate::Atomic), with which each operation asks about the CPU itself,
/// and is atomic in the whole system.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(
    feature = "zerocopy",
    derive(zerocopy::FromBytes, zerocopy::KnownLayout, zerocopy::Unaligned)
)]
#[repr(C)]
pub struct Auto([u8; 0]);

impl Context for Auto {}

/// The threads of every kernel of this program on one GPU. It is PTX's `.gpu`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Device;

impl Context for Device {
    const SCOPE: Scope = Scope::Device;
}

/// The threads of one work-group, which CUDA calls a block. It is PTX's `.cta`.
#[derive(Clone, Copy, Debug, Default)]
pub struct WorkGroup;

impl Context for WorkGroup {
    const SCOPE: Scope = Scope::WorkGroup;
}

/// One thread and its signal or interrupt handlers. It is the context of `Local`.
#[derive(Clone, Copy)]
pub(crate) struct Thread;

impl Context for Thread {
    const SCOPE: Scope = Scope::Thread;
}
