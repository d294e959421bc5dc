//! What would give a wrong result without a word, if it were not a fault.

use shakedown_machine::{Abi, Error, FaultKind, Machine, Register, Value, args};

use crate::asm::{CODE, assemble, machine, ps2};

/// The outcome of `work`, which must be the same translated and stepped.
fn in_both_tiers<T: PartialEq + std::fmt::Debug>(
    code: &str,
    work: impl Fn(&mut Machine) -> Result<T, Error>,
) -> Result<T, String> {
    let [translated, stepped] = [0, u32::MAX].map(|jumps| {
        let mut machine = ps2(code);
        machine.driver().translate_after(jumps);
        work(&mut machine).map_err(|error| error.to_string())
    });
    assert_eq!(translated, stepped);
    stepped
}

#[test]
fn a_game_has_nothing_at_a_null_pointer() {
    let code = "f: sw a1, 0x40(a0); jr ra; lw v0, 0x40(a0)";
    let store = |at: u32| in_both_tiers(code, |m| Ok(m.call("f", args![at, 7])?.int()));
    assert!(store(0).unwrap_err().contains("as from a null pointer"));
    assert!(
        store(0x2007_ff00)
            .unwrap_err()
            .starts_with("write to unmapped")
    );
    assert_eq!([store(0x8_0000), store(0x8000_0000)], [Ok(7), Ok(7)]);
    assert!(ps2(code).bytes(0x40, 4).is_err());
}

#[test]
fn flat_memory_lets_through_what_scripts_expect() {
    let code = "f: sw a1, 0xffe(a0); lw v0, 0xffe(a0); jr ra; add v0, v0, a1";
    let result = in_both_tiers(code, |m| {
        m.driver().use_flat_memory();
        Ok(m.call("f", args![0, i32::MAX])?.int())
    });
    assert_eq!(result, Ok(-2));
}

#[test]
fn a_stack_that_reaches_the_program_overflows() {
    for frame in [
        "addiu sp, sp, -16384",
        "daddiu sp, sp, -32768",
        "subu sp, sp, a1",
    ] {
        let code =
            format!("f: {frame}; addiu a0, a0, -1; bne a0, zero, f; sw a0, 0(sp); jr ra; nop");
        let descend =
            |depth: i32| in_both_tiers(&code, |m| m.call("f", args![depth, 0x4000]).map(drop));
        assert_eq!(descend(900), Ok(()));
        assert!(descend(2000).unwrap_err().starts_with("stack overflow"));
    }
    // A stack of the guest's own may lie anywhere.
    let own = "f: lui sp, 0x9; addiu sp, sp, -16; jr ra; sw ra, 0(sp)";
    assert_eq!(in_both_tiers(own, |m| m.call("f", &[]).map(drop)), Ok(()));
}

#[test]
fn q_cannot_be_read_while_another_value_is_on_its_way() {
    let read = |operation: &str, between: &str| {
        let code = format!(
            "f: lui t0, 0x4080; qmtc2 t0, vf1; {operation} Q, vf0w, vf1x; {between}
             vmulq.w vf2, vf0, Q; jr ra; nop"
        );
        in_both_tiers(&code, |m| {
            m.call("f", &[])
                .map(|_| (m.register(Register::Vf(2)) >> 96) as u32)
        })
    };
    let error = read("vdiv", &"nop;".repeat(5)).unwrap_err();
    assert!(
        error.starts_with("read of Q")
            && error.contains("vmulq")
            && error.contains("from f+0x8: vdiv"),
        "{error}"
    );
    assert_eq!(read("vdiv", &"nop;".repeat(6)), Ok(0.25_f32.to_bits()));
    assert_eq!(read("vdiv", "vwaitq"), Ok(0.25_f32.to_bits()));
    assert!(read("vrsqrt", &"nop;".repeat(11)).is_err());
    assert_eq!(read("vrsqrt", &"nop;".repeat(12)), Ok(0.5_f32.to_bits()));
    // The old value is the same, so it does not matter which is seen.
    assert!(read("vdiv", "vdiv Q, vf0w, vf1x").is_ok());
}

#[test]
fn flags_cannot_be_read_while_others_are_on_their_way() {
    let read = |between: &str| {
        let code = format!("f: vsub.w vf1, vf1, vf0; {between}; jr ra; cfc2 v0, vi17");
        in_both_tiers(&code, |m| Ok(m.call("f", &[])?.int()))
    };
    assert!(
        read("nop")
            .unwrap_err()
            .starts_with("read of VU0's MAC flags")
    );
    assert!(read("vadd.w vf2, vf1, vf1").is_err());
    assert_eq!(read("nop; nop"), Ok(0x10));
}

#[test]
fn code_that_the_guest_writes_runs_at_once() {
    let code = "f: sw a0, 12(a1); beq zero, zero, .on; sw a0, 16(a1); .on: addiu v0, zero, 1; addiu v0, v0, 1; jr ra; nop";
    let add = assemble(Abi::Eabi64, "addiu v0, v0, 10")[0];
    assert_eq!(
        in_both_tiers(code, |m| Ok(m.call("f", args![add, CODE])?.int())),
        Ok(20)
    );
}

#[test]
fn any_register_and_128_bits_can_be_passed() {
    let vector = 0x0123_4567_89ab_cdef_0011_2233_4455_6677_u128;
    let mut m = ps2("own: jr ra; por v0, s3, zero; second: jr ra; por v0, a1, zero");
    assert_eq!(
        m.call("own", &[Value::In(Register::Gpr(19), vector)])
            .unwrap()
            .quad(),
        vector
    );
    assert_eq!(m.call("second", args![1, vector]).unwrap().quad(), vector);

    let mut m = machine(Abi::N32, "f: or v0, a2, zero; jr ra; or v1, a3, zero");
    assert_eq!(m.call("f", args![1, vector]).unwrap().quad(), vector);
    let refused = machine(Abi::O32, "f: jr ra; nop").call("f", args![vector]);
    assert!(matches!(refused, Err(Error::Argument(_))));
}

#[test]
fn a_variadic_call_has_its_floats_in_integer_registers() {
    let mut m = machine(
        Abi::O32,
        "f: or v0, a2, zero; or v1, a3, zero; jr ra; mtc1 a0, f0",
    );
    let returned = m
        .call("f", &[1.5_f32.into(), Value::Ellipsis, 2.5_f32.into()])
        .unwrap();
    assert_eq!(
        (returned.float(), returned.long() as u64),
        (1.5, 2.5_f64.to_bits())
    );
}

#[test]
fn a_limit_stops_both_tiers_at_the_same_step() {
    let outcome = in_both_tiers(
        "f: addiu v0, v0, 1; bne v0, zero, f; addiu v1, v1, 1",
        |m| {
            m.set_limit(100_000);
            let kind = m.call("f", &[]).unwrap_err().fault_kind();
            Ok((
                kind,
                m.steps(),
                m.register(Register::Gpr(2)),
                m.register(Register::V1),
            ))
        },
    );
    assert_eq!(
        outcome,
        Ok((
            Some(FaultKind::StepLimit { limit: 100_000 }),
            100_001,
            33_334,
            33_333
        ))
    );
}
