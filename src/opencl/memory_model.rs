//! OpenCL C's memory orders, scopes and fences.

use core::fmt;

use crate::Ordering;
use crate::arch::Backend;
use crate::arch::contract::Isa;

/// Evaluates `$body` with `$token` as the token for a [`MemoryScope`]. On a CPU there is one copy of
/// the body, even if the scope isn't a constant.
#[cfg(gpu)]
macro_rules! in_scope {
    ($scope:expr, $token:ident => $body:expr) => {
        match $scope {
            MemoryScope::WorkItem | MemoryScope::SubGroup | MemoryScope::WorkGroup => {
                type $token = crate::scope::WorkGroup;
                $body
            }
            MemoryScope::Device => {
                type $token = crate::scope::Device;
                $body
            }
            MemoryScope::AllDevices => {
                type $token = crate::cpu::Auto;
                $body
            }
        }
    };
}
#[cfg(not(gpu))]
macro_rules! in_scope {
    ($scope:expr, $token:ident => $body:expr) => {{
        let _: MemoryScope = $scope;
        type $token = crate::cpu::Auto;
        $body
    }};
}

/// Defines an enum whose values are OpenCL C's, and its conversion from them.
macro_rules! enumeration {
    ($(#[$doc:meta])* $name:ident, $c_name:literal { $($variant:ident = $value:literal, $about:literal;)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u32)]
        pub enum $name {
            $(#[doc = $about] $variant = $value,)*
        }

        impl TryFrom<u32> for $name {
            type Error = UnknownValue;

            #[inline]
            fn try_from(value: u32) -> Result<Self, UnknownValue> {
                match value {
                    $($value => Ok(Self::$variant),)*
                    _ => Err(UnknownValue { value, of: $c_name }),
                }
            }
        }
    };
}

enumeration! {
    /// OpenCL C's `memory_order`, with the values that clang gives it.
    ///
    /// ```
    /// # use asm_atomics::{Ordering, opencl::MemoryOrder};
    /// assert_eq!(MemoryOrder::try_from(2), Ok(MemoryOrder::Acquire));
    /// assert_eq!(Ordering::from(MemoryOrder::Acquire), Ordering::Acquire);
    /// assert!(MemoryOrder::try_from(1).is_err()); // OpenCL has no consume.
    /// ```
    MemoryOrder, "memory_order" {
        Relaxed = 0, "`memory_order_relaxed`.";
        Acquire = 2, "`memory_order_acquire`.";
        Release = 3, "`memory_order_release`.";
        AcqRel = 4, "`memory_order_acq_rel`.";
        SeqCst = 5, "`memory_order_seq_cst`.";
    }
}

enumeration! {
    /// OpenCL C's `memory_scope`, with the values that clang gives it.
    ///
    /// On a CPU any two work-items may be on different threads, so every scope is treated as the widest.
    /// A GPU honours it, and treats the two narrowest as `WorkGroup`.
    ///
    /// ```
    /// # use asm_atomics::opencl::MemoryScope;
    /// assert_eq!(MemoryScope::try_from(2), Ok(MemoryScope::Device));
    /// ```
    MemoryScope, "memory_scope" {
        WorkItem = 0, "`memory_scope_work_item`.";
        WorkGroup = 1, "`memory_scope_work_group`.";
        Device = 2, "`memory_scope_device`.";
        AllDevices = 3, "`memory_scope_all_devices`, which 2.0 calls `memory_scope_all_svm_devices`.";
        SubGroup = 4, "`memory_scope_sub_group`.";
    }
}

/// The error for a number that is no [`MemoryOrder`], or no [`MemoryScope`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnknownValue {
    value: u32,
    of: &'static str,
}

impl fmt::Display for UnknownValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is not a value of OpenCL C's {}", self.value, self.of)
    }
}

impl core::error::Error for UnknownValue {}

impl From<MemoryOrder> for Ordering {
    #[inline(always)]
    fn from(order: MemoryOrder) -> Self {
        match order {
            MemoryOrder::Relaxed => Self::Relaxed,
            MemoryOrder::Acquire => Self::Acquire,
            MemoryOrder::Release => Self::Release,
            MemoryOrder::AcqRel => Self::AcqRel,
            MemoryOrder::SeqCst => Self::SeqCst,
        }
    }
}

impl From<Ordering> for MemoryOrder {
    #[inline(always)]
    fn from(order: Ordering) -> Self {
        match order {
            Ordering::Relaxed => Self::Relaxed,
            Ordering::Acquire => Self::Acquire,
            Ordering::Release => Self::Release,
            Ordering::AcqRel => Self::AcqRel,
            _ => Self::SeqCst,
        }
    }
}

/// The flag of a fence for `local` memory. A fence orders all memory whatever its flags are.
pub const CLK_LOCAL_MEM_FENCE: u32 = 1;
/// The flag of a fence for `global` memory.
pub const CLK_GLOBAL_MEM_FENCE: u32 = 2;
/// The flag of a fence for images.
pub const CLK_IMAGE_MEM_FENCE: u32 = 4;

/// A [`fence`](crate::fence), or nothing if `order` is `Relaxed`.
///
/// ```
/// # use asm_atomics::opencl::*;
/// atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, MemoryOrder::Release, MemoryScope::Device);
/// ```
#[inline]
pub fn atomic_work_item_fence(_flags: u32, order: MemoryOrder, scope: MemoryScope) {
    if order != MemoryOrder::Relaxed {
        #[cfg(model)]
        return crate::fence(order.into());
        in_scope!(scope, S => Backend::scoped_fence::<S>(order.into()));
    }
}

/// A `SeqCst` [`fence`](crate::fence). Later versions ask only for `AcqRel`, but OpenCL C 1.2 also keeps
/// earlier stores before later loads.
#[inline]
pub fn mem_fence(flags: u32) {
    atomic_work_item_fence(flags, MemoryOrder::SeqCst, MemoryScope::Device);
}

/// An `Acquire` [`fence`](crate::fence).
#[inline]
pub fn read_mem_fence(flags: u32) {
    atomic_work_item_fence(flags, MemoryOrder::Acquire, MemoryScope::Device);
}

/// A `Release` [`fence`](crate::fence).
#[inline]
pub fn write_mem_fence(flags: u32) {
    atomic_work_item_fence(flags, MemoryOrder::Release, MemoryScope::Device);
}
