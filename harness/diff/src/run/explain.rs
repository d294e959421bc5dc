//! Finds out why a value differed, by playing its scenario again.

use super::blame::Blame;
use super::comparison::Comparison;
use crate::play::{Case, Pair};
use crate::scenario::Position;
use crate::values::Mismatch;
use crate::{Divergence, Event, Source};

impl<'a, E: Event> Comparison<'a, E> {
    /// Adds the last writer, the hooked calls and the effect of the float model to `divergence`.
    pub(super) fn explain(
        &self,
        pair: &mut Pair<'a, E>,
        case: &Case<E>,
        mismatch: &Mismatch,
        divergence: &mut Divergence,
    ) {
        let at = Position {
            frame: divergence.site.frame,
            index: divergence.site.index,
        };
        let mut blame = Blame::new(mismatch, at);
        let again = pair.play_case(case, &mut blame);
        if let Some(machine) = pair.machine() {
            machine.tracing().stop();
        }
        pair.machine().map(|it| it.tracing().stop_observing());
        match again.map(|again| (again.interrupted, again.failure.map(|it| it.at))) {
            Ok((true, _)) => return,
            Ok((_, failed)) if failed == Some(at) => {}
            _ => {
                let note = "it did not fail there a second time: the port, a hook or the suite \
                            keeps state from one scenario to the next, or is not deterministic";
                return divergence.site.notes.push(note.into());
            }
        }
        (divergence.writer, divergence.hooked_calls) = (blame.writer, blame.calls);
        // A file is most likely shrunk, and a few events may well agree under either model.
        if let Some(Source::Seed(_)) = case.source {
            self.try_other_floats(pair, case, divergence);
        }
    }
}
