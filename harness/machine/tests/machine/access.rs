//! Loads and stores, aligned and not.

use crate::rig::Rig;

const BYTES: &str = "m0=8f8e8d8c_8b8a8988_87868584_83828180 m1=1f1e1d1c_1b1a1918_17161514_13121110";

#[test]
fn loads_extend_as_their_names_say() {
    Rig::ps2().check(&format!(
        "lb v0, 1(gp)    | {BYTES} | v0=ffffffff_ffffff81
         lbu v0, 1(gp)   | {BYTES} | v0=81
         lh v0, 2(gp)    | {BYTES} | v0=ffffffff_ffff8382
         lhu v0, 2(gp)   | {BYTES} | v0=8382
         lw v0, 4(gp)    | {BYTES} | v0=ffffffff_87868584
         lwu v0, 4(gp)   | {BYTES} | v0=87868584
         ld v0, 8(gp)    | {BYTES} | v0=8f8e8d8c_8b8a8988
         lq v0, 16(gp)   | {BYTES} | v0=1f1e1d1c_1b1a1918_17161514_13121110
         lwc1 f3, 4(gp)  | {BYTES} | f3=87868584
         lw a0, -4(a0)   | {BYTES} a0=200014 | a0=13121110"
    ));
}

#[test]
fn stores_write_only_their_bytes() {
    let given = "m0=0 a0=afaeadac_abaaa9a8_a7a6a5a4_a3a2a1a0 f1=1.5";
    Rig::ps2().check(&format!(
        "sb a0, 1(gp)   | {given} | m0=a000
         sh a0, 2(gp)   | {given} | m0=a1a00000
         sw a0, 4(gp)   | {given} | m0=a3a2a1a0_00000000
         sd a0, 8(gp)   | {given} | m0=a7a6a5a4_a3a2a1a0_00000000_00000000
         sq a0, 0(gp)   | {given} | m0=afaeadac_abaaa9a8_a7a6a5a4_a3a2a1a0
         swc1 f1, 4(gp) | {given} | m0=3fc00000_00000000"
    ));
}

#[test]
fn quadword_accesses_ignore_the_low_four_bits() {
    Rig::ps2().check(
        "lq v0, 31(gp) | m1=[1,2,3,4] | v0=[1,2,3,4]
         sq a0, 17(gp) | a0=[1,2,3,4] | m1=[1,2,3,4]",
    );
}

#[test]
fn only_the_low_word_of_an_address_counts() {
    Rig::ps2().check(
        "lw v0, 0(a0)  | a0=12345678_00200000 m0=7 | v0=7
         lw v0, 0(a0)  | a0=80200000 m0=7          | v0=7
         sw a1, 0(a0)  | a0=1_a0200000 a1=7 m0=0   | m0=7",
    );
}

#[test]
fn any_other_misaligned_access_is_a_fault_without_effect() {
    let mut rig = Rig::ps2();
    for (names, access) in [
        ("lh lhu lw lwu ld lwc1", "read of"),
        ("sh sw sd swc1", "write to"),
    ] {
        for name in names.split(' ') {
            rig.check(&format!(
                "{name} 2, 1(gp) | | ! {access} misaligned address 0x00200001"
            ));
        }
    }
    rig.check("ld v0, 4(gp) | | ! read of misaligned address 0x00200004");
}

#[test]
fn a_left_and_right_pair_moves_a_value_at_any_offset() {
    let mut rig = Rig::ps2();
    let (memory, value) = (
        0x8f8e8d8c_8b8a8988_87868584_83828180_u128,
        0xa7a6a5a4_a3a2a1a0_u64,
    );
    for at in 0..8 {
        let (word_end, long_end, bytes) = (at + 3, at + 7, memory >> (8 * at));
        let (word, long) = (bytes as i32 as u64, bytes as u64);
        let [stored_word, stored_long] =
            [value & 0xffff_ffff, value].map(|v| u128::from(v) << (8 * at));
        rig.check(&format!(
            "lwl v0, {word_end}(gp); lwr v0, {at}(gp) | {BYTES} | v0={word:x}
             lwr v0, {at}(gp); lwl v0, {word_end}(gp) | {BYTES} | v0={word:x}
             ldl v0, {long_end}(gp); ldr v0, {at}(gp) | {BYTES} | v0={long:x}
             swl a0, {word_end}(gp); swr a0, {at}(gp) | m0=0 a0={value:x} | m0={stored_word:x}
             sdl a0, {long_end}(gp); sdr a0, {at}(gp) | m0=0 a0={value:x} | m0={stored_long:x}"
        ));
    }
}

#[test]
fn half_of_a_pair_keeps_the_other_bytes() {
    let given = format!("{BYTES} v0=27262524_23222120");
    Rig::ps2().check(&format!(
        "lwl v0, 1(gp)  | {given} | v0=ffffffff_81802120
         lwr v0, 1(gp)  | {given} | v0=27262524_23838281
         lwr v0, 0(gp)  | {given} | v0=ffffffff_83828180
         ldl v0, 2(gp)  | {given} | v0=82818024_23222120
         ldr v0, 6(gp)  | {given} | v0=27262524_23228786
         swl v0, 17(gp) | {given} | m1=1f1e1d1c_1b1a1918_17161514_13122322
         swr v0, 17(gp) | {given} | m1=1f1e1d1c_1b1a1918_17161514_22212010
         sdl v0, 18(gp) | {given} | m1=1f1e1d1c_1b1a1918_17161514_13272625
         sdr v0, 22(gp) | {given} | m1=1f1e1d1c_1b1a1918_21201514_13121110"
    ));
}
