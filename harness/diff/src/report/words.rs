//! The wording that every kind of report shares.

use std::fmt::{self, Display, Formatter};

use serde_json::Value;

use crate::Scalar;

/// Starts a line with a label, and keeps further lines of `text` under its first.
pub(super) fn row(f: &mut Formatter, label: &str, text: impl Display) -> fmt::Result {
    write!(
        f,
        "\n  {label:<12}  {}",
        text.to_string().replace('\n', &format!("\n{:16}", ""))
    )
}

/// How far apart two differing values are, unless they are integers.
pub fn distance(original: Scalar, port: Scalar) -> Option<String> {
    match (original, port, original.ulps(port)) {
        (Scalar::Int(_), Scalar::Int(_), _) => None,
        (.., None) => Some("none: the sides observe it as different types".into()),
        (.., Some(ulps)) if original.to_f64() == -port.to_f64() => {
            Some(format!("{}: only the sign differs", counted(ulps, "ULP")))
        }
        (.., Some(ulps)) => Some(counted(ulps, "ULP")),
    }
}

/// An event without JSON's punctuation, as in `hit {damage: 3, at: [1.5, 0.0]}`.
pub fn plain(event: &Value) -> String {
    let fields = event.as_object().filter(|fields| fields.len() == 1);
    match fields.and_then(|fields| fields.iter().next()) {
        Some((variant, contents)) => format!("{} {}", variant.escape_debug(), part(contents)),
        None => part(event),
    }
}

fn part(value: &Value) -> String {
    match value {
        Value::String(text) => text.escape_debug().to_string(),
        Value::Array(items) => {
            let items = items.iter().map(part);
            format!("[{}]", items.collect::<Vec<_>>().join(", "))
        }
        Value::Object(fields) if fields.len() == 1 && fields.values().all(Value::is_object) => {
            plain(value)
        }
        Value::Object(fields) => {
            let fields = fields.iter();
            let fields =
                fields.map(|(name, value)| format!("{}: {}", name.escape_debug(), part(value)));
            format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

/// A count with its noun, as in `4,800 frames`.
pub fn counted(count: u64, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        grouped(count),
        if count == 1 { "" } else { "s" }
    )
}

/// A count with commas, as in `4,800`.
pub fn grouped(count: u64) -> String {
    match count / 1000 {
        0 => count.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), count % 1000),
    }
}

/// One word of a shell command.
pub fn quoted(word: &str) -> String {
    let quoter = shlex::Quoter::new().allow_nul(true);
    quoter.quote(word).unwrap_or_default().into_owned()
}
