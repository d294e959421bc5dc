//! Makes new inputs from those that are kept.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::{Entry, Search, Stop};
use crate::code::Seen;
use crate::trial::{Cell, Input, Modes, Origin, slot};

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
        for overwrite in entry
            .overwrites
            .sample(&mut self.random, 4)
            .collect::<Vec<_>>()
        {
            let mut input = self.child(&entry.input);
            input.modes.overwrite = Some(*overwrite);
            self.attempt(input, Origin::NONE)?;
        }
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
        // Of two entries the cheaper, or else the later, which tends to go deeper.
        let picks = [(); 2].map(|()| self.random.random_range(0..self.entries.len().max(1)));
        let picks = picks
            .into_iter()
            .filter_map(|it| Some((it, self.entries.get(it)?)));
        let best = picks.min_by_key(|(index, it)| (it.cost, std::cmp::Reverse(*index)));
        let Some(entry) = best.map(|it| it.1.clone()) else {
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
            46..50 if let Some(overwrite) = entry.overwrites.choose(&mut self.random) => {
                let mut input = self.redraw(&entry.input, Seen::COMPARED | Seen::POINTER, 16);
                input.modes.overwrite = Some(*overwrite);
                input
            }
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
            overwrite: input.modes.overwrite.filter(|_| flip(true, random)),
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
}
