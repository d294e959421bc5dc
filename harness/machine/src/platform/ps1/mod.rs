//! The PS1: an R3000A with its load delay, and the GTE.

mod gte;

use std::ops::Range;
use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};
use shakedown_program::{ByteOrder, Program};

use self::gte::Gte;
use super::Platform;
use super::common::cop0::{self, COP0, Cop0, MTC0, PROCESSOR_ID, STATUS};
use super::common::{access, branches, integer, o32, stack};
use crate::cpu::{A0, Cpu};
use crate::fault::FaultKind::Unsupported;
use crate::isa::word::Word;
use crate::isa::{Isa, row};
use crate::memory::{Area, MemoryMap};
use crate::register::Register;

const RAM: u32 = 0x8000_0000;
const RETAIL_SIZE: u32 = 2 << 20;
/// The BIOS keeps the start of RAM, and we do not have what it puts there.
const KERNEL_SIZE: u32 = 0x1_0000;
const ISOLATE_CACHE: u32 = 1 << 16;

const SCRATCHPAD: Area = Area {
    name: Some("scratchpad"),
    starts: &[0x1f80_0000, 0x9f80_0000],
    size: 0x400,
};
const RESERVED: &[Range<u32>] = &[
    0..KERNEL_SIZE,
    RAM..RAM + KERNEL_SIZE,
    0xa000_0000..0xa000_0000 + KERNEL_SIZE,
];

/// Its 2 MB show four times over in each segment.
pub static PLATFORM: Platform = with_memory(&[
    Area {
        name: None,
        #[rustfmt::skip]
        starts: &[
            RAM, 0x8020_0000, 0x8040_0000, 0x8060_0000,
            0, 0x0020_0000, 0x0040_0000, 0x0060_0000,
            0xa000_0000, 0xa020_0000, 0xa040_0000, 0xa060_0000,
        ],
        size: RETAIL_SIZE,
    },
    SCRATCHPAD,
]);

static DEVELOPMENT_UNIT: Platform = with_memory(&[
    Area {
        name: None,
        starts: &[RAM, 0, 0xa000_0000],
        size: 8 << 20,
    },
    SCRATCHPAD,
]);

const fn with_memory(areas: &'static [Area]) -> Platform {
    Platform {
        name: "PS1",
        register_bytes: 4,
        has_float_models: false,
        coprocessor_state: "the GTE",
        implied_registers: &gte::REGISTERS,
        syscall_register: A0,
        map: MemoryMap {
            order: ByteOrder::Little,
            areas,
            reserved: RESERVED,
            // The expansion port, the devices, the BIOS and the control of the cache.
            hardware: &[
                0x1f00_0000..0x1f80_0000,
                0x1f80_1000..0x2000_0000,
                0x9f00_0000..0x9f80_0000,
                0x9f80_1000..0xa000_0000,
                0xbf00_0000..0xc000_0000,
                0xfffe_0000..0xfffe_0200,
            ],
            stack_top: None,
        },
        isa: |_| &ISA,
        convention: |_| &o32::SOFT_FLOAT,
        start,
        get,
        set,
        has: |it| matches!(it, Register::Gte(_)),
    }
}

/// A development unit, if `program` needs its memory.
pub fn for_program(program: &Program) -> &'static Platform {
    let dumped = program.ram().map_or(0, <[u8]>::len) as u32;
    match program.end().max(RAM + dumped) > RAM + RETAIL_SIZE {
        true => &DEVELOPMENT_UNIT,
        false => &PLATFORM,
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct State {
    gte: Gte,
    cop0: Cop0,
}

static ISA: LazyLock<Isa> = LazyLock::new(|| {
    let system = vec![
        row("mfc0 >rt, cs", COP0, |c, w| {
            c.state::<State>().cop0.read(c, w)
        }),
        row("mtc0 rt, cs", MTC0, write_cop0),
    ];
    let rows = [
        stack::rows(),
        integer::rows(),
        integer::products(),
        access::rows::<false>(),
        branches::rows(),
        system,
        cop0::for_kernels(&[("rfe", 0x10)]),
        gte::rows(),
    ];
    let mut rows = Vec::from_iter(rows.into_iter().flatten());
    for row in &mut rows {
        // The loads, and the moves from a coprocessor.
        row.is_late = matches!(row.bits >> 21, 0x200 | 0x240 | 0x242 | 0x400..0x4e0);
    }
    Isa::new(rows, &gte::FIELDS)
});

fn write_cop0(cpu: &mut Cpu, w: Word) {
    match cpu.get32(w.rt()) {
        value if w.fs() == STATUS && value & ISOLATE_CACHE != 0 => {
            cpu.raise(Unsupported("isolating the cache"));
        }
        value => cpu.state_mut::<State>().cop0.write(w.fs(), value),
    }
}

/// The GTE and interrupts are on, as in a running game.
fn start(cpu: &mut Cpu) {
    let cop0 = &mut cpu.state_mut::<State>().cop0;
    cop0.write(STATUS, 0x4000_0401);
    cop0.write(PROCESSOR_ID, 2);
}

fn get(cpu: &Cpu, register: Register) -> u128 {
    match register {
        Register::Gte(n) => cpu.state::<Gte>().read(usize::from(n % 64)).into(),
        _ => 0,
    }
}

fn set(cpu: &mut Cpu, register: Register, value: u128) {
    if let Register::Gte(n) = register {
        (cpu.state_mut::<Gte>()).restore(usize::from(n % 64), value as u32);
    }
}
