//! Property tests: translated code does exactly what the stepper does.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::isa::{Action, Native, Row};
use crate::{Abi, Coverage, Effect, Error, FaultKind, Machine, Model, Program, Register};

/// These three count from the start of RAM.
const CODE: u32 = 0x10_0000;
const DATA: u32 = 0x11_0000;
const PROGRAMS: u32 = 0x20_0000;
const DATA_SIZE: usize = 0x200;
/// Random programs never write these, so that most accesses and jumps are valid.
const BASE: u32 = 28;
const POINTER: u32 = 25;
const JAL: u32 = 0x0c00_0000;
const JR_RA: u32 = 0x03e0_0008;
const ABIS: [Abi; 4] = [Abi::Eabi64, Abi::O32, Abi::O32Soft, Abi::O32Big];

/// Machines that run the same code: stepped, translated at once, and translated when warm.
struct Tiers {
    machines: [Machine; 3],
    /// Each program gets new addresses, so that its coverage starts from nothing.
    programs: u32,
}

/// All that can be told about a run.
#[derive(Debug, PartialEq)]
struct Outcome {
    fault: Option<(FaultKind, u32)>,
    steps: u64,
    registers: Vec<(Register, u128)>,
    data: Vec<u8>,
    code: Vec<u8>,
    effects: Vec<Effect>,
    coverage: Coverage,
}

/// A program: a word for each seed, and the indices at which hooks stand.
#[derive(Clone, Debug)]
struct Case {
    state: u64,
    words: Vec<u64>,
    hooks: Vec<prop::sample::Index>,
}

impl Tiers {
    fn new(abi: Abi) -> Self {
        // A PS1 has 8 MB only for a program that needs them.
        let end = if abi == Abi::O32Soft { 3 * CODE } else { CODE };
        let segments = vec![(abi.console().ram().start + end, vec![0])];
        let program = Program::from_segments("random", abi, None, segments).unwrap();
        let machines = [u32::MAX, 0, 3].map(|jumps| {
            let mut machine = Machine::new(&program, Model::Console).unwrap();
            machine.driver().translate_after(jumps);
            machine.set_limit(4000);
            machine.ledger().start();
            machine
        });
        Self {
            machines,
            programs: 0,
        }
    }

    fn rows(&self) -> &'static [Row] {
        &self.machines[0].executor.isa.rows
    }

    fn next_start(&self) -> u32 {
        self.machines[0].platform().ram().start + PROGRAMS + self.programs * 0x700
    }

    /// Runs `code` everywhere from the same random state, and gives whether it ran to its end.
    fn compare(&mut self, rng: &mut ChaCha8Rng, code: &[u32], hooks: &[u32]) -> bool {
        let (start, length) = (self.next_start(), 4 * code.len() as u32);
        self.programs += 1;
        let ram = self.machines[0].platform().ram().start;
        let is_narrow = self.machines[0].platform().register_bytes() == 4;
        let mut registers = Vec::from_iter(Register::all().map(|it| (it, edgy(rng, is_narrow))));
        let somewhere = start + 4 * rng.random_range(0..code.len() as u32);
        // Some programs store into their own code, and the stack is close to its floor.
        let base = if rng.random_bool(0.1) {
            start
        } else {
            ram + DATA
        };
        let pointers = [
            (BASE, base),
            (POINTER, somewhere),
            (29, ram + CODE + 0x4000),
            (31, start + length),
        ];
        registers.extend(pointers.map(|(at, address)| (Register::Gpr(at as u8), address.into())));
        registers.push((Register::Fcr31, rng.random_range(0..4)));
        let data: [u8; DATA_SIZE] = rng.random();

        let [stepped, rest @ ..] = self.machines.each_mut().map(|machine| {
            machine.reset();
            let order = machine.platform().byte_order();
            let bytes = Vec::from_iter(code.iter().flat_map(|&word| order.bytes(word)));
            machine.write_bytes(start, &bytes).unwrap();
            machine.write_bytes(ram + DATA, &data).unwrap();
            for &at in hooks {
                machine.hook(start + 4 * at, scramble).unwrap();
            }
            (registers.iter()).for_each(|&(register, value)| machine.set_register(register, value));
            let fault = machine
                .run(start, start + length)
                .err()
                .map(|error| match error {
                    Error::Fault(fault) => (fault.kind, fault.pc),
                    other => panic!("{other}"),
                });
            let mut effects = Vec::new();
            machine.ledger().take_effects(&mut effects);
            effects.sort_by_key(|effect| format!("{effect:?}"));
            Outcome {
                fault,
                steps: machine.steps(),
                registers: Register::all()
                    .map(|it| (it, machine.register(it)))
                    .collect(),
                data: machine.bytes(ram + DATA, DATA_SIZE).unwrap().into(),
                code: machine.bytes(start, length as usize).unwrap().into(),
                effects,
                coverage: machine.tracing().take_coverage(),
            }
        });
        let listing = || {
            let line =
                |(pc, &word)| format!("{pc:x}: {}\n", self.machines[0].code().text(pc, word));
            (start..).step_by(4).zip(code).map(line).collect::<String>()
        };
        for translated in rest {
            let end = |it: &Outcome| (it.fault, it.steps);
            assert_eq!(end(&translated), end(&stepped), "{}", listing());
            for (ours, theirs) in translated.registers.iter().zip(&stepped.registers) {
                assert_eq!(ours, theirs, "{}", listing());
            }
            assert_eq!(translated.coverage, stepped.coverage, "{}", listing());
            assert!(translated == stepped, "memory differs after\n{}", listing());
        }
        stepped.fault.is_none()
    }
}

