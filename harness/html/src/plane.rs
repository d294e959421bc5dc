//! The path in the plane of a value whose only members are `x` and `y`.

use shakedown_diff::Field;

use crate::axis::{Axis, Line};
use crate::chart::{Drawing, Plot};
use crate::series::on_scale;

/// The width of a plane over its height, which keeps both axes to one scale.
pub(crate) const ASPECT: f64 = 1.6;
const TICKS: u32 = 8;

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
    pub differs: bool,
    stops: Vec<Stop>,
}

struct Stop {
    frame: usize,
    /// The original's and the port's place, where that is on the scale.
    sides: [Option<[f64; 2]>; 2],
    is_marked: bool,
}

impl Trail {
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            differs: false,
            stops: Vec::new(),
        }
    }

    pub fn add(&mut self, frame: usize, x: &Field, y: &Field, is_marked: bool) {
        self.differs |= x.differs() || y.differs();
        let sides = [(x.original, y.original), (x.port, y.port)]
            .map(|(x, y)| Some([on_scale(x?)?, on_scale(y?)?]));
        self.stops
            .pop_if(|stop| stop.frame == frame && !stop.is_marked);
        self.stops.push(Stop {
            frame,
            sides,
            is_marked,
        });
    }

    /// The first and the last frame, unless there is no path to draw.
    pub fn frames(&self) -> Option<(usize, usize)> {
        let (first, last) = self.stops.first().zip(self.stops.last())?;
        let moves = self.stops.iter().any(|stop| stop.sides != first.sides);
        (moves || self.differs).then_some((first.frame, last.frame))
    }

    pub fn plot(&self) -> Plot {
        let places = || self.stops.iter().flat_map(|stop| stop.sides).flatten();
        let [x, y] = [0, 1].map(|axis| Axis::around(places().map(|place| place[axis]), false));
        let height = y.span().max(x.span() / ASPECT);
        let (x, y) = (x.with_span(height * ASPECT), y.with_span(height));
        let mut rings = Line::default();
        let sides = [0, 1].map(|side| {
            let mut drawing = Drawing::default();
            for stop in &self.stops {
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
