//! [`Atomic`], and the operations that every type has.

mod bitwise;
mod integer;
mod loads;
#[cfg(model)]
mod model;
mod number;
mod op;
mod pointer;
mod traits;
#[cfg(not(model))]
mod views;

use core::cell::UnsafeCell;
use core::sync::atomic::Ordering;

pub(crate) use self::bitwise::{mask_operand, ones};
pub(crate) use self::loads::{CONSUME, poll};
pub(crate) use self::number::{changed, changes_by_instruction};
pub use self::op::Op;
pub(crate) use self::op::{Recipe, is_float_loop, with_operator};
use crate::arch::contract::{Auto, Context, Value, cast, load_part};
use crate::lower::route::{Cas, CasWeak, Idle};
use crate::lower::{choice, report};
#[cfg(not(model))]
use crate::lower::{retry, route};
#[cfg(model)]
use crate::model::{route, route as retry};
use crate::{AtomicPrimitive, ordering};

/// What is known about the CPU, or about the threads that share an atomic, as a type. It takes no
/// space.
///
/// A [`Tier`](crate::cpu::Tier) comes only from [`dispatch!`](crate::dispatch), so it proves what its type claims. The
/// [scopes](crate::scope) are tokens too.
pub trait Token: Copy + Send + Sync + 'static + Context {}

impl Token for Auto {}

/// A `T` that threads can share. It has the size of `T`, and is aligned to that size.
///
/// Operations that core's atomics also have behave as those do, panics included.
/// `swap` and the `fetch_` methods return the value from before them. A read-modify-write writes
/// even if that changes nothing, but a conditional one that declines is only a load. Each method
/// names its main instructions, and [`cpu::lowering`](crate::cpu::lowering) tells which one runs here.
///
/// ```
/// use asm_atomics::{Atomic, Ordering::Relaxed};
///
/// let hits = Atomic::new(0_u128);
/// std::thread::scope(|scope| {
///     for _ in 0..4 {
///         scope.spawn(|| hits.fetch_add(1, Relaxed));
///     }
/// });
/// assert_eq!(hits.into_inner(), 4);
/// ```
///
/// `C` says what is known about the CPU, and the scope. Only [`with`](Self::with) changes it.
///
/// # The lock
///
/// A width that this CPU has no instruction for takes a lock, as [`is_lock_free`](Self::is_lock_free)
/// tells. Such a value can't be shared with another process, or be used in a signal or interrupt
/// handler or in the child of a `fork` among threads. Unrelated values share locks, so a thread that
/// is stopped or killed in such an operation can block others. There is no priority inheritance.
#[cfg_attr(
    feature = "zerocopy",
    derive(zerocopy::FromBytes, zerocopy::KnownLayout, zerocopy::Unaligned)
)]
#[repr(C)]
pub struct Atomic<T: AtomicPrimitive, C = Auto> {
    #[cfg(not(model))]
    value: UnsafeCell<T::Stored>,
    #[cfg(model)]
    value: crate::model::Location<T::Word>,
    align: [<T::Word as Value>::Align; 0],
    /// Unlike a `PhantomData`, this lets zerocopy make an atomic only if it may make a `C`.
    cpu: [C; 0],
}

#[cfg(not(model))]
impl<T: AtomicPrimitive> Atomic<T> {
    /// An atomic that holds `value`.
    #[inline]
    pub const fn new(value: T) -> Self {
        // SAFETY: `T::Stored` has the same bytes as `T`.
        Self { value: UnsafeCell::new(unsafe { cast(value) }), align: [], cpu: [] }
    }

