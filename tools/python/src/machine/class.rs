//! The methods of a machine. Scripts subclass it, so every name that `eemu` lacks is private here.

use pyo3::exceptions::{PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyString, PyTuple};
use pyo3::{PyTraverseError, PyVisit};
use shakedown_hooks::{Kind, Runtime, Startup, pending_constructors, skip_constructors};
use shakedown_machine::{Machine, Register};

use super::arguments::{self, Place};
use super::registers::{self, Bank, Item};
use super::state::{Core, Loan, State};
use super::{Ram, Registers, StringFunction, call, memory, stepping};
use crate::error::invalid;
use crate::float::Named;
use crate::image::Image;
use crate::number::Wrapped;

#[pymethods]
impl Core {
    #[new]
    #[pyo3(signature = (*_args, **_keywords))]
    fn new(py: Python, _args: &Bound<PyTuple>, _keywords: Option<&Bound<PyDict>>) -> Self {
        Self::empty(py)
    }

    fn _open(&self, image: &Image, float: Named, scripted: bool) -> PyResult<()> {
        if scripted && image.0.console().ram().start != 0 {
            let console = image.0.console();
            return Err(invalid(format!(
                "`eemu` has no {console}: use `shakedown.Machine`"
            )));
        }
        let mut machine = Machine::new(&image.0, float.0).map_err(invalid)?;
        if scripted {
            machine.driver().use_flat_memory();
        }
        self.fill(machine, scripted)
    }

    /// Calls a guest function, and gives the low 32 bits of `v0` unless `returns` says otherwise.
    #[pyo3(signature = (addr, args = None, limit = None, *, returns = "unsigned", registers = None))]
    fn call(
        this: &Bound<Self>,
        addr: Place,
        args: Option<&Bound<PyAny>>,
        limit: Option<u64>,
        returns: &str,
        registers: Option<&Bound<PyDict>>,
    ) -> PyResult<Py<PyAny>> {
        let read = arguments::reader(returns)?;
        let mut values = args.map_or(Ok(Vec::new()), |it| arguments::arguments(this, it))?;
        if let Some(registers) = registers {
            values.extend(arguments::registers(this, registers)?);
        }
        match Self::with(this, |state| Ok((state.preset.take(), state.depth)))? {
            (_, 1..) if this.get().is_scripted() => Bank::General.detach(this)?,
            (Some(register), _) if !this.get().is_scripted() => {
                return Err(PyValueError::new_err(format!(
                    "a call clears the general registers: pass `registers={{\"{register}\": ...}}`"
                )));
            }
            _ => {}
        }
        let (returned, model) = call::call(this, &addr, &values, limit)?;
        read(this.py(), returned, model)
    }

    /// Sets the registers as a script's call does, and runs nothing.
    fn _enter(this: &Bound<Self>, addr: Place, args: &Bound<PyAny>) -> PyResult<()> {
        stepping::enter(this, addr, args)
    }

    /// Runs one instruction, and gives `None`, a branch's target or `annul`.
    fn _execute(
        this: &Bound<Self>,
        pc: Wrapped,
        word: Wrapped,
        annul: Py<PyAny>,
    ) -> PyResult<Py<PyAny>> {
        stepping::execute(this, pc, word, annul)
    }

