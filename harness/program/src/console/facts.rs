//! What the loaders need to know of each console. They ask this table, and never which one it is.

use std::ops::Range;

use goblin::elf::ProgramHeader;

use super::{ByteOrder, Console, KSEG0};
use crate::layout::{RAM_MIRRORS, RAM_SIZE, SCRATCHPAD};
use crate::psx_exe;

pub(crate) struct Facts {
    pub name: &'static str,
    pub order: ByteOrder,
    /// The usual addresses of the most RAM that it can have, and the other places where that starts.
    pub ram: Range<u32>,
    pub mirrors: &'static [u32],
    pub scratchpad: Range<u32>,
    /// If games map memory to addresses of their choice, those that they cannot choose.
    pub unmappable: Option<&'static [Range<u64>]>,
    pub links_dynamically: bool,
    /// Whether a segment only goes on the disc or the cartridge, which a decompilation's ELF file
    /// holds whole. It is told the segment's bytes, and whether they would fit in memory.
    pub is_for_the_medium: fn(&ProgramHeader, &[u8], bool) -> bool,
    pub dump_sizes: &'static [usize],
    pub has_save_states: bool,
    /// Whether some emulators dump RAM with the bytes of each word reversed.
    pub dumps_may_be_reversed: bool,
}

const PS2: Facts = Facts {
    name: "PS2",
    order: ByteOrder::Little,
    ram: 0..RAM_SIZE,
    mirrors: &RAM_MIRRORS,
    scratchpad: SCRATCHPAD,
    unmappable: None,
    links_dynamically: true,
    is_for_the_medium: |_, _, _| false,
    dump_sizes: &[RAM_SIZE as usize],
    has_save_states: true,
    dumps_may_be_reversed: false,
};

const MIPS32: Facts = Facts {
    name: "MIPS32",
    scratchpad: 0..0,
    has_save_states: false,
    ..PS2
};

const PS1: Facts = Facts {
    name: "PS1",
    order: ByteOrder::Little,
    ram: KSEG0..KSEG0 + (8 << 20),
    mirrors: &[0, 0xa000_0000],
    scratchpad: 0x1f80_0000..0x1f80_0400,
    unmappable: None,
    links_dynamically: false,
    is_for_the_medium: |header, bytes, _| {
        header.p_vaddr == 0 && bytes.starts_with(psx_exe::MAGIC) && bytes.len() <= 0x800
    },
    dump_sizes: &[2 << 20, 8 << 20],
    has_save_states: false,
    dumps_may_be_reversed: false,
};

const N64: Facts = Facts {
    name: "N64",
    order: ByteOrder::Big,
    ram: KSEG0..KSEG0 + (8 << 20),
    mirrors: &[0xa000_0000],
    scratchpad: 0..0,
    // A null pointer's reach, the harness's blocks and imports, and the addresses that bypass the
    // TLB, less those at which games link overlays that they relocate.
    unmappable: Some(&[
        0..0x1_0000,
        0x0900_0000..0x1000_0000,
        0x83f0_0000..0xc000_0000,
        0xffff_f000..u64::MAX,
    ]),
    links_dynamically: false,
    // A header, boot code in the RSP's memory, and assets at addresses that only the RSP resolves.
    is_for_the_medium: |header, _, fits| {
        let is_asset = !header.is_executable() && header.p_vaddr < 0x1000_0000;
        !fits && (is_asset || matches!(header.p_vaddr, ..0x1000 | 0xa400_0000..0xa400_2000))
    },
    dump_sizes: &[4 << 20, 8 << 20],
    has_save_states: false,
    dumps_may_be_reversed: true,
};

impl Console {
    pub(crate) const fn facts(self) -> &'static Facts {
        match self {
            Self::Ps2 => &PS2,
            Self::Mips32 => &MIPS32,
            Self::Ps1 => &PS1,
            Self::N64 => &N64,
        }
    }
}
