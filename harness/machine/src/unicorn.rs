//! Unicorn itself: a MIPS64 core that runs our translated code and calls back into Rust.
//!
//! Only the three callbacks here run under a C frame, and none of them runs a user's code.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::io;
use std::ops::{Deref, DerefMut};
use std::ptr::{self, NonNull};

use unicorn_engine::{
    Arch, ControlType, HookType, MemType, Mips64CpuModel, Mode, Prot, RegisterMIPS, TcgOpCode,
    TlbEntry, TlbType, TranslationBlock, uc_close, uc_ctl, uc_emu_start, uc_engine, uc_error,
    uc_hook_add, uc_mem_map_ptr, uc_open, uc_reg_write, uc_version,
};

use crate::pages::Pages;

/// The C core of the pinned crate: major, minor and patch.
const VERSION: [u8; 3] = [2, 1, 4];
/// Unicorn's default is 1 GiB an engine. It empties the buffer by itself when it is full.
const HOST_CODE_SIZE: u32 = 32 << 20;
/// Usable COP1, whose first register is spare storage for translated code.
const STATUS: u64 = 1 << 29;
/// How far into Unicorn's CPU structure its registers may lie. The jump cache comes before them.
const CORE_SEARCH_WORDS: usize = 8192;
/// The index that Unicorn leaves on its only CPU.
const UNASSIGNED_CPU_INDEX: c_int = -1;

unsafe extern "C" {
    /// Not in Unicorn's headers, which is why its version is pinned and its library is static.
    fn qemu_get_cpu_mips64el(uc: *mut uc_engine, index: c_int) -> Option<NonNull<u64>>;
}

/// The start of Unicorn's `TCState`. Its second HI and LO are unused, and hold the R5900's.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Core {
    pub gpr: [u64; 32],
    pc: u64,
    pub hi: [u64; 4],
    pub lo: [u64; 4],
}

/// Unicorn's registers in place: its accessors cost more than most instructions do.
/// This must not be used once its [`Unicorn`] is dropped.
pub struct SharedCore(NonNull<Core>);

// SAFETY: the registers belong to one engine, which moves between threads with them.
unsafe impl Send for SharedCore {}

impl Deref for SharedCore {
    type Target = Core;

    #[inline(always)]
    fn deref(&self) -> &Core {
        // SAFETY: the machine owns both this and the engine. Unicorn touches the registers only
        // inside `run`, which borrows this mutably, and stores them all before it calls back.
        unsafe { self.0.as_ref() }
    }
}

impl DerefMut for SharedCore {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Core {
        // SAFETY: as in `deref`.
        unsafe { self.0.as_mut() }
    }
}

/// What Unicorn asks of us while it runs. These must not panic.
pub trait Callbacks {
    /// A subtraction is about to run, and `minuend` is its first operand.
    fn subtraction(&mut self, minuend: u64);
    /// The physical address and permissions of a virtual page. `None` stops the run.
    fn map(&mut self, page: u64, access: MemType) -> Option<TlbEntry>;
    /// The block at `pc` is about to run, and had not been translated.
    fn first_run(&mut self, pc: u64);
}

/// Where the callbacks find the argument of the current [`Unicorn::run`].
type Slot = *mut c_void;

pub struct Unicorn {
    handle: *mut uc_engine,
    slot: NonNull<Slot>,
}

// SAFETY: an engine keeps no thread-local state, and `&mut self` guards every use.
unsafe impl Send for Unicorn {}

fn check(code: uc_error) -> io::Result<()> {
    match code {
        uc_error::OK => Ok(()),
        _ => Err(io::Error::other(format!("Unicorn reported {code:?}"))),
    }
}

/// The `uc_ctl` request that writes `control` and takes `arguments`.
const fn write(control: ControlType, arguments: u32) -> ControlType {
    ControlType(control.0 | arguments << 26 | 1 << 30)
}

impl Unicorn {
    /// An engine whose every [`run`](Self::run) takes a `C`.
    pub fn new<C: Callbacks>() -> io::Result<(Self, SharedCore)> {
        // SAFETY: null pointers ask for the combined number alone.
        let [major, minor, patch, _] =
            unsafe { uc_version(ptr::null_mut(), ptr::null_mut()) }.to_be_bytes();
        if [major, minor, patch] != VERSION {
            return Err(io::Error::other(format!(
                "the system's Unicorn {major}.{minor}.{patch} was linked in place of the bundled \
                 one: build again with UNICORN_NO_PKG_CONFIG=1"
            )));
        }
        let mut handle = ptr::null_mut();
        // SAFETY: `handle` is a valid place for the result.
        check(unsafe { uc_open(Arch::MIPS, Mode::MIPS64 | Mode::LITTLE_ENDIAN, &mut handle) })?;
        let mut engine = Self {
            handle,
            slot: NonNull::from(Box::leak(Box::default())),
        };
        for (control, value) in [
            (
                ControlType::CPU_MODEL,
                Mips64CpuModel::MIPS64R2_GENERIC as u32,
            ),
            (ControlType::TCG_BUFFER_SIZE, HOST_CODE_SIZE),
            (ControlType::TLB_TYPE, TlbType::VIRTUAL as u32),
            // With an empty list of exits, a start does not retranslate around an `until` address.
            (ControlType::UC_USE_EXITS, 1),
        ] {
            // SAFETY: each of these controls takes one 32-bit integer.
            check(unsafe { uc_ctl(handle, write(control, 1), value) })?;
        }
        engine.set_register(RegisterMIPS::CP0_STATUS, STATUS)?;
        for (kind, callback) in [
            (HookType::TCG_OPCODE, on_subtraction::<C> as *mut c_void),
            (HookType::TLB_FILL, on_tlb_miss::<C> as *mut c_void),
            (HookType::EDGE_GENERATED, on_new_block::<C> as *mut c_void),
        ] {
            let (slot, sub) = (engine.slot.as_ptr().cast(), TcgOpCode::SUB as c_int);
            // SAFETY: each callback has the signature of its kind, and the slot outlives the engine.
            // Only the opcode hook reads the last two arguments. The range 1..0 means everywhere.
            check(unsafe {
                uc_hook_add(
                    handle,
                    &mut 0,
                    kind.0 as c_int,
                    callback,
                    slot,
                    1,
                    0,
                    sub,
                    0,
                )
            })?;
        }
        let core = engine.find_core()?;
        Ok((engine, core))
    }