/// A hook whose work depends on the registers and the step count that it meets.
fn scramble(machine: &mut Machine) -> crate::Result<()> {
    let mixed = machine.args().int()? as u32 ^ machine.steps() as u32;
    machine.set_result(mixed);
    let data = machine.platform().ram().start + DATA;
    machine.write_bytes(data + mixed % 0x100, &mixed.to_le_bytes())
}

/// Random words mixed with edge values. On the R5900 they are rarely sign-extended.
fn edgy(rng: &mut ChaCha8Rng, is_narrow: bool) -> u128 {
    let words: [u32; 4] = std::array::from_fn(|_| {
        let any = rng.random();
        let edges = [0, 1, 31, 32, u32::MAX, 0x8000_0000, 0x7fff_ffff];
        *edges
            .choose(rng)
            .filter(|_| rng.random_bool(0.7))
            .unwrap_or(&any)
    });
    match is_narrow || rng.random_bool(0.3) {
        true => (words[0] as i32 as u64).into(),
        false => bytemuck::cast(words),
    }
}

fn has_offset(row: &Row) -> bool {
    row.syntax.has_address() && row.syntax.operands & 0xffff == 0xffff
}

/// `row` with random operands, on few registers so that neighbours depend on each other.
fn instance(rng: &mut ChaCha8Rng, row: &Row) -> u32 {
    let mut word = row.bits | rng.random::<u32>() & row.syntax.operands;
    for field in row.syntax.general_fields() {
        let register = *[0, 2, 3, 4, 5, 2, 3, 4, 5, 26, 27].choose(rng).unwrap();
        word = word & !field | register << field.trailing_zeros();
    }
    if has_offset(row) && rng.random_bool(0.99) {
        let alignment = if rng.random_bool(0.97) { !7 } else { !0 };
        word = word & 0xfc1f_0000
            | BASE << 21
            | rng.random_range(0..DATA_SIZE as u32 - 16) & alignment;
    }
    word
}

/// A branch at index `at` whose target is inside a program of `length` words at `start`.
fn branch(rng: &mut ChaCha8Rng, row: &Row, start: u32, at: u32, length: u32) -> u32 {
    let target = match rng.random_bool(0.85) {
        true => rng.random_range(at + 1..=length),
        false => rng.random_range(0..length),
    };
    match row.bits >> 26 {
        0 if row.bits & 1 == 0 => *[JR_RA, JR_RA, POINTER << 21 | 0x08].choose(rng).unwrap(),
        0 => POINTER << 21 | [31, 2, 26].choose(rng).unwrap() << 11 | 0x09,
        2 | 3 => row.bits | (start / 4 + target) & 0x03ff_ffff,
        _ => instance(rng, row) & 0xffff_0000 | target.wrapping_sub(at + 1) & 0xffff,
    }
}

/// `word` with each mix of register 0 and shared registers, and with a zero or a small constant.
/// Unicorn's translator has shortcuts for these.
fn special_cases(row: &Row, word: u32) -> BTreeSet<u32> {
    if has_offset(row) {
        return BTreeSet::from(
            [0, BASE].map(|rt| word & !(31 << 16) | rt << 16 & row.syntax.operands | row.bits),
        );
    }
    let constant = [0xffff, 31 << 6]
        .into_iter()
        .find(|field| row.syntax.operands & field == *field);
    let fields = row.syntax.general_fields().chain(constant);
    fields.fold(BTreeSet::from([word]), |words, field| {
        let vary =
            |word: u32| [0, 2, 3].map(|value| word & !field | value << field.trailing_zeros());
        words.into_iter().flat_map(vary).collect()
    })
}

