//! The R5900's FPU: which registers each instruction uses, and FCR31.
//!
//! In FCR31, C is 800000, the causes I, D, O and U are 20000, 10000, 8000 and 4000, and their
//! sticky copies are 40, 20, 10 and 8. The bits of 1000001 are always set.

use shakedown_machine::{Abi, Model};

use crate::branches::case;
use crate::rig::Rig;

#[test]
fn each_instruction_uses_its_own_registers() {
    let given = "f1=-6.0 f2=4.0 acc=100.0";
    for model in [Model::Console, Model::Truncate] {
        Rig::new(Abi::Eabi64, model).check(&format!(
            "add.s f3, f1, f2   | {given} | f3=-2.0
             sub.s f3, f1, f2   | {given} | f3=-10.0
             mul.s f1, f1, f2   | {given} | f1=-24.0
             div.s f2, f1, f2   | {given} | f2=-1.5
             sqrt.s f3, f2      | {given} | f3=2.0
             rsqrt.s f3, f1, f2 | {given} | f3=-3.0
             abs.s f3, f1       | {given} | f3=6.0
             neg.s f3, f2       | {given} | f3=-4.0
             mov.s f31, f1      | {given} | f31=-6.0
             max.s f3, f1, f2   | {given} | f3=4.0
             min.s f3, f1, f2   | {given} | f3=-6.0
             adda.s f1, f2      | {given} | acc=-2.0
             suba.s f1, f2      | {given} | acc=-10.0
             mula.s f1, f2      | {given} | acc=-24.0
             madd.s f3, f1, f2  | {given} | f3=76.0
             msub.s f3, f1, f2  | {given} | f3=124.0
             madda.s f1, f2     | {given} | acc=76.0
             msuba.s f1, f2     | {given} | acc=124.0
             mfc1 v0, f1        | {given} | v0=ffffffff_c0c00000
             mtc1 a0, f3        | a0=1_00000005 | f3=5
             cvt.w.s f3, f1     | f1=-2.75     | f3=-2
             cvt.w.s f3, f1     | f1=ffffffff  | f3=80000000
             cvt.s.w f3, f1     | f1=7fffffff  | f3=4effffff"
        ));
    }
}

#[test]
fn the_models_differ_in_the_last_bit() {
    let (one_less_tiny, times_almost_two) = (
        "sub.s f3, f1, f2 | f1=1.0 f2=30000000",
        "mul.s f3, f1, f2 | f1=1.0 f2=3fffffff",
    );
    Rig::ps2().check(&format!(
        "{one_less_tiny} | f3=1.0 \n {times_almost_two} | f3=3ffffffe"
    ));
    Rig::new(Abi::Eabi64, Model::Truncate).check(&format!(
        "{one_less_tiny} | f3=3f7fffff \n {times_almost_two} | f3=3fffffff"
    ));
}

#[test]
fn under_ieee_it_computes_as_the_host_does() {
    Rig::new(Abi::Eabi64, Model::Ieee).check(
        "div.s f3, f1, f2   | f1=1.0 f2=3.0            | f3=3eaaaaab
         add.s f3, f1, f1   | f1=7f7fffff              | f3=7f800000 fcr31=1008011
         sub.s f3, f1, f2   | f1=1.0 f2=7fc00000       | f3=7fc00000
         msub.s f3, f1, f2  | acc=1.0 f1=7fc00000 f2=2.0 | f3=7fc00000
         cvt.s.w f3, f1     | f1=7fffffff              | f3=4f000000
         cvt.w.s f3, f1     | f1=7fc00000 f3=1.0       | f3=0
         max.s f3, f1, f2   | f1=7fc00000 f2=1.0       | f3=1.0
         c.le.s f1, f1      | f1=7fc00000 fcr31=1800001 | fcr31=1000001
         c.lt.s f1, f2      | f1=0 f2=1                | fcr31=1800001",
    );
}

