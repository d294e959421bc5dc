//! Studies an image's functions, and cuts its pieces where they show that something starts.

use super::{Image, Piece};
use crate::code::{Class, Cpu, Function, Outline, Part};
use rayon::prelude::*;
use shakedown_program::object::{Content, Field};
use std::collections::BTreeSet;
use std::ops::Range;

impl Image {
    /// Studies each function, and cuts unnamed bytes wherever something points into them.
    pub(super) fn finish(&mut self, cpu: &Cpu) {
        self.segments.retain(|(_, bytes)| !bytes.is_empty());
        self.segments.sort_by_key(|it| it.0);
        self.pieces.sort_by_key(|it| it.address);
        let words = self
            .references
            .values()
            .filter(|it| it.field == Field::Word);
        let mut cuts: BTreeSet<_> = words.map(|it| (it.target, false)).collect();
        self.used.extend(cuts.iter().map(|it| it.0));
        // A called address is a function, which may call others in its turn.
        loop {
            let fresh = (self.pieces.par_iter())
                .filter(|it| it.is_code() && !self.outlines.contains_key(&it.address));
            let studied: Vec<_> = fresh
                .map(|piece| {
                    let function = Function::decode(self, piece, cpu);
                    let whole = function
                        .addresses
                        .iter()
                        .filter(|it| it.part != Part::Upper && function.index(it.target).is_none());
                    let targets: Vec<_> = whole
                        .map(|it| (*it, function.ops[it.index].class))
                        .collect();
                    (
                        piece.address..function.pc(function.ops.len()),
                        Outline::of(&function, &cpu.convention),
                        targets,
                    )
                })
                .collect();
            if studied.is_empty() && cuts.is_empty() {
                return;
            }
            let mut rests = vec![];
            for (
                Range {
                    start: address,
                    end,
                },
                outline,
                targets,
            ) in studied
            {
                rests.extend(self.trim(address, end));
                self.outlines.insert(address, outline);
                self.stored.extend(
                    targets
                        .iter()
                        .filter(|it| it.1 == Class::Store)
                        .map(|it| it.0.target),
                );
                self.used.extend(
                    targets
                        .iter()
                        .filter(|it| it.1 != Class::Store)
                        .map(|it| it.0.target),
                );
                cuts.extend(
                    targets
                        .iter()
                        .map(|it| (it.0.target, it.0.part == Part::Called)),
                );
                self.targets
                    .insert(address, targets.into_iter().map(|it| it.0).collect());
            }
            self.pieces.append(&mut rests);
            self.pieces.sort_by_key(|it| it.address);
            self.split(&std::mem::take(&mut cuts));
        }
    }

    /// In an executable, a function of unknown size ends with its code. Gives what follows it,
    /// which may be functions and data that have no names.
    fn trim(&mut self, start: u32, end: u32) -> Option<Piece> {
        let index = self
            .index(start)
            .filter(|_| self.is_linked && end > start)?;
        let piece = &mut self.pieces[index];
        let size = piece
            .range()
            .end
            .checked_sub(end)
            .filter(|it| *it > 0 && !piece.is_sized)?;
        piece.size = end - start;
        let content = Some(if self.is_merged {
            Content::Data
        } else {
            Content::Constant
        });
        Some(Piece {
            address: end,
            size,
            content,
            ..Piece::default()
        })
    }

    /// In an executable, a variable of unknown size reaches only as far as the other build's object
    /// knows it. What code uses beyond that may be strings and variables that have no names.
    pub(super) fn loosen(&mut self, other: &Self) {
        let reached: BTreeSet<_> = other.references.values().map(|it| it.target).collect();
        for mut piece in std::mem::take(&mut self.pieces) {
            let range = piece.range();
            if !piece.is_sized && !piece.is_code() && piece.content.is_some() {
                let twin = piece
                    .twin
                    .and_then(|it| other.piece(it))
                    .filter(|it| it.is_sized);
                let last = reached
                    .range(range.clone())
                    .next_back()
                    .map_or(range.start, |it| *it);
                let known = twin
                    .map_or(last + 1, |it| range.start.saturating_add(it.size))
                    .min(range.end)..range.end;
                let cuts: BTreeSet<_> = self
                    .used
                    .range(known.clone())
                    .chain(self.stored.range(known))
                    .copied()
                    .collect();
                for address in cuts {
                    let rest = Piece {
                        address,
                        size: range.end - address,
                        content: piece.content,
                        ..Piece::default()
                    };
                    piece.size = address - piece.address;
                    self.pieces.push(std::mem::replace(&mut piece, rest));
                }
            }
            self.pieces.push(piece);
        }
    }

    /// `cuts` are addresses, and whether each is called.
    fn split(&mut self, cuts: &BTreeSet<(u32, bool)>) {
        for mut piece in std::mem::take(&mut self.pieces) {
            let range = piece.range();
            for &(address, is_called) in cuts.range((range.start, false)..(range.end, false)) {
                let is_callable =
                    is_called && !matches!(piece.content, Some(Content::Zeros) | None);
                let is_loose =
                    !piece.is_sized && (is_callable || piece.is_literal() && !piece.is_code());
                if is_loose && address > piece.address {
                    let rest = Piece {
                        name: String::new(),
                        scope: None,
                        address,
                        size: range.end - address,
                        ..piece.clone()
                    };
                    piece.size = address - piece.address;
                    self.pieces.push(std::mem::replace(&mut piece, rest));
                }
                if is_callable && address == piece.address && self.is_linked {
                    piece.content = Some(Content::Code);
                }
            }
            self.pieces.push(piece);
        }
    }
}
