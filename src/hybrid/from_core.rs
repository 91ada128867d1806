//! The methods that core's atomics also have, and those that are mostly a load. Each uses core's
//! atomic if [`is_cores`] says so.

use core::sync::atomic::Ordering;

use super::Atomic;
use crate::arch::Backend;
use crate::arch::contract::*;
use crate::arch::portable::native::Native;
use crate::atomic::{changed, mask_operand, ones, outcome, poll, with_operator};
use crate::primitive::{Kind, RawPointer};
use crate::{AtomicPrimitive, Bitwise, Number, ordering};

/// Whether core has an atomic `T` that may share an address with the root's. It may not if the root
/// could take the lock.
const fn core_has<T: AtomicPrimitive>() -> bool {
    !cfg!(model) && T::Core::EXISTS && crate::Atomic::<T>::is_always_lock_free()
}

/// Whether `step` is core's. Where core calls a helper, ours is faster. Where core inlines a loop,
/// our test of the features would make old CPUs slower, so that operation stays core's.
const fn is_cores<T: AtomicPrimitive>(step: Step) -> bool {
    let has_helper = matches!(step, Step::Cas | Step::Rmw(SWAP | ADD | SUB | AND | OR | XOR, _));
    core_has::<T>() && !(has_helper && Backend::CORE_CALLS_HELPERS)
}

/// Defines read-modify-writes. A row gives the operation, and its operand as a word.
macro_rules! rmws {
    ($($name:ident($value:ident: $type:ty) = $op:ident, $word:expr;)*) => {$(
        #[doc = concat!("As [`crate::Atomic::", stringify!($name), "`].")]
        #[inline]
        pub fn $name(&self, $value: $type, order: Ordering) -> T {
            // SAFETY: the operation leaves a valid `T`, as it does in the root.
            unsafe { with_operator!($op, self.fetch($word, order)) }
        }
    )*};
}

/// Defines the strong and the weak compare-exchange.
macro_rules! compare_exchanges {
    ($($name:ident: $weak:literal),*) => {$(
        #[doc = concat!("As [`crate::Atomic::", stringify!($name), "`], except that a failure may have")]
        /// only the ordering `failure`.
        #[inline]
        #[track_caller]
        pub fn $name(&self, current: T, new: T, success: Ordering, failure: Ordering) -> Result<T, T> {
            let result = self.exchange::<$weak>(current, new, success, failure);
            if const { !matches!(T::KIND, Kind::Bool) } {
                return result;
            }
            // Core's `AtomicBool` rebuilds its result in a wrapper that rustc inlines early. Doing
            // the same puts the caller's blocks in the same order, and LLVM's output depends on that.
            let (Ok(found) | Err(found)) = result;
            if result.is_ok() { Ok(found) } else { Err(found) }
        }
    )*};
}

impl<T: AtomicPrimitive> Atomic<T> {
    /// As [`crate::Atomic::load`].
    #[inline]
    #[track_caller]
    pub fn load(&self, order: Ordering) -> T {
        if const { !is_cores::<T>(Step::Load) } {
            return self.0.load(order);
        }
        // SAFETY: see `word`.
        unsafe { T::from_word(T::Core::load(self.word(), ordering::for_load(order))) }
    }

    /// As [`crate::Atomic::store`].
    #[inline]
    #[track_caller]
    pub fn store(&self, value: T, order: Ordering) {
        if const { !is_cores::<T>(Step::Store) } {
            return self.0.store(value, order);
        }
        // SAFETY: see `word`.
        unsafe { T::Core::store(self.word(), value.to_word(), ordering::for_store(order)) }
    }

    rmws! {
        swap(value: T) = Swap, value.to_word();
    }

    compare_exchanges!(compare_exchange: false, compare_exchange_weak: true);

