//! The R5900's scalar integer instructions.

use crate::rig::{Rig, edgy, rng};

fn extend(word: i128) -> u64 {
    word as i32 as u64
}

fn low(register: u64) -> i128 {
    (register as i32).into()
}

fn unsigned_low(register: u64) -> i128 {
    (register as u32).into()
}

/// v0 from a0, and from a1 or the constant.
type Rule = fn(u64, u64) -> u64;

const ON_REGISTERS: [(&str, Rule); 16] = [
    ("addu", |a, b| extend(low(a) + low(b))),
    ("subu", |a, b| extend(low(a) - low(b))),
    ("daddu", |a, b| (i128::from(a) + i128::from(b)) as u64),
    ("dsubu", |a, b| (i128::from(a) - i128::from(b)) as u64),
    ("and", |a, b| a & b),
    ("or", |a, b| a | b),
    ("xor", |a, b| a ^ b),
    ("nor", |a, b| !a & !b),
    ("slt", |a, b| ((a as i64) < (b as i64)).into()),
    ("sltu", |a, b| (a < b).into()),
    ("sllv", |a, b| extend(low(a) << (b % 32))),
    ("srlv", |a, b| extend(unsigned_low(a) >> (b % 32))),
    ("srav", |a, b| extend(low(a) >> (b % 32))),
    ("dsllv", |a, b| a << (b % 64)),
    ("dsrlv", |a, b| a >> (b % 64)),
    ("dsrav", |a, b| (a as i64 >> (b % 64)) as u64),
];

fn rule(name: &str) -> Rule {
    ON_REGISTERS.iter().find(|rule| rule.0 == name).unwrap().1
}

#[test]
fn each_operation_on_registers_that_need_not_be_sign_extended() {
    let (mut rig, rng) = (Rig::ps2(), &mut rng(1));
    // The same register twice, the zero register, and the two that the translator borrows.
    let choices = [
        "v0 a0 a1",
        "a0 a0 a1",
        "a1 a0 a1",
        "v0 zero a1",
        "v0 a0 zero",
        "k0 k1 a1",
        "k1 a0 k0",
    ];
    for (name, rule) in ON_REGISTERS {
        for choice in choices.repeat(8) {
            let [d, s, t] = [0, 1, 2].map(|n| choice.split(' ').nth(n).unwrap());
            let [a, b] = [s, t].map(|from| {
                if from == "zero" {
                    0
                } else {
                    edgy(rng, 32) as u64
                }
            });
            rig.check(&format!(
                "{name} {d}, {s}, {t} | {s}={a:x} {t}={b:x} | {d}={:x}",
                rule(a, b)
            ));
        }
    }
}

#[test]
fn each_operation_with_a_constant() {
    let (mut rig, rng) = (Rig::ps2(), &mut rng(2));
    let (signed, unsigned, amounts) = (
        [0, 1, -1, 0x7fff, -0x8000],
        [0, 1, 0x7fff, 0x8000, 0xffff],
        [0, 1, 15, 16, 31],
    );
    for (name, like, constants, added) in [
        ("addiu", "addu", signed, 0),
        ("daddiu", "daddu", signed, 0),
        ("slti", "slt", signed, 0),
        ("sltiu", "sltu", signed, 0),
        ("andi", "and", unsigned, 0),
        ("ori", "or", unsigned, 0),
        ("xori", "xor", unsigned, 0),
        ("sll", "sllv", amounts, 0),
        ("srl", "srlv", amounts, 0),
        ("sra", "srav", amounts, 0),
        ("dsll", "dsllv", amounts, 0),
        ("dsrl", "dsrlv", amounts, 0),
        ("dsra", "dsrav", amounts, 0),
        ("dsll32", "dsllv", amounts, 32),
        ("dsrl32", "dsrlv", amounts, 32),
        ("dsra32", "dsrav", amounts, 32),
    ] {
        for constant in constants.repeat(8) {
            let a = edgy(rng, 32) as u64;
            let result = rule(like)(a, (constant + added) as i64 as u64);
            rig.check(&format!(
                "{name} v0, a0, {constant} | a0={a:x} | v0={result:x}"
            ));
        }
    }
}

#[test]
fn constants_moves_and_the_zero_register() {
    Rig::ps2().check(
        "lui v0, 0x8001      |                     | v0=-7fff0000
         movz v0, a0, a1     | a0=1_00000005 a1=0  | v0=1_00000005
         movz v0, a0, a1     | a1=1_00000000       |
         movn v0, a0, a1     | a0=7 a1=1_00000000  | v0=7
         movn v0, a0, a1     | a1=0                |
         addiu zero, a0, 1; subu zero, a0, a1; sra zero, a0, 1; pnor zero, a0, a1; lq zero, 0(gp) | |",
    );
}

