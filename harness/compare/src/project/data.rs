//! Gives a verdict to exported data whose bytes differ.
//!
//! The function that reads a table may lie in another unit, where both builds only import it. So
//! no function's verdict need show the difference.

use crate::build::{Found, Likeness, Pair, Piece};
use crate::report::{Finding, Function, Verdict};

use super::run::Context;

/// Each in the order of the rebuilt file, with the index of its object there.
pub(super) fn differing<'a>(context: &Context, pair: &'a Pair) -> Vec<(usize, Function)> {
    let is_exported = |it: &&Piece| it.is_sized && it.scope.is_none() && !it.is_literal();
    let pieces = pair.images[1].pieces.iter().filter(is_exported);
    let mut likeness = Likeness::of_data(pair);
    let judge = |piece: &'a Piece| {
        let offset = likeness.first_change(Found { side: 1, piece })?;
        let (name, short) = (&piece.name, piece.short_name());
        let rules = context.settings.rules([name, &short]);
        if rules.accepts(name) || rules.accepts(&short) {
            return None;
        }
        let finding = Finding::new(Verdict::Inconclusive).because(
            format!("this data starts with other bytes, in the word at {offset:#x}"),
            "correct its initialiser, or accept it in the settings",
        );
        let entry = Function {
            demangled: (short != *name).then_some(short),
            ..Function::new(name.clone(), finding)
        };
        Some((piece.object, entry))
    };
    pieces.filter_map(judge).collect()
}
