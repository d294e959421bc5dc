//! What one side saw after one event.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::iter::once_with;
use std::sync::Arc;

use shakedown_machine::Origin;

use super::{NumberKind, Observe, Scalar, Shape};

type Name = Cow<'static, str>;

/// The named values that a side reports after an event.
///
/// Adding a value copies its bits and formats nothing: a name such as `slots[3].time` is built
/// only when it is shown. Both sides must add the same names, best in the same order.
#[derive(Clone, Debug, Default)]
pub struct Observations {
    pub(super) entries: Vec<Entry>,
    pub(super) bits: Vec<u64>,
    /// The guest's values, each with the index of its entry.
    origins: Vec<(usize, Origin)>,
    calls: Vec<(Name, usize)>,
    counts: Vec<(Name, u64)>,
}

/// The name and structure of one added value.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub name: Name,
    form: Form,
    /// The length, if this is a list whose length may differ between the sides.
    pub length: Option<usize>,
}

#[derive(Clone, Debug)]
enum Form {
    Type(fn() -> Shape),
    Loaded(Arc<Shape>),
}

/// The guest bytes that a number came from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Location {
    pub origin: Origin,
    pub size: u32,
}

/// One number of an observed value.
pub(super) struct Leaf {
    pub name: String,
    pub kind: NumberKind,
    pub value: Scalar,
    pub location: Option<Location>,
}

impl Observations {
    /// Adds a value. Give the guest's as a `Sample`, so that a report can name its last writer.
    #[inline]
    pub fn add<T: Observe>(&mut self, name: impl Into<Name>, value: T) {
        if let Some(origin) = value.origin() {
            self.origins.push((self.entries.len(), origin));
        }
        value.push(&mut self.bits);
        // Made in its place: a copy from the stack would wait for the stores that made it.
        self.entries.extend(once_with(|| Entry {
            name: name.into(),
            form: Form::Type(T::shape),
            length: None,
        }));
    }

    /// Adds a list whose length varies.
    pub fn add_list<T: Observe>(&mut self, name: impl Into<Name>, values: &[T]) {
        T::push_all(values, &mut self.bits);
        let length = Some(values.len());
        self.entries.push(Entry {
            name: name.into(),
            form: Form::Type(T::shape),
            length,
        });
    }

    /// Adds a value that has no Rust type, from the bits of its numbers. With a `length` it is a
    /// list of `item`, as from [`add_list`](Self::add_list). Comparing is quick only if the same
    /// `Arc` is given each time.
    pub fn add_shaped(
        &mut self,
        name: impl Into<Name>,
        item: Arc<Shape>,
        length: Option<usize>,
        bits: &[u64],
        origin: Option<Origin>,
    ) {
        let numbers = item.numbers() * length.unwrap_or(1);
        assert_eq!(bits.len(), numbers, "the bits do not fit the shape");
        let index = self.entries.len();
        self.origins.extend(origin.map(|origin| (index, origin)));
        self.bits.extend(bits);
        self.entries.push(Entry {
            name: name.into(),
            form: Form::Loaded(item),
            length,
        });
    }

    /// For a port: declares that it has just called its counterpart of the hooked function
    /// `symbol` so many times. From the first event that declares a function, 0 times included,
    /// every event must call it as often as the original does.
    #[inline]
    pub fn calls(&mut self, symbol: impl Into<Name>, times: usize) {
        self.calls.push((symbol.into(), times));
    }

    /// For a suite: adds to one of the report's `stats`.
    #[inline]
    pub fn count(&mut self, name: impl Into<Name>, amount: u64) {
        let name = name.into();
        match self
            .counts
            .iter_mut()
            .find(|(known, _)| same_name(known, &name))
        {
            Some((_, total)) => *total += amount,
            None => self.counts.push((name, amount)),
        }
    }

