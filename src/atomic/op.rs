//! The table of operations. It says which operator each method applies to each kind of type, and both
//! the methods and `cpu::lowering` read it.

use core::sync::atomic::Ordering::{self, AcqRel, Acquire, Relaxed, Release};

use super::{Atomic, Token, retry, route};
use crate::AtomicPrimitive;
use crate::arch::contract::*;
use crate::lower::choice;
use crate::lower::route::{Fetch, Modify};
use crate::primitive::Kind;

/// What a method is made of.
#[derive(Clone, Copy)]
pub(crate) enum Recipe {
    /// One step that is no read-modify-write.
    Only(Step),
    /// One read-modify-write.
    Apply(Rmw, Returns),
    /// A load, and then the operator if it would change the value.
    IfChanges(Rmw),
    /// A compare-exchange loop around a closure, which is only a load if that declines.
    Retry,
    /// `fetch_not` or a swap, according to the operand.
    BoolNand,
    Consume,
    Spin,
    TrySpin,
    Barrier,
}

macro_rules! ops {
    ($($op:ident $name:ident: $($kind:pat => $recipe:expr),+;)*) => {
        /// An operation to ask [`lowering`](crate::cpu::lowering) about.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Op {
            $(#[doc = concat!("`", stringify!($name), "`.")] $op,)*
        }

        impl Op {
            /// Every operation. This list may grow.
            pub const ALL: &[Self] = &[$(Self::$op),*];

            /// The name of the method, such as `"fetch_add"`.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$op => stringify!($name),)*
                }
            }

            /// It is `None` if that kind of type lacks the operation.
            pub(crate) const fn recipe(self, kind: Kind) -> Option<Recipe> {
                use {Kind::*, Recipe::*, Returns::*};
                match (self, kind) {
                    $($((Self::$op, $kind) => Some($recipe),)+)*
                    _ => None,
                }
            }
        }
    };
}

ops! {
    Load load: _ => Only(Step::Load);
    Store store: _ => Only(Step::Store);
    Swap swap: _ => Apply(SWAP, Old);
    CompareExchange compare_exchange: _ => Only(Step::Cas);
    CompareExchangeWeak compare_exchange_weak: _ => Only(Step::Cas);
    FetchAdd fetch_add: Signed | Unsigned => Apply(ADD, Old), Float => Apply(FADD, Old);
    FetchSub fetch_sub: Signed | Unsigned => Apply(SUB, Old), Float => Apply(FSUB, Old);
    FetchAnd fetch_and: Signed | Unsigned | Bool | Pointer => Apply(AND, Old);
    FetchNand fetch_nand: Signed | Unsigned => Apply(NAND, Old), Bool => BoolNand;
    FetchOr fetch_or: Signed | Unsigned | Bool | Pointer => Apply(OR, Old);
    FetchXor fetch_xor: Signed | Unsigned | Bool | Pointer => Apply(XOR, Old);
    FetchNot fetch_not: Signed | Unsigned | Bool => Apply(XOR, Old);
    // Adding a float's top bit flips it, and x86 has an instruction for that.
    FetchNeg fetch_neg: Signed | Unsigned => Apply(NEG, Old), Float => Apply(ADD, Old);
    FetchMax fetch_max: Signed => Apply(SMAX, Old), Unsigned => Apply(UMAX, Old), Float => Apply(FMAX, Old);
    FetchMin fetch_min: Signed => Apply(SMIN, Old), Unsigned => Apply(UMIN, Old), Float => Apply(FMIN, Old);
    FetchAbs fetch_abs: Float => Apply(AND, Old);
    FetchMaximum fetch_maximum: Float => Apply(FMAXIMUM, Old);
    FetchMinimum fetch_minimum: Float => Apply(FMINIMUM, Old);
    FetchByteAdd fetch_byte_add: Pointer => Apply(ADD, Old);
    FetchByteSub fetch_byte_sub: Pointer => Apply(SUB, Old);
    Add add: Signed | Unsigned => Apply(ADD, Nothing), Float => Apply(FADD, Nothing);
    Sub sub: Signed | Unsigned => Apply(SUB, Nothing), Float => Apply(FSUB, Nothing);
    And and: Signed | Unsigned | Bool | Pointer => Apply(AND, Nothing);
    Or or: Signed | Unsigned | Bool | Pointer => Apply(OR, Nothing);
    Xor xor: Signed | Unsigned | Bool | Pointer => Apply(XOR, Nothing);
    Not not: Signed | Unsigned => Apply(NOT, Nothing), Bool => Apply(XOR, Nothing);
    Neg neg: Signed | Unsigned => Apply(NEG, Nothing);
    BitSet bit_set: Signed | Unsigned | Bool | Pointer => Apply(OR, Bit);
    BitClear bit_clear: Signed | Unsigned | Bool | Pointer => Apply(AND, Bit);
    BitToggle bit_toggle: Signed | Unsigned | Bool | Pointer => Apply(XOR, Bit);
    Update update: _ => Retry;
    TryUpdate try_update: _ => Retry;
    RaiseTo raise_to: Signed => IfChanges(SMAX), Unsigned => IfChanges(UMAX), Float => IfChanges(FMAX);
    LowerTo lower_to: Signed => IfChanges(SMIN), Unsigned => IfChanges(UMIN), Float => IfChanges(FMIN);
    FetchAddUnless fetch_add_unless: Signed | Unsigned => Retry;
    IncNotZero inc_not_zero: Signed | Unsigned => Retry;
    DecIfPositive dec_if_positive: Signed | Unsigned => Retry;
    SubAndTest sub_and_test: Signed | Unsigned => Apply(SUB, IsZero);
    SpinUntil spin_until: _ => Spin;
    Fence fence: _ => Barrier;
    LoadConsume load_consume: _ => Consume;
    TrySpinUntil try_spin_until: _ => TrySpin;
}

