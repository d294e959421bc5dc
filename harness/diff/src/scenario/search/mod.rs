//! Looks for the scenarios that seeds miss, by steering what the generator draws.
//!
//! Three strategies share the work: putting comparisons on their edges, trying extreme values, and
//! changing scenarios at random. Each starts from scenarios that reached something new. Only the
//! original guides them, so a search goes the same way with any port until that differs.

mod corpus;
mod curve;
mod edges;
mod extremes;
mod finds;
mod gap;
mod lab;
mod mutate;
mod solve;
mod stage;
mod tracer;

use std::hash::BuildHasher;

use rand::RngExt;
use rustc_hash::{FxBuildHasher, FxHashSet};

use self::edges::Edges;
use self::extremes::Extremes;
use self::lab::{End, Lab, Step};
use self::stage::{Sides, Stage};
use self::tracer::{Aspect, Log};
use super::{Case, Tape};
use crate::run::{Pair, Tally};
use crate::suite::Generator;
use crate::{Event, Options, Result};

/// The work of a search at the default effort, in guest instructions or what takes as long.
const WORK: u64 = 3_000_000;
/// Where frames are costly it is that of this many frames, up to a limit.
const FRAMES: u64 = 2_400;
const MOST_WORK: u64 = 50_000_000;
/// Each strategy's share of the work: edges, extremes and random changes.
const SHARES: [u64; 3] = [12, 3, 5];
/// How many frames of the first seed begin the search.
const SAMPLE: usize = 48;
/// Only this many of the last frames of a scenario have their choices turned.
const LAST_FRAMES: usize = 6;
/// How many frames of extreme values may join the finds.
const EXTRA_FRAMES: usize = 2_400;

/// One search, which runs on one thread.
#[derive(Clone, Copy)]
pub(crate) struct Search {
    pub seed: u64,
    /// As [`Options::search`].
    pub effort: u64,
    /// The most frames that a scenario may have.
    pub frames: usize,
}

/// What a search came to.
pub(crate) struct Searched<E> {
    /// Everything that it played. It ends at the first scenario that fails.
    pub tally: Tally<E>,
    /// The scenarios to play on a fresh machine: those that may leave an effect unobserved, and
    /// then, if they were asked for, those that reach what the search reached.
    pub finds: Vec<Case<E>>,
}

impl<E> Default for Searched<E> {
    fn default() -> Self {
        Self {
            tally: Tally::default(),
            finds: Vec::new(),
        }
    }
}

#[derive(Default)]
struct Strategies {
    edges: Edges,
    extremes: Extremes,
    /// The tapes whose edges have been worked on.
    done: FxHashSet<u64>,
    extras: Vec<Tape>,
    spent: [u64; 3],
    /// The work that a frame takes.
    frame_cost: u64,
}

impl Search {
    /// The searches that `options` ask for. A great effort is split, so that threads can share it.
    pub fn all(options: &Options) -> impl ExactSizeIterator<Item = Self> + Send + use<> {
        let parts = options.search.div_ceil(4 * Options::SEARCH).min(16);
        let (seed, effort, frames) = (options.seed, options.search, options.frames);
        (0..parts as usize).map(move |part| Self {
            seed: seed.wrapping_add(part as u64),
            effort: effort / parts,
            frames,
        })
    }

    pub fn run<E: Event>(
        self,
        pair: &mut Pair<E>,
        generator: &dyn Generator<E>,
        wants_finds: bool,
    ) -> Result<Searched<E>> {
        let mut sides = Sides {
            pair,
            generator,
            frames: self.frames,
            tally: Tally::default(),
            finds: Vec::new(),
        };
        self.run_on(&mut sides, wants_finds)?;
        let Sides {
            mut tally, finds, ..
        } = sides;
        // Taking the coverage costs more than a short scenario, so it is done once.
        tally.findings.coverage = pair.original.take_findings(&Vec::new().into()).coverage;
        Ok(Searched { tally, finds })
    }

    fn run_on(self, stage: &mut dyn Stage, wants_finds: bool) -> Result {
        let (mut lab, mut strategies) = (
            Lab::new(stage, self.seed, self.frames),
            Strategies::default(),
        );
        let ended = match self.explore(&mut lab, &mut strategies) {
            Err(End::Spent) if wants_finds => finds::gather(&mut lab, strategies.extras),
            ended => ended,
        };
        stage.machine().stop_observing();
        match ended {
            Err(End::Error(error)) => Err(error),
            _ => Ok(()),
        }
    }

    fn explore(self, lab: &mut Lab, strategies: &mut Strategies) -> Step {
        // A sample tells what a frame costs. It grows only while it stays cheap.
        let (mut sample, mut frames) = (Tape::new(), 0);
        for length in [2, SAMPLE] {
            if lab.work < MOST_WORK / 200 {
                sample = lab.play(vec![Vec::new(); length], Log::Nothing)?.tape;
                frames += length.min(self.frames) as u64;
            }
        }
        if sample.iter().all(Vec::is_empty) {
            return Ok(());
        }
        strategies.frame_cost = lab.work / frames;
        let work = (strategies.frame_cost * FRAMES).clamp(WORK, MOST_WORK);
        lab.budget = work.saturating_mul(self.effort) / Options::SEARCH;
        loop {
            let turn = (0..3).min_by_key(|&it| strategies.spent[it] / SHARES[it]);
            let (turn, before) = (turn.unwrap_or_default(), lab.work);
            lab.seed = lab.random.random();
            match turn {
                0 => strategies.seek_edges(lab)?,
                1 => strategies.try_extremes(lab)?,
                _ => change_at_random(lab)?,
            }
            strategies.spent[turn] += lab.work - before + 1;
        }
    }
}

impl Strategies {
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
            return self.edges.work_on(lab, tape, last);
        };
        let tape = lab.trimmed(&entry)?;
        let frames = tape.len();
        if !self.done.insert(FxBuildHasher.hash_one(&tape)) {
            return Ok(());
        }
        // State has moved, so the next frame may meet another edge. Its last event is of a kind
        // that moves it.
        if matches!(entry.goal.aspect, Aspect::Value(_)) && frames < lab.frames {
            let longer = [&tape[..], &tape[frames - 1..]].concat();
            self.edges.work_on(lab, longer, frames)?;
        }
        let first = if frames > 2 * LAST_FRAMES {
            frames - 1
        } else {
            frames.saturating_sub(LAST_FRAMES)
        };
        self.edges.work_on(lab, tape, first)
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
            let most = lab.budget / self.frame_cost.max(1) / 32;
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