    /// Forgets the last event. Counts stay until they are taken.
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.entries.clear();
        self.bits.clear();
        self.origins.clear();
        self.calls.clear();
    }

    pub(crate) fn take_counts(&mut self) -> BTreeMap<String, u64> {
        self.counts
            .drain(..)
            .map(|(name, total)| (name.into_owned(), total))
            .collect()
    }

    pub(crate) fn declared_calls(&self) -> impl Iterator<Item = (&str, usize)> {
        self.calls.iter().map(|(name, times)| (&**name, *times))
    }

    /// The values that were read from guest memory, and where.
    #[inline]
    pub(super) fn samples(&self) -> impl ExactSizeIterator<Item = (&Entry, Origin)> {
        (self.origins.iter()).map(|&(index, origin)| (&self.entries[index], origin))
    }

    pub(crate) fn sampled_addresses(&self) -> impl Iterator<Item = u32> {
        self.origins.iter().map(|(_, origin)| origin.address)
    }

    /// The numbers of all other values.
    pub(super) fn unsampled_bits(&self) -> impl Iterator<Item = &u64> {
        let (mut bits, mut samples) = (&self.bits[..], self.origins.iter().peekable());
        self.entries
            .iter()
            .enumerate()
            .flat_map(move |(index, entry)| {
                let own = bits.split_off(..entry.numbers()).unwrap_or_default();
                let is_sampled = samples.next_if(|(owner, _)| *owner == index).is_some();
                if is_sampled { &[] } else { own }
            })
    }

    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub(crate) fn bits(&self) -> &[u64] {
        &self.bits
    }

    pub(crate) fn bits_mut(&mut self) -> &mut [u64] {
        &mut self.bits
    }

    /// Zeroed values with these entries, unless they would hold more than `limit` numbers.
    pub(crate) fn zeroed(entries: Vec<Entry>, limit: usize) -> Option<Self> {
        let mut sizes = entries.iter().map(|entry| entry.numbers());
        let count = sizes
            .try_fold(0, usize::checked_add)
            .filter(|&count| count <= limit)?;
        Some(Self {
            entries,
            bits: vec![0; count],
            ..Self::default()
        })
    }

    /// A copy of the values, but for those with these names.
    pub(crate) fn without(&self, names: &[&str]) -> Self {
        let mut kept = Self::default();
        let mut bits = self.bits.iter().copied();
        for (index, entry) in self.entries.iter().enumerate() {
            let bits = bits.by_ref().take(entry.numbers());
            if names.contains(&&*entry.name) {
                bits.for_each(drop);
                continue;
            }
            kept.origins.extend(
                self.origin(index)
                    .map(|origin| (kept.entries.len(), origin)),
            );
            kept.entries.push(entry.clone());
            kept.bits.extend(bits);
        }
        kept
    }

    fn origin(&self, entry: usize) -> Option<Origin> {
        self.origins
            .iter()
            .find(|(owner, _)| *owner == entry)
            .map(|(_, origin)| *origin)
    }

    /// Every number, with its full name.
    pub(super) fn leaves(&self) -> Vec<Leaf> {
        let mut leaves = Vec::with_capacity(self.bits.len());
        for (index, entry) in self.entries.iter().enumerate() {
            let origin = self.origin(index);
            entry
                .shape()
                .walk(entry.name.to_string(), 0, &mut |name, kind, bytes| {
                    let location = origin.map(|mut origin| {
                        origin.address = origin.address.wrapping_add(bytes.start);
                        Location {
                            origin,
                            size: bytes.end - bytes.start,
                        }
                    });
                    let value = Scalar::new(kind, self.bits[leaves.len()]);
                    leaves.push(Leaf {
                        name,
                        kind,
                        value,
                        location,
                    });
                });
        }
        assert_eq!(
            leaves.len(),
            self.bits.len(),
            "an `Observe` pushed more than its shape names"
        );
        leaves
    }
}

impl Entry {
    /// An entry read from a file. With a `length`, `item` is the shape of each item.
    pub fn loaded(name: String, item: Shape, length: Option<usize>) -> Self {
        Self {
            name: name.into(),
            form: Form::Loaded(Arc::new(item)),
            length,
        }
    }

    /// The shape of the value, or of each item if it has a `length`.
    pub fn item(&self) -> Shape {
        match &self.form {
            Form::Type(shape) => shape(),
            Form::Loaded(shape) => Shape::clone(shape),
        }
    }

    fn numbers(&self) -> usize {
        let each = match &self.form {
            Form::Type(shape) => shape().numbers(),
            Form::Loaded(shape) => shape.numbers(),
        };
        each.saturating_mul(self.length.unwrap_or(1))
    }

    /// A quick test: entries that pass it have the same shape, but others may too.
    #[inline]
    pub fn has_type_of(&self, other: &Self) -> bool {
        let same_form = match (&self.form, &other.form) {
            (Form::Type(a), Form::Type(b)) => std::ptr::fn_addr_eq(*a, *b),
            (Form::Loaded(a), Form::Loaded(b)) => Arc::ptr_eq(a, b),
            _ => false,
        };
        same_form && self.length == other.length
    }

    pub fn shape(&self) -> Shape {
        match self.length {
            Some(count) => Shape::List {
                item: Box::new(self.item()),
                count,
                stride: 0,
            },
            None => self.item(),
        }
    }
}

impl PartialEq for Entry {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.has_type_of(other) && same_name(&self.name, &other.name)
    }
}

#[inline]
fn same_name(a: &str, b: &str) -> bool {
    std::ptr::eq(a, b) || a == b
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_can_be_left_out_by_name() {
        let mut all = Observations::default();
        all.add("pair", [1, 2]);
        all.add("last", 3);
        let rest = all.without(&["pair"]);
        assert_eq!((&*rest.entries[0].name, rest.bits), ("last", vec![3]));
    }
}
