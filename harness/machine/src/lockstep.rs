//! Property tests: the engine, and so Unicorn, computes exactly what the instruction tables say.

use std::collections::BTreeSet;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::isa::word::{IMMEDIATE, RD, RS, RT, SA};
use crate::isa::{Action, Isa, Native, Row};
use crate::{Abi, FaultKind, Machine, Model, Program, Register};

const CODE: u32 = 0x10_0000;
const DATA: u32 = 0x20_0000;
const DATA_SIZE: usize = 0x200;
/// Random programs never write these, so that most accesses and jumps are valid.
const BASE: u8 = 28;
const POINTER: u8 = 25;
const JR_RA: u32 = 0x03e0_0008;

/// Two machines that run the same code: one on the engine, one stepped.
struct Pair([Machine; 2]);

impl Pair {
    fn new(abi: Abi) -> Self {
        let program = Program::from_segments("random", abi, None, Vec::new()).unwrap();
        Self([(); 2].map(|()| Machine::new(&program, Model::Console).unwrap()))
    }

    /// Runs `code` on both from the same random state, and gives whether it ran to its end.
    fn compare(&mut self, rng: &mut ChaCha8Rng, code: &[u32]) -> bool {
        let end = CODE + 4 * code.len() as u32;
        let is_32_bit = self.0[0].program().abi() == Abi::O32;
        let mut registers: Vec<_> = Register::all()
            .map(|register| (register, edgy(rng, is_32_bit)))
            .collect();
        let somewhere = CODE + 4 * rng.random_range(0..code.len() as u32);
        let pointers = [(BASE, DATA), (POINTER, somewhere), (31, end)];
        registers.extend(pointers.map(|(number, address)| (Register::Gpr(number), address.into())));
        let data: [u8; DATA_SIZE] = rng.random();

        self.0[1].start_trace();
        let [fast, slow] = self.0.each_mut().map(|machine| {
            machine.reset();
            machine.set_limit(3000);
            machine
                .write_bytes(CODE, bytemuck::cast_slice(code))
                .unwrap();
            machine.write_bytes(DATA, &data).unwrap();
            registers
                .iter()
                .for_each(|&(register, value)| machine.set_register(register, value));
            machine
                .run(CODE, end)
                .map(|()| machine.steps())
                .map_err(|error| match error {
                    crate::Error::Fault(fault) => (fault.kind, fault.pc),
                    other => panic!("{other}"),
                })
        });
        let listing = || {
            (CODE..end)
                .step_by(4)
                .map(|pc| format!("{pc:x}: {}\n", self.0[0].disassemble(pc)))
                .collect::<String>()
        };
        // The engine notices the limit only at the next loop, by when it may have faulted.
        if let Err((FaultKind::StepLimit { .. }, _)) = slow {
            assert!(fast.is_err(), "{}", listing());
            return false;
        }
        assert_eq!(fast, slow, "{}", listing());
        let [a, b] = &self.0;
        for register in Register::all() {
            assert_eq!(
                a.register(register),
                b.register(register),
                "{register} after\n{}",
                listing()
            );
        }
        assert_eq!(
            a.bytes(DATA, DATA_SIZE).unwrap(),
            b.bytes(DATA, DATA_SIZE).unwrap(),
            "{}",
            listing()
        );
        fast.is_ok()
    }
}

/// Random words mixed with edge values. On the R5900 they are rarely sign-extended.
fn edgy(rng: &mut ChaCha8Rng, is_32_bit: bool) -> u128 {
    let words: [u32; 4] = std::array::from_fn(|_| {
        let any = rng.random();
        *[
            0,
            1,
            31,
            32,
            u32::MAX,
            0x8000_0000,
            0x7fff_ffff,
            any,
            any,
            any,
        ]
        .choose(rng)
        .unwrap()
    });
    if is_32_bit || rng.random_bool(0.3) {
        (words[0] as i32 as u64).into()
    } else {
        bytemuck::cast(words)
    }
}

