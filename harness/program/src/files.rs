//! The files that users name beside an executable.

use std::path::{Path, PathBuf};

use crate::{Console, Program, Result};

/// What every front end adds to an executable to make a [`Program`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Files {
    /// For [`Program::open_for`].
    pub console: Option<Console>,
    /// For [`Program::with_symbols`].
    pub symbols: Vec<PathBuf>,
    /// For [`Program::with_overlay`].
    pub overlays: Vec<String>,
    /// For [`Program::with_library`].
    pub libraries: Vec<PathBuf>,
    /// For [`Program::with_ram`].
    pub ram: Option<PathBuf>,
}

impl Files {
    /// Loads `executable`, and adds the files to it.
    pub fn open(&self, executable: impl AsRef<Path>) -> Result<Program> {
        self.add_to(Program::open_for(executable, self.console)?)
    }

    /// Adds the files to `program`.
    pub fn add_to(&self, program: Program) -> Result<Program> {
        let program = program.for_console(self.console)?;
        let program = (self.symbols.iter()).try_fold(program, Program::with_symbols)?;
        let program = program.with_libraries(&self.libraries)?;
        let program = (self.overlays.iter()).try_fold(program, |it, name| it.with_overlay(name))?;
        self.ram.iter().try_fold(program, Program::with_ram)
    }
}
