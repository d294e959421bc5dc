//! Both sides' curves of one number over the frames, with the distance between them below.

use askama::Template;
use shakedown_diff::words::{counted, grouped};

use crate::axis::{Axis, Line, SIZE, Tick, label};
use crate::series::Series;

/// With no more columns than this, each value gets a dot.
const MAX_DOTTED: usize = 60;
/// The height of a distance of 1, so that the least difference is plain to see.
const LEAST_BAR: f64 = 0.35;
/// More ULPs than this are no rounding error, and the plain difference says more.
const MAX_ULPS: f64 = 1000.0;

/// The drawing area of a chart or of a plane.
#[derive(Template)]
#[template(path = "plot.html")]
pub(crate) struct Plot {
    pub label: String,
    pub x: Vec<Tick>,
    pub y: Vec<Tick>,
    /// The original's and the port's.
    pub sides: [Drawing; 2],
    /// A vertical line at the first difference or the fault.
    pub mark: Option<i32>,
    /// Rings around the places where that happened.
    pub rings: Line,
    pub bars: Option<Bars>,
}

#[derive(Default)]
pub(crate) struct Drawing {
    pub line: Line,
    pub dots: Line,
    pub off_scale: Line,
}

/// The distance between the sides, on a logarithmic scale.
pub(crate) struct Bars {
    line: Line,
    caption: String,
}

impl Plot {
    /// `mark` is a frame, and `ticks` the most to put on each axis.
    pub fn of_series(series: &Series, frames: Axis, mark: Option<usize>, ticks: u32) -> Self {
        let extremes = series.columns.iter().flat_map(|column| column.sides);
        let values = extremes.filter_map(|side| side.values).flatten();
        let scale = Axis::around(values, series.is_integer());
        Self {
            label: series.name.clone(),
            x: frames.ticks(ticks),
            y: scale.ticks(ticks),
            sides: [0, 1].map(|side| draw(series, side, frames, scale)),
            mark: mark.map(|frame| frames.at(frame as f64)),
            rings: Line::default(),
            bars: series.differs_from.map(|_| Bars::new(series, frames)),
        }
    }

    /// The room that the labels on the left need, in characters.
    fn gutter(&self) -> usize {
        let lengths = self.y.iter().map(|tick| tick.label.len());
        lengths.fold(4, usize::max) + 1
    }

    fn has_off_scale(&self) -> bool {
        self.sides.iter().any(|side| !side.off_scale.d.is_empty())
    }
}

fn draw(series: &Series, side: usize, frames: Axis, scale: Axis) -> Drawing {
    let mut drawing = Drawing::default();
    for column in &series.columns {
        let (x, extremes) = (frames.at(column.frame as f64), column.sides[side]);
        for value in extremes.values.into_iter().flatten() {
            drawing.line.to([x, scale.at(value)]);
            if series.columns.len() <= MAX_DOTTED {
                drawing.dots.dot([x, scale.at(value)]);
            }
        }
        if extremes.values.is_none() {
            drawing.line.lift();
        }
        for (is_off, edge) in extremes.off_scale.into_iter().zip([0, SIZE]) {
            if is_off {
                drawing.off_scale.dot([x, edge]);
            }
        }
    }
    drawing
}

impl Bars {
    fn new(series: &Series, frames: Axis) -> Self {
        let differing = || series.columns.iter().filter(|it| it.distance > 0.0);
        let distances = differing().map(|column| column.distance);
        let greatest = distances.filter(|it| it.is_finite()).reduce(f64::max);
        let top = greatest.unwrap_or(1.0).ln();
        let mut line = Line::default();
        for column in differing() {
            let share = if top > 0.0 {
                (column.distance.ln() / top).min(1.0)
            } else {
                1.0
            };
            let height = (LEAST_BAR + (1.0 - LEAST_BAR) * share) * f64::from(SIZE);
            let x = frames.at(column.frame as f64);
            line.to([x, 0]);
            line.to([x, height as i32]);
            line.lift();
        }
        let caption = match (greatest, series.is_integer()) {
            (None, _) => "a side lacks it, or has another type".into(),
            (Some(most), true) => format!("apart by up to {}", grouped(most as u64)),
            (Some(most), false) if most > MAX_ULPS && series.gap > 0.0 => {
                let power = series.gap.log10().floor() as i32;
                format!("apart by up to {}", label(series.gap, power - 2))
            }
            (Some(most), false) => format!("apart by up to {}", counted(most as u64, "ULP")),
        };
        Self { line, caption }
    }
}
