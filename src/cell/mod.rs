//! [`AtomicCell`]: a value of any type that threads can share.
//!
//! The size and alignment of the type decide, at compile time, which of [`empty`], [`word`] and
//! [`locked`] serves it. The three have functions of the same names.

mod arithmetic;
mod empty;
mod launder;
mod locked;
#[cfg(model)]
mod model;
mod word;

use core::cell::UnsafeCell;
use core::fmt;
use core::mem::{ManuallyDrop, needs_drop};
use core::panic::{RefUnwindSafe, UnwindSafe};

use crate::Atomic;
use crate::arch::Backend;
use crate::arch::contract::Isa;

/// A [`Cell`](core::cell::Cell) that threads can share, for a value of any type.
///
/// It has the methods, bounds and layout of crossbeam's `AtomicCell`. Loads acquire, stores
/// release, and the other operations do both.
///
/// ```
/// use asm_atomics::AtomicCell;
///
/// #[derive(Clone, Copy, Debug, PartialEq, Eq)]
/// enum State {
///     Idle,
///     Running { worker: u32 },
/// }
///
/// let state = AtomicCell::new(State::Idle);
/// assert!(state.compare_exchange(State::Idle, State::Running { worker: 3 }).is_ok());
/// assert_eq!(state.load(), State::Running { worker: 3 });
/// ```
///
/// A `T` of 1, 2, 4, 8 or 16 bytes that is aligned to its size uses the instructions of the
/// [`Atomic`] integer of that size. Any other `T` takes [the lock](Atomic#the-lock), which rules out
/// other processes, signal handlers, the child of a `fork` among threads, and stopping or killing a
/// thread that uses it. [`is_lock_free`](Self::is_lock_free) shows how to avoid that.
///
/// Padding may be undefined, and pointers in `T` keep their provenance. `Eq`, `Drop` and closures
/// never run while the lock is held.
///
/// On the [portable back end](crate::cpu::backend) every cell with any bytes takes the lock, for
/// loads too. Under Miri and MemorySanitizer an update starts again whenever a cell that shares its
/// lock is written, so there `Eq` and the closure must not write to a cell.
#[repr(transparent)]
pub struct AtomicCell<T> {
    /// `UnsafeCell` hides the niches of `T`, so an enum around the cell never reads these bytes.
    #[cfg(not(model))]
    value: UnsafeCell<T>,
    #[cfg(model)]
    value: crate::model::Slot<T>,
}

/// Evaluates `$then` with `$word` as the integer that `T` fits, or else `$otherwise`. Only the
/// branch that is taken is compiled.
macro_rules! with_word {
    ($word:ident => $then:expr, $otherwise:expr) => {
        with_word!([u8 u16 u32 u64 word::WidestSupported], $word => $then, $otherwise)
    };
    ([$($integer:ty)*], $word:ident => $then:expr, $otherwise:expr) => {
        $(if const { word::fits::<T, $integer>() } {
            type $word = $integer;
            $then
        } else)* {
            $otherwise
        }
    };
}

/// Calls the function of this name in the module that serves `T`.
///
/// The methods that write and return a value are `inline(always)`. The compiler counts their cold
/// paths and would leave them out of line, where the call costs more than an uncontended lock.
#[cfg(not(model))]
macro_rules! call {
    ($function:ident($($argument:expr),*)) => {{
        const { Self::require_support() };
        if const { size_of::<T>() == 0 } {
            empty::$function($($argument),*)
        } else {
            with_word!(W => word::$function::<T, W>($($argument),*), locked::$function($($argument),*))
        }
    }};
}

#[cfg(model)]
macro_rules! call {
    ($function:ident($($argument:expr),*)) => {
        crate::model::Slot::$function($($argument),*)
    };
}

#[cfg(not(model))]
impl<T> AtomicCell<T> {
    /// A cell that holds `value`.
    #[inline]
    pub const fn new(value: T) -> Self {
        Self { value: UnsafeCell::new(value) }
    }

    /// The value.
    #[inline]
    pub const fn into_inner(self) -> T {
        // A `const fn` can't move a field out of a value that may have a destructor.
        let cell = ManuallyDrop::new(self);
        // SAFETY: both wrappers are transparent, and the cell is never dropped.
        unsafe { (&raw const cell).cast::<T>().read() }
    }

    /// The address of the value. An access through it must not race with the cell's operations.
    #[inline]
    pub const fn as_ptr(&self) -> *mut T {
        self.value.get()
    }
}

impl<T> AtomicCell<T> {
    /// Whether this cell is lock-free on every CPU that the build runs on.
    ///
    /// A struct of the right size becomes lock-free once it is aligned to that size:
    ///
    /// ```
    /// # use asm_atomics::{AtomicCell, cpu};
    /// #[repr(align(4))]
    /// struct Colour([u8; 4]);
    ///
    /// assert!(!AtomicCell::<[u8; 4]>::is_lock_free());
    /// assert!(AtomicCell::<Colour>::is_lock_free() || cpu::backend() == "portable");
    /// ```
    #[inline]
    #[must_use]
    pub const fn is_lock_free() -> bool {
        with_word!(W => Atomic::<W>::is_always_lock_free(), size_of::<T>() == 0)
    }

