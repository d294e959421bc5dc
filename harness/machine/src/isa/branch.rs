//! What a branch or a jump does.

use super::word::{Word, primary, regimm};
use crate::cpu::{Cpu, RA};

/// Whether a branch is taken.
pub type Test = fn(&Cpu, Word) -> bool;

pub const BEQ: u32 = primary(4);
pub const BGEZ: u32 = regimm(1);

#[derive(Clone, Copy)]
pub struct Branch {
    pub form: Form,
    pub links: bool,
    /// A likely branch skips its delay slot when it is not taken.
    pub likely: bool,
}

#[derive(Clone, Copy)]
pub enum Form {
    /// The second member is the fixed bits of Unicorn's plain branch on the same test. A branch
    /// on a coprocessor has none.
    Relative(Test, Option<u32>),
    Absolute,
    Register,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Fixed(u32),
    Register(usize),
}

impl Branch {
    #[inline(always)]
    pub fn target(&self, pc: u32, word: Word) -> Target {
        let slot = pc.wrapping_add(4);
        match self.form {
            Form::Relative(..) => Target::Fixed(slot.wrapping_add((word.signed() as u32) << 2)),
            Form::Absolute => Target::Fixed(slot & 0xf000_0000 | (word.0 & 0x03ff_ffff) << 2),
            Form::Register => Target::Register(word.rs()),
        }
    }

    /// The test, and Unicorn's plain branch for it. `None` if the branch is always taken.
    #[inline(always)]
    pub fn condition(&self, word: Word) -> Option<(Test, Option<u32>)> {
        match self.form {
            Form::Relative(_, Some(BEQ)) if word.rs() == word.rt() => None,
            Form::Relative(_, Some(BGEZ)) if word.rs() == 0 => None,
            Form::Relative(test, native) => Some((test, native)),
            Form::Absolute | Form::Register => None,
        }
    }

    /// The register that receives the return address, taken or not, before the delay slot runs.
    #[inline(always)]
    pub fn link(&self, word: Word) -> Option<usize> {
        let is_jalr = matches!(self.form, Form::Register);
        self.links.then_some(if is_jalr { word.rd() } else { RA })
    }

    /// Whether we know what it does in another branch's delay slot. A console has shown a plain
    /// branch on a coprocessor to follow no simple rule there.
    pub fn is_known_in_slot(&self) -> bool {
        self.likely || !matches!(self.form, Form::Relative(_, None))
    }
}