#[test]
fn each_operation_raises_its_cause_and_the_sticky_copy() {
    Rig::ps2().check(
        "add.s f3, f1, f1   | f1=7fffffff           | f3=7fffffff fcr31=1008011
         mula.s f1, f2      | f1=ff000000 f2=8.0    | acc=ffffffff fcr31=1008011
         mul.s f3, f1, f2   | f1=80800000 f2=0.5    | f3=-0.0 fcr31=1004009
         sub.s f3, f1, f2   | f1=800003 f2=800000   | f3=400000 fcr31=1004009
         div.s f3, f1, f2   | f1=1.0 f2=-0.0        | f3=ffffffff fcr31=1010021
         div.s f3, f2, f2   | f2=0                  | f3=7fffffff fcr31=1020041
         div.s f3, f1, f2   | f1=7f000000 f2=800000 | f3=7fffffff
         sqrt.s f3, f1      | f1=-4.0               | f3=2.0 fcr31=1020041
         rsqrt.s f3, f1, f2 | f1=1.0 f2=-0.0        | f3=7fffffff fcr31=1030061
         # A product that underflows is only remembered.
         madd.s f3, f1, f1  | f1=800000 acc=1.0     | f3=1.0 fcr31=1000009
         msub.s f3, f1, f1  | f1=7f000000 acc=7fffffff | f3=ffffffff fcr31=1008011",
    );
}

#[test]
fn each_operation_clears_only_its_own_causes() {
    let given = "fcr31=-1 f1=1.0 f3=1.0 acc=0";
    Rig::ps2().check(&format!(
        "mul.s f3, f1, f1   | {given} | fcr31=1830079
         suba.s f1, f1      | {given} | fcr31=1830079
         madd.s f3, f1, f1  | {given} | fcr31=1830079
         max.s f3, f1, f1   | {given} | fcr31=1830079
         min.s f3, f1, f1   | {given} | fcr31=1830079
         abs.s f3, f1       | {given} | fcr31=1830079
         neg.s f3, f1       | {given} | fcr31=1830079 f3=-1.0
         div.s f3, f1, f1   | {given} | fcr31=180c079
         sqrt.s f3, f1      | {given} | fcr31=180c079
         rsqrt.s f3, f1, f1 | {given} | fcr31=180c079
         c.lt.s f1, f1      | {given} | fcr31=103c079
         mov.s f3, f1; cvt.w.s f3, f3; cvt.s.w f3, f3 | {given} |"
    ));
}

#[test]
fn an_accumulator_that_overflowed_stays_so_until_it_is_written() {
    let given = "f1=7f000000 f2=-1.0";
    Rig::ps2().check(&format!(
        "mula.s f1, f1; madd.s f3, f1, f2                | {given} | acc=7fffffff f3=7fffffff fcr31=1008011
         mula.s f1, f1; adda.s f2, f2; madd.s f3, f2, f2 | {given} | acc=-2.0 f3=-1.0 fcr31=1000011"
    ));
}

#[test]
fn control_registers() {
    Rig::ps2().check(
        "ctc1 a0, 31; cfc1 v0, 31; cfc1 v1, 16 | a0=-1 | fcr31=183c079 v0=183c079 v1=183c079
         ctc1 zero, 31                         | fcr31=-1 | fcr31=1000001
         ctc1 a0, 0; cfc1 v0, 0; cfc1 v1, 15   | a0=-1 | v0=2e30 v1=2e30",
    );
}

#[test]
fn comparisons_steer_the_four_branches() {
    let mut rig = Rig::ps2();
    // Less, equal though their bits differ, and greater by what IEEE calls a NaN.
    let operands = ["f1=-2.0 f2=-1.0", "f1=-0.0 f2=1", "f1=7fffffff f2=7f800000"];
    for (name, holds) in [
        ("f", [0, 0, 0]),
        ("eq", [0, 1, 0]),
        ("lt", [1, 0, 0]),
        ("le", [1, 1, 0]),
    ] {
        for (given, holds) in operands.into_iter().zip(holds) {
            let (compare, flags) = (
                format!("c.{name}.s f1, f2"),
                format!("fcr31={:x}", 0x100_0001 | holds << 23),
            );
            for (branch, wanted) in [("bc1f", 0), ("bc1t", 1), ("bc1fl", 0), ("bc1tl", 1)] {
                rig.check(&case(&compare, branch, given, holds == wanted, &flags));
            }
        }
    }
    rig.check("bc1f .on; c.eq.s f1, f1; break; .on: | | fcr31=1800001");
}
