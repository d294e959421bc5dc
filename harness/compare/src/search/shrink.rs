//! Makes an input as plain as it can be while the sides still differ.

use super::Search;
use super::evaluate::Outcome;
use crate::code::Seen;
use crate::trial::{Difference, End, Input, Key, Origin, slot};

const MAX_TRIALS: u64 = 3000;
const MAX_WORK: u64 = 20_000_000;

struct Shrinker<'s, 'a> {
    search: &'s mut Search<'a>,
    best: Input,
    /// Whether a difference that may be none is the one wanted.
    wants_doubt: bool,
    is_whole: bool,
    trials: u64,
    last_work: u64,
}

impl Search<'_> {
    /// The difference that `input` shows, which leaves its traces in place.
    pub(super) fn difference(&mut self, input: Input, wants_doubt: bool) -> Option<Difference> {
        let earlier = self.doubt.take();
        let outcome = self.evaluate(input);
        match (outcome, std::mem::replace(&mut self.doubt, earlier)) {
            (Outcome::Differs(difference), _) if !wants_doubt => Some(difference),
            (_, Some((_, doubt))) if wants_doubt => Some(doubt),
            _ => None,
        }
    }

    pub(super) fn shrink(&mut self, input: Input, wants_doubt: bool) -> Input {
        let last_work = self.work + MAX_WORK;
        let mut shrinker = Shrinker {
            search: self,
            best: Input {
                seed: None,
                ..input
            },
            wants_doubt,
            is_whole: false,
            trials: 0,
            last_work,
        };
        shrinker.accepts(|_| ());
        for _ in 0..2 {
            shrinker.modes();
            shrinker.drop_cells();
            shrinker.lessen();
        }
        shrinker.best
    }
}

impl Shrinker<'_, '_> {
    fn accepts(&mut self, change: impl FnOnce(&mut Input)) -> bool {
        self.trials += 1;
        if self.trials > MAX_TRIALS || self.search.work > self.last_work {
            return false;
        }
        let mut input = self.best.clone();
        change(&mut input);
        let differs = self.search.difference(input, self.wants_doubt).is_some();
        // An input that runs to its end is not given up for one on which both sides fault later.
        let is_whole = self.search.traces[..2]
            .iter()
            .any(|it| it.end == End::Returned)
            || self.search.traces[0].end.is_valid();
        let differs = differs && (is_whole || !self.is_whole);
        if differs {
            self.is_whole = is_whole;
            self.best = self.search.trial.source.input.clone();
        }
        differs
    }

    fn modes(&mut self) {
        self.accepts(|it| {
            it.modes.volatile = false;
            it.cells.retain(|cell| cell.read != 0);
            let mut seen = rustc_hash::FxHashSet::default();
            it.cells.retain_mut(|cell| {
                if let Key::Memory { epoch, .. } = &mut cell.key {
                    *epoch = 0;
                }
                seen.insert(cell.key)
            });
        });
        self.accepts(|it| it.modes.pristine = false);
        self.accepts(|it| it.modes.junk = 0);
        self.accepts(|it| it.modes.overwrite = None);
    }

    /// What is dropped becomes 0, a new object, or what the RAM dump has.
    fn drop_cells(&mut self) {
        self.best.cells.retain(|it| it.read != 0);
        let cells = &self.best.cells;
        let is_own_object = |value: u64| {
            slot(value).is_some()
                && cells
                    .iter()
                    .filter(|it| slot(it.value) == slot(value))
                    .count()
                    == 1
        };
        let has_ram = self.search.trial.pair.ram.is_some();
        let keys: Vec<_> = cells
            .iter()
            .filter(|it| {
                (it.value != 0 || has_ram) && (cells.len() > 500 || !is_own_object(it.value))
            })
            .map(|it| it.key)
            .collect();
        let mut parts = vec![&keys[..]];
        while let Some(part) = parts.pop().filter(|it| !it.is_empty()) {
            let dropped: rustc_hash::FxHashSet<_> = part.iter().collect();
            if !self.accepts(|it| it.cells.retain(|cell| !dropped.contains(&cell.key)))
                && part.len() > 1
            {
                let (first, second) = part.split_at(part.len() / 2);
                parts.extend([second, first]);
            }
        }
    }

    fn lessen(&mut self) {
        for index in 0..self.best.cells.len() {
            let (cell, source) = (self.best.cells[index], &self.search.trial.source);
            let (seen, size) = (
                source.seen(&cell),
                if source.is_wide(&cell) {
                    8
                } else {
                    u32::from(cell.size).min(4)
                },
            );
            if cell.read == 0 || cell.value == 0 || source.is_as_in_ram(&cell) {
                continue;
            }
            for shift in (0..size.max(4)).step_by(size as usize) {
                let origin = Origin::new(index, shift, size);
                if origin.get(&self.best.cells) == 0
                    || self.set(origin, 0)
                    || seen.contains(Seen::POINTER)
                {
                    continue;
                }
                match seen.intersects(Seen::FLOAT | Seen::DOUBLE) && size >= 4 {
                    true => self.lessen_float(origin),
                    false => self.lessen_integer(origin),
                }
            }
        }
    }

    fn set(&mut self, origin: Origin, value: i64) -> bool {
        self.accepts(|it| origin.set(&mut it.cells, value))
    }

    fn lessen_integer(&mut self, origin: Origin) {
        let old = origin.get(&self.best.cells);
        if [1, 2, -1, 3]
            .into_iter()
            .any(|value| value == old || self.set(origin, value))
        {
            return;
        }
        if old < 0 {
            self.set(origin, old.wrapping_neg());
        }
        let (mut good, mut bad) = (origin.get(&self.best.cells), 0_i64);
        while good.abs_diff(bad) > 1 {
            let middle = bad + (good - bad) / 2;
            *if self.set(origin, middle) {
                &mut good
            } else {
                &mut bad
            } = middle;
        }
    }

    fn lessen_float(&mut self, origin: Origin) {
        let (old, is_double) = (origin.get(&self.best.cells), origin.bits() == 64);
        let spell = |it: f64| {
            if is_double {
                it.to_bits() as i64
            } else {
                ((it as f32).to_bits() as i32).into()
            }
        };
        if [1.0, 2.0, -1.0, 0.5, 3.0]
            .map(spell)
            .into_iter()
            .any(|value| value == old || self.set(origin, value))
        {
            return;
        }
        let number = if is_double {
            f64::from_bits(old as u64)
        } else {
            f32::from_bits(old as u32).into()
        };
        let rounded = (0..7).filter_map(|digits| format!("{number:.digits$e}").parse().ok());
        rounded
            .map(spell)
            .any(|value| value == old || self.set(origin, value));
    }
}
