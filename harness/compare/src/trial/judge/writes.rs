//! Compares what the two sides wrote between two calls.

use super::{Difference, Doubt, ENOUGH, Judge, Shown, What};
use crate::trial::input::Key;
use crate::trial::run::Trial;
use crate::trial::trace::Write;

impl Judge<'_> {
    pub(super) fn writes(&mut self, trial: &Trial, writes: [&[Write]; 2], base: Difference) {
        let is_alike = |(a, b): (&Write, &Write)| {
            (a.address, a.mask, a.bytes) == (b.address, b.mask, b.bytes)
                && !(a.anchor != 0 && self.pair.overlaps)
        };
        if writes[0].len() == writes[1].len() && writes[0].iter().zip(writes[1]).all(is_alike) {
            return;
        }
        let mut all: Vec<_> = (0..2)
            .flat_map(|side| {
                writes[side]
                    .iter()
                    .enumerate()
                    .map(move |(order, it)| (side, order, it))
            })
            .collect();
        all.sort_unstable_by_key(|(side, _, it)| (it.address, *side));
        let mut found = vec![];
        for group in all.chunk_by(|a, b| a.2.address == b.2.address) {
            let both = [0, 1].map(|side| group.iter().find(|it| it.0 == side).map(|it| it.2));
            found.extend(self.write(trial, both, base).map(|it| (group[0].1, it)));
        }
        found.sort_by_key(|it| it.0);
        self.found
            .extend(found.into_iter().map(|it| it.1).take(ENOUGH));
    }

    /// A byte that only one side writes is the same if it gets the value that it had.
    fn write(
        &mut self,
        trial: &Trial,
        both: [Option<&Write>; 2],
        base: Difference,
    ) -> Option<Difference> {
        let (image, any) = (&self.pair.images[0], both[0].or(both[1])?);
        let has = |side: usize, byte: usize| both[side].is_some_and(|it| it.mask >> byte & 1 == 1);
        let input = trial.source.get(Key::Memory {
            address: any.address,
            epoch: any.epoch,
        });
        let is_kept = |side: usize, byte: usize| {
            let first = || {
                input.map(|it| image.bytes_of(trial.translate(self.sides[side], it as u32).0)[byte])
            };
            both[side].is_some_and(|it| {
                Some(it.bytes[byte])
                    == if it.known >> byte & 1 == 1 {
                        Some(it.before[byte])
                    } else {
                        first()
                    }
            })
        };
        let differs = |byte: &usize| match (both, has(0, *byte), has(1, *byte)) {
            ([Some(a), Some(b)], true, true) => {
                a.bytes[*byte] != b.bytes[*byte] || a.anchor != 0 && a.mask & b.mask == 15
            }
            (_, true, _) => !is_kept(0, *byte),
            // Padding beside a field that both write.
            ([Some(_), Some(b)], _, true)
                if b.bytes[*byte] == trial.source.input.modes.junk && self.sides[1] == 1 =>
            {
                false
            }
            (_, _, true) => !is_kept(1, *byte),
            _ => false,
        };
        let byte = (0..4).find(differs)?;
        if let [Some(a), Some(b)] = both
            && a.mask & b.mask == 15
            && self.is_same_value(
                [a, b].map(|it| image.number(it.bytes)),
                [a.anchor, b.anchor],
            )
        {
            return None;
        }
        let size = (0..2)
            .filter(|side| has(*side, byte))
            .filter_map(|side| Some(both[side]?.size))
            .min()?;
        let size = if size == 3 { 1 } else { usize::from(size) };
        let start = byte / size * size;
        let shown = [0, 1].map(|side| match both[side].filter(|_| has(side, byte)) {
            Some(it) => {
                let shift = 8 * if image.is_big_endian {
                    4 - start - size
                } else {
                    start
                };
                Shown::number(
                    (image.number(it.bytes) >> shift).into(),
                    size as u8,
                    it.anchor != 0,
                )
            }
            None => Shown::Nothing,
        });
        let address = any.address + start as u32;
        let home = self.pair.home(address).map(|it| it.0);
        let piece = home.map(|it| it.piece);
        if home.is_some_and(|it| self.pair.images[it.side].is_unread(it.piece)) {
            return None;
        }
        if piece.is_some_and(|it| {
            trial.source.names.rules.accepts(&it.short_name())
                || trial.source.names.rules.accepts(it.stem())
        }) {
            return None;
        }
        let register = crate::trial::bank::register_at(self.pair.cpu, address);
        if register.is_some_and(|it| trial.source.names.rules.accepts(&it.to_string())) {
            return None;
        }
        let is_private = piece.is_some_and(|it| {
            it.twin.is_none()
                && (it.scope.is_some() || it.is_literal() && !self.pair.images[0].is_linked)
        });
        let pcs = [0, 1].map(|side| {
            both[side]
                .filter(|_| has(side, byte))
                .map_or(base.pcs[side], |it| it.pcs[byte])
        });
        let doubt = (is_private && shown.contains(&Shown::Nothing)).then_some(Doubt::Unmatched);
        Some(Difference {
            what: What::Write(address, size as u8),
            shown,
            pcs,
            doubt,
            ..base
        })
    }
}
