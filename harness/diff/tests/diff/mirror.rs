//! Suites whose port gives what the original does, so that only the account can withhold "equal".

use shakedown_diff::prelude::*;
use shakedown_diff::{ClosureSuite, Report};

use crate::support::sized;

pub const EFFECTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/guest/effects.elf");

/// RAM that has no name, past the program.
pub const SPARE: u32 = 0x80_0000;

pub trait Original:
    Fn(&mut Machine, i32, &mut Observations) -> Result + Send + Sync + 'static
{
}
impl<F: Fn(&mut Machine, i32, &mut Observations) -> Result + Send + Sync + 'static> Original for F {}

/// Its events count up from 2. `roll` is hooked.
pub fn suite(original: impl Original) -> ClosureSuite<(), i32> {
    SuiteBuilder::new("effects", EFFECTS)
        .stub("roll", 0)
        .draw_frames(|_, frame, events| events.push(frame as i32 + 2))
        .original(move |_, m, &n, out| original(m, n, out))
}

/// The same suite, where any event may be silent, and a search has something to steer.
struct Lenient(ClosureSuite<(), i32>);

impl Suite for Lenient {
    type Event = i32;
    type Guest = ();

    fn name(&self) -> &str {
        self.0.name()
    }

    fn program(&self) -> Result<Program> {
        self.0.program()
    }

    fn set_up(&self, machine: &mut Machine) -> Result {
        self.0.set_up(machine)
    }

    fn generator(&self) -> impl FnMut(&mut Random, usize, &mut Vec<i32>) {
        |random, frame, events| {
            random.random::<bool>();
            self.0.generator()(random, frame, events);
        }
    }

    fn apply(&self, _: &mut (), m: &mut Machine, n: &i32, out: &mut Observations) -> Result {
        self.0.apply(&mut (), m, n, out)
    }

    fn is_silent(&self, _: &i32) -> bool {
        true
    }
}

pub fn mirrored(original: impl Original + Clone) -> impl Harness {
    struct Mirror<F>(Machine, F);

    impl<F: Original> Port<i32> for Mirror<F> {
        fn apply(&mut self, &n: &i32, out: &mut Observations) -> Result {
            (self.1)(&mut self.0, n, out)
        }
    }

    Diff::new(Lenient(suite(original.clone())), move |model| {
        let machine = Machine::new(&Program::open(EFFECTS).unwrap(), model);
        Mirror(machine.unwrap(), original.clone())
    })
}

pub fn ignoring(names: &[&str]) -> Options {
    Options {
        ignore: names.iter().map(|&name| name.into()).collect(),
        // So that one machine plays both scenarios.
        jobs: Some(1),
        ..sized(2, 20)
    }
}

pub fn subjects(report: &Report) -> Vec<&str> {
    report.reasons.iter().map(|it| &*it.subject).collect()
}

/// Asserts that the run is inconclusive for just these subjects, and equal once they are ignored.
#[track_caller]
pub fn assert_missed(original: impl Original + Clone, expected: &[&str]) -> String {
    let diff = mirrored(original);
    let report = diff.run(&ignoring(&[])).unwrap();
    assert_eq!(subjects(&report), expected, "{report}");
    let status = if expected.is_empty() { 0 } else { 4 };
    assert_eq!(report.status.exit_status(), status, "{report}");
    let waived = diff.run(&ignoring(expected)).unwrap();
    assert_eq!(waived.status, Status::Equal, "{waived}");
    assert_eq!(waived.waived, expected);
    report.to_string()
}
