//! Gives each input its value when it is first read, and learns what kind of value it should be.

use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};
use rustc_hash::FxHashMap;

use super::draw::{self, SMALLNESS};
use super::input::{Cell, HEAP, Input, Key, SLOT};
use super::names::Names;
use crate::code::{Reg, Seen};

const SLOTS: usize = ((HEAP.end - HEAP.start) / SLOT) as usize;
const MAX_FAVOURITES: usize = 6;
const NO_OWNER: u32 = u32::MAX;

/// What reads an input. All that one instruction loads is taken to be of one kind, so what is
/// learned of a list's first node holds for the rest.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Reader {
    Entry(Reg),
    Result(u32, Reg),
    Instruction(usize),
    Bank(u32),
}

#[derive(Default)]
struct Lore {
    seen: Seen,
    /// Constants that it has been compared with.
    favourites: Vec<u64>,
    /// Whether it is held to 0 and 1.
    is_boolean: bool,
}

pub(crate) struct Source<'a> {
    pub input: Input,
    pub names: Names<'a>,
    /// Whether general registers have more than 32 bits.
    is_wide: bool,
    index: FxHashMap<Key, u32>,
    readers: FxHashMap<Reader, u32>,
    lore: Vec<Lore>,
    /// For each slot of the heap that is taken, the first cell that was read and points there.
    owners: FxHashMap<usize, u32>,
    next_slot: usize,
    random: Random,
    smallness: u32,
    /// How often, of 32 times, a favourite is drawn. Some code goes on only if every item has its mark,
    /// and some only if none has.
    loyalty: u32,
}

pub(crate) fn slot(value: u64) -> Option<usize> {
    HEAP.contains(&(value as u32))
        .then(|| ((value as u32 - HEAP.start) / SLOT) as usize)
}

impl<'a> Source<'a> {
    pub(super) fn new(names: Names<'a>, is_wide: bool) -> Self {
        Self {
            input: Input::default(),
            names,
            is_wide,
            index: FxHashMap::default(),
            readers: FxHashMap::default(),
            lore: vec![Lore::default()],
            owners: FxHashMap::default(),
            next_slot: 0,
            random: Random::seed_from_u64(0),
            smallness: 0,
            loyalty: 0,
        }
    }

    pub fn load(&mut self, input: Input) {
        self.input = input;
        self.index.clear();
        self.owners.clear();
        self.next_slot = 0;
        for (index, cell) in self.input.cells.iter_mut().enumerate() {
            (cell.seen, cell.read, cell.tested) = (Seen::empty(), 0, [false; 2]);
            (cell.read_by, cell.rival) = ([false; 2], None);
            self.index.insert(cell.key, index as u32);
            self.owners
                .extend(slot(cell.value).map(|slot| (slot, NO_OWNER)));
        }
        if let Some(seed) = self.input.seed {
            self.random = Random::seed_from_u64(seed);
            self.smallness = SMALLNESS[seed as usize % SMALLNESS.len()];
            self.loyalty = match seed >> 8 & 7 {
                0 => 32,
                1 => 0,
                _ => 8,
            };
        }
    }

    /// Remembers how the last trial used its inputs.
    pub fn learn(&mut self) {
        for cell in self.input.cells.iter().filter(|it| it.read != 0) {
            self.lore[cell.site as usize].seen |= cell.seen;
        }
    }

    /// All that has been learned of a cell's kind.
    pub fn seen(&self, cell: &Cell) -> Seen {
        self.lore[cell.site as usize].seen | cell.seen
    }

    /// Whether what the instruction with this number loads has been used as a pointer.
    pub(super) fn loads_pointers(&self, number: usize) -> bool {
        let site = self.readers.get(&Reader::Instruction(number));
        site.is_some_and(|it| self.lore[*it as usize].seen.contains(Seen::POINTER))
    }

    pub fn is_as_in_ram(&self, cell: &Cell) -> bool {
        self.names.in_ram(cell.key) == Some(cell.value & 0xffff_ffff)
    }

    pub fn teach(&mut self, cell: &Cell, seen: Seen) {
        self.lore[cell.site as usize].seen |= seen;
    }

    /// Holds all inputs like `cell` to 0 and 1.
    pub fn make_boolean(&mut self, cell: &Cell) {
        self.lore[cell.site as usize].is_boolean = true;
    }

    pub(super) fn favour(&mut self, cell: usize, value: u64) {
        let favourites = &mut self.lore[self.input.cells[cell].site as usize].favourites;
        if favourites.len() < MAX_FAVOURITES && !favourites.contains(&value) {
            favourites.push(value);
        }
    }

    pub fn favourites(&self, cell: &Cell) -> &[u64] {
        &self.lore[cell.site as usize].favourites
    }

    pub fn get(&self, key: Key) -> Option<u64> {
        Some(self.input.cells[*self.index.get(&key)? as usize].value)
    }

