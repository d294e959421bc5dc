//! One choice of a tape, and what it does to the events.
//!
//! A generator does not say that it drew from `-500..500`. Drawing a frame again with that choice
//! at each end, and looking at the numbers in its events, shows it.

use super::number::Number;
use super::random::{Choice, Tape};

/// The patterns of floats that 32 random bits all but never make: 1, the largest, an infinity,
/// a NaN, the smallest normal and the largest denormal.
const FLOAT_PATTERNS: [u64; 6] = [
    0x3f80_0000,
    0x7f7f_ffff,
    0x7f80_0000,
    0x7fc0_0000,
    0x0080_0000,
    0x007f_ffff,
];

/// A choice that can be set to any step from 0 to `last`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Knob {
    pub frame: usize,
    pub index: usize,
    pub last: u64,
    pub scale: Scale,
    /// The choice's greatest value.
    most: u64,
    /// Whether each step is a run of values, as in a range that is drawn from a whole word.
    is_spread: bool,
}

/// The number that each step of a knob gives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scale {
    Whole {
        first: i128,
        stride: i128,
    },
    Real {
        first: f64,
        last: f64,
    },
    /// None that is known: the choice is taken as bits, or picks among unlike things.
    Unknown,
}

impl Knob {
    /// `draw` gives the numbers of the last frame of a tape.
    pub fn learn(
        tape: &[Vec<Choice>],
        (frame, index): (usize, usize),
        mut draw: impl FnMut(Tape) -> Option<Vec<Number>>,
    ) -> Self {
        let most = tape[frame][index].most;
        let plain = Self {
            frame,
            index,
            last: most,
            scale: Scale::Unknown,
            most,
            is_spread: false,
        };
        let numbers_at = |value| {
            let mut tape = tape[..=frame].to_vec();
            tape[frame][index].value = value;
            draw(tape)
        };
        plain.measured(numbers_at).unwrap_or(plain)
    }

    fn measured(self, mut numbers_at: impl FnMut(u64) -> Option<Vec<Number>>) -> Option<Self> {
        let (firsts, lasts) = (numbers_at(0)?, numbers_at(self.most)?);
        let place = firsts.iter().zip(&lasts).position(|(a, b)| a != b)?;
        // Far from any round fraction, and with low bits that are set.
        let between = ((self.most as f64 * 0.381_966) as u64 | 1).min(self.most);
        let (first, last) = (firsts[place], lasts[place]);
        match (first, last, *numbers_at(between)?.get(place)?) {
            (Number::Whole(first), Number::Whole(last), Number::Whole(seen)) => {
                let (span, most) = (last - first, i128::from(self.most));
                let ranged = |stride: i128, is_spread| Self {
                    last: (span / stride).try_into().unwrap_or(self.most),
                    scale: Scale::Whole { first, stride },
                    is_spread,
                    ..self
                };
                let gives = |knob: &Self, step: u64, slack: i128| matches!(knob.number(step), Some(Number::Whole(it)) if (it - seen).abs() <= slack);
                if span % most == 0 {
                    return Some(ranged(span / most, false)).filter(|it| gives(it, between, 0));
                }
                // A narrow integer is the low bits of a word, and a range is its high bits.
                let [low, high] = [false, true].map(|it| ranged(span.signum(), it));
                let low = Some(low).filter(|it| it.last >= 255 && gives(it, between & it.last, 0));
                low.or(Some(high).filter(|it| {
                    span != -1 && it.last < self.most && gives(it, it.step_of(between), 1)
                }))
            }
            (Number::Real(first), Number::Real(last), Number::Real(seen)) => {
                let expected = first + (last - first) * (between as f64 / self.most as f64);
                let scale = Scale::Real { first, last };
                ((seen - expected).abs() <= (last - first).abs() * 1e-4)
                    .then_some(Self { scale, ..self })
            }
            _ => None,
        }
    }

    fn number(&self, step: u64) -> Option<Number> {
        match self.scale {
            Scale::Whole { first, stride } => {
                Some(Number::Whole(first + stride * i128::from(step)))
            }
            Scale::Real { first, last } => Some(Number::Real(
                first + (last - first) * (step as f64 / self.parts()),
            )),
            Scale::Unknown => None,
        }
    }

    /// A real range is drawn as a fraction below 1.
    fn parts(&self) -> f64 {
        self.last as f64 + 1.0
    }

    fn step_of(&self, value: u64) -> u64 {
        match self.is_spread {
            true => (u128::from(value) * count(self.last) / count(self.most)) as u64,
            false if self.last < self.most => value & self.last,
            false => value,
        }
    }

