//! Empty lists and structs. They hold no number to differ, yet only one side may have them.

use std::collections::BTreeSet;

use super::{Observations, Scalar};
use crate::Field;

/// A length of 0 for each empty part of one side that the other lacks altogether.
pub(super) fn unmatched(sides: [&Observations; 2]) -> Vec<Field> {
    let empty = sides.map(empty_parts);
    let mut fields = Vec::new();
    if empty[0] == empty[1] {
        return fields;
    }
    for (side, other) in [(0, 1), (1, 0)] {
        let numbers = sides[other].leaves().into_iter().map(|leaf| leaf.name);
        let names: BTreeSet<_> = numbers.chain(empty[other].iter().cloned()).collect();
        // What the other side has inside it differs by itself.
        let is_filled = |name: &str| {
            [format!("{name}["), format!("{name}.")]
                .iter()
                .any(|start| {
                    let next = names.range::<String, _>(start..).next();
                    next.is_some_and(|next| next.starts_with(start))
                })
        };
        let lacked = empty[side].difference(&empty[other]);
        fields.extend(lacked.filter(|name| !is_filled(name)).map(|name| Field {
            name: format!("{name}.length"),
            original: (side == 0).then_some(Scalar::Int(0)),
            port: (side == 1).then_some(Scalar::Int(0)),
        }));
    }
    fields
}

fn empty_parts(side: &Observations) -> BTreeSet<String> {
    let parts = side.entries.iter().flat_map(|entry| {
        let parts = entry.shape().empty_parts().into_iter();
        parts.map(|part| format!("{}{part}", entry.name))
    });
    parts.collect()
}
