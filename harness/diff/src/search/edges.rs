//! Turns one choice at a time, to put the comparisons that depend on it on their edges.

use rand::RngExt;
use rand::seq::SliceRandom;
use rustc_hash::FxHashMap;
use shakedown_machine::{Comparison, ComparisonKind};

use super::curve::Curve;
use super::gap::{gap, is_of_integers};
use super::lab::{Lab, Step, Trial};
use super::solve::{Dial, solve};
use super::tracer::{Log, Turn};
use crate::scenario::Tape;
use crate::scenario::knob::{Knob, Scale};

/// How many choices of one scenario are turned.
const KNOBS: usize = 24;
/// A knob with fewer steps is simply tried at each.
const FEW_STEPS: u64 = 12;
/// One with fewer than this is too, when a table or a hash hides the way to an edge.
const BYTE_STEPS: u64 = 256;
/// How many tries any site may use up, besides its share of all.
const ALLOWANCE: u64 = 60;

/// How many tries each site has had since it last led to something new.
#[derive(Default)]
pub(super) struct Edges {
    spent: FxHashMap<u32, u64>,
    tries: u64,
    /// By site and a choice's place in its frame: the operand that each step gave.
    tables: FxHashMap<(u32, usize), FxHashMap<u64, u64>>,
}

impl Edges {
    /// Works on the choices of the frames from `first` on. In a `new_state`, a test for equality
    /// may want another value, however many tries it has had.
    pub fn work_on(&mut self, lab: &mut Lab, tape: Tape, first: usize, new_state: bool) -> Step {
        let base = lab.play(tape, Log::From(first))?;
        for (turn, had) in base.logged.iter().filter(|_| new_state) {
            if had.kind == ComparisonKind::Equal && had.left.min(had.right) > 1 {
                self.spent.entry(turn.site).and_modify(|spent| *spent = 0);
            }
        }
        self.turn_knobs(lab, &base, first, None)
    }

    /// Works on one site alone, whatever it has had. A number that is made of several draws comes
    /// nearer a digit at a time.
    pub fn focus_on(&mut self, lab: &mut Lab, tape: Tape, first: usize, site: u32) -> Step {
        let base = lab.play(tape, Log::From(first))?;
        let spent = self.spent.get(&site).copied().unwrap_or(0);
        self.turn_knobs(lab, &base, first, Some(site))?;
        self.spent.insert(site, spent);
        Ok(())
    }

    fn turn_knobs(&mut self, lab: &mut Lab, base: &Trial, first: usize, only: Option<u32>) -> Step {
        let frames = base.tape.iter().enumerate().skip(first);
        let mut places: Vec<_> = frames
            .flat_map(|(frame, choices)| (0..choices.len()).map(move |index| (frame, index)))
            .filter(|&(frame, index)| base.tape[frame][index].most > 0)
            .collect();
        places.shuffle(&mut lab.random);
        for place in places.into_iter().take(KNOBS) {
            self.spent.extend(only.map(|site| (site, 0)));
            let open: Vec<_> = (base.logged.iter().copied())
                .filter(|(turn, _)| only.is_none_or(|site| site == turn.site))
                .filter(|(turn, _)| self.is_open(lab, turn.site))
                .collect();
            if open.is_empty() {
                break;
            }
            let knob = lab.knob(&base.tape, place);
            self.turn(
                lab,
                &Dial {
                    tape: &base.tape,
                    knob,
                },
                &open,
            )?;
        }
        Ok(())
    }

    /// A site that is done still gets some tries, since a bug at its edge may show only at times.
    fn is_open(&self, lab: &mut Lab, number: u32) -> bool {
        let site = &lab.tracer().sites[number as usize];
        let share = self.tries / (self.spent.len() as u64 + 1);
        let allowed = if site.is_done() {
            ALLOWANCE / 4 + share
        } else {
            ALLOWANCE + 2 * share
        };
        !site.is_flag()
            && self
                .spent
                .get(&number)
                .is_none_or(|&spent| spent <= allowed)
    }

