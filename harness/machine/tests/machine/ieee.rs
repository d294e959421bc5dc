//! The rounding modes and exceptions of MIPS32.

use shakedown_machine::{Abi, Model};

use crate::rig::Rig;

fn check(table: &str) {
    Rig::new(Abi::O32, Model::Console).check(table);
}

/// In FCR31 the low digit is the mode. 1004 is inexact, and 300c adds underflow, 5014 overflow.
#[test]
fn every_mode_rounds_its_own_way() {
    check(
        "div.s f0, f1, f2 | f1=1.0 f2=3.0 fcr31=0  | f0=3eaaaaab fcr31=1004
         div.s f0, f1, f2 | f1=1.0 f2=3.0 fcr31=1  | f0=3eaaaaaa fcr31=1005
         div.s f0, f1, f2 | f1=-1.0 f2=3.0 fcr31=2 | f0=beaaaaaa fcr31=1006
         div.s f0, f1, f2 | f1=-1.0 f2=3.0 fcr31=3 | f0=beaaaaab fcr31=1007
         add.s f0, f1, f2 | f1=1.0 f2=1 fcr31=2    | f0=3f800001 fcr31=1006
         sub.s f0, f1, f2 | f1=1.0 f2=1 fcr31=1    | f0=3f7fffff fcr31=1005
         sub.s f0, f1, f1 | f1=1.0 fcr31=3         | f0=80000000 fcr31=3
         sqrt.s f0, f1    | f1=2.0 fcr31=2         | f0=3fb504f4 fcr31=1006
         sqrt.s f0, f1    | f1=2.0 fcr31=1         | f0=3fb504f3 fcr31=1005
         sqrt.s f0, f1    | f1=4.0 fcr31=2         | f0=2.0 fcr31=2
         sqrt.d f0, f2    | f2=0 f3=40000000 fcr31=1 | f0=667f3bcc f1=3ff6a09e fcr31=1005
         cvt.w.s f0, f1   | f1=2.5 fcr31=0         | f0=2 fcr31=1004
         cvt.w.s f0, f1   | f1=2.5 fcr31=2         | f0=3 fcr31=1006
         cvt.w.s f0, f1   | f1=-2.5 fcr31=1        | f0=-2 fcr31=1005
         cvt.w.s f0, f1   | f1=-2.5 fcr31=3        | f0=-3 fcr31=1007
         cvt.s.w f0, f1   | f1=1000001 fcr31=2     | f0=4b800001 fcr31=1006
         cvt.s.d f0, f2   | f2=1 f3=3ff00000 fcr31=2 | f0=3f800001 fcr31=1006",
    );
}

#[test]
fn causes_are_the_last_operations_and_flags_stay() {
    check(
        "mul.s f0, f1, f2 | f1=1.5 f2=2.0 fcr31=1004     | f0=3.0 fcr31=4
         mul.d f0, f2, f2 | f2=0 f3=3ff80000             | f0=0 f1=40020000 fcr31=0
         mul.d f0, f2, f2 | f2=1 f3=3ff00000             | f0=2 f1=3ff00000 fcr31=1004
         mul.s f0, f1, f1 | f1=7f000000                  | f0=7f800000 fcr31=5014
         mul.s f0, f1, f1 | f1=7f000000 fcr31=1          | f0=7f7fffff fcr31=5015
         mul.s f0, f1, f1 | f1=800001                    | f0=0 fcr31=300c
         mul.s f0, f1, f2 | f1=800000 f2=0.5             | f0=400000 fcr31=0
         div.s f0, f1, f2 | f1=1.0 f2=0                  | f0=7f800000 fcr31=8020
         sqrt.s f0, f1    | f1=-1.0                      | f0=7fbfffff fcr31=10040
         trunc.w.s f0, f1 | f1=4f000000                  | f0=7fffffff fcr31=10040
         c.eq.s 0, f1, f1 | f1=7fbfffff                  | fcr31=0
         c.lt.s 0, f1, f1 | f1=7fbfffff                  | fcr31=10040",
    );
}

#[test]
fn the_control_registers_show_parts_of_one() {
    check(
        "ctc1 a0, 31; cfc1 v0, 31 | a0=fe80107f | v0=fe80107f fcr31=fe80107f
         cfc1 v0, 25; cfc1 v1, 26; cfc1 a0, 28 | fcr31=8280107e | v0=83 v1=107c a0=2
         ctc1 a0, 28 | a0=3 fcr31=1004 | fcr31=1007
         ctc1 a0, 25; bc1t 1, .on; nop; addiu v0, zero, 1; .on: | a0=2 | fcr31=2000000
         ctc1 a0, 31 | a0=1000000 | ! flushing subnormal floats to zero, which is not emulated
         div.s f0, f1, f2 | f1=1.0 f2=0 fcr31=400 | fcr31=400 ! floating-point exception",
    );
}

#[test]
fn reciprocals() {
    check(
        "0x46000815 | f1=2.0 | f0=0.5
         0x46000816 | f1=16.0 | f0=0.25
         0x46201015 | f2=0 f3=40100000 | f0=0 f1=3fd00000",
    );
}
