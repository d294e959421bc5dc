//! Compares what the two sides observed.

use std::collections::{HashMap, VecDeque};

use super::observations::Leaf;
use super::{Entry, Location, Observations, Scalar, empty};
use crate::Field;

/// Bounds the memory and the search for a suite whose names keep changing.
pub(super) const REMEMBERED_LAYOUTS: usize = 64;

/// Compares bits alone once it has seen, name by name, that two lists of entries correspond.
#[derive(Default)]
pub(crate) struct Comparer {
    corresponding: Vec<(Vec<Entry>, Vec<Entry>)>,
}

/// The numbers that differ after one event: at least one.
#[derive(Debug)]
pub(crate) struct Mismatch {
    pub fields: Vec<Field>,
    /// The first of them that the original keeps in memory: its index, and where.
    pub location: Option<(usize, Location)>,
}

impl Comparer {
    #[inline]
    pub fn compare(&mut self, original: &Observations, port: &Observations) -> Option<Mismatch> {
        let known = |(a, b): &(Vec<_>, Vec<_>)| *a == original.entries && *b == port.entries;
        if original.bits == port.bits && self.corresponding.iter().any(known) {
            return None;
        }
        self.compare_by_name(original, port)
    }

    #[cold]
    fn compare_by_name(
        &mut self,
        original: &Observations,
        port: &Observations,
    ) -> Option<Mismatch> {
        let (ours, theirs) = (original.leaves(), port.leaves());
        let alike = |(a, b): (&Leaf, &Leaf)| a.name == b.name && a.kind == b.kind;
        let correspond = ours.len() == theirs.len() && ours.iter().zip(&theirs).all(alike);
        let mut differing = pair_leaves(ours, theirs);
        differing.retain(|(field, _)| field.differs());
        let unmatched = empty::unmatched([original, port]).into_iter();
        differing.extend(unmatched.map(|field| (field, None)));
        if !differing.is_empty() {
            let mut numbered = differing.iter().enumerate();
            let location = numbered.find_map(|(index, (_, location))| Some((index, (*location)?)));
            let fields = differing.into_iter().map(|(field, _)| field).collect();
            return Some(Mismatch { fields, location });
        }
        if correspond {
            self.corresponding.truncate(REMEMBERED_LAYOUTS - 1);
            self.corresponding
                .insert(0, (original.entries.clone(), port.entries.clone()));
        }
        None
    }
}

/// Every number of either side, beside its namesake on the other.
pub(super) fn pair_leaves(original: Vec<Leaf>, port: Vec<Leaf>) -> Vec<(Field, Option<Location>)> {
    // A name that is observed twice pairs first with first, and second with second.
    let mut unpaired = HashMap::<&str, VecDeque<Scalar>>::new();
    for leaf in &port {
        unpaired
            .entry(&leaf.name)
            .or_default()
            .push_back(leaf.value);
    }
    let mut take = |name: &str| unpaired.get_mut(name)?.pop_front();
    let mut pairs = Vec::with_capacity(original.len());
    for Leaf {
        name,
        value,
        location,
        ..
    } in original
    {
        pairs.push((
            Field {
                port: take(&name),
                original: Some(value),
                name,
            },
            location,
        ));
    }
    for leaf in &port {
        if let Some(value) = take(&leaf.name) {
            pairs.push((
                Field {
                    name: leaf.name.clone(),
                    original: None,
                    port: Some(value),
                },
                None,
            ));
        }
    }
    pairs
}
