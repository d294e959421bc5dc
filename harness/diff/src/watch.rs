//! Plays a report's scenario again, for a caller that wants every value but cannot keep them all.

use crate::files::Recorded;
use crate::play::Watcher;
use crate::scenario::Position;
use crate::values::Pairer;
use crate::{Diff, Error, Field, Observations, Options, Report, Result, Source, Suite};

/// Is shown a frame, an event's place in it, and every number observed after that event.
pub type See<'a> = dyn FnMut(usize, usize, &[Field]) + 'a;

pub(crate) fn watch<S: Suite>(
    diff: &Diff<S>,
    report: &Report,
    options: &Options,
    see: &mut See,
) -> Result {
    let Some(source) = report.source() else {
        return Ok(());
    };
    let mut watcher = Streamer {
        pairer: Pairer::default(),
        see,
    };
    let played = if let (Some(path), Source::Seed(seed)) = (&report.recording, &source) {
        let (recording, mut original) = Recorded::open(path)?;
        let mut scenario = original.next()?;
        for _ in 0..seed.wrapping_sub(recording.seed) {
            scenario = original.next()?;
        }
        let mut player = diff.player(options, Some(recording.float))?;
        player.play(&mut original, &scenario, &mut watcher)?
    } else {
        let (mut player, scenario) = diff.load(&source, options)?;
        let mut original = player.emulate(&diff.program(options)?)?;
        player.play(&mut original, &scenario, &mut watcher)?
    };
    match played.interrupted {
        true => Err(Error::Interrupted),
        false => Ok(()),
    }
}

struct Streamer<'a, 'b> {
    pairer: Pairer,
    see: &'a mut See<'b>,
}

impl<O, E> Watcher<O, E> for Streamer<'_, '_> {
    const PLAYS_ON: bool = true;

    fn after(&mut self, _: &O, at: Position, _: &E, seen: [&Observations; 2]) {
        (self.see)(at.frame, at.index, self.pairer.pair(seen));
    }
}
