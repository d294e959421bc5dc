//! VU0's moves, integer instructions, data memory and random-number register.

use bytemuck::cast;
use wide::u32x4;

use super::vu0::{COP2, DEST, ONE, selects, with_fd, without_fd};
use super::vu0_arithmetic::fsf;
use crate::cpu::Cpu;
use crate::fault::FaultKind;
use crate::isa::access::COPROCESSOR;
use crate::isa::branch::{on_coprocessor, wanted};
use crate::isa::word::{FD, FS, FT, RT, Word, primary};
use crate::isa::{Row, row};
use crate::memory::VU0_DATA;

const ALL_LANES: Word = Word(DEST as u32);

#[rustfmt::skip]
pub fn rows() -> Vec<Row> {
    // Bit 0 asks a move to wait for a microprogram, and none ever runs.
    let transfer = |selector: u32, handler| row(COP2 | selector << 21, RT | FS | 1, handler);
    let three = |function, handler| row(with_fd(function), FS | FT | FD, handler);
    let two = |index, handler| row(without_fd(index), DEST | FS | FT, handler);
    let mut rows = vec![
        /* qmfc2    */ transfer(1, |c, w| c.set128(w.rt(), cast(c.vu0.vf[w.fs()]))),
        /* cfc2     */ transfer(2, |c, w| c.set32(w.rt(), c.vu0.control(w.fs()))),
        /* qmtc2    */ transfer(5, |c, w| { let value = cast(c.get128(w.rt())); c.vu0.set_lanes(w.fs(), ALL_LANES, value) }),
        /* ctc2     */ transfer(6, |c, w| c.vu0.set_control(w.fs(), c.core.gpr[w.rt()] as u32)),
        /* lqc2     */ row(primary(0x36), COPROCESSOR, |c, w| c.load(c.address(w) & !15, move |c, value: u32x4| c.vu0.set_lanes(w.ft(), ALL_LANES, cast(value)))),
        /* sqc2     */ row(primary(0x3e), COPROCESSOR, |c, w| c.store(c.address(w) & !15, c.vu0.vf[w.ft()])),
        /* viadd    */ three(0x30, |c, w| integers(c, w, u16::wrapping_add)),
        /* visub    */ three(0x31, |c, w| integers(c, w, u16::wrapping_sub)),
        /* viaddi   */ three(0x32, |c, w| c.vu0.set_integer(w.ft(), c.vu0.integer(w.fs()).wrapping_add(((w.0 << 21) as i32 >> 27) as u16))),
        /* viand    */ three(0x34, |c, w| integers(c, w, |s, t| s & t)),
        /* vior     */ three(0x35, |c, w| integers(c, w, |s, t| s | t)),
        /* vcallms  */ three(0x38, |c, _| c.raise(FaultKind::Microprogram)),
        /* vcallmsr */ row(with_fd(0x39), FS, |c, _| c.raise(FaultKind::Microprogram)),
        /* vnop     */ row(without_fd(0x2f), 0, |_, _| ()),
        /* vmove    */ two(0x30, |c, w| c.vu0.set_lanes(w.ft(), w, c.vu0.vf[w.fs()])),
        /* vmr32    */ two(0x31, |c, w| { let [x, y, z, last] = c.vu0.vf[w.fs()]; c.vu0.set_lanes(w.ft(), w, [y, z, last, x]) }),
        /* vlqi     */ two(0x34, |c, w| stepping(c, w, w.fs(), 0, 1, load)),
        /* vsqi     */ two(0x35, |c, w| stepping(c, w, w.ft(), 0, 1, store)),
        /* vlqd     */ two(0x36, |c, w| stepping(c, w, w.fs(), -1, -1, load)),
        /* vsqd     */ two(0x37, |c, w| stepping(c, w, w.ft(), -1, -1, store)),
        /* vwaitq   */ row(without_fd(0x3b), 0, |_, _| ()),
        /* vmtir    */ two(0x3c, |c, w| c.vu0.set_integer(w.ft(), fsf(&c.vu0, w) as u16)),
        /* vmfir    */ two(0x3d, |c, w| c.vu0.set_lanes(w.ft(), w, [c.vu0.integer(w.fs()) as i16 as u32; 4])),
        /* vilwr    */ two(0x3e, load_integer),
        /* viswr    */ two(0x3f, store_integer),
        /* vrnext   */ two(0x40, |c, w| { c.vu0.r = next_random(c.vu0.r); get_random(c, w) }),
        /* vrget    */ two(0x41, get_random),
        /* vrinit   */ two(0x42, |c, w| c.vu0.r = fsf(&c.vu0, w) & 0x007f_ffff),
        /* vrxor    */ two(0x43, |c, w| c.vu0.r ^= fsf(&c.vu0, w) & 0x007f_ffff),
    ];
    // The condition is "VU1 is running".
    rows.extend(on_coprocessor(0x12, 0, |_, w| !wanted(w)));
    rows
}

