//! Simpler versions of an event's JSON form. The event's type rejects those that make no sense.

use serde_json::Value;

use crate::scenario::number::Number;

/// How many shorter copies of one text are made at a time.
const MOST_TEXTS: usize = 256;

/// Orders events from simple to complex: by the length of their text, then by how many numbers
/// have a fraction, then by the size of the numbers.
pub(super) fn weight(event: &Value) -> (usize, usize, f64) {
    let nodes = nodes(event);
    let numbers = nodes.iter().filter_map(|(_, node)| node.as_f64());
    let fractions = numbers.clone().filter(|number| number.fract() != 0.0);
    // Logarithms keep a huge seed from hiding a change in a small number beside it.
    let size = numbers.map(|number| number.abs().ln_1p()).sum();
    (event.to_string().len(), fractions.count(), size)
}

/// What tells one kind of event from another: its variant's name, tag or field names.
pub(super) fn kind(event: &Value) -> Vec<String> {
    match event {
        Value::String(name) => vec![name.clone()],
        Value::Array(items) => items
            .iter()
            .filter_map(Value::as_str)
            .map(Into::into)
            .collect(),
        Value::Object(fields) => {
            let tags = fields.values().filter_map(Value::as_str).take(1);
            fields
                .keys()
                .map(String::as_str)
                .chain(tags)
                .map(Into::into)
                .collect()
        }
        _ => Vec::new(),
    }
}

/// Copies of `event` with one part simplified.
pub(super) fn variants(event: &Value) -> impl Iterator<Item = Value> {
    nodes(event).into_iter().flat_map(move |(pointer, node)| {
        let replacements = match node {
            Value::Number(number) => (Number::of(number).into_iter().flat_map(numbers))
                .filter_map(Number::json)
                .collect(),
            Value::String(text) => structures(node).into_iter().chain(texts(text)).collect(),
            Value::Bool(_) => vec![false.into()],
            _ => structures(node),
        };
        replacements
            .into_iter()
            .map(move |replacement| replace(event, &pointer, replacement))
    })
}

/// Copies of `second` with the numbers of `first` added: to each alone, and to all.
pub(super) fn sums(first: &Value, second: &Value) -> Vec<Value> {
    let (mut sums, mut all) = (Vec::new(), second.clone());
    for (pointer, node) in nodes(second) {
        if let Some(sum) = first.pointer(&pointer).and_then(|other| add(node, other)) {
            all = replace(&all, &pointer, sum.clone());
            sums.push(replace(second, &pointer, sum));
        }
    }
    sums.extend((sums.len() > 1).then_some(all));
    sums
}

fn add(a: &Value, b: &Value) -> Option<Value> {
    match a.as_i64().zip(b.as_i64()) {
        Some((a, b)) => a.checked_add(b).map(Into::into),
        None if a.is_f64() => Some((a.as_f64()? + b.as_f64()?).into()),
        None => None,
    }
}

/// Numbers that may be simpler than `number`, the simplest first.
pub(super) fn numbers(number: Number) -> Vec<Number> {
    if let Number::Whole(value) = number {
        let nearer = (1..64)
            .map(|shift| value / (1 << shift))
            .take_while(|&step| step != 0);
        // A count or an index must not turn negative.
        let candidates = [0, 1, 2, 3, value.signum(), value.abs()]
            .into_iter()
            .chain(nearer.map(|step| value - step));
        return candidates.map(Number::Whole).collect();
    }
    let value = number.real();
    let round = |value: f64, digits: usize| format!("{value:.digits$e}").parse().unwrap_or(value);
    let powers = [1.0, 10.0, 100.0, 1000.0].map(|power: f64| power.copysign(value));
    let near = [value.abs(), round(value / 2.0, 0), value.trunc()];
    let rounded = (0..8).map(|digits| round(value, digits));
    [0.0, 1.0]
        .into_iter()
        .chain(powers)
        .chain(near)
        .chain(rounded)
        .map(Number::Real)
        .collect()
}

/// `text` less ever shorter runs of its characters.
fn texts(text: &str) -> Vec<Value> {
    let letters: Vec<_> = text.chars().collect();
    let lengths = std::iter::successors(Some(letters.len()), |length| Some(length / 2));
    let without = |start: usize, length: usize| {
        let rest = letters.iter().skip(start + length);
        letters[..start]
            .iter()
            .chain(rest)
            .collect::<String>()
            .into()
    };
    (lengths.take_while(|&length| length > 0))
        .flat_map(|length| {
            (0..letters.len())
                .step_by(length)
                .map(move |start| (start, length))
        })
        .take(MOST_TEXTS)
        .map(|(start, length)| without(start, length))
        .collect()
}

/// `None` for an option, zero for a float held as text, a list less one item, and a nested
/// object in place of its parent.
fn structures(node: &Value) -> Vec<Value> {
    let mut simpler = vec![Value::Null, 0.0.into()];
    if let Value::Array(items) = node {
        simpler.extend(
            (0..items.len()).map(|gone| [&items[..gone], &items[gone + 1..]].concat().into()),
        );
    }
    let nested = nodes(node)
        .into_iter()
        .skip(1)
        .filter(|(_, inner)| inner.is_object());
    simpler.extend(nested.map(|(_, inner)| inner.clone()));
    simpler
}

/// Every part of `value` with its JSON pointer, each parent before its children.
pub(super) fn nodes(value: &Value) -> Vec<(String, &Value)> {
    let mut nodes = vec![(String::new(), value)];
    let mut next = 0;
    while let Some((pointer, node)) = nodes.get(next).cloned() {
        match node {
            Value::Array(items) => {
                nodes.extend(
                    items
                        .iter()
                        .enumerate()
                        .map(|(at, item)| (format!("{pointer}/{at}"), item)),
                );
            }
            Value::Object(fields) => nodes.extend(fields.iter().map(|(key, item)| {
                (
                    format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1")),
                    item,
                )
            })),
            _ => {}
        }
        next += 1;
    }
    nodes
}

fn replace(event: &Value, pointer: &str, replacement: Value) -> Value {
    let mut copy = event.clone();
    if let Some(part) = copy.pointer_mut(pointer) {
        *part = replacement;
    }
    copy
}
