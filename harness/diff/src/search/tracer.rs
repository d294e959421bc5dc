//! Watches the original's comparisons, and notices when a scenario gets somewhere new.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use shakedown_machine::{Comparison, ComparisonKind, Coverage, Observer};

use super::gap::gap;
use super::unset::Reads;

/// How many values of one instruction count as news.
const VALUES: usize = 24;
/// How many targets of one jump do.
const CASES: u64 = 512;
/// How many turns of a loop are logged in each frame.
const TURNS: u32 = 40;
/// A store that moves a value by no more than this is taken to advance some state.
const SMALL_STEP: u32 = 16;

/// Something that a scenario can reach at one site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Goal {
    pub site: u32,
    pub aspect: Aspect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Aspect {
    /// The left operand is as little as possible below the right one.
    Below,
    On,
    Above,
    /// It runs this often in one frame.
    Turns(u32),
    /// It jumps to this address.
    Case(u32),
    /// It finds this value on both sides, or stores it.
    Value(u32),
}

/// A goal that a scenario came nearer to than any before it.
#[derive(Clone, Copy, Debug)]
pub(super) struct News {
    pub goal: Goal,
    pub distance: u64,
    pub frame: usize,
    /// Whether no scenario had reached it at any distance.
    pub is_first: bool,
}

/// One run of a comparison within a scenario.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Turn {
    pub site: u32,
    frame: u32,
    number: u32,
}

/// An instruction, as called from one place. A helper such as `clamp` has edges for each caller.
#[derive(Default)]
pub(super) struct Site {
    /// The least distance below the edge, on it and above it.
    nearest: [Option<u64>; 3],
    /// Every bit that an operand has had set.
    bits: u64,
    /// Whether it bounds the index of a jump table.
    pub is_switch: bool,
    values: Vec<u32>,
    most_turns: u32,
    turns: u32,
    /// The frame that `turns` counts in, among all that were traced.
    epoch: u64,
}

/// Which comparisons to keep the operands of.
#[derive(Clone, Copy, Default)]
pub(super) enum Log {
    #[default]
    Nothing,
    From(usize),
    Only(Turn),
}

#[derive(Default)]
pub(super) struct Tracer {
    pub sites: Vec<Site>,
    pub news: Vec<News>,
    pub log: Log,
    pub logged: Vec<(Turn, Comparison)>,
    /// A goal and a distance, until a scenario comes as near.
    pub wanted: Option<(Goal, u64)>,
    /// Off between events, where the harness may run the guest for its own ends.
    pub is_on: bool,
    /// Whether a branch or a switch has gone a way that no seed took.
    pub has_left_seeds: bool,
    /// The directions that seeds took, and the instructions that they ran.
    seeded: (FxHashSet<(u32, bool)>, FxHashSet<u32>),
    /// How many hooks have run.
    pub hooks: u64,
    pub reads: Reads,
    numbers: FxHashMap<u64, u32>,
    callers: Vec<u32>,
    stack: Range<u32>,
    frame: usize,
    epoch: u64,
    last_bound: Option<u32>,
}

impl Site {
    /// Whether it tests only the outcome of another comparison.
    pub fn is_flag(&self) -> bool {
        self.bits <= 1
    }

    /// How near it has been to its edge from below, and from above.
    pub fn distances(&self) -> [Option<u64>; 2] {
        [self.nearest[0], self.nearest[2]]
    }

    pub fn has_met_edge(&self) -> bool {
        self.nearest[1].is_some()
    }

    /// Whether it has been just below its edge, on it, and just above it.
    pub fn is_done(&self) -> bool {
        self.nearest == [Some(1), Some(0), Some(1)]
    }
}

impl Tracer {
    pub fn new(stack: Range<u32>, seeded: &Coverage) -> Self {
        Self {
            seeded: (
                seeded.directions.iter().copied().collect(),
                seeded.instructions.iter().copied().collect(),
            ),
            stack,
            ..Self::default()
        }
    }

    pub fn begin_event(&mut self, frame: usize, is_first_of_frame: bool) {
        self.callers.clear();
        (self.is_on, self.frame) = (true, frame);
        self.epoch += u64::from(is_first_of_frame);
    }

    /// Forgets what has been reached, so that it is news again.
    pub fn forget(&mut self) {
        self.sites.fill_with(Site::default);
    }

    #[inline]
    fn site(&mut self, pc: u32) -> u32 {
        let caller = self.callers.last().copied().unwrap_or_default();
        let key = u64::from(caller) << 32 | u64::from(pc);
        *self.numbers.entry(key).or_insert_with(|| {
            self.sites.push(Site::default());
            self.sites.len() as u32 - 1
        })
    }

