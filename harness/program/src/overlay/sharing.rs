//! Finds overlays among the sections of an ELF file or a linker map.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::{is_prg, key};

/// What linker scripts add to an overlay's name for each of its sections.
const KINDS: [&str; 7] = ["text", "data", "rodata", "sdata", "bss", "sbss", "noload"];

/// A section that takes up memory.
pub(crate) struct Area<'a> {
    pub name: &'a str,
    pub range: Range<u64>,
    /// False for bss.
    pub has_bytes: bool,
}

/// The name of each overlay, and the indexes of its areas.
///
/// Areas such as `.town` and `.town_bss` make a group. A group with bytes is an overlay if it shares
/// addresses with another, unless it holds `entry` or has only a name like `.text`.
pub(crate) fn among(areas: &[Area], entry: Option<u64>) -> Vec<(Arc<str>, Vec<usize>)> {
    let groups = groups(areas);
    let mut members: Vec<_> = (groups.iter().enumerate())
        .flat_map(|(group, (_, members))| members.iter().map(move |&it| (&areas[it].range, group)))
        .collect();
    members.retain(|(range, _)| !range.is_empty());
    members.sort_by_key(|(range, _)| range.start);
    let mut shares = vec![false; groups.len()];
    let mut furthest = (0, 0);
    for (range, group) in members {
        if range.start < furthest.0 {
            (shares[group], shares[furthest.1]) = (true, true);
        }
        furthest = furthest.max((range.end, group));
    }
    let is_overlay = |((name, members), shares): &((String, Vec<usize>), bool)| {
        let any = |test: &dyn Fn(&Area) -> bool| members.iter().any(|&it| test(&areas[it]));
        let starts = any(&|area| entry.is_some_and(|entry| area.range.contains(&entry)));
        any(&|area| is_prg(area.name)) || *shares && !starts && !KINDS.contains(&&**name)
    };
    let overlays = groups.into_iter().zip(shares).filter(is_overlay);
    overlays
        .map(|((name, members), _)| (name.into(), members))
        .collect()
}

fn groups(areas: &[Area]) -> Vec<(String, Vec<usize>)> {
    let mut groups = BTreeMap::<String, Vec<usize>>::new();
    for (index, area) in areas.iter().enumerate() {
        let collides = |&other: &usize| {
            let other = &areas[other].range;
            other.start < area.range.end && area.range.start < other.end
        };
        // Two areas at one address are never one overlay, whatever their names.
        let names = [stem(area.name), key(area.name)].into_iter();
        let mut names = names.filter(|name| {
            let members = groups.get(name).map_or(&[][..], Vec::as_slice);
            members.len() < 2 * KINDS.len() && !members.iter().any(collides)
        });
        let name = (names.next()).unwrap_or_else(|| format!("{}#{index}", key(area.name)));
        groups.entry(name).or_default().push(index);
    }
    groups.retain(|_, members| members.iter().any(|&it| areas[it].has_bytes));
    groups.into_iter().collect()
}

/// `town` for `.town_bss`, `.town.data` and `.text.town`.
fn stem(section: &str) -> String {
    let name = key(section);
    let without = |kind: &str| {
        let before = name
            .strip_suffix(kind)
            .and_then(|it| it.strip_suffix(['.', '_']));
        before.or_else(|| name.strip_prefix(kind)?.strip_prefix('.'))
    };
    KINDS
        .into_iter()
        .find_map(without)
        .map_or_else(|| name.clone(), key)
}
