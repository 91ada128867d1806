//! What the restartable sequences of every ISA have in common.
//!
//! Linux shares a small *area* with each thread, in which it keeps the number of the thread's CPU.
//! The thread may store there the address of a *descriptor*, which names a range of instructions.
//! If the thread is preempted, moved or signalled inside that range, the kernel sends it to an abort
//! address. So a range that ends in a store has its CPU to itself up to that store, and needs no lock.
//!
//! Our sequences never try again. An abort is rare, so the caller just makes a locked add to
//! another word. That also gets a debugger through, whose every step aborts a sequence.

use core::ptr::null_mut;

/// Where the area has the CPU's number, a `u32`. It is negative for a thread that isn't registered,
/// so one unsigned comparison turns away both that thread and a CPU that has no row.
#[allow(dead_code, reason = "only three ISAs have a sequence")]
pub(crate) const CPU_ID: usize = 4;

/// Where the area has the descriptor's address, a `u64`. The kernel owns every other field.
#[allow(dead_code, reason = "only three ISAs have a sequence")]
pub(crate) const RSEQ_CS: usize = 8;

/// What glibc says about the areas that it registers. It never changes, so the `asm!` that reads it
/// is `pure` and `nomem`, and a loop reads it once.
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "only three ISAs have a sequence")]
pub(crate) struct Registration {
    /// The address of `__rseq_size`. It is null unless the C library is glibc 2.35 or later.
    pub(crate) size: *const u32,
    /// The distance from a thread's pointer to its area, or 0 if the C library registered none.
    pub(crate) offset: isize,
}

/// An add of `value` to the word `index` of the current CPU's row.
#[allow(dead_code, reason = "only three ISAs have a sequence")]
pub(crate) struct RowAdd<C: Cpus> {
    pub(crate) cpus: C,
    pub(crate) index: usize,
    pub(crate) value: u64,
}

/// Which CPUs have a row, and where: [`Spaced`] or [`Listed`].
#[allow(dead_code, reason = "only three ISAs have a sequence")]
pub(crate) trait Cpus: Copy {
    /// These are constants so that they can be immediates. They are zero for a list.
    const COUNT: usize = 0;
    const STRIDE: usize = 0;

    #[inline(always)]
    fn first(self) -> *mut u64 {
        null_mut()
    }

    #[inline(always)]
    fn list(&self) -> Listed<'_> {
        &[]
    }
}

/// The row of CPU `n` is `n` `Row`s after this one. A CPU from `COUNT` on has none. Both `COUNT` and
/// the size of a `Row` are below 2^31, and `COUNT` is not zero.
pub(crate) type Spaced<Row, const COUNT: usize> = *const [Row; COUNT];

impl<Row, const COUNT: usize> Cpus for Spaced<Row, COUNT> {
    const COUNT: usize = COUNT;
    const STRIDE: usize = size_of::<Row>();

    #[inline(always)]
    fn first(self) -> *mut u64 {
        self.cast_mut().cast()
    }
}

/// The row of each CPU. A CPU has none if that is null, or past the list.
pub(crate) type Listed<'a> = &'a [*mut u64];

impl Cpus for Listed<'_> {
    #[inline(always)]
    fn list(&self) -> Listed<'_> {
        self
    }
}

/// A back end's restartable sequence. [`sequence`] implements it, and the defaults are for a back end
/// that has none.
#[allow(dead_code, reason = "only three ISAs have a sequence")]
pub(crate) trait Rseq {
    /// Reads what glibc says about its rseq areas, through weak references. It is `None` if the back
    /// end has no sequence, and then the other methods are never called.
    #[inline(always)]
    fn registration() -> Option<Registration> {
        None
    }

    /// The address from which the C library finds this thread's variables.
    fn thread_pointer() -> *mut u8 {
        null_mut()
    }

    /// Makes the add with no locked instruction, and says whether it did.
    ///
    /// # Safety
    ///
    /// This thread's rseq area is `offset` bytes from its thread pointer. That word of every row is
    /// aligned and valid for atomic access, and only this method writes it, on that row's CPU.
    unsafe fn add_on_this_cpu<C: Cpus>(_offset: isize, _add: RowAdd<C>) -> bool {
        false
    }
}

