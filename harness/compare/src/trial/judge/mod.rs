//! Finds where the effects of two runs differ.

mod arguments;
mod values;
mod views;
mod writes;

use self::arguments::Wanted;
use crate::build::{Likeness, MAX_BIAS, Pair, Side};
use crate::code::Reg;
use crate::trial::input::Key;
use crate::trial::run::Trial;
use crate::trial::stack::STACK;
use crate::trial::trace::{End, EventKind, Trace, Via};

/// More differences than this in one trial add nothing.
const ENOUGH: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum What {
    /// One side makes another call or hardware access, or ends in another way.
    Course,
    Argument(Reg),
    Behind(Via, u32),
    /// An address and a size.
    Write(u32, u8),
    Result(Reg),
    Preserved(Reg),
}

/// Why a difference may be none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Doubt {
    Result,
    Argument,
    /// The bytes may belong to another local.
    Extent,
    /// It needs a callee to overwrite bytes that may belong to another local.
    Overwrite,
    /// One side uses a variable or a function that has no partner in the other.
    Unmatched,
    /// It needs a value above 1 in something that may be a `bool`.
    Boolean,
    /// It needs a huge value, and arithmetic that overflows.
    Overflow,
    /// The rebuilt code may only be slow, on a count that is huge, or would be if it were unsigned.
    Slow,
    /// It needs these two inputs to point into one object, or the first into a variable.
    Sharing(usize, Option<usize>),
    /// It needs an index or a count that seems to lead out of its array.
    Overrun,
    /// It needs a pointer that seems to lie between two items of an array.
    Misplaced,
    /// It is one of operand order, which a routine of ours may have caused.
    OwnOrder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shown {
    Nothing,
    Number {
        bits: u128,
        size: u8,
        is_pointer: bool,
    },
    /// An input that it passes on without reading it.
    Input(Key),
}

impl Shown {
    fn number(bits: u128, size: u8, is_pointer: bool) -> Self {
        Self::Number {
            bits,
            size,
            is_pointer,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Difference {
    /// The index of the event at or before which it shows. The end comes after the last.
    pub event: usize,
    pub what: What,
    pub shown: [Shown; 2],
    pub pcs: [u32; 2],
    pub doubt: Option<Doubt>,
}

pub(crate) struct Judge<'a> {
    pair: &'a Pair<'a>,
    likeness: Likeness<'a>,
    /// Whose the two traces are.
    sides: [Side; 2],
    /// Whether the original is unoptimised, and so stores locals that it never reads.
    is_plain: bool,
    found: Vec<Difference>,
    /// Worked out again when more code is followed.
    results: (usize, Wanted),
}

impl<'a> Judge<'a> {
    pub fn new(trial: &Trial<'a>) -> Self {
        let (pair, is_plain) = (trial.pair, trial.codes[0].function.frame.is_plain);
        Self {
            pair,
            likeness: Likeness::of_values(pair),
            sides: [0, 1],
            is_plain,
            found: vec![],
            results: Default::default(),
        }
    }

    /// The differences between the original's trace and that of `side`, in order.
    pub fn compare(&mut self, trial: &Trial, traces: [&Trace; 2], side: Side) -> Vec<Difference> {
        self.sides = [0, side];
        let mut written = [0; 2];
        for event in 0.. {
            let events = traces.map(|it| it.events.get(event));
            let pcs = [0, 1].map(|side| events[side].map_or(traces[side].pc, |it| it.pc));
            let base = Difference {
                event,
                what: What::Course,
                shown: [Shown::Nothing; 2],
                pcs,
                doubt: None,
            };
            let calls = match events.map(|it| it.map(|it| &it.kind)) {
                [Some(EventKind::Call(a)), Some(EventKind::Call(b))] if a.callee == b.callee => {
                    Some([a, b])
                }
                [
                    Some(EventKind::Ordered(a, x)),
                    Some(EventKind::Ordered(b, y)),
                ] if (a, x) == (b, y) => continue,
                [
                    Some(&EventKind::Hardware {
                        address,
                        size,
                        written: x,
                    }),
                    Some(&EventKind::Hardware {
                        address: other,
                        size: width,
                        written: y,
                    }),
                ] if (address, size) == (other, width)
                    && (x == y
                        || size == 4
                            && x.zip(y).is_some_and(|(x, y)| {
                                self.is_same_word([x as u32, y as u32], true)
                            })) =>
                {
                    continue;
                }
                [None, None] if traces[0].end == traces[1].end => None,
                _ => {
                    self.found.push(base);
                    break;
                }
            };
            let ends =
                [0, 1].map(|side| events[side].map_or(traces[side].writes.len(), |it| it.writes));
            // What a trap leaves in memory depends on where the compiler put it.
            if calls.is_some() || traces[0].end == End::Returned {
                self.writes(
                    trial,
                    [0, 1].map(|side| &traces[side].writes[written[side]..ends[side]]),
                    base,
                );
            }
            written = ends;
            match calls {
                Some(calls) if self.found.len() < ENOUGH => self.call(trial, calls, traces, base),
                None if traces[0].end == End::Returned => {
                    self.end(trial, traces, base);
                    break;
                }
                _ => break,
            }
        }
        std::mem::take(&mut self.found)
    }

    fn is_same_word(&mut self, words: [u32; 2], is_pointer: bool) -> bool {
        let is_equal = words[0] == words[1];
        if self.sides[1] == 0 || is_equal && !(is_pointer && self.pair.overlaps) {
            return is_equal;
        }
        match is_pointer {
            _ if words.iter().all(|it| STACK.contains(it)) => true,
            true => self.likeness.addresses(words),
            false => words[0] == self.pair.common(1, words[1]),
        }
    }

    /// For words whose anchors are known.
    fn is_same_value(&mut self, words: [u32; 2], anchors: [u32; 2]) -> bool {
        self.is_same_word(words, anchors != [0; 2])
            || self.sides[1] == 1 && anchors != [0; 2] && self.is_same_overshoot(words, anchors)
    }

    /// Whether both are `&array[i]` for one array and one `i`, which leads out of it in the original.
    /// A variable that follows closely may be the one meant, since `table[i - 1]` starts before its table.
    fn is_same_overshoot(&self, words: [u32; 2], anchors: [u32; 2]) -> bool {
        let array = |side: Side| {
            let found = self.pair.find(side, anchors[side])?;
            let is_known = side == 0 || found.piece.is_sized && found.piece.twin.is_some();
            (is_known && found.piece.address == anchors[side])
                .then(|| self.pair.common_in(found, anchors[side]))
        };
        // A label such as `_end` is no variable.
        let landed = self
            .pair
            .find(0, words[0])
            .filter(|it| it.piece.content.is_some() || it.piece.address == anchors[0]);
        landed.is_none_or(|it| it.piece.address.wrapping_sub(anchors[0]) > MAX_BIAS)
            && array(0).is_some_and(|it| Some(it) == array(1))
            && words[0].wrapping_sub(anchors[0]) == words[1].wrapping_sub(anchors[1])
    }
}
