//! Changes one input until a comparison is on its edge, using the operands that were compared.

use super::{Entry, Search, Stop};
use crate::code::Seen;
use crate::trial::{Compared, Hit, Origin, Scale, slot};

const EDGES: Hit = Hit::EQUAL
    .union(Hit::JUST_BELOW)
    .union(Hit::JUST_ABOVE)
    .union(Hit::BELOW)
    .union(Hit::ABOVE);
/// From how many inputs one comparison is steered.
const MAX_TRIES: u8 = 6;

/// One input of one comparison. Values are positions on a line, on which floats lie in their order.
pub(super) struct Aim<'e> {
    pub(super) entry: &'e Entry,
    pub(super) compared: &'e Compared,
    pub(super) origin: Origin,
    pub(super) is_float: bool,
}

impl Aim<'_> {
    /// Turns a value into its position, and back.
    pub fn flip(&self, value: i64) -> i64 {
        if self.is_float && value < 0 {
            value ^ (i64::MAX >> (64 - self.origin.bits()))
        } else {
            value
        }
    }

    pub fn wrap(&self, value: i128) -> i64 {
        (value as i64) << (64 - self.origin.bits()) >> (64 - self.origin.bits())
    }
}

impl Search<'_> {
    /// Steers those of an entry's comparisons that lack an edge.
    pub(super) fn steer_all(&mut self, entry: &Entry) -> Result<(), Stop> {
        for compared in &entry.compared {
            let covered = self
                .covered
                .get(compared.number)
                .copied()
                .unwrap_or_default();
            let tries = self.steered.entry(compared.number).or_default();
            // An edge that cannot be reached is not worth as many tries as an outcome.
            let is_two_sided =
                covered.contains(Hit::EQUAL) && covered.intersects(Hit::BELOW | Hit::ABOVE);
            let is_wanted =
                !covered.contains(EDGES) && *tries < if is_two_sided { 2 } else { MAX_TRIES };
            // Each later turn of a loop decides whether there is another.
            let is_longer = compared.nth > 0
                && !covered.contains(Hit::from_bits_retain(0x100 << compared.nth.min(2)));
            if is_wanted || is_longer && *tries < 2 * MAX_TRIES {
                *tries += 1;
                let is_first = *tries == 1;
                self.steer(entry, compared)?;
                if is_first {
                    self.sweep(entry, compared)?;
                }
            }
        }
        Ok(())
    }

    /// A difference of two pointers is an index, which no small change to either puts on its edge.
    /// Both are made the same, and what they are compared with 0.
    fn steer_index(&mut self, entry: &Entry, compared: &Compared) -> Result<(), Stop> {
        let cells = &entry.input.cells;
        for [first, second, other] in
            [[0, 2, 1], [1, 3, 0]].map(|it| it.map(|it| compared.origins[it]))
        {
            let is_whole = |it: Origin| it.bits() == 32 && it.cell() < Some(cells.len());
            let value = Some(second)
                .filter(|it| is_whole(*it) && is_whole(first))
                .map(|it| it.get(cells));
            if let Some(value) = value.filter(|it| slot(*it as u64).is_some()) {
                let mut input = self.child(&entry.input);
                other.set(&mut input.cells, 0);
                first.set(&mut input.cells, value);
                self.attempt(input, first)?;
            }
        }
        Ok(())
    }

    pub(super) fn steer(&mut self, entry: &Entry, compared: &Compared) -> Result<(), Stop> {
        self.steer_index(entry, compared)?;
        for (index, origin) in compared.origins.into_iter().enumerate() {
            let Some(cell) = origin.cell().and_then(|it| entry.input.cells.get(it)) else {
                continue;
            };
            if compared.origins[..index].contains(&origin) {
                continue;
            }
            let seen = self.trial.source.seen(cell);
            let aim = Aim {
                entry,
                compared,
                origin,
                is_float: seen.intersects(Seen::FLOAT | Seen::DOUBLE) && origin.bits() >= 32,
            };
            let is_reached = match seen.contains(Seen::POINTER) && origin.bits() == 32 {
                _ if self.steer_item(&aim)? => true,
                true => self.steer_pointer(&aim)?,
                false => self.steer_number(&aim)?,
            };
            if !is_reached && !aim.is_float && !seen.contains(Seen::POINTER) {
                self.steer_by_multiples(&aim)?;
            }
            if is_reached
                && self
                    .covered
                    .get(compared.number)
                    .is_some_and(|it| it.contains(Hit::BELOW | Hit::ABOVE))
            {
                break;
            }
        }
        Ok(())
    }

    /// A comparison behind a test of a remainder is reached only by values with that remainder.
    fn steer_by_multiples(&mut self, aim: &Aim) -> Result<(), Stop> {
        let divisor = i128::from(aim.compared.divisor).abs();
        if divisor > 1 && !aim.compared.is_probe {
            let own = i128::from(aim.origin.get(&aim.entry.input.cells));
            let steps = aim.compared.gap() / divisor;
            for by in [-steps - 1, 1 - steps, steps - 1, steps + 1] {
                self.probe(aim, own + by * divisor)?;
            }
        }
        Ok(())
    }

    /// A check against a small bound guards a switch or a table, so each value below it is tried.
    fn sweep(&mut self, entry: &Entry, compared: &Compared) -> Result<(), Stop> {
        const MAX_CASES: u64 = 300;
        let ([left, bound], origin) = (compared.operands, compared.origins[0]);
        if compared.scale != Scale::Unsigned
            || !(3..=MAX_CASES).contains(&bound)
            || origin.cell().is_none_or(|it| it >= entry.input.cells.len())
        {
            return Ok(());
        }
        let first = i128::from(origin.get(&entry.input.cells)) - i128::from(left as i64);
        let aim = Aim {
            entry,
            compared,
            origin,
            is_float: false,
        };
        for case in 0..i128::from(bound) {
            // It stops if the input is not what is checked.
            if self.probe(&aim, first + case)? != Some(case - i128::from(bound)) {
                break;
            }
        }
        Ok(())
    }

    /// Tries the input at `position`, and gives the comparison's gap if it is still made.
    pub(super) fn probe(&mut self, aim: &Aim, position: i128) -> Result<Option<i128>, Stop> {
        let mut input = self.child(&aim.entry.input);
        aim.origin
            .set(&mut input.cells, aim.flip(aim.wrap(position)));
        self.attempt(input, aim.origin)?;
        let is_same =
            |it: &&Compared| (it.number, it.nth) == (aim.compared.number, aim.compared.nth);
        Ok(self.trial.compared.iter().find(is_same).map(Compared::gap))
    }

    fn steer_pointer(&mut self, aim: &Aim) -> Result<bool, Stop> {
        let (own, gap) = (
            i128::from(aim.origin.get(&aim.entry.input.cells)),
            aim.compared.gap(),
        );
        let operands = aim.compared.operands.map(|it| i128::from(it as i64));
        if !operands.contains(&own) {
            // Its low bits are tested, or it walks towards an end.
            let moves = if gap.abs() < 4096 {
                vec![1, 2, 4, 8, gap, -gap]
            } else {
                vec![gap, -gap, gap + 8, 8 - gap]
            };
            let pair = self.trial.pair;
            let is_object = |address: i128| {
                slot(address as u64).is_some() || pair.home(address as u32).is_some()
            };
            for by in moves
                .into_iter()
                .filter(|by| *by != 0 && is_object(own + by))
                .collect::<Vec<_>>()
            {
                self.probe(aim, own + by)?;
            }
            return Ok(false);
        }
        let other = operands[usize::from(operands[0] == own)];
        // It may end a walk through an array, whose items are of no known size.
        let array = self.trial.pair.images[0].piece(other as u32);
        if let Some(array) = array.filter(|_| aim.compared.scale == Scale::Unsigned) {
            for parts in [8, 2, 1] {
                self.probe(aim, (array.address + array.size / parts).into())?;
            }
        }
        if gap == 0 {
            self.trial.source.load(aim.entry.input.clone());
            let object = self.trial.source.new_object();
            return Ok(self.probe(aim, object.into())?.is_some());
        }
        if aim.compared.scale == Scale::Unsigned && slot(other as u64).is_some() {
            self.probe(aim, other - 16)?;
            self.probe(aim, other + 16)?;
        }
        Ok(self.probe(aim, other)? == Some(0))
    }
}
