//! RAM as something like a `bytearray` whose size cannot change.

use std::ffi::c_int;
use std::ops::Range;
use std::sync::atomic::Ordering;

use pyo3::exceptions::{PyAttributeError, PyIndexError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::slice::PySliceIndices;
use pyo3::types::{PyByteArray, PyBytes, PyInt, PySlice};
use pyo3::{PyTraverseError, PyVisit, ffi};

use super::state::{Core, State};

const VU0_DATA: (u32, isize) = (0x1100_4000, 4096);
const PAGE: usize = 4096;

/// A machine's RAM: indexable, sliceable, and a writable buffer. It keeps the machine alive.
#[pyclass(frozen, sequence, module = "shakedown._native")]
pub struct Ram {
    core: Py<Core>,
    start: u32,
    size: isize,
}

impl Ram {
    pub(super) fn main(core: &Bound<Core>) -> PyResult<Self> {
        let ram = Core::with(core, |state| Ok(state.machine.platform().ram()))?;
        let (core, start, size) = (core.clone().unbind(), ram.start, ram.len() as isize);
        Ok(Self { core, start, size })
    }

    pub(super) fn of_vu0(core: Py<Core>) -> Self {
        let (start, size) = VU0_DATA;
        Self { core, start, size }
    }

    /// `look` may make a bytes object, which runs no Python code, but nothing else of Python's.
    fn look<T>(
        &self,
        py: Python,
        range: Range<usize>,
        look: impl FnOnce(&[u8]) -> T,
    ) -> PyResult<T> {
        Core::with(self.core.bind(py), |state| {
            state
                .machine
                .driver()
                .any_bytes(self.start + range.start as u32, range.len())
                .map(look)
        })
    }

    fn put(&self, py: Python, start: usize, data: &[u8]) -> PyResult<()> {
        Core::with(self.core.bind(py), |State { machine, .. }| {
            let mut driver = machine.driver();
            for (address, page) in (self.start + start as u32..)
                .step_by(PAGE)
                .zip(data.chunks(PAGE))
            {
                // Scripts restore all of RAM at once, and most pages need not be committed.
                if page.len() < PAGE || driver.any_bytes(address, PAGE)? != page {
                    driver.write_any_bytes(address, page)?;
                }
            }
            Ok(())
        })
    }

    pub(super) fn assign(&self, data: &Bound<PyAny>) -> PyResult<()> {
        self.__setitem__(&PySlice::full(data.py()), data)
    }
}

#[pymethods]
impl Ram {
    /// The lowest index of a byte or of a run of bytes, or -1.
    #[pyo3(signature = (sub, start = None, end = None, /))]
    fn find(
        &self,
        sub: &Bound<PyAny>,
        start: Option<isize>,
        end: Option<isize>,
    ) -> PyResult<isize> {
        let bounds = PySlice::new(sub.py(), start.unwrap_or(0), end.unwrap_or(self.size), 1);
        let range = span(&bounds.indices(self.size)?);
        let needle = if sub.is_instance_of::<PyInt>() {
            vec![byte(sub)?]
        } else {
            bytes(sub)?.to_vec()
        };
        let found = self.look(sub.py(), range.clone(), |ram| {
            memchr::memmem::find(ram, &needle)
        })?;
        Ok(found.map_or(-1, |offset| (range.start + offset) as isize))
    }

    /// As `find`, but raises `ValueError` in place of -1.
    #[pyo3(signature = (sub, start = None, end = None, /))]
    fn index(
        &self,
        sub: &Bound<PyAny>,
        start: Option<isize>,
        end: Option<isize>,
    ) -> PyResult<isize> {
        match self.find(sub, start, end)? {
            -1 => Err(PyValueError::new_err("subsection not found")),
            found => Ok(found),
        }
    }

    /// The start and end of each run of bytes below `end` that differ from `other`'s.
    fn differences(&self, other: &Bound<PyAny>, end: usize) -> PyResult<Vec<(usize, usize)>> {
        let then = bytes(other)?;
        self.look(other.py(), 0..end.min(then.len()), |now| {
            let mut runs: Vec<(usize, usize)> = Vec::new();
            let pages = now
                .chunks(PAGE)
                .zip(then.chunks(PAGE))
                .zip((0..).step_by(PAGE));
            for ((page, _), start) in pages.filter(|((now, then), _)| now != then) {
                for at in (start..start + page.len()).filter(|&at| now[at] != then[at]) {
                    match runs.last_mut() {
                        Some((_, end)) if *end == at => *end += 1,
                        _ => runs.push((at, at + 1)),
                    }
                }
            }
            runs
        })
    }

    fn __len__(&self) -> usize {
        self.size as usize
    }

    fn __getitem__<'py>(&self, index: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let py = index.py();
        let Ok(slice) = index.cast::<PySlice>() else {
            let at = position(index, self.size)?;
            return Ok(PyInt::new(py, self.look(py, at..at + 1, |ram| ram[0])?).into_any());
        };
        let indices = slice.indices(self.size)?;
        let whole = self
            .look(py, span(&indices), |ram| PyByteArray::new(py, ram))?
            .into_any();
        if indices.step == 1 {
            Ok(whole)
        } else {
            whole.get_item(stride(py, indices.step))
        }
    }

    fn __setitem__(&self, index: &Bound<PyAny>, value: &Bound<PyAny>) -> PyResult<()> {
        let py = index.py();
        let Ok(slice) = index.cast::<PySlice>() else {
            return self.put(py, position(index, self.size)?, &[byte(value)?]);
        };
        let (indices, data) = (slice.indices(self.size)?, bytes(value)?);
        if data.len() != indices.slicelength {
            return Err(PyValueError::new_err(format!(
                "RAM cannot change its size: {} bytes were given for a slice of {}",
                data.len(),
                indices.slicelength
            )));
        }
        let range = span(&indices);
        if indices.step == 1 {
            return self.put(py, range.start, &data);
        }
        let whole = self.look(py, range.clone(), |ram| PyByteArray::new(py, ram))?;
        whole.set_item(stride(py, indices.step), data)?;
        self.put(py, range.start, &whole.to_vec())
    }

    fn __contains__(&self, sub: &Bound<PyAny>) -> PyResult<bool> {
        Ok(self.find(sub, None, None)? >= 0)
    }

    fn __bytes__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        self.look(py, 0..self.__len__(), |ram| PyBytes::new(py, ram))
    }

    fn __eq__(&self, other: &Bound<PyAny>) -> PyResult<bool> {
        match bytes(other) {
            Err(error) if error.is_instance_of::<PyTypeError>(other.py()) => Ok(false),
            Err(error) => Err(error),
            Ok(data) => self.look(other.py(), 0..self.__len__(), |ram| *ram == *data),
        }
    }

    /// The other methods of a `bytearray` that only read work on a copy.
    fn __getattr__<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        if name.starts_with('_') || !(name == "copy" || py.get_type::<PyBytes>().hasattr(name)?) {
            return Err(PyAttributeError::new_err(format!("RAM has no `{name}`")));
        }
        self.__getitem__(&PySlice::full(py))?.getattr(name)
    }

    fn __repr__(&self) -> String {
        format!("<{} bytes of guest RAM>", self.size)
    }

    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        visit.call(&self.core)
    }

    #[allow(unsafe_code)]
    unsafe fn __getbuffer__(
        this: Bound<Self>,
        view: *mut ffi::Py_buffer,
        flags: c_int,
    ) -> PyResult<()> {
        let (core, size) = (this.get().core.bind(this.py()), this.get().size);
        let start = Core::with(core, |state| match this.get().start {
            start if start == state.machine.platform().ram().start => Ok(state.expose()),
            // No code runs from there, so no write needs to be noticed.
            other => Ok(state.machine.bytes_mut(other, size as usize)?.as_mut_ptr()),
        })?;
        // SAFETY: Python gives a `view` to fill. It takes a reference to `this`, and so to the
        // core, which keeps the machine with these `size` bytes for as long as `exports` counts
        // the view. The machine touches them only while its thread holds the GIL.
        let status =
            unsafe { ffi::PyBuffer_FillInfo(view, this.as_ptr(), start.cast(), size, 0, flags) };
        if status != 0 {
            return Err(PyErr::fetch(this.py()));
        }
        core.get().exports.fetch_add(1, Ordering::Relaxed);
        Ok(())
    }

    #[allow(unsafe_code)]
    unsafe fn __releasebuffer__(&self, _view: *mut ffi::Py_buffer) {
        self.core.get().exports.fetch_sub(1, Ordering::Relaxed);
    }
}

