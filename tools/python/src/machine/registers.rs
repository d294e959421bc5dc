//! Live views of the register banks, which behave as lists of fixed length.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use pyo3::exceptions::{PyAttributeError, PyIndexError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyIterator, PyList, PySlice};
use pyo3::{PyTraverseError, PyVisit};
use shakedown_machine::Register;

use super::state::Core;
use crate::number::{Wrapped, unsigned};

/// What a view turns into when a script replaces its bank.
type Kept = Arc<OnceLock<Py<PyList>>>;

/// For each bank, what its live views share.
#[derive(Default)]
pub struct Views(Mutex<Vec<(Bank, Kept)>>);

impl Views {
    fn of(&self, bank: Bank) -> Kept {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !(all.iter()).any(|(it, kept)| *it == bank && kept.get().is_none()) {
            all.retain(|(it, _)| *it != bank);
            all.push((bank, Kept::default()));
        }
        let found = all.iter().find(|(it, _)| *it == bank);
        found.map(|(_, kept)| kept.clone()).unwrap_or_default()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Bank {
    General,
    Float,
    Vectors,
    Integers,
    Lanes(Register),
}

/// What an attribute or an index stands for.
pub enum Item {
    Whole(Register),
    /// The 32 bits from this bit up.
    Lane(Register, u8),
    Bank(Bank),
}

pub fn named(name: &str) -> PyResult<Item> {
    Ok(match name {
        "hi" => Item::Whole(Register::Hi),
        "lo" => Item::Whole(Register::Lo),
        "hi1" => Item::Whole(Register::Hi1),
        "lo1" => Item::Whole(Register::Lo1),
        "acc" => Item::Whole(Register::Acc),
        "fcr31" => Item::Whole(Register::Fcr31),
        "q" => Item::Whole(Register::Q),
        "vf" => Item::Bank(Bank::Vectors),
        "vi" => Item::Bank(Bank::Integers),
        "vacc" => Item::Bank(Bank::Lanes(Register::VuAcc)),
        _ => return Err(PyAttributeError::new_err(name.to_owned())),
    })
}

impl Bank {
    fn len(self) -> isize {
        match self {
            Self::Lanes(_) => 4,
            Self::Integers => 16,
            _ => 32,
        }
    }

    pub fn index(self, index: isize) -> PyResult<u8> {
        let length = self.len();
        if !(-length..length).contains(&index) {
            return Err(PyIndexError::new_err(format!(
                "there is no register {index} of {length}"
            )));
        }
        Ok(index.rem_euclid(length) as u8)
    }

    pub fn item(self, index: isize) -> PyResult<Item> {
        let index = self.index(index)?;
        Ok(match self {
            Self::General => Item::Whole(Register::Gpr(index)),
            Self::Float => Item::Whole(Register::Fpr(index)),
            Self::Integers => Item::Whole(Register::Vi(index)),
            Self::Vectors => Item::Bank(Self::Lanes(Register::Vf(index))),
            Self::Lanes(register) => Item::Lane(register, 32 * index),
        })
    }

    /// In `eemu` a bank is a list, which a script may hold on to while the machine gets a new one,
    /// and put back later. So the views that it holds become copies.
    pub fn detach(self, core: &Bound<Core>) -> PyResult<()> {
        let kept = core.get().views.of(self);
        if core.get().is_scripted() && Arc::strong_count(&kept) > 2 {
            _ = kept.set(self.copy(core)?.unbind());
        }
        Ok(())
    }

    /// The values as plain lists, which later changes do not reach.
    fn copy<'py>(self, core: &Bound<'py, Core>) -> PyResult<Bound<'py, PyList>> {
        let values = (0..self.len()).map(|index| match self.item(index)? {
            Item::Bank(lanes) => lanes.copy(core).map(Bound::into_any),
            item => item.get(core),
        });
        PyList::new(core.py(), values.collect::<PyResult<Vec<_>>>()?)
    }
}