    /// Whether a cell has more than 32 bits. A narrower argument always has its sign extended.
    pub fn is_wide(&self, cell: &Cell) -> bool {
        let seen = self.seen(cell);
        let is_general = self.is_wide && cell.key.register().is_some_and(Reg::is_general);
        is_general
            && seen.intersects(Seen::WIDE | Seen::DOUBLE | Seen::CUT)
            && !seen.intersects(Seen::WORD | Seen::POINTER)
    }

    /// The address of a new object, in the middle of its slot.
    pub fn new_object(&mut self) -> u64 {
        while self.owners.contains_key(&self.next_slot) && self.next_slot < SLOTS - 1 {
            self.next_slot += 1;
        }
        self.owners.entry(self.next_slot).or_insert(NO_OWNER);
        (HEAP.start + self.next_slot as u32 * SLOT + SLOT / 2).into()
    }

    pub(super) fn is_exhausted(&self) -> bool {
        self.next_slot == SLOTS - 1
    }

    /// The cell that points to the object at `address`.
    pub fn owner(&self, address: u32) -> Option<usize> {
        self.owners
            .get(&slot(address.into())?)
            .filter(|it| **it != NO_OWNER)
            .map(|it| *it as usize)
    }

    /// A new value of the kind that `cell` has.
    pub fn draw(&mut self, cell: &Cell) -> u64 {
        let seen = self.seen(cell);
        if self.input.seed.is_none() {
            return if seen.contains(Seen::POINTER) {
                self.new_object()
            } else {
                0
            };
        }
        let favourites = &self.lore[cell.site as usize].favourites;
        if !favourites.is_empty() && cell.size >= 4 && self.random.random_ratio(self.loyalty, 32) {
            return favourites[self.random.random_range(0..favourites.len())];
        }
        if seen.contains(Seen::POINTER) && cell.size >= 4 {
            return self.new_object();
        }
        let size = if self.is_wide(cell) {
            8
        } else {
            cell.size.min(4)
        };
        // Half of a wider number is drawn as the whole, so that a double has a likely exponent.
        if let (Key::Memory { address, .. }, 8) = (cell.key, cell.size) {
            let whole = draw::value(&mut self.random, seen, 8, self.smallness);
            return if (address & 4 == 0) == self.names.pair.images[0].is_big_endian {
                whole >> 32
            } else {
                whole
            };
        }
        if cell.key.register().is_some_and(Reg::is_float) && seen.contains(Seen::DOUBLE) {
            return draw::double(&mut self.random, self.smallness)
                >> (32 * (cell.key.register().map_or(0, |it| it.0) & 1));
        }
        draw::value(&mut self.random, seen, size, self.smallness)
    }

    /// The cell for `key`, of which `bytes` are being read, `size` at a time.
    #[inline]
    pub(super) fn read(
        &mut self,
        key: Key,
        reader: Reader,
        size: u8,
        bytes: u8,
        hint: Seen,
    ) -> usize {
        match self.index.get(&key).map(|it| *it as usize) {
            Some(index) if self.input.cells[index].read != 0 => {
                self.input.cells[index].read |= bytes;
                index
            }
            known => self.first_read(
                known,
                Cell {
                    size,
                    read: bytes,
                    seen: hint,
                    ..Cell::new(key, 0)
                },
                reader,
            ),
        }
    }

    fn first_read(&mut self, known: Option<usize>, mut cell: Cell, reader: Reader) -> usize {
        cell.site = *self.readers.entry(reader).or_insert_with(|| {
            self.lore.push(Lore::default());
            self.lore.len() as u32 - 1
        });
        let owner = match cell.key {
            Key::Memory { address, .. } => self.owner(address),
            _ => None,
        };
        let index = known.unwrap_or(self.input.cells.len());
        let path = self.names.note(index, &cell, owner, &self.input.cells);
        cell.seen |= path.map_or(Seen::empty(), |it| self.names.seen(it));
        cell.value = match known {
            Some(index) => self.input.cells[index].value,
            None => self
                .names
                .in_ram(cell.key)
                .unwrap_or_else(|| self.draw(&cell)),
        };
        if let Some(path) = path {
            cell.value = self.names.constrain(path, cell.value, self.seen(&cell));
        }
        if self.lore[cell.site as usize].is_boolean {
            cell.value &= if cell.key.register().is_some() {
                1
            } else {
                0x0101_0101
            };
        }
        if !self.is_wide(&cell) {
            cell.value = cell.value as i32 as u64;
        }
        if let Some(slot) = slot(cell.value) {
            let owner = self.owners.entry(slot).or_insert(NO_OWNER);
            *owner = if *owner == NO_OWNER {
                index as u32
            } else {
                *owner
            };
        }
        match known {
            Some(index) => self.input.cells[index] = cell,
            None => {
                self.index.insert(cell.key, index as u32);
                self.input.cells.push(cell);
            }
        }
        index
    }
}
