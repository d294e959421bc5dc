//! Tells a scenario of calls that have nothing to do with each other from one that unfolds.

use serde_json::Value;

use super::comparison::Comparison;
use crate::{Event, Observations, Result, Scenario};

/// How many of the first frames are looked at, and how many of those are played alone.
const FRAMES: usize = 256;
const TRIALS: usize = 16;

/// The event of each frame, if each has one, the original gives the same for it whatever came
/// before, and no input follows the time. Otherwise none.
pub(super) fn calls<E: Event>(
    comparison: &Comparison<E>,
    scenario: &Scenario<E>,
) -> Result<Vec<Value>> {
    let Some(generator) = comparison.generator else {
        return Ok(Vec::new());
    };
    if scenario.events().len() < TRIALS || scenario.frames().any(|events| events.len() != 1) {
        return Ok(Vec::new());
    }
    let events = &scenario.events()[..scenario.events().len().min(FRAMES)];
    if has_clock(&to_json(events)?) {
        return Ok(Vec::new());
    }
    let mut original = (comparison.original).make(comparison.model, comparison.options)?;
    let mut play = |scenario: &Scenario<E>, count| -> Result<Vec<_>> {
        original.start(scenario)?;
        let seen = scenario.events().iter().take(count).map_while(|event| {
            original.apply(event, &Observations::default()).ok()?;
            Some(original.observed().bits().to_vec())
        });
        Ok(seen.collect())
    };
    let together = play(scenario, FRAMES)?;
    if together.len() < 2 {
        return Ok(Vec::new());
    }
    for frame in (1..together.len()).step_by(together.len().div_ceil(TRIALS)) {
        let alone = Scenario::from_iter([[events[frame].clone()]]);
        if generator.validate(&alone).is_err() || play(&alone, 1)? != together[frame..=frame] {
            return Ok(Vec::new());
        }
    }
    to_json(scenario.events())
}

fn to_json<E: Event>(events: &[E]) -> Result<Vec<Value>> {
    (events.iter().map(|event| Ok(serde_json::to_value(event)?))).collect()
}

/// Whether some number only ever rises, or only falls. A curve over the frames then has a meaning.
fn has_clock(events: &[Value]) -> bool {
    fn add(value: &Value, numbers: &mut Vec<f64>) {
        match value {
            Value::Array(items) => items.iter().for_each(|it| add(it, numbers)),
            Value::Object(fields) => fields.values().for_each(|it| add(it, numbers)),
            other => numbers.push(other.as_f64().unwrap_or(f64::NAN)),
        }
    }
    let mut rows = vec![Vec::new(); events.len()];
    (events.iter().zip(&mut rows)).for_each(|(event, row)| add(event, row));
    (0..rows[0].len()).any(|column| {
        let numbers = rows.iter().map(|row| row.get(column));
        numbers.clone().is_sorted() != numbers.rev().is_sorted()
    })
}
