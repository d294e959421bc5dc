//! VU0's float instructions in macro mode.
//!
//! MAC has the nibbles O, U, S and Z from the top, with x as 8. Status has Z, S, U, O, I and D from
//! the bottom, and then their sticky copies.

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use shakedown_float::{Arithmetic, Console, Flags, Outcome, SIGN, Truncate};
use shakedown_machine::{Abi, Model};

use crate::rig::{Rig, rng};

type Vector = [u32; 4];

pub fn text(vector: Vector) -> String {
    format!("{vector:x?}").replace(' ', "")
}

/// Every destination mask, as its letters.
pub fn masks() -> impl Iterator<Item = String> {
    (0..16).map(|mask| {
        "xyzw"
            .char_indices()
            .filter(|(lane, _)| mask >> lane & 1 == 1)
            .map(|(_, letter)| letter)
            .collect()
    })
}

pub fn masked(mask: &str, old: Vector, new: Vector) -> Vector {
    std::array::from_fn(|lane| {
        if selects(mask, lane) {
            new[lane]
        } else {
            old[lane]
        }
    })
}

fn selects(mask: &str, lane: usize) -> bool {
    mask.contains(&"xyzw"[lane..=lane])
}

/// Half are ordinary. The rest are zeros, or about to cancel, underflow or overflow.
fn operands(rng: &mut ChaCha8Rng) -> Vector {
    let is_ordinary = rng.random();
    std::array::from_fn(|_| {
        let (any, near_one) = (rng.random::<u32>(), rng.random_range(120..135));
        let exponent = *[0, 1, 1, 63, 127, 127, 191, 254, 255, near_one]
            .choose(rng)
            .unwrap();
        let fraction = *[0, 0, 3, 0x7f_ffff, any, any].choose(rng).unwrap() & 0x7f_ffff;
        any & SIGN | if is_ordinary { near_one } else { exponent } << 23 | fraction
    })
}

/// Z, S, U and O, as the status register orders them.
fn conditions(Outcome { bits, flags }: Outcome) -> u32 {
    let raised = [
        bits << 1 >> 24 == 0,
        bits >= SIGN,
        flags.contains(Flags::UNDERFLOW),
        flags.contains(Flags::OVERFLOW),
    ];
    (0..4).filter(|&bit| raised[bit]).map(|bit| 1 << bit).sum()
}

/// One lane's result, and the conditions of the product inside it.
fn lane<A: Arithmetic>(operation: &str, s: u32, t: u32, acc: u32) -> (Outcome, u32) {
    let product = A::mul(s, t);
    let negated = Outcome {
        bits: product.bits ^ SIGN,
        ..product
    };
    let quiet = |bits| {
        (
            Outcome {
                bits,
                flags: Flags::NONE,
            },
            0,
        )
    };
    // Sign and magnitude as one integer, with -0 below +0.
    let rank = |bits: u32| {
        if bits < SIGN {
            i64::from(bits)
        } else {
            -1 - i64::from(bits - SIGN)
        }
    };
    match operation {
        "add" => (A::add(s, t), 0),
        "sub" => (A::add(s, t ^ SIGN), 0),
        "mul" => (product, 0),
        "madd" => (A::accumulate(acc, false, product), conditions(product)),
        "msub" => (A::accumulate(acc, false, negated), conditions(product)),
        "max" => quiet(std::cmp::max_by_key(s, t, |&bits| rank(bits))),
        _ => quiet(std::cmp::min_by_key(s, t, |&bits| rank(bits))),
    }
}

/// A case for `v{operation}{source}.{mask} to, vf1, vf2` on random operands.
fn case<A: Arithmetic>(
    rng: &mut ChaCha8Rng,
    operation: &str,
    source: &str,
    mask: &str,
    to: &str,
) -> String {
    let [s, t, d, acc, [q, i, ..]] = [(); 5].map(|()| operands(rng));
    let (second, seconds) = match source {
        "" => ("vf2", t),
        "q" => ("Q", [q; 4]),
        "i" => ("I", [i; 4]),
        _ => ("vf2", [t["xyzw".find(source).unwrap()]; 4]),
    };
    let (suffix, place, mut result) = match to {
        "ACC" => ("a", "vuacc", acc),
        "vf1" => ("", to, s),
        "vf2" => ("", to, t),
        _ => ("", to, d),
    };
    let (mut mac, mut status) = (0, 0);
    for n in (0..4).filter(|&n| selects(mask, n)) {
        let (outcome, of_product) = lane::<A>(operation, s[n], seconds[n], acc[n]);
        let raised = conditions(outcome);
        result[n] = outcome.bits;
        mac |= (0..4)
            .map(|bit| (raised >> bit & 1) << (4 * bit + 3 - n))
            .sum::<u32>();
        status |= raised | (raised | of_product) << 6;
    }
    let flags = match operation {
        "max" | "mini" => String::new(),
        _ => format!("mac={mac:x} status={status:x}"),
    };
    let [s, t, d, acc, result] = [s, t, d, acc, result].map(text);
    format!(
        "v{operation}{suffix}{source}.{mask} {to}, vf1, {second} \
         | vf1={s} vf2={t} vf31={d} vuacc={acc} q={q:x} i={i:x} | {place}={result} {flags}"
    )
}

