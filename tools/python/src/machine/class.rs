//! The methods of a machine. Scripts subclass it, so every name that `eemu` lacks is private here.

use pyo3::exceptions::{PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyInt, PyString, PyTuple};
use pyo3::{PyTraverseError, PyVisit};
use shakedown_hooks::Kind;
use shakedown_machine::{Access, Error, FaultKind, Machine, RAM_SIZE, Register, Result, Value};

use super::call::{self, Place};
use super::registers::{self, Bank};
use super::state::{Core, State, Tenure};
use super::{Ram, Registers, StringFunction};
use crate::error::invalid;
use crate::float::Named;
use crate::image::Image;
use crate::number::{self, Wrapped};

#[pymethods]
impl Core {
    #[new]
    #[pyo3(signature = (*_args, **_keywords))]
    fn new(py: Python, _args: &Bound<PyTuple>, _keywords: Option<&Bound<PyDict>>) -> Self {
        Self::empty(py)
    }

    fn _open(&self, image: &Image, float: Named, scripted: bool) -> PyResult<()> {
        self.fill(Machine::new(&image.0, float.0).map_err(invalid)?, scripted)
    }

    /// Calls a guest function, and gives the low 32 bits of `v0` unless `returns` says otherwise.
    #[pyo3(signature = (addr, args = None, limit = None, *, returns = "unsigned"))]
    fn call(
        this: &Bound<Self>,
        addr: Place,
        args: Option<&Bound<PyAny>>,
        limit: Option<u64>,
        returns: &str,
    ) -> PyResult<Py<PyAny>> {
        let read = call::reader(returns)?;
        let arguments: Vec<Value> = match args {
            Some(args) => args
                .try_iter()?
                .map(|it| call::argument(this, &it?))
                .collect::<PyResult<_>>()?,
            None => Vec::new(),
        };
        let (returned, model) =
            call::drive(this, limit, |state| call::start(state, &addr, &arguments))?;
        read(this.py(), returned, model)
    }

    /// Runs from one address until the other is reached, with the registers as they are.
    #[pyo3(signature = (start, until, limit = None))]
    fn run_until(
        this: &Bound<Self>,
        start: Place,
        until: Place,
        limit: Option<u64>,
    ) -> PyResult<()> {
        let prepare = |State { machine, .. }: &mut State| {
            Ok(machine.start_at(start.resolve(machine)?, until.resolve(machine)?))
        };
        call::drive(this, limit, prepare).map(drop)
    }

    /// The length of the last call: one step for each instruction and each hook.
    #[getter]
    fn steps(this: &Bound<Self>) -> PyResult<u64> {
        Self::with(this, |state| Ok(state.machine.steps()))
    }

