//! The test of one function, as a suite whose events are its calls.

mod callable;
mod data;
mod draw;
mod native;
mod outline;
mod parameter;
mod signature;

use std::ops::RangeBounds;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value as Json;
use shakedown_machine::{Console, Machine, Model, Program, Value};

pub use self::callable::{Call, Callable};
pub use self::draw::Limit;
pub use self::native::{CFunction, CScenario, c_function};
pub use self::outline::{HOST, Outline};
pub use self::parameter::{Parameter, Passing};
pub use self::signature::{Fixed, Places, Signature};
use crate::suite::Stubs;
use crate::{
    Diff, Harness, Observations, Options, Port, Random, Report, Result, Scenario, Suite, Test,
};

type SetUp = dyn Fn(&mut Machine) -> Result + Send + Sync;
type Start = dyn Fn(Model) -> Box<dyn Call> + Send + Sync;

/// Compares the function `name` of `executable` with `port`, whose own signature gives the types.
/// A reference stands for a pointer. The inputs are named `arg0`, `arg1` and so on.
///
/// ```no_run
/// use shakedown_diff::prelude::*;
///
/// function("game.elf", "average", |a: i32, b: i32| a.wrapping_add(b) / 2).test();
///
/// function("game.elf", "clear", |items: &mut [u16; 8], count: u32| items[..count as usize].fill(0))
///     .range("arg1", 0..=8)
///     .test();
/// ```
///
/// # Panics
///
/// This and the methods of [`Function`] panic if they are given what makes no sense, such as an
/// empty range or the name of no input.
#[track_caller]
pub fn function<How, F: Callable<How>>(
    executable: impl Into<PathBuf>,
    name: impl Into<String>,
    port: F,
) -> Function {
    let (signature, port) = (sensible(port.signature()), Arc::new(port));
    Function {
        executable: executable.into(),
        name: name.into(),
        signature,
        stubs: Stubs::default(),
        set_ups: Vec::new(),
        ignored: Vec::new(),
        foreign_name: port.foreign_name(),
        port: Arc::new(move |model| port.clone().start(model)),
        options: Options::default(),
    }
}

#[track_caller]
pub(crate) fn sensible<T>(made: Result<T>) -> T {
    match made {
        Ok(made) => made,
        Err(error) => panic!("{error}"),
    }
}

/// One function of an executable, with its port. [`function`] makes it.
#[must_use = "nothing is compared until `test` or `run` is called"]
pub struct Function {
    executable: PathBuf,
    name: String,
    signature: Signature,
    stubs: Stubs,
    set_ups: Vec<Box<SetUp>>,
    ignored: Vec<String>,
    port: Arc<Start>,
    foreign_name: Option<String>,
    options: Options,
}

impl Function {
    /// Keeps to `range` the numbers that `pattern` names: `arg0`, `arg0.hp`, `arg0[].x` or `*`.
    /// More ranges for one pattern add up.
    #[track_caller]
    pub fn range<T: Copy + Into<Limit>>(
        mut self,
        pattern: &str,
        range: impl RangeBounds<T>,
    ) -> Self {
        let [start, end] =
            [range.start_bound(), range.end_bound()].map(|it| it.map(|&it| it.into()));
        sensible(self.signature.limit(pattern, (start, end)));
        self
    }

    /// Says that an input is not passed, but lives in the global `symbol`.
    #[track_caller]
    pub fn global(self, input: &str, symbol: &str) -> Self {
        self.passing(input, Passing::Global(symbol.into()))
    }

    /// Says that an input, or `result`, travels in these registers, each with an equal part.
    #[track_caller]
    pub fn registers(self, value: &str, registers: &[&str]) -> Self {
        self.passing(
            value,
            sensible(Passing::registers(registers.iter().copied())),
        )
    }

    /// Says that the original returns a pointer into an array, and the port that item's index.
    #[track_caller]
    pub fn result_in(self, array: &str) -> Self {
        self.passing("result", Passing::Index(array.into()))
    }

    #[track_caller]
    fn passing(mut self, name: &str, passing: Passing) -> Self {
        sensible(self.signature.parameter(name)).passing = passing;
        self
    }

    /// Gives the original an argument that the port lacks, before the port's input `index`.
    pub fn insert(mut self, index: usize, argument: impl Into<Fixed>) -> Self {
        self.signature.fixed.push((index, argument.into()));
        self
    }

    /// Makes a guest function do nothing but return `value`.
    pub fn stub(mut self, function: impl Into<String>, value: impl Into<Value>) -> Self {
        self.stubs.add(function, value);
        self
    }