fn is_native(row: &&Row) -> bool {
    matches!(row.action, Action::Run(_, native) if !matches!(native, Native::Never))
}

/// Compares `cases` programs whose words `word` draws, given the program's start, the index and the
/// length. Gives how many ran to their end.
fn check(
    abi: Abi,
    cases: u32,
    lengths: &[usize],
    word: impl Fn(&mut ChaCha8Rng, &[Row], u64, [u32; 3]) -> u32,
) -> u32 {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 2000,
        ..Config::default()
    };
    let words = prop::sample::select(lengths.to_vec())
        .prop_flat_map(|most| prop::collection::vec(any::<u64>().no_shrink(), 1..=most));
    let parts = (
        any::<u64>().no_shrink(),
        words,
        prop::collection::vec(any::<prop::sample::Index>(), 0..3),
    );
    let (tiers, finished) = (
        std::cell::RefCell::new(Tiers::new(abi)),
        std::cell::Cell::new(0),
    );
    let outcome = TestRunner::new(config).run(
        &parts.prop_map(|(state, words, hooks)| Case {
            state,
            words,
            hooks,
        }),
        |case| {
            let tiers = &mut *tiers.borrow_mut();
            let (start, length) = (tiers.next_start(), case.words.len() as u32);
            let draw = |(&seed, at)| {
                word(
                    &mut ChaCha8Rng::seed_from_u64(seed),
                    tiers.rows(),
                    case.state,
                    [start, at, length],
                )
            };
            let code = Vec::from_iter(case.words.iter().zip(0..).map(draw));
            let hooks = Vec::from_iter(case.hooks.iter().map(|at| at.index(code.len()) as u32));
            let ended = tiers.compare(&mut ChaCha8Rng::seed_from_u64(case.state), &code, &hooks);
            finished.set(finished.get() + u32::from(ended));
            Ok(())
        },
    );
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    finished.get()
}

#[test]
fn each_word_that_unicorn_runs_means_the_same() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    for abi in ABIS {
        for row in Tiers::new(abi).rows().iter().filter(is_native) {
            let mut tiers = Tiers::new(abi);
            let mut words: Vec<_> = (0..8).map(|_| instance(rng, row)).collect();
            words.extend(special_cases(row, words[0]));
            let mut finished = 0;
            for word in words {
                // Staying at one address keeps the translation, so that many states are cheap.
                for _ in 0..12 {
                    tiers.programs = 0;
                    finished += usize::from(tiers.compare(rng, &[word], &[]));
                }
            }
            assert!(finished > 10, "{:08x} nearly always faulted", row.bits);
        }
    }
}

#[test]
fn random_programs_give_the_same_state_steps_faults_and_coverage() {
    for abi in ABIS {
        let finished = check(
            abi,
            1500,
            &[8, 30, 100, 400],
            |rng, rows, style, [start, at, length]| {
                let (branching, foreign) =
                    ((style % 16) as f64 / 50.0, (style / 16 % 16) as f64 / 32.0);
                let is_branch = |row: &Row| matches!(row.action, Action::Branch(_));
                let kind = (rng.random_bool(branching), rng.random_bool(foreign));
                let fits = |row: &&Row| match kind {
                    (true, true) => row.bits == JAL || row.bits == 0x08,
                    (true, false) => is_branch(row),
                    (false, true) => true,
                    (false, false) => {
                        is_native(row)
                            && (has_offset(row)
                                || !matches!(row.action, Action::Run(_, Native::Fallible)))
                    }
                };
                let row = std::iter::repeat_with(|| rows.choose(rng).unwrap())
                    .find(fits)
                    .unwrap();
                if is_branch(row) {
                    branch(rng, row, start, at, length)
                } else {
                    instance(rng, row)
                }
            },
        );
        assert!(finished > 300, "only {finished} programs ran to their end");
    }
}

/// The translator follows calls while it can trust ra, expects a jump to go where it mostly has,
/// and drops a `lui` that changes nothing. Programs from the whole table seldom repeat a constant
/// or touch ra, so these do little else.
#[test]
fn followed_calls_and_repeated_constants_give_the_same_state() {
    let finished = check(
        Abi::Eabi64,
        3000,
        &[24],
        |rng, _, _, [start, at, length]| {
            let ahead = rng.random_range(at + 1..=length);
            let register = *[2, 26, 31].choose(rng).unwrap();
            let (rs, rt, rd) = (register << 21, register << 16, register << 11);
            let slot = BASE << 21 | 31 << 16;
            *[
                /* jal    */ JAL | (start / 4 + ahead),
                /* bltzal */ 0x0410_0000 | rs | (ahead - at - 1),
                /* jr     */ JR_RA,
                /* jr     */ rs | 0x08,
                /* lui    */ 0x3c00_0000 | rt | start >> 16,
                /* lui    */ 0x3c00_0000 | rt | start >> 16,
                /* ori    */ 0x3400_0000 | rs | rt | (start + 4 * ahead) & 0xffff,
                /* addiu  */ 0x2400_0004 | rs | rt,
                /* por    */ 0x7000_04a9 | POINTER << 21 | rd,
                /* sd     */ 0xfc00_0000 | slot,
                /* ld     */ 0xdc00_0000 | slot,
            ]
            .choose(rng)
            .unwrap()
        },
    );
    assert!(finished > 300, "only {finished} programs ran to their end");
}