    /// Views memory as an atomic.
    ///
    /// ```
    /// # use asm_atomics::{AtomicU8, Ordering::Relaxed};
    /// let mut byte = 1;
    /// // SAFETY: nothing else uses `byte` meanwhile.
    /// unsafe { AtomicU8::from_ptr(&raw mut byte) }.store(2, Relaxed);
    /// assert_eq!(byte, 2);
    /// ```
    ///
    /// # Safety
    ///
    /// For all of `'a`, `ptr` is aligned to the size of `T`, which may be more
    /// than `T`'s own alignment, and meets the rest of [`raw`](crate::raw#safety)'s contract.
    #[inline]
    pub const unsafe fn from_ptr<'a>(ptr: *mut T) -> &'a Self {
        // SAFETY: `Self` is `T` with more alignment, and the caller vouches for that.
        unsafe { &*ptr.cast() }
    }

    /// The value, while nothing else can reach it.
    #[inline]
    pub const fn get_mut(&mut self) -> &mut T {
        // SAFETY: `T::Stored` has the same bytes as `T`, and the borrow is exclusive.
        unsafe { &mut *self.value.get().cast() }
    }

    /// The value.
    #[inline]
    pub const fn into_inner(self) -> T {
        // SAFETY: `T::Stored` has the same bytes as `T`.
        unsafe { cast(self.value.into_inner()) }
    }
}

impl<T: AtomicPrimitive> Atomic<T> {
    /// Whether operations on this type use instructions rather than a lock, on this CPU.
    ///
    /// Check this before doing [what the lock rules out](Self#the-lock) with a wide atomic, and before
    /// sharing one with code that doesn't use this library.
    ///
    /// ```
    /// assert!(asm_atomics::AtomicUsize::is_lock_free());
    /// ```
    #[inline]
    #[must_use]
    pub fn is_lock_free() -> bool {
        report::is_lock_free::<T::Word>()
    }

    /// Whether [`is_lock_free`](Self::is_lock_free) holds on every CPU that this build runs on.
    #[inline]
    #[must_use]
    pub const fn is_always_lock_free() -> bool {
        choice::is_always_lock_free::<T::Word>()
    }

    /// This atomic, with operations that are the bare instructions of a CPU, or that have a narrower
    /// scope. See [`dispatch!`](crate::dispatch) and [`scope`](crate::scope).
    #[inline(always)]
    pub fn with<C: Token>(&self, _token: C) -> &Atomic<T, C> {
        // SAFETY: the layout doesn't depend on `C`, and the token proves what `C` claims.
        unsafe { &*core::ptr::from_ref(self).cast() }
    }

    /// [`with`](Self::with) for a token that claims no feature, and so needs no value as proof.
    #[inline(always)]
    pub(crate) fn in_scope<S: Token>(&self) -> &Atomic<T, S> {
        const { assert!(S::TIER.is_none()) };
        // SAFETY: the layout doesn't depend on `S`.
        unsafe { &*core::ptr::from_ref(self).cast() }
    }
}

impl<T: AtomicPrimitive, C: Token> Atomic<T, C> {
    /// The address of the value.
    #[cfg(not(model))]
    #[inline]
    pub const fn as_ptr(&self) -> *mut T {
        self.value.get() as *mut T
    }

    /// Loads the value: `mov`, `ldar`, or a load and fences.
    ///
    /// A double-width load writes the value back on a CPU with no atomic load
    /// that wide; see [`Lowering::may_write`](crate::cpu::Lowering::may_write).
    ///
    /// ```
    /// # use asm_atomics::{AtomicU128, Ordering::Acquire};
    /// assert_eq!(AtomicU128::new(1 << 100).load(Acquire), 1 << 100);
    /// ```
    ///
    /// # Panics
    ///
    /// If `order` is `Release` or `AcqRel`.
    #[inline]
    #[track_caller]
    pub fn load(&self, order: Ordering) -> T {
        // SAFETY: see `word`.
        unsafe { T::from_word(route::load::<C, _>(self.word(), ordering::for_load(order))) }
    }

    /// Stores `value`: `mov` or `xchg`, `stlr`, or fences and a store.
    ///
    /// ```
    /// # use asm_atomics::{AtomicBool, Ordering::Release};
    /// let ready = AtomicBool::new(false);
    /// ready.store(true, Release);
    /// assert!(ready.into_inner());
    /// ```
    ///
    /// # Panics
    ///
    /// If `order` is `Acquire` or `AcqRel`.
    #[inline]
    #[track_caller]
    pub fn store(&self, value: T, order: Ordering) {
        // SAFETY: see `word`.
        unsafe { route::store::<C, _>(self.word(), value.to_word(), ordering::for_store(order)) }
    }

