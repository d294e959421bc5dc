//! The loads and stores that both CPUs have.

use bytemuck::Pod;

use super::Native::{Access, As};
use super::integer::CONSTANT;
use super::word::{FT, IMMEDIATE, Operands, RS, Word, primary};
use super::{Row, native, row};
use crate::cpu::Cpu;

/// An address, and a register field that is not a general register.
pub const COPROCESSOR: Operands = RS | FT | IMMEDIATE;

#[rustfmt::skip]
pub fn rows() -> Vec<Row> {
    vec![
        /* lb   */ native(Access, primary(0x20), CONSTANT, load::<i8>),
        /* lh   */ native(Access, primary(0x21), CONSTANT, load::<i16>),
        /* lwl  */ row(primary(0x22), CONSTANT, load_left::<4>),
        /* lw   */ native(Access, primary(0x23), CONSTANT, load::<i32>),
        /* lbu  */ native(Access, primary(0x24), CONSTANT, load::<u8>),
        /* lhu  */ native(Access, primary(0x25), CONSTANT, load::<u16>),
        /* lwr  */ row(primary(0x26), CONSTANT, load_right::<4>),
        /* sb   */ native(Access, primary(0x28), CONSTANT, |c, w| c.store(c.address(w), c.get(w.rt()) as u8)),
        /* sh   */ native(Access, primary(0x29), CONSTANT, |c, w| c.store(c.address(w), c.get(w.rt()) as u16)),
        /* swl  */ row(primary(0x2a), CONSTANT, store_left::<4>),
        /* sw   */ native(Access, primary(0x2b), CONSTANT, |c, w| c.store(c.address(w), c.get32(w.rt()))),
        /* swr  */ row(primary(0x2e), CONSTANT, store_right::<4>),
        /* cache */ native(As(|_| [0; 3]), primary(0x2f), COPROCESSOR, |_, _| ()),
        /* lwc1 */ row(primary(0x31), COPROCESSOR, |c, w| c.load(c.address(w), move |c, bits| c.fpr[w.ft()] = bits)),
        /* pref */ native(As(|_| [0; 3]), primary(0x33), COPROCESSOR, |_, _| ()),
        /* swc1 */ row(primary(0x39), COPROCESSOR, |c, w| c.store(c.address(w), c.fpr[w.ft()])),
    ]
}

pub fn load<T: Pod + Into<i64>>(cpu: &mut Cpu, w: Word) {
    cpu.load(cpu.address(w), move |cpu, value: T| {
        cpu.set(w.rt(), value.into() as u64)
    });
}

/// Sets rt to `merge` of its value, the aligned `N` bytes around the address, and the address's
/// position in them, in bits.
fn load_around<const N: u32>(cpu: &mut Cpu, w: Word, merge: impl Fn(u64, u64, u32) -> u64) {
    let address = cpu.address(w);
    let aligned = address & !(N - 1);
    let set =
        move |cpu: &mut Cpu, value| cpu.set(w.rt(), merge(cpu.get(w.rt()), value, address % N * 8));
    if N == 4 {
        cpu.load(aligned, move |cpu, value: u32| set(cpu, value.into()));
    } else {
        cpu.load(aligned, set);
    }
}

/// Fills the register from its top with the bytes at and below the address.
pub fn load_left<const N: u32>(cpu: &mut Cpu, w: Word) {
    load_around::<N>(cpu, w, |old, value, position| {
        let kept = N * 8 - 8 - position;
        let merged = value << kept | old & !(u64::MAX << kept);
        if N == 4 { merged as i32 as u64 } else { merged }
    });
}

/// Fills the register from its bottom with the bytes at and above the address. `lwr` extends the
/// sign only when it loads the sign bit.
pub fn load_right<const N: u32>(cpu: &mut Cpu, w: Word) {
    load_around::<N>(cpu, w, |old, value, position| {
        let loaded = u64::MAX >> (64 - N * 8 + position);
        let merged = value >> position | old & !loaded;
        if N == 4 && position == 0 {
            merged as i32 as u64
        } else {
            merged
        }
    });
}

pub fn store_left<const N: u32>(cpu: &mut Cpu, w: Word) {
    let (address, bytes) = (cpu.address(w), cpu.get(w.rt()).to_le_bytes());
    let position = address % N;
    cpu.store_bytes(
        address - position,
        &bytes[(N - 1 - position) as usize..N as usize],
    );
}

pub fn store_right<const N: u32>(cpu: &mut Cpu, w: Word) {
    let (address, bytes) = (cpu.address(w), cpu.get(w.rt()).to_le_bytes());
    cpu.store_bytes(address, &bytes[..(N - address % N) as usize]);
}
