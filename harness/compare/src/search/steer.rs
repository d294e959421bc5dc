//! Changes one input until a comparison is on its edge, using the operands that were compared.

use rand::RngExt;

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
struct Aim<'e> {
    entry: &'e Entry,
    compared: &'e Compared,
    origin: Origin,
    is_float: bool,
}

impl Aim<'_> {
    /// Turns a value into its position, and back.
    fn flip(&self, value: i64) -> i64 {
        if self.is_float && value < 0 {
            value ^ (i64::MAX >> (64 - self.origin.bits()))
        } else {
            value
        }
    }

    fn wrap(&self, value: i128) -> i64 {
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

    pub(super) fn steer(&mut self, entry: &Entry, compared: &Compared) -> Result<(), Stop> {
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
                true => self.steer_pointer(&aim)?,
                false => self.steer_number(&aim)?,
            };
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
    fn probe(&mut self, aim: &Aim, position: i128) -> Result<Option<i128>, Stop> {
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
        if gap == 0 {
            self.trial.source.load(aim.entry.input.clone());
            let object = self.trial.source.new_object();
            return Ok(self.probe(aim, object.into())?.is_some());
        }
        let other = operands[usize::from(operands[0] == own)];
        if aim.compared.scale == Scale::Unsigned && slot(other as u64).is_some() {
            self.probe(aim, other - 16)?;
            self.probe(aim, other + 16)?;
        }
        Ok(self.probe(aim, other)? == Some(0))
    }

    fn steer_number(&mut self, aim: &Aim) -> Result<bool, Stop> {
        let value = aim.origin.get(&aim.entry.input.cells);
        let (start, gap) = (i128::from(aim.flip(value)), aim.compared.gap());
        let bits = aim.origin.bits();
        if gap == 0 {
            let mut is_moved = false;
            for position in [start + 1, start - 1, !start, start ^ (1 << (bits - 1))] {
                is_moved |= self.probe(aim, position)?.is_some_and(|it| it != 0);
            }
            // A pointer that is only tested here gets its object when it is used.
            for shift in (2..bits)
                .step_by(3)
                .take_while(|_| !is_moved)
                .collect::<Vec<_>>()
            {
                if self
                    .probe(aim, start + (1 << shift))?
                    .is_some_and(|it| it != 0)
                {
                    return Ok(true);
                }
            }
            return Ok(is_moved);
        }
        // A value on the other side of the edge, and its gap.
        let mut across = None;
        let mut is_moved = false;
        for position in self.guesses(aim, value) {
            match self.probe(aim, position)? {
                Some(0) => return self.around(aim, position, value),
                Some(other) if other.signum() != gap.signum() => across = Some((position, other)),
                other => is_moved |= other != Some(gap),
            }
        }
        // The operand may be the input scaled, as an index from its upper bits is.
        for step in (0..bits - 1)
            .step_by(5)
            .map(|shift| 1 << shift)
            .filter(|_| !aim.is_float)
        {
            match self.probe(aim, start + step)? {
                Some(other) if other == gap => continue,
                Some(other) => {
                    let guess = start.saturating_sub(gap.saturating_mul(step) / (other - gap));
                    if self.probe(aim, guess)? == Some(0) {
                        return self.around(aim, aim.wrap(guess).into(), value);
                    }
                    is_moved = true;
                }
                None => (),
            }
            // One step may have crossed a boundary that the next would not.
            if step > 1 << 10 || self.random.random_ratio(1, 2) {
                break;
            }
        }
        let steps = if aim.is_float {
            vec![bits - 12, bits - 9, bits - 6, bits - 3]
        } else {
            (0..bits - 1).step_by(5).collect()
        };
        for shift in steps.into_iter().filter(|shift| is_moved || shift % 2 == 0) {
            for position in [start + (1 << shift), start - (1 << shift)]
                .into_iter()
                .filter(|it| i128::from(aim.wrap(*it)) == *it)
            {
                let Some(other) = (if across.is_none() {
                    self.probe(aim, position)?
                } else {
                    None
                }) else {
                    continue;
                };
                across = Some((position, other)).filter(|_| other.signum() != gap.signum());
            }
        }
        let Some(mut far) = across else {
            return Ok(false);
        };
        let mut near = (start, gap);
        for round in 0..2 * bits {
            if far.1 == 0 || near.0.abs_diff(far.0) <= 1 {
                break;
            }
            // A straight line between the two meets the edge at once if the code is linear.
            let share = if round % 4 == 0 {
                near.1 as f64 / (near.1 - far.1) as f64
            } else {
                0.5
            };
            let middle = (near.0 + ((far.0 - near.0) as f64 * share) as i128)
                .clamp(near.0.min(far.0) + 1, near.0.max(far.0) - 1);
            match self.probe(aim, middle)? {
                Some(other) if other.signum() == gap.signum() => near = (middle, other),
                Some(other) => far = (middle, other),
                None => return Ok(false),
            }
        }
        self.around(aim, far.0, value)
    }

    /// Positions at which the operands are equal if the input is one of them, or part of one.
    fn guesses(&self, aim: &Aim, value: i64) -> Vec<i128> {
        let ([left, right], gap) = (aim.compared.operands, aim.compared.gap());
        let (bits, wide) = (aim.origin.bits(), i128::from(value));
        let mut values: Vec<i128> = match aim.compared.scale {
            Scale::Signed | Scale::Unsigned => {
                let (flipped, up) = (
                    i128::from((left ^ right) as i64),
                    if bits == 64 { 32 } else { 0 },
                );
                let is_left = aim.wrap(left.into()) == value;
                let first = if is_left {
                    [wide - gap, wide + gap]
                } else {
                    [wide + gap, wide - gap]
                };
                first
                    .into_iter()
                    .chain([wide ^ flipped, wide - (gap << up), wide + (gap << up), 0])
                    .collect()
            }
            scale => {
                let number = |it: u64| {
                    if scale == Scale::Float {
                        f32::from_bits(it as u32).into()
                    } else {
                        f64::from_bits(it)
                    }
                };
                let spell = |it: f64| match (aim.is_float, bits) {
                    (true, 64) => (it.to_bits() as i64).into(),
                    (true, _) => (it as f32).to_bits().into(),
                    _ => it as i128,
                };
                [right, left]
                    .map(number)
                    .into_iter()
                    .flat_map(|it| [spell(it), spell(-it)])
                    .collect()
            }
        };
        let mut seen = vec![value];
        values.retain(|it| {
            !seen.contains(&aim.wrap(*it)) && *seen.push_mut(aim.wrap(*it)) == aim.wrap(*it)
        });
        values
            .into_iter()
            .map(|it| aim.flip(aim.wrap(it)).into())
            .collect()
    }

    /// Tries both sides of an edge. The comparison may see only the input's upper part.
    fn around(&mut self, aim: &Aim, edge: i128, value: i64) -> Result<bool, Stop> {
        let is_flat = [self.probe(aim, edge - 1)?, self.probe(aim, edge + 1)?].contains(&Some(0));
        if is_flat && aim.origin.bits() == 64 {
            for position in [
                edge - (1 << 32),
                edge + (1 << 32),
                edge & !0xffff_ffff,
                (edge & !0xffff_ffff) + 1,
            ] {
                self.probe(aim, position)?;
            }
        }
        // An end pointer has to lie a whole number of elements away.
        if slot(edge as u64).is_some() && slot(value as u64).is_none() {
            for by in [4, 8, 16, 48] {
                self.probe(aim, edge + by)?;
            }
        }
        Ok(true)
    }
}