fn check_every_form<A: Arithmetic>(model: Model) {
    let (mut rig, rng) = (Rig::new(Abi::Eabi64, model), &mut rng(5));
    for operation in ["add", "sub", "mul", "madd", "msub", "max", "mini"] {
        let only_chooses = matches!(operation, "max" | "mini");
        for source in ["", "x", "y", "z", "w", "q", "i"] {
            for to in ["vf31", "vf1", "vf2", "ACC"] {
                if !(only_chooses && (source == "q" || to == "ACC")) {
                    masks()
                        .for_each(|mask| rig.check(&case::<A>(rng, operation, source, &mask, to)));
                }
            }
        }
    }
}

#[test]
fn every_form_and_mask_under_console() {
    check_every_form::<Console>(Model::Console);
}

#[test]
fn every_form_and_mask_under_truncate() {
    check_every_form::<Truncate>(Model::Truncate);
}

#[test]
fn ieee_reaches_the_conversions_and_choices() {
    Rig::new(Abi::Eabi64, Model::Ieee).check(
        "vitof0.xyzw vf2, vf1       | vf1=[7fffffff,0,0,0]                | vf2=[4f000000,0,0,0]
         vmax.xyzw vf3, vf1, vf2    | vf1=[7fc00000,0,0,0] vf2=[1.,0,0,0] | vf3=[1.,0,0,0]
         vmini.xyzw vf3, vf1, vf2   | vf1=[ffc00000,0,0,0] vf2=[1.,0,0,0] | vf3=[1.,0,0,0]
         vftoi0.xyzw vf2, vf1       | vf1=[7fc00000,0,0,0] vf2=[1.,0,0,0] | vf2=[0,0,0,0]",
    );
}

#[test]
fn a_matrix_times_a_vector_a_cross_product_and_a_unit_vector() {
    Rig::ps2().check(
        "vmulax.xyzw ACC, vf4, vf8; vmadday.xyzw ACC, vf5, vf8; vmaddaz.xyzw ACC, vf6, vf8; vmaddw.xyzw vf9, vf7, vf8 \
             | vf4=[0.,1.,0.,0.] vf5=[2.,0.,0.,0.] vf6=[0.,0.,3.,0.] vf7=[10.,20.,30.,1.] vf8=[1.,2.,3.,1.] \
             | vuacc=[4.,1.,9.,0.] vf9=[14.,21.,39.,1.] status=40
         vopmula.xyz ACC, vf1, vf2; vopmsub.xyz vf1, vf2, vf1 \
             | vf1=[1.,2.,3.,7.] vf2=[4.,5.,6.,8.] vuacc=[0,0,0,9.] \
             | vuacc=[12.,12.,5.,9.] vf1=[-3.,6.,-3.,7.] mac=a0 status=82
         vmul.xyz vf2, vf1, vf1; vaddy.x vf2, vf2, vf2; vaddz.x vf2, vf2, vf2; vrsqrt Q, vf0w, vf2x; vwaitq; vmulq.xyz vf1, vf1, Q \
             | vf1=[0.,4.,0.,7.] vf2=0 | vf1=[0.,1.,0.,7.] vf2=[16.,16.,0.,0.] q=0.25 mac=a status=41",
    );
}

#[test]
fn the_left_operand_of_a_product_is_fs() {
    let given = "vf1=[1.,1.,1.,1.] vf2=[3fffffff,3fffffff,3fffffff,0] vf3=0 q=3fffffff vuacc=0";
    Rig::ps2().check(&format!(
        "vmul.x vf3, vf1, vf2      | {given} | vf3=3ffffffe
         vmul.x vf3, vf2, vf1      | {given} | vf3=3fffffff
         vmulq.x vf3, vf1, Q       | {given} | vf3=3ffffffe
         vopmula.xyz ACC, vf1, vf2 | {given} | vuacc=[3ffffffe,3ffffffe,3ffffffe,0]"
    ));
}

#[test]
fn mac_is_rewritten_and_status_remembers() {
    let all_four = "vmul.xyzw vf3, vf1, vf2";
    let given = "vf1=[0.,-1.,800000,7f000000] vf2=[1.,1.,0.5,8.]";
    let product = "vf3=[0.,-1.,0.,7fffffff]";
    Rig::ps2().check(&format!(
        "{all_four}                               | {given} | {product} mac=124a status=3cf
         {all_four}; vadd.w vf0, vf0, vf0         | {given} | {product} mac=0 status=3c0
         {all_four}; vsub.z vf0, vf0, vf0         | {given} | {product} mac=2 status=3c1
         {all_four}; ctc2 zero, vi16              | {given} | {product} mac=124a status=f
         {all_four}; vnop; vnop; vnop; cfc2 v0, vi16; cfc2 v1, vi17 | {given} | {product} mac=124a status=3cf v0=3cf v1=124a
         {all_four}; vmax.xyzw vf0, vf1, vf2; vabs.xyzw vf0, vf1; vftoi0.xyzw vf0, vf1; vmove.xyzw vf0, vf1 \
                                                  | {given} | {product} mac=124a status=3cf
         {all_four}; vdiv Q, vf2x, vf1x           | {given} | {product} mac=124a status=bef q=7fffffff
         vdiv Q, vf2x, vf1x; {all_four}           | {given} | {product} mac=124a status=bef q=7fffffff"
    ));
}

