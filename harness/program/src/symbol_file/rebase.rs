//! Moves a shared object's symbol file to where the object is loaded.

use std::collections::{BTreeMap, HashMap};

use crate::Symbol;

const PAGE: u32 = 4096;

/// Each tool puts a shared object at a base of its own. The names that `symbols` shares with
/// `known` tell which. If it shares none, its addresses are the file's, and move by `bias`.
pub(crate) fn rebase<'a>(
    symbols: &mut [Symbol],
    known: impl Iterator<Item = &'a Symbol>,
    bias: u32,
) {
    let known: HashMap<_, _> = known
        .filter(|it| it.library == 0)
        .map(|it| (&it.name, it.address))
        .collect();
    let mut votes = BTreeMap::<u32, usize>::new();
    symbols
        .iter()
        .filter_map(|it| Some(known.get(&it.name)?.wrapping_sub(it.address)))
        .filter(|shift| shift.is_multiple_of(PAGE))
        .for_each(|shift| *votes.entry(shift).or_default() += 1);
    let winner = votes
        .into_iter()
        .max_by_key(|&(shift, count)| (count, shift == bias));
    let shift = winner.map_or(bias, |(shift, _)| shift);
    for symbol in symbols {
        symbol.address = symbol.address.wrapping_add(shift);
    }
}