impl Item {
    pub fn get<'py>(self, core: &Bound<'py, Core>) -> PyResult<Bound<'py, PyAny>> {
        let read = |register| Core::with(core, |state| Ok(state.machine.register(register)));
        let value = match self {
            Self::Whole(register) => read(register)?,
            Self::Lane(register, shift) => read(register)? >> shift & 0xffff_ffff,
            Self::Bank(bank) => {
                let view = Registers::new(core.clone().unbind(), bank);
                return Ok(Bound::new(core.py(), view)?.into_any());
            }
        };
        Ok(unsigned(core.py(), value).into_any())
    }

    pub fn set(self, core: &Bound<Core>, value: &Bound<PyAny>) -> PyResult<()> {
        let (register, shift, mask) = match self {
            Self::Whole(register) => (register, 0, u128::MAX),
            Self::Lane(register, shift) => (register, shift, 0xffff_ffff << shift),
            Self::Bank(bank) => {
                bank.detach(core)?;
                return Registers::new(core.clone().unbind(), bank).assign(value);
            }
        };
        set_bits(core, register, value.extract::<Wrapped>()?.0 << shift, mask)
    }
}

/// Sets those bits of a register that `mask` has.
pub fn set_bits(core: &Bound<Core>, register: Register, bits: u128, mask: u128) -> PyResult<()> {
    Core::with(core, |state| {
        let value = state.machine.register(register) & !mask | bits & mask;
        state.machine.set_register(register, value);
        if state.depth == 0 && matches!(register, Register::Gpr(1..)) {
            state.preset = Some(register);
        }
        Ok(())
    })
}

/// A live view of a bank of registers. `list(view)` and slices are copies.
#[pyclass(frozen, sequence, generic, module = "shakedown._native")]
pub struct Registers {
    core: Py<Core>,
    bank: Bank,
    kept: Kept,
}

impl Registers {
    pub(super) fn new(core: Py<Core>, bank: Bank) -> Self {
        let kept = core.get().views.of(bank);
        Self { core, bank, kept }
    }

    fn assign(&self, values: &Bound<PyAny>) -> PyResult<()> {
        let (core, length) = (self.core.bind(values.py()), self.__len__());
        let values = values
            .try_iter()?
            .take(length + 1)
            .collect::<PyResult<Vec<_>>>()?;
        if values.len() != length {
            return Err(PyValueError::new_err(format!(
                "expected exactly {length} values"
            )));
        }
        (0..)
            .zip(&values)
            .try_for_each(|(index, value)| self.bank.item(index)?.set(core, value))?;
        // A whole bank is put back, not passed.
        Core::with(core, |state| {
            Ok(state.preset.take_if(|_| self.bank == Bank::General))
        })
        .map(drop)
    }
}

#[pymethods]
impl Registers {
    /// The values as a list.
    fn copy<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        match self.kept.get() {
            Some(kept) => Ok(kept.bind(py).get_slice(0, usize::MAX)),
            None => self.bank.copy(self.core.bind(py)),
        }
    }

    fn __len__(&self) -> usize {
        self.bank.len() as usize
    }

    fn __getitem__<'py>(&self, index: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        if index.is_instance_of::<PySlice>() || self.kept.get().is_some() {
            return self.copy(index.py())?.as_any().get_item(index);
        }
        self.bank
            .item(index.extract()?)?
            .get(self.core.bind(index.py()))
    }

    fn __setitem__(&self, index: &Bound<PyAny>, value: &Bound<PyAny>) -> PyResult<()> {
        if let Some(kept) = self.kept.get() {
            return kept.bind(index.py()).as_any().set_item(index, value);
        } else if index.is_instance_of::<PySlice>() {
            let values = self.copy(index.py())?.into_any();
            values.set_item(index, value)?;
            return self.assign(&values);
        }
        self.bank
            .item(index.extract()?)?
            .set(self.core.bind(index.py()), value)
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        self.copy(py)?.try_iter()
    }

    fn __add__<'py>(&self, other: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        self.copy(other.py())?.as_any().add(other)
    }

    fn __eq__(&self, other: &Bound<PyAny>) -> PyResult<bool> {
        self.copy(other.py())?.eq(other)
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        self.copy(py)?.repr()?.extract()
    }

    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        visit.call(&self.core)
    }
}
