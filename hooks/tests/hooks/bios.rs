//! The PS1's BIOS, with the quirks that its specification lists.

use shakedown_hooks::Startup;
use shakedown_machine::{Abi, Machine, Ptr, args};

use crate::asm::{self, DATA};
use crate::support::{failure, int};

/// `a` takes the number of a function of table A as its fourth argument.
fn ps1() -> Machine {
    let source = "a: addiu t2, zero, 0xa0; jr t2; or t1, a3, zero
                  kernel: syscall; jr ra; nop";
    let mut machine = asm::machine(Abi::O32Soft, source);
    Startup::default().bring_up(&mut machine).unwrap();
    machine
}

#[test]
fn strings_and_memory() {
    const TEXT: &[u8; 12] = b"abc\0ab\xe9z\0...";
    let (first, second) = (DATA as i32, DATA as i32 + 4);
    let mut machine = ps1();
    for (number, [a0, a1, a2], result, after) in [
        (0x15, [second, first, 0], second, b"abc\0ab\xe9zabc\0"),
        (0x16, [second, first, 1], second, b"abc\0ab\xe9za\0.."),
        (0x17, [first, second, 0], 0x63 + 0x17, TEXT),
        (0x17, [0, second, 0], -1, TEXT),
        (0x18, [first, second, 2], 0, TEXT),
        (0x19, [first, 0, 0], 0, TEXT),
        (0x1a, [second, first, 6], second, b"abc\0abc\0\0\0.."),
        (0x1b, [second, 0, 0], 4, TEXT),
        (0x1b, [0, 0, 0], 0, TEXT),
        (0x1e, [first, 0, 0], first + 3, TEXT),
        (0x20, [second, first + 1, 0], second + 1, TEXT),
        (0x20, [first, second + 3, 0], first, TEXT),
        (0x20, [first + 3, first, 0], 0, TEXT),
        (0x21, [second, first, 0], 2, TEXT),
        (0x22, [second, second + 3, 0], 3, TEXT),
        (0x24, [first, first + 1, 0], first + 1, TEXT),
        (0x24, [second, first, 0], 0, TEXT),
        (0x25, [0x61, 0, 0], 0x41, TEXT),
        (0x27, [first, second, 3], first, b"abc\0abcz\0..."),
        (0x28, [first, 2, 0], first, b"\0\0c\0ab\xe9z\0..."),
        (0x2a, [first + 1, first, 3], first + 1, b"aaaaab\xe9z\0..."),
        (0x2b, [first, 0x78, 0], 0, TEXT),
        (0x2c, [first + 1, first, 2], first + 1, b"aabcab\xe9z\0..."),
        (0x2c, [first, first + 1, 2], first, b"bcc\0ab\xe9z\0..."),
        (0x2c, [second, first + 1, 2], second, b"abc\0bc\xe9z\0..."),
        (0x2d, [first, second, 3], -0x7a, TEXT),
        (0x2e, [first, 0x7a, 12], first + 7, TEXT),
    ] {
        machine.write_bytes(DATA, TEXT).unwrap();
        assert_eq!(
            int(&mut machine, "a", args![a0, a1, a2, number]),
            result,
            "{number:x}"
        );
        assert_eq!(machine.bytes(DATA, 12).unwrap(), after, "{number:x}");
    }
}

/// The examples are the specification's.
#[test]
fn strtok_and_strstr_have_their_faults() {
    let mut machine = ps1();
    machine
        .write_bytes(DATA, b",,TEXT,,,END\0,.\0,\0aaab\0")
        .unwrap();
    assert_eq!(
        int(&mut machine, "a", args![DATA + 18, DATA + 19, 0, 0x24]),
        0
    );
    for (list, expected) in [(16, "|TEXT|END"), (13, "||TEXT|||END")] {
        let sources = [DATA].into_iter().chain([0; 8]);
        let tokens = sources.map_while(|source| {
            let token = int(&mut machine, "a", args![source, DATA + list, 0, 0x23]) as u32;
            (token != 0).then(|| machine.c_string(token).unwrap().to_vec())
        });
        assert_eq!(Vec::from_iter(tokens).join(&b'|'), expected.as_bytes());
    }
    assert_eq!(machine.c_string(DATA).unwrap(), b",,TEXT,,,END");
    machine.write_bytes(DATA, &[b'x'; 256]).unwrap();
    assert!(failure(&mut machine, "a", args![DATA, DATA, 0, 0x23]).contains("strtok"));
}

#[test]
fn numbers_are_read_with_its_own_prefixes() {
    let (mut machine, end) = (ps1(), DATA + 32);
    for (number, text, base, value, length) in [
        (0x0d, " \t-12z", 10, -12, 5),
        (0x0d, "+1", 10, 0, 0),
        (0x0d, "0b11", 16, 3, 4),
        (0x0d, "o55", 36, 0o55, 3),
        (0x0d, "0XfF", 0, 255, 4),
        (0x0d, "019", 0, 19, 3),
        (0x0c, "-1", 10, 0, 0),
        (0x10, "-017", 0, -15, 0),
    ] {
        machine
            .write_bytes(DATA, &[text.as_bytes(), &[0]].concat())
            .unwrap();
        machine.write(Ptr::new(end), DATA).unwrap();
        assert_eq!(
            int(&mut machine, "a", args![DATA, end, base, number]),
            value,
            "{text}"
        );
        assert_eq!(
            machine.read(Ptr::<u32>::new(end)).unwrap(),
            DATA + length,
            "{text}"
        );
    }
    let digits = [b'z', b'-'].map(|it| int(&mut machine, "a", args![it, 0, 0, 0x0a]));
    assert_eq!(digits, [35, 9_999_999]);
}

/// It is the generator that the C standard gives as an example.
#[test]
fn rand_has_fifteen_bits() {
    let mut machine = ps1();
    int(&mut machine, "a", args![1, 0, 0, 0x30]);
    let drawn = [(); 3].map(|()| int(&mut machine, "a", args![0, 0, 0, 0x2f]));
    assert_eq!(drawn, [16838, 5758, 10113]);
}

#[test]
fn critical_sections_nest_and_other_calls_are_named() {
    let mut machine = ps1();
    let results = [1, 1, 2, 1].map(|number| int(&mut machine, "kernel", args![number]));
    assert_eq!(results, [1, 0, 0, 1]);
    let message = failure(&mut machine, "a", args![0, 0, 0, 0x3f]);
    assert!(message.contains("BIOS function A(0x3f)"), "{message}");
}
