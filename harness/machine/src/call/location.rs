//! The places in which a value can be passed.

use super::Value;
use crate::cpu::{Cpu, SP};
use crate::fault::{Access, FaultKind};

/// Where an argument or a result travels. Of a pair, the number is that of the first register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// Up to 64 bits in a general register.
    Gpr(usize),
    /// 64 bits in the low words of two, in the order that they have in memory.
    GprPair(usize),
    /// 128 bits in one.
    Quad(usize),
    /// 128 bits in the low halves of two.
    LongPair(usize),
    /// A float register.
    Fpr(usize),
    /// A double in two.
    FprPair(usize),
    /// A slot on the stack.
    Stack {
        /// From sp at the function's entry.
        offset: u32,
        /// In bytes.
        size: u32,
    },
}

/// The registers of a pair's low and high word.
#[inline]
fn halves(cpu: &Cpu, first: usize) -> [usize; 2] {
    let is_big_endian = usize::from(cpu.memory.is_big_endian());
    [first + is_big_endian, first + 1 - is_big_endian]
}

impl Location {
    #[inline]
    pub(crate) fn write(self, cpu: &mut Cpu, value: Value) {
        let bits = value.bits();
        match self {
            Self::Gpr(register) => cpu.set(register, bits as u64),
            Self::GprPair(register) => {
                let [low, high] = halves(cpu, register);
                cpu.set32(low, bits as u32);
                cpu.set32(high, (bits >> 32) as u32);
            }
            Self::Quad(register) => cpu.set128(register, bits),
            Self::LongPair(register) => {
                cpu.set(register, bits as u64);
                cpu.set(register + 1, (bits >> 64) as u64);
            }
            Self::Fpr(register) => cpu.fpr[register] = bits as u32,
            Self::FprPair(register) => cpu.set_fpr_pair(register, bits as u64),
            Self::Stack { offset, size } => {
                let (address, size) = (cpu.get32(SP).wrapping_add(offset), size as usize);
                match cpu.memory.offsets(address, size, Access::Write) {
                    Ok(at) => {
                        let (order, slot) = (cpu.memory.map.order, cpu.memory.at_mut(at));
                        slot.copy_from_slice(&bits.to_le_bytes()[..size]);
                        order.arrange(slot);
                    }
                    Err(kind) => cpu.raise(kind),
                }
            }
        }
    }

    #[inline]
    pub(crate) fn read(self, cpu: &Cpu) -> Result<u128, FaultKind> {
        let pair = |low: u64, high: u64, bits| u128::from(high) << bits | u128::from(low);
        Ok(match self {
            Self::Gpr(register) => cpu.get(register).into(),
            Self::GprPair(at) => {
                let [low, high] = halves(cpu, at).map(|at| cpu.get32(at).into());
                pair(low, high, 32)
            }
            Self::Quad(register) => cpu.get128(register),
            Self::LongPair(at) => pair(cpu.get(at), cpu.get(at + 1), 64),
            Self::Fpr(register) => cpu.fpr[register].into(),
            Self::FprPair(register) => cpu.fpr_pair(register).into(),
            Self::Stack { offset, size } => {
                let (address, mut bytes) = (cpu.get32(SP).wrapping_add(offset), [0; 16]);
                let offsets = cpu.memory.offsets(address, size as usize, Access::Read)?;
                bytes[..offsets.len()].copy_from_slice(&cpu.memory.ram[offsets]);
                cpu.memory.map.order.arrange(&mut bytes[..size as usize]);
                u128::from_le_bytes(bytes)
            }
        })
    }
}
