//! Finds the step of a knob at which a comparison has a wanted gap, from as few tries as it can.
//!
//! Each try is a point on a curve that is unknown: often a line, but it may have plateaus, a
//! valley, and stretches on which the comparison is not reached at all.

use std::collections::BTreeMap;

use shakedown_machine::Comparison;

use super::gap::{difference, gap};

/// How many tries in a row may fail to come nearer, while no two lie on opposite sides.
const PATIENCE: u32 = 7;
/// Within this many steps of each other, floats are as good as evenly spaced.
const NEAR: u128 = 1 << 16;

/// What a comparison had at each step that was tried.
pub(super) struct Curve {
    pub points: BTreeMap<u64, Option<Comparison>>,
    pub last: u64,
    /// Whether a step past one end is worth taking as one from the other, as sums of words wrap.
    pub wraps: bool,
}

/// The hunt for one gap.
pub(super) struct Aim {
    wanted: i128,
    least: u128,
    stalled: u32,
    /// Whether the last try was on a line through two points.
    was_on_line: bool,
    width: u64,
}

#[derive(Clone, Copy)]
struct Point {
    step: u64,
    /// Its gap less the wanted one.
    miss: i128,
    difference: Option<f64>,
}

impl Curve {
    /// The point that is nearest to the gap `wanted`.
    pub fn nearest(&self, wanted: i128) -> Option<(u64, Comparison)> {
        let reached = self
            .points
            .iter()
            .filter_map(|(&step, it)| Some((step, (*it)?)));
        reached.min_by_key(|&(_, it)| gap(it).abs_diff(wanted))
    }

    pub fn has(&self, wanted: i128) -> bool {
        self.nearest(wanted)
            .is_some_and(|(_, it)| gap(it) == wanted)
    }

    fn is_new(&self, step: &u64) -> bool {
        !self.points.contains_key(step)
    }
}

impl Aim {
    pub fn at(wanted: i128) -> Self {
        Self {
            wanted,
            least: u128::MAX,
            stalled: 0,
            was_on_line: false,
            width: u64::MAX,
        }
    }

    /// The step to try next, or `None` once the gap is met or out of reach.
    pub fn next(&mut self, curve: &Curve) -> Option<u64> {
        let point = |(&step, it): (&u64, &Option<Comparison>)| {
            it.map(|it| Point {
                step,
                miss: gap(it) - self.wanted,
                difference: difference(it),
            })
        };
        let points: Vec<_> = curve.points.iter().filter_map(point).collect();
        let best = *points.iter().min_by_key(|it| it.miss.unsigned_abs())?;
        let miss = best.miss.unsigned_abs();
        if miss == 0 {
            return None;
        }
        let has_halved = miss <= self.least / 2;
        self.stalled = if miss < self.least {
            0
        } else {
            self.stalled + 1
        };
        self.least = miss;

        // Two neighbours on opposite sides, with nothing unreached between them.
        let brackets = points.windows(2).filter(|pair| {
            let is_open = curve.points.range(pair[0].step..pair[1].step).count() == 1;
            (pair[0].miss < 0) != (pair[1].miss < 0) && is_open
        });
        let nearness =
            |pair: &&[Point]| pair[0].miss.unsigned_abs().min(pair[1].miss.unsigned_abs());
        match brackets.min_by_key(nearness) {
            Some(pair) => self.within(pair[0], pair[1], has_halved),
            None if self.stalled > PATIENCE => None,
            None => self.beyond(curve, &points, best),
        }
    }

    /// Follows the line while that pays, and otherwise halves.
    fn within(&mut self, low: Point, high: Point, has_halved: bool) -> Option<u64> {
        let width = Some(high.step - low.step).filter(|&width| width > 1)?;
        let pays = !self.was_on_line || has_halved && self.stalled == 0 || width <= self.width / 4;
        let crossing = crossing(low, high).filter(|_| pays);
        (self.was_on_line, self.width) = (crossing.is_some(), width);
        Some(match crossing {
            Some(step) => step.clamp(i128::from(low.step) + 1, i128::from(high.step) - 1) as u64,
            None => low.step + width / 2,
        })
    }

    /// Follows the slope at the best point, or else looks into the wider space beside it.
    fn beyond(&mut self, curve: &Curve, points: &[Point], best: Point) -> Option<u64> {
        let unlike = points.iter().filter(|it| it.miss != best.miss);
        let beside = unlike.min_by_key(|it| it.step.abs_diff(best.step));
        let may_follow = !self.was_on_line || self.stalled == 0;
        let crossing = beside
            .filter(|_| may_follow)
            .and_then(|&it| crossing(best, it));
        let count = i128::from(curve.last) + 1;
        let on_line = crossing.and_then(|step| {
            let wrapped = curve.wraps.then(|| step.rem_euclid(count) as u64);
            let clamped = step.clamp(0, count - 1) as u64;
            wrapped
                .into_iter()
                .chain([clamped])
                .find(|it| curve.is_new(it))
        });
        self.was_on_line = on_line.is_some();
        if on_line.is_some() {
            return on_line;
        }
        // The line leads out of the range at the best point, so the edge is out of reach.
        if crossing.is_some_and(|step| {
            step.clamp(0, count - 1) == best.step.into() && step != best.step.into()
        }) {
            return None;
        }
        let mut level = points
            .iter()
            .filter(|it| it.miss == best.miss)
            .map(|it| it.step);
        let (first, last) = (level.next()?, level.next_back().unwrap_or(best.step));
        let below = curve
            .points
            .range(..first)
            .next_back()
            .map_or(0, |it| first - it.0);
        let above = curve
            .points
            .range(last..)
            .nth(1)
            .map_or(0, |it| it.0 - last);
        let step = if below > above {
            first - below / 2
        } else {
            last + above / 2
        };
        Some(step).filter(|it| curve.is_new(it))
    }
}

/// The step at which the line through two points has no miss.
fn crossing(a: Point, b: Point) -> Option<i128> {
    let is_far = a.miss.unsigned_abs().max(b.miss.unsigned_abs()) > NEAR;
    let (a, b) = if a.miss.unsigned_abs() <= b.miss.unsigned_abs() {
        (a, b)
    } else {
        (b, a)
    };
    let (from, to) = (a.difference.zip(b.difference).filter(|_| is_far))
        .unwrap_or((a.miss as f64, b.miss as f64));
    let rise = if a.difference.is_some() {
        from - to
    } else {
        (a.miss - b.miss) as f64
    };
    let run = (i128::from(b.step) - i128::from(a.step)) as f64;
    let offset = Some((from / rise * run).round()).filter(|it| it.abs() < 1e30)?;
    Some(i128::from(a.step) + offset as i128)
}
