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
use goblin::elf::program_header::{PT_DYNAMIC, PT_TLS};

use crate::error::{Error, Parsed, Result};
use crate::input::word_in;
use crate::layout::LOAD_BIAS;
use crate::overlay::Slot;
use crate::{Abi, Console, Symbol, psx_exe};
use file::File;
pub(crate) use link::Library;
pub use link::{Mapping, TLS_OFFSET};
use overlays::Overlays;

const PT_MIPS_REGINFO: u32 = 0x7000_0000;
const PT_MIPS_ABIFLAGS: u32 = 0x7000_0003;
const SHT_MIPS_REGINFO: u32 = 0x7000_0006;
pub(crate) const SHT_MIPS_ABIFLAGS: u32 = 0x7000_002a;
pub(crate) const SHT_GNU_ATTRIBUTES: u32 = 0x6fff_fff5;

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
    /// Usual addresses and the bytes to copy there, in order.
    pub segments: Vec<(u32, Bytes)>,
    /// The RAM of each segment that has bytes, with its bss.
    pub resident: Vec<Range<u32>>,
    pub end: u32,
    /// How far its segments are linked from their usual addresses, if they agree on that.
    pub mirror: u32,
    /// What lies outside RAM, bss included.
    pub mapped: Vec<Range<u32>>,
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
            end: abi.console().ram().start,
            mirror: 0,
            mapped: vec![],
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
    pub fn load(
        name: &str,
        bytes: &Bytes,
        libraries: &[Library],
        console: Option<Console>,
    ) -> Result<(Self, Vec<Symbol>)> {
        let invalid = |problem| Error::invalid(name, problem);
        if bytes.starts_with(psx_exe::MAGIC) {
            return match (libraries, console) {
                ([], None | Some(Console::Ps1)) => {
                    Ok((psx_exe::load(bytes).map_err(invalid)?, vec![]))
                }
                _ => Err(invalid(
                    "a PS-X EXE, which is for the PS1 and takes no library".into(),
                )),
            };
        }
        if crate::object::is_relocatable(bytes) {
            return match libraries {
                [] => crate::object::load(bytes.clone(), console).map_err(invalid),
                _ => Err(invalid("not linked, so it takes no library".into())),
            };
        }
        let file = File::parse(bytes, console).map_err(invalid)?;
        let console = file.abi.console();
        let is_dynamic = [PT_DYNAMIC, PT_TLS]
            .iter()
            .any(|&it| file.program_header(it).is_some());
        if !console.facts().links_dynamically && (is_dynamic || !libraries.is_empty()) {
            return Err(invalid(format!(
                "the {console} has no dynamic linking and no thread-local storage; link with -static -nostdlib"
            )));
        }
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
        let range = self.abi.console().place(address, size)?;
        self.occupy(range.clone());
        if !bytes.is_empty() {
            let mirror = (address as u32).wrapping_sub(range.start);
            let agrees = self.segments.is_empty() || mirror == self.mirror;
            self.mirror = if agrees { mirror } else { 0 };
            self.segments.push((range.start, bytes));
            self.resident.push(range);
        }
        Ok(())
    }

    /// The addresses that the file's code and names have for a `range` of usual ones.
    pub fn as_linked(&self, range: &Range<u32>) -> Range<u32> {
        match self.abi.console().ram().contains(&range.start) {
            true => range.start.wrapping_add(self.mirror)..range.end.wrapping_add(self.mirror),
            false => range.clone(),
        }
    }

    /// [`Self::resident`], as it is linked.
    pub fn linked_resident(&self) -> Vec<Range<u32>> {
        self.resident.iter().map(|it| self.as_linked(it)).collect()
    }

    fn occupy(&mut self, range: Range<u32>) {
        let ram = self.abi.console().ram();
        match (ram.start..=ram.end).contains(&range.end) {
            true => self.end = self.end.max(range.end),
            false => self.mapped.push(range),
        }
    }

    /// Takes `size` zeroed bytes above all the rest, and gives their address.
    fn reserve(&mut self, size: u64, alignment: u32) -> Parsed<u32> {
        let range =
            (self.abi.console()).place(self.end.next_multiple_of(alignment).into(), size)?;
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
    Ok(info
        .and_then(|info| word_in(file.order, info, 20))
        .filter(|gp| *gp != 0))
}
