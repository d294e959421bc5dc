//! Reads an object's tables, each checked against the file.

use std::ffi::CStr;
use std::io::Read;

use bytes::Bytes;
use encoding_rs::SHIFT_JIS;
use goblin::container::{Container, Ctx, Endian};
use goblin::elf::section_header::*;
use goblin::elf::sym::{STB_LOCAL, STB_WEAK, STT_FILE, STT_FUNC, STT_OBJECT, STT_SECTION, Symtab};
use goblin::elf::{Elf, RelocSection, header};
use goblin::elf32::section_header::SIZEOF_SHDR;
use goblin::elf32::sym::SIZEOF_SYM;

use super::{Content, Entry, Home, Object, Section, relocation};
use crate::ByteOrder;
use crate::abi::Marks;
use crate::console::KSEG0;
use crate::elf::{SHT_GNU_ATTRIBUTES, SHT_MIPS_ABIFLAGS};
use crate::error::Parsed;
use crate::input::MAX_SYMBOLS;
use crate::{Error, Result, SymbolKind};

const SHT_MIPS_REGINFO: u32 = 0x7000_0006;
const SHN_MIPS_SCOMMON: u32 = 0xff03;
const SHN_MIPS_SUNDEFINED: u32 = 0xff04;
/// Some assemblers mark these as writable, or as code.
const CONSTANT_SECTIONS: [&str; 6] = [
    ".rodata",
    ".rdata",
    ".late_rodata",
    ".lit4",
    ".lit8",
    ".data.rel.ro",
];
/// Tables may overlap in a file, so its size alone does not bound what reading them takes.
const EXPANSION: usize = 16;
const MAX_DEBUG_SECTION: u64 = 256 << 20;

struct Reader<'a> {
    bytes: &'a Bytes,
    context: Ctx,
    headers: Vec<SectionHeader>,
    budget: usize,
}

