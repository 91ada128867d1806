//! Says how an operation is done, from its recipe and the back end's description of each step.

use core::any::type_name;
use core::sync::atomic::Ordering::{self, Relaxed};

use super::{Lowering, Op};
use crate::AtomicPrimitive;
use crate::arch::Backend;
use crate::arch::contract::*;
use crate::atomic::{CONSUME, Recipe, changes_by_instruction, is_float_loop};
use crate::lower::report;

/// How `op` on an `Atomic<T>` is done on this CPU. If the operation takes two
/// orderings, `order` stands for the first, and the second is as much of `order` as a load can have.
/// `load_consume` takes none, and ignores `order`.
///
/// ```
/// use asm_atomics::{Ordering::Acquire, cpu::{self, Op, Progress}};
///
/// let load = cpu::lowering::<u32>(Op::Load, Acquire);
/// assert_eq!(load.progress(), Progress::WaitFree);
/// assert!(!load.may_write());
/// ```
///
/// # Panics
///
/// Unless `op` [applies to](Op::applies_to) `T` and [accepts](Op::accepts) `order`.
#[track_caller]
pub fn lowering<T: AtomicPrimitive>(op: Op, order: Ordering) -> Lowering {
    let Some(recipe) = op.recipe(T::KIND) else {
        panic!("`Atomic<{}>` has no `{}`", type_name::<T>(), op.name())
    };
    assert!(op.accepts(order), "`{}` does not take {order:?}", op.name());
    describe::<T::Word>(recipe, order)
}

fn describe<W: Word>(recipe: Recipe, order: Ordering) -> Lowering {
    use Recipe::*;

    let only_reads = matches!(recipe, Only(Step::Load) | Consume | Spin | TrySpin | Barrier);
    let mut lowering = Lowering::new(!only_reads);
    let out = &mut lowering;
    let step = report::describe::<W>;
    let retry = |out: &mut Lowering, fetch| {
        step(out, Step::Load, fetch);
        step(out, Step::Cas, order);
        out.loops();
    };
    let apply = |out: &mut Lowering, op, returns| match is_float_loop::<W>(op) {
        true => retry(out, Relaxed),
        false => step(out, Step::Rmw(op, returns), order),
    };
    match recipe {
        Only(only) => step(out, only, order),
        Apply(op, returns) => apply(out, op, returns),
        IfChanges(op) if changes_by_instruction::<W>(op) => {
            step(out, Step::Load, load_part(order));
            apply(out, op, Returns::Old);
        }
        IfChanges(_) | Retry => retry(out, load_part(order)),
        BoolNand => {
            apply(out, XOR, Returns::Old);
            apply(out, SWAP, Returns::Old);
        }
        Consume => step(out, Step::Load, CONSUME),
        Spin => {
            step(out, Step::Load, order);
            step(out, Step::Idle, order);
            out.blocks();
        }
        TrySpin => {
            step(out, Step::Load, order);
            out.push(&[Backend::PAUSE]);
        }
        Barrier => Backend::describe_fence(out, order),
    }
    lowering
}
