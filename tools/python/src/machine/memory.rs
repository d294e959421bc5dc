//! Integers and bytes in a machine's memory.

use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBytes, PyInt};
use shakedown_machine::{Access, Error, FaultKind, Machine, RAM_SIZE, Result};

use super::arguments::Place;
use super::state::{Core, State};
use crate::number::{self, Wrapped};

pub fn load<'py>(
    this: &Bound<'py, Core>,
    addr: Place,
    n: usize,
    signed: Option<&Bound<PyAny>>,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, signed) = (this.py(), signed.map_or(Ok(false), Bound::is_truthy)?);
    if !(1..=16).contains(&n) {
        let (data, keywords) = (
            read(this, addr, n)?.0,
            [("signed", signed)].into_py_dict(py)?,
        );
        return (py.get_type::<PyInt>()).call_method(
            "from_bytes",
            (data, number::order_name(order(this)?)),
            Some(&keywords),
        );
    }
    let (spare, mut bytes) = (128 - 8 * n, [0; 16]);
    Core::with(this, |State { machine, .. }| {
        let address = locate(this, machine, &addr, n, Access::Read)?;
        bytes[..n].copy_from_slice(machine.bytes(address, n)?);
        machine.platform().byte_order().arrange(&mut bytes[..n]);
        Ok(())
    })?;
    Ok(match signed {
        true => number::signed(py, i128::from_le_bytes(bytes) << spare >> spare).into_any(),
        false => number::unsigned(py, u128::from_le_bytes(bytes)).into_any(),
    })
}

pub fn store(this: &Bound<Core>, addr: Place, n: u32, value: &Bound<PyAny>) -> PyResult<()> {
    if n <= 16 {
        let bytes = &mut value.extract::<Wrapped>()?.0.to_le_bytes()[..n as usize];
        return Core::with(this, |State { machine, .. }| {
            machine.platform().byte_order().arrange(bytes);
            let address = locate(this, machine, &addr, bytes.len(), Access::Write)?;
            machine.write_bytes(address, bytes)
        });
    }
    // Past the end of RAM, the write fails whatever it holds.
    let n = n.min(RAM_SIZE + 1);
    let mask = PyInt::new(this.py(), 1).lshift(8 * n)?.sub(1)?;
    let data = value
        .bitand(mask)?
        .call_method1("to_bytes", (n, number::order_name(order(this)?)))?;
    write(this, addr, data.extract()?)
}

pub fn read<'py>(
    this: &Bound<'py, Core>,
    place: Place,
    length: usize,
) -> PyResult<(Bound<'py, PyBytes>, (u32, usize))> {
    let (bytes, origin) = Core::with(this, |State { machine, .. }| {
        let address = locate(this, machine, &place, length, Access::Read)?;
        Ok((
            machine.bytes(address, length)?.to_vec(),
            machine.inspect().origin(address),
        ))
    })?;
    Ok((
        PyBytes::new(this.py(), &bytes),
        (origin.address, origin.moment),
    ))
}

pub fn write(this: &Bound<Core>, place: Place, data: &[u8]) -> PyResult<()> {
    Core::with(this, |state| {
        let address = locate(this, &state.machine, &place, data.len(), Access::Write)?;
        state.machine.write_bytes(address, data)
    })
}

fn order(core: &Bound<Core>) -> PyResult<shakedown_machine::ByteOrder> {
    Core::with(core, |state| Ok(state.machine.platform().byte_order()))
}

/// A script sees RAM alone, without the mirrors and the scratchpad.
#[inline]
fn locate(
    core: &Bound<Core>,
    machine: &Machine,
    place: &Place,
    length: usize,
    access: Access,
) -> Result<u32> {
    let address = place.of_size(machine, length)?;
    if core.get().is_scripted() && length.saturating_add(address as usize) > RAM_SIZE as usize {
        return Err(Error::Memory(FaultKind::Unmapped {
            access,
            address: address.max(RAM_SIZE),
        }));
    }
    Ok(address)
}