/// `row` with random operands, on few registers so that neighbours depend on each other.
fn instance(rng: &mut ChaCha8Rng, row: &Row) -> u32 {
    let mut word = row.bits | rng.random::<u32>() & row.operands as u32;
    for field in [RS, RT, RD]
        .into_iter()
        .filter(|&field| row.operands & field == field)
    {
        let register = *[0, 2, 3, 4, 5, 2, 3, 4, 5, 26, 27].choose(rng).unwrap();
        word = word & !(field as u32) | register << (field as u32).trailing_zeros();
    }
    let is_access = matches!(word >> 26, 0x1a | 0x1b | 0x1e | 0x1f | 0x20..);
    if is_access && row.operands & IMMEDIATE == IMMEDIATE && rng.random_bool(0.99) {
        let offset = rng.random_range(0..DATA_SIZE as u32 - 16)
            & if rng.random_bool(0.97) { !7 } else { !0 };
        word = word & !((RS | IMMEDIATE) as u32) | u32::from(BASE) << 21 | offset;
    }
    word
}

/// A branch at index `at` whose target is inside a program of `length` words.
fn branch(rng: &mut ChaCha8Rng, row: &Row, at: usize, length: usize) -> u32 {
    let target = if rng.random_bool(0.85) {
        rng.random_range(at + 1..=length)
    } else {
        rng.random_range(0..length)
    };
    match row.bits {
        0x08 => *[JR_RA, JR_RA, u32::from(POINTER) << 21 | 0x08]
            .choose(rng)
            .unwrap(),
        0x09 => u32::from(POINTER) << 21 | [31, 2, 26].choose(rng).unwrap() << 11 | 0x09,
        0x0800_0000 | 0x0c00_0000 => row.bits | (CODE / 4 + target as u32),
        _ => instance(rng, row) & 0xffff_0000 | target.wrapping_sub(at + 1) as u32 & 0xffff,
    }
}

/// `word` with each mix of register 0 and shared registers, and with a zero or a small constant.
/// Unicorn's translator has shortcuts for these.
fn special_cases(row: &Row, word: u32) -> BTreeSet<u32> {
    let mut words = BTreeSet::from([word]);
    if matches!(row.action, Action::Run(_, Native::Access)) {
        return BTreeSet::from([
            word & !(RT as u32),
            word & !(RT as u32) | u32::from(BASE) << 16,
        ]);
    }
    for field in [RS, RT, RD, SA, IMMEDIATE]
        .into_iter()
        .filter(|&field| row.operands & field == field)
    {
        let mask = field as u32;
        let vary = |word: u32| [0, 2, 3].map(|value| word & !mask | value << mask.trailing_zeros());
        words = words.into_iter().flat_map(vary).collect();
    }
    words
}

fn is_native(row: &&Row) -> bool {
    matches!(row.action, Action::Run(_, native) if !matches!(native, Native::Never))
}

#[test]
fn each_word_that_unicorn_runs_means_the_same() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    for abi in [Abi::Eabi64, Abi::O32] {
        let mut pair = Pair::new(abi);
        for row in Isa::of(abi, Model::Console).rows().filter(is_native) {
            let mut words: Vec<_> = (0..8).map(|_| instance(rng, row)).collect();
            words.extend(special_cases(row, words[0]));
            let finished: usize = words
                .iter()
                .map(|&word| (0..12).filter(|_| pair.compare(rng, &[word])).count())
                .sum();
            assert!(finished > 50, "{:08x} mostly faulted", row.bits);
        }
    }
}

