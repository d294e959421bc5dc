//! Finds the value of a number that puts a comparison on its edge.

use super::steer::Aim;
use super::{Search, Stop};
use crate::trial::{Scale, slot};
use rand::RngExt;

impl Search<'_> {
    pub(super) fn steer_number(&mut self, aim: &Aim) -> Result<bool, Stop> {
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
