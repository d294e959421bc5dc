//! VU0's moves, integer instructions, data memory and random-number register.

use bytemuck::cast;
use wide::u32x4;

use super::vu0::{COP2, DEST, ONE, Vu0, selects, with_fd, without_fd};
use super::vu0_arithmetic::{fsf, is_ready};
use super::{VU0_DATA, state, vu};
use crate::cpu::Cpu;
use crate::fault::FaultKind;
use crate::isa::word::{Word, primary};
use crate::isa::{Row, row};
use crate::platform::common::branches::{on_coprocessor, wanted};

const ALL_LANES: Word = Word(DEST);
/// The control registers that say whether the units run, and that start VU1.
const UNIT_STATUS: usize = 29;
const VU1_START: usize = 31;
const WAIT_FOR_VU1: FaultKind = FaultKind::Unsupported("a wait for a microprogram on VU1");

#[rustfmt::skip]
pub fn rows() -> Vec<Row> {
    let mut rows = vec![
        row("qmfc2~interlock >rt, vs", COP2 | 1 << 21, |c, w| c.set128(w.rt(), cast(state(c).vu0.vf[w.fs()]))),
        row("cfc2~interlock >rt, is", COP2 | 2 << 21, read_control),
        row("qmtc2~interlock rt, >vs", COP2 | 5 << 21, |c, w| { let value = cast(c.get128(w.rt())); vu(c).set_lanes(w.fs(), ALL_LANES, value) }),
        row("ctc2~interlock rt, >is", COP2 | 6 << 21, write_control),
        row("lqc2 >vt, imm(rs) | mem16", primary(0x36), |c, w| c.load(w.address(c) & !15, move |c, value: u32x4| vu(c).set_lanes(w.ft(), ALL_LANES, cast(value)))),
        row("sqc2 vt, imm(rs) | >mem16", primary(0x3e), |c, w| c.store(w.address(c) & !15, state(c).vu0.vf[w.ft()])),
        row("viadd >id, is, it", with_fd(0x30), |c, w| integers(c, w, u16::wrapping_add)),
        row("visub >id, is, it", with_fd(0x31), |c, w| integers(c, w, u16::wrapping_sub)),
        row("viaddi >it, is, imm5", with_fd(0x32), |c, w| to_integer(c, w, |vu| vu.integer(w.fs()).wrapping_add(((w.0 << 21) as i32 >> 27) as u16))),
        row("viand >id, is, it", with_fd(0x34), |c, w| integers(c, w, |s, t| s & t)),
        row("vior >id, is, it", with_fd(0x35), |c, w| integers(c, w, |s, t| s | t)),
        row("vcallms imm15", with_fd(0x38), |c, _| c.raise(FaultKind::Microprogram)),
        row("vcallmsr | anys", with_fd(0x39), |c, _| c.raise(FaultKind::Microprogram)),
        row("vnop", without_fd(0x2f), |_, _| ()),
        row("vmove.dest >vt, vs", without_fd(0x30), |c, w| to_vector(c, w, |vu| vu.vf[w.fs()])),
        row("vmr32.dest >vt, vs", without_fd(0x31), |c, w| to_vector(c, w, |vu| { let [x, y, z, last] = vu.vf[w.fs()]; [y, z, last, x] })),
        row("vlqi.dest >vt, (is~post) | vumem", without_fd(0x34), |c, w| stepping(c, w, w.fs(), 0, 1, load)),
        row("vsqi.dest vs, (it~post) | >vumem", without_fd(0x35), |c, w| stepping(c, w, w.ft(), 0, 1, store)),
        row("vlqd.dest >vt, (--is) | vumem", without_fd(0x36), |c, w| stepping(c, w, w.fs(), -1, -1, load)),
        row("vsqd.dest vs, (--it) | >vumem", without_fd(0x37), |c, w| stepping(c, w, w.ft(), -1, -1, store)),
        row("vmtir >it, vs~fsf | ftf", without_fd(0x3c), |c, w| to_integer(c, w, |vu| fsf(vu, w) as u16)),
        row("vmfir.dest >vt, is", without_fd(0x3d), |c, w| to_vector(c, w, |vu| [vu.integer(w.fs()) as i16 as u32; 4])),
        row("vilwr.dest >it, (is) | vumem", without_fd(0x3e), load_integer),
        row("viswr.dest it, (is) | >vumem", without_fd(0x3f), store_integer),
        row("vrnext.dest >vt, R | anys", without_fd(0x40), |c, w| to_vector(c, w, |vu| { vu.r = next_random(vu.r); [ONE | vu.r; 4] })),
        row("vrget.dest >vt, R | anys", without_fd(0x41), |c, w| to_vector(c, w, |vu| [ONE | vu.r; 4])),
        row("vrinit R, vs~fsf | anyt ftf", without_fd(0x42), |c, w| vu(c).r = fsf(vu(c), w) & 0x007f_ffff),
        row("vrxor R, vs~fsf | anyt ftf", without_fd(0x43), |c, w| vu(c).r ^= fsf(vu(c), w) & 0x007f_ffff),
    ];
    // The condition is "VU1 is running". Once it was started, it never ends here, so that a wait
    // for it meets the step limit.
    rows.extend(on_coprocessor(2, "", |c, w| (state(c).vu0.vu1_started == 1) == wanted(w)));
    rows
}