#[test]
fn signed_arithmetic_stops_at_overflow_and_leaves_its_destination() {
    Rig::ps2().check(
        "add v0, a0, a1   | a0=5_7ffffffe a1=1         | v0=7fffffff
         add v0, a0, a1   | a0=7fffffff a1=1           | ! integer overflow
         addi v0, a0, -1  | a0=80000001                | v0=-80000000
         addi v0, a0, -1  | a0=80000000                | ! integer overflow
         sub v0, a0, a1   | a0=-1 a1=80000000          | v0=7fffffff
         sub v0, a0, a1   | a0=0 a1=80000000           | ! integer overflow
         dadd v0, a0, a1  | a0=7fffffff a1=1           | v0=80000000
         dadd v0, a0, a1  | a0=7fffffff_ffffffff a1=1  | ! integer overflow
         daddi v0, a0, -2 | a0=1                       | v0=-1
         daddi v0, a0, -1 | a0=80000000_00000000       | ! integer overflow
         dsub v0, a0, a1  | a0=1 a1=1_00000000         | v0=-ffffffff
         dsub v0, a0, a1  | a0=0 a1=80000000_00000000  | ! integer overflow",
    );
}

#[test]
fn both_multipliers() {
    let mut rig = Rig::ps2();
    for n in ["", "1"] {
        rig.check(&format!(
            "mult{n} v0, a0, a1    | a0=9_fffffffe a1=3                  | v0=-6 lo{n}=-6 hi{n}=-1
             mult{n} zero, a0, a1  | a0=80000000 a1=80000000             | lo{n}=0 hi{n}=40000000
             mult{n} a0, a0, a0    | a0=10001                            | a0=20001 lo{n}=20001 hi{n}=1
             multu{n} v0, a0, a1   | a0=-1 a1=9_ffffffff                 | v0=1 lo{n}=1 hi{n}=-2
             madd{n} v0, a0, a1    | a0=-1 a1=2 hi{n}=7_00000001 lo{n}=1 | v0=-1 lo{n}=-1 hi{n}=0
             maddu{n} v0, a0, a1   | a0=-1 a1=2 hi{n}=0 lo{n}=-1         | v0=-3 lo{n}=-3 hi{n}=2
             mthi{n} a0; mtlo{n} a1 | a0=1_80000000 a1=2_00000003        | hi{n}=1_80000000 lo{n}=2_00000003
             mfhi{n} v0; mflo{n} v1 | hi{n}=1_80000000 lo{n}=2_00000003  | v0=1_80000000 v1=2_00000003"
        ));
    }
}

#[test]
fn both_dividers_and_division_by_zero() {
    let mut rig = Rig::ps2();
    for n in ["", "1"] {
        rig.check(&format!(
            "div{n} a0, a1   | a0=-7 a1=2                  | lo{n}=-3 hi{n}=-1
             div{n} a0, a1   | a0=5_00000007 a1=6_fffffffe | lo{n}=-3 hi{n}=1
             div{n} a0, a1   | a0=80000000 a1=-1           | lo{n}=-80000000 hi{n}=0
             div{n} a0, zero | a0=7                        | lo{n}=-1 hi{n}=7
             div{n} a0, zero | a0=0                        | lo{n}=-1 hi{n}=0
             div{n} a0, a1   | a0=-7 a1=1_00000000         | lo{n}=1 hi{n}=-7
             divu{n} a0, a1  | a0=-7 a1=2                  | lo{n}=7ffffffc hi{n}=1
             divu{n} a0, a1  | a0=fffffffe a1=-1           | lo{n}=0 hi{n}=-2
             divu{n} a0, a1  | a0=80000000 a1=0            | lo{n}=-1 hi{n}=-80000000"
        ));
    }
}

#[test]
fn each_trap_fires_only_when_its_condition_holds() {
    let mut rig = Rig::ps2();
    for (on_register, on_constant, holds) in [
        ("teq", "teqi", [false, true, false]),
        ("tne", "tnei", [true, false, true]),
        ("tge", "tgei", [false, true, true]),
        ("tlt", "tlti", [true, false, false]),
        ("tgeu", "tgeiu", [true, true, true]),
        ("tltu", "tltiu", [false, false, false]),
    ] {
        for (a, holds) in ["-1", "2", "1_00000002"].into_iter().zip(holds) {
            let result = if holds { "! trap" } else { "" };
            rig.check(&format!("{on_register} a0, a1 | a0={a} a1=2 | {result}"));
            rig.check(&format!("{on_constant} a0, 2 | a0={a} | {result}"));
        }
    }
    rig.check("tltu a0, a1 | a0=2 a1=-1 | ! trap \n tltiu a0, -1 | a0=10000 | ! trap \n tgeiu a0, -1 | a0=10000 |");
}
