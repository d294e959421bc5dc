//! Single instructions, for `eemu` scripts that drive or override them.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use shakedown_machine::{Executed, Machine, Ptr, Result};

use super::arguments::{self, Place};
use super::call;
use super::registers::Bank;
use super::state::{Core, State};
use crate::number::Wrapped;

/// How long [`step`] may keep Python from seeing a signal.
const STEPS_PER_BREATH: u64 = 1 << 16;

pub fn enter(this: &Bound<Core>, addr: Place, args: &Bound<PyAny>) -> PyResult<()> {
    let values = arguments::arguments(this, args)?;
    Bank::General.detach(this)?;
    Core::with(this, |State { machine, .. }| {
        let address = addr.resolve(machine)?;
        let run = machine.driver().start(address, &values)?;
        machine.driver().finish(run);
        Ok(())
    })
}

pub fn execute(
    this: &Bound<Core>,
    pc: Wrapped,
    word: Wrapped,
    annul: Py<PyAny>,
) -> PyResult<Py<PyAny>> {
    match Core::with(this, |state| {
        state.machine.driver().execute(pc.word(), word.word())
    })? {
        Executed::Next | Executed::NotTaken => Ok(this.py().None()),
        Executed::Branch(target) => target.into_py_any(this.py()),
        Executed::Annul => Ok(annul),
    }
}

pub fn skip<'py>(
    this: &Bound<'py, Core>,
    from: (u32, u32),
    to: (u32, u64, u64),
) -> PyResult<(u32, u32, u32, Option<Bound<'py, PyAny>>)> {
    let (pc, next, word) = Core::with(this, |State { machine, steps, .. }| {
        let (pc, next) = step(machine, steps, from, to)?;
        *steps = steps.saturating_add((pc != to.0).into());
        let is_code = pc != to.0 && !machine.inspect().is_hooked(pc);
        Ok((
            pc,
            next,
            is_code.then(|| machine.read(Ptr::new(pc))).transpose()?,
        ))
    })?;
    let hook = word.map_or_else(|| call::hook_at(this, pc), |_| Ok(None))?;
    Ok((pc, next, word.unwrap_or(0), hook))
}

/// Steps from `pc`, which `next` follows, and gives both again. It stops before `until`, a hook,
/// the limit, or an instruction whose opcode has its bit in `opcodes`.
fn step(
    machine: &mut Machine,
    steps: &mut u64,
    (mut pc, mut next): (u32, u32),
    (until, limit, opcodes): (u32, u64, u64),
) -> Result<(u32, u32)> {
    let end = limit.min(steps.saturating_add(STEPS_PER_BREATH));
    while *steps < end && pc != until && !machine.inspect().is_hooked(pc) {
        let word: u32 = machine.read(Ptr::new(pc))?;
        if opcodes >> (word >> 26) & 1 != 0 {
            break;
        }
        *steps += 1;
        (pc, next) = match machine.driver().execute(pc, word)? {
            Executed::Next | Executed::NotTaken => (next, next.wrapping_add(4)),
            Executed::Branch(target) => (next, target),
            Executed::Annul => (next.wrapping_add(4), next.wrapping_add(8)),
        };
    }
    Ok((pc, next))
}
