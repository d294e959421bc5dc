//! Says whether it is a difference that only one side faults or does not end.
//!
//! An optimiser drops loads and loops whose results are unused, so on an input that C forbids one
//! build may fail where the other does not.

use super::Search;
use crate::code::Seen;
use crate::trial::{Cell, End, Origin, slot};

/// The largest count of a loop that is sure to end soon.
const SHORT: u32 = 64;
/// How many times the original's steps show that the rebuilt code has gone another way.
const RUNAWAY: u64 = 8;

fn is_count(cell: &Cell) -> bool {
    cell.read != 0
        && cell.size >= 4
        && cell.seen.contains(Seen::COMPARED)
        && slot(cell.value).is_none()
}

fn is_long(cell: &Cell) -> bool {
    is_count(cell) && (cell.value as i32).unsigned_abs() > SHORT
}

impl Search<'_> {
    /// Whether the rebuilt code has no excuse to go on for long. An optimiser may turn a loop into a
    /// formula, so only a short one must end soon.
    pub(super) fn must_end(&self) -> bool {
        let cells = &self.trial.source.input.cells;
        self.traces[0].end == End::Returned
            && !cells.iter().any(|it| it.read_by[0] && is_long(it))
            && !(self.avoids_slow && self.may_be_slow())
    }

    fn has_run_away(&self) -> bool {
        self.traces[1].steps >= (self.traces[0].steps + 20) * RUNAWAY
    }

    /// An optimiser drops a loop that does nothing, and the other build may count through it. A huge
    /// count, or a negative one that is taken as unsigned, then looks the same as running away.
    pub(super) fn may_be_slow(&self) -> bool {
        let ([original, rebuilt, _], cells) = (&self.traces, &self.trial.source.input.cells);
        let is_idle = || {
            matches!(rebuilt.end, End::Endless(_))
                && rebuilt.written().count() <= original.written().count()
        };
        !rebuilt.end.is_valid()
            && self.has_run_away()
            && rebuilt.events.len() <= original.events.len()
            && (cells.iter().any(is_long)
                || is_idle() && cells.iter().any(|it| is_count(it) && (it.value as i32) < 0))
    }

    /// Whether `side` looked at the input before relying on it, so that its value is one to expect.
    fn is_expected(&self, origin: Origin, side: usize) -> bool {
        origin
            .cell()
            .is_none_or(|cell| self.trial.source.input.cells[cell].tested[side])
    }

    /// Whether the way in which the two runs ended is to be compared.
    pub(super) fn is_end_an_effect(&self) -> bool {
        let [original, rebuilt, _] = &self.traces;
        let cells = &self.trial.source.input.cells;
        let is_clean = original.stray.is_none();
        let is_small = |it: Origin| it.cell().is_none_or(|cell| !is_long(&cells[cell]));
        let is_aligned = |it: Origin| {
            let value = it.cell().map(|cell| cells[cell].value);
            value.is_some_and(|it| slot(it).is_some() && it % 16 == 0)
        };
        match (&original.end, &rebuilt.end) {
            // With no input to blame, the rebuilt code was stopped at the last call before it.
            (End::Null(Origin::NONE), _) => false,
            (End::Null(origin), end) if end.is_valid() && self.is_expected(*origin, 1) => true,
            (end, _) if !end.is_valid() => false,
            _ if self.avoids_slow && self.may_be_slow() => false,
            (_, End::Null(_) | End::Far(_)) if is_clean && self.has_run_away() => true,
            (_, End::Null(origin) | End::DividedByZero(origin)) => self.is_expected(*origin, 0),
            // The original tested this input and stayed inside its arrays, as at `n > 0` for `n != 0`.
            (_, End::Far(origin))
                if is_clean && self.is_expected(*origin, 0) && is_small(*origin) =>
            {
                true
            }
            // No type could ask more of this pointer, so the rebuilt code itself has misaligned it.
            (_, End::Misaligned(origin)) if is_clean && is_aligned(*origin) => true,
            (_, End::Far(origin) | End::Misaligned(origin)) => *origin == Origin::NONE,
            (_, End::Endless(_)) => self.must_end(),
            (_, end) => end.is_valid(),
        }
    }
}
