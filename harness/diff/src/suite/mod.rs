//! What a user writes: a suite, which drives the original, and a port.

mod builder;
mod guest;
mod parts;
mod stubs;

use shakedown_machine::{Console, Machine, Program};

pub use self::builder::{ClosureSuite, SuiteBuilder, WithEvents};
pub use self::guest::GuestData;
pub(crate) use self::parts::Rules;
pub(crate) use self::stubs::Stubs;
use crate::{Event, JsonLines, MAX_FRAMES, Observations, Protocol, Random, Result, Scenario};

/// A part of a program to compare: how to draw its events, and how the original takes them.
///
/// Both sides begin every scenario in one fixed start state. Whatever varies, such as the
/// state of `rand`, is set by an event in the first frame.
pub trait Suite: Sync {
    /// What happens in a frame.
    type Event: Event;

    /// What [`set_up`](Self::set_up) hands to [`apply`](Self::apply): usually pointers into
    /// guest memory. Each scenario starts with a fresh clone.
    type Guest: Clone;

    /// The name in reports and saved files.
    fn name(&self) -> &str;

    /// The executable, unless the options name another.
    fn program(&self) -> Result<Program>;

    /// The same, where the options may name its console. A suite that opens a file which does not
    /// say gives that to [`Program::open_for`].
    fn program_for(&self, _console: Option<Console>) -> Result<Program> {
        self.program()
    }

    /// Installs hooks and writes the start state, once per machine. The machine returns to
    /// this state before each scenario.
    fn set_up(&self, machine: &mut Machine) -> Result<Self::Guest>;

    /// Returns a function that pushes the events of one frame, given its number. A new one is
    /// made for each scenario, so it may keep state from frame to frame.
    fn generator(&self) -> impl FnMut(&mut Random, usize, &mut Vec<Self::Event>);

    /// Applies one event to the original, and adds to `out` what is to be compared.
    fn apply(
        &self,
        guest: &mut Self::Guest,
        machine: &mut Machine,
        event: &Self::Event,
        out: &mut Observations,
    ) -> Result;

    /// Completes whichever executable is used, for instance by loading an overlay.
    fn prepare(&self, program: Program) -> Result<Program> {
        Ok(program)
    }

    /// What the original may change without being observed. Anything else that it changes outside
    /// its stack makes a run inconclusive.
    ///
    /// Each is a global, a field such as `enemy._pad`, a pattern such as `debug_*`, a range such
    /// as `0x1000..0x1010`, `heap`, `scratchpad` or `alloc`. A remark may follow ` #`.
    fn ignore(&self, _guest: &Self::Guest) -> Vec<String> {
        Vec::new()
    }

    /// An event that tells the port what [`set_up`](Self::set_up) found out about the executable,
    /// such as which revision it is. The port alone gets it, before each scenario, and observes
    /// nothing. A recording keeps it, and a scenario file does not.
    fn opening(&self, _guest: &Self::Guest) -> Option<Self::Event> {
        None
    }

    /// Says why a scenario is outside what the original is meant to take. Such a file is
    /// refused, and shrinking stays clear of such scenarios.
    fn validate(&self, _scenario: &Scenario<Self::Event>) -> Result<(), String> {
        Ok(())
    }

    /// Whether shrinking may try any event that its type and [`validate`](Self::validate) accept.
    /// If not, it steers the generator, and so keeps to scenarios that the generator can draw.
    fn shrinks_freely(&self) -> bool {
        false
    }

    /// The most frames that may be drawn for one scenario, which is held in memory whole.
    fn max_frames(&self) -> usize {
        MAX_FRAMES
    }

    /// Whether this event may leave nothing to compare. After any other event, that is an error.
    fn is_silent(&self, _event: &Self::Event) -> bool {
        false
    }

    /// How events and observations travel to and from a port in another process.
    fn protocol(&self) -> &dyn Protocol<Self::Event> {
        &JsonLines
    }

    /// The environment variable that points this suite's tests at another executable.
    fn elf_variable(&self) -> &str {
        "SHAKEDOWN_ELF"
    }
}

/// The code under test. A new one is made for each scenario.
pub trait Port<E> {
    /// Applies one event, and adds to `out` the same names as the suite does.
    /// An error or a panic is reported as a fault of the port.
    fn apply(&mut self, event: &E, out: &mut Observations) -> Result;

    /// Tells a port that [works ahead](crate::Diff::working_ahead) of the events to come.
    #[doc(hidden)]
    fn foresee(&mut self, _events: &[E]) {}
}

impl<E, P: Port<E> + ?Sized> Port<E> for Box<P> {
    fn apply(&mut self, event: &E, out: &mut Observations) -> Result {
        (**self).apply(event, out)
    }
}
