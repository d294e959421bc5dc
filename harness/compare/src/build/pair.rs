//! Two builds whose pieces have been matched.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::matching::match_pieces;
use super::{Image, Piece};
use crate::code::{Cpu, Facts, Function, Summary};

/// Moves what only the rebuilt executable has away from the original's addresses.
const APART: u32 = 0x0800_0000;

/// 0 for the original, and 1 for the rebuilt code.
pub(crate) type Side = usize;

pub(crate) struct Pair<'a> {
    pub images: [Image; 2],
    pub cpu: &'a Cpu,
    /// The original's memory at some moment of the game, from address 0.
    pub ram: Option<Arc<[u8]>>,
    /// Whether one address may mean two things, as in two executables.
    pub overlaps: bool,
    /// The original's addresses of variables that were paired by their use alone.
    pub guessed: FxHashSet<u32>,
    facts: [Facts; 2],
    project: &'a Facts,
}

/// A piece, and the build that has it.
#[derive(Clone, Copy)]
pub(crate) struct Found<'a> {
    pub side: Side,
    pub piece: &'a Piece,
}

impl<'a> Pair<'a> {
    /// `project` is what the rest of the original shows.
    pub fn new(
        mut images: [Image; 2],
        cpu: &'a Cpu,
        project: &'a Facts,
        ram: Option<Arc<[u8]>>,
    ) -> Self {
        let guessed = match_pieces(&mut images);
        let overlaps = images.iter().all(|it| it.is_linked);
        let mut pair = Self {
            images,
            cpu,
            ram,
            overlaps,
            guessed,
            facts: Default::default(),
            project,
        };
        for side in 0..2 {
            let outlines = pair.images[side].outlines_with(|address| pair.identity(side, address));
            let outer = |identity| {
                pair.facts[0]
                    .get(identity)
                    .or_else(|| project.get(identity))
            };
            pair.facts[side] = Facts::solve(&outlines, outer, &cpu.convention);
        }
        pair
    }

    /// Whether all of the original's functions are known, and so all of its calls.
    pub fn is_whole(&self) -> bool {
        self.images[0].is_linked || self.project.len() > self.facts[0].len()
    }

    /// What `side` means by `address`. An object also sees the build that it was linked against.
    #[inline]
    pub fn find(&self, side: Side, address: u32) -> Option<Found<'_>> {
        let in_image = |side: Side| {
            Some(Found {
                side,
                piece: self.images[side].piece(address)?,
            })
        };
        in_image(side).or_else(|| in_image(1 - side).filter(|_| !self.overlaps))
    }

    /// The original's address for `address`, which is in or near `found`.
    #[inline]
    pub fn common_in(&self, found: Found, address: u32) -> u32 {
        match found.piece.twin {
            _ if found.side == 0 => address,
            Some(twin) => twin.wrapping_add(address.wrapping_sub(found.piece.address)),
            None if self.overlaps
                && self.images[0]
                    .piece(address)
                    .is_some_and(|it| !it.name.is_empty()) =>
            {
                address ^ APART
            }
            None => address,
        }
    }

    pub fn common(&self, side: Side, address: u32) -> u32 {
        self.find(side, address)
            .map_or(address, |found| self.common_in(found, address))
    }

    /// The piece that has a common address, and its own address for it.
    pub fn home(&self, common: u32) -> Option<(Found<'_>, u32)> {
        let own = if self.overlaps {
            common ^ APART
        } else {
            common
        };
        let rebuilt = || {
            Some((
                Found {
                    side: 1,
                    piece: self.images[1].piece(own)?,
                },
                own,
            ))
        };
        self.images[0]
            .piece(common)
            .map(|piece| (Found { side: 0, piece }, common))
            .or_else(rebuilt)
    }

    pub fn describe(&self, side: Side, address: u32) -> String {
        self.images[self.find(side, address).map_or(side, |it| it.side)].describe(address)
    }

    pub fn describe_common(&self, common: u32) -> String {
        self.home(common).map_or_else(
            || format!("{common:#010x}"),
            |(found, own)| self.images[found.side].describe(own),
        )
    }

    /// The definition of what `address` names, which may be in the other build, and its address there.
    #[inline]
    pub fn definition(&self, side: Side, address: u32) -> Option<(Found<'_>, u32)> {
        let found = self.find(side, address)?;
        let (Some(twin), None) = (found.piece.twin, found.piece.content) else {
            return Some((found, address));
        };
        let (side, moved) = (
            1 - found.side,
            twin.wrapping_add(address - found.piece.address),
        );
        let defined = self.images[side]
            .piece(moved)
            .filter(|it| it.content.is_some() && !self.overlaps);
        Some(defined.map_or((found, address), |piece| (Found { side, piece }, moved)))
    }

    /// The code that starts at `address`.
    pub fn code(&self, side: Side, address: u32) -> Option<Found<'_>> {
        let (found, address) = self.definition(side, address)?;
        (found.piece.is_code() && found.piece.address == address).then_some(found)
    }

    pub fn decode(&self, found: Found) -> Function {
        Function::decode(&self.images[found.side], found.piece, self.cpu)
    }

    fn identity(&self, side: Side, address: u32) -> Option<u64> {
        let (found, own) = self.home(self.common(side, address))?;
        (found.piece.address == own).then(|| found.piece.identity())
    }

    /// What is known of the function that `side` has at `address`.
    pub fn summary(&self, side: Side, address: u32) -> Summary {
        let known = |identity| {
            self.facts[side]
                .get(identity)
                .or_else(|| self.facts[0].get(identity))
                .or_else(|| self.project.get(identity))
        };
        self.identity(side, address)
            .and_then(known)
            .unwrap_or_default()
    }
}

impl Image {
    /// The functions as [`Facts::solve`] takes them.
    pub fn outlines_with(
        &self,
        identity: impl Fn(u32) -> Option<u64>,
    ) -> Vec<(u64, &crate::code::Outline, Vec<Option<u64>>)> {
        let functions = self
            .pieces
            .iter()
            .filter_map(|it| Some((identity(it.address)?, self.outlines.get(&it.address)?)));
        functions
            .map(|(own, outline)| {
                (
                    own,
                    outline,
                    outline
                        .sites
                        .iter()
                        .map(|site| identity(site.callee?))
                        .collect(),
                )
            })
            .collect()
    }
}
