//! Notices arithmetic that passes 32 signed bits, which C forbids and optimisers rely on.

use super::Trace;
use super::run::Trial;
use crate::code::{Class, Op};

const MOVE_FROM_HI: u32 = 0x10;
const MULTIPLY: u32 = 0x18;
const MAX_INDEX: u32 = 1 << 16;

impl Trial<'_> {
    /// `is_input` says which operands of `op` come from the input.
    pub(super) fn note_overflow(&mut self, op: &Op, is_input: [bool; 2]) {
        let operands = [op.rs(), op.rt()].map(|it| self.get(it) as i32);
        // `item - array` divides by multiplying with an odd constant, and comes out small.
        let is_division = op.is_product()
            && (0..2).any(|it| !is_input[it] && operands[it] % 2 != 0)
            && operands[0].wrapping_mul(operands[1]).unsigned_abs() < MAX_INDEX;
        let overflows =
            is_input.contains(&true) && !is_division && op.overflows(operands[0], operands[1]);
        self.trace.overflows += u32::from(overflows);
        match op.special() {
            Some(MULTIPLY) => self.lost_half = overflows.then_some(is_input == [true; 2]),
            Some(MOVE_FROM_HI) => {
                // With a constant, this is how code divides.
                if let Some(is_of_inputs) = self.lost_half.take() {
                    self.trace.overflows -= 1;
                    self.trace.has_wide_product |= is_of_inputs;
                }
            }
            _ if op.class == Class::Divide => self.lost_half = None,
            _ => {}
        }
    }
}

impl Trace {
    /// Whether overflow could explain a difference from `other`. It cannot if only one has a cast.
    pub fn may_differ_by_overflow(&self, other: &Self) -> bool {
        self.overflows + other.overflows > 0 && self.has_wide_product == other.has_wide_product
    }
}
