//! VU0's registers, and the fields of its macro instructions.

use bytemuck::{Pod, Zeroable, cast};
use shakedown_float::{Flags, Lanes, Outcome};
use wide::i32x4;

use crate::cpu::Moment;
use crate::fault::FaultKind;
use crate::isa::syntax::{Field, signed_hex};
use crate::isa::word::{Word, primary};
use crate::register::Register;

pub const COP2: u32 = primary(0x12);
/// The destination mask, x at the top. Divides and `vmtir` keep their lane selectors here.
pub const DEST: u32 = 15 << 21;
pub const ONE: u32 = 0x3f80_0000;

pub const LANES: [&str; 4] = ["x", "y", "z", "w"];
/// How many instructions after its operation a flag can be read.
const FLAG_LATENCY: usize = 4;

pub const FIELDS: [Field; 15] = [
    Field::register("vt", 16, Register::Vf(0)),
    Field::register("vs", 11, Register::Vf(0)),
    Field::register("vd", 6, Register::Vf(0)),
    Field::register("it", 16, Register::Vi(0)),
    Field::register("is", 11, Register::Vi(0)),
    Field::register("id", 6, Register::Vi(0)),
    Field::memory("vumem", 16, true),
    Field::text("dest", DEST, |w| {
        let selected = (0..4).filter(|&lane| selects(w, lane));
        selected.map(|lane| LANES[lane]).collect()
    }),
    Field::text("fsf", 3 << 21, |w| LANES[w.field(21) & 3].into()),
    Field::text("ftf", 3 << 23, |w| LANES[w.field(23) & 3].into()),
    Field::text("imm5", 31 << 6, |w| {
        signed_hex(((w.0 << 21) as i32 >> 27).into())
    }),
    Field::text("imm15", 0x7fff << 6, |w| {
        format!("{:#x}", (w.0 >> 6 & 0x7fff) * 8)
    }),
    Field::text("post", 0, |_| "++".into()),
    // A move may wait for a microprogram, though none ever runs.
    Field::text("interlock", 1, |w| ["", ".i"][w.field(0) & 1].into()),
    // The debug and performance registers of COP0 take a selector.
    Field::ignored("selector", 0x3f),
];

/// The fixed bits of a macro instruction that has an fd field.
pub const fn with_fd(function: u32) -> u32 {
    COP2 | 1 << 25 | function
}

/// The fixed bits of a macro instruction whose fd field is part of its opcode.
pub const fn without_fd(index: u32) -> u32 {
    with_fd(0x3c | index & 3) | index >> 2 << 6
}

pub fn selects(w: Word, lane: usize) -> bool {
    w.0 >> (24 - lane) & 1 == 1
}

/// All ones in the lanes that `w` selects.
#[inline(always)]
pub fn lane_mask(w: Word) -> i32x4 {
    (i32x4::splat(w.0 as i32) & i32x4::from_array([8 << 21, 4 << 21, 2 << 21, 1 << 21]))
        .simd_gt(i32x4::ZERO)
}

