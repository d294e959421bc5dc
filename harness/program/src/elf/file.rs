//! An ELF file's tables, each checked against the file before goblin reads it.
//!
//! goblin's whole-file parser either refuses files that the console runs or, in its permissive
//! mode, drops damaged tables without a word. Reading table by table lets an error name the place.

use encoding_rs::{SHIFT_JIS, UTF_8};
use goblin::container::{Container, Ctx, Endian};
use goblin::elf::program_header::PT_LOAD;
use goblin::elf::{Elf, Header, ProgramHeader, SectionHeader, header};
use goblin::elf32::header::SIZEOF_EHDR;
use goblin::elf32::program_header::SIZEOF_PHDR;
use goblin::elf32::section_header::SIZEOF_SHDR;

use super::{PT_MIPS_ABIFLAGS, SHT_GNU_ATTRIBUTES, SHT_MIPS_ABIFLAGS};
use crate::abi::Marks;
use crate::console::KSEG0;
use crate::error::Parsed;
use crate::{Abi, ByteOrder, Console};

/// For dynamic linking, which no big-endian console has.
pub(super) const CONTEXT: Ctx = Ctx {
    container: Container::Little,
    le: Endian::Little,
};
const MAX_PROGRAM_HEADERS: u16 = 4096;
/// Names may overlap in a string table, so its size does not bound their total.
const MAX_NAME_BYTES: usize = 128 << 20;

pub(super) struct File<'a> {
    pub bytes: &'a [u8],
    pub header: Header,
    pub abi: Abi,
    pub order: ByteOrder,
    pub program_headers: Vec<ProgramHeader>,
    pub sections: Vec<SectionHeader>,
}

impl<'a> File<'a> {
    pub fn parse(bytes: &'a [u8], console: Option<Console>) -> Parsed<Self> {
        let header = parse_header(bytes)?;
        let order = match header.e_ident[header::EI_DATA] {
            header::ELFDATA2MSB => ByteOrder::Big,
            _ => ByteOrder::Little,
        };
        let mut file = Self {
            bytes,
            header,
            abi: Abi::O32,
            order,
            program_headers: vec![],
            sections: vec![],
        };

        if header.e_phnum > MAX_PROGRAM_HEADERS {
            let count = header.e_phnum;
            return Err(format!(
                "{count} program headers; the limit is {MAX_PROGRAM_HEADERS}"
            ));
        }
        let count = header.e_phnum.into();
        let table = file.slice(
            "the program headers",
            header.e_phoff,
            (count * SIZEOF_PHDR) as u64,
        )?;
        file.program_headers = ProgramHeader::parse(table, 0, count, file.context())
            .map_err(|error| format!("the program headers: {error}"))?;

        if header.e_shoff != 0 && header.e_shnum != 0 && !file.lost_sections() {
            let count = header.e_shnum.into();
            let table = file.slice(
                "the section table",
                header.e_shoff,
                (count * SIZEOF_SHDR) as u64,
            )?;
            file.sections = SectionHeader::parse_from(table, 0, count, file.context())
                .map_err(|error| format!("the section table: {error}"))?;
        }
        file.abi = file.marks()?.abi(console)?;
        Ok(file)
    }

    pub fn context(&self) -> Ctx {
        Ctx::new(Container::Little, (self.order == ByteOrder::Little).into())
    }

    fn marks(&self) -> Parsed<Marks> {
        let section = |kind| {
            let index = self.find_section(kind);
            index.map(|it| self.section(it)).transpose()
        };
        // A linker script may leave out the segment, or discard the flags altogether.
        let flags = section(SHT_MIPS_ABIFLAGS)?.or(self.find_segment(PT_MIPS_ABIFLAGS)?);
        let is_high = |it: &ProgramHeader| it.p_type == PT_LOAD && it.p_vaddr >= KSEG0.into();
        Ok(Marks {
            flags: self.header.e_flags,
            order: self.order,
            floats: Marks::floats_in(flags, section(SHT_GNU_ATTRIBUTES)?),
            is_high: Some(self.program_headers.iter().any(is_high)),
        })
    }

    /// Whether the file ends before its section table starts, as some retail executables do.
    pub fn lost_sections(&self) -> bool {
        self.header.e_shoff >= self.bytes.len() as u64
    }

