//! What a fault tells the user.

use shakedown_fixtures::IMPORTS;
use shakedown_machine::{
    Abi, Access, Error, Fault, FaultKind, Machine, Model, Program, Ptr, Register, Result, Returned,
    args,
};

use crate::asm::{CODE, DATA, assemble, machine, opcodes, ps2};

const THREE_DEEP: &str = "
    main: addiu sp, sp, -32; sq ra, 16(sp); jal update; nop; lq ra, 16(sp); jr ra; addiu sp, sp, 32
    update: addiu sp, sp, -16; sd ra, 0(sp); nop; jal load; nop; ld ra, 0(sp); jr ra; addiu sp, sp, 16
    load: addiu v1, zero, 5; lw v0, 4(a0); jr ra; addiu v1, zero, 6";

fn fault(outcome: Result<Returned>) -> Fault {
    match outcome {
        Err(Error::Fault(fault)) => *fault,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_wild_pointer_is_reported_in_full_and_the_machine_goes_on() {
    let mut machine = ps2(THREE_DEEP);
    machine.write(Ptr::new(DATA + 4), 7).unwrap();
    for _ in 0..2 {
        let fault = fault(machine.call("main", args![0x0400_0000]));
        assert_eq!(
            fault.to_string(),
            "read of unmapped address 0x04000004
  at load+0x4 (0x00100040): 8c820004  lw $v0, 0x4($a0)
  called from update+0xc
  called from main+0x8"
        );
        // All before the instruction has run, and nothing after it.
        assert_eq!(machine.register(Register::V1), 5);
        assert_eq!(machine.call("main", args![DATA]).unwrap().int(), 7);
        machine.tracing().start();
    }
}

#[test]
fn a_stripped_program_still_has_a_call_stack() {
    let code = bytemuck::cast_slice(&assemble(Abi::Eabi64, THREE_DEEP)).to_vec();
    let program =
        Program::from_segments("stripped", Abi::Eabi64, None, vec![(CODE, code)]).unwrap();
    let fault = fault(
        Machine::new(&program, Model::Console)
            .unwrap()
            .call(CODE, args![1]),
    );
    assert_eq!(
        fault.kind,
        FaultKind::Misaligned {
            access: Access::Read,
            address: 5
        }
    );
    assert_eq!(fault.location, "0x0010003c+0x4");
    assert_eq!(fault.callers, ["0x0010001c+0xc", "0x00100008"]);
}

#[test]
fn a_wild_call_names_its_caller() {
    let mut machine = ps2("f: addiu sp, sp, -16; sd ra, 0(sp); jalr ra, a0; nop");
    let access = Access::Execute;
    for (address, kind) in [
        (0, FaultKind::NullCall),
        (
            0x0400_0000,
            FaultKind::Unmapped {
                access,
                address: 0x0400_0000,
            },
        ),
        (
            CODE + 2,
            FaultKind::Misaligned {
                access,
                address: CODE + 2,
            },
        ),
    ] {
        let fault = fault(machine.call("f", args![address]));
        assert_eq!((fault.kind, fault.pc), (kind, address));
        assert_eq!(fault.callers, ["f+0x8"]);
    }
}

#[test]
fn an_unknown_word_stops_only_when_it_is_reached() {
    let mut machine = ps2("f: beql a0, zero, f; 0x0085001c; jr ra; nop; 0xffffffff");
    machine.call("f", args![1]).unwrap();
    assert_eq!(
        fault(machine.call("f", args![0])).to_string(),
        "unknown instruction\n  at f+0x4 (0x00100004): 0085001c  .word 0x0085001c"
    );
}

#[test]
fn what_a_hook_would_get_past_says_which_function_to_hook() {
    for code in [
        "vcallms",
        "li t0, 0x1000a000; sw zero, 0(t0)",
        "syscall",
        "tlbwi",
    ] {
        let mut machine = ps2(&format!("main: j draw; nop; draw: {code}; jr ra; nop"));
        let message = fault(machine.call("main", &[])).to_string();
        assert!(
            message.ends_with("hook draw, or one of its callers, to get past it"),
            "{message}"
        );
        machine.hook("draw", |_| Ok(())).unwrap();
        machine.call("main", &[]).unwrap();
    }
}

#[test]
fn an_import_that_nothing_serves_is_named() {
    let program = Program::from_bytes("libimports.so", IMPORTS).unwrap();
    let mut machine = Machine::new(&program, Model::Console).unwrap();
    let fault = fault(machine.call("call_unserved", args![1]));
    assert_eq!(
        (fault.kind, fault.location.as_str()),
        (FaultKind::UnservedImport, "nobody_serves_this")
    );
    assert!(fault.callers[0].starts_with("call_unserved+"), "{fault}");
    machine
        .hook("nobody_serves_this", crate::hooks::returning(4))
        .unwrap();
    assert_eq!(machine.call("call_unserved", args![1]).unwrap().int(), 5);
}

#[test]
fn endless_recursion_gives_a_short_call_stack() {
    let mut machine = ps2("f: addiu sp, sp, -16; sd ra, 0(sp); jal f; nop");
    machine.set_limit(100_000);
    assert_eq!(fault(machine.call("f", &[])).callers, ["f+0x8"; 16]);
}

#[test]
fn every_instruction_is_known_and_disassembles_under_its_name() {
    let mut wrong = Vec::new();
    for abi in [Abi::Eabi64, Abi::O32] {
        let machine = machine(abi, "nop");
        for opcode in opcodes(abi) {
            let word = opcode.with_operands(CODE, |_| 3);
            let text = machine.code().text(CODE, word);
            if machine.code().usage(0, word).is_none() || !text.starts_with(opcode.name) {
                wrong.push(format!("{abi} {}: {text}", opcode.name));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_disassembly_has_the_right_operands() {
    for (abi, word, text) in [
        (Abi::Eabi64, 0x4602_00c4, "sqrt.s $f3, $f2"),
        (Abi::Eabi64, 0x4600_10e4, "cvt.w.s $f3, $f2"),
        (Abi::Eabi64, 0x0085_1019, "multu $v0, $a0, $a1"),
        (Abi::Eabi64, 0xffff_ffff, "sd $ra, -0x1($ra)"),
        (Abi::Eabi64, 0x0020_0040, ".word 0x00200040"),
        (Abi::O32, 0x7085_1002, "mul $v0, $a0, $a1"),
        (Abi::O32, 0x7c82_3900, "ext $v0, $a0, 4, 8"),
        (Abi::O32, 0x7c82_5904, "ins $v0, $a0, 4, 8"),
        (Abi::O32, 0x4624_133c, "c.lt.d $fcc3, $f2, $f4"),
        (Abi::O32, 0x450d_ffff, "bc1t $fcc3, f"),
        (Abi::O32, 0x4cc4_1038, "nmsub.s $f0, $f6, $f2, $f4"),
    ] {
        assert_eq!(machine(abi, "f: nop").code().text(CODE, word), text);
    }
}
