//! Branches and jumps.

use super::word::{IMMEDIATE, Operands, RD, RS, RT, Word, primary, regimm};
use super::{Action, Row};
use crate::cpu::{Cpu, RA};

/// Whether a branch is taken.
pub type Test = fn(&Cpu, Word) -> bool;

const BEQ: u32 = primary(4);
const BGEZ: u32 = regimm(1);

#[derive(Clone, Copy)]
pub struct Branch {
    form: Form,
    links: bool,
    /// A likely branch skips its delay slot when it is not taken.
    pub likely: bool,
}

#[derive(Clone, Copy)]
enum Form {
    /// The second member is the fixed bits of Unicorn's plain branch on the same test.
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
    pub fn target(&self, pc: u32, word: Word) -> Target {
        let slot = pc.wrapping_add(4);
        match self.form {
            Form::Relative(..) => Target::Fixed(slot.wrapping_add((word.signed() as u32) << 2)),
            Form::Absolute => Target::Fixed(slot & 0xf000_0000 | (word.0 & 0x03ff_ffff) << 2),
            Form::Register => Target::Register(word.rs()),
        }
    }

    /// The test, and Unicorn's plain branch for it. `None` if the branch is always taken.
    pub fn condition(&self, word: Word) -> Option<(Test, Option<u32>)> {
        match self.form {
            Form::Relative(_, Some(BEQ)) if word.rs() == word.rt() => None,
            Form::Relative(_, Some(BGEZ)) if word.rs() == 0 => None,
            Form::Relative(test, native) => Some((test, native)),
            Form::Absolute | Form::Register => None,
        }
    }

    /// The register that receives the return address, taken or not, before the delay slot runs.
    pub fn link(&self, word: Word) -> Option<usize> {
        self.links
            .then_some(if matches!(self.form, Form::Register) {
                word.rd()
            } else {
                RA
            })
    }
}

fn branch(bits: u32, operands: Operands, form: Form, links: bool, likely: bool) -> Row {
    Row::new(
        bits,
        operands,
        Action::Branch(Branch {
            form,
            links,
            likely,
        }),
    )
}

/// The four branches on a coprocessor's condition: false, true, and their likely forms.
pub fn on_coprocessor(opcode: u32, operands: Operands, test: Test) -> Vec<Row> {
    (0..4)
        .map(|kind| {
            let bits = primary(opcode) | 8 << 21 | kind << 16;
            branch(
                bits,
                operands | IMMEDIATE,
                Form::Relative(test, None),
                false,
                kind >= 2,
            )
        })
        .collect()
}

/// The condition that a coprocessor branch wants.
pub fn wanted(word: Word) -> bool {
    word.rt() & 1 == 1
}

pub fn rows() -> Vec<Row> {
    const INDEX: Operands = 0x03ff_ffff;
    let mut rows = vec![
        branch(primary(2), INDEX, Form::Absolute, false, false),
        branch(primary(3), INDEX, Form::Absolute, true, false),
        branch(0x08, RS, Form::Register, false, false),
        branch(0x09, RS | RD, Form::Register, true, false),
    ];
    let plain: [(u32, Operands, Test); 6] = [
        (BEQ, RS | RT, |c, w| c.get(w.rs()) == c.get(w.rt())),
        (primary(5), RS | RT, |c, w| c.get(w.rs()) != c.get(w.rt())),
        (primary(6), RS, |c, w| c.get(w.rs()) as i64 <= 0),
        (primary(7), RS, |c, w| c.get(w.rs()) as i64 > 0),
        (regimm(0), RS, |c, w| (c.get(w.rs()) as i64) < 0),
        (BGEZ, RS, |c, w| c.get(w.rs()) as i64 >= 0),
    ];
    for (bits, registers, test) in plain {
        let mut add = |variant, links, likely| {
            let form = Form::Relative(test, Some(bits));
            rows.push(branch(
                bits | variant,
                registers | IMMEDIATE,
                form,
                links,
                likely,
            ));
        };
        add(0, false, false);
        if bits >> 26 == 1 {
            add(0x02 << 16, false, true);
            add(0x10 << 16, true, false);
            add(0x12 << 16, true, true);
        } else {
            add(primary(0x10), false, true);
        }
    }
    rows
}
