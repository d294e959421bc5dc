//! What has to stay the same for a smaller scenario to count as the same failure.

use crate::play::Cause;

/// A number that follows one of these names a place in code, and not a value.
const BEFORE_A_PLACE: [&str; 4] = [":", "+", "line ", "  at "];

/// The differing field but for its indices, or the fault but for the values that it quotes.
pub(super) fn signature(cause: &Cause) -> String {
    match cause {
        Cause::Mismatch(mismatch) => {
            let field = &mismatch.fields[0];
            let parts = field.name.split('[');
            let name = parts.map(|part| part.trim_start_matches(char::is_numeric));
            let sides = (field.original.is_some(), field.port.is_some());
            format!("{} {sides:?}", name.collect::<String>())
        }
        Cause::Fault(side, message) => format!("{side}: {}", without_values(message)),
    }
}

fn without_values(message: &str) -> String {
    let in_word = |c: char| c.is_alphanumeric() || "-._".contains(c);
    let (mut kept, mut rest) = (String::new(), message);
    while let Some(first) = rest.chars().next() {
        let end = rest.find(|c| in_word(c) != in_word(first));
        let (token, after) = rest.split_at(end.unwrap_or(rest.len()));
        let is_number = token.trim_start_matches('-').starts_with(char::is_numeric);
        if !is_number || BEFORE_A_PLACE.iter().any(|mark| kept.ends_with(mark)) {
            kept += token;
        }
        rest = after;
    }
    kept
}