    pub fn get(&self, tape: &[Vec<Choice>]) -> u64 {
        self.step_of(tape[self.frame][self.index].value)
    }

    /// Sets it among the `choices` of its frame, or of a copy.
    pub fn set(&self, choices: &mut [Choice], step: u64) {
        choices[self.index].value = match self.is_spread {
            true => (u128::from(step) * count(self.most)).div_ceil(count(self.last)) as u64,
            false => step,
        };
    }

    /// The step that comes nearest to `number`, if that is within its range.
    pub fn step_for(&self, number: Number) -> Option<u64> {
        let step = match (self.scale, number) {
            (Scale::Whole { first, stride }, Number::Whole(number)) => (number - first) / stride,
            (Scale::Whole { first, stride }, Number::Real(number)) => {
                (number as i128).checked_sub(first)? / stride
            }
            (Scale::Real { first, last }, number) => {
                let last = self.true_end(first, last);
                ((number.real() - first) / (last - first) * self.parts()).round() as i128
            }
            (Scale::Unknown, Number::Whole(bits)) if self.is_word() => bits & i128::from(self.last),
            (Scale::Unknown, _) => return None,
        };
        step.try_into().ok().filter(|&step| step <= self.last)
    }

    /// A real range stops just short of its end, which is most likely a round number.
    fn true_end(&self, first: f64, last: f64) -> f64 {
        let round: f64 = format!("{last:.5e}").parse().unwrap_or(last);
        let slack = (last - first).abs()
            * if self.most > u64::from(u32::MAX) {
                1e-14
            } else {
                4e-7
            };
        if (round - last).abs() <= slack {
            round
        } else if last.abs() <= slack {
            0.0
        } else {
            last
        }
    }

    /// Whether it has all the values of some number of bits.
    pub fn is_word(&self) -> bool {
        count(self.last).is_power_of_two()
    }

    /// The step that gives zero, or else the end that is nearest to zero.
    pub fn simplest(&self) -> u64 {
        let size = |step| self.number(step).map_or(0.0, |it| it.real().abs());
        let end = if size(self.last) < size(0) {
            self.last
        } else {
            0
        };
        self.step_for(Number::Whole(0)).unwrap_or(end)
    }

    /// The steps that uniform draws all but never meet: the ends of the range, zero, the powers of
    /// two, and the neighbours of each.
    pub fn extremes(&self) -> Vec<u64> {
        let signed = |number: f64| [number, -number];
        let numbers: Vec<_> = match self.scale {
            Scale::Real { .. } => (-30..64)
                .map(|exponent| 2_f32.powi(exponent))
                .flat_map(|power| match power < 1.0 / 256.0 {
                    true => vec![power],
                    false => vec![power.next_down(), power, power.next_up()],
                })
                .flat_map(|number| signed(number.into()))
                .chain([0.0])
                .map(Number::Real)
                .collect(),
            _ => (0..64)
                .flat_map(|exponent| [-1, 0, 1].map(|off| (1_i128 << exponent) + off))
                .flat_map(|number| [number, -number])
                .map(Number::Whole)
                .collect(),
        };
        let mut steps: Vec<_> = numbers
            .into_iter()
            .filter_map(|it| self.step_for(it))
            .collect();
        steps.extend(self.ends());
        if self.last == u64::from(u32::MAX) && !matches!(self.scale, Scale::Real { .. }) {
            steps.extend(FLOAT_PATTERNS.iter().flat_map(|&it| [it, it | 1 << 31]));
        }
        steps.sort_unstable();
        steps.dedup();
        steps
    }

    /// The few extremes that matter most together with those of other knobs.
    pub fn ends(&self) -> Vec<u64> {
        let (last, half) = (self.last, self.last / 2);
        let near_zero = [-1, 0, 1].map(|it| self.step_for(Number::Whole(it)));
        let ends = [0, last.min(1), last.saturating_sub(1), last];
        // The ends of a signed word lie in the middle of its bits.
        let middle = [half, last - half].map(|it| self.is_word().then_some(it));
        ends.into_iter()
            .chain(near_zero.into_iter().chain(middle).flatten())
            .collect()
    }

    /// Its number at `step`, or else the step itself.
    pub fn number_at(&self, step: u64) -> Number {
        self.number(step).unwrap_or(Number::Whole(step.into()))
    }
}

fn count(last: u64) -> u128 {
    u128::from(last) + 1
}
