//! VU0's moves, integer registers, data memory, random numbers and branches.

use crate::branches::case;
use crate::rig::Rig;
use crate::vu0_arithmetic::{masked, masks, text};

#[test]
fn whole_vectors_move_to_and_from_the_cpu_and_memory() {
    Rig::ps2().check(
        "qmtc2 a0, vf31    | a0=[1,2,3,4]  | vf31=[1,2,3,4]
         qmtc2.i k0, vf1   | k0=[1,2,3,4]  | vf1=[1,2,3,4]
         qmfc2 v0, vf31    | vf31=[1,2,3,4] | v0=[1,2,3,4]
         qmfc2.i v0, vf0   |               | v0=[0,0,0,1.]
         lqc2 vf26, 16(gp) | m1=[1,2,3,4]  | vf26=[1,2,3,4]
         sqc2 vf27, 32(gp) | vf27=[1,2,3,4] | m2=[1,2,3,4]
         vnop; vwaitq      |               |",
    );
}

#[test]
fn vf0_and_vi0_are_constant() {
    Rig::ps2().check(
        "qmtc2 a0, vf0; lqc2 vf0, 0(gp); vmr32.xyzw vf0, vf1; vmfir.xyzw vf0, vi1; vrget.xyzw vf0, R; vitof0.xyzw vf0, vf1 | |
         ctc2 a0, vi0; viaddi vi0, vi1, 1; vior vi0, vi1, vi2; vmtir vi0, vf1x; vlqi.xyzw vf0, (vi0++) | |",
    );
}

#[test]
fn every_mask_selects_its_lanes() {
    let mut rig = Rig::ps2();
    let old = [0xa, 0xb, 0xc, 0xd];
    let given =
        "vf1=[1,2,3,4] vf2=[a,b,c,d] vm0=[5,6,7,8] vm1=[a,b,c,d] vi1=1 vi2=2 vi3=8001 vi4=0 r=5";
    for (name, operands, place, new, also) in [
        ("vmove", "vf2, vf1", "vf2", [1, 2, 3, 4], ""),
        ("vmr32", "vf2, vf1", "vf2", [2, 3, 4, 1], ""),
        ("vmr32", "vf2, vf2", "vf2", [0xb, 0xc, 0xd, 0xa], ""),
        ("vmfir", "vf2, vi3", "vf2", [0xffff_8001; 4], ""),
        ("vrget", "vf2, R", "vf2", [0x3f80_0005; 4], ""),
        ("vrnext", "vf2, R", "vf2", [0x3f80_000a; 4], "r=a"),
        ("vlqi", "vf2, (vi4++)", "vf2", [5, 6, 7, 8], "vi4=1"),
        ("vlqd", "vf2, (--vi1)", "vf2", [5, 6, 7, 8], "vi1=0"),
        ("vsqi", "vf1, (vi1++)", "vm1", [1, 2, 3, 4], "vi1=2"),
        ("vsqd", "vf1, (--vi2)", "vm1", [1, 2, 3, 4], "vi2=1"),
        ("viswr", "vi3, (vi1)", "vm1", [0x8001; 4], ""),
    ] {
        for mask in masks() {
            let new = text(masked(&mask, old, new));
            rig.check(&format!(
                "{name}.{mask} {operands} | {given} | {place}={new} {also}"
            ));
        }
    }
}

#[test]
fn integers_have_sixteen_bits() {
    let mut rig = Rig::ps2();
    let given = "vi1=f00f vi2=1ff1";
    rig.check(&format!(
        "viadd vi15, vi1, vi2 | {given} | vi15=1000
         visub vi3, vi2, vi1  | {given} | vi3=2fe2
         viand vi3, vi1, vi2  | {given} | vi3=1001
         vior vi3, vi1, vi2   | {given} | vi3=ffff
         viaddi vi3, vi1, 15  | {given} | vi3=f01e
         viaddi vi3, vi1, -16 | {given} | vi3=efff
         cfc2 v0, vi1         | {given} | v0=f00f
         ctc2.i a0, vi3       | a0=18001 | vi3=8001"
    ));
    for (lane, value) in "xyzw".chars().zip(1..) {
        let lanes = "[10001,20002,30003,40004]";
        rig.check(&format!("vmtir vi3, vf1{lane} | vf1={lanes} | vi3={value}"));
        rig.check(&format!(
            "vilwr.{lane} vi3, (vi1) | vi1=1 vm1={lanes} | vi3={value}"
        ));
    }
}

#[test]
fn data_memory_wraps_and_the_cpu_sees_it() {
    Rig::ps2().check(
        "vsqi.xyzw vf1, (vi1++); vsqi.xyzw vf1, (vi1++) | vf1=[1,2,3,4] vi1=ff | vm255=[1,2,3,4] vm0=[1,2,3,4] vi1=101
         vsqi.xyzw vf1, (vi0++); lw v0, 4(a0)           | vf1=[1,2,3,4] a0=11004000 | vm0=[1,2,3,4] v0=2
         sw a0, 16(a0); vilwr.x vi2, (vi1)              | a0=11004000 vi1=1 vm1=0 | vm1=11004000 vi2=4000
         vlqi.xyzw vf1, (vi1++) | vi1=400 | ! an access to VU1's registers, which is not emulated",
    );
}

#[test]
fn control_registers_keep_only_their_bits() {
    Rig::ps2().check(
        "ctc2 a0, vi16; ctc2 a0, vi17; ctc2 a0, vi18; ctc2 a0, vi20 | a0=-1 | status=fc0 clip=ffffff r=7fffff
         ctc2 a0, vi21; ctc2 a1, vi22 | a0=1.5 a1=-2.0 | i=1.5 q=-2.0
         cfc2 v0, vi22                | q=-2.0         | v0=ffffffff_c0000000
         cfc2 v0, vi29                |                | v0=0",
    );
}

/// The values were recorded on a console by ps2autotests, in `vu/lower/random`.
#[test]
fn random_numbers() {
    let given = "vf1=[01234567,89abcdef,fedcba98,76543210] vf2=0";
    let four = "vrnext.x vf2, R; vrnext.y vf2, R; vrnext.z vf2, R; vrnext.w vf2, R";
    Rig::ps2().check(&format!(
        "vrinit R, vf1x; {four} | {given} | vf2=[3fc68ace,3f8d159d,3f9a2b3b,3fb45677] r=345677
         vrinit R, vf1w; {four} | {given} | vf2=[3fa86420,3fd0c840,3fa19081,3fc32102] r=432102
         vrinit R, vf1x; vrxor R, vf1y; vrget.x vf2, R | {given} | vf2=3f888888 r=88888"
    ));
}

#[test]
fn the_branches_find_vu1_idle() {
    let mut rig = Rig::ps2();
    for (branch, taken) in [
        ("bc2f", true),
        ("bc2t", false),
        ("bc2fl", true),
        ("bc2tl", false),
    ] {
        rig.check(&case("", branch, "", taken, ""));
    }
}
