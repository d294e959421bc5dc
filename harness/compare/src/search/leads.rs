//! Follows up a trial whose sides agreed, but not all along the way.
//!
//! A wrong value is often clamped, shifted away or multiplied by 0 before it has an effect. So an
//! input is kept if it carries a difference further than any before it.

use rand::RngExt;
use rustc_hash::FxHashMap;

use super::Search;
use crate::trial::{Cell, Hit, Input, Key};

/// How often what one instruction alone has read is drawn again.
const MAX_REDRAWS: u8 = 16;

#[derive(Default)]
pub(super) struct Leads {
    /// By instruction, how unlike its partner's its results have been at most.
    unlike: FxHashMap<usize, u32>,
    /// The last instruction of each trial that added to those, with the trial's input.
    pub furthest: Vec<((usize, Hit), Input)>,
    /// Inputs without the values that only one side read.
    pub waiting: Vec<Input>,
    redraws: FxHashMap<u32, u8>,
}

impl Search<'_> {
    pub(super) fn note_leads(&mut self) {
        self.mark_parting();
        self.mark_unlike();
        self.redraw_lone();
    }

    /// Marks where the paths of the two sides parted.
    fn mark_parting(&mut self) {
        let trial = &mut self.trial;
        let is_alone = |number: &&usize| {
            let partner = trial.partners.get(**number).copied().flatten();
            partner.is_some_and(|it| it.is_firm && trial.hits[it.number].is_empty())
        };
        if let Some(&number) = trial.touched.iter().find(is_alone) {
            trial.hits[number] |= Hit::PARTED;
        }
    }

    /// Marks the original's instructions whose results were not those of their partners.
    fn mark_unlike(&mut self) {
        let (trial, mut last) = (&mut self.trial, None);
        let sum = |side: usize, at: usize| *self.traces[side].sums.get(at)?;
        for index in 0..trial.touched.len() {
            let number = trial.touched[index];
            let Some(&Some(partner)) = trial.partners.get(number) else {
                continue;
            };
            if let Some((a, b)) = sum(0, number)
                .zip(sum(1, partner.number))
                .filter(|it| it.0 != it.1)
            {
                let hit = Hit::unlike(a, b);
                trial.hits[number] |= hit;
                let most = self.leads.unlike.entry(number).or_insert_with(|| {
                    trial.probe_users(number);
                    0
                });
                if hit.bits() > *most {
                    *most = hit.bits();
                    last = Some((number, hit));
                }
            }
        }
        let lead = last.map(|it| (it, trial.source.input.clone()));
        self.leads.furthest.extend(lead);
    }

    /// A value that only one side reads may have hidden a difference by chance.
    fn redraw_lone(&mut self) {
        let is_lone = |it: &Cell| {
            it.read_by[0] != it.read_by[1]
                && matches!(it.key, Key::Memory { .. } | Key::Filled { .. })
        };
        let cells = &self.trial.source.input.cells;
        let mut is_due = false;
        for cell in cells.iter().filter(|it| is_lone(it)) {
            let count = self.leads.redraws.entry(cell.site).or_default();
            if *count < MAX_REDRAWS {
                (*count, is_due) = (*count + 1, true);
            }
        }
        if is_due {
            let mut input = self.child(&self.trial.source.input.clone());
            input.cells.retain_mut(|cell| match cell.rival {
                _ if !is_lone(cell) => true,
                Some(rival) if self.random.random_ratio(1, 2) => {
                    let near = rival.wrapping_add_signed(self.random.random_range(-1..=1));
                    cell.value = near as i32 as u64;
                    true
                }
                _ => false,
            });
            self.leads.waiting.push(input);
        }
    }
}
