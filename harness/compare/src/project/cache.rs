//! Remembers findings by a hash of everything that they depend on, so none can be stale.
//!
//! Addresses are left out of the hash, so an edit to one function does not disturb its neighbours.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::path::Path;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use shakedown_program::object::Field;

use crate::build::{Found, Pair, Side};
use crate::report::Finding;
use crate::search::Case;

/// A function that reaches more data than this depends on both files whole.
const MAX_DATA: usize = 1 << 20;

/// Feeds any hashable value to SHA-256.
#[derive(Clone, Default)]
pub(super) struct Sum(Sha256);

impl Hasher for Sum {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        u64::from_le_bytes(std::array::from_fn(|byte| self.0.clone().finalize()[byte]))
    }
}

impl Sum {
    pub fn with(mut self, value: impl Hash) -> Self {
        value.hash(&mut self);
        self
    }

    pub fn text(self) -> String {
        hex::encode(self.0.finalize())
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Entry {
    /// The callees whose code ran, and a hash of them.
    pub followed: Vec<(Side, String)>,
    pub depth: String,
    pub finding: Finding,
    pub marks: [String; 2],
    pub case: Option<Case>,
}

pub(super) type Cache = BTreeMap<String, Entry>;

/// A cache that is missing or damaged is empty.
pub(super) fn open(path: &Path) -> Cache {
    std::fs::read(path)
        .ok()
        .and_then(|it| serde_json::from_slice(&it).ok())
        .unwrap_or_default()
}

struct Walk<'a> {
    pair: &'a Pair<'a>,
    sum: Sum,
    /// The pieces met, each with its place in that order.
    met: FxHashMap<(Side, u32), usize>,
    waiting: Vec<(Found<'a>, bool)>,
    data: usize,
}

/// Adds these functions' code, and all that it names.
pub(super) fn add_functions<'a>(
    pair: &'a Pair<'a>,
    sum: Sum,
    functions: impl Iterator<Item = Found<'a>>,
    whole: impl FnOnce() -> String,
) -> Sum {
    let mut walk = Walk {
        pair,
        sum: sum.clone(),
        met: FxHashMap::default(),
        waiting: functions.map(|it| (it, true)).collect(),
        data: 0,
    };
    let start = walk
        .waiting
        .iter()
        .fold(sum, |sum, it| sum.with((it.0.side, it.0.piece.address)));
    while let Some((found, runs)) = walk.waiting.pop() {
        walk.piece(found, runs);
        if walk.data > MAX_DATA {
            return start.with(whole());
        }
    }
    walk.sum
}

impl<'a> Walk<'a> {
    fn address(&mut self, side: Side, address: u32) {
        let found = self
            .pair
            .find(side, address)
            .or_else(|| self.pair.find(side, address.wrapping_sub(1)));
        let Some(found) = found else {
            return address.hash(&mut self.sum);
        };
        let order = self.meet(found);
        (order, address - found.piece.address).hash(&mut self.sum);
    }

    fn meet(&mut self, found: Found<'a>) -> usize {
        let count = self.met.len();
        *self
            .met
            .entry((found.side, found.piece.address))
            .or_insert_with(|| {
                self.waiting.push((found, found.piece.name.is_empty()));
                count
            })
    }

    fn piece(&mut self, found: Found<'a>, runs: bool) {
        let (piece, side, image) = (found.piece, found.side, &self.pair.images[found.side]);
        (
            side,
            &piece.name,
            piece.content,
            piece.object,
            piece.is_sized,
            piece.is_text,
        )
            .hash(&mut self.sum);
        (
            piece.is_constant,
            piece.is_shared,
            image.is_unread(piece),
            self.pair.is_whole(),
            piece.scope.is_some(),
            piece.twin.is_some(),
            self.pair.summary(side, piece.address),
        )
            .hash(&mut self.sum);
        if let Some(twin) = piece.twin {
            self.address(1 - side, twin);
        }
        if !piece.is_code() {
            (piece.size, piece.address % 4).hash(&mut self.sum);
            let bytes = image.bytes(piece.address);
            // A string may run on into the next piece.
            let size = (piece.size as usize)
                .max(bytes.iter().take(4096).take_while(|it| **it != 0).count())
                .min(bytes.len());
            self.data += size;
            for (index, chunk) in bytes[..size].chunks(4).enumerate().take(MAX_DATA) {
                let place = piece.address + 4 * index as u32;
                let is_pointer = |word: &u32| match image.is_linked {
                    true => image.piece(*word).is_some(),
                    false => image
                        .reference(place)
                        .is_some_and(|it| it.field == Field::Word),
                };
                match image.word(place).filter(is_pointer) {
                    Some(word) => {
                        // In an executable it may be a number that only looks like an address.
                        image.is_linked.then_some(word).hash(&mut self.sum);
                        self.address(side, image.reference(place).map_or(word, |it| it.target));
                    }
                    None => self.sum.write(chunk),
                }
            }
        } else if runs {
            let function = self.pair.decode(found);
            let mut words: Vec<_> = function.ops.iter().map(|it| it.word).collect();
            for address in &function.addresses {
                words[address.index] &= if image.is_linked {
                    u32::MAX
                } else {
                    address.mask(words[address.index])
                };
                (address.index, address.part).hash(&mut self.sum);
                self.address(side, address.target);
                // The table that a biased address is meant for comes after it.
                let next = image.piece(address.target).map(|it| it.range().end);
                next.and_then(|it| image.piece(it))
                    .filter(|it| !it.is_code() && !it.is_literal())
                    .map(|piece| self.meet(Found { side, piece }))
                    .hash(&mut self.sum);
                self.address(side, function.ops[address.index].anchor);
            }
            words.hash(&mut self.sum);
        }
    }
}