/// Translated code has no load delay, and must leave each load whose delay shows to the stepper.
#[test]
fn late_loads_give_the_same_state() {
    let finished = check(
        Abi::O32Soft,
        3000,
        &[16],
        |rng, rows, _, [start, at, length]| {
            // Loads, `addu`, `mfc2` and `bne`.
            let is_wanted = |row: &&Row| {
                row.is_late && row.bits >> 26 != 0x10 || [0x21, 0x1400_0000].contains(&row.bits)
            };
            let row = std::iter::repeat_with(|| rows.choose(rng).unwrap())
                .find(is_wanted)
                .unwrap();
            match row.action {
                Action::Branch(_) => branch(rng, row, start, at, length),
                _ => instance(rng, row),
            }
        },
    );
    assert!(finished > 1500, "only {finished} programs ran to their end");
}

/// VU0's results arrive late, so both tiers must keep the same time.
#[test]
fn early_reads_are_the_same_faults() {
    let finished = check(Abi::Eabi64, 1000, &[24], |rng, _, _, [_, at, length]| {
        let skip = rng.random_range(at + 1..=length) - at - 1;
        let (vdiv, vmulq, vsub, cfc2) = (0x4a02_0bbc, 0x4be0_105c, 0x4be3_10ac, 0x4842_8800);
        let words = [vdiv, vmulq, vsub, cfc2, 0x4a00_03bf, 0x1440_0000 | skip];
        *words
            .choose(rng)
            .filter(|_| rng.random_bool(0.4))
            .unwrap_or(&0x2463_0001)
    });
    assert!(
        (300..900).contains(&finished),
        "{finished} programs ran to their end"
    );
}

#[test]
fn random_words_never_crash_or_hang_the_host() {
    for abi in ABIS {
        let finished = check(abi, 3000, &[4], |rng, rows, _, _| {
            let (row, any) = (rows.choose(rng).unwrap(), rng.random::<u32>());
            if rng.random_bool(0.2) {
                any
            } else {
                row.bits | any & row.syntax.operands
            }
        });
        assert!(
            (100..2900).contains(&finished),
            "{finished} programs ran to their end"
        );
    }
}

#[test]
fn a_full_cache_keeps_its_regions_and_then_gives_up_half() {
    let words = Vec::from_iter((0..40).flat_map(|n| [JR_RA, 0x2402_0000 | n]));
    let segments = vec![(CODE, bytemuck::cast_slice(&words).to_vec())];
    let program = Program::from_segments("many", Abi::Eabi64, None, segments).unwrap();
    let mut machine = Machine::new(&program, Model::Console).unwrap();
    machine.driver().translate_after(0);
    machine.executor.translator.shrink(16, 10);
    let counts = Vec::from_iter((0..40).chain(0..40).map(|n| {
        assert_eq!(machine.call(CODE + 8 * n, &[]).unwrap().int() as u32, n);
        machine.executor.translator.regions()
    }));
    assert_eq!(counts[15..25], [16; 10]);
    assert_eq!(counts[15..].iter().min(), Some(&9));
}

#[test]
fn a_panic_in_an_instruction_is_an_error() {
    use crate::isa::{Isa, row};
    let rows = vec![row("broken", 1, |_, _| panic!("on purpose"))];
    let isa: &'static Isa = Box::leak(Box::new(Isa::new(rows, &[])));
    let program =
        Program::from_segments("broken", Abi::O32, None, vec![(CODE, vec![1, 0, 0, 0])]).unwrap();
    for jumps in [0, u32::MAX] {
        let mut machine = Machine::new(&program, Model::Console).unwrap();
        machine.executor.isa = isa;
        machine.executor.translator.use_isa(isa);
        machine.driver().translate_after(jumps);
        let error = machine.call(CODE, &[]).unwrap_err();
        assert!(
            matches!(&error, Error::Internal(text) if text == "on purpose"),
            "{error}"
        );
    }
}
