//! The two IEEE formats, in 32-bit registers and with the original NaNs.

use num_traits::Float;
use rustc_apfloat::FloatConvert;
use rustc_apfloat::ieee::{Double, Quad, Single};

use super::Unit;
use crate::cpu::Cpu;
use crate::memory::ComparisonKind;

/// `f32` in one register, or `f64` in an even and odd pair, low word first, unless they are wide.
pub trait Format: Float + Into<f64> {
    /// Its place among the formats of an encoding, its suffix, and the letter of its operands.
    const INDEX: u32;
    const SUFFIX: char;
    const OPERAND: char;
    const COMPARED_AS: ComparisonKind;
    /// Before release 6 a NaN is quiet when its top fraction bit is clear.
    const DEFAULT_NAN: Self;
    /// The same format in software.
    type Soft: FloatConvert<Quad>;

    fn signals(self) -> bool;
    fn bits(self) -> u64;
    fn of_bits(bits: u64) -> Self;
    fn get(cpu: &Cpu, register: usize) -> Self;
    fn set(self, cpu: &mut Cpu, register: usize);
    /// Whether `self`, which is within a rounding of the product of two finite numbers, is it.
    fn is_product(self, a: Self, b: Self) -> bool;
    fn narrow(wide: Quad, round: rustc_apfloat::Round) -> rustc_apfloat::StatusAnd<Self::Soft>;
}

impl Format for f32 {
    const INDEX: u32 = 0;
    const SUFFIX: char = 's';
    const OPERAND: char = 'f';
    const COMPARED_AS: ComparisonKind = ComparisonKind::Float;
    const DEFAULT_NAN: Self = f32::from_bits(0x7fbf_ffff);
    type Soft = Single;

    fn signals(self) -> bool {
        self.is_nan() && self.to_bits() >> 22 & 1 == 1
    }

    fn bits(self) -> u64 {
        self.to_bits().into()
    }

    fn of_bits(bits: u64) -> Self {
        Self::from_bits(bits as u32)
    }

    fn get(cpu: &Cpu, register: usize) -> Self {
        f32::from_bits(cpu.fpr[register])
    }

    fn set(self, cpu: &mut Cpu, register: usize) {
        cpu.fpr[register] = self.to_bits();
    }

    #[inline(always)]
    fn is_product(self, a: Self, b: Self) -> bool {
        f64::from(a) * f64::from(b) == f64::from(self)
    }

    fn narrow(wide: Quad, round: rustc_apfloat::Round) -> rustc_apfloat::StatusAnd<Single> {
        wide.convert_r(round, &mut false)
    }
}

impl Format for f64 {
    const INDEX: u32 = 1;
    const SUFFIX: char = 'd';
    const OPERAND: char = 'd';
    const COMPARED_AS: ComparisonKind = ComparisonKind::Double;
    const DEFAULT_NAN: Self = f64::from_bits(0x7ff7_ffff_ffff_ffff);
    type Soft = Double;

    fn signals(self) -> bool {
        self.is_nan() && self.to_bits() >> 51 & 1 == 1
    }

    fn bits(self) -> u64 {
        self.to_bits()
    }

    fn of_bits(bits: u64) -> Self {
        Self::from_bits(bits)
    }

    fn get(cpu: &Cpu, register: usize) -> Self {
        let unit = cpu.state::<Unit>();
        f64::from_bits(match unit.is_wide() {
            true => u64::from(unit.hidden[register]) << 32 | u64::from(cpu.fpr[register]),
            false => cpu.fpr_pair(register),
        })
    }

    fn set(self, cpu: &mut Cpu, register: usize) {
        match cpu.state::<Unit>().is_wide() {
            true => {
                [cpu.fpr[register], cpu.state_mut::<Unit>().hidden[register]] = bytemuck::cast(self)
            }
            false => cpu.set_fpr_pair(register, self.to_bits()),
        }
    }

    /// There is no wider type, so this compares the odd parts of the significands.
    #[inline(always)]
    fn is_product(self, a: Self, b: Self) -> bool {
        let odd = |x: f64| {
            let hidden = u64::from(x.abs() >= f64::MIN_POSITIVE) << 52;
            let significand = x.to_bits() & ((1 << 52) - 1) | hidden;
            u128::from(significand.wrapping_shr(significand.trailing_zeros()))
        };
        odd(a) * odd(b) == odd(self)
    }

    fn narrow(wide: Quad, round: rustc_apfloat::Round) -> rustc_apfloat::StatusAnd<Double> {
        wide.convert_r(round, &mut false)
    }
}
