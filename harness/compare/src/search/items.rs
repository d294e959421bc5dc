//! Steers a comparison of `item - array`, by finding the size of an item.
//!
//! The division is compiled to a shift, and a product with the inverse of what is left of the size.
//! No line through two such values meets the edge, but their difference gives the size.

use super::steer::Aim;
use super::{Search, Stop};
use crate::trial::slot;

/// The number that an odd one is multiplied by to give 1, in 32 bits.
fn inverse(odd: u32) -> u32 {
    // Each of Newton's steps doubles the bits that are right.
    (0..4).fold(odd, |it, _| {
        it.wrapping_mul(2u32.wrapping_sub(odd.wrapping_mul(it)))
    })
}

/// The size of an item, if a move of `step` bytes changes the index by `change`. It is negative if
/// the index is subtracted.
fn item_size(step: u32, change: u32) -> Option<i32> {
    const MAX_ODD: u32 = 1 << 12;
    let zeros = Some(change.trailing_zeros()).filter(|it| *it <= step.ilog2())?;
    let odd = (inverse(change >> zeros) << zeros) as i32 >> zeros;
    (odd.unsigned_abs() < MAX_ODD).then(|| odd * (step >> zeros) as i32)
}

impl Search<'_> {
    /// Gives whether the input is such a pointer, and has been put on the edge.
    pub(super) fn steer_item(&mut self, aim: &Aim) -> Result<bool, Stop> {
        let (own, gap) = (aim.origin.get(&aim.entry.input.cells), aim.compared.gap());
        let is_direct = (aim.compared.operands.iter()).any(|it| *it as i32 == own as i32);
        let is_address = self.trial.translate(0, own as u32).1 != 0;
        let steps: &[u32] = match (aim.is_float, aim.origin.bits(), is_direct) {
            // A long step might leave the array.
            (false, 32, false) if is_address && slot(own as u64).is_none() => &[4, 32, 256],
            (false, 32, false) if (gap as i32).unsigned_abs() >= 1 << 16 => &[256],
            _ => &[],
        };
        for &step in steps {
            let moved = self.probe(aim, i128::from(own) + i128::from(step))?;
            let size = moved.and_then(|it| item_size(step, (it - gap) as u32));
            // A number that is only shifted is left to the usual solver.
            let is_new = |it: &i32| is_address || !it.unsigned_abs().is_power_of_two();
            if let Some(size) = size.filter(is_new) {
                let mut is_reached = false;
                for items in [0, -1, 1] {
                    let position = i128::from(own) + (items - gap) * i128::from(size);
                    is_reached |= self.probe(aim, position)? == Some(0);
                }
                return Ok(is_reached);
            }
        }
        Ok(false)
    }
}
