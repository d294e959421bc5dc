//! Looks for an input on which the two builds of a function differ.
//!
//! Inputs that make either side do something new are kept. From each, the search steers every
//! comparison to just below, on and just above its edge, lets pointers share an object, and draws
//! again what no comparison depends on. It is bounded by work and seeded, so it always gives the
//! same result.

mod alias;
mod collisions;
mod evaluate;
mod faults;
mod focus;
mod items;
mod leads;
mod mutate;
mod repair;
mod replay;
mod shrink;
mod solve;
mod steer;
mod verdict;

use std::rc::Rc;

use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};
use rustc_hash::FxHashMap;
use shakedown_diff::Cancel;

use self::evaluate::Outcome;
use self::leads::Leads;
pub(crate) use self::replay::Case;
use crate::code::Focus;
use crate::trial::{
    Compared, Difference, Hit, Input, Judge, Modes, Origin, Overwrite, Trace, Trial, Wish,
};

/// The least share of each side's instructions that `equal` needs.
pub(crate) const ENOUGH_COVERAGE: f64 = 0.9;
/// Fewer trials than this earn nothing, whatever they cover.
const MIN_AGREED: u64 = 20;
/// The instructions that one unit of effort buys.
const WORK_PER_EFFORT: u64 = 3000;
/// How much more is spent before a function is given up as not covered.
const PERSISTENCE: u64 = 6;
const MAX_LIMIT: u64 = 4_000_000;
const MAX_ENTRIES: usize = 2000;
/// Runs of fewer steps than this count as equally cheap.
const LONG_RUN: u64 = 500;

/// An input that did something new.
struct Entry {
    input: Input,
    compared: Vec<Compared>,
    wishes: Vec<Wish>,
    /// The original's writes: addresses, sizes, and whether each may be of a pointer.
    written: Vec<(u32, u8, bool)>,
    overwrites: Vec<Overwrite>,
    /// What happened where similar builds differ.
    events: Vec<(usize, Hit)>,
    /// How long it ran, in units of [`LONG_RUN`].
    cost: u64,
}

/// Why exploring stopped early.
enum Stop {
    Differs(Input),
    Spent,
}

pub(crate) struct Search<'a> {
    trial: Trial<'a>,
    judge: Judge<'a>,
    /// The original's, the rebuilt code's, and the original's with other junk.
    traces: [Trace; 3],
    random: Random,
    cancel: &'a Cancel,
    effort: u64,
    /// Instructions run, and the count at which exploring stops.
    work: u64,
    budget: u64,
    trials: u64,
    agreed: u64,
    /// By instruction: what any trial did, and what those did in which both sides agreed.
    seen: Vec<Hit>,
    covered: Vec<Hit>,
    /// By instruction, the least cost of a kept input that ran it with both sides agreeing.
    cheapest: Vec<u64>,
    entries: Vec<Rc<Entry>>,
    /// How many of the entries have had their turn.
    done: usize,
    /// How often each comparison has been steered.
    steered: FxHashMap<usize, u8>,
    leads: Leads,
    /// The first input that showed a difference which may be none.
    doubt: Option<(Input, Difference)>,
    /// Inputs that differed after leaving an array.
    strayed: Vec<Input>,
    /// For each instruction that left its array: how often, or `None` once it has stayed inside.
    strays: FxHashMap<usize, Option<u32>>,
    /// Why trials did not count, where, and how often.
    failures: FxHashMap<(String, usize, u32), u64>,
    endless: u64,
    /// Whether a difference is passed over if arithmetic overflowed.
    avoids_overflow: bool,
    /// The same, if accesses collided in a way that C may forbid.
    avoids_collisions: bool,
    /// The same, if the rebuilt code may only be slow.
    avoids_slow: bool,
    /// What an instruction must do in a trial for its input to be kept.
    event: Option<(usize, Hit)>,
}

