//! Running the guest, with Python's hooks and signals served at its pauses.

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyRecursionError, PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyFloat, PyInt, PyString};
use shakedown_machine::{
    DEFAULT_LIMIT, Machine, Model, Pause, Register, Result, Returned, Run, Value,
};

use super::state::{Core, State};
use crate::float::{Bits, Float};
use crate::number::{DOUBLE, Wrapped};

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

/// A guest address, or a name for one.
pub enum Place {
    Address(u32),
    Name(String),
}

impl Place {
    #[inline]
    pub fn resolve(&self, machine: &Machine) -> Result<u32> {
        match self {
            Self::Address(address) => Ok(*address),
            Self::Name(name) => Ok(machine.program().address(name)?),
        }
    }
}

impl FromPyObject<'_, '_> for Place {
    type Error = PyErr;

    #[inline]
    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        if !object.is_exact_instance_of::<PyInt>() && object.is_instance_of::<PyString>() {
            return object.extract().map(Self::Name);
        }
        Ok(Self::Address(object.extract::<Wrapped>()?.word()))
    }
}

/// A number, or the address that a name stands for.
#[inline]
pub fn argument(core: &Bound<Core>, object: &Bound<PyAny>) -> PyResult<Value> {
    if object.is_instance_of::<PyString>() {
        let place: Place = object.extract()?;
        return Core::with(core, |state| place.resolve(&state.machine)).map(Value::from);
    }
    value(object).map_err(|error| match error.is_instance_of::<PyTypeError>(core.py()) {
        true => PyTypeError::new_err(format!(
            "an argument is a number or a name, not {object:?}: `alloc` gives an address for data"
        )),
        false => error,
    })
}

/// An argument, or a hook's result.
#[inline]
fn value(object: &Bound<PyAny>) -> PyResult<Value> {
    let int = |object: &Bound<PyAny>| object.extract::<Wrapped>();
    if object.is_instance_of::<PyInt>() {
        return Ok(int(object)?.word().into());
    } else if DOUBLE.has(object)? {
        return Ok(object.extract::<f64>()?.into());
    } else if object.is_instance_of::<PyFloat>() || object.is_instance_of::<Float>() {
        return Ok(Value::Float(object.extract::<Bits>()?.0));
    }
    // A `ctypes` number has a type code, as in the `struct` module.
    let code = object.getattr_opt("_type_")?;
    let Some(code) = code.filter(PyAnyMethods::is_instance_of::<PyString>) else {
        return Ok(int(object)?.word().into());
    };
    let number = object.getattr("value")?;
    Ok(match code.extract()? {
        'f' => {
            // Its value is a double, in which a pattern may have changed.
            let bytes = object.py().get_type::<PyBytes>().call1((object,))?;
            Value::Float(u32::from_ne_bytes(bytes.extract()?))
        }
        'd' => number.extract::<f64>()?.into(),
        'l' | 'L' | 'q' | 'Q' => Value::Long(int(&number)?.0 as i64),
        _ => int(&number)?.word().into(),
    })
}

type Reader = fn(Python, Returned, Model) -> PyResult<Py<PyAny>>;

/// How to read a function's result.
pub fn reader(returns: &str) -> PyResult<Reader> {
    Ok(match returns {
        "unsigned" => |py, result, _| (result.int() as u32).into_py_any(py),
        "int" => |py, result, _| result.int().into_py_any(py),
        "long" => |py, result, _| result.long().into_py_any(py),
        "double" => |py, result, _| DOUBLE.make(py, result.double()),
        "float" => |py, result, model| {
            Float {
                bits: result.float().to_bits(),
                model,
            }
            .into_py_any(py)
        },
        _ => {
            return Err(PyValueError::new_err(format!(
                "returns={returns:?}: expected unsigned, int, long, float or double"
            )));
        }
    })
}

/// Starts a call. Inside a hook, a script's call starts at the top of the stack all the same.
#[inline]
pub fn start(state: &mut State, place: &Place, arguments: &[Value]) -> Result<Run> {
    let address = place.resolve(&state.machine)?;
    if state.scripted || state.depth == 0 {
        state.machine.start(address, arguments)
    } else {
        state.machine.start_nested(address, arguments)
    }
}

/// Takes the run that `start` prepares to its end.
#[inline]
pub fn drive(
    core: &Bound<Core>,
    limit: Option<u64>,
    start: impl FnOnce(&mut State) -> Result<Run>,
) -> PyResult<(Returned, Model)> {
    let started = Core::with(core, |state| {
        if state.depth == MAX_DEPTH {
            return Ok(None);
        }
        let default = if state.scripted {
            SCRIPT_LIMIT
        } else {
            DEFAULT_LIMIT
        };
        state.machine.set_limit(limit.unwrap_or(default));
        let run = start(state)?;
        state.enter_call(core.get().has_buffers());
        Ok(Some((run, state.scripted)))
    })?;
    let too_deep = || format!("calls from hooks are nested more than {MAX_DEPTH} deep");
    let (mut run, scripted) = started.ok_or_else(|| PyRecursionError::new_err(too_deep()))?;
    let outcome = complete(core, &mut run, scripted);

    let mut state = core.get().lock();
    let state = state.as_mut().expect("the call started");
    state.depth -= 1;
    let returned = state.machine.finish(run);
    outcome.map(|()| (returned, state.machine.model()))
}

#[inline]
fn complete(core: &Bound<Core>, run: &mut Run, scripted: bool) -> PyResult<()> {
    let mut result = None;
    loop {
        let (pause, arguments) = Core::with(core, |State { machine, .. }| {
            if let Some(value) = result.take() {
                machine.set_result(value);
            }
            Ok((
                machine.advance(run)?,
                ARGUMENTS.map(|it| machine.register(it) as u32),
            ))
        })?;
        match pause {
            Pause::Finished => return Ok(()),
            Pause::Breakpoint(address) => result = run_hook(core, address, arguments, scripted)?,
            // Entering the interpreter runs signal handlers, and gives other threads their turn.
            Pause::Tick => drop(core.call_method0(intern!(core.py(), "_breathe"))?),
        }
    }
}

fn run_hook(
    core: &Bound<Core>,
    address: u32,
    [a0, a1, a2, a3]: [u32; 4],
    scripted: bool,
) -> PyResult<Option<Value>> {
    let hooks = core.get().hooks.bind(core.py());
    let at_mirror = || {
        let platform = Core::with(core, |state| Ok(state.machine.platform())).ok()?;
        let is_mirror = |key: &Bound<PyAny>| {
            key.extract()
                .is_ok_and(|it| platform.unmirrored(it) == address)
        };
        hooks
            .iter()
            .find_map(|(key, hook)| is_mirror(&key).then_some(hook))
    };
    let Some(hook) = hooks.get_item(address)?.or_else(at_mirror) else {
        return Ok(None);
    };
    let result = hook.call1((core, a0, a1, a2, a3))?;
    let converted = match scripted {
        true => result.extract().map(|result: Wrapped| result.word().into()),
        false if result.is_none() => return Ok(None),
        false => value(&result),
    };
    converted.map(Some).map_err(|error| {
        if !error.is_instance_of::<PyTypeError>(core.py()) {
            return error;
        }
        let wanted = if scripted {
            "an int"
        } else {
            "a number or None"
        };
        PyTypeError::new_err(format!(
            "the hook at {address:#010x} returned {result:?}, not {wanted}"
        ))
    })
}
