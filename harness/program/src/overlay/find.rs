//! From what a user calls an overlay to its bytes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bytes::Bytes;

use super::{Overlay, Slot, codewarrior, is_prg, key};
use crate::Console;
use crate::error::{Error, Result, excerpt};
use crate::input;
use crate::layout::RAM_SIZE;
use crate::number::{parse_address, to_address};

const FOLDER: &str = "DATA";

/// Looks for a program's overlays.
pub(crate) struct Finder<'a> {
    pub program: &'a str,
    /// The executable's path, if it was read from a file.
    pub path: Option<&'a Path>,
    pub slots: &'a [Slot],
    pub console: Console,
}

enum Source<'a> {
    Sections(&'a Slot),
    File {
        name: Option<&'a str>,
        path: PathBuf,
        address: Option<u32>,
    },
}

impl<'a> Finder<'a> {
    pub fn has(&self, request: &'a str) -> bool {
        self.source(request).is_some()
    }

    pub fn load(&self, request: &'a str) -> Result<Overlay> {
        match self.source(request).ok_or_else(|| self.unknown(request))? {
            Source::Sections(slot) => Overlay::from_slot(slot, self.console).map_err(|problem| {
                Error::invalid(self.program, format!("overlay {}: {problem}", slot.name))
            }),
            Source::File {
                name,
                path,
                address,
            } => {
                let bytes = input::read(&path, "an overlay", RAM_SIZE.into())?;
                let name = name.map_or_else(|| self.name_of(&path, &bytes), key);
                self.parse(&name, bytes.into(), address)
                    .map_err(|problem| Error::invalid(path.display(), problem))
            }
        }
    }

    /// A file's bytes as the overlay `name`, whose section gives the address if nothing else does.
    pub fn parse(&self, name: &str, bytes: Bytes, address: Option<u32>) -> Result<Overlay, String> {
        let parts = self.slot(name).into_iter().flat_map(|slot| &slot.parts);
        Overlay::from_file(
            name,
            bytes,
            address.or(parts.map(|it| it.range.start).min()),
            self.console,
        )
    }

    fn slot(&self, name: &str) -> Option<&'a Slot> {
        let name = key(name);
        self.slots.iter().find(|slot| *slot.name == name)
    }

    fn source(&self, request: &'a str) -> Option<Source<'a>> {
        let file = |name, path, address| Source::File {
            name,
            path,
            address,
        };
        let named = |files: Vec<(String, PathBuf)>| {
            let found = files
                .into_iter()
                .find(|(name, _)| key(name) == key(request));
            found.map(|(_, path)| file(Some(request), path, None))
        };
        let as_path = |name, text: &str| {
            let placed = text.rsplit_once('@').and_then(|(path, address)| {
                Some((path, Some(to_address(parse_address(address)?)?)))
            });
            let mut readings = [(text, None)].into_iter().chain(placed);
            let (path, address) = readings.find(|(path, _)| Path::new(path).is_file())?;
            Some(file(name, path.into(), address))
        };
        let slot = self.slot(request);
        named(self.data_files())
            .or_else(|| slot.filter(|it| it.has_bytes()).map(Source::Sections))
            .or_else(|| as_path(None, request))
            .or_else(|| {
                request
                    .split_once('=')
                    .and_then(|(name, path)| as_path(Some(name), path))
            })
            .or_else(|| slot.and_then(|_| named(entries(self.folder()?, Path::is_file))))
    }

    /// A file may have been renamed, so the name that the executable knows wins.
    fn name_of(&self, path: &Path, bytes: &[u8]) -> String {
        let text =
            |part: Option<&std::ffi::OsStr>| key(&part.unwrap_or_default().to_string_lossy());
        let (whole, stem) = (text(path.file_name()), text(path.file_stem()));
        let names = codewarrior::linked_name(bytes).into_iter();
        let mut names = names.chain([whole, stem.clone()]);
        names.find(|name| self.slot(name).is_some()).unwrap_or(stem)
    }

    fn folder(&self) -> Option<&Path> {
        let parent = self.path?.parent().filter(|it| *it != "");
        Some(parent.unwrap_or(Path::new(".")))
    }

    /// `DATA/*.PRG` beside the executable. Tools that unpack discs differ in letter case.
    fn data_files(&self) -> Vec<(String, PathBuf)> {
        (self.folder().into_iter())
            .flat_map(|folder| entries(folder, Path::is_dir))
            .filter(|(name, _)| name.eq_ignore_ascii_case(FOLDER))
            .flat_map(|(_, folder)| entries(&folder, Path::is_file))
            .filter(|(name, _)| is_prg(name))
            .collect()
    }

    fn unknown(&self, request: &str) -> Error {
        let wanted = excerpt(request);
        if self.slot(request).is_some() {
            let problem = format!(
                "no overlay {wanted} beside it or in {FOLDER}; it has its bytes in another file, so give that path"
            );
            return Error::invalid(self.program, problem);
        }
        let files = self.data_files().into_iter().map(|(name, _)| key(&name));
        let names: BTreeSet<_> = files
            .chain(self.slots.iter().map(|it| it.name.to_string()))
            .collect();
        let found = match names.is_empty() {
            true => format!("none in its sections, nor in {FOLDER}/*.PRG beside it"),
            false => Vec::from_iter(names).join(", "),
        };
        let problem = format!("no overlay {wanted}, and no such file; the program has {found}");
        Error::invalid(self.program, problem)
    }
}

/// The names and paths of one kind in a folder, sorted. A missing folder has none.
fn entries(folder: &Path, is_kind: fn(&Path) -> bool) -> Vec<(String, PathBuf)> {
    let mut entries: Vec<_> = (folder.read_dir().into_iter().flatten().flatten())
        .map(|entry| {
            (
                entry.file_name().to_string_lossy().into_owned(),
                entry.path(),
            )
        })
        .filter(|(_, path)| is_kind(path))
        .collect();
    entries.sort();
    entries
}
