//! Files that hold one object or many.

use std::path::Path;

use bytes::Bytes;
use goblin::archive::{Archive, MAGIC};
use goblin::elf::header::{ELFMAG, ET_REL};

use super::Object;
use crate::input::{self, MAX_EXECUTABLE};
use crate::{Error, Result};

const THIN_MAGIC: &[u8] = b"!<thin>\n";

/// Whether `bytes` are an archive or a relocatable object.
pub(crate) fn is_relocatable(bytes: &[u8]) -> bool {
    let kinds = [ET_REL.to_le_bytes(), ET_REL.to_be_bytes()];
    let is_object =
        bytes.starts_with(ELFMAG) && kinds.iter().any(|it| bytes.get(16..18) == Some(it));
    is_object || bytes.starts_with(MAGIC) || bytes.starts_with(THIN_MAGIC)
}

/// Like [`read`], from a file.
pub fn open(path: &Path) -> Result<Vec<Result<Object>>> {
    let bytes = input::read(path, "an object or executable", MAX_EXECUTABLE)?;
    read(&path.display().to_string(), bytes)
}

/// The members of an archive, of which some may be damaged, or else the one ELF file.
pub fn read(name: &str, bytes: impl Into<Bytes>) -> Result<Vec<Result<Object>>> {
    let bytes = bytes.into();
    let parse = |name: String, bytes: Bytes| {
        Object::parse(&name, bytes).map_err(|problem| Error::invalid(name, problem))
    };
    if bytes.starts_with(THIN_MAGIC) {
        let problem = "a thin archive, which holds no objects; build it without `ar --thin`";
        return Err(Error::invalid(name, problem));
    }
    if !bytes.starts_with(MAGIC) {
        return Ok(vec![Ok(parse(name.into(), bytes)?)]);
    }
    let archive = Archive::parse(&bytes)
        .map_err(|error| Error::invalid(name, format!("a damaged archive: {error}")))?;
    let members = (0..archive.len()).filter_map(|index| archive.get_at(index));
    Ok(members
        .map(|member| {
            let name = format!("{name}({})", member.extended_name());
            let start = member.offset as usize;
            match bytes.get(start..start.saturating_add(member.size())) {
                Some(inside) => parse(name, bytes.slice_ref(inside)),
                None => Err(Error::invalid(
                    name,
                    "truncated: the archive ends inside it",
                )),
            }
        })
        .collect())
}
