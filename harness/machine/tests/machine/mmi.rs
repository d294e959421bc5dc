//! The multimedia instructions, HI and LO as 128 bits, and SA.

use crate::rig::{Rig, edgy, rng};

/// One lane's result from its operands, as unbounded integers.
type Rule = fn(i128, i128) -> i128;

#[derive(Clone, Copy, PartialEq)]
enum Lanes {
    Wrapping,
    Signed,
    Unsigned,
}

fn lanewise(
    width: u32,
    lanes: Lanes,
    [s, t]: [u128; 2],
    rule: impl Fn(i128, i128) -> i128,
) -> u128 {
    let size = 1_i128 << width;
    let lowest = if lanes == Lanes::Unsigned {
        0
    } else {
        -size / 2
    };
    let lane = |whole: u128, at| ((whole >> at) as u64 as i128 - lowest).rem_euclid(size) + lowest;
    let result = |at| match rule(lane(s, at), lane(t, at)) {
        exact if lanes == Lanes::Wrapping => exact,
        exact => exact.clamp(lowest, lowest + size - 1),
    };
    (0..128)
        .step_by(width as usize)
        .map(|at| (result(at).rem_euclid(size) as u128) << at)
        .sum()
}

fn width(letter: char) -> u32 {
    8 << "bhw".find(letter).unwrap()
}

#[test]
fn arithmetic_comparisons_and_logic_in_every_width() {
    use Lanes::{Signed, Unsigned, Wrapping};
    let (mut rig, rng) = (Rig::ps2(), &mut rng(3));
    let families: [(&str, Lanes, Rule); 15] = [
        ("paddb paddh paddw", Wrapping, |s, t| s + t),
        ("psubb psubh psubw", Wrapping, |s, t| s - t),
        ("paddsb paddsh paddsw", Signed, |s, t| s + t),
        ("psubsb psubsh psubsw", Signed, |s, t| s - t),
        ("paddub padduh padduw", Unsigned, |s, t| s + t),
        ("psubub psubuh psubuw", Unsigned, |s, t| s - t),
        (
            "pcgtb pcgth pcgtw",
            Signed,
            |s, t| if s > t { -1 } else { 0 },
        ),
        (
            "pceqb pceqh pceqw",
            Signed,
            |s, t| if s == t { -1 } else { 0 },
        ),
        ("pmaxh pmaxw", Signed, |s, t| if s > t { s } else { t }),
        ("pminh pminw", Signed, |s, t| if s > t { t } else { s }),
        ("pabsh pabsw", Signed, |_, t| t.abs()),
        ("pand", Wrapping, |s, t| s & t),
        ("por", Wrapping, |s, t| s | t),
        ("pxor", Wrapping, |s, t| s ^ t),
        ("pnor", Wrapping, |s, t| !s & !t),
    ];
    for (names, lanes, rule) in families {
        for name in names.split(' ') {
            let width = width(
                name.chars()
                    .last()
                    .filter(|_| name.len() > 4)
                    .unwrap_or('w'),
            );
            let sources = if name.starts_with("pabs") {
                "a1"
            } else {
                "a0, a1"
            };
            for to in ["v0", "a0", "a1"].repeat(8) {
                let [s, t] = [(); 2].map(|()| edgy(rng, width));
                let d = lanewise(width, lanes, [s, t], rule);
                rig.check(&format!(
                    "{name} {to}, {sources} | a0={s:032x} a1={t:032x} | {to}={d:032x}"
                ));
            }
        }
    }
}

#[test]
fn shifts_by_every_amount() {
    let (mut rig, rng) = (Rig::ps2(), &mut rng(4));
    let shifts: [(&str, Lanes, Rule); 3] = [
        ("psll", Lanes::Wrapping, |t, by| t << by),
        ("psrl", Lanes::Unsigned, |t, by| t >> by),
        ("psra", Lanes::Signed, |t, by| t >> by),
    ];
    for (name, lanes, rule) in shifts {
        for (letter, by) in (0..32).flat_map(|by| [('h', by), ('w', by)]) {
            let (width, t) = (width(letter), edgy(rng, 16));
            let d = lanewise(width, lanes, [0, t], |_, t| rule(t, (by % width).into()));
            rig.check(&format!(
                "{name}{letter} v0, a1, {by} | a1={t:032x} | v0={d:032x}"
            ));
        }
    }
    let given = "a0=[21,9,4,9] a1=[40000001,9,80000010,9]";
    rig.check(&format!(
        "psllvw v0, a1, a0 | {given} | v0=[80000002,-1,100,0]
         psrlvw v0, a1, a0 | {given} | v0=[20000000,0,08000001,0]
         psravw v0, a1, a0 | {given} | v0=[20000000,0,f8000001,-1]"
    ));
}