    pub fn slice(&self, what: &str, offset: u64, size: u64) -> Parsed<&'a [u8]> {
        slice(self.bytes, what, offset, size)
    }

    /// The bytes of section `index`.
    pub fn section(&self, index: usize) -> Parsed<&'a [u8]> {
        let what = format!("section {index}");
        let section = self
            .sections
            .get(index)
            .ok_or(format!("{what} is used but does not exist"))?;
        self.slice(&what, section.sh_offset, section.sh_size)
    }

    /// The index of the first section of this type.
    pub fn find_section(&self, kind: u32) -> Option<usize> {
        self.sections
            .iter()
            .position(|section| section.sh_type == kind)
    }

    /// The first program header of this type.
    pub fn program_header(&self, kind: u32) -> Option<&ProgramHeader> {
        self.program_headers.iter().find(|it| it.p_type == kind)
    }

    /// The name of each section, or none at all if the file has no table of them.
    pub fn section_names(&self) -> Parsed<Vec<String>> {
        if self.header.e_shstrndx == 0 || self.sections.is_empty() {
            return Ok(vec![]);
        }
        let mut names = self.strings(self.section(self.header.e_shstrndx.into())?);
        let name = |(index, section): (usize, &SectionHeader)| {
            (names.get(section.sh_name)).map_err(|why| format!("section {index}: {why}"))
        };
        self.sections.iter().enumerate().map(name).collect()
    }

    /// The bytes of the first segment of this type.
    pub fn find_segment(&self, kind: u32) -> Parsed<Option<&'a [u8]>> {
        let found = self
            .program_headers
            .iter()
            .enumerate()
            .find(|(_, it)| it.p_type == kind);
        found
            .map(|(i, it)| self.slice(&format!("segment {i}"), it.p_offset, it.p_filesz))
            .transpose()
    }

    pub fn strings(&self, table: &'a [u8]) -> Strings<'a> {
        // The ABI tells the toolchain: those that use EABI64 wrote names in Shift JIS.
        let encoding = if self.abi == Abi::Eabi64 {
            SHIFT_JIS
        } else {
            UTF_8
        };
        Strings {
            table,
            encoding,
            budget: MAX_NAME_BYTES,
        }
    }
}

/// A string table. The PS2's own toolchains wrote Shift-JIS, and later ones write UTF-8.
pub(super) struct Strings<'a> {
    table: &'a [u8],
    encoding: &'static encoding_rs::Encoding,
    budget: usize,
}

impl Strings<'_> {
    pub fn get(&mut self, offset: usize) -> Parsed<String> {
        let name =
            std::ffi::CStr::from_bytes_until_nul(self.table.get(offset..).unwrap_or_default())
                .map_err(|_| {
                    format!("its name at {offset:#x} runs past the end of the string table")
                })?
                .to_bytes();
        self.budget = (self.budget.checked_sub(name.len()))
            .ok_or_else(|| format!("the names pass the limit of {} MiB", MAX_NAME_BYTES >> 20))?;
        Ok(self
            .encoding
            .decode_without_bom_handling(name)
            .0
            .into_owned())
    }
}

fn slice<'a>(bytes: &'a [u8], what: &str, offset: u64, size: u64) -> Parsed<&'a [u8]> {
    let (end, length) = (offset + size, bytes.len() as u64);
    match size {
        0 => Ok(&[]),
        _ if end <= length => Ok(&bytes[offset as usize..end as usize]),
        _ => Err(format!(
            "truncated or damaged: the file ends at {length:#x}, short of {what} at {offset:#x}..{end:#x}"
        )),
    }
}

fn parse_header(bytes: &[u8]) -> Parsed<Header> {
    /// An N64 ROM's first word, in each order in which dumps store it.
    const ROMS: [&[u8]; 3] = [
        b"\x80\x37\x12\x40",
        b"\x37\x80\x40\x12",
        b"\x40\x12\x37\x80",
    ];
    if ROMS.iter().any(|it| bytes.starts_with(it)) {
        return Err("an N64 ROM, which does not say where its code goes; give the ELF file that splat or the game's build makes".into());
    }
    if bytes
        .iter()
        .zip(header::ELFMAG)
        .any(|(byte, magic)| byte != magic)
    {
        return Err("not an ELF file: the magic number at offset 0 is missing".into());
    }
    slice(bytes, "the ELF header", 0, SIZEOF_EHDR as u64)?;
    let header = Elf::parse_header(bytes).map_err(|error| format!("the ELF header: {error}"))?;
    let problem = if header.e_machine != header::EM_MIPS {
        format!(
            "built for {}, not MIPS",
            header::machine_to_str(header.e_machine)
        )
    } else if header.e_ident[header::EI_CLASS] != header::ELFCLASS32 {
        "a 64-bit ELF; only 32-bit files load".into()
    } else if !matches!(header.e_type, header::ET_EXEC | header::ET_DYN) {
        format!(
            "type {:#x} is neither a linked executable nor a shared object",
            header.e_type
        )
    } else if header.e_phnum != 0 && usize::from(header.e_phentsize) != SIZEOF_PHDR {
        format!(
            "program headers of {} bytes, not {SIZEOF_PHDR}",
            header.e_phentsize
        )
    } else {
        return Ok(header);
    };
    Err(format!("the ELF header: {problem}"))
}
