//! CodeWarrior overlays: code that a game loads on demand, one at a time, to a fixed address.

use std::borrow::Cow;
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::error::{Error, Parsed, Result, excerpt};
use crate::input::word;
use crate::layout::ram_range;

pub(crate) const EXTENSION: &str = ".prg";
const FOLDER: &str = "DATA";
const MAGIC: &[u8] = b"MWo3";
const HEADER_SIZE: usize = 0x40;

/// An overlay file. It is loaded whole, header included, and needs no relocation.
pub struct Overlay {
    name: String,
    bytes: Cow<'static, [u8]>,
    range: Range<u32>,
    table: Range<u32>,
    pub(crate) constructors: Vec<u32>,
}

impl Overlay {
    pub(crate) fn parse(name: &str, bytes: Cow<'static, [u8]>) -> Parsed<Self> {
        if !bytes.starts_with(MAGIC) {
            return Err("not an overlay: `MWo3` is missing at offset 0".into());
        }
        let length = bytes.len() as u64;
        let truncated = |what, end| {
            format!("truncated: the file ends at {length:#x}, and its {what} at {end:#x}")
        };
        let header = bytes
            .get(..HEADER_SIZE)
            .ok_or(truncated("header", HEADER_SIZE as u64))?;
        let [_magic, _id, base, text, data, bss, first, last] =
            std::array::from_fn(|index| word(header, 4 * index).unwrap_or_default());
        let stored = HEADER_SIZE as u64 + u64::from(text) + u64::from(data);
        if length < stored {
            return Err(truncated("text and data", stored));
        }
        let range = ram_range(base.into(), length.max(stored + u64::from(bss)))
            .map_err(|problem| format!("the header: {problem}"))?;
        let offsets = first.wrapping_sub(base) as usize..last.wrapping_sub(base) as usize;
        let table = if first == last {
            Some(&[][..])
        } else {
            bytes.get(offsets)
        };
        let Some((words, [])) = table.map(<[u8]>::as_chunks) else {
            return Err(format!(
                "the header: constructor table {first:#010x}..{last:#010x} is not whole words inside the file"
            ));
        };
        let constructors = words.iter().map(|word| u32::from_le_bytes(*word)).collect();
        Ok(Self {
            name: key(name),
            bytes,
            range,
            table: first..last,
            constructors,
        })
    }

    /// Its name, in lower case and without `.prg`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The address of the file's first byte.
    pub fn base(&self) -> u32 {
        self.range.start
    }

    /// The first address above its bss.
    pub fn end(&self) -> u32 {
        self.range.end
    }

    /// The whole file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Where the pointers to its constructors lie.
    pub fn constructor_table(&self) -> Range<u32> {
        self.table.clone()
    }

    /// Whether the game had this overlay loaded when `ram` was dumped.
    pub(crate) fn is_in(&self, ram: &[u8]) -> bool {
        ram[self.base() as usize..].starts_with(&self.bytes[..HEADER_SIZE])
    }
}

/// The one spelling of an overlay's name: `BATTLE.PRG` and `Battle` are both `battle`.
pub(crate) fn key(name: &str) -> String {
    let name = name.to_lowercase();
    name.strip_suffix(EXTENSION).unwrap_or(&name).to_owned()
}

/// Finds `DATA/<NAME>.PRG` beside `executable`. Tools that unpack discs differ in letter case.
pub(crate) fn locate(executable: &Path, name: &str) -> Result<PathBuf> {
    let beside = executable
        .parent()
        .filter(|it| *it != "")
        .unwrap_or(Path::new("."));
    let files: Vec<_> = entries(beside)
        .filter(|(name, _)| name.eq_ignore_ascii_case(FOLDER))
        .flat_map(|(_, folder)| entries(&folder))
        .filter(|(name, _)| name.to_lowercase().ends_with(EXTENSION))
        .map(|(name, path)| (key(&name), path))
        .collect();
    if let Some((_, path)) = files.iter().find(|(file, _)| *file == key(name)) {
        return Ok(path.clone());
    }
    let names: Vec<_> = files.iter().map(|(name, _)| name.as_str()).collect();
    let found = if names.is_empty() {
        "no .PRG files".into()
    } else {
        names.join(", ")
    };
    let folder = beside.join(FOLDER);
    let problem = format!(
        "no overlay {}; {} has {found}",
        excerpt(name),
        folder.display()
    );
    Err(Error::invalid(executable.display(), problem))
}

/// The names and paths in a folder, sorted. A missing folder has none.
fn entries(folder: &Path) -> impl Iterator<Item = (String, PathBuf)> + use<> {
    let mut entries: Vec<_> = (folder.read_dir().into_iter().flatten().flatten())
        .map(|entry| {
            (
                entry.file_name().to_string_lossy().into_owned(),
                entry.path(),
            )
        })
        .collect();
    entries.sort();
    entries.into_iter()
}
