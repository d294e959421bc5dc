//! Scales, their ticks, and lines drawn to them.

/// The width and the height of every plot, in its own units. The style sheet stretches it.
pub(crate) const SIZE: i32 = 1000;
const MARGIN: f64 = 0.08;

/// A linear scale.
#[derive(Clone, Copy)]
pub(crate) struct Axis {
    low: f64,
    high: f64,
    is_integer: bool,
}

pub(crate) struct Tick {
    /// From 0 at the low end to [`SIZE`].
    pub at: i32,
    pub label: String,
}

impl Axis {
    pub fn frames([first, last]: [usize; 2]) -> Self {
        let margin = ((last - first) as f64 / 100.0).max(0.5);
        Self {
            low: first as f64 - margin,
            high: last as f64 + margin,
            is_integer: true,
        }
    }

    /// A scale that holds these finite values with a margin.
    pub fn around(values: impl Iterator<Item = f64>, is_integer: bool) -> Self {
        let ends = values.map(|value| (value, value));
        let (low, high) = ends
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .unwrap_or_default();
        let magnitude = low.abs().max(high.abs());
        let margin = if low == high {
            (magnitude / 1000.0).max(1.0)
        } else {
            // Ticks must stay apart in a double.
            ((high - low) * MARGIN).max(magnitude * 1e-13).max(1e-300)
        };
        Self {
            low: low - margin,
            high: high + margin,
            is_integer,
        }
    }

    pub fn span(self) -> f64 {
        self.high - self.low
    }

    /// The scale with the same middle and another span.
    pub fn with_span(self, span: f64) -> Self {
        let middle = self.low.midpoint(self.high);
        Self {
            low: middle - span / 2.0,
            high: middle + span / 2.0,
            ..self
        }
    }

    pub fn at(self, value: f64) -> i32 {
        ((value - self.low) / self.span() * f64::from(SIZE)).round() as i32
    }

    /// At most `most` ticks, on multiples of 1, 2 or 5 times a power of ten.
    pub fn ticks(self, most: u32) -> Vec<Tick> {
        let least = if self.is_integer { 1.0 } else { 0.0 };
        let rough = (self.span() / f64::from(most)).max(least);
        let power = rough.log10().floor() as i32;
        let (step, power) = [(1.0, power), (2.0, power), (5.0, power)]
            .into_iter()
            .find(|(digit, power)| digit * 10_f64.powi(*power) >= rough)
            .unwrap_or((1.0, power + 1));
        let step = step * 10_f64.powi(power);
        let multiples = (self.low / step).ceil() as i64..=(self.high / step).floor() as i64;
        multiples
            .map(|multiple| multiple as f64 * step)
            .map(|value| Tick {
                at: self.at(value),
                label: label(value, power),
            })
            .collect()
    }
}

/// `value` down to its digit of `10^power`.
pub(crate) fn label(value: f64, power: i32) -> String {
    if value == 0.0 {
        return "0".into();
    }
    let digits = |count: i32| usize::try_from(count).unwrap_or(0);
    let plain = format!("{value:.*}", digits(-power));
    let leading = (value.abs().log10() + 1e-9).floor() as i32;
    let scientific = format!("{value:.*e}", digits(leading - power));
    if plain.len() > 7 && scientific.len() < plain.len() {
        scientific
    } else {
        plain
    }
}

/// The `d` of an SVG path through points on two axes.
#[derive(Default)]
pub(crate) struct Line {
    pub d: String,
    last: Option<[i32; 2]>,
}

impl Line {
    /// Draws on to a point. The first of a stroke has no length, which shows as a dot.
    pub fn to(&mut self, [x, y]: [i32; 2]) {
        match self.last.replace([x, y]) {
            None => self.d += &format!("M{x} {}l0 0", SIZE - y),
            Some([a, b]) if [a, b] != [x, y] => self.d += &format!(" {} {}", x - a, b - y),
            Some(_) => {}
        }
    }

    /// Ends the stroke.
    pub fn lift(&mut self) {
        self.last = None;
    }

    pub fn dot(&mut self, at: [i32; 2]) {
        self.to(at);
        self.lift();
    }
}