#[test]
fn each_lane_of_the_accumulator_remembers_its_own_overflow() {
    let given = "vf1=[7f000000,2.,7f000000,0] vf2=[-1.,-1.,-1.,0] vf3=0 vuacc=0";
    Rig::ps2().check(&format!(
        "vmula.xyz ACC, vf1, vf1; vadda.z ACC, vf2, vf2; vmadd.xyz vf3, vf2, vf2 | {given} \
             | vuacc=[7fffffff,4.,-2.,0] vf3=[7fffffff,5.,-1.,0] mac=8020 status=28a
         vmula.x ACC, vf1, vf1; vmadd.x vf3, vf1, vf2 | {given} | vuacc=7fffffff vf3=7fffffff mac=8000 status=288"
    ));
}

#[test]
fn the_divider_reads_any_pair_of_lanes() {
    let mut rig = Rig::ps2();
    let given = "vf1=[3.,5.,7.,9.] vf2=[4.,16.,64.,256.]";
    for (t, root) in "xyzw".chars().zip([2_f32, 4., 8., 16.]) {
        rig.check(&format!("vsqrt Q, vf2{t} | {given} | q={root:?}"));
        for (s, above) in "xyzw".chars().zip([3., 5., 7., 9.]) {
            rig.check(&format!(
                "vdiv Q, vf1{s}, vf2{t} | {given} | q={:?}",
                above / (root * root)
            ));
            rig.check(&format!(
                "vrsqrt Q, vf1{s}, vf2{t} | {given} | q={:?}",
                above / root
            ));
        }
    }
    rig.check(
        "vdiv Q, vf0x, vf0x                     |             | q=7fffffff status=410
         vdiv Q, vf1x, vf0x                     | vf1=-1.0    | q=ffffffff status=820
         vsqrt Q, vf1x                          | vf1=-4.0    | q=2.0 status=410
         vrsqrt Q, vf0w, vf1x                   | vf1=-0.0    | q=7fffffff status=c30
         vdiv Q, vf0w, vf0x; vdiv Q, vf0w, vf0w |             | q=1.0 status=800",
    );
}

#[test]
fn conversions_and_magnitudes_under_every_mask() {
    let mut rig = Rig::ps2();
    let old = [1, 2, 3, 4];
    let floats = |values: [f32; 4]| values.map(f32::to_bits);
    for bits in [0, 4, 12, 15] {
        let one = 1_i32 << bits;
        let fixed = [3 * one, -2 * one, 0, i32::MAX].map(|value| value as u32);
        let cut = [11 * one / 4, -11 * one / 4, i32::MAX, i32::MIN].map(|value| value as u32);
        let largest = 2_147_483_520.0 / one as f32;
        for (name, from, to) in [
            (
                format!("vitof{bits}"),
                fixed,
                floats([3., -2., 0., largest]),
            ),
            (
                format!("vftoi{bits}"),
                floats([2.75, -2.75, 1e10, -1e10]),
                cut,
            ),
            (
                "vabs".into(),
                [SIGN, SIGN | 5, 7, u32::MAX],
                [0, 5, 7, 0x7fff_ffff],
            ),
        ] {
            for mask in masks() {
                let [from, old, new] = [from, old, masked(&mask, old, to)].map(text);
                rig.check(&format!(
                    "{name}.{mask} vf2, vf1 | vf1={from} vf2={old} | vf2={new}"
                ));
            }
        }
    }
}

/// The first five results were recorded on a console by ps2autotests, in `vu/upper/clip`.
#[test]
fn clipping() {
    let clip = "vclipw.xyz vf1, vf2";
    Rig::ps2().check(&format!(
        "{clip} | vf1=[2.,2.,2.,2.] vf2=[0,0,0,-1.]     | clip=15
         {clip} | vf1=[2.,-2.,2.,-2.] vf2=[0,0,0,-1.]   | clip=19
         {clip} | vf1=[-2.,2.,-2.,2.] vf2=[0,0,0,-0.]   | clip=26
         {clip} | vf1=[-0.,-0.,-0.,-0.] vf2=0           | clip=0
         {clip} | vf1=[-1,-1,-1,-1] vf2=0               | clip=2a
         {clip} | vf1=[2.,-2.,3.,0] vf2=[9.,9.,9.,2.]   | clip=10
         {clip}; vnop; vnop; vnop; cfc2 v0, vi18 | vf1=[3.,0,0,0] vf2=[0,0,0,2.] clip=fedcba | clip=b72e81 v0=b72e81"
    ));
}
