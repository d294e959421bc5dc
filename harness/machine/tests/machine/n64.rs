//! The N64's integer instructions, byte order, memory and calling convention.

use bytemuck::{Pod, Zeroable};
use shakedown_machine::{
    Abi, Access, FaultKind, Machine, Model, Program, Ptr, args, declare_fields,
};

use crate::asm::{DATA, machine};
use crate::rig::Rig;

fn check(table: &str) {
    Rig::new(Abi::O32Big, Model::Console).check(table);
}

#[test]
fn loads_and_stores_are_big_endian() {
    let table = "lh v0, 0(gp)  | M | v0=ffffffffffff8011
         lw v0, 4(gp)  | M | v0=44556677
         ld v0, 0(gp)  | M | v0=8011223344556677
         lwl v0, 1(gp) | M v0=-1 | v0=112233ff
         lwr v0, 5(gp) | M v0=0 | v0=4455
         ldl v0, 3(gp); ldr v0, 10(gp) | M | v0=33445566778899aa
         sh a0, 2(gp)  | M a0=1234 | m0=80111234_44556677_8899aabb_ccddeeff
         swl a0, 1(gp) | M a0=a1a2a3a4 | m0=80a1a2a3_44556677_8899aabb_ccddeeff
         swr a0, 5(gp) | M a0=a1a2a3a4 | m0=80112233_a3a46677_8899aabb_ccddeeff
         sdl a0, 7(gp); sdr a0, 14(gp) | M a0=0102030405060708 | m0=80112233_44556601_02030405_060708ff
         lwc1 f1, 4(gp) | M | f1=44556677
         ldc1 f2, 0(gp) | M | f2=44556677 f3=80112233
         sdc1 f2, 8(gp) | M f2=1 f3=2 | m0=80112233_44556677_00000002_00000001";
    check(&table.replace('M', "m0=80112233_44556677_8899aabb_ccddeeff"));
}

#[test]
fn arithmetic_has_64_bits() {
    check(
        "dmult a0, a1  | a0=-2 a1=4000000000000001 | hi=-1 lo=7ffffffffffffffe
         dmultu a0, a0 | a0=-1 | hi=-2 lo=1
         ddiv a0, a1   | a0=-7 a1=2 | hi=-1 lo=-3
         ddiv a0, a1   | a0=8000000000000000 a1=-1 | hi=0 lo=8000000000000000
         ddiv a0, zero | a0=-7 | hi=-7 lo=1
         ddivu a0, zero | a0=7 | hi=7 lo=-1
         sra v0, a0, 4 | a0=1_00000000 | v0=10000000
         srav v0, a0, a1 | a0=8_00000000 a1=24 | v0=ffffffff80000000
         movz v0, a0, zero | | ! unknown instruction",
    );
}

#[test]
fn a_conditional_store_needs_a_linked_load() {
    check(
        "sc v0, 0(gp) | v0=5 | v0=0
         ll v1, 12(gp); sc v0, 12(gp); mfc0 a0, 17 | v0=5 m0=7 | v0=1 v1=7 m0=5 a0=20000",
    );
}

#[test]
fn eret_has_no_delay_slot_and_breaks_the_link() {
    // Status chooses between the two registers that may hold the address.
    for (status, register, after) in [(2, 14, 0), (6, 30, 2)] {
        let source = format!(
            "f: ll v1, 0(gp); li a0, .on; mtc0 a0, {register}; ori a0, zero, {status}; mtc0 a0, 12
             0x42000018; break; .on: sc a0, 0(gp); mfc0 v0, 12; jr ra; addu v0, v0, a0"
        );
        let left = machine(Abi::O32Big, &source).call("f", &[]).unwrap().int();
        assert_eq!(left, after);
    }
    let unprepared = machine(Abi::O32Big, "f: 0x42000018").call("f", &[]);
    assert!(unprepared.unwrap_err().to_string().contains("exception"));
}

#[test]
fn the_high_word_of_a_pair_comes_first() {
    let mut machine = machine(
        Abi::O32Big,
        "high: jr ra; or v0, a2, zero
         stacked: lw v0, 16(sp); jr ra; lw v1, 20(sp)
         outer: ori a0, zero, 1; j hooked; ori a1, zero, 2
         hooked: break",
    );
    let long = 0x1111_2222_3333_4444_i64;
    assert_eq!(
        machine.call("high", args![0, long]).unwrap().int(),
        0x1111_2222
    );
    assert_eq!(
        machine
            .call("stacked", args![0, 0, 0, long])
            .unwrap()
            .long(),
        long
    );
    let double = |machine: &mut Machine| machine.args().long().map(|it| machine.set_result(2 * it));
    machine.hook("hooked", double).unwrap();
    assert_eq!(machine.call("outer", &[]).unwrap().long(), 0x2_0000_0004);
}

#[test]
fn typed_reads_and_writes_take_the_guests_order_or_are_refused() {
    #[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
    #[repr(C)]
    struct Known {
        id: u16,
        tag: [u8; 2],
        next: Ptr<[Known; 2]>,
    }
    declare_fields!(Known { id: u16, tag: [u8; 2], next: Ptr<[Known; 2]> });
    #[derive(Clone, Copy, Debug, Pod, Zeroable)]
    #[repr(C, packed)]
    struct Unknown(u32);

    let mut machine = machine(Abi::O32Big, "nop");
    let known = Known {
        id: 0x0102,
        tag: [3, 4],
        next: Ptr::new(0x0506_0708),
    };
    machine.write(Ptr::new(DATA), [known; 2]).unwrap();
    assert_eq!(
        machine.bytes(DATA + 8, 8).unwrap(),
        [1, 2, 3, 4, 5, 6, 7, 8]
    );
    assert_eq!(machine.read(Ptr::<Known>::new(DATA)).unwrap(), known);
    let halves: [[u16; 2]; 1] = machine.read(Ptr::new(DATA)).unwrap();
    assert_eq!(halves, [[0x0102, 0x0304]]);
    let error = machine.read(Ptr::<[Unknown; 2]>::new(DATA)).unwrap_err();
    assert!(
        error.to_string().contains("Unknown` are not known"),
        "{error}"
    );
}

#[test]
fn code_runs_at_mapped_addresses_and_the_rsp_is_hardware() {
    // jr ra; lw v0, 0(a0)
    let code = [0x03e0_0008_u32, 0x8c82_0000]
        .map(u32::to_be_bytes)
        .concat();
    let segments = vec![(0x7f00_0000, code), (0x8000_0400, vec![0, 0, 0, 9])];
    let program = Program::from_segments("mapped", Abi::O32Big, None, segments).unwrap();
    let mut machine = Machine::new(&program, Model::Console).unwrap();
    let mut load = |address: u32| {
        let returned = machine.call(0x7f00_0000, args![address]);
        (returned.map(|it| it.int())).map_err(|error| error.fault_kind().unwrap())
    };
    assert_eq!(
        (load(0xa000_0400), load(0x7f00_0000)),
        (Ok(9), Ok(0x03e0_0008))
    );
    let access = Access::Read;
    for address in [0, 0x400, 0x7f00_1000] {
        assert_eq!(load(address), Err(FaultKind::Unmapped { access, address }));
    }
    let address = 0xa404_0010;
    assert_eq!(load(address), Err(FaultKind::Hardware { access, address }));
}
