//! Functions replaced by Rust.

use shakedown_machine::{Error, FaultKind, Machine, Ptr, Register, Result, Value, args};

use crate::asm::{DATA, ps2};

/// `outer(n)` keeps n on the stack and in s0, and returns their sum plus `inner(n)`, which is 1.
pub const NESTED: &str = "
    outer: addiu sp, sp, -16; sd ra, 0(sp); sw a0, 8(sp)
        jal inner; or s0, a0, zero
        lw v1, 8(sp); ld ra, 0(sp); addu v0, v0, v1; addu v0, v0, s0; jr ra; addiu sp, sp, 16
    inner: jr ra; addiu v0, zero, 1
    tail: j inner; nop
    indirect: li t9, inner; jr t9; nop
    spin: addiu a0, a0, -1; bne a0, zero, spin; nop; jr ra; nop";

/// Ends a hook with a result.
pub fn give(machine: &mut Machine, value: impl Into<Value>) -> Result<()> {
    machine.set_result(value);
    Ok(())
}

pub fn returning(value: i32) -> impl Fn(&mut Machine) -> Result<()> {
    move |machine| give(machine, value)
}

fn results(machine: &mut Machine) -> [i32; 4] {
    ["outer", "inner", "tail", "indirect"].map(|name| machine.call(name, args![0]).unwrap().int())
}

#[test]
fn a_hook_comes_and_goes_however_its_function_is_reached() {
    let mut machine = ps2(NESTED);
    for value in [7, 8] {
        assert_eq!(results(&mut machine), [1; 4]);
        machine.hook("inner", returning(0)).unwrap();
        machine.hook("inner", returning(value)).unwrap();
        machine.reset();
        assert_eq!(results(&mut machine), [value; 4]);
        machine.driver().unhook("inner").unwrap();
    }
}

#[test]
fn a_hook_may_hook_code_that_is_about_to_run_again() {
    let mut machine = ps2(
        "f: or s0, ra, zero; jal g; nop; jal install; nop; j g; or ra, s0, zero
                           g: jr ra; addiu v0, zero, 1; install: break",
    );
    machine
        .hook("install", |machine| machine.hook("g", returning(2)))
        .unwrap();
    assert_eq!(machine.call("f", &[]).unwrap().int(), 2);
}

#[test]
fn a_nested_call_leaves_the_callers_registers_and_stack_alone() {
    let mut machine = ps2(NESTED);
    let recurse = |machine: &mut Machine| {
        let below = match machine.args().int()? {
            0 => 0,
            n => machine.call("outer", args![n - 1])?.int(),
        };
        give(machine, below)
    };
    machine.hook("inner", recurse).unwrap();
    assert_eq!(machine.call("outer", args![10]).unwrap().int(), 110);
    assert_eq!(machine.steps(), 12);

    let error = machine.call("outer", args![1_000_000]).unwrap_err();
    assert_eq!(
        error.fault_kind(),
        Some(FaultKind::NestingLimit { limit: 64 })
    );
    assert_eq!(machine.call("outer", args![3]).unwrap().int(), 12);
}

#[test]
fn a_hook_may_carry_on_after_a_nested_fault() {
    let mut machine = ps2(NESTED);
    let hook = |machine: &mut Machine| {
        let failed = machine.call(0x0400_0000, &[]).is_err();
        give(machine, failed)
    };
    machine.hook("inner", hook).unwrap();
    assert_eq!(machine.call("outer", args![5]).unwrap().int(), 11);
}

#[test]
fn the_work_of_hooks_counts_against_the_limit() {
    let hooks: [fn(&mut Machine) -> Result<()>; 3] = [
        |machine| {
            machine.charge(3000);
            Ok(())
        },
        |machine| (0..2).try_for_each(|_| machine.call("spin", args![500]).map(drop)),
        |machine| {
            let spin = machine.program().address("spin")?;
            machine.set_register(Register::Gpr(4), 1000);
            machine.run(spin, spin + 12)
        },
    ];
    for hook in hooks {
        let mut machine = ps2(&format!(
            "forever: jal inner; addiu s0, s0, 1; j forever; nop; {NESTED}"
        ));
        machine.hook("inner", hook).unwrap();
        machine.set_limit(10_000);
        for _ in 0..2 {
            let error = machine.call("forever", &[]).unwrap_err();
            assert_eq!(
                error.fault_kind(),
                Some(FaultKind::StepLimit { limit: 10_000 })
            );
            assert_eq!(machine.register(Register::Gpr(16)), 4);
        }
    }
}

#[test]
fn a_hooks_error_comes_back_unchanged() {
    let mut machine = ps2(NESTED);
    machine
        .hook("inner", |_| Err(Error::hook(std::fmt::Error)))
        .unwrap();
    let error = machine.call("outer", args![0]).unwrap_err();
    assert!(matches!(error, Error::Hook(cause) if cause.is::<std::fmt::Error>()));
}

#[test]
fn a_bad_pointer_given_to_a_hook_is_the_guests_fault() {
    let mut machine = ps2(NESTED);
    let hook = |machine: &mut Machine| machine.write(machine.args().pointer()?, 1_u32);
    machine.hook("inner", hook).unwrap();
    let message = machine
        .call("outer", args![0x0400_0000])
        .unwrap_err()
        .to_string();
    assert!(
        message.starts_with("write to unmapped address 0x04000000\n  at inner"),
        "{message}"
    );
    assert!(message.ends_with("called from outer+0xc"), "{message}");
    machine.call("outer", args![DATA]).unwrap();
    assert_eq!(machine.read(Ptr::<u32>::new(DATA)).unwrap(), 1);
}

#[test]
fn a_delay_slot_that_begins_a_hooked_function_still_runs() {
    let mut machine = ps2("f: jr ra; g: addiu v0, zero, 1");
    machine.hook("g", returning(2)).unwrap();
    assert_eq!(
        ["f", "g"].map(|name| machine.call(name, &[]).unwrap().int()),
        [1, 2]
    );
}
