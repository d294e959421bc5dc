//! Pairs the sides' numbers event after event, without building their names each time.

use super::compare::{REMEMBERED_LAYOUTS, pair_leaves};
use super::{Entry, NumberKind, Observations, Scalar, empty};
use crate::Field;

/// Gives every number of either side, beside its namesake on the other.
#[derive(Default)]
pub(crate) struct Pairer {
    layouts: Vec<Layout>,
}

struct Layout {
    entries: [Vec<Entry>; 2],
    fields: Vec<Field>,
    /// For each field, its kind and its index among each side's bits. Those of empty values come
    /// last, and have none.
    places: Vec<[Option<(NumberKind, usize)>; 2]>,
}

impl Pairer {
    pub fn pair(&mut self, sides: [&Observations; 2]) -> &[Field] {
        let entries = sides.map(Observations::entries);
        let known = self.layouts.iter().position(|it| it.entries == entries);
        let index = known.unwrap_or_else(|| {
            self.layouts.truncate(REMEMBERED_LAYOUTS - 1);
            self.layouts.insert(0, Layout::new(sides));
            0
        });
        let Layout { fields, places, .. } = &mut self.layouts[index];
        for (field, places) in fields.iter_mut().zip(places) {
            let value = |side: usize| {
                places[side].map(|(kind, index)| Scalar::new(kind, sides[side].bits[index]))
            };
            (field.original, field.port) = (value(0), value(1));
        }
        fields
    }
}

impl Layout {
    fn new(sides: [&Observations; 2]) -> Self {
        // Each number is paired with its index for a value, which shows where it came from.
        let mut leaves = sides.map(Observations::leaves);
        let kinds = leaves.each_mut().map(|leaves| {
            let numbered = leaves.iter_mut().zip(0..).map(|(leaf, index)| {
                leaf.value = Scalar::Int(index);
                leaf.kind
            });
            numbered.collect::<Vec<_>>()
        });
        let place = |side: usize, index: Option<Scalar>| {
            let index = index?.to_f64() as usize;
            Some((kinds[side][index], index))
        };
        let [original, port] = leaves;
        let pairs = pair_leaves(original, port).into_iter();
        let (places, mut fields): (_, Vec<_>) = pairs
            .map(|(field, _)| ([place(0, field.original), place(1, field.port)], field))
            .unzip();
        fields.extend(empty::unmatched(sides));
        Self {
            entries: sides.map(|side| side.entries.clone()),
            fields,
            places,
        }
    }
}
