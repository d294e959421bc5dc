//! Numbers as users and their tools write them.

/// Parses a decimal or `0x` hexadecimal number.
pub fn parse_number(text: &str) -> Option<u64> {
    let text = text.trim();
    match strip_hex_prefix(text) {
        Some(hex) => digits(hex, 16),
        None => digits(text, 10),
    }
}

/// Like [`parse_number`], but refuses `00100008`, which is surely hex that lacks its `0x`.
pub(crate) fn parse_address(text: &str) -> Option<u64> {
    let is_padded = matches!(text.trim().as_bytes(), [b'0', b'0'..=b'9', ..]);
    parse_number(text).filter(|_| !is_padded)
}

/// Parses a hexadecimal number, with or without `0x`.
pub(crate) fn parse_hex(text: &str) -> Option<u64> {
    digits(strip_hex_prefix(text).unwrap_or(text), 16)
}

/// Narrows an address, which 64-bit tools print sign-extended.
pub(crate) fn to_address(number: u64) -> Option<u32> {
    let signed = || {
        i32::try_from(number as i64)
            .ok()
            .map(|address| address as u32)
    };
    u32::try_from(number).ok().or_else(signed)
}

fn strip_hex_prefix(text: &str) -> Option<&str> {
    text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"))
}

fn digits(text: &str, radix: u32) -> Option<u64> {
    u64::from_str_radix(text, radix)
        .ok()
        .filter(|_| !text.starts_with('+'))
}