    fn set_register(&mut self, register: RegisterMIPS, value: u64) -> io::Result<()> {
        // SAFETY: these registers are all 64 bits wide.
        check(unsafe { uc_reg_write(self.handle, register as c_int, (&raw const value).cast()) })
    }

    /// Finds the registers by writing marks into them, so no offset depends on the C compiler.
    fn find_core(&mut self) -> io::Result<SharedCore> {
        const MARK: u64 = 0x5348_414b_4544_4f57;
        let marked = [
            RegisterMIPS::AT,
            RegisterMIPS::RA,
            RegisterMIPS::HI,
            RegisterMIPS::LO,
        ];
        marked
            .into_iter()
            .try_for_each(|register| self.set_register(register, MARK))?;
        // SAFETY: the engine has one CPU, whose structure contains the registers. The search reads
        // it in order and stops at register 1, and the pinned version has a whole `Core` there.
        let core = unsafe {
            qemu_get_cpu_mips64el(self.handle, UNASSIGNED_CPU_INDEX).and_then(|cpu| {
                let at = (1..CORE_SEARCH_WORDS).find(|&word| cpu.add(word).read() == MARK)?;
                Some(SharedCore(cpu.add(at - 1).cast()))
            })
        };
        let core = core.filter(|core| [core.gpr[31], core.hi[0], core.lo[0]] == [MARK; 3]);
        marked
            .into_iter()
            .try_for_each(|register| self.set_register(register, 0))?;
        core.ok_or_else(|| {
            io::Error::other("this is not the version of Unicorn that Shakedown needs")
        })
    }

    /// Puts `pages` at a physical address. They must outlive every later [`run`](Self::run).
    pub fn attach<const N: usize>(
        &mut self,
        address: u64,
        pages: &Pages<N>,
        permissions: Prot,
    ) -> io::Result<()> {
        // SAFETY: the mapping has N bytes and never moves, and the machine owns it with the engine.
        check(unsafe {
            uc_mem_map_ptr(
                self.handle,
                address,
                N as u64,
                permissions.0,
                pages.pointer().cast(),
            )
        })
    }

    /// Runs until a `wait`, an exception or a refused page. Translated code leaves the reason in
    /// a register, since Unicorn's result and PC are unreliable after an exception.
    #[inline(always)]
    pub fn run<C: Callbacks>(&mut self, pc: u64, callbacks: &mut C) {
        // SAFETY: `C` is the type that `new` was given, and the callbacks use the slot only
        // during this call, one at a time.
        unsafe {
            self.slot.write(ptr::from_mut(callbacks).cast());
            uc_emu_start(self.handle, pc, 0, 0, 0);
        }
    }

    /// Forgets every mapping, and with it every shortcut to a translated block.
    pub fn flush_tlb(&mut self) {
        // SAFETY: the control takes no argument.
        unsafe { uc_ctl(self.handle, write(ControlType::TLB_FLUSH, 0)) };
    }

    pub fn flush_blocks(&mut self) {
        // SAFETY: the control takes no argument.
        unsafe { uc_ctl(self.handle, write(ControlType::TB_FLUSH, 0)) };
    }
}

impl Drop for Unicorn {
    fn drop(&mut self) {
        // SAFETY: both were made in `new`, and nothing uses them again.
        unsafe {
            uc_close(self.handle);
            drop(Box::from_raw(self.slot.as_ptr()));
        }
    }
}

unsafe extern "C" fn on_subtraction<C: Callbacks>(
    _: *mut uc_engine,
    _: u64,
    minuend: u64,
    _: u64,
    _: u32,
    slot: &*mut C,
) {
    // SAFETY: `run` filled the slot, and does not use its argument until Unicorn returns.
    unsafe { &mut **slot }.subtraction(minuend);
}

unsafe extern "C" fn on_tlb_miss<C: Callbacks>(
    _: *mut uc_engine,
    page: u64,
    access: MemType,
    entry: *mut TlbEntry,
    slot: &*mut C,
) -> bool {
    // SAFETY: as in `on_subtraction`, and Unicorn passes a place for the entry.
    unsafe {
        (**slot)
            .map(page, access)
            .map(|found| entry.write(found))
            .is_some()
    }
}

unsafe extern "C" fn on_new_block<C: Callbacks>(
    _: *mut uc_engine,
    block: &TranslationBlock,
    _: *const TranslationBlock,
    slot: &*mut C,
) {
    // SAFETY: as in `on_subtraction`.
    unsafe { &mut **slot }.first_run(block.pc);
}
