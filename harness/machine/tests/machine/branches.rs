//! Branches, jumps and their delay slots.

use crate::rig::Rig;

/// A case in which v0 tells whether the slot ran, and v1 whether the branch fell through.
/// `branch` lacks its target, and comes right after `setup`.
pub fn case(setup: &str, branch: &str, given: &str, taken: bool, also: &str) -> String {
    let name = branch.split(' ').next().unwrap();
    let is_likely = name.ends_with('l') && !name.ends_with("zal");
    let (slot, fell) = (u8::from(taken || !is_likely), u8::from(!taken));
    format!(
        "{setup}; {branch} .on; addiu v0, v0, 1; addiu v1, v1, 1; .on: \
         | v0=0 v1=0 {given} | v0={slot} v1={fell} {also}"
    )
}

#[test]
fn each_branch_tests_all_64_bits() {
    let mut rig = Rig::ps2();
    let values = ["80000000_00000001", "0", "80000000", "1_00000000"];
    for (name, second, taken) in [
        ("beq", "zero,", [false, true, false, false]),
        ("bne", "zero,", [true, false, true, true]),
        ("blez", "", [true, true, false, false]),
        ("bgtz", "", [false, false, true, true]),
        ("bltz", "", [true, false, false, false]),
        ("bgez", "", [false, true, true, true]),
        ("bltzal", "", [true, false, false, false]),
        ("bgezal", "", [false, true, true, true]),
    ] {
        let link = if name.ends_with("al") {
            "ra=100008"
        } else {
            ""
        };
        for (value, taken) in values.into_iter().zip(taken) {
            for (likely, register) in [("", "a0"), ("l", "a0"), ("", "k0"), ("l", "k1")] {
                let branch = format!("{name}{likely} {register}, {second}");
                rig.check(&case(
                    "",
                    &branch,
                    &format!("{register}={value}"),
                    taken,
                    link,
                ));
            }
        }
    }
}

#[test]
fn a_branch_decides_before_its_slot_and_links_before_it() {
    Rig::ps2().check(
        "beq a0, zero, .on; addiu a0, a0, 1; break; .on:     | a0=0      | a0=1
         bne a0, a1, .on; paddw a0, a1, zero; break; .on:    | a0=0 a1=[1,0,0,0] | a0=[1,0,0,0]
         jr a0; addiu a0, zero, 5; break                     | a0=10000c | a0=5
         jr k0; addiu k0, zero, 5; break                     | k0=10000c | k0=5
         jalr v0, a0; daddu v1, v0, zero; break              | a0=10000c | v0=100008 v1=100008
         jalr a0, a0; nop; break                             | a0=10000c | a0=100008
         jal .on; daddu v0, ra, zero; break; .on:            |           | ra=100008 v0=100008
         jal .on; addiu ra, zero, 9; break; .on:             |           | ra=9",
    );
}

#[test]
fn a_return_goes_where_ra_points_by_then() {
    let mut rig = Rig::ps2();
    let around = |body| format!("jal .f; nop; break; j .end; nop; .f: {body}; jr ra; nop; .end:");
    for body in [
        "addiu ra, ra, 4",
        "lw ra, 0(gp)",
        "mflo ra",
        "mfc1 ra, f1",
        "movn ra, a0, a0",
    ] {
        let given = "m0=10000c lo=10000c f1=10000c a0=10000c";
        rig.check(&format!("{} | {given} | ra=10000c", around(body)));
    }
}

#[test]
fn a_jump_may_land_on_a_delay_slot_or_amid_vector_code() {
    Rig::ps2().check(
        "jr a0; nop; j 0; addiu v0, v0, 1 | a0=10000c v0=0 | v0=1
         .top: vmr32.xyzw vf1, vf1; vmr32.xyzw vf1, vf1; beq a0, zero, .end; daddu a1, a0, zero; jr a1; daddu a0, zero, zero; .end: \
             | a0=100004 vf1=[1,2,3,4] | a0=0 a1=0 vf1=[4,1,2,3]",
    );
}

#[test]
fn a_branch_in_a_slot_runs_one_instruction_at_the_first_target() {
    Rig::ps2().check("j .one; j .two; .one: addiu v0, zero, 1; break; .two: | | v0=1");
}
