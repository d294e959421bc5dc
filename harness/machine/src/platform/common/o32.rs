//! The o32 calling convention: arguments fill words, of which the first four are in registers.

use crate::call::{Convention, F12, Location, Slots, Value};
use crate::cpu::{A0, T9, V0};

pub static HARD_FLOAT: Convention = Convention {
    next,
    result: |kind| match kind {
        Value::Float(_) => Location::Fpr(0),
        Value::Double(_) => Location::FprPair(0),
        Value::Long(_) | Value::Quad(_) => Location::GprPair(V0),
        _ => Location::Gpr(V0),
    },
    reserved_stack: 16,
    // Position-independent code derives gp from its own address.
    entry_register: Some(T9),
    // s0 to s7, sp and fp.
    preserved_general: 0x60ff_0000,
    preserved_floats: 0xfff0_0000,
};

/// Floats travel as integers of their size.
pub static SOFT_FLOAT: Convention = Convention {
    next: |slots, kind| next(slots, as_integer(kind)),
    result: |kind| (HARD_FLOAT.result)(as_integer(kind)),
    preserved_floats: 0,
    ..HARD_FLOAT
};

fn as_integer(kind: Value) -> Value {
    match kind {
        Value::Float(_) => Value::Int(0),
        Value::Double(_) => Value::Long(0),
        other => other,
    }
}

/// Up to two leading floats go in float registers, unless the function is variadic.
fn next(slots: &mut Slots, kind: Value) -> Option<Location> {
    let size = Some(kind.size()).filter(|&size| size <= 8)?;
    let (words, is_wide) = (size as usize / 4, size == 8);
    let is_leading = slots.floats < 2 && slots.general == slots.float_words && !slots.variadic;
    let slot = slots.general.next_multiple_of(words);
    slots.general = slot + words;
    slots.stack = slots.stack.max(4 * slots.general as u32);
    if is_leading && matches!(kind, Value::Float(_) | Value::Double(_)) {
        let register = F12 + 2 * slots.floats;
        (slots.floats, slots.float_words) = (slots.floats + 1, slots.general);
        return Some(if is_wide {
            Location::FprPair(register)
        } else {
            Location::Fpr(register)
        });
    }
    let offset = 4 * slot as u32;
    Some(match slot {
        4.. => Location::Stack { offset, size },
        _ if is_wide => Location::GprPair(A0 + slot),
        _ => Location::Gpr(A0 + slot),
    })
}
