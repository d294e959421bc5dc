//! What a generator draws, learnt from a sample, so that shrinking can keep to it.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::json;
use super::simpler::{kind, nodes};
use crate::scenario::Generator;
use crate::{Event, Scenario};

/// Many short scenarios, since some events come only in the first frame.
const SCENARIOS: u64 = 48;
const FRAMES: usize = 32;
/// How many events of the failing scenario join the sample.
const OWN_EVENTS: usize = 2000;
/// A number with no more values than this is a choice among them, and not a range.
const CHOICES: usize = 16;

#[derive(Default)]
pub(super) struct Drawn {
    outlines: HashSet<String>,
    /// By kind of event, and place within it.
    numbers: HashMap<(Vec<String>, String), Numbers>,
}

struct Numbers {
    least: f64,
    most: f64,
    /// The distinct values, up to one more than a choice has.
    values: Vec<f64>,
}

impl Drawn {
    pub fn sample<E: Event>(generator: &dyn Generator<E>, failing: &Scenario<E>) -> Self {
        let mut drawn = Self::default();
        let mut learn = |events: &[E]| {
            let events = events.iter().take(OWN_EVENTS);
            events.for_each(|event| drawn.learn(&json(event)));
        };
        learn(failing.events());
        (0..SCENARIOS)
            .for_each(|seed| learn(Scenario::from_seed(generator, seed, FRAMES).events()));
        drawn
    }

    fn learn(&mut self, event: &Value) {
        self.outlines.insert(outline(event).to_string());
        let kind = kind(event);
        for (place, value) in numbers(event) {
            let known = self
                .numbers
                .entry((kind.clone(), place))
                .or_insert(Numbers {
                    least: value,
                    most: value,
                    values: Vec::new(),
                });
            (known.least, known.most) = (known.least.min(value), known.most.max(value));
            if known.values.len() <= CHOICES && !known.values.contains(&value) {
                known.values.push(value);
            }
        }
    }

    /// Whether the generator might draw `edited`, given that it drew `event`.
    pub fn allows(&self, event: &Value, edited: &Value) -> bool {
        let (shape, kind) = (outline(edited), kind(edited));
        let reshaped = shape != outline(event);
        let in_range = |(place, value): (String, f64)| {
            let kept = !reshaped && event.pointer(&place) == edited.pointer(&place);
            let known = self.numbers.get(&(kind.clone(), place));
            kept || known.is_some_and(|known| match known.values.len() {
                ..=CHOICES => known.values.contains(&value),
                _ => (known.least..=known.most).contains(&value),
            })
        };
        (!reshaped || self.outlines.contains(&shape.to_string())) && numbers(edited).all(in_range)
    }
}

/// Every number and flag, with its JSON pointer.
fn numbers(event: &Value) -> impl Iterator<Item = (String, f64)> {
    let value = |node: &Value| node.as_f64().or(node.as_bool().map(f64::from));
    let nodes = nodes(event).into_iter();
    nodes.filter_map(move |(place, node)| Some((place, value(node)?)))
}

/// `event` with every number and flag zeroed. A float stays a float.
fn outline(event: &Value) -> Value {
    match event {
        Value::Bool(_) => false.into(),
        Value::Number(number) if number.is_f64() => 0.0.into(),
        Value::Number(_) => 0.into(),
        Value::Array(items) => items.iter().map(outline).collect(),
        Value::Object(fields) => {
            let fields = fields.iter();
            fields.map(|(key, item)| (key, outline(item))).collect()
        }
        Value::Null | Value::String(_) => event.clone(),
    }
}