    /// Installs hooks and writes the start state, once per machine.
    pub fn set_up(
        mut self,
        set_up: impl Fn(&mut Machine) -> Result + Send + Sync + 'static,
    ) -> Self {
        self.set_ups.push(Box::new(set_up));
        self
    }

    /// Lets the original change a global or a field unobserved. See [`Suite::ignore`].
    pub fn ignore(mut self, name: impl Into<String>) -> Self {
        self.ignored.push(name.into());
        self
    }

    /// Chooses how the original computes with floats.
    pub fn float(mut self, model: Model) -> Self {
        self.options.float = Some(model);
        self
    }

    /// Names the console, for an executable that does not say.
    pub fn console(mut self, console: Console) -> Self {
        self.options.console = Some(console);
        self
    }

    /// Sets the options of [`test`](Self::test) and [`run`](Self::run).
    pub fn options(mut self, options: Options) -> Self {
        self.options = Options {
            float: options.float.or(self.options.float),
            console: options.console.or(self.options.console),
            ..options
        };
        self
    }

    /// The body of a `#[test]`, as [`Harness::test`].
    #[track_caller]
    pub fn test(self) {
        let options = self.options.clone();
        self.into_diff().test_with(options);
    }

    /// The body of a `#[test]` that checks the port against a recording, as
    /// [`Harness::test_recording`].
    #[track_caller]
    pub fn test_recording(self, path: &str) {
        Test::in_cargo(self.options.clone(), Some(path.into())).assert_equal(&self.into_diff());
    }

    /// Compares random calls, and gives the report.
    pub fn run(self) -> Result<Report> {
        let options = self.options.clone();
        self.into_diff().run(&options)
    }

    /// The suite and its port, for the other commands of a [`Harness`]. Those take their own options.
    pub fn into_diff(self) -> Diff<Self> {
        let (signature, start) = (Arc::new(self.signature.clone()), self.port.clone());
        let foreign_name = self.foreign_name.clone();
        let diff = Diff::new(self, move |model| {
            FunctionPort(signature.clone(), start(model))
        });
        match foreign_name {
            Some(name) => diff
                .interpreted(name, || Box::new(|_| ()))
                .working_ahead(true),
            None => diff,
        }
    }
}

impl Suite for Function {
    type Event = Json;
    type Guest = (u32, Places);

    fn name(&self) -> &str {
        &self.name
    }

    fn program(&self) -> Result<Program> {
        self.program_for(None)
    }

    fn program_for(&self, console: Option<Console>) -> Result<Program> {
        Ok(Program::open_for(
            &self.executable,
            console.or(self.options.console),
        )?)
    }

    fn set_up(&self, machine: &mut Machine) -> Result<Self::Guest> {
        self.stubs.install(machine)?;
        self.set_ups.iter().try_for_each(|set_up| set_up(machine))?;
        let address = machine.program().address(&self.name)?;
        Ok((address, self.signature.place(machine)?))
    }

    fn generator(&self) -> impl FnMut(&mut Random, usize, &mut Vec<Json>) {
        |random, _, calls| calls.push(self.signature.draw(random))
    }

    fn apply(
        &self,
        (address, places): &mut Self::Guest,
        machine: &mut Machine,
        call: &Json,
        out: &mut Observations,
    ) -> Result {
        let arguments = self.signature.arguments(machine, places, call)?;
        let returned = machine.call(*address, &arguments)?;
        (self.signature).observe_original(machine, places, returned, out)
    }

    fn validate(&self, scenario: &Scenario<Json>) -> Result<(), String> {
        self.signature.validate(scenario)
    }

    fn ignore(&self, _: &Self::Guest) -> Vec<String> {
        [self.ignored.clone(), self.signature.waived()].concat()
    }

    fn max_frames(&self) -> usize {
        self.signature.max_calls()
    }

    fn shrinks_freely(&self) -> bool {
        true
    }
}

struct FunctionPort(Arc<Signature>, Box<dyn Call>);

impl Port<Json> for FunctionPort {
    fn apply(&mut self, call: &Json, out: &mut Observations) -> Result {
        let Self(signature, port) = self;
        let mut inputs = signature.inputs(call)?;
        let mut result = vec![0; signature.result.as_ref().map_or(0, Parameter::size)];
        port.call(&mut inputs, &mut result)?;
        signature.observe_port(&inputs, &result, out);
        Ok(())
    }

    fn foresee(&mut self, calls: &[Json]) {
        self.1.foresee(&self.0, calls);
    }
}
