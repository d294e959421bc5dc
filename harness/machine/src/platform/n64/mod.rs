//! The N64: a big-endian VR4300.

mod fpu;
mod integer;
mod mapped;

use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};
use shakedown_program::ByteOrder;

pub use self::mapped::for_program;
use super::Platform;
use super::common::cop0::{self, COP0, Cop0, MTC0, PROCESSOR_ID, STATUS};
use super::common::{self, access, branches, ieee, o32, stack, wide};
use crate::cpu::{Cpu, V0};
use crate::fault::FaultKind::Unsupported;
use crate::isa::word::Word;
use crate::isa::{Action, Isa, Row, row};
use crate::memory::{Area, MemoryMap};
use crate::register::Register;

/// The bits of Status that give the FPU 32 doubles, and that reverse user code's byte order.
const WIDE_FLOATS: u32 = 1 << 26;
const REVERSE_ORDER: u32 = 1 << 25;
/// Those that say what `eret` returns from, and the registers that say where to.
const EXCEPTION_LEVEL: u32 = 1 << 1;
const ERROR_LEVEL: u32 = 1 << 2;
const EXCEPTION_PC: usize = 14;
const ERROR_PC: usize = 30;

pub static PLATFORM: Platform = Platform {
    name: "N64",
    register_bytes: 8,
    has_float_models: false,
    coprocessor_state: "a coprocessor",
    implied_registers: &[],
    syscall_register: V0,
    map: MemoryMap {
        order: ByteOrder::Big,
        areas: &[Area {
            name: None,
            starts: &[0x8000_0000, 0xa000_0000],
            size: 8 << 20,
        }],
        reserved: &[],
        // The RSP, the other devices and the cartridge. The gap has the program's imports.
        hardware: &[
            0x83f0_0000..0x8f00_0000,
            0x9000_0000..0xa000_0000,
            0xa3f0_0000..0xc000_0000,
        ],
        stack_top: None,
    },
    isa: |_| &ISA,
    convention: |_| &o32::HARD_FLOAT,
    start,
    get,
    set,
    has: |it| matches!(it, Register::Fpr(_) | Register::Fcr31),
};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct State {
    fpu: ieee::Unit,
    cop0: Cop0,
    /// Whether a linked load has run, so that a conditional store goes through.
    is_linked: u32,
}

static ISA: LazyLock<Isa> = LazyLock::new(|| {
    let system = vec![
        row("mfc0 >rt, cs", COP0, |c, w| {
            c.state::<State>().cop0.read(c, w)
        }),
        row("mtc0 rt, cs", MTC0, write_cop0),
        Row::new(
            "eret",
            COP0 | 1 << 25 | 0x18,
            Action::Resume(leave_exception),
        ),
    ];
    let rows = [
        integer::rows(),
        stack::rows(),
        stack::wide_rows(),
        common::integer::rows(),
        common::integer::products(),
        common::integer::traps(),
        access::rows::<true>(),
        access::later_rows::<true>(),
        branches::rows(),
        branches::likely(),
        wide::rows::<true>(),
        system,
        cop0::tlb_rows(),
        fpu::rows(),
    ];
    Isa::new(rows.into_iter().flatten().collect(), &fpu::FIELDS)
});

fn write_cop0(cpu: &mut Cpu, w: Word) {
    let value = cpu.get32(w.rt());
    if w.fs() == STATUS {
        if value & REVERSE_ORDER != 0 {
            return cpu.raise(Unsupported("reversing the byte order"));
        }
        ieee::set_wide(cpu, value & WIDE_FLOATS != 0);
    }
    cpu.state_mut::<State>().cop0.write(w.fs(), value);
}

/// `eret`. Nothing here raises an exception, so the code must have given the address itself.
fn leave_exception(cpu: &mut Cpu) -> u32 {
    let state = cpu.state_mut::<State>();
    let status = state.cop0.registers[STATUS];
    let (level, place) = match status & ERROR_LEVEL {
        0 => (EXCEPTION_LEVEL, EXCEPTION_PC),
        _ => (ERROR_LEVEL, ERROR_PC),
    };
    let Some(target) = state.cop0.known(place) else {
        cpu.raise(Unsupported("a kernel's TLB or exception instruction"));
        return 0;
    };
    state.cop0.write(STATUS, status & !level);
    state.is_linked = 0;
    target
}

/// The state in which libultra starts a thread: it flushes tiny results, and traps on invalid ones.
fn start(cpu: &mut Cpu) {
    let State { fpu, cop0, .. } = cpu.state_mut();
    cop0.write(STATUS, 0x2000_ff01);
    cop0.write(PROCESSOR_ID, 0x0b22);
    fpu::set_control(fpu, 0x0100_0800);
}

fn get(cpu: &Cpu, register: Register) -> u128 {
    match register {
        Register::Fcr31 => cpu.state::<State>().fpu.control().into(),
        _ => 0,
    }
}

fn set(cpu: &mut Cpu, register: Register, value: u128) {
    if register == Register::Fcr31 {
        fpu::set_control(cpu.state_mut(), value as u32);
    }
}