/// Implements [`Rseq`] from an ISA's instructions. `thread_pointer` and `registration` are those of
/// the methods of that name. The others are the sequence, and are laid out in this order:
///
/// ```text
///     enter               gives the kernel the descriptor, which is at 2b
/// 3:  check_cpu           reads the CPU's number, and goes to 5f if it is {count} or more
///     spaced or listed    finds the word from {first} and {stride}, or from {list} and {index}
///     commit              adds {value}, and ends with the store
/// 4:  succeed             ends in the signature, which glibc told the kernel to expect before 5
/// 5:  abort               goes to {failed}
/// 6:
/// ```
///
/// Both ways out must withdraw the descriptor. The kernel reads it at the next preemption, and would
/// kill the process if the code had been unloaded by then.
///
/// A signal inside the sequence reports 5 as its program counter. So that label is in line, where the
/// function's unwind table covers it and a backtrace is whole.
///
/// `constants` says how the ISA takes the count and stride of [`Spaced`] rows, and `operands` ends
/// the `asm!`.
#[allow(unused_macros, reason = "only three ISAs have a sequence")]
macro_rules! sequence {
    (
        thread_pointer: $pointer:literal,
        registration: [$($registration:literal,)+],
        enter: $enter:tt,
        check_cpu: [$($check:literal,)+],
        spaced: [$($spaced:literal,)+],
        listed: [$($listed:literal,)+],
        commit: [$($commit:literal,)*],
        succeed: $succeed:tt,
        abort: $abort:tt,
        constants: [$($constant:tt)+],
        operands: $operands:tt,
    ) => {
        impl Rseq for Backend {
            #[inline(always)]
            fn thread_pointer() -> *mut u8 {
                let pointer;
                // SAFETY: a thread may always read its own pointer.
                unsafe { core::arch::asm!($pointer, out(reg) pointer, options(readonly, nostack)) };
                pointer
            }

            #[inline(always)]
            fn registration() -> Option<Registration> {
                let (size, offset);
                // SAFETY: the GOT holds null for both symbols, or the addresses of two constants.
                unsafe {
                    core::arch::asm!(
                        // The references are weak, so that a program links with any C library or none.
                        // After LTO, `.weak` would weaken other crates' references too.
                        ".ifndef .Lasm_atomics.rseq_declared",
                        ".set .Lasm_atomics.rseq_declared, 1",
                        ".weakref asm_atomics.rseq_size, __rseq_size",
                        ".weakref asm_atomics.rseq_offset, __rseq_offset",
                        ".endif",
                        $($registration,)+
                        size = out(reg) size,
                        offset = out(reg) offset,
                        options(pure, nomem, nostack),
                    );
                }
                Some(Registration { size, offset })
            }

            #[inline(always)]
            unsafe fn add_on_this_cpu<C: Cpus>(offset: isize, add: RowAdd<C>) -> bool {
                if const { C::COUNT != 0 } {
                    sequence!(
                        @asm offset, add, $enter, [$($check,)+ $($spaced,)+ $($commit,)*],
                        $succeed, $abort,
                        [
                            first = in(reg) add.cpus.first().wrapping_add(add.index),
                            count = $($constant)+ C::COUNT,
                            stride = $($constant)+ C::STRIDE
                        ],
                        $operands
                    )
                } else {
                    let list = add.cpus.list();
                    sequence!(
                        @asm offset, add, $enter, [$($check,)+ $($listed,)+ $($commit,)*],
                        $succeed, $abort,
                        [
                            list = in(reg) list.as_ptr(),
                            count = in(reg) list.len(),
                            index = in(reg) add.index
                        ],
                        $operands
                    )
                }
                true
            }
        }
    };
    (
        @asm $offset:ident, $add:ident, [$($enter:literal,)+], [$($restartable:literal,)+],
        [$($succeed:literal,)+], [$($abort:literal,)+], [$($cpus:tt)+], [$($operands:tt)+]
    ) => {
        // SAFETY: the area is this thread's, and `rseq_cs` is the field that programs write. The CPU's
        // number is checked, and the kernel stops the sequence before another thread runs on that CPU.
        unsafe {
            core::arch::asm!(
                // Each inlined copy has a descriptor of its own, in the section that is customary.
                // The flag `?` puts it in the function's COMDAT group, to be discarded with that.
                ".pushsection __rseq_cs, \"aw?\", @progbits",
                ".balign 32",
                "2:",
                ".4byte 0, 0",
                ".8byte 3f, 4f - 3f, 5f",
                ".popsection",
                $($enter,)+
                "3:",
                $($restartable,)+
                "4:",
                $($succeed,)+
                "5:",
                $($abort,)+
                "6:",
                offset = in(reg) $offset,
                value = in(reg) $add.value,
                $($cpus)+,
                CPU_ID = const CPU_ID,
                RSEQ_CS = const RSEQ_CS,
                failed = label { return false },
                $($operands)+
            )
        }
    };
}

#[allow(unused_imports, reason = "only three ISAs have a sequence")]
pub(crate) use sequence;