fn read_control(cpu: &mut Cpu, w: Word) {
    if w.fs() == UNIT_STATUS && vu(cpu).vu1_started == 1 {
        cpu.raise(WAIT_FOR_VU1);
    } else if is_ready(cpu, w.fs()) {
        cpu.set32(w.rt(), state(cpu).vu0.control(w.fs()));
    }
}

/// VU1's work can only be seen in its memory, its registers and its status. Each is a fault.
fn write_control(cpu: &mut Cpu, w: Word) {
    let (value, starts) = (cpu.get32(w.rt()), w.fs() == VU1_START && cpu.strict);
    vu(cpu).set_control(w.fs(), value);
    vu(cpu).vu1_started |= u64::from(starts);
}

fn to_vector(cpu: &mut Cpu, w: Word, value: impl Fn(&mut Vu0) -> [u32; 4]) {
    let lanes = value(vu(cpu));
    vu(cpu).set_lanes(w.ft(), w, lanes);
}

fn to_integer(cpu: &mut Cpu, w: Word, value: impl Fn(&Vu0) -> u16) {
    let vu = vu(cpu);
    vu.set_integer(w.ft(), value(vu));
}

fn integers(cpu: &mut Cpu, w: Word, operation: impl Fn(u16, u16) -> u16) {
    let vu = vu(cpu);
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
    let index = state(cpu).vu0.integer(pointer);
    if let Some(address) = data_address(cpu, index.wrapping_add_signed(offset)) {
        access(cpu, w, address);
        vu(cpu).set_integer(pointer, index.wrapping_add_signed(step));
    }
}

fn load(cpu: &mut Cpu, w: Word, address: u32) {
    cpu.load(address, |cpu, lanes| vu(cpu).set_lanes(w.ft(), w, lanes));
}

fn store(cpu: &mut Cpu, w: Word, address: u32) {
    store_lanes(cpu, w, address, state(cpu).vu0.vf[w.fs()]);
}

fn store_lanes(cpu: &mut Cpu, w: Word, address: u32, lanes: [u32; 4]) {
    for lane in (0..4).filter(|&lane| selects(w, lane)) {
        cpu.store(address + 4 * lane as u32, lanes[lane]);
    }
}

fn load_integer(cpu: &mut Cpu, w: Word) {
    let Some(address) = data_address(cpu, state(cpu).vu0.integer(w.fs())) else {
        return;
    };
    let lane = (0..4).find(|&lane| selects(w, lane)).unwrap_or(3);
    cpu.load(address + 4 * lane as u32, |cpu, value| {
        vu(cpu).set_integer(w.ft(), value)
    });
}

fn store_integer(cpu: &mut Cpu, w: Word) {
    if let Some(address) = data_address(cpu, state(cpu).vu0.integer(w.fs())) {
        store_lanes(cpu, w, address, [state(cpu).vu0.integer(w.ft()).into(); 4]);
    }
}

/// A shift register with taps at bits 4 and 22.
fn next_random(r: u32) -> u32 {
    (r << 1 | (r >> 4 ^ r >> 22) & 1) & 0x007f_ffff
}
