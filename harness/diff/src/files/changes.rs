//! A scenario's observations in little room: most numbers are as the last event left them.

use serde::{Deserialize, Serialize};

use crate::Observations;

/// What each event observed, as a change from the last observation with its layout.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Changes {
    /// For each event, the index of its layout and how many numbers changed.
    pub steps: Vec<(usize, usize)>,
    /// For each change, the index of the number in its layout.
    pub places: Vec<usize>,
    /// For each change, the old bits XORed with the new.
    pub flips: Vec<u64>,
}

impl Changes {
    /// Notes one event, and brings `last` up to `now`.
    pub fn push(&mut self, layout: usize, last: &mut [u64], now: &[u64]) {
        let before = self.places.len();
        for (place, (last, &now)) in last.iter_mut().zip(now).enumerate() {
            if *last != now {
                self.places.push(place);
                self.flips.push(std::mem::replace(last, now) ^ now);
            }
        }
        self.steps.push((layout, self.places.len() - before));
    }

    /// Whether there is a step for each event, and each change lies within its layout.
    pub fn fit(&self, events: usize, layouts: &[Observations]) -> bool {
        let mut places = &self.places[..];
        let fits = |&(layout, count): &(usize, usize)| {
            let own = places.split_off(..count).zip(layouts.get(layout));
            own.is_some_and(|(own, layout)| own.iter().all(|&at| at < layout.bits().len()))
        };
        self.steps.iter().all(fits)
            && places.is_empty()
            && (self.steps.len(), self.places.len()) == (events, self.flips.len())
    }
}