fn integers(cpu: &mut Cpu, w: Word, operation: impl Fn(u16, u16) -> u16) {
    let vu = &mut cpu.vu0;
    vu.set_integer(w.fd(), operation(vu.integer(w.fs()), vu.integer(w.ft())));
}

/// The address of quadword `index` of data memory, which wraps at 4 KB.
fn data_address(cpu: &mut Cpu, index: u16) -> Option<u32> {
    if index & 0x400 != 0 {
        cpu.raise(FaultKind::Unsupported("an access to VU1's registers"));
        return None;
    }
    Some(VU0_DATA + u32::from(index & 0xff) * 16)
}

/// Accesses the quadword `offset` from an integer register, then moves that register by `step`.
fn stepping(
    cpu: &mut Cpu,
    w: Word,
    pointer: usize,
    offset: i16,
    step: i16,
    access: fn(&mut Cpu, Word, u32),
) {
    let index = cpu.vu0.integer(pointer);
    if let Some(address) = data_address(cpu, index.wrapping_add_signed(offset)) {
        access(cpu, w, address);
        cpu.vu0
            .set_integer(pointer, index.wrapping_add_signed(step));
    }
}

fn load(cpu: &mut Cpu, w: Word, address: u32) {
    cpu.load(address, |cpu, lanes| cpu.vu0.set_lanes(w.ft(), w, lanes));
}

fn store(cpu: &mut Cpu, w: Word, address: u32) {
    store_lanes(cpu, w, address, cpu.vu0.vf[w.fs()]);
}

fn store_lanes(cpu: &mut Cpu, w: Word, address: u32, lanes: [u32; 4]) {
    for lane in (0..4).filter(|&lane| selects(w, lane)) {
        cpu.store(address + 4 * lane as u32, lanes[lane]);
    }
}

fn load_integer(cpu: &mut Cpu, w: Word) {
    let Some(address) = data_address(cpu, cpu.vu0.integer(w.fs())) else {
        return;
    };
    let lane = (0..4).find(|&lane| selects(w, lane)).unwrap_or(3);
    cpu.load(address + 4 * lane as u32, |cpu, value| {
        cpu.vu0.set_integer(w.ft(), value)
    });
}

fn store_integer(cpu: &mut Cpu, w: Word) {
    if let Some(address) = data_address(cpu, cpu.vu0.integer(w.fs())) {
        store_lanes(cpu, w, address, [cpu.vu0.integer(w.ft()).into(); 4]);
    }
}

/// A shift register with taps at bits 4 and 22.
fn next_random(r: u32) -> u32 {
    (r << 1 | (r >> 4 ^ r >> 22) & 1) & 0x007f_ffff
}

fn get_random(cpu: &mut Cpu, w: Word) {
    cpu.vu0.set_lanes(w.ft(), w, [ONE | cpu.vu0.r; 4]);
}
