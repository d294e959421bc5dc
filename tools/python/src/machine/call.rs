//! Running the guest, with Python's hooks and signals served at its pauses.

use pyo3::exceptions::PyRecursionError;
use pyo3::intern;
use pyo3::prelude::*;
use shakedown_machine::{DEFAULT_LIMIT, Model, Pause, Register, Result, Returned, Run, Value};

use super::arguments::{self, Place};
use super::state::{Core, State};

const SCRIPT_LIMIT: u64 = 5_000_000;
/// Keeps a guest that recurses through a hook from overflowing a thread's stack.
const MAX_DEPTH: u32 = 64;
pub const V0: Register = Register::Gpr(2);
pub const ARGUMENTS: [Register; 4] = [
    Register::Gpr(4),
    Register::Gpr(5),
    Register::Gpr(6),
    Register::Gpr(7),
];

/// Calls a function. Inside a hook, a script's call starts at the top of the stack all the same.
#[inline]
pub fn call(
    core: &Bound<Core>,
    place: &Place,
    arguments: &[Value],
    limit: Option<u64>,
) -> PyResult<(Returned, Model)> {
    drive(core, limit, |state| {
        let address = place.resolve(&state.machine)?;
        if core.get().is_scripted() || state.depth == 0 {
            state.machine.driver().start(address, arguments)
        } else {
            state.machine.driver().start_nested(address, arguments)
        }
    })
}

/// Counts a call for as long as it lives, so that a panic leaves the machine usable.
struct Depth<'a>(&'a Core);

impl Drop for Depth<'_> {
    fn drop(&mut self) {
        self.0.lock().iter_mut().for_each(|state| state.depth -= 1);
    }
}

/// Takes the run that `start` prepares to its end.
#[inline]
pub fn drive(
    core: &Bound<Core>,
    limit: Option<u64>,
    start: impl FnOnce(&mut State) -> Result<Run>,
) -> PyResult<(Returned, Model)> {
    let default = match core.get().is_scripted() {
        true => SCRIPT_LIMIT,
        false => DEFAULT_LIMIT,
    };
    let started = Core::with(core, |state| {
        if state.depth == MAX_DEPTH {
            return Ok(None);
        }
        state.machine.set_limit(limit.unwrap_or(default));
        let run = start(state)?;
        state.enter_call(core.get().has_buffers());
        Ok(Some(run))
    })?;
    let too_deep = || format!("calls from hooks are nested more than {MAX_DEPTH} deep");
    let mut run = started.ok_or_else(|| PyRecursionError::new_err(too_deep()))?;
    let _depth = Depth(core.get());
    let outcome = complete(core, &mut run);
    let finish =
        |State { machine, .. }: &mut State| Ok((machine.driver().finish(run), machine.model()));
    let finished = Core::with(core, finish);
    outcome.and(finished)
}

#[inline]
fn complete(core: &Bound<Core>, run: &mut Run) -> PyResult<()> {
    let mut hooked = None;
    loop {
        let (pause, arguments) = Core::with(core, |State { machine, steps, .. }| {
            if let Some(result) = hooked.take() {
                Option::into_iter(result).for_each(|value: Value| machine.set_result(value));
                // A script's limit applies to `steps`, which its hooks and their calls may change.
                if core.get().is_scripted() {
                    run.set_steps(*steps);
                }
            }
            let pause = machine.driver().advance(run);
            *steps = machine.steps();
            Ok((pause?, ARGUMENTS.map(|it| machine.register(it) as u32)))
        })?;
        match pause {
            Pause::Finished => return Ok(()),
            Pause::Breakpoint(address) => hooked = Some(run_hook(core, address, arguments)?),
            // Entering the interpreter runs signal handlers, and gives other threads their turn.
            Pause::Tick => drop(core.call_method0(intern!(core.py(), "_breathe"))?),
        }
    }
}

/// The hook at `address`, or at another address of the same byte.
pub fn hook_at<'py>(core: &Bound<'py, Core>, address: u32) -> PyResult<Option<Bound<'py, PyAny>>> {
    let hooks = core.get().hooks.bind(core.py());
    if let Some(hook) = hooks.get_item(address)? {
        return Ok(Some(hook));
    }
    let platform = Core::with(core, |state| Ok(state.machine.platform()))?;
    let is_mirror = |key: &Bound<PyAny>| {
        (key.extract()).is_ok_and(|it| platform.unmirrored(it) == platform.unmirrored(address))
    };
    Ok((hooks.iter()).find_map(|(key, hook)| is_mirror(&key).then_some(hook)))
}

fn run_hook(
    core: &Bound<Core>,
    address: u32,
    [a0, a1, a2, a3]: [u32; 4],
) -> PyResult<Option<Value>> {
    let Some(hook) = hook_at(core, address)? else {
        return Ok(None);
    };
    let result = hook.call1((core, a0, a1, a2, a3))?;
    let (converted, wanted) = match core.get().is_scripted() {
        true => (arguments::word(&result, true), "an int"),
        false if result.is_none() => return Ok(None),
        false => (arguments::value(&result), "a number or None"),
    };
    let explain = || format!("the hook at {address:#010x} returned {result:?}, not {wanted}");
    (converted.map(Some)).map_err(|error| arguments::reworded(core.py(), error, explain))
}
