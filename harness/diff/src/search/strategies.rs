//! Decides what to try next.

use std::hash::BuildHasher;

use rand::RngExt;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::edges::Edges;
use super::extremes::Extremes;
use super::lab::{Lab, Step};
use super::mutate;
use super::tracer::{Aspect, Goal, Log};
use crate::scenario::Tape;

/// For how many frames an event that advanced some state is repeated.
const HELD: u64 = 300;
/// How often a site may have that tried with the frame that came nearest to its edge.
const REPEATS: u32 = 4;
/// Each strategy's share of the work: edges, extremes and random changes.
const SHARES: [u64; 3] = [12, 3, 5];
/// Only this many of the last frames of a scenario have their choices turned.
const LAST_FRAMES: usize = 6;
/// How many frames that each met an edge are strung together.
const KEYS: usize = 24;
/// How many frames of extreme values may join the finds.
const EXTRA_FRAMES: usize = 2_400;

#[derive(Default)]
pub(super) struct Strategies {
    edges: Edges,
    extremes: Extremes,
    /// The tapes whose edges have been worked on.
    done: FxHashSet<u64>,
    /// The sites whose event has been held.
    held: FxHashSet<u32>,
    /// How often each site has had a frame repeated for it.
    repeats: FxHashMap<u32, u32>,
    /// Tapes of extreme values, for the finds.
    pub extras: Vec<Tape>,
    /// The work that went into single edges.
    focus_work: u64,
    spent: [u64; 3],
}

impl Strategies {
    /// Does some work with the strategy that is furthest behind its share.
    pub fn take_turn(&mut self, lab: &mut Lab) -> Step {
        let turn = (0..3).min_by_key(|&it| self.spent[it] / SHARES[it]);
        let (turn, before) = (turn.unwrap_or_default(), lab.work);
        lab.seed = lab.random.random();
        let ended = match turn {
            0 => self.seek_edges(lab),
            1 => self.try_extremes(lab),
            _ => change_at_random(lab),
        };
        self.spent[turn] += lab.work - before + 1;
        ended
    }

    fn seek_edges(&mut self, lab: &mut Lab) -> Step {
        let Some(entry) = lab.corpus.next_waiting() else {
            // The same edges again, among other values.
            let mut tape = any_tape(lab)?;
            let last = tape.len() - 1;
            match lab.random.random_range(0..3) {
                0 => tape.push(Vec::new()),
                1 => tape[last].clear(),
                _ => mutate::change(&mut tape[last], &mut lab.random),
            }
            let last = tape.len().min(lab.frames) - 1;
            return self.edges.work_on(lab, tape, last, false);
        };
        let tape = lab.trimmed(&entry)?;
        let frames = tape.len();
        let hash = FxBuildHasher.hash_one(&tape);
        if matches!(entry.goal.aspect, Aspect::Value(_))
            && frames < lab.frames
            && self.done.insert(!hash)
        {
            // State has moved, so one more frame like the last may meet another edge.
            let mut longer = [&tape[..], &tape[frames - 1..]].concat();
            self.edges.work_on(lab, longer.clone(), frames, true)?;
            // A button that is held down fills a queue, or runs a timer out.
            let held = HELD.min(lab.budget / lab.frame_cost / 64) as usize;
            if held > LAST_FRAMES && self.held.insert(entry.goal.site) {
                longer.resize(frames + held, tape[frames - 1].clone());
                lab.play(longer, Log::Nothing)?;
            }
        }
        if !self.done.insert(hash) {
            return Ok(());
        }
        self.edges.work_on(lab, tape, first_turned(frames), false)?;
        self.close_in(lab)?;
        self.keep_going(lab, entry.goal)
    }