    /// Whether this cell is lock-free on this CPU. In a baseline build for x86_64, that includes
    /// 16 bytes, for which [`is_lock_free`](Self::is_lock_free) is false.
    ///
    /// ```
    /// # use asm_atomics::AtomicCell;
    /// assert!(!AtomicCell::<[u64; 3]>::is_lock_free_here());
    /// ```
    #[inline]
    #[must_use]
    pub fn is_lock_free_here() -> bool {
        with_word!(W => Atomic::<W>::is_lock_free(), size_of::<T>() == 0)
    }

    /// Stops the build if this cell would take the lock on a GPU. Call it in a `const` block.
    const fn require_support() {
        if Backend::UNSUPPORTED.is_none() || Self::is_lock_free() {
            return;
        }
        if !Backend::IN_ASSEMBLY {
            panic!("every `AtomicCell` would take a lock on this GPU: use `Atomic`");
        }
        if let (Some(message), 16, 16) = (Backend::UNSUPPORTED, size_of::<T>(), align_of::<T>()) {
            panic!("{}", message);
        }
        panic!(
            "a GPU can't take a lock, so an `AtomicCell` there needs a type of 1, 2, 4, 8 or 16 bytes \
             that is aligned to its size: add `#[repr(align(N))]`"
        );
    }

    /// Stores `value` and drops the old one. It is [`Atomic::store`], or a [`swap`](Self::swap) if
    /// `T` has a destructor.
    ///
    /// ```
    /// # use asm_atomics::AtomicCell;
    /// let name = AtomicCell::new(String::from("old"));
    /// name.store(String::from("new"));
    /// assert_eq!(name.into_inner(), "new");
    /// ```
    #[inline]
    pub fn store(&self, value: T) {
        if const { needs_drop::<T>() } {
            drop(self.swap(value));
        } else {
            // SAFETY: the cell is live, and `call` picks the module that serves it.
            unsafe { call!(store(self.as_ptr(), value)) }
        }
    }

    /// Stores `value` and returns the old one, as [`Atomic::swap`] does.
    ///
    /// ```
    /// # use asm_atomics::AtomicCell;
    /// assert_eq!(AtomicCell::new(Box::new(1)).swap(Box::new(2)), Box::new(1));
    /// ```
    #[inline(always)]
    pub fn swap(&self, value: T) -> T {
        // SAFETY: the cell is live, and `call` picks the module that serves it.
        unsafe { call!(swap(self.as_ptr(), value)) }
    }
}

impl<T: Default> AtomicCell<T> {
    /// A [`swap`](Self::swap) with the default value.
    ///
    /// ```
    /// # use asm_atomics::AtomicCell;
    /// let job = AtomicCell::new(Some(Box::new(7)));
    /// assert_eq!((job.take(), job.take()), (Some(Box::new(7)), None));
    /// ```
    #[inline]
    pub fn take(&self) -> T {
        self.swap(T::default())
    }
}

impl<T: Copy> AtomicCell<T> {
    /// Loads the value, as [`Atomic::load`] does.
    ///
    /// ```
    /// # use asm_atomics::AtomicCell;
    /// assert_eq!(AtomicCell::new((1_u8, 2_u32)).load(), (1, 2));
    /// ```
    #[inline]
    pub fn load(&self) -> T {
        // SAFETY: the cell is live, and `call` picks the module that serves it.
        unsafe { call!(load(self.as_ptr())) }
    }
}

impl<T: Copy + Eq> AtomicCell<T> {
    /// Stores `new` if the value equals `current` by `Eq`. Either result holds the value found.
    ///
    /// It is [`Atomic::compare_exchange`], repeated if the two are equal but their bits differ.
    ///
    /// ```
    /// # use asm_atomics::AtomicCell;
    /// let owner = AtomicCell::new(None);
    /// assert_eq!(owner.compare_exchange(None, Some(1_u64)), Ok(None));
    /// assert_eq!(owner.compare_exchange(None, Some(2)), Err(Some(1)));
    /// ```
    #[inline(always)]
    pub fn compare_exchange(&self, current: T, new: T) -> Result<T, T> {
        // SAFETY: the cell is live, and `call` picks the module that serves it.
        unsafe { call!(exchange_if_equal(self.as_ptr(), current, new)) }
    }

    /// Replaces the value by `f` of it, unless `f` returns `None`. Either result holds the old
    /// value. As in [`Atomic::try_update`], `f` runs again if the value has changed meanwhile, even
    /// in a field that `Eq` ignores.
    ///
    /// ```
    /// # use asm_atomics::AtomicCell;
    /// let range = AtomicCell::new((0_u32, 1_u32));
    /// let pop = |(start, end)| (start < end).then(|| (start + 1, end));
    /// assert_eq!(range.fetch_update(pop), Ok((0, 1)));
    /// assert_eq!(range.fetch_update(pop), Err((1, 1)));
    /// ```
    #[inline(always)]
    pub fn fetch_update<F: FnMut(T) -> Option<T>>(&self, f: F) -> Result<T, T> {
        // SAFETY: the cell is live, and `call` picks the module that serves it.
        unsafe { call!(fetch_update(self.as_ptr(), f)) }
    }
}

// SAFETY: a shared cell moves or copies whole values between threads, and lends out no reference.
unsafe impl<T: Send> Sync for AtomicCell<T> {}

impl<T> UnwindSafe for AtomicCell<T> {}
impl<T> RefUnwindSafe for AtomicCell<T> {}

impl<T: Default> Default for AtomicCell<T> {
    #[inline]
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T> From<T> for AtomicCell<T> {
    #[inline]
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

impl<T: Copy + fmt::Debug> fmt::Debug for AtomicCell<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AtomicCell").field("value", &self.load()).finish()
    }
}
