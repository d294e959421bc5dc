//! What a machine holds, and who may use it when.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};

use pyo3::exceptions::{PyBufferError, PyRuntimeError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use shakedown_machine::{Error, Machine, Register, Result};

use super::registers::Views;
use crate::error::{from_program, invalid};

/// Watching for writes through a buffer slows each call, and starting to watch is slower still.
/// So the watch ends only after this many calls in a row without a buffer.
const CALLS_TO_CONCEAL: u32 = 100;

thread_local!(static THREAD: ThreadId = thread::current().id());

/// What `shakedown.Machine` and `eemu_rs.Machine` share.
#[pyclass(frozen, subclass, module = "shakedown._native")]
pub struct Core {
    /// Empty until `__init__`, which a subclass may call with any arguments.
    state: Mutex<Option<State>>,
    /// Each hook by its address, as it was given.
    #[pyo3(get, name = "_hooks")]
    pub(super) hooks: Py<PyDict>,
    /// How many buffers of RAM are alive.
    pub(super) exports: AtomicUsize,
    /// Whether it follows the conventions of `eemu` scripts.
    scripted: AtomicBool,
    pub(super) views: Views,
}

pub struct State {
    pub machine: Machine,
    /// The length of the last call, unless a script has assigned another.
    pub steps: u64,
    /// A general register that was set between calls, and which a call would clear.
    pub preset: Option<Register>,
    /// How many calls are under way, all on the thread `caller`.
    pub depth: u32,
    caller: ThreadId,
    /// While RAM is exposed: its address, and the calls since the last buffer.
    exposed: Option<(usize, u32)>,
    pub loan: Loan,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Loan {
    Own,
    /// `machine` is a suite's, for one of its methods.
    Lent,
    /// The suite has its machine back, and `machine` only keeps the place.
    Returned,
}

impl State {
    fn new(machine: Machine) -> Self {
        Self {
            machine,
            steps: 0,
            preset: None,
            depth: 0,
            caller: THREAD.with(|id| *id),
            exposed: None,
            loan: Loan::Own,
        }
    }

    /// The start of RAM, for a buffer.
    pub fn expose(&mut self) -> *mut u8 {
        let address = match self.exposed {
            Some((address, _)) => address,
            None => self.machine.driver().expose_ram().expose_provenance(),
        };
        self.exposed = Some((address, 0));
        std::ptr::with_exposed_provenance_mut(address)
    }

    #[inline]
    pub fn enter_call(&mut self, has_buffers: bool) {
        (self.depth, self.caller) = (self.depth + 1, THREAD.with(|id| *id));
        self.preset = None;
        if let Some((_, calls)) = self.exposed.as_mut().filter(|_| !has_buffers) {
            *calls += 1;
            if *calls > CALLS_TO_CONCEAL {
                self.exposed = None;
                self.machine.driver().conceal_ram();
            }
        }
    }
}

impl Core {
    pub(super) fn empty(py: Python) -> Self {
        Self {
            state: Mutex::new(None),
            hooks: PyDict::new(py).unbind(),
            exports: AtomicUsize::new(0),
            scripted: AtomicBool::new(false),
            views: Views::default(),
        }
    }

    #[inline]
    pub(super) fn lock(&self) -> MutexGuard<'_, Option<State>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    pub(super) fn has_buffers(&self) -> bool {
        self.exports.load(Ordering::Relaxed) > 0
    }

    #[inline]
    pub(super) fn is_scripted(&self) -> bool {
        self.scripted.load(Ordering::Relaxed)
    }

    /// Gives it its machine. That happens once, since a buffer may point into it.
    pub(super) fn fill(&self, machine: Machine, scripted: bool) -> PyResult<()> {
        match &mut *self.lock() {
            Some(_) => Err(PyRuntimeError::new_err("the machine has a program already")),
            empty => {
                *empty = Some(State::new(machine));
                self.scripted.store(scripted, Ordering::Relaxed);
                Ok(())
            }
        }
    }

    /// Runs `work`, which must not run Python code, unless the machine is not this thread's to use.
    #[inline]
    pub fn with<T>(this: &Bound<Self>, work: impl FnOnce(&mut State) -> Result<T>) -> PyResult<T> {
        let outcome = match &mut *this.get().lock() {
            None => Err("the machine has no program: its `__init__` was not called"),
            Some(State {
                loan: Loan::Returned,
                ..
            }) => Err("a suite's machine can be used only inside the suite's methods"),
            Some(state) if state.depth > 0 && THREAD.with(|id| *id != state.caller) => {
                Err("the machine is in a call on another thread")
            }
            Some(state) => Ok(work(state)),
        };
        outcome
            .map_err(PyRuntimeError::new_err)?
            .map_err(|error| Self::exception(this, error))
    }

    /// As [`with`](Self::with), for a change that cannot fail.
    #[inline]
    pub(super) fn change(this: &Bound<Self>, change: impl FnOnce(&mut Machine)) -> PyResult<()> {
        Self::with(this, |state| {
            change(&mut state.machine);
            Ok(())
        })
    }

    /// A guest's failure becomes whatever the class's `_fault` makes of it.
    #[cold]
    fn exception(this: &Bound<Self>, error: Error) -> PyErr {
        let pc = match error {
            Error::Program(own) => return from_program(own),
            Error::Start(_) | Error::OutOfMemory(_) | Error::Argument(_) | Error::Register(..) => {
                return invalid(error);
            }
            Error::Fault(ref fault) => Some(fault.pc),
            _ => None,
        };
        let exception = this.call_method1("_fault", (error.to_string(), pc));
        exception.map_or_else(|own| own, PyErr::from_value)
    }

    /// Makes this the face of a suite's `machine` for the length of `work`.
    ///
    /// After an error `machine` is another one, and the suite must not go on.
    pub fn lend<T>(&self, machine: &mut Machine, work: impl FnOnce() -> T) -> PyResult<T> {
        let mut exchange = |loan| {
            if let Some(state) = &mut *self.lock() {
                std::mem::swap(&mut state.machine, machine);
                state.loan = loan;
            }
        };
        exchange(Loan::Lent);
        let result = work();
        if self.has_buffers() {
            // The suite would free the memory under the buffer, so it does not get it back.
            return Err(PyBufferError::new_err(
                "a buffer of a suite's `mem` must be released before the method returns",
            ));
        }
        exchange(Loan::Returned);
        Ok(result)
    }
}