    /// Stores `value` and returns the old one: `xchg`, `swp` or `amoswap`.
    ///
    /// ```
    /// # use asm_atomics::{AtomicF32, Ordering::AcqRel};
    /// assert_eq!(AtomicF32::new(1.5).swap(2.5, AcqRel), 1.5);
    /// ```
    #[inline]
    pub fn swap(&self, value: T, order: Ordering) -> T {
        // SAFETY: the result is `value`.
        unsafe { with_operator!(Swap, self.fetch(value.to_word(), order)) }
    }

    /// Stores `new` if the value has the bits of `current`: `lock cmpxchg`, `cas`,
    /// `amocas`, or a loop of exclusives. Either result holds the value found.
    ///
    /// The instructions are chosen for the union of the two orderings, so either outcome may be
    /// ordered more strongly than you asked.
    ///
    /// ```
    /// # use asm_atomics::{AtomicU32, Ordering::{AcqRel, Acquire}};
    /// let state = AtomicU32::new(0);
    /// assert_eq!(state.compare_exchange(0, 1, AcqRel, Acquire), Ok(0));
    /// assert_eq!(state.compare_exchange(0, 2, AcqRel, Acquire), Err(1));
    /// ```
    ///
    /// # Panics
    ///
    /// If `failure` is `Release` or `AcqRel`.
    #[inline]
    #[track_caller]
    pub fn compare_exchange(
        &self,
        current: T,
        new: T,
        success: Ordering,
        failure: Ordering,
    ) -> Result<T, T> {
        let order = ordering::for_exchange(success, failure);
        // SAFETY: see `word`.
        unsafe {
            outcome(route::cas::<C, Cas, _>(self.word(), current.to_word(), new.to_word(), order))
        }
    }

    /// A [`compare_exchange`](Self::compare_exchange) that may fail for no reason.
    /// Only the portable and 32-bit Arm back ends take that liberty.
    ///
    /// ```
    /// # use asm_atomics::{AtomicBool, Ordering::{Acquire, Relaxed}};
    /// let locked = AtomicBool::new(false);
    /// while locked.compare_exchange_weak(false, true, Acquire, Relaxed).is_err() {}
    /// assert!(locked.into_inner());
    /// ```
    ///
    /// # Panics
    ///
    /// If `failure` is `Release` or `AcqRel`.
    #[inline]
    #[track_caller]
    pub fn compare_exchange_weak(
        &self,
        current: T,
        new: T,
        success: Ordering,
        failure: Ordering,
    ) -> Result<T, T> {
        let order = ordering::for_exchange(success, failure);
        let (current, new) = (current.to_word(), new.to_word());
        // SAFETY: see `word`.
        unsafe { outcome(route::cas::<C, CasWeak, _>(self.word(), current, new, order)) }
    }

    /// Replaces the value by `f` of it, unless `f` returns `None`. Either result
    /// holds the old value. It is a compare-exchange loop that backs off after
    /// losing a race, so `f` may run more than once.
    ///
    /// ```
    /// # use asm_atomics::{AtomicU8, Ordering::Relaxed};
    /// let n = AtomicU8::new(254);
    /// assert_eq!(n.try_update(Relaxed, Relaxed, |n| n.checked_add(1)), Ok(254));
    /// assert_eq!(n.try_update(Relaxed, Relaxed, |n| n.checked_add(1)), Err(255));
    /// ```
    ///
    /// # Panics
    ///
    /// If `fetch_order` is `Release` or `AcqRel`.
    #[inline]
    #[track_caller]
    pub fn try_update(
        &self,
        set_order: Ordering,
        fetch_order: Ordering,
        f: impl FnMut(T) -> Option<T>,
    ) -> Result<T, T> {
        let fetch = ordering::for_load(fetch_order);
        self.retry::<true>(ordering::for_update(set_order, fetch), fetch, f)
    }

