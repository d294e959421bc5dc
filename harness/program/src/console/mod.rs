//! The machines that programs are for, and where each puts a program.

mod facts;

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use crate::error::Parsed;
use crate::layout::IMPORT_BASE;

/// Where code for the PS1 and the N64 sees RAM.
pub(crate) const KSEG0: u32 = 0x8000_0000;

/// The machine that a program is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Console {
    /// The PlayStation 2.
    Ps2,
    /// A plain MIPS32 system, such as Android's.
    Mips32,
    /// The first PlayStation.
    Ps1,
    /// The Nintendo 64.
    N64,
}

/// The order of a number's bytes in memory. Bit-fields follow it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByteOrder {
    /// The lowest byte, and the lowest bit, comes first.
    Little,
    /// The highest byte, and the highest bit, comes first.
    Big,
}

impl ByteOrder {
    /// Turns one number's bytes from this order into little-endian, or back.
    #[inline(always)]
    pub fn arrange(self, bytes: &mut [u8]) {
        if self == Self::Big {
            bytes.reverse();
        }
    }

    /// The word that `bytes` hold.
    #[inline(always)]
    pub fn word(self, mut bytes: [u8; 4]) -> u32 {
        self.arrange(&mut bytes);
        u32::from_le_bytes(bytes)
    }

    /// The bytes that hold `word`.
    #[inline(always)]
    pub fn bytes(self, word: u32) -> [u8; 4] {
        self.word(word.to_le_bytes()).to_le_bytes()
    }
}

impl Console {
    /// Every console.
    pub const ALL: [Self; 4] = [Self::Ps2, Self::Ps1, Self::N64, Self::Mips32];

    /// How it stores numbers.
    pub fn byte_order(self) -> ByteOrder {
        self.facts().order
    }

    /// The usual addresses of the most RAM that it can have.
    pub const fn ram(self) -> Range<u32> {
        self.facts().ram.start..self.facts().ram.end
    }

    /// The address of the first imported function, which a `jal` in RAM can reach.
    pub(crate) fn import_base(self) -> u32 {
        self.ram().start + IMPORT_BASE
    }

    /// The usual addresses of `size` bytes at `address`, which may lie in a mirror of RAM or
    /// wherever the game would map them.
    pub(crate) fn place(self, address: u64, size: u64) -> Parsed<Range<u32>> {
        let (ram, end) = (self.ram(), address + size);
        let offset = (self.facts().mirrors.iter().chain([&ram.start]))
            .filter_map(|&mirror| address.checked_sub(mirror.into()))
            .find(|offset| offset + size <= ram.len() as u64);
        if let Some(start) = offset.map(|offset| ram.start + offset as u32) {
            return Ok(start..start + size as u32);
        }
        let (what, megabytes) = (
            format!("{size:#x} bytes at {address:#010x}"),
            ram.len() >> 20,
        );
        let Some(unmappable) = self.facts().unmappable else {
            return Err(format!("{what} do not fit in the {megabytes} MB of RAM"));
        };
        let meets = |it: &Range<u64>| address < it.end && it.start < end;
        if unmappable.iter().any(meets) || meets(&(ram.start.into()..ram.end.into())) {
            return Err(format!(
                "{what} are neither in the {megabytes} MB of RAM nor where memory can be mapped"
            ));
        }
        Ok(address as u32..end as u32)
    }
}

impl fmt::Display for Console {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.facts().name)
    }
}

impl FromStr for Console {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is = |name: &str| name.eq_ignore_ascii_case(text.trim());
        let found = Self::ALL.into_iter().find(|it| is(&it.to_string()));
        (found.or(is("psx").then_some(Self::Ps1)))
            .ok_or_else(|| format!("no console `{text}`; there are ps2, ps1, n64 and mips32"))
    }
}
