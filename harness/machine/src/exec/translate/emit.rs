//! The MIPS64 words that the translator writes for Unicorn.

use super::site::BUDGET;
use crate::cpu::SP;
use crate::isa::SCRATCH;
use crate::isa::word::{primary, regimm};

pub const NOP: u32 = 0;
pub const WAIT: u32 = 0x4200_0020;
/// `ei`: returns to Unicorn's loop, which then sees a request to stop.
pub const END_BLOCK: u32 = 0x4160_6020;
pub const BEQ: u32 = primary(4);
pub const LUI: u32 = primary(0x0f);
pub const BNE: u32 = primary(5);
/// `dsubu`: fires the hook that runs the batch that `SCRATCH` names, and leaves its answer there.
pub const CALL_RUST: u32 = SCRATCH << 21 | BUDGET << 16 | SCRATCH << 11 | 0x2f;
/// `jr`, through `SCRATCH`.
const JUMP: u32 = SCRATCH << 21 | 0x08;
pub const FAR_JUMP_WORDS: usize = 6;

/// The virtual address at which the translation of `pc` starts. Each guest word has a page of its
/// own, and a position in it that spreads entries over Unicorn's jump cache.
pub fn entry(pc: u32) -> u64 {
    u64::from(pc >> 2) << 12 | u64::from(pc & 0xff)
}

/// The guest address whose page holds `address`. It is misaligned if a jump's target was.
pub fn owner(address: u64) -> u32 {
    ((address >> 12) as u32).rotate_left(2)
}

/// `lui` and `ori`, as few as make `value` sign-extended.
pub fn constant(register: u32, value: u32) -> impl Iterator<Item = u32> {
    let (high, low) = (value >> 16, value & 0xffff);
    let base = if high == 0 { 0 } else { register };
    let lui = (high != 0).then_some(LUI | register << 16 | high);
    lui.into_iter()
        .chain([primary(0x0d) | base << 21 | register << 16 | low])
}

pub fn spend(steps: u32) -> u32 {
    primary(0x19) | BUDGET << 21 | BUDGET << 16 | steps.wrapping_neg() & 0xffff
}

/// `tlti`: an exception, which stops the engine without ending the block when it is not raised.
pub fn stop_if_negative(register: u32) -> u32 {
    regimm(0x0a) | register << 21
}

/// Jumps to [`entry`] of the address in `register`.
pub fn jump_through(register: u32) -> [u32; 5] {
    [
        /* rotr */ 1 << 21 | register << 16 | SCRATCH << 11 | 2 << 6 | 0x02,
        shift_left(12),
        /* dins */ primary(0x1f) | register << 21 | SCRATCH << 16 | 7 << 11 | 0x07,
        JUMP,
        NOP,
    ]
}

/// Stops with `site` in the low half of `SCRATCH` if a frame of `size` bytes would pass `floor`.
pub fn check_frame(size: u32, floor: u32, site: u32) -> impl Iterator<Item = u32> {
    constant(SCRATCH, floor.wrapping_neg()).chain([
        /* addu  */ SCRATCH << 21 | (SP as u32) << 16 | SCRATCH << 11 | 0x21,
        /* sltiu */ primary(0x0b) | SCRATCH << 21 | SCRATCH << 16 | size,
        /* dsll32 */ SCRATCH << 16 | SCRATCH << 11 | 15 << 6 | 0x3c,
        or((site >> 16).into()),
        shift_left(16),
        or(site.into()),
        stop_if_negative(SCRATCH),
    ])
}

/// `ori` of the low 16 `bits` into `SCRATCH`.
fn or(bits: u64) -> u32 {
    primary(0x0d) | SCRATCH << 21 | SCRATCH << 16 | bits as u32 & 0xffff
}

/// `dsll` of `SCRATCH`.
fn shift_left(bits: u32) -> u32 {
    SCRATCH << 16 | SCRATCH << 11 | bits << 6 | 0x38
}

/// Jumps to [`entry`] of `pc`.
pub fn jump_to(pc: u32) -> [u32; FAR_JUMP_WORDS] {
    let address = entry(pc);
    [
        LUI | SCRATCH << 16 | (address >> 32) as u32,
        or(address >> 16),
        shift_left(16),
        or(address),
        JUMP,
        NOP,
    ]
}