#[test]
fn random_programs_give_the_same_state_steps_and_faults() {
    let rng = &mut ChaCha8Rng::seed_from_u64(2);
    for abi in [Abi::Eabi64, Abi::O32] {
        let all: Vec<_> = Isa::of(abi, Model::Console).rows().collect();
        let native: Vec<_> = all.iter().copied().filter(is_native).collect();
        let branches: Vec<_> = all
            .iter()
            .filter(|row| matches!(row.action, Action::Branch(_)))
            .collect();
        let (jal, jr) = (
            all.iter().find(|row| row.bits == 0x0c00_0000),
            all.iter().find(|row| row.bits == 0x08),
        );
        let (mut pair, mut finished) = (Pair::new(abi), 0);
        for _ in 0..1500 {
            let length = *[8, 30, 100, 400].choose(rng).unwrap();
            let (branching, foreign) = (rng.random_range(0.0..0.3), rng.random_range(0.0..0.5));
            let code: Vec<_> = (0..length)
                .map(|at| {
                    let row = match (rng.random_bool(branching), rng.random_bool(foreign)) {
                        (true, true) => [jal, jr].choose(rng).unwrap().unwrap(),
                        (true, false) => branches.choose(rng).unwrap(),
                        (false, true) => all.choose(rng).unwrap(),
                        (false, false) => native.choose(rng).unwrap(),
                    };
                    if matches!(row.action, Action::Branch(_)) {
                        branch(rng, row, at, length)
                    } else {
                        instance(rng, row)
                    }
                })
                .collect();
            finished += usize::from(pair.compare(rng, &code));
        }
        assert!(finished > 300, "only {finished} programs ran to their end");
    }
}

/// The translator follows calls while it can trust ra, and drops a `lui` that changes nothing.
/// Programs from the whole table seldom repeat a constant or touch ra, so these do little else.
#[test]
fn followed_calls_and_repeated_constants_give_the_same_state() {
    const JAL: u32 = 0x0c00_0000;
    const LENGTH: u32 = 24;
    let rng = &mut ChaCha8Rng::seed_from_u64(4);
    let (mut pair, mut finished) = (Pair::new(Abi::Eabi64), 0);
    for _ in 0..3000 {
        let word = |at: u32| {
            let ahead = rng.random_range(at + 1..=LENGTH);
            let register = *[2, 26, 31].choose(rng).unwrap();
            let (rs, rt, rd) = (register << 21, register << 16, register << 11);
            let slot = u32::from(BASE) << 21 | 31 << 16;
            *[
                /* jal    */ JAL | (CODE / 4 + ahead),
                /* bltzal */ 0x0410_0000 | rs | (ahead - at - 1),
                /* jr     */ JR_RA,
                /* lui    */ 0x3c00_0000 | rt | CODE >> 16,
                /* lui    */ 0x3c00_0000 | rt | CODE >> 16,
                /* ori    */ 0x3400_0000 | rs | rt | (4 * ahead),
                /* addiu  */ 0x2400_0004 | rs | rt,
                /* por    */ 0x7000_04a9 | u32::from(POINTER) << 21 | rd,
                /* sd     */ 0xfc00_0000 | slot,
                /* ld     */ 0xdc00_0000 | slot,
            ]
            .choose(rng)
            .unwrap()
        };
        let code: Vec<_> = (0..LENGTH).map(word).collect();
        finished += usize::from(pair.compare(rng, &code));
    }
    assert!(finished > 300, "only {finished} programs ran to their end");
}

#[test]
fn random_words_never_crash_or_hang_the_host() {
    let rng = &mut ChaCha8Rng::seed_from_u64(3);
    for abi in [Abi::Eabi64, Abi::O32] {
        let mut pair = Pair::new(abi);
        let rows: Vec<_> = Isa::of(abi, Model::Console).rows().collect();
        let mut finished = 0;
        for _ in 0..3000 {
            let code = [(); 4].map(|()| {
                let (row, any) = (rows.choose(rng).unwrap(), rng.random::<u32>());
                if rng.random_bool(0.2) {
                    any
                } else {
                    row.bits | any & row.operands as u32
                }
            });
            finished += usize::from(pair.compare(rng, &code));
        }
        assert!(
            (100..2900).contains(&finished),
            "{finished} programs ran to their end"
        );
    }
}
