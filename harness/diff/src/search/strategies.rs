//! Decides what to try next.

use std::hash::BuildHasher;

use rand::RngExt;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::edges::Edges;
use super::extremes::Extremes;
use super::lab::{Lab, Step};
use super::mutate;
use super::tracer::{Aspect, Log};
use crate::scenario::Tape;

/// For how many frames an event that advanced some state is repeated.
const HELD: u64 = 300;
/// Each strategy's share of the work: edges, extremes and random changes.
const SHARES: [u64; 3] = [12, 3, 5];
/// Only this many of the last frames of a scenario have their choices turned.
const LAST_FRAMES: usize = 6;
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
    /// Tapes of extreme values, for the finds.
    pub extras: Vec<Tape>,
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
        let first = if frames > 2 * LAST_FRAMES {
            frames - 1
        } else {
            frames.saturating_sub(LAST_FRAMES)
        };
        self.edges.work_on(lab, tape, first, false)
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
    mutate::mutate(
        &mut tape,
        other.as_ref().map_or(&[], |it| it.tape()),
        &mut lab.random,
    );
    lab.play(tape, Log::Nothing).map(drop)
}
