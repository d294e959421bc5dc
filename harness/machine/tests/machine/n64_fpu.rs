//! Where the N64's FPU differs from MIPS32's.

use shakedown_machine::{Abi, FaultKind, Model};

use crate::rig::Rig;

fn check(table: &str) {
    let table = table.replace("STOPS", &FaultKind::UnimplementedFloat.to_string());
    Rig::new(Abi::O32Big, Model::Console).check(&table);
}

#[test]
fn it_starts_as_libultra_leaves_it_and_rounds_in_every_mode() {
    check(
        "cfc1 v0, 31      | | v0=1000800
         div.s f0, f2, f4 | f2=1.0 f4=3.0          | f0=3eaaaaab fcr31=1001804
         div.s f0, f2, f4 | f2=1.0 f4=3.0 fcr31=1  | f0=3eaaaaaa fcr31=1005
         div.s f0, f2, f4 | f2=-1.0 f4=3.0 fcr31=2 | f0=beaaaaaa fcr31=1006
         ctc1 a0, 31; cvt.w.s f0, f2 | a0=3 f2=-2.5 | f0=-3 fcr31=1007
         div.s f0, f2, f4 | f2=1.0 f4=0            | f0=7f800000 fcr31=1008820
         div.s f0, f2, f2 | f2=0                   | ! floating-point exception
         div.s f0, f2, f2 | f2=0 fcr31=0           | f0=7fbfffff fcr31=10040",
    );
}

#[test]
fn it_stops_at_what_it_leaves_to_software() {
    check(
        "add.s f0, f2, f4 | f2=1.0 f4=1        | ! STOPS
         add.s f0, f2, f2 | f2=7fbfffff        | ! STOPS
         neg.s f0, f2     | f2=1               | ! STOPS
         cvt.d.s f0, f2   | f2=1               | ! STOPS
         trunc.w.s f0, f2 | f2=4f000000        | ! STOPS
         trunc.w.s f0, f2 | f2=cf000000        | f0=80000000
         trunc.l.s f0, f2 | f2=5a000000        | ! STOPS
         cvt.d.l f0, f2   | f2=0 f3=800000     | ! STOPS
         abs.s f0, f2     | f2=7fc00000 fcr31=0 | f0=7fbfffff fcr31=10040
         c.lt.s 0, f2, f4 | f2=1 f4=2          | fcr31=1800800
         add.s f0, f1, f2 | f1=1.0 f2=1.0      | ! arithmetic on an odd float register, which is not emulated",
    );
}

#[test]
fn tiny_results_are_flushed_or_else_stop_it() {
    check(
        "mul.s f0, f2, f4 | f2=800000 f4=-0.5               | f0=80000000 fcr31=100380c
         mul.s f0, f2, f4 | f2=800000 f4=0.5 fcr31=1000002  | f0=800000 fcr31=100300e
         mul.s f0, f2, f4 | f2=800000 f4=0.5 fcr31=0        | ! STOPS
         cvt.s.d f0, f2   | f2=0 f3=37000000                | f0=0 fcr31=100380c",
    );
}

#[test]
fn longs_convert_and_status_can_widen_the_registers() {
    check(
        "floor.l.s f0, f2 | f2=-1.5 | f0=-2 f1=-1
         round.l.d f0, f2 | f2=0 f3=41f00000 | f0=0 f1=1
         cvt.s.l f0, f2   | f2=1 f3=1 fcr31=2 | f0=4f800001
         dmtc1 a0, f2; dmfc1 v0, f2 | a0=1_00000002 | f2=2 f3=1 v0=1_00000002
         mtc0 a1, 12; dmtc1 a0, f2; dmtc1 zero, f3; mtc0 zero, 12 | a0=1_00000002 a1=4000000 | f2=2 f3=1",
    );
}