    /// As [`crate::Atomic::try_update`], except that it never backs off on a type that core has.
    #[inline]
    #[track_caller]
    pub fn try_update(
        &self,
        set_order: Ordering,
        fetch_order: Ordering,
        mut f: impl FnMut(T) -> Option<T>,
    ) -> Result<T, T> {
        if const { !core_has::<T>() } {
            return self.0.try_update(set_order, fetch_order, f);
        }
        let mut old = self.load(fetch_order);
        while let Some(new) = f(old) {
            match self.compare_exchange_weak(old, new, set_order, fetch_order) {
                Err(found) => old = found,
                replaced => return replaced,
            }
        }
        Err(old)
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

    /// As [`crate::Atomic::try_spin_until`].
    #[inline(always)]
    #[track_caller]
    pub fn try_spin_until(
        &self,
        order: Ordering,
        tries: u32,
        done: impl FnMut(T) -> bool,
    ) -> Result<T, T> {
        if const { !is_cores::<T>(Step::Load) } {
            return self.0.try_spin_until(order, tries, done);
        }
        let order = ordering::for_load(order);
        poll(
            #[inline(always)]
            || self.load(order),
            tries,
            done,
        )
    }

    /// The strong or the weak compare-exchange.
    #[inline]
    #[track_caller]
    fn exchange<const WEAK: bool>(
        &self,
        current: T,
        new: T,
        success: Ordering,
        failure: Ordering,
    ) -> Result<T, T> {
        if const { !is_cores::<T>(Step::Cas) } {
            return if WEAK {
                self.0.compare_exchange_weak(current, new, success, failure)
            } else {
                self.0.compare_exchange(current, new, success, failure)
            };
        }
        let (current, new) = (current.to_word(), new.to_word());
        let failure = ordering::for_failure(failure);
        // SAFETY: see `word`.
        unsafe {
            outcome(T::Core::compare_exchange::<WEAK>(self.word(), current, new, success, failure))
        }
    }

    /// # Safety
    ///
    /// `OP` with this operand leaves a valid `T`.
    #[inline(always)]
    unsafe fn fetch<const OP: Rmw>(&self, operand: T::Word, order: Ordering) -> T {
        // SAFETY: see `word`.
        unsafe {
            if const { is_cores::<T>(Step::Rmw(OP, Returns::Old)) } {
                T::from_word(T::Core::rmw::<OP>(self.word(), operand, order))
            } else {
                self.0.fetch::<OP>(operand, order)
            }
        }
    }

    /// The address of the word. It is aligned, the word is always a valid `T`, and it is accessed
    /// only atomically while `self` is shared.
    #[inline(always)]
    fn word(&self) -> *mut T::Word {
        self.0.as_ptr().cast()
    }
}

impl<T: Number> Atomic<T> {
    rmws! {
        fetch_add(value: T) = FetchAdd, value.to_word();
        fetch_sub(value: T) = FetchSub, value.to_word();
        fetch_max(value: T) = FetchMax, value.to_word();
        fetch_min(value: T) = FetchMin, value.to_word();
    }

    /// As [`crate::Atomic::raise_to`].
    #[inline]
    pub fn raise_to(&self, value: T, order: Ordering) -> T {
        with_operator!(RaiseTo, self.change(value, order))
    }

    /// As [`crate::Atomic::lower_to`].
    #[inline]
    pub fn lower_to(&self, value: T, order: Ordering) -> T {
        with_operator!(LowerTo, self.change(value, order))
    }

    /// The load that usually decides is core's, and the root does the rest.
    #[inline(always)]
    fn change<const OP: Rmw>(&self, value: T, order: Ordering) -> T {
        if const { is_cores::<T>(Step::Load) } {
            let old = self.load(load_part(order));
            if changed::<OP, T>(old, value).is_none() {
                return old;
            }
        }
        self.0.change::<OP>(value, order)
    }
}

impl<T: Bitwise> Atomic<T> {
    rmws! {
        fetch_and(value: T::Mask) = FetchAnd, mask_operand::<T>(value);
        fetch_or(value: T::Mask) = FetchOr, mask_operand::<T>(value);
        fetch_xor(value: T::Mask) = FetchXor, mask_operand::<T>(value);
    }
}

impl<T: Bitwise<Mask = T>> Atomic<T> {
    /// As [`crate::Atomic::fetch_nand`].
    #[inline]
    pub fn fetch_nand(&self, value: T, order: Ordering) -> T {
        if const { matches!(T::KIND, Kind::Bool) } {
            let is_true = value.to_word().has_bit(0);
            if is_true { self.fetch_not(order) } else { self.swap(ones(), order) }
        } else {
            // SAFETY: any bits are a valid integer.
            unsafe { with_operator!(FetchNand, self.fetch(value.to_word(), order)) }
        }
    }

    /// As [`crate::Atomic::fetch_not`].
    #[inline]
    pub fn fetch_not(&self, order: Ordering) -> T {
        self.fetch_xor(ones(), order)
    }
}

impl<T: RawPointer> Atomic<T> {
    rmws! {
        fetch_byte_add(bytes: usize) = FetchByteAdd, mask_operand::<T>(bytes);
        fetch_byte_sub(bytes: usize) = FetchByteSub, mask_operand::<T>(bytes);
    }

    /// As [`crate::Atomic::fetch_ptr_add`].
    #[inline]
    pub fn fetch_ptr_add(&self, count: usize, order: Ordering) -> T {
        self.fetch_byte_add(count.wrapping_mul(T::STRIDE), order)
    }

    /// As [`crate::Atomic::fetch_ptr_sub`].
    #[inline]
    pub fn fetch_ptr_sub(&self, count: usize, order: Ordering) -> T {
        self.fetch_byte_sub(count.wrapping_mul(T::STRIDE), order)
    }
}