    /// Steps to where Python is needed, and counts that step too. Gives both pcs, and the word or
    /// the hook there.
    #[pyo3(signature = (from, to, /))]
    fn _skip<'py>(
        this: &Bound<'py, Self>,
        from: (u32, u32),
        to: (u32, u64, u64),
    ) -> PyResult<(u32, u32, u32, Option<Bound<'py, PyAny>>)> {
        stepping::skip(this, from, to)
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
            let (start, until) = (start.resolve(machine)?, until.resolve(machine)?);
            Ok(machine.driver().start_at(start, until))
        };
        call::drive(this, limit, prepare).map(drop)
    }

    /// The length of the last call: one step for each instruction and each hook.
    #[getter]
    fn steps(this: &Bound<Self>) -> PyResult<u64> {
        Self::with(this, |state| Ok(state.steps))
    }

    #[setter]
    fn set_steps(this: &Bound<Self>, steps: u64) -> PyResult<()> {
        Self::with(this, |state| {
            state.steps = steps;
            Ok(())
        })
    }

    /// The integer in `n` bytes, in the guest's order and at any alignment.
    #[pyo3(signature = (addr, n, signed = None))]
    fn load<'py>(
        this: &Bound<'py, Self>,
        addr: Place,
        n: usize,
        signed: Option<&Bound<PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        memory::load(this, addr, n, signed)
    }

    /// Stores the low `n` bytes of `value`.
    fn store(this: &Bound<Self>, addr: Place, n: u32, value: &Bound<PyAny>) -> PyResult<()> {
        memory::store(this, addr, n, value)
    }

    /// The bytes at a place, and their origin for a report.
    fn _read<'py>(
        this: &Bound<'py, Self>,
        place: Place,
        length: usize,
    ) -> PyResult<(Bound<'py, PyBytes>, (u32, usize))> {
        memory::read(this, place, length)
    }

    fn _write(this: &Bound<Self>, place: Place, data: &[u8]) -> PyResult<()> {
        memory::write(this, place, data)
    }

    fn _c_string(this: &Bound<Self>, place: Place) -> PyResult<Vec<u8>> {
        Self::with(this, |State { machine, .. }| {
            Ok(machine.c_string(place.resolve(machine)?)?.into())
        })
    }

    fn _alloc(this: &Bound<Self>, size: usize) -> PyResult<u32> {
        Self::with(this, |state| state.machine.alloc_bytes(size))
    }

    fn _free(this: &Bound<Self>, address: u32) -> PyResult<bool> {
        Self::with(this, |state| state.machine.free(address))
    }

    fn _resolve(this: &Bound<Self>, place: Place) -> PyResult<u32> {
        Self::with(this, |state| place.resolve(&state.machine))
    }

    /// RAM, live, from its first byte.
    #[getter]
    fn mem(this: &Bound<Self>) -> PyResult<Ram> {
        Ram::main(this)
    }

    #[getter]
    fn _vumem(this: Py<Self>) -> Ram {
        Ram::of_vu0(this)
    }

    #[setter]
    fn set_mem(this: &Bound<Self>, data: &Bound<PyAny>) -> PyResult<()> {
        Ram::main(this)?.assign(data)
    }

    /// The general registers, as unsigned 128-bit integers.
    #[getter]
    fn r(this: Py<Self>) -> Registers {
        Registers::new(this, Bank::General)
    }

    #[setter]
    fn set_r(this: Py<Self>, values: &Bound<PyAny>) -> PyResult<()> {
        Item::Bank(Bank::General).set(this.bind(values.py()), values)
    }

    /// The float registers, as patterns.
    #[getter]
    fn f(this: Py<Self>) -> Registers {
        Registers::new(this, Bank::Float)
    }

    #[setter]
    fn set_f(this: Py<Self>, values: &Bound<PyAny>) -> PyResult<()> {
        Item::Bank(Bank::Float).set(this.bind(values.py()), values)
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
                Runtime::new(&mut state.machine)?.hook(&mut state.machine, address, kind)
            })?;
        } else if let Ok(function) = hook.cast::<StringFunction>() {
            Self::with(this, |state| {
                state.machine.hook(address, function.get().body)
            })?;
        } else if hook.is_callable() {
            Self::with(this, |state| state.machine.driver().breakpoint(address))?;
        } else {
            return Err(PyTypeError::new_err(format!(
                "a hook must be callable, or a kind such as \"nop\" or \"return:0\", and {hook:?} is neither"
            )));
        }
        this.get().hooks.bind(this.py()).set_item(address, hook)
    }

    fn _unhook(this: &Bound<Self>, address: u32) -> PyResult<()> {
        let hooks = this.get().hooks.bind(this.py());
        if hooks.contains(address)? {
            Self::with(this, |state| state.machine.driver().unhook(address))?;
        }
        hooks.del_item(address)
    }

    /// Brings the program up as far as its constructors, which may need Python's hooks.
    fn _serve_imports(this: &Bound<Self>) -> PyResult<()> {
        Self::with(this, |state| {
            Startup::default().serve(&mut state.machine).map(drop)
        })
    }

    fn _constructors(this: &Bound<Self>) -> PyResult<Vec<u32>> {
        Self::with(this, |state| pending_constructors(&mut state.machine))
    }

    fn _constructed(this: &Bound<Self>) -> PyResult<()> {
        Self::with(this, |state| skip_constructors(&mut state.machine))
    }

    /// The states of `rand` and of `lrand48`, after setting those that are given.
    #[pyo3(signature = (rand = None, lrand48 = None))]
    fn _generators(
        this: &Bound<Self>,
        rand: Option<Wrapped>,
        lrand48: Option<Wrapped>,
    ) -> PyResult<(u64, u64)> {
        Self::with(this, |state| {
            let (runtime, machine) = (Runtime::new(&mut state.machine)?, &mut state.machine);
            rand.map_or(Ok(()), |it| runtime.rand.set_state(machine, it.0 as u64))?;
            lrand48.map_or(Ok(()), |it| runtime.lrand48.set_state(machine, it.0 as u64))?;
            Ok((
                runtime.rand.state(machine)?,
                runtime.lrand48.state(machine)?,
            ))
        })
    }

    fn _checkpoint(this: &Bound<Self>) -> PyResult<()> {
        if Self::with(this, |state| Ok(state.loan == Loan::Lent))? {
            return Err(PyRuntimeError::new_err(
                "a suite's checkpoint is the end of `set_up`",
            ));
        }
        Self::change(this, Machine::checkpoint)
    }

    fn _reset(this: &Bound<Self>) -> PyResult<()> {
        Self::with(this, |state| {
            state.preset = None;
            state.machine.reset();
            Ok(())
        })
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
