use shakedown_diff::prelude::*;
use shakedown_diff::{Divergence, Report};

pub const SUITES: [&str; 2] = ["camera", "field"];

/// A default-sized run that saves nothing.
pub fn unshrunk() -> Options {
    Options {
        shrink: None,
        ..Options::default()
    }
}

pub fn run(suite: &str, options: &Options) -> Result<Report> {
    shakedown_suites::by_name(suite)?.run(options)
}

#[track_caller]
pub fn diverges(harness: &dyn Harness, options: &Options) -> Divergence {
    let report = harness.run(options).unwrap();
    assert_eq!(report.status, Status::Diverged, "{report}");
    report.divergence.unwrap()
}

/// What a wrong port does with an event. It may hand the event on to the right port.
pub type Twist<P, E> = fn(&mut P, &E, &mut Observations) -> Result;

pub struct Twisted<P, E>(pub P, pub Twist<P, E>);

impl<P, E> Port<E> for Twisted<P, E> {
    fn apply(&mut self, event: &E, out: &mut Observations) -> Result {
        (self.1)(&mut self.0, event, out)
    }
}

/// Checks that default-sized runs from several seeds each catch the port, at one of `fields`.
#[track_caller]
pub fn caught(harness: &dyn Harness, fields: &[&str]) {
    for seed in [0, 1000, 2000] {
        let options = Options { seed, ..unshrunk() };
        let field = diverges(harness, &options).field;
        let name = field.split('[').next().unwrap();
        assert!(fields.contains(&name), "seed {seed}: {field}");
    }
}
