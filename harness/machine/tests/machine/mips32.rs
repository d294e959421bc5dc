//! Plain MIPS32 and its IEEE floats.

use rand::RngExt;
use shakedown_machine::{Abi, Model};

use crate::branches::case;
use crate::rig::{Rig, edgy, rng};

fn rig() -> Rig {
    Rig::new(Abi::O32, Model::Console)
}

/// The assignment of a double to a pair of registers.
fn double(register: u8, value: f64) -> String {
    let bits = value.to_bits();
    format!(
        "f{register}={:x} f{}={:x}",
        bits as u32,
        register + 1,
        bits >> 32
    )
}

#[test]
fn integer_instructions() {
    rig().check(
        "addu v0, a0, a1  | a0=7fffffff a1=1        | v0=80000000
         sltu v0, a0, a1  | a0=1 a1=80000000        | v0=1
         srl v0, a0, 4    | a0=80000000             | v0=08000000
         mul v0, a0, a1   | a0=10001 a1=18000       | v0=80018000
         mult a0, a1      | a0=-2 a1=3              | hi=-1 lo=-6
         multu a0, a1     | a0=-2 a1=3              | hi=2 lo=-6
         madd a0, a1      | a0=-2 a1=3 hi=1 lo=1    | hi=0 lo=-5
         maddu a0, a1     | a0=-2 a1=3 hi=1 lo=7    | hi=4 lo=1
         msub a0, a1      | a0=-2 a1=3 hi=1 lo=-1   | hi=2 lo=5
         msubu a0, a1     | a0=-2 a1=3 hi=1 lo=0    | hi=-2 lo=6
         div a0, a1       | a0=-7 a1=2              | hi=-1 lo=-3
         divu a0, a1      | a0=-7 a1=2              | hi=1 lo=7ffffffc
         clz v0, a0       | a0=0                    | v0=20
         clo v0, a0       | a0=fff00001             | v0=c
         ror v0, a0, 4    | a0=12345678             | v0=81234567
         rorv v0, a0, a1  | a0=12345678 a1=28       | v0=78123456
         wsbh v0, a0      | a0=11882233             | v0=88113322
         seb v0, a0       | a0=180                  | v0=-80
         seh v0, a0       | a0=18000                | v0=-8000
         # The last operand is the field as it is encoded: the size less one, or the top bit.
         ext v0, a0, 4, 7  | a0=12345678            | v0=67
         ext v0, a0, 0, 31 | a0=87654321            | v0=87654321
         ins v0, a0, 24, 31 | a0=12345688 v0=11111111 | v0=88111111
         ll v0, 0(gp); sc a0, 0(gp) | m0=80000000 a0=5 | v0=80000000 a0=1 m0=5
         lwr v0, 1(gp); lwl v0, 4(gp) | m0=84_83828180 | v0=84838281",
    );
}

#[test]
fn hints_do_nothing_and_the_thread_pointer_can_be_read() {
    rig().check(
        "0x079f0000 | |
         0x4c85000f | |
         0x7c03e83b | userlocal=80007000 | v1=80007000
         0x7c03083b | | v1=0
         0x00800408; addiu v0, zero, 1; addiu v0, zero, 2 | a0=100100 | v0=1",
    );
}

#[test]
fn arithmetic_is_the_hosts_for_all_but_nans() {
    let (mut rig, rng) = (rig(), &mut rng(6));
    type Rule = fn(f64, f64) -> f64;
    let rules: [(&str, Rule); 4] = [
        ("add", |s, t| s + t),
        ("sub", |s, t| s - t),
        ("mul", |s, t| s * t),
        ("div", |s, t| s / t),
    ];
    for (name, rule) in rules.repeat(50) {
        // A double has enough bits that rounding twice gives the single's result.
        let [s, t] = [(); 2].map(|()| f32::from_bits(edgy(rng, 32) as u32 & 0xbfff_ffff));
        let d = rule(s.into(), t.into()) as f32;
        let [s, t, d] = [s, t, d].map(|value| {
            if value.is_nan() {
                0x7fbf_ffff
            } else {
                value.to_bits()
            }
        });
        rig.check(&format!(
            "{name}.s f1, f3, f5 | f3={s:x} f5={t:x} | f1={d:x}"
        ));

        let [s, t] = [(); 2].map(|()| rng.random_range(-9.0..9.0));
        let [s, t, d] = [double(2, s), double(4, t), double(6, rule(s, t))];
        rig.check(&format!("{name}.d f6, f2, f4 | {s} {t} | {d}"));
    }
}

#[test]
fn infinities_denormals_and_nans() {
    rig().check(
        "div.s f0, f1, f2 | f1=-1.0 f2=0             | f0=ff800000
         mul.s f0, f1, f2 | f1=800000 f2=0.5         | f0=400000
         sub.s f0, f1, f1 | f1=7f800000              | f0=7fbfffff
         sqrt.s f0, f1    | f1=-1.0                  | f0=7fbfffff
         add.s f0, f1, f2 | f1=1.0 f2=7f812345       | f0=7f812345
         add.s f0, f1, f2 | f1=7f812345 f2=7fc00000  | f0=7fbfffff
         div.d f0, f2, f2 | f2=0 f3=0                | f0=ffffffff f1=7ff7ffff",
    );
}

