//! Seeded random code never crashes or hangs the host, and leaves nothing behind.

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use shakedown_machine::{Abi, Error, Fault, Machine, Register, Value};

use crate::asm::{CODE, DATA, Opcode, assemble, machine, opcodes};
use crate::rig::rng;

const LENGTH: u32 = 48;
const LIMIT: u64 = 2000;

/// Every instruction, as often as it should be drawn: seldom if it tends to fault.
fn pool(abi: Abi) -> Vec<&'static Opcode> {
    let stoppers = "te tn tg tl break syscall eret bc0 vcall ctc1 cfc1";
    let weight = |opcode: &Opcode| match opcode.fields {
        _ if stoppers
            .split(' ')
            .any(|start| opcode.name.starts_with(start)) =>
        {
            1
        }
        "tis" | "dst" => 60,
        _ => 20,
    };
    let copies = |opcode| std::iter::repeat_n(opcode, weight(opcode));
    opcodes(abi).iter().flat_map(copies).collect()
}

/// A word that never leaves the code, and stores only to data.
fn instruction(rng: &mut ChaCha8Rng, pool: &[&Opcode], index: u32) -> u32 {
    let opcode = pool.choose(rng).unwrap();
    let is_indexed = opcode.name.ends_with("xc1");
    opcode.with_operands(CODE + 4 * index, |field| match field {
        'b' | 'j' => {
            CODE + 4
                * (index + rng.random_range(0..12))
                    .saturating_sub(2)
                    .min(LENGTH)
        }
        'i' => 8 * rng.random_range(0..8),
        's' if opcode.name.starts_with('j') => 31,
        's' if opcode.fields == "tis" || is_indexed => 28,
        't' if is_indexed => 0,
        _ => *[0, 2, 3, 4, 5, 26, 27].choose(rng).unwrap(),
    })
}

/// The steps or the fault, every register, and the data at gp.
fn outcome(
    machine: &mut Machine,
    code: &[u32],
    arguments: &[Value],
) -> (Result<u64, Box<Fault>>, Vec<u128>, Vec<u8>) {
    machine.reset();
    machine
        .write_bytes(CODE, bytemuck::cast_slice(code))
        .unwrap();
    let result = match machine.call(CODE, arguments) {
        Ok(_) => Ok(machine.steps()),
        Err(Error::Fault(fault)) => Err(fault),
        Err(other) => panic!("{other}"),
    };
    assert!(machine.steps() <= LIMIT + 1000);
    let registers = Register::all().map(|register| machine.register(register));
    (
        result,
        registers.collect(),
        machine.bytes(DATA, 256).unwrap().to_vec(),
    )
}

fn limited(abi: Abi) -> Machine {
    let mut machine = machine(abi, "nop");
    machine.set_limit(LIMIT);
    machine
}

#[test]
fn random_words_and_wild_pointers() {
    let rng = &mut rng(7);
    for abi in [Abi::Eabi64, Abi::O32] {
        let (mut machine, mut longest) = (limited(abi), 0);
        for round in 0..1500 {
            // Words that are all known get further than the first few.
            let is_wanted = |word: &u32| round % 4 == 0 || machine.code().usage(0, *word).is_some();
            let code: Vec<u32> = std::iter::repeat_with(|| rng.random())
                .filter(is_wanted)
                .take([2, 8, LENGTH as usize][round % 3])
                // j CODE: those that get so far go round again.
                .chain([0x0800_0000 | CODE >> 2, 0])
                .collect();
            let areas = [
                CODE,
                DATA,
                0x01ff_fff0,
                0x7000_3ff0,
                0x1100_4000,
                0xffff_fff0,
                rng.random(),
            ];
            let arguments = [(); 8].map(|()| Value::from(*areas.choose(rng).unwrap()));
            let first = outcome(&mut machine, &code, &arguments);
            longest = longest.max(machine.steps());
            assert_eq!(
                outcome(&mut machine, &code, &arguments).1,
                first.1,
                "{code:x?}"
            );
        }
        assert!(longest >= LIMIT, "no program ran for long");
    }
}

#[test]
fn random_programs_run_the_same_when_traced() {
    let rng = &mut rng(8);
    for abi in [Abi::Eabi64, Abi::O32] {
        let pool = pool(abi);
        let (mut plain, mut traced, mut steps) = (limited(abi), limited(abi), 0);
        for _ in 0..1500 {
            let mut code: Vec<_> = (0..LENGTH).map(|n| instruction(rng, &pool, n)).collect();
            code.extend(assemble(abi, "addiu ra, zero, -16; jr ra; nop"));
            let arguments = [DATA, DATA + 0x40, rng.random(), rng.random()].map(Value::from);
            traced.tracing().start();
            let [fast, slow] =
                [&mut plain, &mut traced].map(|machine| outcome(machine, &code, &arguments));
            // Translated code notices the limit a little later.
            if traced.steps() <= LIMIT {
                assert_eq!(fast, slow, "{code:x?}");
                steps += traced.steps();
            }
        }
        assert!(steps > 25_000, "only {steps} steps were compared");
    }
}
