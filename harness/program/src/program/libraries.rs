//! The shared objects that serve a program's imports.

use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;

use super::Program;
use crate::Mapping;
use crate::elf::Executable;
use crate::error::{Error, Result};
use crate::input::{self, MAX_EXECUTABLE};

const MAX_LIBRARIES: usize = 64;

impl Program {
    /// Loads a shared object above the program, and serves imports from its symbols. Where several
    /// define a name, the first wins.
    pub fn with_library(self, path: impl AsRef<Path>) -> Result<Self> {
        self.with_libraries(&[path])
    }

    /// Like [`Self::with_library`], from memory. `name` stands for the file in messages.
    pub fn with_library_bytes(mut self, name: &str, bytes: impl Into<Vec<u8>>) -> Result<Self> {
        self.add_library(name, bytes.into())?;
        self.relink()
    }

    pub(crate) fn with_libraries(mut self, paths: &[impl AsRef<Path>]) -> Result<Self> {
        if paths.is_empty() {
            return Ok(self);
        }
        for path in paths.iter().map(AsRef::as_ref) {
            let bytes = input::read(path, "a library", MAX_EXECUTABLE)?;
            self.add_library(&path.display().to_string(), bytes)?;
        }
        let mut paths = paths.iter().map(AsRef::as_ref);
        paths.try_fold(self.relink()?, Self::with_dynamic_linker)
    }

    /// glibc keeps some of its data in its dynamic linker, so if `path` is that library, the linker
    /// comes along from beside it.
    pub(super) fn with_dynamic_linker(self, path: &Path) -> Result<Self> {
        let is_libc = |it: &&Mapping| {
            *it.file == path.display().to_string() && it.soname.as_deref() == Some("libc.so.6")
        };
        let is_loaded = |name| {
            self.mappings()
                .iter()
                .any(|it| it.soname.as_ref() == Some(name))
        };
        let linker = (self
            .mappings()
            .iter()
            .filter(is_libc)
            .flat_map(|it| &it.needed))
        .find(|name| name.starts_with("ld") && !name.contains('/') && !is_loaded(name))
        .map(|name| path.with_file_name(name));
        match linker.filter(|path| path.is_file()) {
            Some(linker) if self.libraries.len() < MAX_LIBRARIES => {
                let bytes = input::read(&linker, "a library", MAX_EXECUTABLE)?;
                self.with_library_bytes(&linker.display().to_string(), bytes)
            }
            _ => Ok(self),
        }
    }

    fn add_library(&mut self, name: &str, bytes: Vec<u8>) -> Result<()> {
        if self.libraries.len() == MAX_LIBRARIES {
            let problem = format!("the libraries pass the limit of {MAX_LIBRARIES}");
            return Err(Error::invalid(name, problem));
        }
        if self.bytes() != bytes && self.libraries.iter().all(|(_, other)| *other != bytes) {
            self.libraries.push((name.into(), Bytes::from(bytes)));
        }
        Ok(())
    }

    fn relink(mut self) -> Result<Self> {
        if self.bytes().is_empty() {
            return Err(Error::invalid(&self.name, "raw segments take no library"));
        }
        let (executable, symbols) = Executable::load(
            &self.name,
            &self.executable.bytes,
            &self.libraries,
            Some(self.console()),
        )?;
        Arc::make_mut(&mut self.table).relink(symbols, executable.linked_resident());
        (self.executable, self.derived) = (Arc::new(executable), Arc::default());
        Ok(self)
    }

    /// Where a dynamically linked program lies, and then each of its libraries.
    pub fn mappings(&self) -> &[Mapping] {
        &self.executable.mappings
    }

    /// What `rdhwr $29` is to read, if the program has thread-local storage.
    pub fn thread_pointer(&self) -> Option<u32> {
        self.executable.thread_pointer
    }

    /// Fails if the program starts with a copy of data that no library defines. Using it would be
    /// no fault, as it is with other imported data.
    pub fn require_libraries(&self) -> Result<()> {
        let Some(name) = self.executable.missing_data.first() else {
            return Ok(());
        };
        let needed = self.mappings()[0].needed.join(", ");
        let problem = format!("it needs a copy of `{name}`; add that library (it names {needed})");
        Err(Error::invalid(&self.name, problem))
    }
}
