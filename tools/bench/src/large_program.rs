//! The camera stand-in, grown to the size of a retail executable with its symbols.

use anyhow::{Context, Result};
use goblin::elf::Elf;
use goblin::elf::section_header::SHT_SYMTAB;
use shakedown_fixtures::CAMERA;

/// Where the added functions claim to be: RAM that the stand-in leaves alone.
const FIRST_ADDRESS: u32 = 0x0100_0000;
/// A global function with an absolute address.
const INFO_AND_SECTION: u32 = 0xfff1_0012;
/// The position of the offset and the size in a section header.
const EXTENT: usize = 16;

/// The stand-in with `symbols` more symbols, in a file of at least `size` bytes.
pub fn build(symbols: u32, size: usize) -> Result<Vec<u8>> {
    let elf = Elf::parse(CAMERA)?;
    let sections = &elf.section_headers;
    let table = sections
        .iter()
        .position(|it| it.sh_type == SHT_SYMTAB)
        .context("no symbols")?;
    let indices = [table, sections[table].sh_link as usize];
    let [mut entries, mut names] =
        indices.map(|index| CAMERA[sections[index].file_range().unwrap_or_default()].to_vec());
    for number in 0..symbols {
        let entry = [
            names.len() as u32,
            FIRST_ADDRESS + 64 * number,
            64,
            INFO_AND_SECTION,
        ];
        entries.extend(entry.map(u32::to_le_bytes).concat());
        names.extend(format!("update{number}__7ccActorFPfi\0").bytes());
    }

    // Debug information makes up the bulk of such a file, and is never read.
    let mut file = CAMERA.to_vec();
    file.resize(size.max(file.len()).next_multiple_of(16), 0x55);
    for (index, contents) in indices.into_iter().zip([entries, names]) {
        let header = elf.header.e_shoff as usize + index * usize::from(elf.header.e_shentsize);
        let extent = [file.len() as u32, contents.len() as u32]
            .map(u32::to_le_bytes)
            .concat();
        file[header + EXTENT..][..extent.len()].copy_from_slice(&extent);
        file.extend(contents);
    }
    Ok(file)
}
