//! The values that a trial's code read, which are all that is needed to repeat it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Via;
use crate::code::{Reg, Seen};

/// Where the objects behind input pointers lie. Each has a slot to itself.
pub(crate) const HEAP: Range<u32> = 0x4a00_0000..0x6a00_0000;
pub(super) const SLOT: u32 = 1 << 17;

/// Where a value is read from. Addresses are the original's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Key {
    /// On entry. A vector has four lanes.
    Register {
        reg: Reg,
        lane: u8,
    },
    /// An argument on the stack.
    Stack {
        offset: u32,
    },
    /// An aligned word, after this many calls that changed memory.
    Memory {
        address: u32,
        epoch: u16,
    },
    Hardware {
        address: u32,
        nth: u16,
    },
    /// What a stub leaves in a register.
    Result {
        callee: u32,
        nth: u16,
        reg: Reg,
        lane: u8,
    },
    /// A word that a stub writes behind a pointer to the stack.
    Filled {
        callee: u32,
        nth: u16,
        via: Via,
        offset: u16,
    },
}

impl Key {
    pub(super) fn with_lane(mut self, with: u8) -> Self {
        if let Self::Register { lane, .. } | Self::Result { lane, .. } = &mut self {
            *lane = with;
        }
        self
    }

    pub fn register(self) -> Option<Reg> {
        match self {
            Self::Register { reg, .. } | Self::Result { reg, .. } => Some(reg),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell {
    pub key: Key,
    /// 64 bits only in a general register.
    pub value: u64,
    /// What reads it, as an index into the [`Source`](super::Source)'s lore.
    pub site: u32,
    /// How the last trial used it.
    pub seen: Seen,
    /// The bytes that the last trial read, from the lowest address. 0 if it was not used.
    pub read: u8,
    /// For each side, whether it read it.
    pub read_by: [bool; 2],
    /// The size of the first read.
    pub size: u8,
    /// For each side, whether it compared it for equality.
    pub tested: [bool; 2],
    /// What the word as it is was last compared with.
    pub rival: Option<u32>,
}

impl Cell {
    pub fn new(key: Key, value: u64) -> Self {
        Self {
            key,
            value,
            site: 0,
            seen: Seen::empty(),
            read: 0,
            read_by: [false; 2],
            size: 4,
            tested: [false; 2],
            rival: None,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Input {
    pub cells: Vec<Cell>,
    /// For drawing what `cells` lacks. With none, that is 0, or a new object if it is a pointer.
    pub seed: Option<u64>,
    pub modes: Modes,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Modes {
    /// What the stack and the spare registers hold.
    pub junk: u8,
    /// Whether each stub that may write memory changes all of it.
    pub volatile: bool,
    /// Whether variables have the first values that their files give them.
    pub pristine: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub overwrite: Option<Overwrite>,
}

/// One call whose stub overwrites the locals that it gets, and not only their first words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Overwrite {
    pub event: u16,
    /// Whether it takes in what is only likely to be part of them.
    pub is_bold: bool,
}

/// Some bytes of one cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Origin(u32);

impl Origin {
    pub const NONE: Self = Self(0);

    /// `shift` and `size` are in bytes.
    #[inline]
    pub fn new(cell: usize, shift: u32, size: u32) -> Self {
        Self((cell as u32 + 1) << 8 | shift << 4 | size)
    }

    #[inline]
    pub fn cell(self) -> Option<usize> {
        (self.0 as usize >> 8).checked_sub(1)
    }

    pub fn bits(self) -> u32 {
        8 * (self.0 & 15)
    }

    fn shift(self) -> u32 {
        8 * (self.0 >> 4 & 15)
    }

    fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    /// Its value, with the sign extended.
    pub fn get(self, cells: &[Cell]) -> i64 {
        let value = self
            .cell()
            .map_or(0, |cell| cells[cell].value >> self.shift());
        (value as i64) << (64 - self.bits()) >> (64 - self.bits())
    }

    pub fn set(self, cells: &mut [Cell], value: i64) {
        if let Some(cell) = self.cell() {
            let kept = cells[cell].value & !(self.mask() << self.shift());
            cells[cell].value = kept | (value as u64 & self.mask()) << self.shift();
        }
    }
}