impl<'a> Reader<'a> {
    fn slice(&self, what: &str, offset: u64, size: u64) -> Parsed<&'a [u8]> {
        let (end, length) = (offset + size, self.bytes.len());
        let found = self.bytes.get(offset as usize..end as usize);
        found.or((size == 0).then_some(&[])).ok_or_else(|| {
            format!("truncated or damaged: the file ends at {length:#x}, short of {what} at {offset:#x}..{end:#x}")
        })
    }

    fn section(&self, index: usize) -> Parsed<&'a [u8]> {
        let what = format!("section {index}");
        let header =
            (self.headers.get(index)).ok_or(format!("{what} is used but does not exist"))?;
        self.slice(&what, header.sh_offset, header.sh_size)
    }

    fn spend(&mut self, bytes: usize) -> Parsed<()> {
        self.budget = (self.budget.checked_sub(bytes)).ok_or(format!(
            "its tables overlap, and hold over {EXPANSION} times its size"
        ))?;
        Ok(())
    }

    /// The consoles' own toolchains wrote Shift-JIS.
    fn name(&mut self, table: &[u8], offset: usize) -> Parsed<String> {
        let name = CStr::from_bytes_until_nul(table.get(offset..).unwrap_or_default())
            .map_err(|_| format!("a name at {offset:#x} runs past the end of its string table"))?;
        self.spend(name.count_bytes())?;
        let old = || SHIFT_JIS.decode_without_bom_handling(name.to_bytes()).0;
        Ok(name.to_str().map_or_else(|_| old().into(), String::from))
    }

    fn sections(&mut self, names: usize) -> Parsed<Vec<Section>> {
        if self.headers.is_empty() {
            return Ok(vec![]);
        }
        let names = self.section(names)?;
        (0..self.headers.len())
            .map(|index| {
                let header = self.headers[index].clone();
                let name = self.name(names, header.sh_name)?;
                let bytes = match header.sh_type {
                    SHT_NOBITS | SHT_NULL => Bytes::new(),
                    _ => self.bytes.slice_ref(self.section(index)?),
                };
                Ok(Section {
                    content: content(&name, &header),
                    name,
                    address: header.sh_addr as u32,
                    size: header.sh_size as u32,
                    is_writable: header.is_writable(),
                    alignment: header.sh_addralign as u32,
                    is_compressed: header.sh_flags as u32 & SHF_COMPRESSED != 0,
                    bytes,
                    relocations: vec![],
                })
            })
            .collect()
    }

    /// `sh_info` is ignored, because ee-gcc puts local symbols after it.
    fn symbols(&mut self) -> Parsed<Vec<Entry>> {
        let Some(index) = self.headers.iter().position(|it| it.sh_type == SHT_SYMTAB) else {
            return Ok(vec![]);
        };
        let (table, names) = (
            self.section(index)?,
            self.section(self.headers[index].sh_link as usize)?,
        );
        let count = table.len() / SIZEOF_SYM;
        if !(1..=MAX_SYMBOLS).contains(&count) {
            return Err(format!("{count} symbols; a table has 1 to {MAX_SYMBOLS}"));
        }
        let table = Symtab::parse(table, 0, count, self.context)
            .map_err(|error| format!("the symbol table: {error}"))?;
        let mut entries = Vec::with_capacity(count);
        for (number, row) in table.iter().enumerate() {
            let home = match row.st_shndx as u32 {
                _ if number == 0 => Home::Absolute,
                SHN_UNDEF | SHN_MIPS_SUNDEFINED => Home::Elsewhere,
                SHN_COMMON | SHN_MIPS_SCOMMON => Home::Common,
                SHN_LORESERVE.. => Home::Absolute,
                _ if row.st_shndx < self.headers.len() => Home::Section(row.st_shndx),
                other => {
                    return Err(format!(
                        "symbol {number} is in section {other}, which does not exist"
                    ));
                }
            };
            entries.push(Entry {
                name: match row.st_type() {
                    STT_SECTION | STT_FILE => String::new(),
                    _ => self.name(names, row.st_name)?,
                },
                value: row.st_value as u32,
                size: row.st_size as u32,
                kind: match row.st_type() {
                    STT_FUNC => SymbolKind::Function,
                    STT_OBJECT => SymbolKind::Object,
                    _ => SymbolKind::Other,
                },
                is_local: row.st_bind() == STB_LOCAL && home != Home::Elsewhere,
                // CodeWarrior has bindings of its own for inline functions.
                is_weak: row.st_bind() >= STB_WEAK,
                home,
            });
        }
        Ok(entries)
    }

    fn relocations(&mut self, object: &mut Object) -> Parsed<()> {
        for index in 0..self.headers.len() {
            let (kind, target) = (
                self.headers[index].sh_type,
                self.headers[index].sh_info as usize,
            );
            if kind != SHT_REL && kind != SHT_RELA {
                continue;
            }
            let place = |problem| format!("the relocations in section {index}: {problem}");
            let table = self.section(index)?;
            self.spend(table.len())?;
            let section = (object.sections.get(target)).ok_or_else(|| {
                place(format!(
                    "they are for section {target}, which does not exist"
                ))
            })?;
            if section.content.is_some() || section.name.starts_with(".debug_") {
                let rows =
                    RelocSection::parse(table, 0, table.len(), kind == SHT_RELA, self.context)
                        .map_err(|error| place(error.to_string()))?;
                let read = relocation::read(object, section, rows.iter()).map_err(place)?;
                object.sections[target].relocations.extend(read);
            }
        }
        Ok(())
    }
}

fn content(name: &str, header: &SectionHeader) -> Option<Content> {
    let has = |flag| header.sh_flags as u32 & flag != 0;
    Some(match header.sh_type {
        _ if !has(SHF_ALLOC) || name == ".eh_frame" => return None,
        SHT_NOBITS => Content::Zeros,
        SHT_INIT_ARRAY => Content::Data,
        SHT_PROGBITS if CONSTANT_SECTIONS.iter().any(|it| name.starts_with(it)) => {
            Content::Constant
        }
        SHT_PROGBITS if has(SHF_EXECINSTR) => Content::Code,
        SHT_PROGBITS if has(SHF_WRITE) => Content::Data,
        SHT_PROGBITS => Content::Constant,
        _ => return None,
    })
}

