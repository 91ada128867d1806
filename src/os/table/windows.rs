//! Windows: a module's slot is the first word of a section that has our name.
//!
//! A named mapping would be simpler, but another process could create that first.

use core::{ptr, slice};

use super::allocate;

pub(crate) const IS_SHARED: bool = true;

/// The section's name ends in the version of the table's format. A copy that sleeps with
/// `WaitOnAddress` and one that parks threads can't wake each other, so they count as different formats.
#[cfg(not(any(target_vendor = "win7", asm_atomics_other_os)))]
macro_rules! section {
    () => {
        ".asmat1"
    };
}
#[cfg(any(target_vendor = "win7", asm_atomics_other_os))]
macro_rules! section {
    () => {
        ".asmatp1"
    };
}
pub(crate) use section;

macro_rules! modules {
    ($constructor:path) => {{
        use core::sync::atomic::AtomicPtr;

        // Neither is `#[used]`, so that a program that never gets here is without them.
        #[unsafe(link_section = $crate::os::table::section!())]
        static SLOT: AtomicPtr<u8> = AtomicPtr::new(core::ptr::null_mut());
        // The C runtime calls these in the order of their names, and C++'s have a `U`.
        #[unsafe(link_section = ".CRT$XCT")]
        static CONSTRUCTOR: extern "C" fn() = $constructor;
        core::hint::black_box((&raw const SLOT, &raw const CONSTRUCTOR));
        $crate::os::table::Modules
    }};
}
pub(crate) use modules;

/// A module's handle is the address at which it is loaded.
type Module = *mut u8;

#[link(name = "kernel32")]
unsafe extern "system" {
    fn GetModuleHandleExW(flags: u32, name: *const u8, module: &mut Module) -> i32;
    fn FreeLibrary(module: Module) -> i32;
    safe fn GetCurrentProcess() -> isize;
    fn K32EnumProcessModules(process: isize, list: *mut Module, size: u32, needed: &mut u32)
    -> i32;
    fn VirtualFree(memory: *mut u8, size: usize, kind: u32) -> i32;
}

const UNCHANGED_REFCOUNT: u32 = 2;
const FROM_ADDRESS: u32 = 4;
const MEM_RELEASE: u32 = 0x8000;

/// The module that has `address`, or without `FROM_ADDRESS` and for null, the program.
fn module_at(flags: u32, address: *const u8) -> Option<Module> {
    let mut module = ptr::null_mut();
    // SAFETY: no caller passes a name, and an address is only compared.
    (unsafe { GetModuleHandleExW(flags, address, &mut module) } != 0).then_some(module)
}

/// `IMAGE_SECTION_HEADER`.
#[repr(C)]
struct SectionHeader {
    name: [u8; 8],
    _size: u32,
    address: u32,
    _rest: [u32; 6],
}

/// # Safety
///
/// `module` stays loaded.
unsafe fn slot_of(module: Module) -> Option<*mut *mut u8> {
    // SAFETY: the loader has checked these headers. The DOS header leads to the signature and the
    // file header, of 24 bytes together. The optional header and the sections follow.
    let sections = unsafe {
        let header = module.add(module.add(0x3C).cast::<u32>().read() as usize);
        let [count, optional] = [6, 20].map(|at| usize::from(header.add(at).cast::<u16>().read()));
        slice::from_raw_parts(header.add(24 + optional).cast::<SectionHeader>(), count)
    };
    let is_ours = |section: &&SectionHeader| {
        section.name.iter().copied().take_while(|&byte| byte != 0).eq(section!().bytes())
    };
    sections
        .iter()
        .find(is_ours)
        .map(|section| module.wrapping_add(section.address as usize).cast())
}

pub(crate) struct Modules;

impl Modules {
    pub(crate) fn each_slot(&self, mut visit: impl FnMut(*mut *mut u8)) {
        let program = module_at(UNCHANGED_REFCOUNT, ptr::null());
        // SAFETY: the program stays loaded.
        if let Some(slot) = program.and_then(|program| unsafe { slot_of(program) }) {
            return visit(slot);
        }
        // The list can fail, or outgrow its buffer, while another thread loads a module.
        let (mut size, mut is_done) = (4096, false);
        while !is_done {
            let (list, mut needed) = (allocate(size as usize).cast::<Module>(), 0);
            if list.is_null() {
                continue;
            }
            // SAFETY: the list has `size` bytes, and each module is kept loaded while it is read.
            unsafe {
                is_done = K32EnumProcessModules(GetCurrentProcess(), list, size, &mut needed) != 0
                    && needed <= size;
                let count = if is_done { needed as usize / size_of::<Module>() } else { 0 };
                for &listed in slice::from_raw_parts(list, count) {
                    let Some(module) = module_at(FROM_ADDRESS, listed) else { continue };
                    slot_of(module).map(&mut visit);
                    FreeLibrary(module);
                }
                VirtualFree(list.cast(), 0, MEM_RELEASE);
            }
            size = size.max(needed);
        }
    }

    pub(crate) fn is_permanent(&self, address: usize) -> bool {
        module_at(FROM_ADDRESS | UNCHANGED_REFCOUNT, ptr::without_provenance(address))
            == module_at(UNCHANGED_REFCOUNT, ptr::null())
    }
}
