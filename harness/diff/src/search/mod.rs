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
mod strategies;
mod tracer;
mod unset;

use shakedown_machine::Coverage;

use self::lab::{End, Lab, Step};
use self::stage::{Sides, Stage};
use self::strategies::Strategies;
use self::tracer::Log;
use self::unset::Reads;
use crate::play::{Case, Pair, Tally};
use crate::scenario::{Generator, Tape};
use crate::side::Findings;
use crate::{Event, Options, Result};

/// The least and the most work at the default effort, in guest instructions or what takes as long.
const LEAST_WORK: u64 = 1_400_000;
const MOST_WORK: u64 = 20_000_000;
/// Between those, it is the work of this many frames. A search that gets where the seeds did not
/// has shown that they miss things, and goes on to the greater number.
const FRAMES: [u64; 2] = [800, 50_000];
/// How many frames of the first seed begin the search.
const SAMPLE: usize = 48;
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

    /// `seeded` is what the first seeds reach.
    pub fn run<E: Event>(
        self,
        pair: &mut Pair<E>,
        generator: &dyn Generator<E>,
        seeded: &Coverage,
        wants_finds: bool,
    ) -> Result<Searched<E>> {
        let mut sides = Sides {
            pair,
            generator,
            frames: self.frames,
            tally: Tally::default(),
            finds: Vec::new(),
            shares_processes: true,
        };
        let reads = self.run_on(&mut sides, seeded, wants_finds)?;
        let variables = reads.by_variable(sides.machine());
        let Sides {
            mut tally, finds, ..
        } = sides;
        // Taking the coverage costs more than a short scenario, so it is done once.
        let Findings {
            coverage, account, ..
        } = pair.original.take_findings(&Vec::new().into());
        (tally.findings.coverage, tally.findings.account.reasons) = (coverage, account.reasons);
        tally.findings.account.variables = variables;
        Ok(Searched { tally, finds })
    }

    fn run_on(self, stage: &mut dyn Stage, seeded: &Coverage, wants_finds: bool) -> Result<Reads> {
        let (mut lab, mut strategies) = (
            Lab::new(stage, self.seed, self.frames, seeded),
            Strategies::default(),
        );
        let ended = match self.explore(&mut lab, &mut strategies) {
            Err(End::Spent) if wants_finds => finds::gather(&mut lab, strategies.extras),
            ended => ended,
        };
        let reads = std::mem::take(&mut lab.tracer().reads);
        stage.machine().tracing().stop_observing();
        match ended {
            Err(End::Error(error)) => Err(error),
            _ => Ok(reads),
        }
    }

    fn explore(self, lab: &mut Lab, strategies: &mut Strategies) -> Step {
        // A sample tells what a frame costs. It grows only while it stays cheap.
        let (mut sample, mut frames) = (Tape::new(), 0);
        for length in [2, SAMPLE] {
            if lab.work < MOST_WORK / 100 {
                sample = lab.play(vec![Vec::new(); length], Log::Nothing)?.tape;
                frames += length.min(self.frames) as u64;
            }
        }
        if sample.iter().all(Vec::is_empty) {
            return Ok(());
        }
        lab.frame_cost = (lab.work / frames).max(1);
        let budgets = FRAMES.map(|frames| {
            let work = lab
                .frame_cost
                .saturating_mul(frames)
                .clamp(LEAST_WORK, MOST_WORK);
            work.saturating_mul(self.effort) / Options::SEARCH
        });
        loop {
            lab.budget = budgets[usize::from(lab.tracer().has_left_seeds)];
            match strategies.take_turn(lab) {
                Err(End::Spent) if lab.work < budgets[usize::from(lab.tracer().has_left_seeds)] => {
                }
                ended => ended?,
            }
        }
    }
}