#[test]
fn unary_operations_and_unfused_products() {
    let mut rig = rig();
    for (code, result) in [
        ("sqrt.? f0, f4", 1.5),
        ("abs.? f0, f2", 2.0),
        ("neg.? f0, f4", -2.25),
        ("mov.? f0, f2", -2.0),
        ("madd.? f0, f6, f2, f4", 5.5),
        ("msub.? f0, f6, f2, f4", -14.5),
        ("nmadd.? f0, f6, f2, f4", -5.5),
        ("nmsub.? f0, f6, f2, f4", 14.5),
        ("movz.? f0, f4, zero; movn.? f0, f2, zero", 2.25),
        ("movf.? f0, f4, 3; movt.? f0, f2, 3", 2.25),
    ] {
        let doubles = [double(2, -2.0), double(4, 2.25), double(6, 10.0)].join(" ");
        rig.check(&format!(
            "{} | f2=-2. f4=2.25 f6=10. | f0={result:?}",
            code.replace('?', "s")
        ));
        rig.check(&format!(
            "{} | {doubles} | {}",
            code.replace('?', "d"),
            double(0, result)
        ));
    }
    // Fused, this would leave 2^-46.
    rig.check("msub.s f0, f6, f2, f2 | f2=3f800001 f6=3f800002 | f0=0");
}

#[test]
fn conversions() {
    let mut rig = rig();
    for (name, results) in [
        ("cvt", ["2", "-4"]),
        ("round", ["2", "-4"]),
        ("trunc", ["2", "-3"]),
        ("ceil", ["3", "-3"]),
        ("floor", ["2", "-4"]),
    ] {
        for (value, result) in [2.5, -3.5, -3e9]
            .into_iter()
            .zip(results.into_iter().chain(["7fffffff"]))
        {
            rig.check(&format!("{name}.w.s f1, f2 | f2={value:.1} | f1={result}"));
            rig.check(&format!(
                "{name}.w.d f1, f2 | {} | f1={result}",
                double(2, value)
            ));
        }
    }
    let (tenth, three) = (double(2, 0.1), double(0, -3.0));
    rig.check(&format!(
        "cvt.s.w f1, f2 | f2=7fffffff | f1=4f000000
         cvt.d.w f0, f3 | f3=-3       | {three}
         cvt.d.s f0, f3 | f3=-3.0     | {three}
         cvt.s.d f1, f2 | {tenth}     | f1=3dcccccd"
    ));
}

#[test]
fn doubles_move_as_pairs() {
    rig().check(
        "ldc1 f2, 8(gp)     | m0=[1,2,3,4]           | f2=3 f3=4
         sdc1 f2, 8(gp)     | m0=0 f2=3 f3=4         | m0=[0,0,3,4]
         ldxc1 f2, a0(gp)   | m0=[1,2,3,4] a0=8      | f2=3 f3=4
         lwxc1 f3, a0(gp)   | m0=[1,2,3,4] a0=4      | f3=2
         sdxc1 f2, a0(gp)   | m0=0 f2=3 f3=4 a0=8    | m0=[0,0,3,4]
         swxc1 f3, a0(gp)   | m0=0 f3=4 a0=4         | m0=[0,4,0,0]
         mthc1 a0, f2; mfhc1 v0, f2 | a0=80000001    | f3=80000001 v0=80000001",
    );
}

#[test]
fn all_sixteen_comparisons_set_any_condition_bit() {
    let mut rig = rig();
    // The letters say when each holds: for less, equal or unordered operands.
    let conditions = "f: un:u eq:e ueq:eu olt:l ult:lu ole:le ule:leu sf: ngle:u seq:e ngl:eu lt:l nge:lu le:le ngt:leu";
    for (index, (name, when)) in conditions
        .split(' ')
        .filter_map(|pair| pair.split_once(':'))
        .enumerate()
    {
        for (relation, value) in [('l', -1.0), ('e', -0.0), ('g', 1.0), ('u', f64::NAN)] {
            let (bit, holds) = (index % 8, when.contains(relation));
            let single = format!("f2={:x} f4=0", (value as f32).to_bits());
            let double = format!("{} f4=0 f5=0", double(2, value));
            for (format, given, branch, taken) in [
                ("s", &single, "bc1t", holds),
                ("d", &double, "bc1fl", !holds),
            ] {
                let compare = format!("c.{name}.{format} {bit}, f2, f4");
                rig.check(&case(
                    &compare,
                    &format!("{branch} {bit},"),
                    given,
                    taken,
                    "",
                ));
            }
        }
    }
    rig.check(
        "c.eq.s 2, f0, f0; movt v0, a0, 2; movt v1, a0, 1; movf a1, a0, 2 | f0=0 a0=5 | v0=5",
    );
}

#[test]
fn it_has_nothing_of_the_ps2() {
    rig().check(
        "0x0085102d   | | ! unknown instruction
         0xdf820000   | | ! unknown instruction
         0x70851008   | | ! unknown instruction
         0x4be20868   | | ! unknown instruction
         lw v0, 0(a0) | a0=70000000 | ! read of unmapped address 0x70000000
         lw v0, 0(a0) | a0=80200000 | ! read of unmapped address 0x80200000
         sw v0, 8(zero) |           | ! write to unmapped address 0x00000008",
    );
}
