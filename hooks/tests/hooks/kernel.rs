//! The PS2's system calls.

use shakedown_hooks::{run_program, serve_kernel};
use shakedown_machine::{Abi, FaultKind, Machine, Ptr, STACK_TOP, args};

use crate::asm::{CODE, DATA, machine, ps2};
use crate::support::{failure, int};

/// `system(a, b, c, number)`, and a thread that stores its argument, sp and gp, and ends itself.
const CALLER: &str = "
    system: or v1, a3, zero; syscall; jr ra; nop
    thread: sw a0, 0(gp); sw sp, 4(gp); addiu v1, zero, 36; syscall; break";

fn kernel() -> Machine {
    let mut machine = ps2(CALLER);
    serve_kernel(&mut machine).unwrap();
    machine.checkpoint();
    machine
}

#[track_caller]
fn system(machine: &mut Machine, number: i32, [a, b, c]: [i32; 3]) -> i32 {
    int(machine, "system", args![a, b, c, number])
}

#[test]
fn a_program_ends_by_exit_by_its_thread_ending_or_by_returning() {
    for (code, status) in [
        (
            "li t0, 0x10000800; sw zero, 16(t0); addiu a0, zero, 3; addiu v1, zero, 4; syscall; break",
            3,
        ),
        ("addiu a0, zero, 3; addiu v1, zero, 35; syscall; break", 0),
        ("jr ra; addiu v0, zero, -1", -1),
    ] {
        assert_eq!(run_program(&mut ps2(code)).unwrap(), status, "{code}");
    }
}

#[test]
fn start_up_places_the_stack_and_the_heap_below_it() {
    let (mut machine, top) = (kernel(), STACK_TOP as i32);
    assert_eq!(system(&mut machine, 60, [0, -1, 0x8000]), top);
    assert_eq!(system(&mut machine, 61, [0x30_0000, -1, 0]), top - 0x8000);
    assert_eq!(system(&mut machine, 60, [0, 0x50_0000, 0x8000]), 0x50_8000);
    system(&mut machine, 61, [0x30_0000, 0x100, 0]);
    assert_eq!(system(&mut machine, 62, [0; 3]), 0x30_0100);
}

#[test]
fn semaphores_count_and_a_wait_that_would_block_is_a_fault() {
    let mut machine = kernel();
    machine.write(Ptr::new(DATA), [0, 9, 1]).unwrap();
    let create = |machine: &mut Machine| system(machine, 64, [DATA as i32, 0, 0]);
    assert_eq!([create(&mut machine), create(&mut machine)], [1, 2]);
    // Wait, poll, signal, poll.
    assert_eq!(
        [68, 69, 66, 69].map(|number| system(&mut machine, number, [2, 0, 0])),
        [2, -1, 2, 2]
    );
    assert!(
        failure(&mut machine, "system", args![2, 0, 0, 68])
            .starts_with("a wait for another thread")
    );
    assert_eq!(
        [65, 66, 68].map(|number| system(&mut machine, number, [1, 0, 0])),
        [1, -1, -1]
    );
    assert_eq!(system(&mut machine, 66, [-5, 0, 0]), -1);

    machine.reset();
    let ids = [(); 256].map(|()| create(&mut machine));
    assert_eq!((ids[1], ids[254], ids[255]), (2, 255, -1));
}

#[test]
fn a_thread_runs_once_on_its_own_stack_and_gp() {
    let (mut machine, own) = (kernel(), DATA + 0x100);
    machine
        .write(Ptr::new(DATA), [0, CODE + 16, 0x40_0000, 0x1000, own])
        .unwrap();
    let id = system(&mut machine, 32, [DATA as i32, 0, 0]);
    assert_eq!(system(&mut machine, 34, [id, 77, 0]), id);
    assert_eq!(
        machine.read(Ptr::<[u32; 2]>::new(own)).unwrap(),
        [77, 0x40_1000]
    );
    assert_eq!(
        [id, 0, -1].map(|id| system(&mut machine, 34, [id, 0, 0])),
        [-1; 3]
    );
}

#[test]
fn code_that_the_guest_writes_runs_after_flush_cache() {
    let mut machine = ps2("
        main: or s0, ra, zero; jal count; nop
            li t0, count; addiu t1, zero, 10; sh t1, 4(t0); addiu v1, zero, 100; syscall
            jal count; nop; jr s0; or v0, s1, zero
        count: jr ra; addiu s1, s1, 1");
    assert_eq!(run_program(&mut machine).unwrap(), 11);
}

#[test]
fn any_other_call_is_a_fault_at_its_instruction() {
    let message = failure(&mut kernel(), "system", args![-1, 0, 0, 119]);
    assert!(
        message.starts_with("system call 119, which nothing serves\n  at system+0x4"),
        "{message}"
    );
    assert!(failure(&mut kernel(), "system", args![-1, 0, 0, 32]).starts_with("read of unmapped"));

    let error = run_program(&mut machine(
        Abi::O32,
        "addiu v0, zero, 4005; addiu v1, zero, 4; syscall",
    ))
    .unwrap_err();
    assert_eq!(
        error.fault_kind(),
        Some(FaultKind::Syscall { number: 4005 })
    );
}

#[test]
fn a_mips32_program_exits_by_linuxs_number() {
    let source = "addiu v0, zero, 4222; syscall; addiu a0, v0, 6; addiu v0, zero, 4246; syscall";
    assert_eq!(run_program(&mut machine(Abi::O32, source)).unwrap(), 7);
}
