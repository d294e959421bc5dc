//! The two sides of a comparison. Either may be emulated, in this process, in another process or
//! recorded: each of those is a [`Player`].

mod emulated;
mod external;
mod local;
mod mirror;
mod original;
mod recorded;
mod sharing;
mod threaded;
mod trials;
mod watchdog;

use std::fmt;

use serde::{Deserialize, Serialize};
use shakedown_machine::{Machine, Model, Program};

pub(crate) use self::emulated::{Emulated, Findings};
pub(crate) use self::external::serve;
pub use self::external::{JsonLines, Protocol, Replies, Served};
pub(crate) use self::local::{LocalPort, PATIENCE};
pub(crate) use self::original::Original;
pub(crate) use self::recorded::{Changes, Layouts, Observed, Recorded};
pub(crate) use self::sharing::{MOST_SHARES, sharing_processes, take_share};
pub(crate) use self::trials::Auditor;
pub use self::watchdog::Interrupt;
pub(crate) use self::watchdog::time_limit;
use crate::suite::Rules;
use crate::values::{Account, Calls};
use crate::{Event, Observations, Options, Result, Scenario};

/// One of the two things compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// The emulated executable.
    Original,
    /// The code under test.
    Port,
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Original => "original",
            Self::Port => "port",
        })
    }
}

/// Plays scenarios on one side.
pub(crate) trait Player<E> {
    /// Returns to the start state. The events of `scenario` follow, in order.
    fn start(&mut self, scenario: &Scenario<E>) -> Result;

    /// What the other side is to be told before each scenario. See [`Suite::opening`](crate::Suite::opening).
    fn opening(&self) -> Option<E> {
        None
    }

    /// Applies one event. `other` is what the other side observed after it, if that went first:
    /// a reply from another process is read in its shape.
    fn apply(&mut self, event: &E, other: &Observations) -> Result;

    /// What the last event left to compare.
    fn observed(&self) -> &Observations;

    /// Whether it has no observations of its own, and stands for the other side's.
    fn always_agrees(&self) -> bool {
        false
    }

    /// Ends a scenario that was played to its last event.
    fn finish(&mut self) -> Result {
        Ok(())
    }

    /// Ends a scenario, however far it came.
    fn stop(&mut self) {}

    /// Whether it was left behind in an endless loop, and so plays no more.
    fn has_hung(&self) -> bool {
        false
    }

    /// What it takes out of the comparison, in words.
    fn waived(&self) -> Vec<String> {
        Vec::new()
    }

    /// The names of observations that this side cannot give.
    fn omits(&self) -> &[&str] {
        &[]
    }

    /// What the last event's observations lack, if the event is therefore not compared. See
    /// [`Protocol::optional`].
    fn declined(&self) -> Option<&'static str> {
        None
    }

    /// Its machine, if it is emulated.
    fn machine(&mut self) -> Option<&mut Machine> {
        None
    }

    /// How often the last event called the hooked function `name`, if that is known.
    fn calls(&mut self, _name: &str) -> Option<u64> {
        None
    }

    /// The hooked calls of the last scenario, for a recording.
    fn recorded_calls(&self) -> Option<Calls> {
        None
    }

    /// What it found out in the `scenario` that it has just played. An emulated side may play it
    /// again for that.
    fn take_findings(&mut self, _scenario: &Scenario<E>) -> Findings {
        Findings::default()
    }

    /// The one part of its findings that is not kept past the next scenario.
    fn take_account(&mut self, _scenario: &Scenario<E>) -> Account {
        Account::default()
    }
}

/// How to make one side's player, on any thread.
pub(crate) enum Maker<'a, E> {
    Emulated(&'a dyn Original<E>, &'a Program),
    Local(&'a LocalPort<E>),
    /// As `Local`, for scenarios that the port may never return from.
    Wary(&'a LocalPort<E>),
    External(&'a str, &'a dyn Rules<E>),
    /// Each scenario brings its own observations.
    Recorded,
    /// It observes whatever the other side did.
    Mirror,
}

impl<E> Clone for Maker<'_, E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E> Copy for Maker<'_, E> {}

impl<'a, E: Event> Maker<'a, E> {
    pub fn make(self, model: Model, options: &'a Options) -> Result<Box<dyn Player<E> + 'a>> {
        Ok(match self {
            Self::Emulated(original, program) => original.emulate(program, model, options)?,
            Self::Local(port) => Box::new(port.watched(model, options.port_timeout)),
            Self::Wary(port) => port.wary(model, options),
            Self::External(command, rules) => {
                Box::new(external::External::new(command, rules.protocol(), options))
            }
            Self::Mirror => Box::new(mirror::Mirror::default()),
            Self::Recorded => Box::new(Recorded::default()),
        })
    }

    /// What identifies a port in this process.
    pub fn identity(self) -> Option<&'a str> {
        match self {
            Self::Local(port) | Self::Wary(port) => Some(&port.identity),
            _ => None,
        }
    }

    /// The same side, for scenarios that no generator drew.
    pub fn wary(self) -> Self {
        match self {
            Self::Local(port) => Self::Wary(port),
            other => other,
        }
    }
}
