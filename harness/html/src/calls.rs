//! The table that takes the place of curves when the frames are calls with nothing in common.

use serde_json::Value;
use shakedown_diff::Field;
use shakedown_diff::words::plain;

/// The most calls that are shown of those that differ, and of those that do not.
const MAX_CALLS: usize = 20;
/// The most numbers that are shown of one call.
const MAX_FIELDS: usize = 8;

pub(crate) struct Calls {
    events: Vec<Value>,
    pub differing: Group,
    pub equal: Group,
}

#[derive(Default)]
pub(crate) struct Group {
    pub count: u64,
    pub shown: Vec<Call>,
}

pub(crate) struct Call {
    pub frame: usize,
    pub inputs: String,
    /// Those that differ, or else all.
    pub fields: Vec<Field>,
    pub left_out: usize,
}

impl Calls {
    pub fn new(events: Vec<Value>) -> Self {
        Self {
            events,
            differing: Group::default(),
            equal: Group::default(),
        }
    }

    pub fn add(&mut self, frame: usize, fields: &[Field]) {
        let Some(event) = self.events.get(frame) else {
            return;
        };
        // A port that has faulted observes nothing from then on.
        if fields.iter().all(|field| field.port.is_none()) {
            return;
        }
        let differs = fields.iter().any(Field::differs);
        let group = match differs {
            true => &mut self.differing,
            false => &mut self.equal,
        };
        group.count += 1;
        if group.shown.len() < MAX_CALLS {
            let wanted = fields.iter().filter(|field| field.differs() == differs);
            group.shown.push(Call {
                frame,
                inputs: plain(event),
                fields: wanted.clone().take(MAX_FIELDS).cloned().collect(),
                left_out: wanted.count().saturating_sub(MAX_FIELDS),
            });
        }
    }

    pub fn is_empty(&self) -> bool {
        self.groups().next().is_none()
    }

    /// Each group that has calls, with its id and its heading.
    pub fn groups(&self) -> impl Iterator<Item = (&str, &str, &Group)> {
        let groups = [
            ("differing-calls", "Calls that differ", &self.differing),
            ("equal-calls", "Calls that are equal", &self.equal),
        ];
        groups.into_iter().filter(|(.., group)| group.count > 0)
    }
}
