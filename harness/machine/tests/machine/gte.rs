//! The PS1's geometry engine: cases worked out from its specification, and JaCzekanski/ps1-tests.

use shakedown_machine::{Abi, Model, Ptr};

use crate::asm::{DATA, machine};
use crate::rig::Rig;

fn check(table: &str) {
    let unit = |first| {
        format!(
            "gte{first}=1000 gte{}=1000 gte{}=1000",
            first + 2,
            first + 4
        )
    };
    // The rotation, light and colour matrices start as the identity.
    let given = format!("| {} {} {} ", unit(32), unit(40), unit(48));
    let cases = table
        .lines()
        .map(|line| line.replacen('|', &given, 1) + "\n");
    Rig::new(Abi::O32Soft, Model::Console).check(&cases.collect::<String>());
}

#[test]
fn registers_narrow_queue_and_count() {
    check(
        "mtc2 a0, 1    | a0=12348000 | gte1=ffff8000
         mtc2 a0, 16   | a0=12348000 | gte16=8000
         mtc2 a0, 15   | a0=3 gte13=1 gte14=2 | gte12=1 gte13=2 gte14=3 gte15=3
         mtc2 a0, 28   | a0=7c41 | gte9=80 gte10=100 gte11=f80 gte28=7c41 gte29=7c41
         lwc2 30, 0(gp) | m0=fff00000 | gte30=fff00000 gte31=c
         swc2 6, 0(gp) | m0=0 gte6=12345678 | m0=12345678
         ctc2 a0, 31   | a0=2fff | gte63=80002000",
    );
}

/// H is 0x100 and the vertex is (0x40, -0x20, 0x200), so the perspective halves it.
#[test]
fn projection_divides_and_flags_what_is_too_near() {
    check(
        "0x4a080001 | gte0=ffe00040 gte1=200 gte58=100 | gte9=40 gte10=ffffffe0 gte11=200 gte14=fff00020 gte15=fff00020 gte19=200 gte25=40 gte26=ffffffe0 gte27=200 gte28=1000 gte29=1000
         0x4a080001 | gte1=10 gte58=100 | gte11=10 gte19=10 gte27=10 gte63=80020000
         0x4a000006 | gte13=4 gte14=30000 | gte24=c
         0x4a00002d | gte17=1 gte18=2 gte19=3 gte61=800 | gte7=3 gte24=3000",
    );
}

#[test]
fn vectors_multiply_and_saturate() {
    check(
        "0x4a080012 | gte0=20001 gte1=3 gte37=10 | gte9=11 gte10=2 gte11=3 gte25=11 gte26=2 gte27=3
         0x4a080412 | gte0=ffff | gte25=ffffffff gte63=81000000
         0x4a080012 | gte0=1 gte37=7fffffff | gte9=ffff8000 gte25=80000000 gte63=c1000000
         0x4a000028 | gte9=3 | gte9=9 gte25=9
         0x4a08000c | gte9=1 | gte9=0 gte10=1 gte11=ffffffff gte26=1 gte27=ffffffff",
    );
}

#[test]
fn lights_and_fog_queue_a_colour() {
    check(
        "0x4a08001e | gte0=70 gte6=2a000000 | gte9=70 gte25=70 gte22=2a000007
         0x4a08001b | gte0=70 gte6=80 | gte9=38 gte25=38 gte22=3
         0x4a080010 | gte6=2 gte8=800 gte53=60 | gte9=40 gte25=40 gte22=4
         0x4a00003d | gte8=1000 gte9=1 | gte9=1000 gte25=1000 gte22=ff gte28=1f gte29=1f gte63=200000",
    );
}

/// Each case's 64 inputs, its command and its 64 outputs.
fn recorded_cases() -> Vec<Vec<u32>> {
    let root = std::path::PathBuf::from(std::env::var_os("PS1_TESTS").unwrap());
    let text = std::fs::read_to_string(root.join("gte/test-all/tests.c")).unwrap();
    let numbers = |case: &str| {
        let hex = case
            .split(".input")
            .nth(1)
            .unwrap()
            .split("0x")
            .skip(1)
            .take(129);
        Vec::from_iter(hex.map(|rest| u32::from_str_radix(&rest[..8], 16).unwrap()))
    };
    text.split(".name =").skip(1).map(numbers).collect()
}

#[test]
#[cfg_attr(not(ps1_tests), ignore = "needs PS1_TESTS")]
fn every_register_is_as_the_console_left_it() {
    let name = |at: u32| (if at < 32 { 'm' } else { 'c' }, at % 32, 4 * at);
    let each =
        |text: fn((char, u32, u32)) -> String| (0..64).map(name).map(text).collect::<String>();
    let write = each(|(kind, at, offset)| format!("lw v0, {offset}(gp); nop; {kind}tc2 v0, {at};"));
    let read = each(|(kind, at, offset)| format!("{kind}fc2 v0, {at}; nop; sw v0, {offset}(gp);"));
    let cases = recorded_cases();
    assert_eq!(cases.len(), 1150);
    for jumps in [u32::MAX, 0] {
        let mut machine = machine(
            Abi::O32Soft,
            &format!("run: {write} command: nop; {read} jr ra; nop"),
        );
        machine.driver().translate_after(jumps);
        for (number, case) in (1..).zip(&cases) {
            let command = if case[64] == u32::MAX {
                0
            } else {
                0x4a00_0000 | case[64]
            };
            machine
                .write(machine.global("command").unwrap(), command)
                .unwrap();
            machine
                .write_bytes(DATA, bytemuck::cast_slice(&case[..64]))
                .unwrap();
            machine.call("run", &[]).unwrap();
            let registers: [u32; 64] = machine.read(Ptr::new(DATA)).unwrap();
            for (at, (ours, theirs)) in registers.iter().zip(&case[65..]).enumerate() {
                assert_eq!(ours, theirs, "test {number}, {command:08x}, register {at}");
            }
        }
    }
}