impl Object {
    pub(super) fn parse(name: &str, bytes: Bytes) -> Parsed<Self> {
        if !bytes.starts_with(header::ELFMAG) {
            return Err(
                "not an ELF file or an archive: the magic number at offset 0 is missing".into(),
            );
        }
        let head = Elf::parse_header(&bytes).map_err(|error| format!("the ELF header: {error}"))?;
        if head.e_machine != header::EM_MIPS || head.e_ident[header::EI_CLASS] != header::ELFCLASS32
        {
            let machine = header::machine_to_str(head.e_machine);
            return Err(format!(
                "the ELF header: built for {machine}, and only 32-bit MIPS files load"
            ));
        }
        let is_big_endian = head.e_ident[header::EI_DATA] == header::ELFDATA2MSB;
        let is_linked = head.e_type != header::ET_REL;
        let mut reader = Reader {
            bytes: &bytes,
            context: Ctx::new(Container::Little, Endian::from(!is_big_endian)),
            headers: vec![],
            budget: bytes.len().saturating_mul(EXPANSION),
        };
        // Some retail executables end before their section table.
        if !is_linked || head.e_shnum != 0 && head.e_shoff < bytes.len() as u64 {
            let count = usize::from(head.e_shnum);
            let table = reader.slice(
                "the section table",
                head.e_shoff,
                (count * SIZEOF_SHDR) as u64,
            )?;
            reader.headers = SectionHeader::parse_from(table, 0, count, reader.context)
                .map_err(|error| format!("the section table: {error}"))?;
        }
        let mut object = Self {
            name: name.into(),
            is_linked,
            entry: head.e_entry as u32,
            is_big_endian,
            sections: reader.sections(head.e_shstrndx.into())?,
            symbols: reader.symbols()?,
            marks: Marks {
                flags: head.e_flags,
                order: if is_big_endian {
                    ByteOrder::Big
                } else {
                    ByteOrder::Little
                },
                floats: None,
                is_high: None,
            },
            gp: 0,
        };
        let section = |kind| {
            let index = reader.headers.iter().position(|it| it.sh_type == kind)?;
            let it = &reader.headers[index];
            reader.slice("a section", it.sh_offset, it.sh_size).ok()
        };
        object.marks.floats =
            Marks::floats_in(section(SHT_MIPS_ABIFLAGS), section(SHT_GNU_ATTRIBUTES));
        let is_high = object
            .sections
            .iter()
            .any(|it| it.content.is_some() && it.address >= KSEG0);
        object.marks.is_high = is_linked.then_some(is_high);
        if !is_linked {
            let info = reader
                .headers
                .iter()
                .position(|it| it.sh_type == SHT_MIPS_REGINFO);
            let gp = info.and_then(|index| object.sections[index].bytes.get(20..)?.first_chunk());
            object.gp = gp.map_or(0, |bytes| object.word(*bytes));
            reader.relocations(&mut object)?;
        }
        Ok(object)
    }

    /// A section of debugging information, inflated and relocated. Empty if there is none.
    pub fn debug_section(&self, name: &str) -> Result<Vec<u8>> {
        const COMPRESSION_HEADER: usize = 12;
        let Some(section) = self.sections.iter().find(|it| it.name == name) else {
            return Ok(vec![]);
        };
        let mut bytes = vec![];
        if section.is_compressed {
            let stream = section.bytes.get(COMPRESSION_HEADER..).unwrap_or_default();
            (flate2::read::ZlibDecoder::new(stream).take(MAX_DEBUG_SECTION))
                .read_to_end(&mut bytes)
                .map_err(|error| Error::invalid(&self.name, format!("{name}: {error}")))?;
        } else {
            bytes.extend(&section.bytes[..]);
        }
        for it in &section.relocations {
            if let Some(word) = bytes
                .get_mut(it.offset as usize..)
                .and_then(|it| it.first_chunk_mut())
            {
                // An addend that lies in the word itself could not be read before it was inflated.
                let inner = if section.is_compressed {
                    self.word(*word)
                } else {
                    0
                };
                *word = self.bytes_of(
                    self.symbols[it.symbol]
                        .value
                        .wrapping_add(it.addend)
                        .wrapping_add(inner),
                );
            }
        }
        Ok(bytes)
    }
}