    /// The older name of [`try_update`](Self::try_update).
    #[inline]
    #[track_caller]
    pub fn fetch_update<F: FnMut(T) -> Option<T>>(
        &self,
        set_order: Ordering,
        fetch_order: Ordering,
        f: F,
    ) -> Result<T, T> {
        self.try_update(set_order, fetch_order, f)
    }

    /// A [`try_update`](Self::try_update) that never declines.
    ///
    /// ```
    /// # use asm_atomics::{AtomicU64, Ordering::Relaxed};
    /// let n = AtomicU64::new(6);
    /// assert_eq!(n.update(Relaxed, Relaxed, |n| n * 7), 6);
    /// assert_eq!(n.into_inner(), 42);
    /// ```
    ///
    /// # Panics
    ///
    /// If `fetch_order` is `Release` or `AcqRel`.
    #[inline]
    #[track_caller]
    pub fn update(
        &self,
        set_order: Ordering,
        fetch_order: Ordering,
        mut f: impl FnMut(T) -> T,
    ) -> T {
        let (Ok(old) | Err(old)) = self.try_update(set_order, fetch_order, |old| Some(f(old)));
        old
    }

    /// Loads until `done` accepts the value, and returns that. Between loads it
    /// waits with `wfe`, `wrs.nto` or `pause`, and never enters the kernel.
    ///
    /// The wait may last until the value changes, so `done` should depend on nothing else.
    ///
    /// ```
    /// # use asm_atomics::{AtomicU32, Ordering::{Acquire, Release}};
    /// let answer = AtomicU32::new(0);
    /// std::thread::scope(|scope| {
    ///     scope.spawn(|| answer.store(42, Release));
    ///     assert_eq!(answer.spin_until(Acquire, |value| value != 0), 42);
    /// });
    /// ```
    ///
    /// # Panics
    ///
    /// If `order` is `Release` or `AcqRel`.
    #[inline]
    #[track_caller]
    pub fn spin_until(&self, order: Ordering, mut done: impl FnMut(T) -> bool) -> T {
        loop {
            let value = self.load(order);
            if done(value) {
                return value;
            }
            // SAFETY: see `word`. A token doesn't know how the CPU idles, so this always asks.
            unsafe { route::perform::<Auto, Idle, _>(self.word(), value.to_word(), (), order) };
        }
    }

    /// The address of the word, which is fit to pass to [`route`]. It is aligned, the word is
    /// always a valid `T`, and it is accessed only atomically while `self` is shared. The token `C`
    /// claims only features that the process has settled on.
    #[cfg(not(model))]
    #[inline(always)]
    fn word(&self) -> *mut T::Word {
        self.value.get() as *mut T::Word
    }

    /// [`try_update`](Self::try_update) with its orderings worked out.
    #[inline(always)]
    fn retry<const INLINE: bool>(
        &self,
        order: Ordering,
        fetch: Ordering,
        mut f: impl FnMut(T) -> Option<T>,
    ) -> Result<T, T> {
        // SAFETY: see `word`.
        unsafe {
            outcome(retry::update::<INLINE, C, _>(self.word(), order, fetch, move |old| {
                f(T::from_word(old)).map(T::to_word)
            }))
        }
    }

    /// A conditional operation: if `f` declines, it is only a load.
    #[inline(always)]
    fn update_if(&self, order: Ordering, f: impl FnMut(T) -> Option<T>) -> Result<T, T> {
        self.retry::<false>(order, load_part(order), f)
    }
}

/// # Safety
///
/// `found` is a valid `T`.
#[inline(always)]
pub(crate) unsafe fn outcome<T: AtomicPrimitive>(
    (found, replaced): (T::Word, bool),
) -> Result<T, T> {
    // SAFETY: the caller vouches for it.
    let found = unsafe { T::from_word(found) };
    if replaced { Ok(found) } else { Err(found) }
}