    fn turn(&mut self, lab: &mut Lab, dial: &Dial, open: &[(Turn, Comparison)]) -> Step {
        let (knob, start) = (dial.knob, dial.knob.get(dial.tape));
        if knob.last < FEW_STEPS {
            self.tries += 1;
            return (0..=knob.last)
                .filter(|&step| step != start)
                .try_for_each(|step| dial.try_step(lab, step, Log::Nothing).map(drop));
        }
        let mut probes = Vec::new();
        for step in [lab.random.random_range(0..=knob.last), 0, knob.last] {
            probes.push(dial.probe(lab, step)?);
        }
        self.tries += 1;
        let is_unmoved = |(turn, had): &(Turn, Comparison)| {
            probes.iter().all(|probe| probe.1.get(turn) == Some(had))
        };
        if open.iter().all(is_unmoved) {
            return Ok(());
        }
        for step in near_steps(&knob, start) {
            if step != start && probes.iter().all(|probe| probe.0 != step) {
                probes.push(dial.probe(lab, step)?);
            }
        }

        // In a loop, the last turn is the one that ended it.
        let mut turns: FxHashMap<u32, u32> = FxHashMap::default();
        let mut has_swept = false;
        for &(turn, had) in open.iter().rev() {
            let mut seen = probes.iter().filter_map(|probe| probe.1.get(&turn));
            let taken = turns.entry(turn.site).or_default();
            if seen.all(|&it| gap(it) == gap(had))
                || *taken > 0 && !lab.random.random_ratio(1, *taken + 1)
                || !self.is_open(lab, turn.site)
            {
                continue;
            }
            *taken += 1;
            let points = probes
                .iter()
                .map(|(step, seen)| (*step, seen.get(&turn).copied()));
            let mut curve = Curve {
                points: points.chain([(start, Some(had))]).collect(),
                last: knob.last,
                wraps: is_of_integers(had)
                    && knob.is_word()
                    && !matches!(knob.scale, Scale::Real { .. }),
            };
            let (before, advances) = (curve.points.len(), lab.advances);
            solve(lab, dial, turn, &mut curve, had)?;
            let tries = (curve.points.len() - before) as u64 + 1;
            let is_hidden =
                had.kind == ComparisonKind::Equal && !curve.has(0) && !is_monotone(&curve);
            if is_hidden && knob.last < BYTE_STEPS && !std::mem::replace(&mut has_swept, true) {
                self.sweep(lab, dial, turn, &mut curve)?;
            }
            let all_tries = (curve.points.len() - before) as u64 + 1;
            self.tries += tries;
            let spent = self.spent.entry(turn.site).or_default();
            *spent = if lab.advances > advances {
                0
            } else {
                *spent + all_tries
            };
        }
        Ok(())
    }

    /// Tries every step. What a table makes of each is kept, for the next key of a sequence.
    fn sweep(&mut self, lab: &mut Lab, dial: &Dial, turn: Turn, curve: &mut Curve) -> Step {
        let Some((_, had)) = curve.nearest(0) else {
            return Ok(());
        };
        let is_left_fixed = curve
            .points
            .values()
            .flatten()
            .all(|it| it.left == had.left);
        let split = |it: Comparison| {
            if is_left_fixed {
                (it.left, it.right)
            } else {
                (it.right, it.left)
            }
        };
        let table = self.tables.entry((turn.site, dial.knob.index)).or_default();
        let mut steps: Vec<_> = (0..=curve.last).collect();
        steps.sort_by_key(|step| {
            table
                .get(step)
                .map_or(1, |&it| if it == split(had).0 { 0 } else { 2 })
        });
        for step in steps {
            if let Some(seen) = dial.measure(lab, turn, curve, step)? {
                table.insert(step, split(seen).1);
                if gap(seen) == 0 {
                    break;
                }
            }
        }
        Ok(())
    }
}

/// Steps at every distance from `start`, to find the slope there whatever the knob's grain.
fn near_steps(knob: &Knob, start: u64) -> impl Iterator<Item = u64> {
    let bits = u64::BITS - knob.last.leading_zeros();
    let finest = match knob.scale {
        Scale::Real { .. } => bits.saturating_sub(22),
        _ => 0,
    };
    let last = knob.last;
    let shifts = (finest..bits.saturating_sub(3).max(1)).step_by(if bits > 32 { 9 } else { 7 });
    let near = shifts.map(move |shift| {
        let above = start.checked_add(1 << shift).filter(|&step| step <= last);
        above.unwrap_or(start.saturating_sub(1 << shift))
    });
    near.chain([knob.simplest()])
}

fn is_monotone(curve: &Curve) -> bool {
    let gaps = || curve.points.values().flatten().map(|&it| gap(it));
    gaps().is_sorted() || gaps().rev().is_sorted()
}
