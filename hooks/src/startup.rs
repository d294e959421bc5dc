//! The one way in which every front end makes a new machine ready for calls.

use std::fmt;

use shakedown_machine::{Error, FaultKind, Machine, Ptr, Result};
use shakedown_program::IMPORT_DATA_BASE;

use crate::{Output, Request, Runtime, linked, serve_kernel};

// How far the constructors have come. It is 0 at first.
const STARTED: u8 = 1;
const DONE: u8 = 2;

/// What a user can choose about bringing a program up.
#[derive(Clone, Default)]
pub struct Startup {
    /// Functions to replace. They are in place for the constructors, and outrank any other hook.
    pub hooks: Vec<Request>,
    /// Leaves out the constructors of the overlay, the shared object and its libraries.
    pub skip_constructors: bool,
    /// Where the guest's text goes, if not to standard output.
    pub output: Option<Output>,
}

impl Startup {
    /// Serves the program's imports and kernel calls, sets up its thread, installs the hooks, runs
    /// the constructors and takes a checkpoint.
    pub fn bring_up(&self, machine: &mut Machine) -> Result<Runtime> {
        self.bring_up_with(machine, Runtime::new)
    }

    /// As [`bring_up`](Self::bring_up), with `set_up` between the constructors and the checkpoint.
    ///
    /// Constructors that fail are undone, and left to `set_up`, which may hook what they need and
    /// call [`run_constructors`], or call [`skip_constructors`]. If it does neither, their failure
    /// is the result.
    pub fn bring_up_with<T, E: From<Error>>(
        &self,
        machine: &mut Machine,
        set_up: impl FnOnce(&mut Machine) -> Result<T, E>,
    ) -> Result<T, E> {
        let runtime = self.serve(machine)?;
        machine.checkpoint();
        let constructed = match self.skip_constructors {
            true => skip_constructors(machine),
            false => run_constructors(machine),
        };
        if let Err(error) = constructed {
            machine.reset();
            // Whatever else `set_up` meets may well follow from the missing constructors.
            let outcome = set_up(machine);
            return match machine.read(constructed_flag(machine, &runtime)?)? {
                DONE => self.finish(machine, &runtime, outcome?),
                STARTED => outcome.and(Err(error.into())),
                _ => Err(error.into()),
            };
        }
        let made = set_up(machine)?;
        self.finish(machine, &runtime, made)
    }

    /// The first step of [`bring_up`](Self::bring_up), for a front end that must call the
    /// [`pending_constructors`] itself.
    pub fn serve(&self, machine: &mut Machine) -> Result<Runtime> {
        let mut runtime = Runtime::new(machine)?;
        if let Some(output) = &self.output {
            runtime.output = output.clone();
            machine.services().attach(runtime.clone());
        }
        runtime.serve_imports(machine)?;
        serve_kernel(machine)?;
        linked::prepare(machine, &runtime)?;
        self.hook(machine, &runtime).map(|()| runtime)
    }

    fn hook(&self, machine: &mut Machine, runtime: &Runtime) -> Result<()> {
        (self.hooks.iter()).try_for_each(|it| runtime.hook(machine, it.place.as_str(), it.kind))
    }

    fn finish<T, E: From<Error>>(
        &self,
        machine: &mut Machine,
        runtime: &Runtime,
        made: T,
    ) -> Result<T, E> {
        self.hook(machine, runtime)?;
        machine.checkpoint();
        Ok(made)
    }
}

impl fmt::Debug for Startup {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Startup")
            .field("hooks", &self.hooks)
            .field("skip_constructors", &self.skip_constructors)
            .finish_non_exhaustive()
    }
}

/// Calls the program's constructors in order, unless they have run or were skipped.
pub fn run_constructors(machine: &mut Machine) -> Result<()> {
    construct(machine, |_, _| false)
}

/// As [`run_constructors`], for a library of which only a part is needed. A constructor that uses
/// an import that nothing serves ends there, and the next one runs. Gives those that ended so.
pub fn attempt_constructors(machine: &mut Machine) -> Result<Vec<u32>> {
    let (program, mut cut_short) = (machine.program().clone(), Vec::new());
    // Data whose type the file does not give is placed among the imported functions.
    let is_import = |address| address >= IMPORT_DATA_BASE && program.symbol_at(address).is_some();
    let outcome = construct(machine, |constructor, kind| {
        let unserved = kind == FaultKind::UnservedImport
            || matches!(kind, FaultKind::Unmapped { address, .. } if is_import(address));
        cut_short.extend(unserved.then_some(constructor));
        unserved
    });
    // A failure here is the one to report, and not an earlier one that this would have excused.
    skip_constructors(machine)?;
    outcome.map(|()| cut_short)
}

fn construct(machine: &mut Machine, mut excused: impl FnMut(u32, FaultKind) -> bool) -> Result<()> {
    for address in pending_constructors(machine)? {
        set_progress(machine, STARTED)?;
        match machine.call(address, &[]) {
            Err(Error::Fault(fault)) if excused(address, fault.kind) => {}
            Err(Error::Fault(mut fault)) => {
                fault.callers.push("the program's constructors".into());
                return Err(Error::Fault(fault));
            }
            outcome => _ = outcome?,
        }
    }
    skip_constructors(machine)
}

/// The program's constructors, unless they have run or were skipped.
pub fn pending_constructors(machine: &mut Machine) -> Result<Vec<u32>> {
    let runtime = Runtime::new(machine)?;
    let are_pending = machine.read(constructed_flag(machine, &runtime)?)? != DONE;
    let all = machine.program().constructors().iter().copied();
    Ok(all.filter(|_| are_pending).collect())
}

/// Says that the program is to do without its constructors.
pub fn skip_constructors(machine: &mut Machine) -> Result<()> {
    set_progress(machine, DONE)
}

fn set_progress(machine: &mut Machine, progress: u8) -> Result<()> {
    let runtime = Runtime::new(machine)?;
    machine.write(constructed_flag(machine, &runtime)?, progress)
}

fn constructed_flag(machine: &Machine, runtime: &Runtime) -> Result<Ptr<u8>> {
    runtime.constructed.contents(machine)
}
