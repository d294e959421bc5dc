//! A loaded executable, which `shakedown.Program` wraps.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;
use shakedown_program::{Abi, Files, Program, Symbol};

use crate::error::{from_program, invalid};

/// Name, address, size and kind.
type SymbolRow<'a> = (&'a str, u32, u32, String);
/// Name, base, end, bytes, and both ends of the constructor table.
type OverlayRow<'a> = (&'a str, u32, u32, &'a [u8], u32, u32);

fn row(symbol: &Symbol) -> SymbolRow<'_> {
    (
        &symbol.name,
        symbol.address,
        symbol.size,
        symbol.kind.to_string(),
    )
}

#[pyclass(frozen, module = "shakedown._native")]
pub struct Image(pub Program);

#[pymethods]
impl Image {
    #[staticmethod]
    fn open(
        path: PathBuf,
        overlays: Vec<String>,
        symbols: Vec<PathBuf>,
        ram: Option<PathBuf>,
        libraries: Vec<PathBuf>,
        console: Option<&str>,
    ) -> PyResult<Self> {
        let files = Files {
            symbols,
            overlays,
            libraries,
            ram,
            console: console.map(str::parse).transpose().map_err(invalid)?,
        };
        files.open(path).map(Self).map_err(from_program)
    }

    #[staticmethod]
    fn from_segments(
        segments: Vec<(u32, PyBackedBytes)>,
        gp: Option<u32>,
        abi: &str,
    ) -> PyResult<Self> {
        let known = Abi::ALL.into_iter().find(|it| it.to_string() == abi);
        let abi = known.ok_or_else(|| {
            invalid(format!(
                "unknown ABI `{abi}`: expected `eabi64`, `n32`, `o32`, `o32-soft` or `o32-big`"
            ))
        })?;
        let segments = segments
            .iter()
            .map(|(address, bytes)| (*address, bytes.to_vec()));
        let program = Program::from_segments("raw segments", abi, gp, segments.collect());
        program.map(Self).map_err(from_program)
    }

    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    #[getter]
    fn sha256(&self) -> &str {
        self.0.sha256()
    }

    #[getter]
    fn abi(&self) -> String {
        self.0.abi().to_string()
    }

    #[getter]
    fn console(&self) -> String {
        self.0.console().to_string()
    }

    #[getter]
    fn byte_order(&self) -> &'static str {
        crate::number::order_name(self.0.console().byte_order())
    }

    #[getter]
    fn entry(&self) -> u32 {
        self.0.entry()
    }

    #[getter]
    fn gp(&self) -> Option<u32> {
        self.0.gp()
    }

    /// The ELF file, and the type, offset, address and two sizes of each program header.
    fn file(&self) -> (&[u8], Vec<[u32; 5]>) {
        let headers = self.0.program_headers().iter();
        let rows = headers.map(|it| [it.kind, it.offset, it.address, it.file_size, it.memory_size]);
        (self.0.bytes(), rows.collect())
    }

    fn overlay(&self) -> Option<OverlayRow<'_>> {
        self.0.overlay().map(|it| {
            let table = it.constructor_table();
            (
                it.name(),
                it.base(),
                it.end(),
                it.bytes(),
                table.start,
                table.end,
            )
        })
    }

    /// RAM as a new machine has it.
    fn read<'py>(
        &self,
        py: Python<'py>,
        address: u32,
        length: u32,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let ram = self.0.console().ram();
        let end =
            (address.checked_add(length)).filter(|&end| ram.start <= address && end <= ram.end);
        let outside = || {
            invalid(format!(
                "{length} bytes at {address:#010x} are not all in RAM"
            ))
        };
        let (start, end) = (address as usize, end.ok_or_else(outside)? as usize);
        PyBytes::new_with(py, end - start, |target| {
            for (base, bytes) in self.0.segments() {
                let base = base as usize;
                let (from, to) = (start.max(base), end.min(base + bytes.len()));
                if from < to {
                    target[from - start..to - start]
                        .copy_from_slice(&bytes[from - base..to - base]);
                }
            }
            Ok(())
        })
    }

    fn address(&self, text: &str) -> PyResult<u32> {
        self.0.address(text).map_err(from_program)
    }

    fn find_symbol(&self, name: &str) -> PyResult<Option<SymbolRow<'_>>> {
        Ok(self.0.find_symbol(name).map_err(from_program)?.map(row))
    }

    fn search(&self, pattern: &str) -> Vec<SymbolRow<'_>> {
        self.0.search(pattern).into_iter().map(row).collect()
    }

    fn name_at(&self, address: u32) -> Option<String> {
        self.0.symbol_at(address).map(|_| self.0.describe(address))
    }
}
