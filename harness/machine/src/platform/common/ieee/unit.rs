//! The control and status register of an IEEE unit.

use bytemuck::{Pod, Zeroable};
use rustc_apfloat::Round;

use super::arithmetic::{Causes, INEXACT, UNIMPLEMENTED};
use crate::cpu::Cpu;
use crate::fault::FaultKind;
use crate::isa::word::Word;

/// Singles, doubles, words and longs, as a 24Kf reports them.
const IMPLEMENTATION: u32 = 0x0073_9300;
const FLUSH_TO_ZERO: u32 = 1 << 24;
/// The rounding mode and the enables.
const SETTINGS: u32 = 0x0f83;
/// The causes and the flags.
const EXCEPTIONS: u32 = 0x0003_f07c;

/// It comes first in the state of a platform that has one.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Unit {
    /// One for each of the eight condition bits.
    pub conditions: [u8; 8],
    settings: u32,
    causes: Causes,
    flags: Causes,
    flush: u32,
    /// Whether each register holds a double by itself.
    wide: u32,
    /// The words of 64-bit registers that no 32-bit instruction can name at present.
    pub(super) hidden: [u32; 32],
}

impl Unit {
    /// Whether it rounds to nearest and does not trap on an inexact result.
    #[inline(always)]
    pub fn is_default(&self) -> bool {
        self.settings & (3 | INEXACT << 7) == 0
    }

    #[inline(always)]
    pub fn is_wide(&self) -> bool {
        self.wide != 0
    }

    /// Whether tiny results are flushed.
    pub fn flushes(&self) -> bool {
        self.flush != 0
    }

    /// Takes that from a value for FCSR, on a unit that can do it.
    pub fn set_flushing(&mut self, control: u32) {
        self.flush = control & FLUSH_TO_ZERO;
    }

    pub fn mode(&self) -> Round {
        use Round::{NearestTiesToEven, TowardNegative, TowardPositive, TowardZero};
        [
            NearestTiesToEven,
            TowardZero,
            TowardPositive,
            TowardNegative,
        ][self.settings as usize & 3]
    }

    #[inline(always)]
    pub fn record(&mut self, causes: Causes) {
        (self.causes, self.flags) = (causes, self.flags | causes);
    }

    pub fn traps(&self, causes: Causes) -> bool {
        causes & (self.settings >> 7 | UNIMPLEMENTED) != 0
    }

    fn condition_bits(&self) -> u32 {
        (0..8).map(|at| u32::from(self.conditions[at]) << at).sum()
    }

    fn set_condition_bits(&mut self, bits: u32) {
        self.conditions = std::array::from_fn(|at| (bits >> at & 1) as u8);
    }

    /// FCSR.
    pub fn control(&self) -> u32 {
        let conditions = self.condition_bits();
        self.settings
            | self.flush
            | self.flags << 2
            | self.causes << 12
            | (conditions & 1) << 23
            | conditions >> 1 << 25
    }

    pub fn set_control(&mut self, value: u32) {
        self.set_condition_bits(value >> 23 & 1 | value >> 25 << 1);
        (self.settings, self.flags, self.causes) =
            (value & SETTINGS, value >> 2 & 31, value >> 12 & 31);
    }
}

/// Makes the registers wide, or pairs them. An odd one is then the high word of the one before it.
pub fn set_wide(cpu: &mut Cpu, wanted: bool) {
    if std::mem::replace(&mut cpu.state_mut::<Unit>().wide, wanted.into()) != u32::from(wanted) {
        for even in (0..32).step_by(2) {
            let odd = cpu.fpr[even + 1];
            cpu.fpr[even + 1] = std::mem::replace(&mut cpu.state_mut::<Unit>().hidden[even], odd);
        }
    }
}

/// `cfc1`. Registers 25, 26 and 28 show parts of FCSR.
pub fn read_control(cpu: &mut Cpu, w: Word) {
    let unit = cpu.state::<Unit>();
    let value = match w.fs() {
        0 => IMPLEMENTATION,
        25 => unit.condition_bits(),
        26 => unit.control() & EXCEPTIONS,
        28 => unit.settings,
        31 => unit.control(),
        _ => return cpu.raise(FaultKind::UnknownInstruction),
    };
    cpu.set32(w.rt(), value);
}

/// `ctc1`.
pub fn write_control(cpu: &mut Cpu, w: Word) {
    let (value, mut unit) = (cpu.get32(w.rt()), *cpu.state::<Unit>());
    let (control, flushes) = match w.fs() {
        25 => return cpu.state_mut::<Unit>().set_condition_bits(value),
        26 => (unit.control() & !EXCEPTIONS | value & EXCEPTIONS, false),
        28 => (
            unit.control() & !SETTINGS | value & SETTINGS,
            value & 4 != 0,
        ),
        31 => (value, value & FLUSH_TO_ZERO != 0),
        _ => return cpu.raise(FaultKind::UnknownInstruction),
    };
    unit.set_control(control);
    if flushes {
        cpu.raise(FaultKind::Unsupported("flushing subnormal floats to zero"));
    } else if unit.traps(unit.causes) || control >> 17 & 1 == 1 {
        cpu.raise(FaultKind::FloatException);
    } else {
        *cpu.state_mut() = unit;
    }
}
