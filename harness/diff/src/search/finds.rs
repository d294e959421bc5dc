//! Boils a search down to a few scenarios, for a recording or for a port in another process.

use super::lab::{Lab, Step};
use super::tracer::Log;
use crate::scenario::Tape;

/// How many short scenarios are kept on their own, and how many long ones hold the rest.
const SHORT: usize = 20;
const LONG: usize = 12;

/// Keeps scenarios that reach the goals which the search reached. They hold as many of the `extras`,
/// which reached none, as there is room for.
///
/// Starting a scenario is what costs there, so tapes are joined into long ones. A goal that needs
/// the start state is lost that way, and keeps a scenario of its own.
pub(super) fn gather(lab: &mut Lab, extras: Vec<Tape>) -> Step {
    let entries = lab.corpus.entries().iter().rev();
    let mut ways: Vec<Tape> = entries.map(|entry| entry.tape().to_vec()).collect();
    ways.dedup();
    // A long way, such as that of a counter, would take the room of many short ones.
    let mut frames = (LONG * lab.frames).min((lab.budget / lab.frame_cost) as usize);
    let room = (frames / ways.len().max(1)).max(2);
    let tails = ways
        .iter()
        .map(|way| way[way.len().saturating_sub(room)..].to_vec());
    let mut long: Vec<Tape> = Vec::new();
    for tape in tails.chain(extras) {
        let Some(left) = frames.checked_sub(tape.len()) else {
            continue;
        };
        frames = left;
        match long
            .iter_mut()
            .find(|it| it.len() + tape.len() <= lab.frames)
        {
            Some(joined) => joined.extend(tape),
            None => long.extend((long.len() < LONG).then_some(tape)),
        }
    }

    lab.tracer().forget();
    let allowed = std::mem::replace(&mut lab.budget, u64::MAX);
    for tape in long {
        let tape = lab.play(tape, Log::Nothing)?.tape;
        if !tape.is_empty() {
            lab.stage.keep(lab.seed, tape);
        }
    }
    lab.budget = lab.work.saturating_add(allowed / 2);
    ways.sort_by_key(|way| std::cmp::Reverse(way.len()));
    let mut kept = 0;
    for way in ways {
        let trial = lab.play(way, Log::Nothing)?;
        if trial.has_news {
            lab.stage.keep(lab.seed, trial.tape);
            kept += 1;
        }
        if kept == SHORT {
            break;
        }
    }
    Ok(())
}
