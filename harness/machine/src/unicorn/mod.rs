//! Unicorn itself: a MIPS64 core that runs our translated code and calls back into Rust.
//!
//! One [`Engine`] owns the C engine, the pages mapped into it and its registers. [`Unicorn`],
//! [`Registers`] and [`Ram`] are its three handles. Each is unique and keeps the engine alive.
#![allow(unsafe_code)]

mod internals;

use std::any::Any;
use std::ffi::{c_int, c_void};
use std::io;
use std::ops::{Deref, DerefMut};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::{self, NonNull};
use std::sync::Arc;

use memmap2::{MmapOptions, MmapRaw};
use shakedown_program::ByteOrder;
use unicorn_engine::{
    Arch, ControlType, HookType, MemType, Mips64CpuModel, Mode, Prot, RegisterMIPS, TcgOpCode,
    TlbEntry, TlbType, TranslationBlock, uc_close, uc_ctl, uc_emu_start, uc_emu_stop, uc_engine,
    uc_error, uc_hook_add, uc_mem_map_ptr, uc_open, uc_reg_write,
};

pub use self::internals::Core;

pub const PAGE: usize = 4096;
/// The bytes of guest memory, at physical address 0. The host commits a page when it is touched.
pub const RAM_BYTES: usize = 65 << 20;
/// The pages of translated code, and their physical address.
pub const CODE_PAGES: usize = 16 << 10;
pub const CODE_BASE: u64 = 0x1000_0000;
/// Unicorn's default is 1 GiB an engine.
const HOST_CODE_SIZE: u32 = 64 << 20;

struct Engine {
    handle: *mut uc_engine,
    order: ByteOrder,
    ram: MmapRaw,
    code: MmapRaw,
}

// SAFETY: an engine keeps no thread-local state, and only its unique handles reach into it.
unsafe impl Send for Engine {}
// SAFETY: as for `Send`. A shared `Engine` can only be dropped.
unsafe impl Sync for Engine {}

impl Drop for Engine {
    fn drop(&mut self) {
        // SAFETY: it was opened, no handle is left, and its pages are unmapped after this.
        unsafe { uc_close(self.handle) };
    }
}

/// A part of an engine, used in place: Unicorn's accessors cost more than most instructions do.
pub struct Part<T> {
    pointer: NonNull<T>,
    engine: Arc<Engine>,
}

pub type Registers = Part<Core>;
pub type Ram = Part<[u8; RAM_BYTES]>;

// SAFETY: it is the only way to its plain data, as a `Box` would be.
unsafe impl<T: Send> Send for Part<T> {}

impl<T> Deref for Part<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the engine lives. It touches this part only inside `Unicorn::run`, which borrows
        // the part mutably, and it stores all registers before it calls back.
        unsafe { self.pointer.as_ref() }
    }
}

impl<T> DerefMut for Part<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as in `deref`.
        unsafe { self.pointer.as_mut() }
    }
}

impl Ram {
    /// Copies `bytes` to untouched pages.
    pub fn load(&mut self, offset: usize, bytes: &[u8]) {
        // One request is much cheaper than a fault for each page. It is only a hint.
        #[cfg(target_os = "linux")]
        let _ = (self.engine.ram).advise_range(memmap2::Advice::PopulateWrite, offset, bytes.len());
        self[offset..][..bytes.len()].copy_from_slice(bytes);
    }

    pub fn pointer(&self) -> *mut u8 {
        self.pointer.as_ptr().cast()
    }
}

/// What Unicorn asks of us while it runs.
pub trait Host {
    /// Whatever holds the engine's registers and memory.
    type Guest;

    fn parts(guest: &mut Self::Guest) -> (&mut Registers, &mut Ram);
    /// A subtraction is about to run, and `minuend` is its first operand. Gives whether the run is
    /// to stop where the block ends, which is cheaper than the `longjmp` of a `wait`.
    fn subtraction(&mut self, guest: &mut Self::Guest, minuend: u64) -> bool;
    /// The physical address and permissions of a virtual page. `None` stops the run.
    fn map(&mut self, guest: &mut Self::Guest, page: u64, access: MemType) -> Option<TlbEntry>;
    /// The block at `pc` is about to run, and Unicorn has just compiled it.
    fn first_run(&mut self, guest: &mut Self::Guest, pc: u64);
    /// Makes the running code stop soon, since another method has panicked.
    fn abandon(guest: &mut Self::Guest);
}

