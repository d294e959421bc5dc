//! Code that changes after it has run.

use shakedown_machine::{Abi, Machine, Model, Program, Ptr, args};

use crate::asm::{CODE, assemble, ps2};

/// `one` returns its constant. `patch(address, word, function)` stores, flushes and calls.
const PATCHER: &str = "
    one: jr ra; addiu v0, zero, 1
    caller: or s0, ra, zero; jal one; nop; jr s0; nop
    patch: sw a1, 0(a0); addiu v1, zero, 100; syscall; jr a2; nop";

fn returning(value: i32) -> u32 {
    assemble(Abi::Eabi64, &format!("addiu v0, zero, {value}"))[0]
}

fn patcher() -> Machine {
    let mut machine = ps2(PATCHER);
    machine.services().on_syscall(|_| Ok(()));
    machine
}

fn results(machine: &mut Machine) -> [i32; 2] {
    ["one", "caller"].map(|name| machine.call(name, &[]).unwrap().int())
}

#[test]
fn the_hosts_patch_takes_effect_at_once_and_a_reset_undoes_it() {
    let mut machine = patcher();
    for value in 2..6 {
        assert_eq!(results(&mut machine), [1; 2]);
        machine.write(Ptr::new(CODE + 4), returning(value)).unwrap();
        assert_eq!(results(&mut machine), [value; 2]);
        machine.reset();
    }
}

#[test]
fn the_guests_patch_takes_effect_after_a_system_call_through_any_mirror() {
    let mut machine = patcher();
    for (value, mirror) in (2..).zip([0, 0x2000_0000, 0, 0xa000_0000]) {
        for function in [CODE, CODE + 8] {
            let arguments = args![mirror + CODE + 4, returning(value), function];
            assert_eq!(machine.call("patch", arguments).unwrap().int(), value);
        }
    }
    machine.reset();
    assert_eq!(results(&mut machine), [1; 2]);
}

#[test]
fn patches_are_noticed_on_many_pages_and_outside_ram() {
    let mut machine = patcher();
    let block = machine.alloc_bytes(8).unwrap();
    let functions: Vec<_> = (0..20)
        .map(|page| 0x30_0000 + 0x1000 * page)
        .chain([block])
        .collect();
    for &function in &functions {
        machine
            .write(Ptr::new(function), assemble(Abi::Eabi64, "jr ra")[0])
            .unwrap();
    }
    for value in 0..4 {
        for &function in &functions {
            let arguments = args![function + 4, returning(value), function];
            assert_eq!(machine.call("patch", arguments).unwrap().int(), value);
        }
    }
}

#[test]
fn the_guest_reads_its_own_words_and_not_their_translation() {
    let code = "sq v0, 0(gp); add.s f0, f0, f0; jr ra; lw v0, 0(a0)";
    let mut machine = ps2(code);
    for (address, word) in (CODE..).step_by(4).zip(assemble(Abi::Eabi64, code)) {
        assert_eq!(
            machine.call(CODE, args![address]).unwrap().int() as u32,
            word
        );
    }
}

#[test]
fn a_program_may_have_more_functions_than_the_translation_cache() {
    let mut machine = ps2(&(0..5000)
        .map(|n| format!("jr ra; addiu v0, zero, {n};"))
        .collect::<String>());
    for n in (0..5000).chain(0..100) {
        assert_eq!(machine.call(CODE + 8 * n, &[]).unwrap().int() as u32, n);
    }
}

#[test]
fn one_call_may_run_more_code_than_unicorn_has_room_for() {
    const LOADS: usize = 300_000;
    let words = |source| assemble(Abi::Eabi64, source);
    let body = words("lw v1, 0(a0); addu v0, v0, v1").repeat(LOADS);
    let code = bytemuck::cast_slice(&[body, words("jr ra; nop")].concat()).to_vec();
    let program = Program::from_segments("long", Abi::Eabi64, None, vec![(CODE, code)]).unwrap();
    let mut machine = Machine::new(&program, Model::Console).unwrap();
    machine.driver().translate_after(0);
    let three = machine.alloc().unwrap();
    machine.write(three, 3).unwrap();
    let sum = machine.call(CODE, args![three]).unwrap().int();
    assert_eq!(sum as usize, 3 * LOADS);
    assert_eq!(machine.steps() as usize, 2 * LOADS + 2);
}
