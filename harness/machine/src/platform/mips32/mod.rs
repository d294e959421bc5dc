//! Plain MIPS32, releases 1 and 2, as user code sees it.

mod integer;

use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};
use shakedown_program::{ByteOrder, RAM_SIZE};

use super::Platform;
use super::common::{self, access, branches, ieee, o32, stack};
use crate::cpu::{Cpu, V0};
use crate::isa::Isa;
use crate::isa::syntax::Field;
use crate::memory::{Area, MemoryMap};
use crate::register::Register;

/// The bit that makes a jump clear hazards, of which there are none here.
const HAZARD_BARRIER: u32 = 1 << 10;

pub static PLATFORM: Platform = Platform {
    name: "MIPS32",
    register_bytes: 4,
    has_float_models: false,
    coprocessor_state: "a coprocessor",
    implied_registers: &[],
    syscall_register: V0,
    map: MemoryMap {
        order: ByteOrder::Little,
        areas: &[Area {
            name: None,
            starts: &[0],
            size: RAM_SIZE,
        }],
        #[allow(clippy::single_range_in_vec_init, reason = "it is a list of ranges")]
        reserved: &[0..0x1000],
        hardware: &[],
        stack_top: Some(super::STACK_TOP),
    },
    isa: |_| &ISA,
    convention: |_| &o32::HARD_FLOAT,
    start: |_| (),
    get,
    set,
    has: |it| matches!(it, Register::Fpr(_) | Register::Fcr31 | Register::UserLocal),
};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct State {
    fpu: ieee::Unit,
    user_local: u32,
}

const FIELDS: [Field; 4] = [
    // How many bits `ext` and `ins` move.
    Field::text("size", 31 << 11, |w| (w.rd() + 1).to_string()),
    Field::text("end", 31 << 11, |w| {
        (w.rd() as i32 + 1 - w.sa() as i32).to_string()
    }),
    ieee::TESTED,
    ieee::SET,
];

static ISA: LazyLock<Isa> = LazyLock::new(|| {
    let rows = [
        stack::rows(),
        common::integer::rows(),
        common::integer::products(),
        common::integer::traps(),
        common::integer::conditional_moves(),
        access::rows::<false>(),
        access::later_rows::<false>(),
        branches::rows(),
        branches::likely(),
        branches::through_register(".hb", HAZARD_BARRIER),
        integer::rows(),
        ieee::rows::<ieee::Whole>(),
        ieee::mips32_rows(),
    ];
    Isa::new(rows.into_iter().flatten().collect(), &FIELDS)
});

fn get(cpu: &Cpu, register: Register) -> u128 {
    match register {
        Register::Fcr31 => cpu.state::<State>().fpu.control().into(),
        Register::UserLocal => cpu.state::<State>().user_local.into(),
        _ => 0,
    }
}

fn set(cpu: &mut Cpu, register: Register, value: u128) {
    match register {
        Register::Fcr31 => cpu.state_mut::<State>().fpu.set_control(value as u32),
        Register::UserLocal => cpu.state_mut::<State>().user_local = value as u32,
        _ => (),
    }
}