/// Where the callbacks find the arguments of the current [`Unicorn::run`].
struct Slot<H: Host> {
    host: *mut H,
    guest: *mut H::Guest,
    panic: Option<Box<dyn Any + Send>>,
}

pub struct Unicorn<H: Host> {
    code: Part<[[u32; PAGE / 4]; CODE_PAGES]>,
    slot: NonNull<Slot<H>>,
}

// SAFETY: the slot is owned, and points at nothing between runs.
unsafe impl<H: Host> Send for Unicorn<H> {}

fn check(code: uc_error) -> io::Result<()> {
    match code {
        uc_error::OK => Ok(()),
        _ => Err(io::Error::other(format!("Unicorn reported {code:?}"))),
    }
}

impl Engine {
    fn open(order: ByteOrder) -> io::Result<Self> {
        internals::check_version()?;
        let map = |size| MmapOptions::new().len(size).map_anon().map(MmapRaw::from);
        let (ram, code, mut handle) = (map(RAM_BYTES)?, map(CODE_PAGES * PAGE)?, ptr::null_mut());
        let mode = match order {
            ByteOrder::Little => Mode::LITTLE_ENDIAN,
            ByteOrder::Big => Mode::BIG_ENDIAN,
        };
        // SAFETY: `handle` is a valid place for the result.
        check(unsafe { uc_open(Arch::MIPS, Mode::MIPS64 | mode, &mut handle) })?;
        let engine = Self {
            handle,
            order,
            ram,
            code,
        };
        let model = Mips64CpuModel::MIPS64R2_GENERIC;
        engine.control(ControlType::CPU_MODEL, Some(model as u32))?;
        engine.control(ControlType::TCG_BUFFER_SIZE, Some(HOST_CODE_SIZE))?;
        engine.control(ControlType::TLB_TYPE, Some(TlbType::VIRTUAL as u32))?;
        // With an empty list of exits, a start does not retranslate around an `until` address.
        engine.control(ControlType::UC_USE_EXITS, Some(1))?;
        engine.set_register(RegisterMIPS::CP0_STATUS, 0)?;
        // A store to executable memory is twenty times slower.
        for (address, pages, permissions) in [
            (0, &engine.ram, Prot::READ | Prot::WRITE),
            (CODE_BASE, &engine.code, Prot::READ | Prot::EXEC),
        ] {
            let (size, start) = (pages.len() as u64, pages.as_mut_ptr().cast());
            // SAFETY: the mapping has that size, never moves, and outlives the C engine.
            check(unsafe { uc_mem_map_ptr(handle, address, size, permissions.0, start) })?;
        }
        Ok(engine)
    }

    /// Writes a control that takes at most one number. Unicorn checks the count against the kind.
    fn control(&self, kind: ControlType, value: Option<u32>) -> io::Result<()> {
        let request = ControlType(kind.0 | u32::from(value.is_some()) << 26 | 1 << 30);
        // SAFETY: this module names only controls that take a 32-bit integer or nothing.
        check(unsafe { uc_ctl(self.handle, request, value.unwrap_or(0)) })
    }

    fn set_register(&self, register: RegisterMIPS, value: u64) -> io::Result<()> {
        // SAFETY: no MIPS64 register is wider than 64 bits.
        check(unsafe { uc_reg_write(self.handle, register as c_int, (&raw const value).cast()) })
    }
}

impl<H: Host> Unicorn<H> {
    pub fn new(order: ByteOrder) -> io::Result<(Self, Registers, Ram)> {
        fn part<T>(engine: &Arc<Engine>, start: *mut u8) -> Part<T> {
            Part {
                pointer: NonNull::new(start.cast()).expect("a mapping is never null"),
                engine: engine.clone(),
            }
        }
        let engine = Arc::new(Engine::open(order)?);
        let registers = part(&engine, engine.find_core()?.as_ptr().cast());
        engine.drop_exit_checks()?;
        let slot = Box::new(Slot {
            host: ptr::null_mut(),
            guest: ptr::null_mut(),
            panic: None,
        });
        let unicorn = Self {
            code: part(&engine, engine.code.as_mut_ptr()),
            slot: Box::leak(slot).into(),
        };
        for (kind, callback) in [
            (HookType::TCG_OPCODE, on_subtraction::<H> as *mut c_void),
            (HookType::TLB_FILL, on_tlb_miss::<H> as *mut c_void),
            (HookType::EDGE_GENERATED, on_new_block::<H> as *mut c_void),
        ] {
            let (handle, kind) = (engine.handle, kind.0 as c_int);
            let (slot, sub) = (unicorn.slot.as_ptr().cast(), TcgOpCode::SUB as c_int);
            // SAFETY: each callback has the signature of its kind, and the slot outlives every run.
            // Only the opcode hook reads the last two arguments. The range 1..0 means everywhere.
            check(unsafe { uc_hook_add(handle, &mut 0, kind, callback, slot, 1, 0, sub, 0) })?;
        }
        Ok((unicorn, registers, part(&engine, engine.ram.as_mut_ptr())))
    }

