//! Stores that left unobserved bits as they were, after the call may have read them.
//!
//! `flags &= ~1` on a zero sets its lowest bit and only keeps the others. Nothing in one run tells
//! which is which, so the events are played again with those bits inverted.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use shakedown_machine::{Effect, Journal};

use super::event::Applied;
use super::place::Place;

/// In how many events of a scenario one instruction is tried.
const MAX_EVENTS: usize = 8;
/// How many trials a search may give to instructions that have had one.
const MAX_REPEATS: usize = 256;

/// The stores of one instruction: for each of some events, bytes and their bits.
pub(crate) type Doubt = BTreeMap<usize, BTreeMap<u32, u8>>;

#[derive(Default)]
pub(super) struct Doubts {
    /// Those of this scenario, by instruction.
    open: BTreeMap<u32, Doubt>,
    /// For each instruction and word: in how many scenarios it came up, and the last of them.
    seen: FxHashMap<(u32, u32), (u32, u32)>,
    tried: FxHashSet<u32>,
    repeats: usize,
    scenario: u32,
    /// Whether the scenarios are a search's, and so too many to try each.
    is_sparing: bool,
    /// The bits that trials have shown to be set, by byte.
    proven: FxHashMap<u32, u8>,
}

impl Doubts {
    pub fn start(&mut self, is_sparing: bool) {
        self.is_sparing = is_sparing;
        self.open.clear();
        self.scenario += 1;
    }

    pub fn add(&mut self, event: &mut Applied) {
        let (machine, sampled, waivers) = (event.machine, event.sampled, &mut *event.waivers);
        let number = event.number;
        for effect in &event.journal.effects {
            let &Effect::Stored {
                pc,
                address,
                bits,
                is_changed,
            } = effect
            else {
                continue;
            };
            let word = address..address + 4;
            let is_whole = sampled.end_at(address).is_some_and(|end| end >= word.end);
            if is_whole && sampled.hidden_in(word.clone()).is_empty()
                || (waivers.quick_end(machine, address)).is_some_and(|end| end >= word.end)
            {
                continue;
            }
            let compared = [0, 1, 2, 3].map(|byte| sampled.bits_at(address + byte));
            // The account of changes deals with a changed word that no sample compares.
            if is_changed && compared == [0; 4] {
                continue;
            }
            let unseen = word.zip(bits).zip(compared);
            let unseen = unseen.map(|((at, bits), compared)| (at, bits & !compared));
            let mut unseen =
                unseen.filter(|&(at, bits)| bits != 0 && waivers.known_end(at).is_none());
            if let Some(first) = unseen.next()
                && self.is_due(pc, address, number)
            {
                let unseen = Vec::from_iter([first].into_iter().chain(unseen));
                let is_kept = |it: &(u32, u8)| !waivers.waives(&Place::at(machine, it.0));
                for (address, bits) in unseen.into_iter().filter(is_kept) {
                    let bytes = self.open.entry(pc).or_default().entry(number).or_default();
                    *bytes.entry(address).or_default() |= bits;
                }
            }
        }
    }

    /// What a store sets may depend on the inputs, so a search tries it again, ever more rarely.
    fn is_due(&mut self, pc: u32, address: u32, event: usize) -> bool {
        let doubt = self.open.get(&pc);
        if doubt.is_some_and(|it| it.len() == MAX_EVENTS && !it.contains_key(&event)) {
            return false;
        } else if !self.is_sparing {
            return true;
        }
        let (count, last) = self.seen.entry((pc, address)).or_default();
        *count += u32::from(std::mem::replace(last, self.scenario) != self.scenario);
        count.is_power_of_two() && self.repeats < MAX_REPEATS || !self.tried.contains(&pc)
    }

    /// The scenario's doubts, each to be tried by itself.
    pub fn take(&mut self) -> Vec<Doubt> {
        let open = std::mem::take(&mut self.open);
        self.repeats += open.keys().filter(|&&pc| !self.tried.insert(pc)).count();
        open.into_values().collect()
    }

    pub fn set_proven(&mut self, proven: &[(u32, u8)]) {
        self.proven.clear();
        for &(address, bits) in proven {
            *self.proven.entry(address).or_default() |= bits;
        }
    }

    /// Turns the stores to proven bits into changes.
    #[inline]
    pub fn apply_proofs(&self, journal: &mut Journal) {
        if self.proven.is_empty() {
            return;
        }
        for effect in std::mem::take(&mut journal.effects) {
            let Effect::Stored { address, bits, .. } = effect else {
                journal.effects.push(effect);
                continue;
            };
            for (address, bits) in (address..).zip(bits) {
                let proven = self.proven.get(&address).map_or(0, |proven| proven & bits);
                if proven != 0 {
                    journal.add_change(address, proven);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether a store by `pc` is tried in the next scenario, whose two events both make it.
    fn is_tried(doubts: &mut Doubts, is_sparing: bool, pc: u32, address: u32) -> bool {
        doubts.start(is_sparing);
        for event in 0..2 {
            if doubts.is_due(pc, address, event) {
                doubts.open.entry(pc).or_default().entry(event).or_default();
            }
        }
        !doubts.take().is_empty()
    }

    #[test]
    fn a_search_tries_a_store_ever_more_rarely_and_a_replay_always() {
        let mut doubts = Doubts::default();
        let tried = (1..20).filter(|_| is_tried(&mut doubts, true, 4, 8));
        assert_eq!(Vec::from_iter(tried), [1, 2, 4, 8, 16]);
        assert!(is_tried(&mut doubts, false, 4, 8));
    }

    #[test]
    fn repeats_run_out_but_a_new_instruction_is_still_tried() {
        let mut doubts = Doubts::default();
        let tried = (0..1000).filter(|&word| is_tried(&mut doubts, true, 4, word));
        assert_eq!(tried.count(), 1 + MAX_REPEATS);
        assert!(is_tried(&mut doubts, true, 8, 0));
    }

    #[test]
    fn an_instruction_is_tried_in_its_first_few_events() {
        let mut doubts = Doubts::default();
        let events = (0..MAX_EVENTS).map(|event| (event, BTreeMap::new()));
        doubts.open.insert(4, events.collect());
        assert!(doubts.is_due(4, 0, MAX_EVENTS - 1));
        assert!(!doubts.is_due(4, 0, MAX_EVENTS));
    }
}