    #[inline]
    fn reach(&mut self, site: u32, aspect: Aspect, distance: u64, before: Option<u64>) {
        let goal = Goal { site, aspect };
        if (self.wanted).is_some_and(|wanted| wanted.0 == goal && distance <= wanted.1) {
            self.wanted = None;
        }
        if before.is_none_or(|before| distance < before) {
            self.news.push(News {
                goal,
                distance,
                frame: self.frame,
                is_first: before.is_none(),
            });
        }
    }

    fn reach_value(&mut self, site: u32, aspect: Aspect, value: u32, room: usize) {
        let values = &mut self.sites[site as usize].values;
        let is_new = values.len() < room && !values.contains(&value);
        values.extend(is_new.then_some(value));
        self.reach(site, aspect, 0, (!is_new).then_some(0));
    }
}

impl Observer for Tracer {
    fn compare(&mut self, pc: u32, comparison: Comparison) {
        if !self.is_on {
            return;
        }
        let (number, gap) = (self.site(pc), gap(comparison));
        let site = &mut self.sites[number as usize];
        site.bits |= comparison.left | comparison.right;
        if site.epoch != self.epoch {
            (site.epoch, site.turns) = (self.epoch, 0);
        }
        site.turns += 1;
        let (turns, most_turns) = (site.turns, site.most_turns);
        site.most_turns = turns.max(most_turns);
        let side = (gap.signum() + 1) as usize;
        let (distance, before) = (gap.unsigned_abs() as u64, site.nearest[side]);
        site.nearest[side] = Some(before.map_or(distance, |it| it.min(distance)));

        let aspect = [Aspect::Below, Aspect::On, Aspect::Above][side];
        self.reach(number, aspect, distance, before);
        if turns > 1 && (turns <= TURNS || turns.is_power_of_two()) {
            let before = (turns <= most_turns).then_some(0);
            self.reach(number, Aspect::Turns(turns), 0, before);
        }
        match comparison.kind {
            ComparisonKind::Unsigned => self.last_bound = Some(number),
            ComparisonKind::Equal if gap == 0 && comparison.left > 1 => {
                let value = comparison.left as u32;
                self.reach_value(number, Aspect::Value(value), value, VALUES);
            }
            _ => {}
        }
        let turn = Turn {
            site: number,
            frame: self.frame as u32,
            number: turns,
        };
        let is_logged = match self.log {
            Log::Nothing => false,
            Log::From(frame) => self.frame >= frame && turns <= TURNS,
            Log::Only(wanted) => turn == wanted,
        };
        if is_logged {
            self.logged.push((turn, comparison));
        }
    }

    fn read(&mut self, _: u32, address: u32, bytes: &[u8]) {
        if self.is_on && !self.stack.contains(&address) {
            self.reads.add(address, bytes);
        }
    }

    fn write(&mut self, pc: u32, address: u32, old: &[u8], new: &[u8]) {
        if !self.is_on || new.len() > 4 || self.stack.contains(&address) {
            return;
        }
        // In either byte order a small step changes one byte, but for a carry.
        let word = |bytes: &[u8]| (bytes.iter().rev()).fold(0, |all, &it| all << 8 | u32::from(it));
        let (old, new) = (word(old), word(new));
        let step = old
            .abs_diff(new)
            .min(old.swap_bytes().abs_diff(new.swap_bytes()));
        if old != new && (step <= SMALL_STEP || (old ^ new).is_power_of_two()) {
            let site = self.site(pc);
            self.reach_value(site, Aspect::Value(new), new, VALUES);
        }
    }

    fn branch(&mut self, pc: u32, taken: bool) {
        self.has_left_seeds =
            self.has_left_seeds || self.is_on && !self.seeded.0.contains(&(pc, taken));
    }

    fn jump(&mut self, pc: u32, target: u32) {
        if self.is_on {
            self.has_left_seeds |= !self.seeded.1.contains(&target);
            if let Some(bound) = self.last_bound.take() {
                self.sites[bound as usize].is_switch = true;
            }
            let site = self.site(pc);
            self.reach_value(site, Aspect::Case(target), target, CASES as usize);
        }
    }

    fn call(&mut self, pc: u32, target: u32) {
        if self.is_on {
            // A call through a table of functions is a switch too.
            if self.last_bound.is_some() {
                let site = self.site(pc);
                self.reach_value(site, Aspect::Case(target), target, CASES as usize);
            }
            self.callers.push(pc);
        }
    }

    fn returned(&mut self, _: u32) {
        self.callers.pop();
    }

    fn hook(&mut self, _: u32) {
        self.hooks += u64::from(self.is_on);
        self.callers.pop();
    }
}