    pub fn code_page(&mut self, number: usize) -> &mut [u32; PAGE / 4] {
        &mut self.code[number]
    }

    /// Runs until `host` asks, or to a `wait`, an exception or a refused page. Translated code leaves the reason in
    /// a register, since Unicorn's PC is unreliable after an exception. A panic of `host` goes on
    /// from here, once no C frame is in its way.
    #[inline(always)]
    pub fn run(&mut self, pc: u64, host: &mut H, guest: &mut H::Guest) -> io::Result<()> {
        let (engine, (registers, ram)) = (&self.code.engine, H::parts(guest));
        assert!(Arc::ptr_eq(engine, &registers.engine) && Arc::ptr_eq(engine, &ram.engine));
        let slot = self.slot.as_ptr();
        // SAFETY: every part of this engine is borrowed mutably, and the callbacks use the slot
        // only during this call, one at a time.
        let (code, panic) = unsafe {
            ((*slot).host, (*slot).guest) = (host, guest);
            let code = uc_emu_start(engine.handle, pc, 0, 0, 0);
            (code, (*slot).panic.take())
        };
        if let Some(panic) = panic {
            resume_unwind(panic);
        }
        match code {
            uc_error::EXCEPTION | uc_error::READ_UNALIGNED | uc_error::WRITE_UNALIGNED => Ok(()),
            code => check(code),
        }
    }

    /// Forgets every mapping, and with it every shortcut to a compiled block.
    pub fn flush_tlb(&mut self) -> io::Result<()> {
        self.code.engine.control(ControlType::TLB_FLUSH, None)
    }

    /// Forgets all host code. Unicorn compiles each block again when it is next reached.
    pub fn flush_blocks(&mut self) -> io::Result<()> {
        self.code.engine.control(ControlType::TB_FLUSH, None)
    }
}

impl<H: Host> Drop for Unicorn<H> {
    fn drop(&mut self) {
        // SAFETY: `new` leaked it, and nothing can start the engine again.
        drop(unsafe { Box::from_raw(self.slot.as_ptr()) });
    }
}

impl<H: Host> Slot<H> {
    /// Calls the host, and keeps a panic from unwinding into C.
    ///
    /// # Safety
    /// A run must be in progress, and waiting for this callback.
    #[inline(always)]
    unsafe fn call<R: Default>(&mut self, call: impl FnOnce(&mut H, &mut H::Guest) -> R) -> R {
        // SAFETY: `run` filled the slot, and does not use its arguments until Unicorn returns.
        let (host, guest) = unsafe { (&mut *self.host, &mut *self.guest) };
        catch_unwind(AssertUnwindSafe(|| call(host, guest))).unwrap_or_else(|panic| {
            self.panic.get_or_insert(panic);
            H::abandon(guest);
            R::default()
        })
    }
}

unsafe extern "C" fn on_subtraction<H: Host>(
    engine: *mut uc_engine,
    _: u64,
    minuend: u64,
    _: u64,
    _: u32,
    slot: &mut Slot<H>,
) {
    // SAFETY: Unicorn calls this only during a run.
    unsafe {
        if slot.call(|host, guest| host.subtraction(guest, minuend)) {
            uc_emu_stop(engine);
        }
    }
}

unsafe extern "C" fn on_tlb_miss<H: Host>(
    _: *mut uc_engine,
    page: u64,
    access: MemType,
    entry: *mut TlbEntry,
    slot: &mut Slot<H>,
) -> bool {
    // SAFETY: as in `on_subtraction`, and Unicorn passes a place for the entry.
    unsafe {
        let found = slot.call(|host, guest| host.map(guest, page, access));
        found.map(|found| entry.write(found)).is_some()
    }
}

unsafe extern "C" fn on_new_block<H: Host>(
    _: *mut uc_engine,
    block: &TranslationBlock,
    _: *const TranslationBlock,
    slot: &mut Slot<H>,
) {
    // SAFETY: as in `on_subtraction`.
    unsafe { slot.call(|host, guest| host.first_run(guest, block.pc)) }
}
