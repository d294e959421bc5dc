//! Branches and jumps.

use crate::cpu::Cpu;
use crate::isa::branch::{BEQ, BGEZ, Form};
use crate::isa::word::{Word, primary, regimm};
use crate::isa::{Action, Branch, Row, Test};
use crate::memory::ComparisonKind::{Equal, Signed};

fn branch(syntax: String, bits: u32, form: Form, links: bool, likely: bool) -> Row {
    Row::new(
        syntax,
        bits,
        Action::Branch(Branch {
            form,
            links,
            likely,
        }),
    )
}

/// A jump through a register. `bits` may ask for more than the plain one does.
pub fn through_register(suffix: &str, bits: u32) -> Vec<Row> {
    let jump = |syntax: String, bits, links| branch(syntax, bits, Form::Register, links, false);
    vec![
        jump(format!("jr{suffix} rs"), bits | 0x08, false),
        jump(
            format!("jalr{suffix} rs | >ra"),
            bits | 31 << 11 | 0x09,
            true,
        ),
        jump(format!("jalr{suffix} >rd, rs"), bits | 0x09, true),
    ]
}

/// The four branches on a coprocessor's condition: false, true, and their likely forms.
/// `selector` is the operand, if any, that says which condition.
pub fn on_coprocessor(number: u32, selector: &str, test: Test) -> Vec<Row> {
    let kinds = ["f", "t", "fl", "tl"].into_iter().zip(0..);
    let row = |(suffix, kind): (&str, u32)| {
        let bits = primary(0x10 + number) | 8 << 21 | kind << 16;
        let syntax = |selector| format!("bc{number}{suffix} {selector}near");
        branch(
            syntax(selector),
            bits,
            Form::Relative(test, None),
            false,
            kind >= 2,
        )
        .alias(syntax(""))
    };
    kinds.map(row).collect()
}

/// The condition that a coprocessor branch wants.
pub fn wanted(word: Word) -> bool {
    word.rt() & 1 == 1
}

pub fn rows() -> Vec<Row> {
    let jumps = vec![
        branch("j far".into(), primary(2), Form::Absolute, false, false),
        branch(
            "jal far | >ra".into(),
            primary(3),
            Form::Absolute,
            true,
            false,
        ),
    ];
    [jumps, through_register("", 0), conditional(false)].concat()
}

/// What MIPS II adds.
pub fn likely() -> Vec<Row> {
    conditional(true)
}

fn conditional(likely: bool) -> Vec<Row> {
    fn signed(cpu: &Cpu, w: Word) -> i64 {
        cpu.get(w.rs()) as i64
    }
    let tests: [(&str, u32, Test); 6] = [
        ("beq", BEQ, |c, w| c.get(w.rs()) == c.get(w.rt())),
        ("bne", primary(5), |c, w| c.get(w.rs()) != c.get(w.rt())),
        ("blez", primary(6), |c, w| signed(c, w) <= 0),
        ("bgtz", primary(7), |c, w| signed(c, w) > 0),
        ("bltz", regimm(0), |c, w| signed(c, w) < 0),
        ("bgez", BGEZ, |c, w| signed(c, w) >= 0),
    ];
    let (l, mut rows) = (if likely { "l" } else { "" }, Vec::new());
    for (name, plain, test) in tests {
        let (form, is_regimm) = (Form::Relative(test, Some(plain)), plain >> 26 == 1);
        let bits = plain | u32::from(likely) << if is_regimm { 17 } else { 30 };
        let with_zero = |syntax, bits, links| {
            branch(syntax, bits, form, links, likely).comparing(|c, w| Signed.of(c.get(w.rs()), 0))
        };
        rows.push(if name.ends_with('z') {
            with_zero(format!("{name}{l} rs, near"), bits, false)
        } else {
            let mut row = branch(format!("{name}{l} rs, rt, near"), bits, form, false, likely);
            if bits == BEQ {
                row = row.alias("b near");
            }
            (row.alias(format!("{name}z{l} rs, near")))
                .comparing(|c, w| Equal.of(c.get(w.rs()), c.get(w.rt())))
        });
        if is_regimm {
            rows.push(with_zero(
                format!("{name}al{l} rs, near | >ra"),
                bits | 1 << 20,
                true,
            ));
        }
    }
    rows
}
