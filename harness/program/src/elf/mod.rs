//! Turns an ELF file into bytes in RAM and a list of symbols.

mod file;
mod link;
mod symtab;

use std::ops::Range;

use bytes::Bytes;
use goblin::elf::header::ET_DYN;
use goblin::elf::program_header::PT_LOAD;

use crate::error::Parsed;
use crate::input::word;
use crate::layout::{LOAD_BIAS, RAM_SIZE, SCRATCHPAD, ram_range};
use crate::{Abi, Symbol};
use file::File;

const PT_MIPS_REGINFO: u32 = 0x7000_0000;
const PT_MIPS_ABIFLAGS: u32 = 0x7000_0003;
const SHT_MIPS_REGINFO: u32 = 0x7000_0006;

/// A function that the executable expects another library to supply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Import {
    /// Its name, as in the file.
    pub name: String,
    /// Where calls to it go: an address of its own, from [`crate::IMPORT_BASE`] upward.
    pub address: u32,
}

/// A program header, as it stands in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProgramHeader {
    /// `p_type`; 1 is a loaded segment.
    pub kind: u32,
    /// `p_offset`.
    pub offset: u32,
    /// `p_vaddr`, without the load bias.
    pub address: u32,
    /// `p_filesz`.
    pub file_size: u32,
    /// `p_memsz`.
    pub memory_size: u32,
}

/// What an executable alone contributes to a program.
pub(crate) struct Executable {
    pub bytes: Bytes,
    pub abi: Abi,
    pub entry: u32,
    /// What was added to the file's addresses.
    pub bias: u32,
    pub gp: Option<u32>,
    pub program_headers: Vec<ProgramHeader>,
    /// RAM offsets and the bytes to copy there, in order.
    pub segments: Vec<(u32, Bytes)>,
    /// The RAM of each segment that has bytes, with its bss.
    pub resident: Vec<Range<u32>>,
    pub end: u32,
    pub constructors: Vec<u32>,
    pub imports: Vec<Import>,
    pub lost_sections: bool,
}

impl Executable {
    pub fn empty(abi: Abi) -> Self {
        Self {
            bytes: Bytes::new(),
            abi,
            entry: 0,
            bias: 0,
            gp: None,
            program_headers: vec![],
            segments: vec![],
            resident: vec![],
            end: 0,
            constructors: vec![],
            imports: vec![],
            lost_sections: false,
        }
    }

    pub fn parse(bytes: Bytes) -> Parsed<(Self, Vec<Symbol>)> {
        if crate::object::is_relocatable(&bytes) {
            return crate::object::load(bytes);
        }
        let file = File::parse(&bytes)?;
        let bias = if file.header.e_type == ET_DYN {
            LOAD_BIAS
        } else {
            0
        };
        check_float_abi(&file)?;
        let mut executable = Self {
            entry: (file.header.e_entry as u32).wrapping_add(bias),
            bias,
            bytes: bytes.clone(),
            lost_sections: file.lost_sections(),
            ..Self::empty(file.abi)
        };
        executable.load_segments(&file, bias)?;
        executable.gp = recorded_gp(&file)?.map(|gp| gp.wrapping_add(bias));
        let mut symbols = symtab::read(&file, bias)?;
        link::link(&file, bias, &mut executable, &mut symbols)?;
        Ok((executable, symbols))
    }

    /// Adds `size` bytes of RAM at `address` that start with `bytes`.
    pub fn add_segment(&mut self, address: u64, size: u64, bytes: Bytes) -> Parsed<()> {
        let range = ram_range(address, size)?;
        self.end = self.end.max(range.end);
        if !bytes.is_empty() {
            self.segments.push((range.start, bytes));
            self.resident.push(range);
        }
        Ok(())
    }

    fn load_segments(&mut self, file: &File, bias: u32) -> Parsed<()> {
        let mut total = 0;
        for (index, header) in file.program_headers.iter().enumerate() {
            let (address, size) = (header.p_vaddr + u64::from(bias), header.p_memsz);
            self.program_headers.push(ProgramHeader {
                kind: header.p_type,
                offset: header.p_offset as u32,
                address: header.p_vaddr as u32,
                file_size: header.p_filesz as u32,
                memory_size: size as u32,
            });
            let in_scratchpad =
                address >= SCRATCHPAD.start.into() && address + size <= SCRATCHPAD.end.into();
            if header.p_type != PT_LOAD || header.p_filesz == 0 && (size == 0 || in_scratchpad) {
                continue;
            }
            let what = format!("segment {index}");
            let bytes = file.slice(&what, header.p_offset, header.p_filesz)?;
            if header.p_filesz > size {
                let file_size = bytes.len();
                return Err(format!(
                    "{what}: file size {file_size:#x} exceeds memory size {size:#x}"
                ));
            }
            // Segments may overlap, so each one fitting in RAM does not bound their sum.
            total += bytes.len();
            if total > 2 * RAM_SIZE as usize {
                return Err(format!(
                    "{what}: the segments' bytes pass the limit of 64 MiB"
                ));
            }
            self.add_segment(address, size, self.bytes.slice_ref(bytes))
                .map_err(|problem| format!("{what}: {problem}"))?;
        }
        Ok(())
    }
}

/// The last word of the register information, which is a section, a segment or both.
fn recorded_gp(file: &File) -> Parsed<Option<u32>> {
    let info = match file.find_section(SHT_MIPS_REGINFO) {
        Some(index) => Some(file.section(index)?),
        None => file.find_segment(PT_MIPS_REGINFO)?,
    };
    Ok(info.and_then(|info| word(info, 20)).filter(|gp| *gp != 0))
}

/// Soft-float code takes its floats in other registers, so a call would compute with garbage.
fn check_float_abi(file: &File) -> Parsed<()> {
    const FP_ABI_OFFSET: usize = 7;
    const SOFT_FLOAT: u8 = 3;
    let flags = file.find_segment(PT_MIPS_ABIFLAGS)?.unwrap_or_default();
    if flags.get(FP_ABI_OFFSET) == Some(&SOFT_FLOAT) {
        return Err("the ABI flags: no support for the soft-float calling convention".into());
    }
    Ok(())
}
