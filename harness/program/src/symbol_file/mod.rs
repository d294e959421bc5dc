//! Symbol files, recognised by their content.

mod cell;
mod lines;
mod map;
mod rebase;
mod script;
mod settle;
mod sheet;

pub(crate) use self::rebase::rebase;
pub(crate) use self::settle::settle;
use crate::error::{Parsed, excerpt};
use crate::input::MAX_SYMBOLS;
use crate::number::to_address;
use crate::symbols::{Source, without_default_version};
use crate::{Symbol, SymbolKind, overlay};

/// How many lines of other text, such as a title, may come before a format is recognised.
const MAX_TITLE_LINES: usize = 10;
const FORMATS: &str =
    "splat, a GNU ld map, PCSX2 .sym, nm, .syms, or CSV with Name and Location or Start columns";

/// What one line or row holds: a symbol, or something valid that names no address.
type Entry = Parsed<Option<Symbol>>;

/// Finds a name that the program already has.
type Known<'a> = &'a dyn Fn(&str) -> Option<Symbol>;

pub(crate) fn parse(bytes: &[u8], known: Known) -> Parsed<Vec<Symbol>> {
    if bytes.starts_with(goblin::elf::header::ELFMAG) {
        return Err("an ELF file; list its symbols with `nm -S`, and give that list".into());
    }
    let text = encoding_rs::UTF_8.decode(bytes).0;
    // Files joined with `cat` keep their byte order marks.
    let text = text
        .replace('\u{feff}', "")
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    if map::recognise(&text) {
        return map::parse(&text);
    }
    let text = script::without_c_comments(&text)?;
    let mut unread = None;
    for (number, offset, line) in content_lines(&text).take(MAX_TITLE_LINES + 1) {
        let rest = &text[offset..];
        if let Some(sheet) = sheet::Sheet::recognise(line) {
            return collect(sheet.entries(&sheet.unescape(rest)), number);
        }
        if script::recognise(line) {
            return script::parse(rest, number, known);
        }
        if let Some(format) = lines::Format::recognise(line) {
            let entries = content_lines(rest).map(|(number, _, line)| (number, format.parse(line)));
            return collect(entries, number);
        }
        // Skipping a damaged first entry would lose a symbol without a word.
        if lines::resembles_entry(line) {
            unread = Some((number, line));
            break;
        }
        unread = unread.or(Some((number, line)));
    }
    unread.map_or(Ok(vec![]), |(number, line)| {
        let line = excerpt(line);
        Err(format!(
            "line {number}: {line} is in no known format ({FORMATS})"
        ))
    })
}

/// The lines that are neither blank nor comments, each with its number and offset.
fn content_lines(text: &str) -> impl Iterator<Item = (usize, usize, &str)> {
    let mut end = 0;
    text.split_inclusive('\n')
        .zip(1..)
        .filter_map(move |(whole, number)| {
            end += whole.len();
            let line = whole.trim();
            let skip = line.is_empty() || line.starts_with(['#', ';']) || line.starts_with("//");
            (!skip).then_some((number, end - whole.len(), line))
        })
}

/// Gathers entries whose line numbers count from 1 at line `first` of the file.
fn collect(entries: impl Iterator<Item = (usize, Entry)>, first: usize) -> Parsed<Vec<Symbol>> {
    let mut symbols = vec![];
    for (number, entry) in entries {
        let place = at_line(first + number - 1);
        symbols.extend(entry.map_err(&place)?);
        check_count(symbols.len()).map_err(place)?;
    }
    Ok(symbols)
}

fn at_line(number: usize) -> impl Fn(String) -> String {
    move |problem| format!("line {number}: {problem}")
}

fn check_count(count: usize) -> Parsed<()> {
    match count {
        ..=MAX_SYMBOLS => Ok(()),
        _ => Err(format!("the symbols pass the limit of {MAX_SYMBOLS}")),
    }
}

/// The first word, and the rest.
fn word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace)
        .map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

fn expected(shape: &str, line: &str) -> String {
    format!("expected `{shape}`, found {}", excerpt(line))
}

/// Reads an address with `parse`, which knows the format's radix.
fn address(text: &str, parse: fn(&str) -> Option<u64>) -> Parsed<u32> {
    parse(text)
        .and_then(to_address)
        .ok_or_else(|| format!("{} is not a 32-bit address", excerpt(text)))
}

fn size(text: &str, parse: fn(&str) -> Option<u64>) -> Parsed<u32> {
    let size = parse(text).and_then(|size| size.try_into().ok());
    size.ok_or_else(|| format!("{} is not a 32-bit size", excerpt(text)))
}

fn symbol(name: &str, address: u32, size: u32, kind: SymbolKind) -> Parsed<Symbol> {
    if name.is_empty() {
        return Err("the name is missing".into());
    }
    if let Some(control) = name.chars().find(|c| c.is_control()) {
        return Err(format!(
            "the name {} has the control character {control:?}",
            excerpt(name)
        ));
    }
    Ok(Symbol {
        source: Source::User,
        ..Symbol::new(without_default_version(name).into(), address, size, kind)
    })
}

/// The overlay that a segment, section or address space stands for, if any.
fn overlay_named(segment: &str) -> Option<std::sync::Arc<str>> {
    let name = overlay::key(segment);
    (!matches!(&*name, "" | "main" | "ram")).then(|| name.into())
}