/// Each byte of a1 holds its own position, and each of a0 that plus 0x10.
const NUMBERED: &str =
    "a0=1f1e1d1c_1b1a1918_17161514_13121110 a1=0f0e0d0c_0b0a0908_07060504_03020100";

#[test]
fn shuffles() {
    Rig::ps2().check(&format!(
        "pextlb v0, a0, a1 | {NUMBERED} | v0=17071606_15051404_13031202_11011000
         pextlh v0, a0, a1 | {NUMBERED} | v0=17160706_15140504_13120302_11100100
         pextlw v0, a0, a1 | {NUMBERED} | v0=17161514_07060504_13121110_03020100
         pextub v0, a0, a1 | {NUMBERED} | v0=1f0f1e0e_1d0d1c0c_1b0b1a0a_19091808
         pextuh v0, a0, a1 | {NUMBERED} | v0=1f1e0f0e_1d1c0d0c_1b1a0b0a_19180908
         pextuw a0, a0, a1 | {NUMBERED} | a0=1f1e1d1c_0f0e0d0c_1b1a1918_0b0a0908
         ppacb v0, a0, a1  | {NUMBERED} | v0=1e1c1a18_16141210_0e0c0a08_06040200
         ppach v0, a0, a1  | {NUMBERED} | v0=1d1c1918_15141110_0d0c0908_05040100
         ppacw a1, a0, a1  | {NUMBERED} | a1=1b1a1918_13121110_0b0a0908_03020100
         pinth v0, a0, a1  | {NUMBERED} | v0=1f1e0706_1d1c0504_1b1a0302_19180100
         pinteh v0, a0, a1 | {NUMBERED} | v0=1d1c0d0c_19180908_15140504_11100100
         pcpyld v0, a0, a1 | {NUMBERED} | v0=17161514_13121110_07060504_03020100
         pcpyud v0, a0, a1 | {NUMBERED} | v0=0f0e0d0c_0b0a0908_1f1e1d1c_1b1a1918
         pcpyh v0, a1      | {NUMBERED} | v0=09080908_09080908_01000100_01000100
         pexeh v0, a1      | {NUMBERED} | v0=0f0e0908_0b0a0d0c_07060100_03020504
         pexch v0, a1      | {NUMBERED} | v0=0f0e0b0a_0d0c0908_07060302_05040100
         prevh v0, a1      | {NUMBERED} | v0=09080b0a_0d0c0f0e_01000302_05040706
         pexew v0, a1      | {NUMBERED} | v0=0f0e0d0c_03020100_07060504_0b0a0908
         pexcw v0, a1      | {NUMBERED} | v0=0f0e0d0c_07060504_0b0a0908_03020100
         prot3w a1, a1     | {NUMBERED} | a1=0f0e0d0c_03020100_0b0a0908_07060504
         padsbh v0, a0, a1 | {NUMBERED} | v0=2e2c2a28_26242220_10101010_10101010"
    ));
}

#[test]
fn colours_and_leading_bits() {
    Rig::ps2().check(
        "pext5 v0, a1 | a1=[ffff001f,3e0,7c00,8421]           | v0=[f8,f800,f80000,80080808]
         ppac5 v0, a1 | a1=[7f0707ff,f800,f80000,80080808]    | v0=[1f,3e0,7c00,8421]
         plzcw v0, a0 | a0=ffff0000_00000001                  | v0=f_0000001e
         plzcw v0, a0 | a0=00000000_80000000                  | v0=1f_00000000",
    );
}

#[test]
fn the_funnel_shift_and_its_amount() {
    Rig::ps2().check(&format!(
        "qfsrv v0, a0, a1 | {NUMBERED} sa=0 | v0=0f0e0d0c_0b0a0908_07060504_03020100
         qfsrv v0, a0, a1 | {NUMBERED} sa=3 | v0=1211100f_0e0d0c0b_0a090807_06050403
         qfsrv v0, a0, a1 | {NUMBERED} sa=f | v0=1e1d1c1b_1a191817_16151413_1211100f
         mtsab a0, 0x16   | a0=f3 sa=0      | sa=5
         mtsah a0, 0x1e   | a0=f3 sa=0      | sa=a
         mfsa v0; mtsab zero, 0; mtsa v0 | sa=9 | v0=9"
    ));
}

