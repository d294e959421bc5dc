//! A suite and its port from a few closures.

use std::path::PathBuf;
use std::sync::Arc;

use shakedown_machine::{Console, Machine, Program, Value};

use super::Stubs;
use crate::{Diff, Event, Observations, Port, Random, Result, Suite};

type SetUp<G> = dyn Fn(&mut Machine) -> Result<G> + Send + Sync;
type Draw<E> = dyn Fn(&mut Random, usize, &mut Vec<E>) + Send + Sync;
type Apply<G, E> = dyn Fn(&mut G, &mut Machine, &E, &mut Observations) -> Result + Send + Sync;

/// Builds a [`Suite`] from closures: the executable and its hooks, then the events, then the
/// original, then the port.
///
/// ```no_run
/// use shakedown_diff::prelude::*;
///
/// SuiteBuilder::new("average", "game.elf")
///     .draw(|random| random.random::<[i32; 2]>())
///     .original(|_, m, &[a, b], out| {
///         out.add("average", m.call("average", args![a, b])?.int());
///         Ok(())
///     })
///     .port((), |_, &[a, b], out| out.add("average", a.wrapping_add(b) / 2))
///     .test();
/// ```
#[must_use]
pub struct SuiteBuilder<G = ()> {
    name: String,
    executable: PathBuf,
    console: Option<Console>,
    stubs: Stubs,
    ignored: Vec<String>,
    set_up: Box<SetUp<G>>,
}

impl SuiteBuilder {
    /// `name` is the suite's, in reports and saved files. Under `cargo test`, a relative path
    /// starts at the crate's folder.
    pub fn new(name: impl Into<String>, executable: impl Into<PathBuf>) -> Self {
        Self {
            name: name.into(),
            executable: executable.into(),
            console: None,
            stubs: Stubs::default(),
            ignored: Vec::new(),
            set_up: Box::new(|_| Ok(())),
        }
    }

    /// Installs hooks and writes the start state, once per machine. What `set_up` returns is
    /// the first argument of [`original`](WithEvents::original).
    pub fn set_up<G>(
        self,
        set_up: impl Fn(&mut Machine) -> Result<G> + Send + Sync + 'static,
    ) -> SuiteBuilder<G> {
        let earlier = self.set_up;
        SuiteBuilder {
            name: self.name,
            executable: self.executable,
            console: self.console,
            stubs: self.stubs,
            ignored: self.ignored,
            set_up: Box::new(move |machine| earlier(machine).and_then(|()| set_up(machine))),
        }
    }
}

impl<G> SuiteBuilder<G> {
    /// Names the console, for an executable that does not say.
    pub fn console(mut self, console: Console) -> Self {
        self.console = Some(console);
        self
    }

    /// Makes a guest function do nothing but return `value`.
    pub fn stub(mut self, function: impl Into<String>, value: impl Into<Value>) -> Self {
        self.stubs.add(function, value);
        self
    }

    /// Lets the original change a global, a field, a range or a pattern of them without being
    /// observed. See [`Suite::ignore`].
    pub fn ignore(mut self, name: impl Into<String>) -> Self {
        self.ignored.push(name.into());
        self
    }

    /// Draws one event for each frame.
    pub fn draw<E: Event>(
        self,
        draw: impl Fn(&mut Random) -> E + Send + Sync + 'static,
    ) -> WithEvents<G, E> {
        self.draw_frames(move |random, _, events| events.push(draw(random)))
    }

    /// Pushes any number of events for each frame, given its number.
    pub fn draw_frames<E: Event>(
        self,
        draw: impl Fn(&mut Random, usize, &mut Vec<E>) + Send + Sync + 'static,
    ) -> WithEvents<G, E> {
        WithEvents {
            guest: self,
            draw: Box::new(draw),
        }
    }
}

/// A [`SuiteBuilder`] that knows its events.
#[must_use]
pub struct WithEvents<G, E> {
    guest: SuiteBuilder<G>,
    draw: Box<Draw<E>>,
}

impl<G, E> WithEvents<G, E> {
    /// Applies one event to the original, and adds what is to be compared.
    pub fn original(
        self,
        apply: impl Fn(&mut G, &mut Machine, &E, &mut Observations) -> Result + Send + Sync + 'static,
    ) -> ClosureSuite<G, E> {
        ClosureSuite {
            guest: self.guest,
            draw: self.draw,
            apply: Box::new(apply),
        }
    }
}

/// The [`Suite`] that a [`SuiteBuilder`] makes. [`Diff::new`] takes it too, for a port that
/// follows the float model.
#[must_use]
pub struct ClosureSuite<G, E> {
    guest: SuiteBuilder<G>,
    draw: Box<Draw<E>>,
    apply: Box<Apply<G, E>>,
}

impl<G: Clone, E: Event> ClosureSuite<G, E> {
    /// Joins the suite to its port. Each scenario begins with a clone of `start`, and `apply`
    /// adds the same names as the original does.
    #[must_use = "nothing is compared until `test` or `run` is called"]
    #[track_caller]
    pub fn port<P: Clone + Send + Sync + 'static>(
        self,
        start: P,
        apply: impl Fn(&mut P, &E, &mut Observations) + Send + Sync + 'static,
    ) -> Diff<Self> {
        let apply = Arc::new(apply);
        Diff::new(self, move |_| ClosurePort(start.clone(), apply.clone()))
    }
}

impl<G: Clone, E: Event> Suite for ClosureSuite<G, E> {
    type Event = E;
    type Guest = G;

    fn name(&self) -> &str {
        &self.guest.name
    }

    fn program(&self) -> Result<Program> {
        self.program_for(None)
    }

    fn program_for(&self, console: Option<Console>) -> Result<Program> {
        Ok(Program::open_for(
            &self.guest.executable,
            console.or(self.guest.console),
        )?)
    }

    fn set_up(&self, machine: &mut Machine) -> Result<G> {
        self.guest.stubs.install(machine)?;
        (self.guest.set_up)(machine)
    }

    fn ignore(&self, _: &G) -> Vec<String> {
        self.guest.ignored.clone()
    }

    fn generator(&self) -> impl FnMut(&mut Random, usize, &mut Vec<E>) {
        &self.draw
    }

    fn apply(
        &self,
        guest: &mut G,
        machine: &mut Machine,
        event: &E,
        out: &mut Observations,
    ) -> Result {
        (self.apply)(guest, machine, event, out)
    }
}

struct ClosurePort<P, F>(P, Arc<F>);

impl<E, P, F: Fn(&mut P, &E, &mut Observations)> Port<E> for ClosurePort<P, F> {
    fn apply(&mut self, event: &E, out: &mut Observations) -> Result {
        (self.1)(&mut self.0, event, out);
        Ok(())
    }
}
