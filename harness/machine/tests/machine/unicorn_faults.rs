//! A regression test for each way in which plain Unicorn is wrong, or crashes, on R5900 code.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread;

use shakedown_machine::{FaultKind, Machine, Ptr, Register, args};

use crate::asm::{CODE, DATA, ps2};
use crate::calls::COUNT_DOWN;
use crate::hooks::{NESTED, give, returning};
use crate::rig::Rig;

#[test]
fn words_that_would_run_as_something_else() {
    Rig::ps2().check(
        "# As ext, and as an MSA instruction.
         sq v0, 0(t1)        | t1=200000 v0=[1,2,3,4]     | m0=[1,2,3,4]
         lq v0, 0(t1)        | t1=200000 m0=[1,2,3,4]     | v0=[1,2,3,4]
         # With its operand in fs, and rounded to nearest.
         sqrt.s f2, f1       | f0=9.0 f1=4.0              | f2=2.0
         add.s f2, f0, f1    | f0=1.0 f1=33c00000         | f2=1.0
         cvt.w.s f2, f1      | f1=1.75                    | f2=1
         mul.s f2, f1, f0    | f0=0.5 f1=7f800000         | f2=7f000000
         # As msub, and without their third operand.
         plzcw v0, a0        | a0=0                       | v0=1f_0000001f
         mult v0, a0, a0     | a0=3                       | v0=9 lo=9 hi=0
         madd v0, a0, a0     | a0=3 lo=1 hi=0             | v0=a lo=a
         # As a division by one.
         div a0, zero        | a0=5                       | lo=-1 hi=5
         divu a0, zero       | a0=5                       | lo=-1 hi=5
         # On all 64 bits, or as plain moves.
         sra v0, a0, 4       | a0=f_80000000              | v0=-8000000
         srav v0, a0, a1     | a0=f_00000010 a1=4         | v0=1
         addu v0, a0, zero   | a0=f_80000000              | v0=-80000000
         subu v0, a0, zero   | a0=f_80000000              | v0=-80000000
         addiu v0, a0, 0     | a0=f_80000000              | v0=-80000000
         srl v0, a0, 0       | a0=f_80000000              | v0=-80000000",
    );
}

#[test]
fn an_access_to_a_new_page_in_a_delay_slot_does_not_run_the_target_twice() {
    for access in [
        "lw t0, 0(a0)",
        "sw t0, 0(a0)",
        "lq t0, 0(a0)",
        "swc1 f0, 0(a0)",
    ] {
        for branch in ["bne a1, zero,", "bnel a1, zero,", "j"] {
            let mut machine = ps2(&format!(
                ".top: beq a1, zero, .end; addiu a0, a0, 4096; {branch} .count; {access}
                 .count: addiu v0, v0, 1; j .top; addiu a1, a1, -1
                 .end: jr ra; nop"
            ));
            assert_eq!(
                machine.call(CODE, args![DATA, 4000]).unwrap().int(),
                4000,
                "{branch} {access}"
            );
        }
    }
}

#[test]
fn a_fault_in_a_delay_slot_does_not_spoil_the_next_call() {
    for slot in ["lw v0, 0(a0)", "sd v0, 0(a0)", "lq v0, 0(a0)", "tne a0, gp"] {
        let mut machine = ps2(&format!(
            "beq a1, zero, .on; {slot}; .on: jr ra; addiu v0, zero, 7"
        ));
        for is_taken in [true, false, true] {
            machine
                .call(CODE, args![0x0400_0000, !is_taken])
                .unwrap_err();
            assert_eq!(machine.call(CODE, args![DATA]).unwrap().int(), 7);
        }
    }
}

#[test]
fn long_stretches_without_a_branch_do_not_crash_the_translator() {
    for word in [
        "nop",
        "addu v1, v1, a0",
        "subu v1, v1, a0",
        "sra v1, v1, 1",
        "mult v1, a0, a0",
        "lw v1, 0(gp)",
        "sw v1, 0(gp)",
        "movn v1, a0, a1",
        "slt v1, a0, a1",
        "add.s f0, f0, f0",
    ] {
        // 1,024 nops in a row would count as empty memory.
        let half = format!("{word};").repeat(1000);
        let mut machine = ps2(&format!("{half} ori v0, zero, 1; {half} jr ra; nop"));
        machine.call(CODE, &[]).unwrap();
        assert_eq!(machine.steps(), 2003, "{word}");
    }
}

#[test]
fn a_call_into_zeroed_memory_faults_at_once() {
    let mut machine = ps2("f: jr ra; nop");
    // The second is below code that would return as if all were well.
    for address in [0x01f8_0000, CODE - 0x8000] {
        let error = machine.call(address, &[]).unwrap_err().to_string();
        assert!(error.starts_with("no code here"), "{error}");
        assert!(error.contains(&format!("at {address:#010x}")), "{error}");
    }
    machine.call(CODE, &[]).unwrap();
}

