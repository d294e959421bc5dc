//! The loads and stores that every MIPS has. `BIG` says that memory is big-endian.

use bytemuck::Pod;

use crate::cpu::Cpu;
use crate::isa::Native::{As, Fallible};
use crate::isa::word::{Word, primary};
use crate::isa::{Row, native, row};
use crate::memory::in_order;

#[rustfmt::skip]
pub fn rows<const BIG: bool>() -> Vec<Row> {
    vec![
        native(Fallible, "lb >rt, imm(rs) | mem1", primary(0x20), load::<i8, BIG>),
        native(Fallible, "lh >rt, imm(rs) | mem2", primary(0x21), load::<i16, BIG>),
        row("lwl +rt, imm(rs) | mem4", primary(0x22), load_left::<4, BIG>),
        native(Fallible, "lw >rt, imm(rs) | mem4", primary(0x23), load::<i32, BIG>),
        native(Fallible, "lbu >rt, imm(rs) | mem1", primary(0x24), load::<u8, BIG>),
        native(Fallible, "lhu >rt, imm(rs) | mem2", primary(0x25), load::<u16, BIG>),
        row("lwr +rt, imm(rs) | mem4", primary(0x26), load_right::<4, BIG>),
        native(Fallible, "sb rt, imm(rs) | >mem1", primary(0x28), |c, w| c.store(w.address(c), c.get(w.rt()) as u8)),
        native(Fallible, "sh rt, imm(rs) | >mem2", primary(0x29), |c, w| c.store(w.address(c), in_order(BIG, c.get(w.rt()) as u16))),
        row("swl rt, imm(rs) | >mem4", primary(0x2a), store_left::<4, BIG>),
        native(Fallible, "sw rt, imm(rs) | >mem4", primary(0x2b), |c, w| c.store(w.address(c), in_order(BIG, c.get32(w.rt())))),
        row("swr rt, imm(rs) | >mem4", primary(0x2e), store_right::<4, BIG>),
    ]
}

/// What a CPU with an FPU and a cache that code can control adds.
#[rustfmt::skip]
pub fn later_rows<const BIG: bool>() -> Vec<Row> {
    vec![
        native(As(|_| [0; 3]), "cache hint, imm(rs)", primary(0x2f), |_, _| ()),
        row("lwc1 >ft, imm(rs) | mem4", primary(0x31), |c, w| c.load(w.address(c), move |c, bits| c.fpr[w.ft()] = in_order(BIG, bits))),
        native(As(|_| [0; 3]), "pref hint, imm(rs)", primary(0x33), |_, _| ()),
        row("swc1 ft, imm(rs) | >mem4", primary(0x39), |c, w| c.store(w.address(c), in_order(BIG, c.fpr[w.ft()]))),
    ]
}

#[inline(always)]
pub fn load<T: Pod + Into<i64>, const BIG: bool>(cpu: &mut Cpu, w: Word) {
    cpu.load(w.address(cpu), move |cpu, value: T| {
        cpu.set(w.rt(), in_order(BIG, value).into() as u64)
    });
}

/// How many less significant bytes the aligned `N` around `address` have.
#[inline(always)]
fn position<const N: u32, const BIG: bool>(address: u32) -> u32 {
    (if BIG { !address } else { address }) % N
}

/// Sets rt to `merge` of its value, the aligned `N` bytes around the address, and the address's
/// position in them, in bits.
#[inline(always)]
fn load_around<const N: u32, const BIG: bool>(
    cpu: &mut Cpu,
    w: Word,
    merge: impl Fn(u64, u64, u32) -> u64,
) {
    let address = w.address(cpu);
    let aligned = address & !(N - 1);
    let set = move |cpu: &mut Cpu, value| {
        cpu.set(
            w.rt(),
            merge(cpu.get(w.rt()), value, position::<N, BIG>(address) * 8),
        )
    };
    if N == 4 {
        cpu.load(aligned, move |cpu, value: u32| {
            set(cpu, in_order(BIG, value).into())
        });
    } else {
        cpu.load(aligned, move |cpu, value| set(cpu, in_order(BIG, value)));
    }
}

/// Fills the register from its top with the byte at the address and the less significant ones.
#[inline(always)]
pub fn load_left<const N: u32, const BIG: bool>(cpu: &mut Cpu, w: Word) {
    load_around::<N, BIG>(cpu, w, |old, value, position| {
        let kept = N * 8 - 8 - position;
        let merged = value << kept | old & !(u64::MAX << kept);
        if N == 4 { merged as i32 as u64 } else { merged }
    });
}

/// Fills the register from its bottom with the byte at the address and the more significant ones.
/// `lwr` extends the sign only when it loads the sign bit.
#[inline(always)]
pub fn load_right<const N: u32, const BIG: bool>(cpu: &mut Cpu, w: Word) {
    load_around::<N, BIG>(cpu, w, |old, value, position| {
        let loaded = u64::MAX >> (64 - N * 8 + position);
        let merged = value >> position | old & !loaded;
        if N == 4 && position == 0 {
            merged as i32 as u64
        } else {
            merged
        }
    });
}

pub fn store_left<const N: u32, const BIG: bool>(cpu: &mut Cpu, w: Word) {
    let (address, mut bytes) = (w.address(cpu), cpu.get(w.rt()).to_le_bytes());
    let position = position::<N, BIG>(address);
    let part = &mut bytes[(N - 1 - position) as usize..N as usize];
    store_part::<BIG>(cpu, if BIG { address } else { address - position }, part);
}

pub fn store_right<const N: u32, const BIG: bool>(cpu: &mut Cpu, w: Word) {
    let (address, mut bytes) = (w.address(cpu), cpu.get(w.rt()).to_le_bytes());
    let part = &mut bytes[..(N - position::<N, BIG>(address)) as usize];
    store_part::<BIG>(cpu, if BIG { address & !(N - 1) } else { address }, part);
}

#[inline(always)]
fn store_part<const BIG: bool>(cpu: &mut Cpu, address: u32, lowest_first: &mut [u8]) {
    if BIG {
        lowest_first.reverse();
    }
    cpu.store_part(address, lowest_first);
}
