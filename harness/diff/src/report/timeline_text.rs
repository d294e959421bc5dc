//! A replay as people read it.

use std::collections::HashMap;
use std::fmt::{self, Display, Formatter};

use super::words::{grouped, plain};
use super::{Field, Timeline};

/// The most equal values, and the most differing ones, that are printed for one event.
const SHOWN: usize = 256;

/// Prints each event with the values that it changed, and marks with `!` those that differ.
impl Display for Timeline {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (mut steps, mut last_frame) = (self.steps(), None);
        let mut last = HashMap::<String, _>::new();
        loop {
            let (frame, step) = match steps.next() {
                Ok(Some(next)) => next,
                Ok(None) => return Ok(()),
                Err(error) => return writeln!(f, "{}", Self::lost(error)),
            };
            if last_frame.replace(frame) != Some(frame) {
                writeln!(f, "frame {frame}")?;
            }
            writeln!(f, "  {}", plain(&step.event))?;
            (step.trace.iter()).try_for_each(|line| writeln!(f, "    | {line}"))?;
            let changed = step.fields.iter().filter(|field| {
                let now = (field.original, field.port);
                match last.get_mut(&field.name) {
                    Some(before) => std::mem::replace(before, now) != now,
                    None => last.insert(field.name.clone(), now).is_none(),
                }
            });
            let (differing, equal): (Vec<_>, Vec<_>) = changed.partition(|field| field.differs());
            write_equal(f, &equal)?;
            (differing.iter().take(SHOWN)).try_for_each(|field| writeln!(f, "  ! {field}"))?;
            write_rest(f, "!", differing.len())?;
        }
    }
}

fn write_equal(f: &mut Formatter, fields: &[&Field]) -> fmt::Result {
    let mut line = String::new();
    let values = fields
        .iter()
        .filter_map(|field| Some((&field.name, field.port?)));
    for (name, value) in values.take(SHOWN) {
        if line.len() > 72 {
            writeln!(f, "  {}", std::mem::take(&mut line))?;
        }
        line += &format!("  {name}={value}");
    }
    if !line.is_empty() {
        writeln!(f, "  {line}")?;
    }
    write_rest(f, " ", fields.len())
}

fn write_rest(f: &mut Formatter, mark: &str, count: usize) -> fmt::Result {
    match count.saturating_sub(SHOWN) {
        0 => Ok(()),
        more => writeln!(f, "  {mark} and {} more", grouped(more as u64)),
    }
}
