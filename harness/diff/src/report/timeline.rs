//! A replay, frame by frame.

use std::collections::HashMap;
use std::fmt::{self, Formatter};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Field;
use super::words::plain;

/// One frame of a replay.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    /// Its number, counting from 0.
    pub frame: usize,
    /// Its events, in order.
    pub steps: Vec<Step>,
}

/// One event of a replay.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// The event.
    pub event: Value,
    /// Every number that was observed after it.
    pub fields: Vec<Field>,
    /// On request, the guest's calls and instructions, a line each, indented by call depth.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub trace: Vec<String>,
}

/// Prints each event with the values that it changed, and marks with `!` those that differ.
pub(super) fn write(f: &mut Formatter, timeline: &[Frame]) -> fmt::Result {
    let mut last = HashMap::new();
    for Frame { frame, steps } in timeline {
        writeln!(f, "frame {frame}")?;
        for Step {
            event,
            fields,
            trace,
        } in steps
        {
            writeln!(f, "  {}", plain(event))?;
            trace
                .iter()
                .try_for_each(|line| writeln!(f, "    | {line}"))?;
            let changed = fields
                .iter()
                .filter(|field| last.insert(&field.name, *field) != Some(*field));
            let (differing, equal): (Vec<_>, Vec<_>) = changed.partition(|field| field.differs());
            let mut line = String::new();
            for (name, value) in equal
                .iter()
                .filter_map(|field| Some((&field.name, field.port?)))
            {
                if line.len() > 72 {
                    writeln!(f, "  {}", std::mem::take(&mut line))?;
                }
                line += &format!("  {name}={value}");
            }
            if !line.is_empty() {
                writeln!(f, "  {line}")?;
            }
            differing
                .iter()
                .try_for_each(|field| writeln!(f, "  ! {field}"))?;
        }
    }
    Ok(())
}
