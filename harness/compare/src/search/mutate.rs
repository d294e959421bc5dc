//! Makes new inputs from those that are kept.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::{Entry, Search, Stop};
use crate::code::Seen;
use crate::trial::{Cell, Input, Key, Modes, Origin, slot};

/// How far apart two pointers into one array are put.
const NEIGHBOURS: i32 = 16;

/// A use of the object behind a pointer.
#[derive(Clone, Copy)]
struct Use {
    owner: usize,
    offset: i32,
    size: u8,
    /// What a read showed of its type. `None` for a write.
    seen: Option<Seen>,
}

impl Search<'_> {
    /// A copy that draws afresh whatever it reads for the first time.
    pub(super) fn child(&mut self, parent: &Input) -> Input {
        Input {
            seed: Some(self.random.random()),
            ..parent.clone()
        }
    }

    /// A new entry's turn.
    pub(super) fn develop(&mut self, entry: &Entry) -> Result<(), Stop> {
        for _ in 0..2 {
            let input = self.redraw(&entry.input, Seen::COMPARED | Seen::POINTER, 16);
            self.attempt(input, Origin::NONE)?;
        }
        for bytes in &entry.wishes {
            let mut input = self.child(&entry.input);
            bytes
                .iter()
                .for_each(|(origin, byte)| origin.set(&mut input.cells, (*byte).into()));
            self.attempt(input, Origin::NONE)?;
        }
        self.steer_all(entry)?;
        if !entry.input.modes.pristine && self.trial.has_first_values() {
            let mut input = self.child(&entry.input);
            input.modes = Modes {
                pristine: true,
                volatile: false,
                ..input.modes
            };
            self.attempt(input, Origin::NONE)?;
        }
        for _ in 0..if self.done < 16 { 12 } else { 1 } {
            self.alias(entry)
                .map_or(Ok(()), |input| self.attempt(input, Origin::NONE))?;
        }
        Ok(())
    }

    /// One random change to a random entry.
    pub(super) fn wander(&mut self) -> Result<(), Stop> {
        // Later entries tend to go deeper.
        let picks = [(); 2].map(|()| self.random.random_range(0..self.entries.len().max(1)));
        let Some(entry) = self.entries.get(picks[0].max(picks[1])).cloned() else {
            let input = self.child(&Input::default());
            return self.attempt(input, Origin::NONE);
        };
        let input = match self.random.random_range(0..64) {
            0..2 if let Some(compared) = entry.compared.choose(&mut self.random) => {
                return self.steer(&entry, compared);
            }
            2..4 => self.redraw(&entry.input, Seen::empty(), 16),
            4..10 if let Some(input) = self.alias(&entry) => input,
            10..26 => self.redraw(&entry.input, Seen::COMPARED | Seen::POINTER, 16),
            26..32 => self.redraw(&entry.input, Seen::POINTER, 3),
            32..38 => self.redraw(&entry.input, Seen::COMPARED | Seen::POINTER, 6),
            38..46 => self.enrich(&entry.input),
            _ => self.nudge(&entry),
        };
        self.attempt(input, Origin::NONE)
    }

    /// Drops this many sixteenths of the cells that show none of `kept`, and picks new modes.
    fn redraw(&mut self, parent: &Input, kept: Seen, sixteenths: u32) -> Input {
        let mut input = self.child(parent);
        let (random, source) = (&mut self.random, &self.trial.source);
        let is_kept =
            |cell: &Cell| (cell.seen | source.seen(cell) & Seen::POINTER).intersects(kept);
        input
            .cells
            .retain(|it| it.read != 0 && (is_kept(it) || !random.random_ratio(sixteenths, 16)));
        let junk = [0, 0xff, random.random()][random.random_range(0..3)];
        let flip = |mode: bool, random: &mut super::Random| {
            mode ^ random.random_ratio(if mode { 3 } else { 1 }, 12)
        };
        input.modes = Modes {
            junk,
            volatile: flip(input.modes.volatile, random),
            pristine: flip(input.modes.pristine, random),
        };
        input
    }

    /// Makes some of the counts and flags that are 0 or 1 a little larger, so that loops go round.
    fn enrich(&mut self, parent: &Input) -> Input {
        let mut input = self.redraw(parent, Seen::COMPARED | Seen::POINTER, 16);
        let is_least = |it: &&mut Cell| {
            it.value <= 1
                && it.size >= 4
                && !self
                    .trial
                    .source
                    .seen(it)
                    .intersects(Seen::POINTER | Seen::FLOAT)
        };
        let least: Vec<_> = input.cells.iter_mut().filter(is_least).collect();
        let count = least.len() as u32;
        for cell in least {
            if self.random.random_ratio(2, count.max(3)) {
                cell.value = self.random.random_range(2..6);
            }
        }
        input
    }

    /// Changes a few values a little, or to one that is found elsewhere.
    fn nudge(&mut self, entry: &Entry) -> Input {
        let mut input = self.child(&entry.input);
        self.trial.source.load(input.clone());
        let used: Vec<_> = (0..input.cells.len())
            .filter(|it| input.cells[*it].read != 0)
            .collect();
        for _ in 0..self.random.random_range(1..4) {
            let compared = entry
                .compared
                .choose(&mut self.random)
                .filter(|_| self.random.random_ratio(1, 2));
            let compared = compared.and_then(|it| it.origins.choose(&mut self.random)?.cell());
            let (Some(&any), Some(&other)) =
                (used.choose(&mut self.random), used.choose(&mut self.random))
            else {
                break;
            };
            let index = compared.unwrap_or(any);
            let (cell, other, source) = (
                input.cells[index],
                input.cells[other],
                &mut self.trial.source,
            );
            let size = if source.is_wide(&cell) {
                8
            } else {
                u32::from(cell.size).min(4)
            };
            let origin = Origin::new(
                index,
                if size < 4 {
                    self.random.random_range(0..4 / size) * size
                } else {
                    0
                },
                size,
            );
            let old = origin.get(&input.cells);
            let value = match self.random.random_range(0..8) {
                _ if source.seen(&cell).contains(Seen::POINTER) => {
                    if old == 0 || cell.tested == [false; 2] {
                        source.draw(&cell) as i64
                    } else {
                        0
                    }
                }
                0 => old ^ 1 << self.random.random_range(0..8 * size),
                1 => old.wrapping_add(self.random.random_range(-4..5)),
                2 if slot(other.value).is_none() => other.value as i64,
                3 => old.wrapping_neg(),
                4 => self.random.random_range(0..32),
                _ => source.draw(&cell) as i64,
            };
            origin.set(&mut input.cells, value);
        }
        input
    }

    /// Makes two pointers share an object, so that a write through one meets a use of the other.
    /// C allows that only for objects of one type, so their uses must have the same shape.
    fn alias(&mut self, entry: &Entry) -> Option<Input> {
        let (cells, source) = (&entry.input.cells, &self.trial.source);
        let pointers: Vec<_> = (0..cells.len())
            .filter(|it| cells[*it].read != 0 && slot(cells[*it].value).is_some())
            .take(32)
            .collect();
        let reads = cells
            .iter()
            .filter(|it| it.read != 0)
            .take(256)
            .filter_map(|it| match it.key {
                Key::Memory { address, .. } => Some((
                    address,
                    it.size.min(4),
                    Some(source.seen(it) & (Seen::POINTER | Seen::FLOAT)),
                )),
                _ => None,
            });
        let accesses: Vec<_> = reads
            .chain(entry.written.iter().map(|it| (it.0, it.1, None)))
            .collect();
        let numbers: Vec<_> = entry
            .written
            .iter()
            .filter(|it| !it.2)
            .map(|it| it.0)
            .collect();
        let uses: Vec<_> = (accesses.iter())
            .filter_map(|&(address, size, seen)| {
                let owner = *pointers
                    .iter()
                    .find(|it| slot(cells[**it].value) == slot(address.into()))?;
                Some(Use {
                    owner,
                    offset: address.wrapping_sub(cells[owner].value as u32) as i32,
                    size,
                    seen,
                })
            })
            .collect();
        let moved = *uses.choose(&mut self.random)?;
        let is_argument = |it: Use| {
            matches!(
                cells[it.owner].key,
                Key::Register { .. } | Key::Stack { .. }
            )
        };
        let of = |owner: usize| uses.iter().filter(move |it| it.owner == owner);
        let is_array = |owner: usize| {
            of(owner).all(|it| {
                it.size == moved.size && it.seen.is_none_or(|seen| !seen.contains(Seen::POINTER))
            })
        };
        let fits =
            |a: &Use, b: &Use| a.size == b.size && a.seen.zip(b.seen).is_none_or(|(a, b)| a == b);
        // A number that was worked out is not stored over a pointer.
        let clashes = |a: &Use, b: &Use| {
            a.seen == Some(Seen::POINTER)
                && numbers.contains(&(cells[b.owner].value as u32).wrapping_add_signed(b.offset))
        };

        let mut targets = vec![];
        for other in uses
            .iter()
            .filter(|it| it.owner != moved.owner && (it.seen.is_none() || moved.seen.is_none()))
        {
            let shift = other.offset - moved.offset;
            let are_arguments = is_argument(moved) && is_argument(*other);
            let is_small = |it: &Use| it.offset.abs() <= 4 * NEIGHBOURS;
            let are_neighbours = shift.abs() <= NEIGHBOURS
                && are_arguments
                && is_array(moved.owner)
                && is_array(other.owner)
                && is_small(other);
            let is_alike = of(moved.owner).all(|a| {
                of(other.owner).all(|b| {
                    a.offset + shift != b.offset || fits(a, b) && !clashes(a, b) && !clashes(b, a)
                })
            });
            // Two pointers in memory have one type if one instruction loads both.
            let are_kin = is_argument(moved)
                || is_argument(*other)
                || cells[moved.owner].site == cells[other.owner].site;
            if (shift == 0 && are_kin || are_neighbours) && is_alike {
                targets.push((cells[other.owner].value as u32).wrapping_add_signed(shift));
            }
        }
        // A pointer to a plain number may point to a global one.
        if is_argument(moved) && of(moved.owner).all(|it| it.offset == 0) {
            let is_global = |address: u32| {
                self.trial
                    .pair
                    .home(address)
                    .is_some_and(|it| it.0.piece.scope.is_none() && it.0.piece.twin.is_some())
            };
            let fitting = accesses.iter().filter(|it| {
                (it.2.is_none() || moved.seen.is_none())
                    && fits(
                        &moved,
                        &Use {
                            size: it.1,
                            seen: it.2,
                            ..moved
                        },
                    )
            });
            targets.extend(fitting.map(|it| it.0).filter(|it| is_global(*it)));
        }
        let target = *targets.choose(&mut self.random)?;
        let mut input = self.child(&entry.input);
        input.cells[moved.owner].value = target.into();
        // Equal values would hide which was read.
        input.cells.retain(|it| {
            it.seen.contains(Seen::COMPARED)
                || slot(it.value).is_some()
                || it.key == cells[moved.owner].key
        });
        Some(input)
    }
}
