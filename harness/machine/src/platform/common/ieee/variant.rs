//! How one CPU's unit falls short of the standard.

use super::arithmetic::{Causes, INVALID};
use super::{Format, Unit};
use crate::isa::word::Word;

pub trait Variant {
    const IS_BIG_ENDIAN: bool = false;
    /// What a conversion raises when its result does not fit in the integer.
    const OUT_OF_RANGE: Causes = INVALID;

    /// Whether it can compute with `number`.
    #[inline(always)]
    fn takes<F: Format>(_number: F) -> bool {
        true
    }

    /// Whether we know what it does with the registers that an arithmetic instruction names.
    #[inline(always)]
    fn knows(_unit: &Unit, _word: Word) -> bool {
        true
    }

    /// What it makes of the standard's result.
    #[inline(always)]
    fn deliver<F: Format>(_unit: &Unit, outcome: (F, Causes)) -> (F, Causes) {
        outcome
    }
}

/// A little-endian unit that does all that the standard asks.
pub struct Whole;

impl Variant for Whole {}
