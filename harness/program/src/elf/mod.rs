//! Turns an ELF file into bytes in RAM and a list of symbols.

mod file;
mod link;
mod mdebug;
mod overlays;
mod segments;
mod symtab;

use std::ops::Range;

use bytes::Bytes;
use goblin::elf::header::ET_DYN;

use crate::error::{Error, Parsed, Result};
use crate::input::word;
use crate::layout::{LOAD_BIAS, ram_range};
use crate::overlay::Slot;
use crate::{Abi, Symbol};
use file::File;
pub(crate) use link::Library;
pub use link::{Mapping, TLS_OFFSET};
use overlays::Overlays;

const PT_MIPS_REGINFO: u32 = 0x7000_0000;
const PT_MIPS_ABIFLAGS: u32 = 0x7000_0003;
const SHT_MIPS_REGINFO: u32 = 0x7000_0006;
const SHT_MIPS_ABIFLAGS: u32 = 0x7000_002a;
const SHT_GNU_ATTRIBUTES: u32 = 0x6fff_fff5;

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

/// What an executable and its libraries contribute to a program.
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
    /// Imported data that is missing, though the file has room for a copy of it.
    pub missing_data: Vec<String>,
    pub mappings: Vec<Mapping>,
    pub thread_pointer: Option<u32>,
    /// The overlays that its sections stand for.
    pub slots: Vec<Slot>,
    /// Why names that the file once had could not be read.
    pub lost_names: Option<String>,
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
            missing_data: vec![],
            mappings: vec![],
            thread_pointer: None,
            slots: vec![],
            lost_names: None,
        }
    }

    /// Loads the file `name` and links it with `libraries`.
    pub fn load(name: &str, bytes: &Bytes, libraries: &[Library]) -> Result<(Self, Vec<Symbol>)> {
        let invalid = |problem| Error::invalid(name, problem);
        if crate::object::is_relocatable(bytes) {
            return match libraries {
                [] => crate::object::load(bytes.clone()).map_err(invalid),
                _ => Err(invalid("not linked, so it takes no library".into())),
            };
        }
        let file = File::parse(bytes).map_err(invalid)?;
        let bias = if file.header.e_type == ET_DYN {
            LOAD_BIAS
        } else {
            0
        };
        let (mut executable, mut symbols) = Self::place(&file, bytes, bias).map_err(invalid)?;
        link::link(name, file, libraries, &mut executable, &mut symbols)?;
        Ok((executable, symbols))
    }

    /// One file with `bias` added to its addresses, not yet linked.
    fn place(file: &File, bytes: &Bytes, bias: u32) -> Parsed<(Self, Vec<Symbol>)> {
        check_float_abi(file)?;
        let truncated = "it ends before its section table, so it may be truncated";
        let mut executable = Self {
            entry: (file.header.e_entry as u32).wrapping_add(bias),
            bias,
            bytes: bytes.clone(),
            lost_names: file.lost_sections().then(|| truncated.into()),
            ..Self::empty(file.abi)
        };
        let overlays = match bias {
            0 => Overlays::find(file, bytes)?,
            _ => Overlays::default(),
        };
        executable.load_segments(file, &overlays)?;
        executable.gp = recorded_gp(file)?.map(|gp| gp.wrapping_add(bias));
        let mut symbols = symtab::read(file, bias, &overlays.of_section)?;
        // The program runs without these names, so damage to them only matters to who asks for one.
        if bias == 0
            && let Err(why) = mdebug::add(file, &overlays.slots, &mut symbols)
        {
            executable.lost_names = Some(format!("its .mdebug section is damaged: {why}"));
        }
        executable.slots = overlays.slots;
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

    /// Takes `size` zeroed bytes above all the rest, and gives their address.
    fn reserve(&mut self, size: u64, alignment: u32) -> Parsed<u32> {
        let range = ram_range(self.end.next_multiple_of(alignment).into(), size)?;
        self.end = range.end;
        Ok(range.start)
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

/// Other float conventions use the registers otherwise, so a call would compute with garbage.
fn check_float_abi(file: &File) -> Parsed<()> {
    const IN_FLAGS: usize = 7;
    /// The first attribute of the first vendor, where GNU tools put tag 4.
    const IN_ATTRIBUTES: usize = 14;
    let section = |kind| {
        file.find_section(kind)
            .map(|it| file.section(it))
            .transpose()
    };
    // A linker script may leave out the segment, or discard the flags altogether.
    let flags = section(SHT_MIPS_ABIFLAGS)?.or(file.find_segment(PT_MIPS_ABIFLAGS)?);
    let attribute = match section(SHT_GNU_ATTRIBUTES)?.and_then(|it| it.get(IN_ATTRIBUTES..)) {
        Some([4, value, ..]) => Some(value),
        _ => None,
    };
    let unsupported = match flags.and_then(|it| it.get(IN_FLAGS)).or(attribute) {
        Some(3) => "the soft-float calling convention",
        Some(4 | 6 | 7) => "64-bit FPU registers, as from -mfp64",
        _ => return Ok(()),
    };
    Err(format!("the ABI flags: no support for {unsupported}"))
}