impl Op {
    /// Whether `Atomic<T>` has this operation.
    pub const fn applies_to<T: AtomicPrimitive>(self) -> bool {
        self.recipe(T::KIND).is_some()
    }

    /// Whether the operation takes `order` without panicking.
    pub const fn accepts(self, order: Ordering) -> bool {
        !matches!(
            (self, order),
            (Self::Load | Self::SpinUntil | Self::TrySpinUntil, Release | AcqRel)
                | (Self::Store, Acquire | AcqRel)
                | (Self::Fence, Relaxed)
        )
    }

    /// The operator for this kind of type. [`with_operator`] names one for every kind, so a kind that
    /// has none gets another's.
    pub(crate) const fn operator(self, kind: Kind) -> Rmw {
        let (kinds, mut index) = ([kind, Kind::Unsigned, Kind::Float, Kind::Pointer], 0);
        loop {
            if let Some(Recipe::Apply(op, _) | Recipe::IfChanges(op)) = self.recipe(kinds[index]) {
                return op;
            }
            index += 1;
        }
    }
}

/// Calls `$atomic.$method::<OP>(…)`, where `OP` is the table's operator for `$op` on the `T` that is
/// in scope. Stable Rust can't compute a const argument from `T`, so a constant picks the function, as
/// in [`route`].
macro_rules! with_operator {
    ($op:ident, $atomic:ident.$method:ident($($argument:expr),*)) => {{
        use $crate::{atomic::Op, primitive::Kind};
        (const {
            match T::KIND {
                Kind::Signed => Self::$method::<{ Op::$op.operator(Kind::Signed) }>,
                Kind::Float => Self::$method::<{ Op::$op.operator(Kind::Float) }>,
                Kind::Bool => Self::$method::<{ Op::$op.operator(Kind::Bool) }>,
                Kind::Unsigned => Self::$method::<{ Op::$op.operator(Kind::Unsigned) }>,
                Kind::Pointer => Self::$method::<{ Op::$op.operator(Kind::Pointer) }>,
                Kind::Nullable => Self::$method::<{ Op::$op.operator(Kind::Nullable) }>,
                Kind::Pair => Self::$method::<{ Op::$op.operator(Kind::Pair) }>,
            }
        })($atomic, $($argument),*)
    }};
}
pub(crate) use with_operator;

/// Whether `op` is a float operator that no candidate has, and so is a loop.
pub(crate) const fn is_float_loop<W: Word>(op: Rmw) -> bool {
    is_float(op) && !choice::has_candidate::<W>(op)
}

impl<T: AtomicPrimitive, C: Token> Atomic<T, C> {
    /// Applies `OP` and returns the old value.
    ///
    /// # Safety
    ///
    /// `OP` with this operand leaves a valid `T`.
    #[inline(always)]
    pub(crate) unsafe fn fetch<const OP: Rmw>(&self, operand: T::Word, order: Ordering) -> T {
        // SAFETY: see `word`.
        unsafe {
            T::from_word(if const { is_float_loop::<T::Word>(OP) } {
                // As a float, the operand stays in the register that it came in.
                let operand = T::from_word(operand);
                let apply = move |old: T::Word| Some(old.apply::<OP>(operand.to_word()));
                retry::update::<false, C, _>(self.word(), order, Relaxed, apply).0
            } else {
                route::perform::<C, Fetch<OP>, _>(self.word(), operand, (), order)
            })
        }
    }

    /// [`fetch`](Self::fetch) with no result.
    ///
    /// # Safety
    ///
    /// As for that method.
    #[inline(always)]
    pub(super) unsafe fn modify<const OP: Rmw>(&self, operand: T::Word, order: Ordering) {
        // SAFETY: see `word`.
        unsafe {
            if const { is_float_loop::<T::Word>(OP) } {
                self.fetch::<OP>(operand, order);
            } else {
                route::perform::<C, Modify<OP>, _>(self.word(), operand, (), order);
            }
        }
    }
}
