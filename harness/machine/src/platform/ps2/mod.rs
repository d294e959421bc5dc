//! The PS2: an R5900 with its FPU, and VU0 in macro mode.

mod conventions;
mod cop0;
mod fpu;
mod lanes;
mod mmi;
mod mmi_multiply;
mod scalar;
mod vu0;
mod vu0_arithmetic;
mod vu0_transfer;

use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable, cast};
use shakedown_float::{Arithmetic, Model, with_model};
use shakedown_program::{ByteOrder, RAM_SIZE, SCRATCHPAD};

use self::fpu::Fpu;
use self::vu0::Vu0;
use super::Platform;
use super::common::cop0::Cop0;
use super::common::{access, branches, integer, stack, wide};
use crate::cpu::{Cpu, V1};
use crate::isa::Isa;
use crate::memory::{Area, MemoryMap};
use crate::register::{Register, index};

const VU0_DATA: u32 = 0x1100_4000;
/// The kernel keeps the start of RAM, and maps none of it for a game.
const KERNEL_SIZE: u32 = 0x8_0000;

pub static PLATFORM: Platform = Platform {
    name: "PS2",
    register_bytes: 16,
    has_float_models: true,
    coprocessor_state: "VU0's own memory",
    implied_registers: &[],
    syscall_register: V1,
    map: MemoryMap {
        order: ByteOrder::Little,
        areas: &[
            Area {
                name: None,
                starts: &[0, 0x2000_0000, 0x3000_0000, 0x8000_0000, 0xa000_0000],
                size: RAM_SIZE,
            },
            Area {
                name: Some("scratchpad"),
                starts: &[SCRATCHPAD.start],
                size: SCRATCHPAD.end - SCRATCHPAD.start,
            },
            // VU0's code and data.
            Area {
                name: Some("vu0_code"),
                starts: &[0x1100_0000],
                size: 0x1000,
            },
            Area {
                name: Some("vu0_data"),
                starts: &[VU0_DATA],
                size: 0x1000,
            },
        ],
        reserved: &[
            0..KERNEL_SIZE,
            0x2000_0000..0x2000_0000 + KERNEL_SIZE,
            0x3000_0000..0x3000_0000 + KERNEL_SIZE,
        ],
        // The kernel's segments show the same devices.
        hardware: &[
            0x1000_0000..0x2000_0000,
            0x9000_0000..0xa000_0000,
            0xb000_0000..0xc000_0000,
        ],
        stack_top: Some(super::STACK_TOP),
    },
    isa,
    convention: conventions::of,
    start,
    get,
    set,
    has: |it| !matches!(it, Register::Gte(_) | Register::UserLocal),
};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct State {
    vu0: Vu0,
    fpu: Fpu,
    cop0: Cop0,
    /// The funnel shift's amount, in bytes.
    sa: u32,
    padding: u32,
}

#[inline(always)]
fn state(cpu: &Cpu) -> &State {
    cpu.state()
}

#[inline(always)]
fn state_mut(cpu: &mut Cpu) -> &mut State {
    cpu.state_mut()
}

#[inline(always)]
fn vu(cpu: &mut Cpu) -> &mut Vu0 {
    &mut state_mut(cpu).vu0
}

fn isa(model: Model) -> &'static Isa {
    with_model!(model, A => {
        static ISA: LazyLock<Isa> = LazyLock::new(table::<A>);
        &ISA
    })
}

fn table<A: Arithmetic>() -> Isa {
    let rows = [
        stack::rows(),
        stack::wide_rows(),
        integer::rows(),
        integer::traps(),
        integer::conditional_moves(),
        access::rows::<false>(),
        access::later_rows::<false>(),
        branches::rows(),
        branches::likely(),
        wide::rows::<false>(),
        scalar::rows(),
        mmi::rows(),
        mmi_multiply::rows(),
        cop0::rows(),
        fpu::rows::<A>(),
        vu0_arithmetic::rows::<A>(),
        vu0_transfer::rows(),
    ];
    Isa::new(rows.into_iter().flatten().collect(), &vu0::FIELDS)
}

fn start(cpu: &mut Cpu) {
    vu(cpu).vf[0][3] = vu0::ONE;
    cop0::start(&mut state_mut(cpu).cop0);
}

fn get(cpu: &Cpu, register: Register) -> u128 {
    let State { vu0, fpu, sa, .. } = state(cpu);
    match register {
        Register::Hi1 => cpu.core.hi[1].into(),
        Register::Lo1 => cpu.core.lo[1].into(),
        Register::Sa => (*sa).into(),
        Register::Acc => fpu.acc.into(),
        Register::Fcr31 => fpu.control().into(),
        Register::Vf(n) => cast(vu0.vf[index(n)]),
        Register::Vi(n) => vu0.control(index(n)).into(),
        Register::VuAcc => cast(vu0.acc),
        _ => 0,
    }
}

fn set(cpu: &mut Cpu, register: Register, value: u128) {
    let State { vu0, fpu, sa, .. } = state_mut(cpu);
    match register {
        Register::Hi1 => cpu.core.hi[1] = value as u64,
        Register::Lo1 => cpu.core.lo[1] = value as u64,
        Register::Sa => *sa = value as u32 & 15,
        Register::Acc => (fpu.acc, fpu.acc_overflowed) = (value as u32, 0),
        Register::Fcr31 => fpu.set_control(value as u32),
        Register::Vf(n) if index(n) != 0 => vu0.vf[index(n)] = cast(value),
        Register::Vi(n) => vu0.set_control(index(n), value as u32),
        Register::VuAcc => (vu0.acc, vu0.acc_overflowed) = (cast(value), 0),
        _ => (),
    }
}