/// `new` in the lanes that `w` selects, and `old` in the others.
#[inline(always)]
pub fn merge(w: Word, new: Lanes, old: Lanes) -> Lanes {
    cast(cast::<_, i32x4>(new) & lane_mask(w) | cast::<_, i32x4>(old) & !lane_mask(w))
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Vu0 {
    pub vf: [[u32; 4]; 32],
    pub acc: [u32; 4],
    pub vi: [u16; 16],
    /// The flags before each of the last operations that set them, and when those ran.
    history: [Earlier; FLAG_LATENCY],
    pub flags: VectorFlags,
    divider: Divider,
    /// What the divider showed before its last operation, when that ran, and how long it takes.
    old_divider: Divider,
    divided: Moment,
    latency: u32,
    operations: u32,
    pub i: u32,
    /// The 23 bits of the random-number register.
    pub r: u32,
    reset_control: u32,
    /// The lanes of ACC that hold an overflow, x at bit 3.
    pub acc_overflowed: u16,
    start_address: u16,
    /// Whether `ctc2` has started a microprogram on VU1.
    pub vu1_started: u64,
}

/// From the bottom: the MAC flags, every MAC bit raised since the status register was written, and
/// the clip flags. They are one word because each operation copies them, and the host would make
/// that copy wait for a narrower store by the operation before.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct VectorFlags(u64);

impl VectorFlags {
    fn new(mac: u16, sticky_mac: u16, clip: u32) -> Self {
        Self(u64::from(mac) | u64::from(sticky_mac) << 16 | u64::from(clip & 0x00ff_ffff) << 32)
    }

    fn mac(self) -> u16 {
        self.0 as u16
    }

    fn sticky_mac(self) -> u16 {
        (self.0 >> 16) as u16
    }

    pub fn clip(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// Replaces the MAC flags. They stick, and so do `passing` ones.
    #[inline(always)]
    pub fn set_mac(&mut self, mac: u16, passing: u16) {
        self.0 = self.0 & !0xffff | Self::new(mac, mac | passing, 0).0;
    }

    pub fn set_clip(&mut self, clip: u32) {
        *self = Self::new(self.mac(), self.sticky_mac(), clip);
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Divider {
    q: u32,
    causes: u16,
    /// The status register's sticky half, less what `sticky_mac` adds.
    sticky: u16,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Earlier {
    until: Moment,
    flags: VectorFlags,
}

/// The zero and sign nibbles of the MAC flags for `lanes`, x at the top of each.
#[inline(always)]
pub fn zeros_and_signs([x, y, z, w]: Lanes) -> u16 {
    let lanes: i32x4 = cast([w, z, y, x]);
    let zeros = (lanes & i32x4::splat(0x7f80_0000)).simd_eq(i32x4::ZERO);
    (zeros.to_bitmask() | lanes.to_bitmask() << 4) as u16
}

/// One status bit for each nibble of a MAC value that is not zero.
fn summary(mac: u16) -> u32 {
    (0..4)
        .map(|nibble| u32::from(mac >> (4 * nibble) & 15 != 0) << nibble)
        .sum()
}

impl Vu0 {
    /// Writes the lanes that `w` selects. vf0 is constant.
    #[inline(always)]
    pub fn set_lanes(&mut self, register: usize, w: Word, lanes: [u32; 4]) {
        if register != 0 {
            self.vf[register] = merge(w, lanes, self.vf[register]);
        }
    }

    pub fn integer(&self, register: usize) -> u16 {
        self.vi[register & 15]
    }

    pub fn set_integer(&mut self, register: usize, value: u16) {
        if register & 15 != 0 {
            self.vi[register & 15] = value;
        }
    }

    /// Starts a division at `now`, which first waits for the one before.
    pub fn set_quotient(&mut self, now: Moment, latency: u32, result: Outcome) {
        (self.old_divider, self.divided, self.latency) = (self.divider, now, latency);
        self.divider.q = result.bits;
        self.divider.causes = u16::from(result.flags.contains(Flags::INVALID)) << 4
            | u16::from(result.flags.contains(Flags::DIVIDE)) << 5;
        self.divider.sticky |= self.divider.causes;
    }

    pub fn wait_for_quotient(&mut self) {
        self.latency = 0;
    }

    pub fn q(&self) -> u32 {
        self.divider.q
    }

    /// Must precede a change to the flags by an operation at `now`.
    #[inline(always)]
    pub fn remember_flags(&mut self, now: Moment) {
        let (until, flags) = (now, self.flags);
        self.history[self.operations as usize % FLAG_LATENCY] = Earlier { until, flags };
        self.operations = self.operations.wrapping_add(1);
    }

    /// The fault, if a console might show another value of control register `register` at `now`.
    /// No recording tells what macro mode sees of a result that is on its way.
    pub fn early_read(&self, register: usize, now: Moment) -> Option<FaultKind> {
        let what = match register {
            16 => "VU0's status flags",
            17 => "VU0's MAC flags",
            18 => "VU0's clip flags",
            22 => "Q",
            _ => return None,
        };
        let differs = |(since, latency, flags, divider): &(Moment, u32, _, _)| {
            (1..*latency).contains(&now.clock().wrapping_sub(since.clock()))
                && self.control_with(register, *flags, *divider) != self.control(register)
        };
        let flags = self.history.iter().filter(|_| register != 22);
        let flags = flags.map(|old| (old.until, FLAG_LATENCY as u32, old.flags, self.divider));
        let division = (self.divided, self.latency, self.flags, self.old_divider);
        let pending = flags.chain([division]).filter(differs);
        let (newest, ..) = pending.min_by_key(|old| now.clock().wrapping_sub(old.0.clock()))?;
        let origin = newest.pc();
        Some(FaultKind::EarlyRead { what, origin })
    }

    /// A register as `cfc2` reads it.
    pub fn control(&self, register: usize) -> u32 {
        self.control_with(register, self.flags, self.divider)
    }

    #[inline(always)]
    fn control_with(&self, register: usize, flags: VectorFlags, divider: Divider) -> u32 {
        match register {
            0..16 => self.vi[register].into(),
            16 => {
                let sticky = u32::from(divider.sticky) | summary(flags.sticky_mac());
                summary(flags.mac()) | u32::from(divider.causes) | sticky << 6
            }
            17 => flags.mac().into(),
            18 => flags.clip(),
            19 => 0x2e30,
            20 => self.r,
            21 => self.i,
            22 => divider.q,
            24 | 28 => self.reset_control,
            27 | 31 => self.start_address.into(),
            _ => 0,
        }
    }

    /// Writes a register as `ctc2` does.
    pub fn set_control(&mut self, register: usize, value: u32) {
        match register {
            0..16 => self.set_integer(register, value as u16),
            16 => {
                self.divider.sticky = (value >> 6 & 0x3f) as u16;
                self.flags = VectorFlags::new(self.flags.mac(), 0, self.flags.clip());
            }
            18 => self.flags.set_clip(value),
            20 => self.r = value & 0x007f_ffff,
            21 => self.i = value,
            22 => self.divider.q = value,
            24 => self.reset_control = value & 0x0c0c,
            // Bits 1 and 9 reset a unit, which clears the two enable bits above each.
            28 => self.reset_control = value & 0x0c0c & !((value & 0x0202) * 6),
            27 | 31 => self.start_address = value as u16,
            _ => (),
        }
    }
}
