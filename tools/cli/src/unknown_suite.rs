//! A user's suite, of which the command knows only what a recording holds.

use serde_json::Value;
use shakedown_diff::prelude::*;

/// Enough of the suite `name` to check a port in another process that speaks JSON lines.
pub(crate) fn harness(name: String) -> Box<dyn Harness> {
    Box::new(Diff::new(Unknown(name), |_| Absent))
}

struct Unknown(String);

struct Absent;

fn absent<T>() -> Result<T> {
    Err(Error::invalid("the code of this suite is in its own test"))
}

impl Suite for Unknown {
    type Event = Value;
    type Guest = ();

    fn name(&self) -> &str {
        &self.0
    }

    fn program(&self) -> Result<Program> {
        absent()
    }

    fn set_up(&self, _: &mut Machine) -> Result {
        absent()
    }

    fn generator(&self) -> impl FnMut(&mut Random, usize, &mut Vec<Value>) {
        |_, _, _| ()
    }

    fn apply(&self, (): &mut (), _: &mut Machine, _: &Value, _: &mut Observations) -> Result {
        absent()
    }

    /// Which events may be silent is not recorded. A check that compares nothing still fails.
    fn is_silent(&self, _: &Value) -> bool {
        true
    }
}

impl Port<Value> for Absent {
    fn apply(&mut self, _: &Value, _: &mut Observations) -> Result {
        absent()
    }
}
