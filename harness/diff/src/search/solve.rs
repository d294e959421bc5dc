//! Puts one comparison on its edge, by turning one choice.

use rustc_hash::FxHashMap;
use shakedown_machine::{Comparison, ComparisonKind};

use super::curve::{Aim, Curve};
use super::lab::{Lab, Step};
use super::tracer::{Log, Turn};
use crate::scenario::Tape;
use crate::scenario::knob::{Knob, Scale};

/// How many tries one gap gets: enough to halve the widest range down to a single step.
const TRIES: usize = 100;
/// The most cases of a jump table that are aimed at.
const CASES: u64 = 512;
/// A switch may also be compiled to a table of results, so any index below this bound is a case.
const ROWS: u64 = 64;

/// A switch may also be a test of one bit in a word, where only its lowest and highest cases are
/// compared. So many steps on each side of an edge are tried, which meets the rest.
const NEIGHBOURS: u64 = 32;

/// A step, and every comparison that it led to.
type Probe = (u64, FxHashMap<Turn, Comparison>);

/// One knob of one tape.
pub(super) struct Dial<'t> {
    pub tape: &'t Tape,
    pub knob: Knob,
}

impl Dial<'_> {
    pub fn try_step(&self, lab: &mut Lab, step: u64, log: Log) -> Step<Vec<(Turn, Comparison)>> {
        let mut tape = self.tape.clone();
        self.knob.set(&mut tape[self.knob.frame], step);
        Ok(lab.play(tape, log)?.logged)
    }

    pub fn probe(&self, lab: &mut Lab, step: u64) -> Step<Probe> {
        let logged = self.try_step(lab, step, Log::From(self.knob.frame))?;
        Ok((step, logged.into_iter().collect()))
    }

    pub fn measure(
        &self,
        lab: &mut Lab,
        turn: Turn,
        curve: &mut Curve,
        step: u64,
    ) -> Step<Option<Comparison>> {
        if let Some(&known) = curve.points.get(&step) {
            return Ok(known);
        }
        let seen = self
            .try_step(lab, step, Log::Only(turn))?
            .pop()
            .map(|it| it.1);
        curve.points.insert(step, seen);
        Ok(seen)
    }
}

/// Puts one comparison on its edge and on both sides of it.
pub(super) fn solve(
    lab: &mut Lab,
    dial: &Dial,
    turn: Turn,
    curve: &mut Curve,
    had: Comparison,
) -> Step {
    let aim = |lab: &mut Lab, curve: &mut Curve, wanted: i128| -> Step<bool> {
        let mut aim = Aim::at(wanted);
        for _ in 0..TRIES {
            let Some(step) = aim.next(curve) else { break };
            dial.measure(lab, turn, curve, step)?;
        }
        Ok(curve.has(wanted))
    };
    let is_fresh = !lab.tracer().sites[turn.site as usize].is_done();
    // `x == k` is often compiled as `(x ^ k) < 1`.
    let is_range = had.kind == ComparisonKind::Unsigned;
    let equality = if is_range && had.right == 1 { -1 } else { 0 };
    let tests_bits = had.kind == ComparisonKind::Equal || is_range && had.left.min(had.right) <= 1;
    let mut is_met = aim(lab, curve, equality)?;
    if !is_met && tests_bits && !matches!(dial.knob.scale, Scale::Real { .. }) {
        is_met = match_bits(lab, dial, turn, curve, equality)?;
    }
    if is_met {
        aim(lab, curve, equality - 1)?;
        aim(lab, curve, equality + 1)?;
    }
    // `low <= x && x < high` is compiled as `x - low < high - low`, which has a second edge at 0.
    let bound = i128::from(had.right as i64);
    if is_range && bound > 1 && aim(lab, curve, -bound)? {
        aim(lab, curve, -bound - 1)?;
    }
    let is_switch = lab.tracer().sites[turn.site as usize].is_switch;
    if is_range && (is_switch && had.right <= CASES || is_fresh && had.right <= ROWS) {
        for case in 1..bound {
            if !aim(lab, curve, case - bound)? && !is_met {
                break;
            }
        }
    }
    let is_affordable = lab.budget / lab.frame_cost > 64 * NEIGHBOURS * dial.tape.len() as u64;
    let is_order = matches!(had.kind, ComparisonKind::Signed | ComparisonKind::Unsigned);
    if is_fresh
        && is_met
        && is_order
        && is_affordable
        && !matches!(dial.knob.scale, Scale::Real { .. })
    {
        let edge = curve.nearest(equality).map_or(0, |(step, _)| step);
        for step in
            edge.saturating_sub(NEIGHBOURS)..=edge.saturating_add(NEIGHBOURS).min(curve.last)
        {
            dial.measure(lab, turn, curve, step)?;
        }
    }
    Ok(())
}

/// Mends the lowest wrong bit again and again. That undoes any mix of sums, exclusive ors and odd
/// factors, since none of them lets a bit change a lower one.
fn match_bits(
    lab: &mut Lab,
    dial: &Dial,
    turn: Turn,
    curve: &mut Curve,
    wanted: i128,
) -> Step<bool> {
    let wrong_bits = |it: Comparison| it.left ^ it.right.wrapping_add(wanted as u64);
    let Some((mut step, seen)) = curve.nearest(wanted) else {
        return Ok(false);
    };
    let (mut wrong, last) = (wrong_bits(seen), curve.last);
    let mask = u64::MAX >> last.leading_zeros();
    // If the operand is the knob's own bits, or some of its bytes, one try mends them all.
    let holds_operand = |shift: &u32| {
        [seen.left, seen.right]
            .iter()
            .any(|&it| it as u8 == (step >> shift) as u8)
    };
    for shift in (8..u64::BITS).step_by(8).filter(holds_operand).chain([0]) {
        let at_once = (step ^ wrong << shift) & mask;
        if at_once <= last && !curve.has(wanted) {
            dial.measure(lab, turn, curve, at_once)?;
        }
    }
    while !curve.has(wanted) && wrong & mask != 0 {
        let bit = 1 << wrong.trailing_zeros();
        step = Some(step ^ bit)
            .filter(|&it| it <= last)
            .unwrap_or(step.saturating_sub(bit));
        match dial.measure(lab, turn, curve, step)?.map(wrong_bits) {
            Some(now) if now.trailing_zeros() > wrong.trailing_zeros() => wrong = now,
            _ => break,
        }
    }
    Ok(curve.has(wanted))
}
