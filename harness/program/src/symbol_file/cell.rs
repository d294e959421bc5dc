//! The cells of a table, which may have been through a spreadsheet.

use crate::error::{Parsed, excerpt};
use crate::number::{parse_hex, parse_number};

pub(super) fn unquote(cell: &str) -> &str {
    cell.strip_prefix('"')
        .and_then(|cell| cell.strip_suffix('"'))
        .unwrap_or(cell)
}

/// A hex address.
pub(super) fn address(text: &str) -> Parsed<u32> {
    if text.is_empty() {
        return Err("the address is missing".into());
    }
    // A spreadsheet takes the hex address 00100e10 for a number, and saves it as 1.00E+12.
    if text.contains(['+', '.', ',']) {
        let text = excerpt(text);
        return Err(format!(
            "a spreadsheet turned an address into {text}; import that column as text"
        ));
    }
    super::address(text, parse_hex)
}

/// A size, in which 32 may have become `32.0` or `3.2E+01`. An empty cell is an unknown size.
pub(super) fn size(text: &str) -> Parsed<u32> {
    if text.is_empty() {
        return Ok(0);
    }
    // Whether `2.000` is two or two thousand depends on the country.
    let is_group = |(_, tail): (_, &str)| tail.len() == 3 && tail.parse::<u16>().is_ok();
    if text.rsplit_once(['.', ',']).is_some_and(is_group) {
        let text = excerpt(text);
        return Err(format!(
            "the size {text} may have a thousands separator; write plain digits"
        ));
    }
    super::size(text, |text| {
        let whole = |number: &f64| *number >= 0.0 && number.fract() == 0.0;
        parse_number(text).or_else(|| Some(text.parse().ok().filter(whole)? as u64))
    })
}
