//! Compares what a callee can see behind a pointer to the stack.
//!
//! The size of a local is not known. One ends, at the latest, where the next whose address is taken
//! starts, but spilled registers may lie before that, and a struct may go on past it.

use super::{Difference, Doubt, Judge, Shown, What};
use crate::code::Stored;
use crate::trial::input::Key;
use crate::trial::run::Trial;
use crate::trial::trace::{Store, Trace, Via, View};

/// A byte of a view. `None` if nothing has written it.
fn byte<'t>(trace: &'t Trace, view: &View, offset: usize) -> Option<(u8, &'t Store)> {
    let (value, store) = *trace.viewed[view.bytes.clone()].get(offset)?;
    (store != 0).then(|| (value, &trace.stores[store as usize]))
}

/// What the code itself has stored at `offset`, if that lies just after the view.
fn byte_beyond(trace: &Trace, view: &View, offset: usize) -> Option<u8> {
    let after = &trace.viewed[view.bytes.end..][..view.beyond];
    let (value, store) = *after.get(offset.checked_sub(view.bytes.len())?)?;
    (store != 0 && trace.stores[store as usize].filled.is_none()).then_some(value)
}

/// The key of the word that a stub wrote at `offset`, and the byte's place in that word.
fn filled(store: &Store, view: &View, offset: usize) -> Option<(Key, usize)> {
    let (
        Key::Filled {
            callee, nth, via, ..
        },
        base,
    ) = store.filled?
    else {
        return None;
    };
    let distance = view.address + offset as u32 - base;
    Some((
        Key::Filled {
            callee,
            nth,
            via,
            offset: distance as u16 & !3,
        },
        distance as usize % 4,
    ))
}

fn is_inner(filled: Option<(Key, usize)>) -> bool {
    matches!(
        filled,
        Some((Key::Filled { offset: 1.., .. }, _) | (_, 1..))
    )
}

/// Whether the stub got there through a pointer that it found in another local.
fn is_indirect(filled: Option<(Key, usize)>) -> bool {
    matches!(
        filled,
        Some((
            Key::Filled {
                via: Via::Inner(..),
                ..
            },
            _
        ))
    )
}

impl Judge<'_> {
    /// `views[1]` is `None` if the rebuilt code shows nothing there.
    pub(super) fn views(
        &mut self,
        trial: &Trial,
        traces: [&Trace; 2],
        first: &View,
        second: Option<&View>,
        base: Difference,
    ) {
        let nothing = View {
            bytes: 0..0,
            first: 0,
            beyond: 0,
            ..first.clone()
        };
        let views = [first, second.unwrap_or(&nothing)];
        let image = &trial.pair.images[0];
        let value = |side: usize, offset: usize| {
            let (value, store) = byte(traces[side], views[side], offset)?;
            match filled(store, views[side], offset) {
                Some((key, byte)) => Some(
                    image.bytes_of(
                        trial
                            .translate(self.sides[side], trial.source.get(key)? as u32)
                            .0,
                    )[byte],
                ),
                None => Some(value),
            }
        };
        let mut is_unbroken = true;
        let mut found = vec![];
        for offset in 0..first.bytes.len() {
            let [a, b] = [0, 1].map(|side| byte(traces[side], views[side], offset).map(|it| it.1));
            let Some(a) = a else {
                is_unbroken &= offset % 8 != 0;
                continue;
            };
            let keys = [
                filled(a, first, offset),
                b.and_then(|it| filled(it, views[1], offset)),
            ];
            is_unbroken &= keys[0].is_none();
            let is_same = match keys {
                // Only the first byte says which stub's object this is. The rest may be padding.
                [Some((Key::Filled { offset: 1.., .. }, _)), _] => true,
                [Some(_), _] if offset > 0 => true,
                [Some(a), Some(b)] => a == b,
                _ => {
                    value(0, offset).is_some()
                        && value(0, offset) == value(1, offset)
                        && !(a.anchor != 0 && trial.pair.overlaps)
                }
            };
            // A wide slot is written whole by one compiler, and in part by another.
            let is_spare = first.via == Via::Arguments
                && b.is_none()
                && (0..8).any(|it| value(1, offset & !7 | it).is_some())
                && trial.pair.cpu.convention.slot_size == 8;
            // An optimiser gives the place of a local that is done with to the next.
            let is_old = b.is_none() && a.shown_at < base.event;
            // A local may follow the arguments. If it is one more of them, the callee still finds the same.
            let is_there = byte_beyond(traces[1], views[1], offset)
                .is_some_and(|it| Some(it) == value(0, offset))
                && !(a.anchor != 0 && trial.pair.overlaps);
            if is_same || is_spare || is_old || is_there {
                continue;
            }
            let doubt = match (
                a.purpose,
                b.filter(|it| it.filled.is_none()).map(|it| it.purpose),
            ) {
                // What a stub wrote runs on into whatever had no value.
                _ if keys[0].is_some() && (b.is_none() || is_inner(keys[1])) => Some(Doubt::Extent),
                // A spilled pointer beside a local passes for a field of it.
                _ if offset == 0 => keys.into_iter().any(is_indirect).then_some(Doubt::Extent),
                (Stored::Data, _) | (_, Some(Stored::Data))
                    if offset < first.first && offset < views[1].first =>
                {
                    None
                }
                (Stored::Data, _)
                    if offset < first.first
                        && (is_unbroken || second.is_none())
                        && !self.is_plain =>
                {
                    None
                }
                (Stored::Reloaded, Some(Stored::Reloaded))
                    if offset < first.first.min(views[1].first) && is_unbroken =>
                {
                    Some(Doubt::Extent)
                }
                (Stored::Data, Some(Stored::Data))
                    if !a.is_used && first.first <= views[1].first =>
                {
                    Some(Doubt::Extent)
                }
                _ => {
                    is_unbroken = false;
                    continue;
                }
            };
            let start = offset & !3;
            let words = [0, 1].map(|side| {
                let bytes = [0, 1, 2, 3].map(|it| value(side, start + it));
                bytes
                    .iter()
                    .all(Option::is_some)
                    .then(|| image.number(bytes.map(Option::unwrap_or_default)))
            });
            let anchors = [a.anchor, b.map_or(0, |it| it.anchor)];
            let is_pointer = anchors != [0; 2];
            let (at, shown) = match words {
                [Some(x), Some(y)] => (
                    start,
                    [x, y].map(|it| Shown::number(it.into(), 4, is_pointer)),
                ),
                [Some(x), None] if b.is_none() => (
                    start,
                    [Shown::number(x.into(), 4, is_pointer), Shown::Nothing],
                ),
                _ => (
                    offset,
                    [0, 1].map(|side| {
                        let unread = keys[side].map_or(Shown::Nothing, |it| Shown::Input(it.0));
                        value(side, offset).map_or(unread, |it| Shown::number(it.into(), 1, false))
                    }),
                ),
            };
            let pcs = [a.pc, b.map_or(base.pcs[1], |it| it.pc)];
            found.push((
                words,
                anchors,
                Difference {
                    what: What::Behind(first.via, at as u32),
                    shown,
                    pcs,
                    doubt,
                    ..base
                },
            ));
        }
        found.dedup_by_key(|it| it.2.what);
        for (words, anchors, difference) in found {
            if !matches!(words, [Some(a), Some(b)] if self.is_same_value([a, b], anchors)) {
                self.found.push(difference);
            }
        }
    }
}
