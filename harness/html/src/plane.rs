//! The path in the plane of a value whose only members are `x` and `y`.

use std::cmp::Reverse;
use std::ops::Range;

use shakedown_diff::Field;

use crate::axis::{Axis, Line};
use crate::chart::{Drawing, Plot};
use crate::series::on_scale;

/// The width of a plane over its height, which keeps both axes to one scale.
pub(crate) const ASPECT: f64 = 1.6;
const TICKS: u32 = 6;
/// The fewest frames that make an arc.
const MIN_ARC: usize = 6;
/// Within an arc, no step is this many times as long as its neighbour.
const JUMP: f64 = 5.0;
/// Outside an arc, a failure is shown with this many frames on either side.
const AROUND_FAILURE: usize = 12;

/// The name of the point whose `x` is `fields[at]`, if it is one.
pub(crate) fn point_at(fields: &[Field], at: usize) -> Option<&str> {
    let name = fields[at].name.strip_suffix(".x")?;
    let member = |at: usize| fields.get(at)?.name.strip_prefix(name)?.strip_prefix('.');
    let is_first = at.checked_sub(1).and_then(member).is_none();
    (is_first && member(at + 1) == Some("y") && member(at + 2).is_none()).then_some(name)
}

/// Where a point was at the end of each frame.
pub(crate) struct Trail {
    pub name: String,
    stops: Vec<Stop>,
}

struct Stop {
    frame: usize,
    /// The original's and the port's place, where that is on the scale.
    sides: [Option<[f64; 2]>; 2],
    differs: bool,
    /// Whether the report's failure was here.
    is_marked: bool,
}

/// A part of a trail, of one frame at least.
pub(crate) struct Stretch<'a> {
    pub name: &'a str,
    stops: &'a [Stop],
}

impl Trail {
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            stops: Vec::new(),
        }
    }

    pub fn add(&mut self, frame: usize, x: &Field, y: &Field, is_marked: bool) {
        let sides = [(x.original, y.original), (x.port, y.port)]
            .map(|(x, y)| Some([on_scale(x?)?, on_scale(y?)?]));
        self.stops
            .pop_if(|stop| stop.frame == frame && !stop.is_marked);
        self.stops.push(Stop {
            frame,
            sides,
            differs: x.differs() || y.differs(),
            is_marked,
        });
    }

    pub fn differs(&self) -> bool {
        self.stops.iter().any(|stop| stop.differs)
    }

    /// Two parts and then the whole. Random scenarios throw things far and wide, and on the scale
    /// of the whole an arc may be a speck.
    pub fn stretches(&self) -> Vec<Stretch<'_>> {
        let any = |range: &Range<usize>, test: fn(&Stop) -> bool| {
            self.stops[range.clone()].iter().any(test)
        };
        let mut ranges = self.arcs();
        if let Some(at) = self.stops.iter().position(|stop| stop.is_marked)
            && !ranges.iter().any(|arc| arc.contains(&at))
        {
            let end = self.stops.len().min(at + AROUND_FAILURE + 1);
            ranges.push(at.saturating_sub(AROUND_FAILURE)..end);
        }
        ranges.sort_by_cached_key(|range| {
            let is_marked = any(range, |stop| stop.is_marked);
            Reverse((is_marked, any(range, |stop| stop.differs), range.len()))
        });
        ranges.truncate(2);
        let whole = 0..self.stops.len();
        ranges.retain(|range| *range != whole);
        ranges.push(whole);
        let stretches = ranges.into_iter().map(|range| Stretch {
            name: &self.name,
            stops: &self.stops[range],
        });
        stretches.filter(Stretch::is_worth_drawing).collect()
    }

    /// The runs of frames in which the original neither stops, jumps nor turns back.
    fn arcs(&self) -> Vec<Range<usize>> {
        let step = |to: usize| {
            let ([a, b], [c, d]) = self.stops[to - 1].sides[0].zip(self.stops[to].sides[0])?;
            Some([c - a, d - b])
        };
        let goes_on = |&from: &usize, &to: &usize| {
            step(from).zip(step(to)).is_some_and(|([a, b], [c, d])| {
                let growth = c.hypot(d) / a.hypot(b);
                a * c + b * d > 0.0 && (1.0 / JUMP..JUMP).contains(&growth)
            })
        };
        let steps = Vec::from_iter(1..self.stops.len());
        let arcs = (steps.chunk_by(goes_on)).map(|run| run[0] - 1..run[0] + run.len());
        arcs.filter(|arc| arc.len() >= MIN_ARC).collect()
    }
}

impl Stretch<'_> {
    fn is_worth_drawing(&self) -> bool {
        (self.stops.iter()).any(|stop| stop.differs || stop.sides != self.stops[0].sides)
    }

    pub fn frames(&self) -> [usize; 2] {
        [0, self.stops.len() - 1].map(|stop| self.stops[stop].frame)
    }

    pub fn plot(&self) -> Plot {
        let places = || self.stops.iter().flat_map(|stop| stop.sides).flatten();
        let [x, y] = [0, 1].map(|axis| Axis::around(places().map(|place| place[axis]), false));
        let height = y.span().max(x.span() / ASPECT);
        let (x, y) = (x.with_span(height * ASPECT), y.with_span(height));
        let mut rings = Line::default();
        let sides = [0, 1].map(|side| {
            let mut drawing = Drawing::default();
            for stop in self.stops {
                let Some(at) = stop.sides[side].map(|[a, b]| [x.at(a), y.at(b)]) else {
                    drawing.line.lift();
                    continue;
                };
                drawing.line.to(at);
                drawing.dots.dot(at);
                if stop.is_marked {
                    rings.dot(at);
                }
            }
            drawing
        });
        Plot {
            label: format!("the path of {}", self.name),
            x: x.ticks(TICKS),
            y: y.ticks(TICKS),
            sides,
            mark: None,
            rings,
            bars: None,
        }
    }
}