#[test]
fn a_patch_or_a_hook_takes_effect_on_code_that_has_run() {
    let mut machine = ps2(NESTED);
    let result = |machine: &mut Machine| machine.call("outer", args![0]).unwrap().int();
    assert_eq!(result(&mut machine), 1);
    machine
        .write(machine.global("inner+4").unwrap(), 2_u16)
        .unwrap();
    assert_eq!(result(&mut machine), 2);
    machine.hook("inner", returning(3)).unwrap();
    assert_eq!(result(&mut machine), 3);
}

#[test]
fn a_limit_holds_on_code_that_first_ran_without_one() {
    let mut machine = ps2(COUNT_DOWN);
    machine.set_limit(u64::MAX);
    machine.call(CODE, args![1000]).unwrap();
    machine.set_limit(100);
    let error = machine.call(CODE, args![1000]).unwrap_err();
    assert_eq!(
        error.fault_kind(),
        Some(FaultKind::StepLimit { limit: 100 })
    );
}

#[test]
fn a_call_without_a_limit_may_nest_in_one_that_has_one() {
    let mut machine = ps2(NESTED);
    machine.set_limit(10_000);
    let hook = |machine: &mut Machine| {
        machine.set_limit(u64::MAX);
        machine.call("spin", args![1000]).map(drop)
    };
    machine.hook("inner", hook).unwrap();
    assert_eq!(machine.call("outer", args![4]).unwrap().int(), 8);
}

#[test]
fn a_hook_can_send_the_guest_elsewhere_and_a_slot_can_hold_a_system_call() {
    let mut machine = ps2(
        "f: or s0, ra, zero; jal g; syscall; break; elsewhere: jr s0; addiu v0, v0, 1; g: break",
    );
    machine.services().on_syscall(returning(10));
    let redirect = |machine: &mut Machine| {
        machine.set_register(Register::RA, (CODE + 16).into());
        Ok(())
    };
    machine.hook("g", redirect).unwrap();
    assert_eq!(machine.call("f", &[]).unwrap().int(), 11);
}

#[test]
fn kernel_addresses_without_sign_extension_and_the_uncached_mirrors() {
    let mut machine = ps2("jr ra; lw v0, 0(a0)");
    machine.write(Ptr::new(0x9_0000), 7).unwrap();
    for address in [
        0x8009_0000_u64,
        0xffff_ffff_8009_0000,
        0x2009_0000,
        0x3009_0000,
    ] {
        assert_eq!(machine.call(CODE, args![address]).unwrap().int(), 7);
    }
}

#[test]
fn a_panic_in_a_hook_unwinds_and_leaves_the_machine_usable() {
    let mut machine = ps2(NESTED);
    machine
        .hook("inner", |_| std::panic::resume_unwind(Box::new(42)))
        .unwrap();
    // More often than hooks may nest.
    for _ in 0..100 {
        let outcome = catch_unwind(AssertUnwindSafe(|| machine.call("outer", args![0])));
        assert_eq!(outcome.unwrap_err().downcast_ref(), Some(&42));
    }
    machine.hook("inner", returning(3)).unwrap();
    assert_eq!(machine.call("outer", args![1]).unwrap().int(), 5);
}

#[test]
fn a_hook_that_removes_itself_lives_until_it_returns() {
    let (mut machine, owned) = (ps2(NESTED), Arc::new(()));
    let witness = Arc::downgrade(&owned);
    let hook = move |machine: &mut Machine| {
        machine.driver().unhook("inner")?;
        give(machine, 6 + Arc::strong_count(&owned) as i32)
    };
    machine.hook("inner", hook).unwrap();
    assert_eq!(
        [(); 2].map(|()| machine.call("outer", args![0]).unwrap().int()),
        [7, 1]
    );
    assert_eq!(witness.strong_count(), 0);
}

#[test]
fn a_machine_moves_between_threads() {
    let mut machine = ps2(COUNT_DOWN);
    for turns in 1..5 {
        let call = || machine.call(CODE, args![turns]).unwrap().int();
        assert_eq!(
            thread::scope(|scope| scope.spawn(call).join().unwrap()),
            turns
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_machine_reserves_far_less_than_a_gigabyte() {
    let reserved_megabytes = || {
        let pages = std::fs::read_to_string("/proc/self/statm").unwrap();
        pages.split(' ').next().unwrap().parse::<i64>().unwrap() / 256
    };
    // So many that what other tests reserve meanwhile does not matter.
    let before = reserved_megabytes();
    let machines: Vec<_> = (0..32).map(|_| ps2("nop")).collect();
    let each = (reserved_megabytes() - before) / machines.len() as i64;
    assert!(each < 512, "{each} MB");
}
