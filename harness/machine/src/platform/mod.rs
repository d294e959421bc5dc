//! The consoles. Each owns its instruction rows, coprocessor state, memory map and conventions,
//! and nothing outside this folder asks which one it is.

mod common;
mod mips32;
mod n64;
mod ps1;
mod ps2;

use shakedown_float::Model;
use shakedown_program::{Abi, ByteOrder, Console, Program};

use crate::call::Convention;
use crate::cpu::Cpu;
use crate::error::{Error, Result};
use crate::isa::Isa;
use crate::memory::MemoryMap;
use crate::register::{Register, index};

/// The stack pointer that a call starts with in 32 MB of RAM, unless there is live data there.
pub const STACK_TOP: u32 = 0x01ff_f000;

/// What a console is like.
pub struct Platform {
    name: &'static str,
    register_bytes: usize,
    has_float_models: bool,
    /// What reports call the state that its coprocessors keep outside the usual registers.
    pub coprocessor_state: &'static str,
    /// The registers that its instructions use without naming them, which a
    /// [`RegisterSet`](crate::RegisterSet) has all together or not at all.
    pub implied_registers: &'static [Register],
    /// The general register that holds a system call's number.
    pub syscall_register: usize,
    pub(crate) map: MemoryMap,
    pub(crate) isa: fn(Model) -> &'static Isa,
    pub(crate) convention: fn(Abi) -> &'static Convention,
    /// Sets the coprocessors' registers that do not start as zero.
    pub(crate) start: fn(&mut Cpu),
    /// The registers that not every MIPS has.
    get: fn(&Cpu, Register) -> u128,
    set: fn(&mut Cpu, Register, u128),
    has: fn(Register) -> bool,
}

impl Platform {
    /// The platform that runs programs for `console`.
    pub fn of(console: Console) -> &'static Self {
        match console {
            Console::Ps2 => &ps2::PLATFORM,
            Console::Mips32 => &mips32::PLATFORM,
            Console::Ps1 => &ps1::PLATFORM,
            Console::N64 => &n64::PLATFORM,
        }
    }

    /// The same, with as much memory as `program` needs.
    pub(crate) fn for_program(program: &Program) -> Result<&'static Self> {
        match program.console() {
            Console::Ps1 => Ok(ps1::for_program(program)),
            Console::N64 => n64::for_program(program),
            console @ (Console::Ps2 | Console::Mips32) => Ok(Self::of(console)),
        }
    }

    /// How it stores numbers.
    #[inline]
    pub fn byte_order(&self) -> ByteOrder {
        self.map.order
    }

    /// The usual addresses of its RAM.
    pub fn ram(&self) -> std::ops::Range<u32> {
        let start = self.map.areas[0].starts[0];
        start..start + self.ram_size()
    }

    /// Its name in reports.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The size of a general register.
    pub fn register_bytes(&self) -> usize {
        self.register_bytes
    }

    /// The size of any register, or an error if it has no such one.
    pub fn register_size(&self, register: Register) -> Result<usize> {
        match register {
            Register::Gpr(_) => Ok(self.register_bytes),
            Register::Hi | Register::Lo => Ok(self.register_bytes.min(8)),
            _ if !(self.has)(register) => Err(Error::Register(register, self.name)),
            Register::Hi1 | Register::Lo1 => Ok(8),
            Register::Vf(_) | Register::VuAcc => Ok(16),
            _ => Ok(4),
        }
    }

    /// Whether its floats depend on the [`Model`]. If not, they are IEEE's.
    pub fn has_float_models(&self) -> bool {
        self.has_float_models
    }

    /// Whether the instruction after a load still sees the register's old value.
    pub fn has_load_delay(&self) -> bool {
        (self.isa)(Model::default()).has_late_rows
    }

    /// The size of its RAM.
    pub fn ram_size(&self) -> u32 {
        self.map.areas[0].size
    }

    /// The name and the usual addresses of the memory at a usual `address`, unless that is RAM.
    pub fn area(&self, address: u32) -> Option<(&'static str, std::ops::Range<u32>)> {
        self.map.areas.iter().find_map(|area| {
            let extent = area.starts[0]..area.starts[0] + area.size;
            area.name
                .zip(Some(extent).filter(|it| it.contains(&address)))
        })
    }

    /// Whether a device's register lies at `address`.
    pub fn is_hardware(&self, address: u32) -> bool {
        let is_device = self.map.hardware.iter().any(|it| it.contains(&address));
        is_device && self.map.offsets(address).is_none()
    }

    /// The usual address of the same byte. Hooks and breakpoints go by it.
    #[inline]
    pub fn unmirrored(&self, address: u32) -> u32 {
        self.map.unmirrored(address)
    }

    #[inline]
    pub(crate) fn register(&self, cpu: &Cpu, register: Register) -> u128 {
        match register {
            Register::Gpr(n) => cpu.get128(index(n)),
            Register::Fpr(n) => cpu.fpr[index(n)].into(),
            Register::Hi => cpu.core.hi[0].into(),
            Register::Lo => cpu.core.lo[0].into(),
            _ => (self.get)(cpu, register),
        }
    }

    #[inline]
    pub(crate) fn set_register(&self, cpu: &mut Cpu, register: Register, value: u128) {
        // 32-bit registers are kept in 64 bits, always sign-extended.
        let general = match self.register_bytes {
            4 => (value as i32 as u64).into(),
            8 => (value as u64).into(),
            _ => value,
        };
        match register {
            Register::Gpr(n) => cpu.set128(index(n), general),
            Register::Fpr(n) => cpu.fpr[index(n)] = value as u32,
            Register::Hi => cpu.core.hi[0] = general as u64,
            Register::Lo => cpu.core.lo[0] = general as u64,
            _ => (self.set)(cpu, register, value),
        }
    }
}

#[cfg(test)]
mod tests;
