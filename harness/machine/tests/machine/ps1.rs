//! The PS1's CPU, memory and calling convention.

use shakedown_machine::{Abi, Access, FaultKind, Machine, Model, Program, Ptr, args};

use crate::asm::machine;
use crate::rig::Rig;

fn check(table: &str) {
    Rig::new(Abi::O32Soft, Model::Console).check(table);
}

#[test]
fn a_load_arrives_one_instruction_late() {
    check(
        "lw v0, 0(gp); or v1, v0, zero              | v0=1 m0=2 | v0=2 v1=1
         lw v0, 0(gp); nop; or v1, v0, zero         | v0=1 m0=2 | v0=2 v1=2
         lbu v0, 0(gp); sw v0, 16(gp)               | v0=1 m0=2 m1=0 | v0=2 m1=1
         lw v0, 0(gp); addiu v0, v0, 4              | v0=1 m0=2 | v0=5
         lw v0, 0(gp); ori v0, zero, 1              | v0=1 m0=2 | v0=1
         lw v0, 0(gp); lw v0, 16(gp); or v1, v0, v0 | v0=1 m0=2 m1=3 | v0=3 v1=1
         lw v0, 0(gp); lw v1, 0(v0)                 | v0=200010 m0=2 m1=3 | v0=2 v1=3
         lw v0, 0(gp); bne v0, zero, .on; nop; ori v1, zero, 7; .on: | v0=0 m0=2 | v0=2 v1=7
         j .on; lw v0, 0(gp); nop; .on: or v1, v0, v0 | v0=1 m0=2 | v0=2 v1=1
         mfc2 v0, 6; or v1, v0, v0                  | v0=1 gte6=2 | v0=2 v1=1
         mflo v0; or v1, v0, v0                     | lo=2 | v0=2 v1=2",
    );
}

#[test]
fn the_halves_of_an_unaligned_load_need_no_nop_between() {
    check(
        "lwl v0, 4(gp); lwr v0, 1(gp)                | m0=5544332211 | v0=55443322
         lwl v0, 4(gp); lwr v0, 1(gp); or v1, v0, v0 | v0=1 m0=5544332211 | v0=55443322 v1=1
         lwl v0, 4(v0); lwr v0, 1(v0)                | v0=200000 m0=5544332211 | v0=55443322",
    );
}

#[test]
fn dividing_by_zero_does_not_trap() {
    check(
        "div a0, zero  | a0=7  | hi=7 lo=-1
         div a0, zero  | a0=-7 | hi=-7 lo=1
         divu a0, zero | a0=-7 | hi=-7 lo=-1
         div a0, a1    | a0=80000000 a1=-1 | hi=0 lo=80000000",
    );
}

#[test]
fn later_instructions_and_the_kernels_are_faults() {
    check(
        "beql a0, a0, .on; .on: | | ! unknown instruction
         teq a0, a0    | | ! unknown instruction
         lwc1 f0, 0(gp) | | ! unknown instruction
         mfc0 v0, 12   | | v0=40000401
         mtc0 a0, 12   | a0=10000 | ! isolating the cache, which is not emulated",
    );
}

#[test]
fn floats_travel_in_integer_registers() {
    let mut machine = machine(
        Abi::O32Soft,
        "second: jr ra; or v0, a1, zero
         double: or v0, a2, zero; jr ra; or v1, a3, zero",
    );
    let returned = machine.call("second", args![1.5_f32, 2.5_f32]).unwrap();
    assert_eq!(returned.float(), 2.5);
    let returned = machine.call("double", args![1.5_f32, 0.1_f64]).unwrap();
    assert_eq!(returned.double(), 0.1);
}

/// Calls a function that loads from each address in turn, until both tiers have seen it.
fn loads(address: u32, reads: [u32; 2]) -> Result<i32, FaultKind> {
    // lw v0, 0(a0); lw v0, 0(a1); nop; jr ra; nop
    let code = [0x8c82_0000_u32, 0x8ca2_0000, 0, 0x03e0_0008, 0].map(u32::to_le_bytes);
    let segments = vec![(address, code.concat())];
    let program = Program::from_segments("load", Abi::O32Soft, None, segments).unwrap();
    let [stepped, translated] = [u32::MAX, 0].map(|jumps| {
        let mut machine = Machine::new(&program, Model::Console).unwrap();
        machine.driver().translate_after(jumps);
        machine.write(Ptr::new(0x8010_0000), 5).unwrap();
        let returned = machine.call(address, args![reads[0], reads[1]]);
        (returned.map(|it| it.int())).map_err(|error| error.fault_kind().unwrap())
    });
    assert_eq!(stepped, translated);
    stepped
}

#[test]
fn two_megabytes_repeat_unless_the_program_needs_eight() {
    for mirror in [0x0010_0000, 0xa010_0000, 0x8070_0000] {
        assert_eq!(loads(0x8001_0000, [mirror; 2]), Ok(5));
    }
    assert_eq!(loads(0x8040_0000, [0x8070_0000; 2]), Ok(0));
}

#[test]
fn the_scratchpad_ends_after_a_kilobyte_and_null_is_a_fault() {
    let (access, after_scratchpad) = (Access::Read, |it| loads(0x8001_0000, [0x1f80_0000, it]));
    assert_eq!(after_scratchpad(0x1f80_03fc), Ok(0));
    for address in [0x1f80_0400, 4, 0x8000_0100, 0x8080_0000] {
        assert_eq!(
            after_scratchpad(address),
            Err(FaultKind::Unmapped { access, address })
        );
    }
    let address = 0x1f80_1814;
    assert_eq!(
        after_scratchpad(address),
        Err(FaultKind::Hardware { access, address })
    );
}
