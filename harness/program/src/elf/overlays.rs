//! Tells which of an ELF file's sections are overlays.
//!
//! Nothing in the format marks one. An overlay gives itself away by sharing its addresses with
//! another, or by having functions and no bytes.

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use goblin::elf::program_header::PT_LOAD;
use goblin::elf::section_header::{SHF_TLS, SHT_NOBITS, SHT_PROGBITS};

use super::file::File;
use super::symtab;
use crate::error::Parsed;
use crate::overlay::{self, Area, Part, Slot};

/// A file's overlays.
#[derive(Default)]
pub(super) struct Overlays {
    pub slots: Vec<Slot>,
    /// For each section, the overlay that it belongs to.
    pub of_section: Vec<Option<Arc<str>>>,
    /// The file offsets of their bytes, sorted.
    pub stored: Vec<Range<u64>>,
}

impl Overlays {
    pub fn find(file: &File, bytes: &Bytes) -> Parsed<Self> {
        let names = file.section_names()?;
        let mut found = Self {
            of_section: vec![None; names.len()],
            ..Self::default()
        };
        let indexes: Vec<_> = (0..names.len())
            .filter(|&index| {
                let it = &file.sections[index];
                let is_memory = matches!(it.sh_type, SHT_PROGBITS | SHT_NOBITS) && it.is_alloc();
                is_memory && it.sh_size != 0 && it.sh_flags & u64::from(SHF_TLS) == 0
            })
            .collect();
        let areas: Vec<_> = (indexes.iter())
            .map(|&index| {
                let it = &file.sections[index];
                Area {
                    name: &names[index],
                    range: it.sh_addr..it.sh_addr + it.sh_size,
                    has_bytes: it.sh_type == SHT_PROGBITS,
                }
            })
            .collect();
        for (name, members) in overlay::among(&areas, Some(file.header.e_entry)) {
            let mut parts = vec![];
            for member in members {
                let (index, section) = (indexes[member], &file.sections[indexes[member]]);
                let has_bytes = areas[member].has_bytes;
                let stored = if has_bytes { file.section(index)? } else { &[] };
                found.of_section[index] = Some(name.clone());
                parts.push(found.part(
                    section.sh_addr,
                    section.sh_size,
                    section.sh_offset,
                    bytes.slice_ref(stored),
                ));
            }
            found.slots.push(Slot { name, parts });
        }
        found.add_empty_sections(file, &names)?;
        if names.is_empty() {
            found.add_rival_segments(file, bytes)?;
        }
        found.stored.sort_by_key(|range| range.start);
        Ok(found)
    }

    fn part(&mut self, address: u64, size: u64, offset: u64, bytes: Bytes) -> Part {
        if !bytes.is_empty() {
            self.stored.push(offset..offset + bytes.len() as u64);
        }
        Part::new(address as u32, size as u32, bytes)
    }

    /// CodeWarrior leaves a section for each overlay, with its symbols, and its bytes in a file.
    fn add_empty_sections(&mut self, file: &File, names: &[String]) -> Parsed<()> {
        let is_empty = |index: &usize| {
            let it = &file.sections[*index];
            it.sh_type == SHT_PROGBITS && it.sh_size == 0
        };
        let empty: Vec<_> = (0..names.len()).filter(is_empty).collect();
        if empty.is_empty() {
            return Ok(());
        }
        let code = symtab::code_by_section(file)?;
        let segments = file.program_headers.iter();
        let segments = segments.filter(|it| it.p_type == PT_LOAD && it.p_filesz != 0);
        for index in empty {
            let is_loaded = |code: &Range<u32>| {
                (segments.clone())
                    .any(|it| (it.p_vaddr..it.p_vaddr + it.p_filesz).contains(&code.start.into()))
            };
            let absent = code[index].clone().filter(|code| !is_loaded(code));
            if absent.is_some() || overlay::is_prg(&names[index]) {
                let name: Arc<str> = overlay::key(&names[index]).into();
                let start = file.sections[index].sh_addr as u32;
                let size = absent.map_or(0, |code| code.end.saturating_sub(start));
                let part = (start != 0).then(|| Part::new(start, size, Bytes::new()));
                self.of_section[index] = Some(name.clone());
                let parts = part.into_iter().collect();
                self.slots.push(Slot { name, parts });
            }
        }
        Ok(())
    }

    /// With no sections to go by, segments that put different bytes at one address are overlays.
    fn add_rival_segments(&mut self, file: &File, bytes: &Bytes) -> Parsed<()> {
        let segments = file.program_headers.iter().enumerate();
        let segments = segments.filter(|(_, it)| it.p_type == PT_LOAD && it.p_filesz != 0);
        for (index, it) in segments.clone() {
            let mut others = segments.clone().map(|(_, other)| other);
            let has_rival =
                others.any(|other| other.p_vaddr == it.p_vaddr && other.p_offset != it.p_offset);
            if has_rival && !(it.p_vaddr..it.p_vaddr + it.p_memsz).contains(&file.header.e_entry) {
                let stored = file.slice(&format!("segment {index}"), it.p_offset, it.p_filesz)?;
                let size = it.p_memsz.max(it.p_filesz);
                let parts = vec![self.part(it.p_vaddr, size, it.p_offset, bytes.slice_ref(stored))];
                let name = format!("segment{index}").into();
                self.slots.push(Slot { name, parts });
            }
        }
        Ok(())
    }

    /// The parts of the file offsets `whole` that no overlay holds.
    pub fn outside(&self, whole: Range<u64>) -> Vec<Range<u64>> {
        let (mut pieces, mut start) = (vec![], whole.start);
        for taken in &self.stored {
            if taken.start < whole.end && start < taken.end {
                pieces.push(start..taken.start);
                start = taken.end;
            }
        }
        pieces.push(start..whole.end);
        pieces.retain(|piece| !piece.is_empty());
        pieces
    }
}