    /// The little-endian integer in `n` bytes, from 1 to 16, at any alignment.
    #[pyo3(signature = (addr, n, signed = None))]
    fn load<'py>(
        this: &Bound<'py, Self>,
        addr: Place,
        n: usize,
        signed: Option<&Bound<PyAny>>,
    ) -> PyResult<Bound<'py, PyInt>> {
        let (spare, mut bytes) = (128 - 8 * width(n)?, [0; 16]);
        Self::with(this, |state| {
            let address = locate(state, &addr, n, Access::Read)?;
            bytes[..n].copy_from_slice(state.machine.bytes(address, n)?);
            Ok(())
        })?;
        Ok(match signed.map_or(Ok(false), Bound::is_truthy)? {
            true => number::signed(this.py(), i128::from_le_bytes(bytes) << spare >> spare),
            false => number::unsigned(this.py(), u128::from_le_bytes(bytes)),
        })
    }

    /// Stores the low `n` bytes of `value`.
    fn store(this: &Bound<Self>, addr: Place, n: usize, value: Wrapped) -> PyResult<()> {
        Self::_write(this, addr, &value.0.to_le_bytes()[..width(n)?])
    }

    /// The bytes at a place, and their origin for a report.
    fn _read<'py>(
        this: &Bound<'py, Self>,
        place: Place,
        length: usize,
    ) -> PyResult<(Bound<'py, PyBytes>, (u32, usize))> {
        let (bytes, origin) = Self::with(this, |State { machine, .. }| {
            let address = place.resolve(machine)?;
            Ok((
                machine.bytes(address, length)?.to_vec(),
                machine.origin(address),
            ))
        })?;
        Ok((
            PyBytes::new(this.py(), &bytes),
            (origin.address, origin.moment),
        ))
    }

    fn _write(this: &Bound<Self>, place: Place, data: &[u8]) -> PyResult<()> {
        Self::with(this, |state| {
            let address = locate(state, &place, data.len(), Access::Write)?;
            state.machine.write_bytes(address, data)
        })
    }

    fn _c_string(this: &Bound<Self>, place: Place) -> PyResult<Vec<u8>> {
        Self::with(this, |State { machine, .. }| {
            Ok(machine.c_string(place.resolve(machine)?)?.into())
        })
    }

    fn _alloc(this: &Bound<Self>, size: usize) -> PyResult<u32> {
        Self::with(this, |state| state.machine.alloc_bytes(size))
    }

    fn _resolve(this: &Bound<Self>, place: Place) -> PyResult<u32> {
        Self::with(this, |state| place.resolve(&state.machine))
    }

    /// The 32 MB of RAM, live.
    #[getter]
    fn mem(this: Py<Self>) -> Ram {
        Ram(this)
    }

    #[setter]
    fn set_mem(this: &Bound<Self>, data: &Bound<PyAny>) -> PyResult<()> {
        Ram(this.clone().unbind()).assign(data)
    }

    /// The general registers, as unsigned 128-bit integers.
    #[getter]
    fn r(this: Py<Self>) -> Registers {
        Registers::new(this, Bank::General)
    }

    #[setter]
    fn set_r(this: Py<Self>, values: &Bound<PyAny>) -> PyResult<()> {
        Self::r(this).assign(values)
    }

    /// The float registers, as patterns.
    #[getter]
    fn f(this: Py<Self>) -> Registers {
        Registers::new(this, Bank::Float)
    }

    #[setter]
    fn set_f(this: Py<Self>, values: &Bound<PyAny>) -> PyResult<()> {
        Self::f(this).assign(values)
    }

    /// The register or the bank with this name.
    fn _register<'py>(this: &Bound<'py, Self>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        registers::named(name)?.get(this)
    }

    fn _set_register(this: &Bound<Self>, name: &str, value: &Bound<PyAny>) -> PyResult<()> {
        registers::named(name)?.set(this, value)
    }

    /// Installs a callable, or the stand-in that a string names.
    fn _hook(this: &Bound<Self>, address: u32, hook: &Bound<PyAny>) -> PyResult<()> {
        if let Ok(name) = hook.cast::<PyString>() {
            let kind: Kind = name.to_str()?.parse().map_err(invalid)?;
            Self::with(this, |state| {
                state.runtime()?.hook(&mut state.machine, address, kind)
            })?;
        } else if let Ok(function) = hook.cast::<StringFunction>() {
            Self::with(this, |state| {
                state.machine.hook(address, function.get().body)
            })?;
        } else if hook.is_callable() {
            Self::with(this, |state| state.machine.breakpoint(address))?;
        } else {
            return Err(PyTypeError::new_err(format!(
                "a hook must be callable, and {hook:?} is not"
            )));
        }
        this.get().hooks.bind(this.py()).set_item(address, hook)
    }

    fn _unhook(this: &Bound<Self>, address: u32) -> PyResult<()> {
        let hooks = this.get().hooks.bind(this.py());
        if hooks.contains(address)? {
            Self::with(this, |state| state.machine.unhook(address))?;
        }
        hooks.del_item(address)
    }

    fn _serve_imports(this: &Bound<Self>) -> PyResult<()> {
        Self::with(this, |state| {
            state
                .new_runtime()?
                .serve_imports(&mut state.machine)
                .map(drop)
        })
    }

    fn _constructors(this: &Bound<Self>) -> PyResult<Vec<u32>> {
        Self::with(this, |state| {
            Ok(state.machine.program().constructors().into())
        })
    }

    /// The states of `rand` and of `lrand48`, after setting those that are given.
    #[pyo3(signature = (rand = None, lrand48 = None))]
    fn _generators(
        this: &Bound<Self>,
        rand: Option<Wrapped>,
        lrand48: Option<Wrapped>,
    ) -> PyResult<(u64, u64)> {
        Self::with(this, |state| {
            let (runtime, machine) = (state.runtime()?, &mut state.machine);
            rand.map_or(Ok(()), |it| runtime.rand.set_state(machine, it.0 as u64))?;
            lrand48.map_or(Ok(()), |it| runtime.lrand48.set_state(machine, it.0 as u64))?;
            Ok((
                runtime.rand.state(machine)?,
                runtime.lrand48.state(machine)?,
            ))
        })
    }

    fn _checkpoint(this: &Bound<Self>) -> PyResult<()> {
        if Self::with(this, |state| Ok(state.tenure == Tenure::Lent))? {
            return Err(PyRuntimeError::new_err(
                "a suite's checkpoint is the end of `set_up`",
            ));
        }
        Self::change(this, Machine::checkpoint)
    }

    fn _reset(this: &Bound<Self>) -> PyResult<()> {
        Self::change(this, Machine::reset)
    }

    /// All 128 bits of a general register.
    fn get<'py>(this: &Bound<'py, Self>, i: isize) -> PyResult<Bound<'py, PyAny>> {
        Bank::General.item(i)?.get(this)
    }

    /// Sets the low 64 bits of a general register, or all of it if `bits` is 128.
    #[pyo3(signature = (i, v, bits = 64))]
    fn set(this: &Bound<Self>, i: isize, v: Wrapped, bits: u32) -> PyResult<()> {
        let register = Register::Gpr(Bank::General.index(i)?);
        let mask = if bits == 128 {
            u128::MAX
        } else {
            u64::MAX.into()
        };
        registers::set_bits(this, register, v.0, mask)
    }

    /// Sets the low 64 bits of a general register to `v`, sign-extended from 32.
    fn set32(this: &Bound<Self>, i: isize, v: Wrapped) -> PyResult<()> {
        Self::set(this, i, Wrapped(v.word() as i32 as u128), 64)
    }

    // The dict breaks any cycle by itself, so there is no `__clear__`.
    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        visit.call(&self.hooks)
    }
}

fn width(n: usize) -> PyResult<usize> {
    let refuse = || PyValueError::new_err(format!("a value has 1 to 16 bytes, not {n}"));
    (1..=16).contains(&n).then_some(n).ok_or_else(refuse)
}

/// A script sees RAM alone, without the mirrors and the scratchpad.
#[inline]
fn locate(state: &State, place: &Place, length: usize, access: Access) -> Result<u32> {
    let address = place.resolve(&state.machine)?;
    if state.scripted && address as usize + length > RAM_SIZE as usize {
        return Err(Error::Memory(FaultKind::Unmapped {
            access,
            address: address.max(RAM_SIZE),
        }));
    }
    Ok(address)
}
