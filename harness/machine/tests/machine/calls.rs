//! The three calling conventions, the step count and the step limit.

use shakedown_machine::{
    Abi, Error, FaultKind, Machine, Pause, Ptr, Register, STACK_TOP, Value, args,
};

use crate::asm::{CODE, DATA, machine, ps2};
use crate::hooks::give;

/// Argument types, as int, float, long long and double, and where GCC 12 reads them from: a
/// register, a pair of them, or an offset from sp.
const LAYOUTS: [(Abi, &str, &str); 8] = [
    (Abi::Eabi64, "fdif", "f12 a0 a1 f13"),
    (Abi::N32, "fdif", "f12 a1 a2 f15"),
    (Abi::O32, "fdif", "f12 f14,f15 16 20"),
    (Abi::O32, "fff", "f12 f14 a2"),
    (Abi::O32, "id", "a0 a2,a3"),
    (
        Abi::Eabi64,
        MANY,
        "a0 f12 a1 a2 f13 a3 f14 t0 f15 t1 f16 t2 f17 t3 f18 0 f19 8 16",
    ),
    (
        Abi::N32,
        MANY,
        "a0 f13 a2 a3 f16 t1 f18 t3 0 8 16 24 32 40 48 56 64 72 80",
    ),
    (
        Abi::O32,
        MANY,
        "a0 a1 a2,a3 16 24 28 32 36 40 44 48 52 56 64 72 80 88 92 96",
    ),
];
const MANY: &str = "ifldfififififlfdfif";

fn arguments(types: &str) -> Vec<Value> {
    let value = |(n, kind): (usize, char)| match kind {
        'i' => Value::Int(-1 - n as i32),
        'l' => Value::Long(0x1234_5678_9abc_de00 + n as i64),
        'f' => (0.1 - n as f32).into(),
        _ => (0.1 - n as f64).into(),
    };
    types.char_indices().map(value).collect()
}

fn named(machine: &Machine, name: &str) -> u64 {
    let register = Register::all().find(|register| register.to_string() == name);
    machine.register(register.unwrap()) as u64
}

fn found_at(machine: &Machine, place: &str) -> u64 {
    match (place.parse::<u32>(), place.split_once(',')) {
        (Ok(offset), _) => machine
            .read(Ptr::new(named(machine, "sp") as u32 + offset))
            .unwrap(),
        (_, Some((low, high))) => named(machine, high) << 32 | named(machine, low) & 0xffff_ffff,
        _ => named(machine, place),
    }
}

#[test]
fn arguments_go_where_the_compiler_expects_them() {
    for (abi, types, places) in LAYOUTS {
        let mut machine = machine(abi, "jr ra; nop");
        machine.call(CODE, &arguments(types)).unwrap();
        assert_eq!(places.split(' ').count(), types.len());
        for (argument, place) in arguments(types).into_iter().zip(places.split(' ')) {
            let bits = found_at(&machine, place);
            let found = match argument {
                Value::Int(_) => Value::Int(bits as i32),
                Value::Long(_) => Value::Long(bits as i64),
                Value::Float(_) => Value::Float(bits as u32),
                Value::Double(_) => Value::Double(bits),
                _ => unreachable!(),
            };
            assert_eq!(found, argument, "{abi} {types} at {place}");
        }
        assert_eq!(named(&machine, "sp") % 16, 0);
    }
}

#[test]
fn a_hook_reads_the_same_arguments() {
    for (abi, types, _) in LAYOUTS {
        let mut machine = machine(abi, "break");
        let hook = move |machine: &mut Machine| {
            let mut given = machine.args();
            for argument in arguments(types) {
                let found: Value = match argument {
                    Value::Int(_) => given.int()?.into(),
                    Value::Long(_) => given.long()?.into(),
                    Value::Float(_) => given.float()?.into(),
                    Value::Double(_) => given.double()?.into(),
                    _ => unreachable!(),
                };
                assert_eq!(found, argument, "{abi} {types}");
            }
            machine.set_result(1);
            Ok(())
        };
        machine.hook(CODE, hook).unwrap();
        assert_eq!(machine.call(CODE, &arguments(types)).unwrap().int(), 1);
    }
}