    /// Follows each edge that has not been met, for as long as it comes much nearer.
    fn close_in(&mut self, lab: &mut Lab) -> Step {
        while let Some(entry) = lab.corpus.next_nearer() {
            let site = &lab.tracer().sites[entry.goal.site as usize];
            let is_between = site.distances().iter().all(Option::is_some);
            if is_between && !site.has_met_edge() && self.focus_work < lab.work / 4 {
                let (before, tape) = (lab.work, lab.trimmed(&entry)?);
                let first = first_turned(tape.len());
                self.edges.focus_on(lab, tape, first, entry.goal.site)?;
                self.focus_work += lab.work - before;
            }
        }
        Ok(())
    }

    /// If a frame has brought an edge nearer that was never crossed, and does so again, repeats it
    /// for as long as that will take. Pools run out and sums overflow that way.
    fn keep_going(&mut self, lab: &mut Lab, goal: Goal) -> Step {
        let distance = |lab: &mut Lab| match lab.tracer().sites[goal.site as usize].distances() {
            [Some(only), None] | [None, Some(only)] => Some(only),
            _ => None,
        };
        let (Aspect::Below | Aspect::Above, Some(before)) = (goal.aspect, distance(lab)) else {
            return Ok(());
        };
        let repeats = self.repeats.entry(goal.site).or_default();
        *repeats += 1;
        let mut tape = lab.corpus.way_to(goal).to_vec();
        let Some(last) = tape.last().cloned().filter(|_| *repeats <= REPEATS) else {
            return Ok(());
        };
        tape.push(last.clone());
        lab.play(tape.clone(), Log::Nothing)?;
        if let Some(left) = distance(lab).filter(|&left| left < before) {
            let frames = (tape.len() as u64 + 1).saturating_add(left / (before - left));
            if frames <= (lab.frames as u64).min(lab.budget / lab.frame_cost / 16) {
                tape.resize(frames as usize, last);
                lab.play(tape, Log::Nothing)?;
            }
        }
        Ok(())
    }

    fn try_extremes(&mut self, lab: &mut Lab) -> Step {
        if self.extremes.is_empty() {
            // The first frame may be unlike the rest, so the first two rounds take one of each.
            let tape = match self.extremes.rounds {
                round @ 0..2 => {
                    lab.play(vec![Vec::new(); 2 - round as usize], Log::Nothing)?
                        .tape
                }
                _ => any_tape(lab)?,
            };
            // One round must leave room for others, where frames are of many kinds.
            let most = lab.budget / lab.frame_cost / 32;
            self.extremes.plan(lab, tape, most.clamp(16, 4096) as usize);
        }
        let tape = self.extremes.play(lab)?;
        if self.extras.iter().map(Vec::len).sum::<usize>() < EXTRA_FRAMES {
            self.extras.push(tape);
        }
        Ok(())
    }
}

/// The first frame whose choices are turned, of so many.
fn first_turned(frames: usize) -> usize {
    frames.saturating_sub(if frames > 2 * LAST_FRAMES {
        1
    } else {
        LAST_FRAMES
    })
}

/// The way to any goal, or else one fresh frame.
fn any_tape(lab: &mut Lab) -> Step<Tape> {
    match lab.corpus.any(&mut lab.random) {
        Some(entry) => lab.trimmed(&entry),
        None => Ok(lab.play(vec![Vec::new()], Log::Nothing)?.tape),
    }
    .map(|tape| {
        if tape.is_empty() {
            vec![Vec::new()]
        } else {
            tape
        }
    })
}

fn change_at_random(lab: &mut Lab) -> Step {
    let (mut tape, other) = (any_tape(lab)?, lab.corpus.any(&mut lab.random));
    if lab.random.random_ratio(1, 3) {
        // The keys that the code tests for, in a new order, lead to states that no one key does.
        let (corpus, random) = (&lab.corpus, &mut lab.random);
        tape.extend((0..KEYS).filter_map(|_| corpus.any_key(random)));
    } else {
        let other = other.as_ref().map_or(&[][..], |it| it.tape());
        mutate::mutate(&mut tape, other, &mut lab.random);
    }
    lab.play(tape, Log::Nothing).map(drop)
}