/// From the lowest index of a slice to past its highest.
fn span(slice: &PySliceIndices) -> Range<usize> {
    let Some(steps) = slice.slicelength.checked_sub(1) else {
        return 0..0;
    };
    let last = slice.start + steps as isize * slice.step;
    slice.start.min(last) as usize..slice.start.max(last) as usize + 1
}

/// `[::step]`.
fn stride(py: Python, step: isize) -> Bound<PySlice> {
    let (start, stop) = if step > 0 {
        (0, isize::MAX)
    } else {
        (isize::MAX, isize::MIN)
    };
    PySlice::new(py, start, stop, step)
}

fn position(index: &Bound<PyAny>, size: isize) -> PyResult<usize> {
    let index: isize = index.extract()?;
    let refuse = || PyIndexError::new_err(format!("index {index:#x} is outside RAM"));
    (-size..size)
        .contains(&index)
        .then(|| index.rem_euclid(size) as usize)
        .ok_or_else(refuse)
}

fn byte(value: &Bound<PyAny>) -> PyResult<u8> {
    let refuse = |_| PyValueError::new_err("byte must be in range(0, 256)");
    value.extract::<i64>()?.try_into().map_err(refuse)
}

/// A copy unless it is `bytes`, since `data` may be a view of this same RAM.
fn bytes(data: &Bound<PyAny>) -> PyResult<PyBackedBytes> {
    if let Ok(bytes) = data.cast::<PyBytes>() {
        return Ok(bytes.clone().into());
    } else if data.is_instance_of::<PyInt>() {
        return Err(PyTypeError::new_err("expected bytes, not an int"));
    }
    Ok(data.py().get_type::<PyBytes>().call1((data,))?.extract()?)
}
