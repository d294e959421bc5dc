//! One observed number over the frames, in bounded memory.

use shakedown_diff::{Field, Scalar};

/// The most columns that a series keeps. Past that, neighbours are joined.
const MAX_COLUMNS: usize = 512;
/// A PS2 saturates near 3.4e38 where a host would give infinity. One such value on the scale
/// would flatten all the others.
const OFF_SCALE: f64 = 1e30;

/// The place of a number on a scale, unless it is huge, infinite or a NaN.
pub(crate) fn on_scale(value: Scalar) -> Option<f64> {
    Some(value.to_f64()).filter(|value| value.abs() < OFF_SCALE)
}

/// Both sides' values of one number.
pub(crate) struct Series {
    pub name: String,
    /// The latest pair of values.
    pub last: [Option<Scalar>; 2],
    /// Whether any earlier pair was another.
    pub varies: bool,
    /// The frame in which the sides first differed.
    pub differs_from: Option<usize>,
    /// The greatest difference between two values on the scale.
    pub gap: f64,
    /// In order. Frames in which the number was not observed have none.
    pub columns: Vec<Column>,
    /// A column spans `1 << shift` frames.
    shift: u32,
}

/// What happened in a run of frames. It keeps the extremes, so a spike of one frame still shows.
#[derive(Clone, Copy)]
pub(crate) struct Column {
    /// The first frame with a value.
    pub frame: usize,
    /// The original's and the port's values.
    pub sides: [Extremes; 2],
    /// The greatest distance between the sides, or infinity if it cannot be measured.
    pub distance: f64,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Extremes {
    /// The lowest and the highest value on the scale, in the order in which they came.
    pub values: Option<[f64; 2]>,
    /// Whether any value was below, and any above, the scale.
    pub off_scale: [bool; 2],
}

impl Series {
    pub fn new(field: &Field) -> Self {
        Self {
            name: field.name.clone(),
            last: [field.original, field.port],
            varies: false,
            differs_from: None,
            gap: 0.0,
            columns: Vec::new(),
            shift: 0,
        }
    }

    /// Adds a sample. Frames must not decrease.
    pub fn add(&mut self, frame: usize, field: &Field) {
        let values = [field.original, field.port];
        let shift = self.shift;
        let column = self.columns.last_mut();
        let column = column.filter(|last| last.frame >> shift == frame >> shift);
        if values == self.last && column.is_some() {
            return;
        }
        self.varies |= values != self.last;
        self.last = values;
        if field.differs() {
            self.differs_from.get_or_insert(frame);
            if let [Some(a), Some(b)] = values.map(|value| on_scale(value?)) {
                self.gap = self.gap.max((a - b).abs());
            }
        }
        let sample = Column {
            frame,
            sides: values.map(Extremes::of),
            distance: distance(field),
        };
        match column {
            Some(column) => column.join(&sample),
            None => self.columns.push(sample),
        }
        while self.columns.len() > MAX_COLUMNS {
            self.widen();
        }
    }

    fn widen(&mut self) {
        self.shift += 1;
        let shift = self.shift;
        self.columns.dedup_by(|later, earlier| {
            let is_same = later.frame >> shift == earlier.frame >> shift;
            if is_same {
                earlier.join(later);
            }
            is_same
        });
    }

    pub fn is_integer(&self) -> bool {
        matches!(self.last[0].or(self.last[1]), Some(Scalar::Int(_)))
    }
}

/// In ULPs for floats. It is taken from the bits, so it is never 0 for values that differ.
fn distance(field: &Field) -> f64 {
    match (field.original, field.port) {
        _ if !field.differs() => 0.0,
        (Some(Scalar::Int(a)), Some(Scalar::Int(b))) => a.abs_diff(b) as f64,
        _ => field.ulps().map_or(f64::INFINITY, |ulps| ulps as f64),
    }
}

impl Column {
    fn join(&mut self, later: &Self) {
        for (side, later) in self.sides.iter_mut().zip(&later.sides) {
            side.join(later);
        }
        self.distance = self.distance.max(later.distance);
    }
}

impl Extremes {
    fn of(value: Option<Scalar>) -> Self {
        let mut extremes = Self::default();
        if let Some(value) = value {
            match on_scale(value) {
                Some(value) => extremes.values = Some([value; 2]),
                None => extremes.off_scale[usize::from(value.to_f64().is_sign_positive())] = true,
            }
        }
        extremes
    }

    fn join(&mut self, later: &Self) {
        self.off_scale = [0, 1].map(|end| self.off_scale[end] || later.off_scale[end]);
        let Some(([a, b], [c, d])) = self.values.zip(later.values) else {
            self.values = self.values.or(later.values);
            return;
        };
        let (low, high) = (a.min(b), a.max(b));
        self.values = Some(match (c.min(d) < low, c.max(d) > high) {
            (false, false) => [a, b],
            (false, true) => [low, c.max(d)],
            (true, false) => [high, c.min(d)],
            (true, true) => [c, d],
        });
    }
}
