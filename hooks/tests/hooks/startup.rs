//! Bringing a program up.

use shakedown_hooks::{Runtime, Startup, returning, run_constructors, skip_constructors};
use shakedown_machine::{Abi, Error, Machine, Model, Ptr, Result, args};

use crate::asm::{self, DATA};
use crate::support::int;

const TOTAL: Ptr<i32> = Ptr::new(DATA);

/// A PS2 with an overlay whose one constructor adds the result of `device` to [`TOTAL`].
fn machine(device: &str) -> Machine {
    let source = format!(
        "construct: or s0, ra, zero; jal device; nop
         lw t0, 0(gp); addu t0, t0, v0; jr s0; sw t0, 0(gp)
         flush: addiu v1, zero, 100; syscall; jr ra; nop
         device: {device}"
    );
    let (base, mut overlay) = (0x30_0000, [0; 17]);
    let header = [u32::from_le_bytes(*b"MWo3"), 1, base, 0, 4, 0];
    overlay[..6].copy_from_slice(&header);
    (overlay[6], overlay[7], overlay[16]) = (base + 0x40, base + 0x44, asm::CODE);
    let program = asm::program(Abi::Eabi64, &source)
        .with_overlay_bytes("level", bytemuck::cast_slice(&overlay).to_vec());
    Machine::new(&program.unwrap(), Model::Console).unwrap()
}

const WORKS: &str = "jr ra; addiu v0, zero, 5";

#[test]
fn constructors_run_once_before_the_set_up_and_the_checkpoint() {
    let mut machine = machine(WORKS);
    let seen = Startup::default().bring_up_with(&mut machine, |machine| {
        run_constructors(machine)?;
        let seen = machine.read(TOTAL)?;
        machine.write(TOTAL, 6).map(|()| seen)
    });
    assert_eq!(seen.unwrap(), 5);
    machine.write(TOTAL, 7).unwrap();
    machine.reset();
    assert_eq!(machine.read(TOTAL).unwrap(), 6);
    assert_eq!(int(&mut machine, "flush", &[]), 0);
}

#[test]
fn a_requested_hook_serves_the_constructors_and_outranks_the_set_ups() {
    let mut machine = machine("break");
    let startup = Startup {
        hooks: vec!["device=return:9".parse().unwrap()],
        ..Startup::default()
    };
    (startup.bring_up_with(&mut machine, |machine| returning(machine, "device", 1))).unwrap();
    assert_eq!(machine.read(TOTAL).unwrap(), 9);
    assert_eq!(int(&mut machine, "device", &[]), 9);
}

#[test]
fn a_failed_constructor_is_the_result_unless_the_set_up_deals_with_it() {
    let total_after = |set_up: fn(&mut Machine) -> Result<()>| {
        let mut machine = machine("sw gp, 0(gp); break");
        Startup::default().bring_up_with(&mut machine, set_up)?;
        machine.read(TOTAL)
    };
    let message = total_after(|_| Err(Error::Exit(1)))
        .unwrap_err()
        .to_string();
    assert!(message.ends_with("the program's constructors"), "{message}");
    assert!(total_after(|_| Ok(())).is_err());
    assert_eq!(total_after(skip_constructors).unwrap(), 0);
    let mended = |m: &mut _| returning(m, "device", 3).and_then(|()| run_constructors(m));
    assert_eq!(total_after(mended).unwrap(), 3);
}

#[test]
fn constructors_can_be_skipped() {
    let mut machine = machine(WORKS);
    let startup = Startup {
        skip_constructors: true,
        ..Startup::default()
    };
    startup.bring_up(&mut machine).unwrap();
    assert_eq!(machine.read(TOTAL).unwrap(), 0);
}

#[test]
fn the_runtime_that_serves_the_imports_is_the_machines_only_one() {
    let program = shakedown_machine::Program::from_bytes("lib", shakedown_fixtures::IMPORTS);
    let mut machine = Machine::new(&program.unwrap(), Model::Console).unwrap();
    Startup::default().bring_up(&mut machine).unwrap();
    let runtime = Runtime::new(&mut machine).unwrap();
    runtime.lrand48.seed(&mut machine, 1).unwrap();
    assert_eq!(int(&mut machine, "draw_below", args![1000]), 484);
}
