//! What the user has taken out of the account: globals, fields, ranges and patterns.

use std::ops::Range;

use rangemap::RangeSet;
use shakedown_machine::Machine;
use wildmatch::WildMatch;

use super::place::{HEAP, Place, name_of};
use crate::{Error, Result};

pub(super) struct Waivers {
    patterns: Vec<WildMatch>,
    /// The ranges that were given, and the places that have since been found to match.
    addresses: RangeSet<u32>,
    /// The name of the block that was last asked about, and whether it is waived.
    last_block: (String, bool),
}

impl Waivers {
    pub fn new<'a>(machine: &mut Machine, ignored: impl Iterator<Item = &'a str>) -> Result<Self> {
        let (mut patterns, mut addresses) = (Vec::new(), RangeSet::new());
        for text in ignored {
            match range(machine, text)? {
                Some(range) => addresses.insert(range),
                None => patterns.push(WildMatch::new(text)),
            }
        }
        let waivers = Self {
            patterns,
            addresses,
            last_block: Default::default(),
        };
        if waivers.matches(HEAP) {
            machine.ledger().skip_heap();
        }
        Ok(waivers)
    }

    /// The end of the waived bytes at `address`, if they are known without their names.
    #[inline]
    pub fn known_end(&self, address: u32) -> Option<u32> {
        self.addresses.get(&address).map(|range| range.end)
    }

    /// The same, or the end of a waived block. This is much quicker than a [`Place`].
    #[inline]
    pub fn quick_end(&mut self, machine: &Machine, address: u32) -> Option<u32> {
        let Some(block) = machine.inspect().block_at(address) else {
            return self.known_end(address);
        };
        let (name, end) = (name_of(block), block.address + block.size);
        if self.last_block.0 != name {
            self.last_block = (name.into(), self.matches(name));
        }
        let is_waived = self.last_block.1 && (block.address..end).contains(&address);
        is_waived.then_some(end).or_else(|| self.known_end(address))
    }

    pub fn matches(&self, name: &str) -> bool {
        self.patterns.iter().any(|pattern| pattern.matches(name))
    }

    /// Whether any name of `place` is waived.
    pub fn names(&self, place: &Place) -> bool {
        let mut names = place.aliases.iter().chain([&place.subject]);
        names.any(|name| self.matches(name))
    }

    /// The same, for a place that has all the bits of its bytes.
    pub fn waives(&mut self, place: &Place) -> bool {
        let is_waived = self.names(place);
        if is_waived && !place.is_block {
            self.add(place.extent.clone());
        }
        is_waived
    }

    pub fn add(&mut self, addresses: Range<u32>) {
        self.addresses.insert(addresses);
    }
}

/// `START..END`, each an address, a name or `name+offset`. `None` is a name or a pattern.
fn range(machine: &Machine, text: &str) -> Result<Option<Range<u32>>> {
    let refuse = |why| Error::invalid(format!("cannot ignore `{text}`: {why}"));
    let address = |text: &str| machine.program().address(text.trim());
    let Some((start, end)) = text.split_once("..") else {
        return match text.is_empty() || text.starts_with(|c: char| c.is_ascii_digit()) {
            true => Err(refuse(
                "give a name, a pattern, or a range such as 0x1000..0x1010",
            )),
            false => Ok(None),
        };
    };
    let (start, end) = (address(start)?, address(end)?);
    let first = machine.platform().unmirrored(start);
    match end.checked_sub(start).filter(|&length| length > 0) {
        Some(length) => Ok(Some(first..first.saturating_add(length))),
        None => Err(refuse(
            "a range ends before its second address, so this one is empty",
        )),
    }
}