impl<'a> Search<'a> {
    pub fn new(trial: Trial<'a>, effort: u64, seed: u64, cancel: &'a Cancel) -> Self {
        Self {
            judge: Judge::new(&trial),
            trial,
            traces: Default::default(),
            random: Random::seed_from_u64(seed),
            cancel,
            effort,
            work: 0,
            budget: 0,
            trials: 0,
            agreed: 0,
            seen: vec![],
            covered: vec![],
            cheapest: vec![],
            entries: vec![],
            done: 0,
            steered: FxHashMap::default(),
            leads: Leads::default(),
            doubt: None,
            strayed: vec![],
            strays: FxHashMap::default(),
            failures: FxHashMap::default(),
            endless: 0,
            avoids_overflow: false,
            avoids_collisions: false,
            avoids_slow: false,
            event: None,
        }
    }

    /// The side and the name of each callee whose code ran.
    pub fn followed(&self) -> Vec<(usize, String)> {
        self.trial.codes[2..]
            .iter()
            .map(|it| (it.found.side, it.found.piece.name.clone()))
            .collect()
    }

    /// Forgets what was covered, since the rules have changed. Gives the inputs to start from.
    fn restart(&mut self) -> Vec<Input> {
        self.seen.clear();
        self.covered.clear();
        self.cheapest.clear();
        self.steered.clear();
        self.failures.clear();
        self.leads = Leads::default();
        (self.done, self.agreed, self.doubt) = (0, 0, None);
        self.entries.drain(..).map(|it| it.input.clone()).collect()
    }

    /// An input on which the sides differ, if one is found.
    fn explore(&mut self, first: Vec<Input>) -> Option<Input> {
        let (start, share) = (self.work, self.effort.saturating_mul(WORK_PER_EFFORT));
        let mut first = Some(first);
        for round in 1..=PERSISTENCE {
            self.budget = start.saturating_add(share.saturating_mul(round));
            if let Err(Stop::Differs(input)) = self.round(first.take().unwrap_or_default()) {
                return Some(input);
            }
            // Instructions may have been found to be misjudged since these were put aside.
            for input in std::mem::take(&mut self.strayed) {
                if let Outcome::Differs(_) = self.evaluate(input) {
                    return Some(self.trial.source.input.clone());
                }
            }
            let is_whole = self.coverage().iter().all(|it| it.covered == it.total);
            let is_covered = self
                .coverage()
                .iter()
                .all(|it| it.share() >= ENOUGH_COVERAGE)
                && self.agreed >= if is_whole { MIN_AGREED } else { 100 }
                && self.missed_change().is_none();
            let rounds = match (self.done == self.entries.len(), is_whole) {
                (true, true) => 1,
                (true, false) | (false, true) => 2,
                (false, false) => 4,
            };
            if is_covered && round >= rounds || self.cancel.is_raised() {
                break;
            }
            if !is_covered && self.endless > 0 {
                self.raise_limit();
            }
        }
        self.focus()
    }

    fn raise_limit(&mut self) {
        (self.trial.limit, self.endless) = ((self.trial.limit * 6).min(MAX_LIMIT), 0);
    }

    /// The cheapest entry that has not had its turn. Long runs would use up the effort.
    fn next_entry(&mut self) -> Option<Rc<Entry>> {
        let waiting = &mut self.entries[self.done..];
        let cheapest = (0..waiting.len()).min_by_key(|it| waiting[*it].cost)?;
        waiting[..=cheapest].rotate_right(1);
        self.done += 1;
        Some(waiting[0].clone())
    }

    fn round(&mut self, first: Vec<Input>) -> Result<(), Stop> {
        for input in first {
            // What has been seen before is tried whatever the effort.
            self.budget = self.budget.max(self.work);
            self.attempt(input, Origin::NONE)?;
        }
        let size: usize = self
            .trial
            .codes
            .iter()
            .map(|it| it.function.ops.len())
            .sum();

        let patience = self.share().saturating_mul(size as u64 + 300) / 200;
        for nth in 0..self.event.map_or(8, |_| 0) {
            let modes = Modes {
                volatile: nth == 7,
                pristine: nth == 6,
                ..Modes::default()
            };
            let seed = Some(self.random.random::<u64>() & !3 | nth & 3);
            self.attempt(
                Input {
                    cells: vec![],
                    seed,
                    modes,
                },
                Origin::NONE,
            )?;
        }
        let mut last_news = self.trials;
        while self.trials - last_news < patience {
            while let Some(input) = self.leads.waiting.pop() {
                self.attempt(input, Origin::NONE)?;
            }
            match self.next_entry() {
                Some(entry) => {
                    self.develop(&entry)?;
                    last_news = self.trials;
                }
                None => self.wander()?,
            }
        }
        Ok(())
    }

