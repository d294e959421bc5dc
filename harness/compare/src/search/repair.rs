//! Mends an input that broke C's rules, by changing the one value that is to blame.

use rand::RngExt;
use rand::seq::IteratorRandom;

use super::Search;
use crate::code::Seen;
use crate::trial::{Cell, Compared, End, Input, Origin, Scale, slot};

impl Search<'_> {
    /// Of the numbers that loops compared, the largest. The last comparison may be an inner loop's.
    fn longest_count(&self, kept: Origin) -> Option<Origin> {
        const LONG: u32 = 64;
        let cells = &self.trial.source.input.cells;
        let repeated = self
            .trial
            .compared
            .iter()
            .filter(|it| it.nth == 1 && !it.is_probe);
        let is_number = |it: &Origin| {
            let cell = it
                .cell()
                .filter(|it| Some(*it) != kept.cell())
                .map(|it| &cells[it]);
            cell.is_some_and(|it| slot(it.value).is_none() && !self.trial.is_address(it))
        };
        let size = |it: &Origin| it.get(cells) as u32;
        repeated
            .flat_map(|it| it.origins)
            .filter(is_number)
            .max_by_key(size)
            .filter(|it| size(it) > LONG)
    }

    /// The last input with a list cut short, at the mark that a loop compares each link with.
    fn end_list(&mut self, kept: Origin) -> Option<Input> {
        let (all, input) = (&self.trial.compared, &self.trial.source.input);
        let ends = |it: &Compared, link: Origin| {
            let first = all.iter().find(|first| first.number == it.number)?;
            let is_link = link.bits() == 32 && link != kept && !first.origins.contains(&link);
            let value = is_link
                .then(|| link.get(&input.cells) as u64)
                .filter(|it| slot(*it).is_some())?;
            let side = it.operands.iter().position(|it| *it == value)?;
            Some((link, it.operands[1 - side]))
        };
        let tests = all
            .iter()
            .filter(|it| it.scale == Scale::Signed && !it.is_probe);
        let links = tests.flat_map(|it| {
            it.origins[..2]
                .iter()
                .filter_map(move |link| ends(it, *link))
        });
        let (link, mark) = links.choose(&mut self.random)?;
        let mut input = input.clone();
        link.set(&mut input.cells, mark as i64);
        Some(input)
    }

    /// The last input, with the value that spoiled it changed.
    pub(super) fn repair(&mut self, kept: Origin) -> Option<Input> {
        let [original, rebuilt, _] = &self.traces;
        let stray = original.stray.or(rebuilt.stray).map(|it| End::Far(it.1));
        let end = [&original.end, &rebuilt.end]
            .into_iter()
            .find(|it| !it.is_valid())
            .cloned()
            .or(stray)?;
        if matches!(end, End::Endless(_))
            && let Some(input) = self.end_list(kept)
        {
            return Some(input);
        }
        let end = match end {
            End::Endless(last) => End::Endless(self.longest_count(kept).unwrap_or(last)),
            end => end,
        };
        let source = &self.trial.source;
        let (End::Null(origin)
        | End::Wild(origin)
        | End::Unrelated(origin, _)
        | End::DividedByZero(origin)
        | End::Far(origin)
        | End::Misaligned(origin)
        | End::Endless(origin)) = end
        else {
            return None;
        };
        let cell = source.input.cells[origin.cell().filter(|it| Some(*it) != kept.cell())?];
        let (old, is_pointer) = (
            origin.get(&source.input.cells),
            slot(cell.value).is_some() && source.seen(&cell).contains(Seen::POINTER),
        );
        // A pointer that is compared with an array most likely points into it.
        let is_address =
            |it: &u64| slot(*it).is_none() && self.trial.is_address(&Cell { value: *it, ..cell });
        let home = self
            .trial
            .source
            .favourites(&cell)
            .iter()
            .copied()
            .find(is_address);
        let home = home.filter(|_| origin.bits() == 32 && self.random.random_ratio(2, 3));
        let source = &mut self.trial.source;
        let value = match end {
            End::Null(_) | End::Wild(_) | End::Far(_) | End::Endless(_)
                if let Some(home) = home =>
            {
                home as i64
            }
            End::Null(_) | End::Wild(_) => source.new_object() as i64,
            End::Unrelated(_, address) => address.into(),
            End::DividedByZero(_) => self.random.random_range(1..9),
            End::Misaligned(_) => old & !15,
            // A list that goes on and on.
            _ if is_pointer => 0,
            _ => {
                source.teach(&cell, Seen::SMALL);
                if (0..5).contains(&old) && self.random.random_ratio(2, 3) {
                    return None;
                }
                self.random.random_range(0..3)
            }
        };
        let mut input = source.input.clone();
        origin.set(&mut input.cells, value);
        (value != old).then_some(input)
    }
}
