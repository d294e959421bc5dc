//! The scenarios worth keeping: for each goal, the one that came nearest.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::rc::Rc;

use rand::RngExt;
use rand::seq::IndexedRandom;
use rustc_hash::FxHashMap;

use super::tracer::{Aspect, Goal, News};
use crate::Random;
use crate::scenario::{Choice, Tape};

/// The way to one goal.
#[derive(Clone)]
pub(super) struct Entry {
    pub goal: Goal,
    pub distance: u64,
    /// Shared with the other goals that the same scenario reached.
    tape: Rc<Tape>,
    frames: usize,
    pub is_trimmed: bool,
    is_waiting: bool,
}

#[derive(Default)]
pub(super) struct Corpus {
    entries: Vec<Entry>,
    places: FxHashMap<Goal, usize>,
    /// The entries yet to be worked on, by urgency and then by age.
    waiting: BinaryHeap<Reverse<(u8, usize)>>,
    /// The entries that are new beside an edge, or have halved their distance from it.
    nearer: BTreeSet<usize>,
    /// The entries that are on an edge, or in a case of a switch.
    keys: Vec<usize>,
}

impl Entry {
    /// As far as the frame that reached the goal.
    pub fn tape(&self) -> &[Vec<Choice>] {
        &self.tape[..self.frames]
    }

    fn is_same_way(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.tape, &other.tape) && self.frames == other.frames
    }
}

impl Corpus {
    pub fn add(&mut self, tape: &Tape, news: &[News]) {
        if news.is_empty() {
            return;
        }
        let tape = Rc::new(tape.clone());
        for news in news {
            let entry = Entry {
                goal: news.goal,
                distance: news.distance,
                tape: tape.clone(),
                frames: news.frame + 1,
                is_trimmed: false,
                is_waiting: true,
            };
            let place = *self.places.entry(news.goal).or_insert(self.entries.len());
            match self.entries.get_mut(place) {
                Some(earlier) => {
                    if news.distance <= earlier.distance / 2 {
                        self.nearer.insert(place);
                    }
                    *earlier = entry;
                }
                None => {
                    self.entries.push(entry);
                    match news.goal.aspect {
                        Aspect::On | Aspect::Case(_) => self.keys.push(place),
                        Aspect::Below | Aspect::Above => _ = self.nearer.insert(place),
                        _ => {}
                    }
                }
            }
            // New code comes first, then new state, and last what only came nearer to an edge.
            let urgency = match news.goal.aspect {
                Aspect::Turns(_) | Aspect::Value(_) => 1,
                _ if news.is_first => 0,
                _ => 2,
            };
            self.waiting.push(Reverse((urgency, place)));
        }
    }

    /// The most urgent entry that has not been worked on.
    pub fn next_waiting(&mut self) -> Option<Entry> {
        let entry = loop {
            let Reverse((_, place)) = self.waiting.pop()?;
            if self.entries[place].is_waiting {
                break self.entries[place].clone();
            }
        };
        // The other goals of a lone frame would be worked on to the same end.
        for other in &mut self.entries {
            other.is_waiting &=
                other.goal != entry.goal && !(entry.frames == 1 && other.is_same_way(&entry));
        }
        Some(entry)
    }

    /// Gives a goal a shorter way, unless a nearer one was found meanwhile.
    pub fn shorten(&mut self, entry: &Entry, tape: &Tape) {
        let kept = &mut self.entries[self.places[&entry.goal]];
        if kept.distance == entry.distance {
            (kept.tape, kept.frames, kept.is_trimmed) = (Rc::new(tape.clone()), tape.len(), true);
        }
    }

    pub fn next_nearer(&mut self) -> Option<Entry> {
        Some(self.entries[self.nearer.pop_last()?].clone())
    }

    /// A frame that has met some edge or case.
    pub fn any_key(&self, random: &mut Random) -> Option<Vec<Choice>> {
        self.entries[*self.keys.choose(random)?]
            .tape()
            .last()
            .cloned()
    }

    /// The best way so far to a goal that has been reached.
    pub fn way_to(&self, goal: Goal) -> &[Vec<Choice>] {
        self.entries[self.places[&goal]].tape()
    }

    /// Any entry, and more likely a late one, since those are the rare ones.
    pub fn any(&self, random: &mut Random) -> Option<Entry> {
        let count = Some(self.entries.len()).filter(|&count| count > 0)?;
        let place = (random.random_range(0..count)).max(random.random_range(0..count));
        Some(self.entries[place].clone())
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }
}
