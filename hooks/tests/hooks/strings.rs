//! The string and memory functions.

use shakedown_machine::{Abi, FaultKind, RAM_SIZE, Register, args};

use crate::asm::DATA;
use crate::support::{failure, int, library};

#[test]
fn each_function_gives_its_result_and_writes_only_its_bytes() {
    let (mut machine, ..) = library(Abi::Eabi64);
    let before = b"abc\0abd\xff\0.......";
    let at = |offset| (DATA + offset) as i32;
    for (name, arguments, result, after) in [
        ("strlen", [at(4), 0, 0], 4, before),
        ("strlen", [at(3), 0, 0], 0, before),
        (
            "strcpy",
            [at(10), at(0), 0],
            at(10),
            b"abc\0abd\xff\0.abc\0..",
        ),
        ("strcat", [at(4), at(1), 0], at(4), b"abc\0abd\xffbc\0....."),
        (
            "memcpy",
            [at(12), at(2), 3],
            at(12),
            b"abc\0abd\xff\0...c\0a.",
        ),
        ("memmove", [at(1), at(0), 3], at(1), b"aabcabd\xff\0......."),
        (
            "memmove",
            [at(0), at(1), 3],
            at(0),
            b"bc\0\0abd\xff\0.......",
        ),
        ("memset", [at(1), 0x178, 2], at(1), b"axx\0abd\xff\0......."),
        ("memcpy", [-1, -1, 0], -1, before),
        ("strcmp", [at(0), at(4), 0], -1, before),
        ("strcmp", [at(7), at(0), 0], 0xff - 0x61, before),
        ("strcmp", [at(3), at(8), 0], 0, before),
        ("strncmp", [at(0), at(4), 2], 0, before),
        ("strncmp", [at(7), at(0), 9], 1, before),
        ("memcmp", [at(3), at(8), 2], 1, before),
        ("memcmp", [at(0), at(7), 2], -1, before),
        ("memcmp", [at(0), at(4), 2], 0, before),
    ] {
        machine.write_bytes(DATA, before).unwrap();
        assert_eq!(
            int(&mut machine, name, &arguments.map(Into::into)),
            result,
            "{name}"
        );
        assert_eq!(machine.bytes(DATA, 16).unwrap(), after, "{name}");
    }
}

#[test]
fn wild_pointers_and_sizes_are_the_guests_faults() {
    let (mut machine, ..) = library(Abi::Eabi64);
    let last = RAM_SIZE - 1;
    machine.write_bytes(last, b"x").unwrap();
    for name in [
        "strlen", "strcpy", "strcat", "memcpy", "memset", "strcmp", "strncmp", "memcmp", "puts",
        "write",
    ] {
        let message = failure(&mut machine, name, args![last, last, -1]);
        assert!(
            message.contains(&format!("unmapped address 0x02000000\n  at {name} ")),
            "{message}"
        );
    }
}

#[test]
fn an_endless_loop_around_a_costly_function_soon_meets_the_limit() {
    let (mut machine, ..) = library(Abi::Eabi64);
    let (size, copy) = (1 << 18, DATA + (1 << 20));
    machine.bytes_mut(DATA, size).unwrap().fill(b'x');
    machine.set_limit(100_000);
    for name in [
        "strcpy", "memcpy", "strlen", "strcmp", "memcmp", "memset", "puts", "write",
    ] {
        let function = machine.program().address(name).unwrap();
        let error = machine
            .call("forever", args![copy, DATA, size as u32, function])
            .unwrap_err();
        assert_eq!(
            error.fault_kind(),
            Some(FaultKind::StepLimit { limit: 100_000 })
        );
        assert!(machine.register(Register::Gpr(16)) < 10, "{name}");
        machine.bytes_mut(copy, size).unwrap().fill(b'x');
    }
}