#[test]
fn wide_results_come_from_where_the_compiler_leaves_them() {
    for (abi, code) in [
        (Abi::Eabi64, "jr ra; ld v0, 0(gp)"),
        (Abi::N32, "jr ra; ld v0, 0(gp)"),
        (
            Abi::O32,
            "lw v0, 0(gp); lw v1, 4(gp); jr ra; ldc1 f0, 0(gp)",
        ),
    ] {
        let mut machine = machine(abi, code);
        machine.write(Ptr::new(DATA), -0.1_f64).unwrap();
        let returned = machine.call(CODE, &[]).unwrap();
        assert_eq!(
            (returned.double(), returned.long() as u64),
            (-0.1, (-0.1_f64).to_bits())
        );

        for value in [Value::from(-5_i64 << 31), Value::from(0.3)] {
            machine
                .hook(CODE, move |machine| give(machine, value))
                .unwrap();
            let returned = machine.call(CODE, &[]).unwrap();
            assert!([returned.long().into(), returned.double().into()].contains(&value));
        }
    }
}

#[test]
fn a_call_starts_from_clean_registers_and_extends_unsigned_words() {
    let mut machine = ps2("jr ra; nop");
    (0..32).for_each(|n| machine.set_register(Register::Gpr(n), u128::MAX));
    machine.call(CODE, args![0x8000_0000_u32, 0xff_u8]).unwrap();
    let set: Vec<_> = (0..32)
        .map(|n| (n, machine.register(Register::Gpr(n))))
        .filter(|&(_, value)| value != 0)
        .collect();
    assert_eq!(
        set,
        [
            (4, 0xffff_ffff_8000_0000),
            (5, 0xff),
            (28, DATA.into()),
            (29, STACK_TOP.into()),
            (31, 0xffff_ffff_ffff_fff0)
        ]
    );
}

/// Takes three steps for each of a0, and two more.
pub const COUNT_DOWN: &str =
    "spin: addiu a0, a0, -1; bne a0, zero, spin; addiu v0, v0, 1; jr ra; nop";

#[test]
fn a_call_may_use_its_whole_limit_and_no_more() {
    let mut machine = ps2(COUNT_DOWN);
    for turns in [1, 1000, 1_000_000] {
        let steps = 3 * turns as u64 + 2;
        machine.set_limit(steps);
        assert_eq!(machine.call(CODE, args![turns]).unwrap().int(), turns);
        assert_eq!(machine.steps(), steps);
        machine.set_limit(steps - 1);
        let error = machine.call(CODE, args![turns]).unwrap_err();
        assert_eq!(
            error.fault_kind(),
            Some(FaultKind::StepLimit { limit: steps - 1 })
        );
    }
}

#[test]
fn every_kind_of_endless_loop_meets_the_limit() {
    for code in [
        "f: j f; nop",
        "f: jal f; nop",
        "f: beql zero, zero, f; nop",
        "f: bc1f f; nop",
        "f: li t0, f; jr t0; nop",
        "f: li k0, f; jr k0; addiu k1, zero, 0x7fff",
        "f: j f; j f",
        "f: jal hooked; nop; j f; nop",
        "f: li ra, hooked; j hooked; nop",
        "f: syscall; j f; nop",
    ] {
        let mut machine = ps2(&format!("{code}; hooked: break"));
        machine.hook("hooked", |_| Ok(())).unwrap();
        machine.services().on_syscall(|_| Ok(()));
        machine.set_limit(5000);
        let error = machine.call("f", &[]).unwrap_err();
        assert_eq!(
            error.fault_kind(),
            Some(FaultKind::StepLimit { limit: 5000 }),
            "{code}"
        );
        assert!(machine.steps() < 5100, "{code}");
    }
}

#[test]
fn a_poll_can_end_a_call_that_has_no_limit() {
    let mut machine = ps2("f: j f; nop");
    machine.set_limit(u64::MAX);
    machine.driver().on_poll(|| Err(Error::hook("interrupted")));
    assert_eq!(
        machine.call("f", &[]).unwrap_err().to_string(),
        "interrupted"
    );
}

#[test]
fn a_driver_can_serve_a_breakpoint_itself() {
    let mut machine =
        ps2("f: or s0, ra, zero; jal g; addiu a0, a0, 1; jr s0; addiu v0, v0, 100; g: break");
    machine.driver().breakpoint("g").unwrap();
    let mut run = machine.driver().start(CODE, args![4]).unwrap();
    assert_eq!(
        machine.driver().advance(&mut run).unwrap(),
        Pause::Breakpoint(CODE + 20)
    );
    let given = machine.args().int().unwrap();
    machine.set_result(2 * given);
    assert_eq!(machine.driver().advance(&mut run).unwrap(), Pause::Finished);
    assert_eq!(
        (machine.driver().finish(run).int(), machine.steps()),
        (110, 6)
    );
}
