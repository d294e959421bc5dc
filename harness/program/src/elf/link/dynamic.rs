//! What a file's dynamic segment says: its symbols with their versions, and its constructors.

use std::collections::HashMap;

use goblin::elf::dynamic::*;
use goblin::elf::program_header::PT_DYNAMIC;
use goblin::elf::section_header::SHN_UNDEF;
use goblin::elf::sym::{STB_LOCAL, Sym};
use goblin::elf32::sym::SIZEOF_SYM;

use super::image::Image;
use crate::elf::file::{CONTEXT, File, Strings};
use crate::elf::symtab;
use crate::error::Parsed;

const DT_MIPS_SYMTABNO: u64 = 0x7000_0011;
/// In a symbol's version number, marks a version that only old programs get.
const HIDDEN: u16 = 0x8000;

/// The entries of a dynamic segment. A static executable has none.
pub(super) struct Tags(Vec<Dyn>);

/// A dynamic symbol.
pub(super) struct Entry {
    pub name: String,
    pub version: Option<String>,
    pub is_default: bool,
    pub raw: Sym,
}

impl Entry {
    pub fn is_defined(&self) -> bool {
        self.raw.st_shndx != SHN_UNDEF as usize
    }

    pub fn is_exported(&self) -> bool {
        self.is_defined() && self.raw.st_bind() != STB_LOCAL
    }
}

impl Tags {
    pub fn read(file: &File) -> Parsed<Self> {
        if file.find_segment(PT_DYNAMIC)?.is_none() {
            return Ok(Self(vec![]));
        }
        let dynamic = Dynamic::parse(file.bytes, &file.program_headers, CONTEXT)
            .map_err(|error| format!("the dynamic segment: {error}"))?;
        Ok(Self(dynamic.map(|it| it.dyns).unwrap_or_default()))
    }

    fn all(&self, tag: u64) -> impl Iterator<Item = u64> {
        let matching = self.0.iter().filter(move |entry| entry.d_tag == tag);
        matching.map(|entry| entry.d_val)
    }

    pub fn get(&self, tag: u64) -> Option<u64> {
        self.all(tag).next()
    }

    pub fn required(&self, tag: u64, name: &str) -> Parsed<u64> {
        self.get(tag)
            .ok_or_else(|| format!("the dynamic segment has no {name}"))
    }

    /// The table that one tag locates and another measures in units of `unit` bytes.
    pub fn table<'a>(
        &self,
        image: &'a Image,
        what: &str,
        [address, count]: [u64; 2],
        unit: usize,
    ) -> Parsed<&'a [u8]> {
        let Some(address) = self.get(address) else {
            return Ok(&[]);
        };
        let size = self.required(count, &format!("size for {what}"))? * unit as u64;
        image.get(what, address, size)
    }

    fn strings<'a>(&self, file: &File<'a>, image: &'a Image) -> Parsed<Strings<'a>> {
        let table = self.table(image, "the dynamic strings", [DT_STRTAB, DT_STRSZ], 1)?;
        Ok(file.strings(table))
    }

    /// The text of each entry with this tag, such as `DT_NEEDED`.
    pub fn names(&self, file: &File, image: &Image, tag: u64) -> Parsed<Vec<String>> {
        let mut strings = self.strings(file, image)?;
        let names = self.all(tag).map(|offset| strings.get(offset as usize));
        (names.collect::<Parsed<_>>()).map_err(|why| format!("dynamic tag {tag}: {why}"))
    }

    pub fn symbols(&self, file: &File, image: &Image) -> Parsed<Vec<Entry>> {
        let table = |what, tag, unit| self.table(image, what, [tag, DT_MIPS_SYMTABNO], unit);
        let symbols = symtab::parse(
            table("the dynamic symbols", DT_SYMTAB, SIZEOF_SYM)?,
            CONTEXT,
        )?;
        let numbers = table("the symbols' versions", DT_VERSYM, 2)?.as_chunks().0;
        let mut strings = self.strings(file, image)?;
        let versions = self.version_names(image)?;
        let entry = |(index, raw): (usize, Sym)| {
            let mut text = |offset| {
                (strings.get(offset)).map_err(|why| format!("dynamic symbol {index}: {why}"))
            };
            let number = numbers.get(index).map_or(0, |it| u16::from_le_bytes(*it));
            let version = versions.get(&(number & !HIDDEN));
            Ok(Entry {
                name: text(raw.st_name)?,
                version: version.map(|&at| text(at as usize)).transpose()?,
                is_default: number & HIDDEN == 0,
                raw,
            })
        };
        symbols.iter().enumerate().map(entry).collect()
    }

    /// Where the name of each version that the file defines or needs is, by the version's number.
    fn version_names(&self, image: &Image) -> Parsed<HashMap<u16, u32>> {
        const WHAT: &str = "the versions";
        // Each record ends with the distance to the next, so a chain only runs forward.
        let next = |at: u64, distance: u32| (distance != 0).then(|| at + u64::from(distance));
        let mut names = HashMap::new();
        let mut definition = self.get(DT_VERDEF);
        while let Some(at) = definition {
            let [_, number, _, name, distance] = image.words(WHAT, at)?;
            let [name] = image.words(WHAT, at + u64::from(name))?;
            names.insert(number as u16, name);
            definition = next(at, distance);
        }
        let mut library = self.get(DT_VERNEED);
        while let Some(at) = library {
            let [_, _, first, distance] = image.words(WHAT, at)?;
            let mut need = next(at, first);
            while let Some(at) = need {
                let [_, number, name, distance] = image.words(WHAT, at)?;
                if names.insert((number >> 16) as u16, name).is_some() {
                    return Err(format!("{WHAT}: number {} is used twice", number >> 16));
                }
                need = next(at, distance);
            }
            library = next(at, distance);
        }
        // Number 1 is the file itself, which unversioned symbols have.
        names.remove(&1);
        Ok(names)
    }

    /// DT_INIT and then DT_INIT_ARRAY, in which 0 and -1 are padding.
    pub fn constructors(&self, image: &Image) -> Parsed<Vec<u32>> {
        let first = (self.get(DT_INIT)).map(|address| (address as u32).wrapping_add(image.bias));
        let table = self.table(image, "the init array", [DT_INIT_ARRAY, DT_INIT_ARRAYSZ], 1)?;
        let rest = table.as_chunks().0.iter().copied().map(u32::from_le_bytes);
        let all = first.into_iter().chain(rest);
        Ok(all.filter(|it| !matches!(*it, 0 | u32::MAX)).collect())
    }
}
