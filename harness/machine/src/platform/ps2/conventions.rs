//! The PS2's two calling conventions. The R5900 has no doubles, so they travel as integers.

use shakedown_program::Abi;

use crate::call::{Convention, F12, Location, Slots, Value};
use crate::cpu::{A0, V0};

const IN_REGISTERS: usize = 8;
/// s0 to s7, gp, sp and fp.
const PRESERVED: u32 = 0x70ff_0000;

/// Floats are numbered apart from integers, and a quadword takes one register.
static EABI64: Convention = Convention {
    next: |slots, kind| match kind {
        Value::Float(_) if slots.floats < IN_REGISTERS => {
            slots.floats += 1;
            Some(Location::Fpr(F12 + slots.floats - 1))
        }
        Value::Float(_) => Some(on_stack(slots, kind)),
        Value::Quad(_) => Some(numbered(slots, kind, |at| Location::Quad(A0 + at))),
        _ => Some(numbered(slots, kind, |at| Location::Gpr(A0 + at))),
    },
    result: |kind| match kind {
        Value::Float(_) => Location::Fpr(0),
        Value::Quad(_) => Location::Quad(V0),
        _ => Location::Gpr(V0),
    },
    reserved_stack: 0,
    entry_register: None,
    preserved_general: PRESERVED,
    preserved_floats: 0xfff0_0000,
};

/// All arguments are numbered together, and a quadword takes an even and an odd register.
static N32: Convention = Convention {
    next: |slots, kind| match kind {
        Value::Float(_) => Some(numbered(slots, kind, |at| Location::Fpr(F12 + at))),
        Value::Quad(_) => {
            slots.general = slots.general.next_multiple_of(2);
            let place = numbered(slots, kind, |at| Location::LongPair(A0 + at));
            slots.general += 1;
            Some(place)
        }
        _ => Some(numbered(slots, kind, |at| Location::Gpr(A0 + at))),
    },
    result: |kind| match kind {
        Value::Float(_) => Location::Fpr(0),
        Value::Quad(_) => Location::LongPair(V0),
        _ => Location::Gpr(V0),
    },
    preserved_floats: 0x5550_0000,
    ..EABI64
};

pub fn of(abi: Abi) -> &'static Convention {
    if abi == Abi::N32 { &N32 } else { &EABI64 }
}

fn numbered(slots: &mut Slots, kind: Value, register: impl Fn(usize) -> Location) -> Location {
    slots.general += 1;
    match slots.general - 1 {
        at @ ..IN_REGISTERS => register(at),
        _ => on_stack(slots, kind),
    }
}

fn on_stack(slots: &mut Slots, kind: Value) -> Location {
    let size = kind.size().max(8);
    let offset = slots.stack.next_multiple_of(size);
    slots.stack = offset + size;
    Location::Stack { offset, size }
}