    /// Tries an input, and mends it while it breaks C's rules in a way that one value explains.
    /// `kept` is not mended.
    fn attempt(&mut self, mut input: Input, kept: Origin) -> Result<(), Stop> {
        const MAX_REPAIRS: usize = 40;
        const MAX_UNFINISHED: u64 = 30;
        for repairs in 0.. {
            if self.work > self.budget || self.cancel.is_raised() {
                return Err(Stop::Spent);
            }
            let outcome = self.evaluate(input);
            self.trials += 1;
            if let Outcome::Differs(_) = outcome {
                return Err(Stop::Differs(self.trial.source.input.clone()));
            }
            self.absorb(matches!(outcome, Outcome::Agrees));
            // Some functions run long whatever their input.
            if self.agreed == 0 && self.endless >= MAX_UNFINISHED {
                self.raise_limit();
            }
            match self.repair(kept).filter(|_| repairs < MAX_REPAIRS) {
                Some(mended) => input = mended,
                None => break,
            }
        }
        Ok(())
    }

    /// Adds the last trial's hits to what is known, and keeps its input if they were new.
    fn absorb(&mut self, agrees: bool) {
        const ALWAYS: u32 = 40;
        self.agreed += u64::from(agrees);
        if agrees {
            self.note_leads();
        }
        if self
            .event
            .is_some_and(|(number, hit)| !self.trial.hits[number].contains(hit))
        {
            return;
        }
        let trial = &mut self.trial;
        self.seen.resize(trial.hits.len(), Hit::empty());
        self.covered.resize(trial.hits.len(), Hit::empty());
        self.cheapest.resize(trial.hits.len(), u64::MAX);
        let (mut is_new, cost) = (false, self.traces[0].steps / LONG_RUN);
        for &number in &trial.touched {
            let hit = trial.hits[number];
            is_new |= !self.seen[number].contains(hit - Hit::STRAYED);
            self.seen[number] |= hit;
            if hit.contains(Hit::STRAYED) {
                let count = self.strays.entry(number).or_insert(Some(0));
                *count = count
                    .map(|it| it + 1)
                    .filter(|_| !self.covered[number].contains(Hit::STRAYED));
                trial
                    .lenient
                    .extend((*count == Some(ALWAYS)).then_some(number));
            }
            if agrees {
                // Among the covered, this bit says that the instruction has stayed inside its array.
                let hit = hit ^ Hit::STRAYED;
                is_new |= !self.covered[number].contains(hit);
                self.covered[number] |= hit;
                if 2 * cost < self.cheapest[number] {
                    (is_new, self.cheapest[number]) = (true, cost);
                }
            }
        }
        if is_new && self.entries.len() < MAX_ENTRIES {
            let written = self.traces[0].written().take(64).collect();
            let ops = trial.codes.iter().flat_map(|it| &it.function.ops);
            let events = (ops.zip(&trial.hits).enumerate())
                .filter(|(_, (op, hit))| op.focus != Focus::None || hit.contains(Hit::PARTED))
                .map(|(number, (_, hit))| (number, *hit));
            // The effort may run out before all are steered.
            let mut compared = trial.compared.clone();
            compared.sort_by_key(|it| !trial.is_probed[it.number]);
            self.entries.push(Rc::new(Entry {
                input: trial.source.input.clone(),
                compared,
                wishes: trial.wishes.clone(),
                written,
                overwrites: match agrees {
                    true => Overwrite::all([&self.traces[0], &self.traces[1]]),
                    false => vec![],
                },
                events: events.collect(),
                cost,
            }));
        }
    }
}