#[test]
fn word_products_and_quotients() {
    let given = "a0=[-2,9,10000,9] a1=[3,9,30001,9] lo=a hi=0 lo1=-1 hi1=1";
    Rig::ps2().check(&format!(
        "pmultw v0, a0, a1  | {given} | v0=[-6,-1,10000,3]   lo=-6 hi=-1 lo1=10000 hi1=3
         pmultuw v0, a0, a1 | {given} | v0=[-6,2,10000,3]    lo=-6 hi=2  lo1=10000 hi1=3
         pmaddw v0, a0, a1  | {given} | v0=[4,0,ffff,5]      lo=4  hi=0  lo1=ffff hi1=5
         pmadduw v0, a0, a1 | {given} | v0=[4,3,ffff,5]      lo=4  hi=3  lo1=ffff hi1=5
         pmsubw v0, a0, a1  | {given} | v0=[10,0,-10001,-2]  lo=10 hi=0  lo1=-10001 hi1=-2
         pdivw a0, a1  | a0=[-7,9,-7,9] a1=[2,9,0,9] | lo=-3 hi=-1 lo1=1 hi1=-7
         pdivuw a0, a1 | a0=[-7,9,7,9] a1=[2,9,0,9]  | lo=7ffffffc hi=1 lo1=-1 hi1=7
         pdivbw a0, a1 | a0=[7,-7,8,0] a1=5fffe      | lo=3_fffffffd hi=ffffffff_00000001 lo1=fffffffc hi1=0
         pdivbw a0, a1 | a0=[7,-7,8,0] a1=50000      | lo=1_ffffffff hi=fffffff9_00000007 lo1=-1 hi1=8"
    ));
}

#[test]
fn halfword_products() {
    // The products are -0x10, 0x20, 0x30 and so on to 0x80, and the sums start as 1 to 8.
    let given = "a0=[2ffff,40003,60005,80007] a1=[100010,100010,100010,100010] \
                 lo=2_00000001 hi=4_00000003 lo1=6_00000005 hi1=8_00000007";
    Rig::ps2().check(&format!(
        "pmulth v0, a0, a1 | {given} | v0=[-10,30,50,70] lo=20_fffffff0 hi=40_00000030 lo1=60_00000050 hi1=80_00000070
         pmaddh v0, a0, a1 | {given} | v0=[-f,33,55,77]  lo=22_fffffff1 hi=44_00000033 lo1=66_00000055 hi1=88_00000077
         phmadh v0, a0, a1 | {given} | v0=[10,70,b0,f0]  lo=20_00000010 hi=40_00000070 lo1=60_000000b0 hi1=80_000000f0
         pmsubh v0, a0, a1 | {given} | v0=[11,-2d,-4b,-69] \
             lo=ffffffe2_00000011 hi=ffffffc4_ffffffd3 lo1=ffffffa6_ffffffb5 hi1=ffffff88_ffffff97
         phmsbh v0, a0, a1 | {given} | v0=[30,10,10,10] \
             lo=ffffffdf_00000030 hi=ffffffbf_00000010 lo1=ffffff9f_00000010 hi1=ffffff7f_00000010"
    ));
}

#[test]
fn moves_from_and_to_hi_and_lo() {
    let given = "lo=2_00018000 hi=4_00000000 lo1=fffe0006_00000005 hi1=8_ffffffff a0=[a,b,c,d]";
    Rig::ps2().check(&format!(
        "pmflo v0     | {given} | v0=[18000,2,5,fffe0006]
         pmfhi v0     | {given} | v0=[0,4,-1,8]
         pmfhl.lw v0  | {given} | v0=[18000,0,5,-1]
         pmfhl.uw v0  | {given} | v0=[2,4,fffe0006,8]
         pmfhl.slw v0 | {given} | v0=[18000,0,80000000,-1]
         pmfhl.slw v0 | lo=80000000 hi=0 lo1=fffffffe hi1=ffffffff | v0=[7fffffff,0,-2,-1]
         pmfhl.lh v0  | {given} | v0=[28000,40000,60005,8ffff]
         pmfhl.sh v0  | {given} | v0=[27fff,40000,80000005,8ffff]
         pmtlo a0     | {given} | lo=b_0000000a lo1=d_0000000c
         pmthi a0     | {given} | hi=b_0000000a hi1=d_0000000c
         pmthl.lw a0  | {given} | lo=2_0000000a hi=4_0000000b lo1=fffe0006_0000000c hi1=8_0000000d"
    ));
}
