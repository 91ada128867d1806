//! The features that this process has settled on.
//!
//! They are written once, and the first writer wins: if one thread took the lock while another used
//! an instruction, updates would be lost. The word publishes nothing but itself, so relaxed accesses
//! are enough.

use core::ptr::null_mut;
use core::sync::atomic::Ordering::Relaxed;

use super::route::{self, BUILT_FOR, Baseline, USABLE};
use crate::arch::Backend;
use crate::arch::contract::{Detect, Extension, Features, Isa, Source};
use crate::os;

/// The features that `cpu::init` accepts. The portable back end accepts and ignores any, so that a
/// program that calls it also runs under Miri.
pub(crate) const ACCEPTED: Features =
    if Backend::IN_ASSEMBLY { Extension::all(Backend::EXTENSIONS) } else { Features(!0) };

/// Whether there is a way to ask for the features. If not, only `cpu::init` can add any.
pub(crate) const DETECTS: bool = has_any(Backend::SOURCES);

const fn has_any(sources: &[Source]) -> bool {
    match sources {
        [] => false,
        [Source::Instruction, ..] => true,
        [first, rest @ ..] => os::features::offers(*first) || has_any(rest),
    }
}

/// The settled features in the low bits, and a mark that they are settled. It is zero before that.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct State(u32);

impl State {
    /// It is the sign bit, which every ISA can test cheaply.
    const SETTLED: u32 = 1 << 31;

    const fn settled_on(features: Features) -> Self {
        Self(features.0 as u32 | Self::SETTLED)
    }

    /// The fewest bits whose presence shows that the process has settled on `features` or more.
    pub(crate) const fn needed_for(features: Features) -> Self {
        let open = features.without(BUILT_FOR);
        Self(if open.is_empty() { Self::SETTLED } else { open.0 as u32 })
    }

    #[inline(always)]
    pub(crate) fn lacks(self, needed: Self) -> bool {
        self.0 & needed.0 != needed.0
    }

    #[inline(always)]
    pub(crate) fn is_settled(self) -> bool {
        (self.0 as i32) < 0
    }

    #[inline(always)]
    fn features(self) -> Features {
        Features(self.0 as u16)
    }
}

cfg_if::cfg_if! {
    if #[cfg(target_has_atomic = "32")] {
        use core::sync::atomic::AtomicU32;

        use super::route::Cas;
        use crate::arch::contract::Feature;

        static STATE: AtomicU32 = AtomicU32::new(0);

        #[inline(always)]
        fn load() -> State {
            State(STATE.load(Relaxed))
        }

        /// Stores `state` unless `word` has one already, and returns the one that stands.
        fn store_first(word: &AtomicU32, state: State) -> State {
            // SAFETY: the word is borrowed, and the baseline needs no detection. Core's
            // compare-exchange would call a libgcc helper on AArch64.
            match unsafe { route::cas::<Baseline, Cas, u32>(word.as_ptr(), 0, state.0, Relaxed) } {
                (_, true) => state,
                (earlier, false) => State(earlier),
            }
        }

        /// Settles on `wanted` unless it is too late, and returns the features that stand.
        ///
        /// Whether a double word takes the lock is decided by the first copy of the library to get
        /// here. The others follow it, whatever `cpu::init` or a newer sandbox has told them.
        fn propose(mut wanted: Features) -> Features {
            const DECIDING: Features = Features::only(Feature::Cmpxchg16b)
                .with(Feature::Zacas)
                .with(Feature::Partword)
                .with(Feature::Quadword)
                .intersection(USABLE);
            if let Some(word) = os::table::features().filter(|_| !DECIDING.is_empty()) {
                let first = store_first(word, State::settled_on(wanted)).features();
                let agreed = wanted.without(DECIDING).union(first.intersection(DECIDING));
                wanted = Extension::usable(Backend::EXTENSIONS, agreed.union(BUILT_FOR));
            }
            store_first(&STATE, State::settled_on(wanted)).features()
        }
    } else {
        // A chip with no compare-exchange has no features to agree on.
        const _: () = assert!(USABLE.is_empty());

        fn load() -> State {
            State::settled_on(Features::NONE)
        }

        fn propose(wanted: Features) -> Features {
            wanted
        }
    }
}

/// The state as the inline test reads it. It may be empty although the features are settled, until
/// [`Cache::fill`] has been called.
#[inline(always)]
pub(crate) fn cached() -> State {
    if const { Backend::COPIES_STATE } { State(Backend::read_state_copy()) } else { load() }
}

/// Where [`cached`] reads. It is nothing at all, unless the back end keeps a copy in each executable
/// and shared object. A cold path is passed its caller's, because it may lie in another object.
#[derive(Clone, Copy)]
pub(crate) struct Cache([*mut u32; Backend::COPIES_STATE as usize]);

#[allow(unconditional_panic, clippy::out_of_bounds_indexing, reason = "an empty one isn't indexed")]
impl Cache {
    #[inline(always)]
    pub(crate) fn here() -> Self {
        let copy = if const { Backend::COPIES_STATE } { Backend::state_copy() } else { null_mut() };
        Self([copy; Backend::COPIES_STATE as usize])
    }

    #[inline(always)]
    pub(crate) fn read(self) -> State {
        if const { Backend::COPIES_STATE } {
            // SAFETY: the copy is an aligned word, in an object that is running.
            State(unsafe { route::load::<Baseline, _>(self.0[0], Relaxed) })
        } else {
            load()
        }
    }

    /// Settles the features if that is still to do, and makes this cache hold them.
    #[cold]
    #[inline]
    pub(crate) fn fill(self) {
        let state = State::settled_on(current());
        if const { Backend::COPIES_STATE } {
            // SAFETY: as in `read`.
            unsafe { route::store::<Baseline, _>(self.0[0], state.0, Relaxed) };
        }
    }
}

/// The settled features. The first call detects them.
#[inline(always)]
pub(crate) fn current() -> Features {
    if const { USABLE.is_empty() } {
        return Features::NONE;
    }
    let state = load();
    if state.is_settled() { state.features() } else { detect() }
}

#[cold]
#[inline(never)]
fn detect() -> Features {
    let found = if const { DETECTS } { Backend::detect(os::features::ask) } else { Features::NONE };
    settle(found).unwrap_or_else(|earlier| earlier)
}

/// Settles on what this build can use of `found`, and returns that. If a different choice was made
/// earlier, it fails with that choice.
pub(crate) fn settle(found: Features) -> Result<Features, Features> {
    let wanted = Extension::usable(Backend::EXTENSIONS, found.union(BUILT_FOR));
    let standing = propose(wanted);
    if standing == wanted { Ok(wanted) } else { Err(standing) }
}
