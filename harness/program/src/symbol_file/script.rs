//! Assignments as splat and linker scripts have them: `name = 0x100008; // type:func size:0x10`.

use std::collections::HashMap;

use super::{Known, address, at_line, content_lines, expected, overlay_named, size, symbol};
use crate::error::{Parsed, excerpt};
use crate::number::{parse_address, parse_number};
use crate::{Symbol, SymbolKind};

/// How many names may stand between an alias and an address.
const MAX_CHAIN: usize = 64;

/// With a `base`, the symbol's address is an offset from that name.
struct Assignment<'a> {
    symbol: Symbol,
    base: Option<&'a str>,
}

pub(super) fn recognise(line: &str) -> bool {
    // A title, or a name in a listing, may well have an equals sign between words.
    let is_alias = |it: &Assignment| line.contains(';') && !it.symbol.name.contains(' ');
    let is_plain = |it: Assignment| it.base.is_none() || is_alias(&it);
    assignment(line).is_ok_and(|it| it.is_none_or(is_plain))
}

/// The symbols of `text`, which starts at line `first` of its file.
pub(super) fn parse(text: &str, first: usize, known: Known) -> Parsed<Vec<Symbol>> {
    let mut all = vec![];
    for (number, _, line) in content_lines(text) {
        let number = first + number - 1;
        let parsed = assignment(line).map_err(at_line(number))?;
        all.extend(parsed.map(|it| (number, it)));
        super::check_count(all.len()).map_err(at_line(number))?;
    }
    let mut by_name = HashMap::new();
    if all.iter().any(|(_, it)| it.base.is_some()) {
        by_name.extend(all.iter().map(|(_, it)| (&*it.symbol.name, it)));
    }
    let resolved =
        |(number, it): &(usize, _)| resolve(it, &by_name, known).map_err(at_line(*number));
    all.iter().map(resolved).collect()
}

fn resolve(alias: &Assignment, file: &HashMap<&str, &Assignment>, known: Known) -> Parsed<Symbol> {
    let (mut symbol, mut base) = (alias.symbol.clone(), alias.base);
    for _ in 0..MAX_CHAIN {
        let Some(name) = base else {
            return Ok(symbol);
        };
        let target;
        (target, base) = match file.get(name) {
            Some(it) => (it.symbol.clone(), it.base),
            None => (known(name).ok_or_else(|| unknown(name))?, None),
        };
        symbol.address = symbol.address.wrapping_add(target.address);
        symbol.overlay = symbol.overlay.or(target.overlay);
    }
    Err(format!("{} is defined in a circle", excerpt(&symbol.name)))
}

fn unknown(name: &str) -> String {
    let name = excerpt(name);
    format!(
        "{name} is neither a number with 0x nor a known name; give the file that defines it first"
    )
}

fn assignment(line: &str) -> Parsed<Option<Assignment<'_>>> {
    let malformed = || expected("name = address;", line);
    // A name may hold slashes and equals signs, and a comment may hold anything.
    let sign = line.find('=').ok_or_else(malformed)?;
    let ends = [";", "//"]
        .into_iter()
        .filter_map(|it| line[sign..].find(it));
    let (statement, rest) = line.split_at(ends.min().map_or(line.len(), |end| sign + end));
    let comment = rest.trim_start_matches([';', ' ', '\t']);
    let statement = statement.trim_end();
    let provided = statement
        .strip_prefix("PROVIDE")
        .and_then(|it| it.trim_start().strip_prefix('(')?.strip_suffix(')'));
    let (name, value) = (provided.unwrap_or(statement).rsplit_once('='))
        .filter(|(name, _)| !name.contains(';'))
        .filter(|_| comment.is_empty() || comment.starts_with("//"))
        .ok_or_else(malformed)?;
    let (base, offset) = sum(value)?;
    let mut symbol = symbol(name.trim().trim_matches('"'), offset, 0, SymbolKind::Other)?;
    // Attributes mix with prose, so anything that is not one of these is prose.
    for (key, value) in comment
        .split_whitespace()
        .filter_map(|it| it.split_once(':'))
    {
        let value = value.trim_end_matches([',', ';']);
        match (
            &*key.trim_start_matches('/').to_lowercase(),
            &*value.to_lowercase(),
        ) {
            (_, "") | ("type", "label" | "jtbl_label") => {}
            ("type", "func") => symbol.kind = SymbolKind::Function,
            ("type", _) => symbol.kind = SymbolKind::Object,
            ("size", _) => symbol.size = size(value, parse_number)?,
            ("segment", _) => symbol.overlay = overlay_named(value),
            ("ignore", "true" | "yes" | "on" | "y") => return Ok(None),
            _ => {}
        }
    }
    Ok(Some(Assignment { symbol, base }))
}

/// A number or a name, plus or minus numbers.
fn sum(text: &str) -> Parsed<(Option<&str>, u32)> {
    let mut terms = text.split(['+', '-']).map(str::trim);
    let first = terms.next().unwrap_or_default();
    let is_name = |c: char| c.is_alphabetic() || matches!(c, '_' | '.' | '$' | '"');
    let (base, mut total) = match first.starts_with(is_name) {
        true => (Some(first.trim_matches('"')), 0),
        false => (None, address(first, parse_address)?),
    };
    for (sign, term) in text.matches(['+', '-']).zip(terms) {
        let term = address(term, parse_address)?;
        total = total.wrapping_add(if sign == "-" {
            term.wrapping_neg()
        } else {
            term
        });
    }
    Ok((base, total))
}

/// `text` without the C comments that start a line or follow a statement. Its lines stay in place.
pub(super) fn without_c_comments(text: &str) -> Parsed<String> {
    let (mut kept, mut open) = (String::with_capacity(text.len()), None);
    for (number, mut line) in (1..).zip(text.split('\n')) {
        loop {
            if open.is_some() {
                let Some((_, rest)) = line.split_once("*/") else {
                    break;
                };
                (line, open) = (rest, None);
            }
            let is_place = |(before, _): &(&str, &str)| {
                let is_statement = before.trim_end().ends_with(';') && before.contains('=');
                before.trim().is_empty()
                    || is_statement && !before.contains("//") && !before.starts_with('#')
            };
            let Some((before, rest)) = line.split_once("/*").filter(is_place) else {
                kept.push_str(line);
                break;
            };
            kept.push_str(before);
            (line, open) = (rest, Some(number));
        }
        kept.push('\n');
    }
    open.map_or(Ok(kept), |number| {
        Err(at_line(number)("this comment has no `*/`".into()))
    })
}
