//! Asks whether a difference may have a harmless cause.

use crate::build::Piece;
use crate::code::Seen;
use crate::search::Search;
use crate::trial::{Call, Cell, Difference, Doubt, EventKind, Input, Key, Shown, What};

impl<'a> Search<'a> {
    /// The stubs that may be all that makes the sides differ. A compiler that sees a callee may
    /// inline it, drop a call, or keep a variable in a register across one.
    pub(super) fn suspects(&self, difference: &Difference) -> Vec<u32> {
        let (pair, input) = (self.trial.pair, &self.trial.source.input);
        let call = |side: usize, event: usize| match &self.traces[side].events.get(event)?.kind {
            EventKind::Call(call) => Some((side, call)),
            _ => None,
        };
        let has_code = |(side, call): &(usize, &Call)| pair.code(*side, call.target).is_some();
        let here = [0, 1].map(|side| call(side, difference.event));
        // The argument of a lone call is best shown as it is.
        let is_repeated = |callee: u32| {
            let calls = (0..self.traces[0].events.len()).filter_map(|it| call(0, it));
            calls.filter(|it| it.1.callee == callee).count() > 1
        };
        let mut callees = here.into_iter().flatten().map(|it| it.1.callee);
        let is_argument = matches!(difference.what, What::Argument(_));
        if let Some(callee) =
            callees.find(|it| self.trial.can_rewrite(*it) && (!is_argument || is_repeated(*it)))
        {
            return vec![callee];
        }
        if difference.what == What::Course {
            // One that the other side never calls is the likelier to have been inlined.
            let is_lone = |it: &&(usize, &Call)| {
                let sites = self
                    .trial
                    .codes
                    .iter()
                    .filter(|code| code.found.side != it.0)
                    .flat_map(|code| &code.outline.sites);
                !sites
                    .filter_map(|site| site.callee)
                    .any(|callee| pair.common(1 - it.0, callee) == it.1.callee)
            };
            let all: Vec<_> = here.into_iter().flatten().filter(has_code).collect();
            let lone: Vec<_> = all.iter().filter(is_lone).map(|it| it.1.callee).collect();
            if !all.is_empty() {
                return if lone.is_empty() {
                    all.iter().map(|it| it.1.callee).collect()
                } else {
                    lone
                };
            }
        }
        let is_visible = |it: &(usize, &Call)| {
            let (caller, image) = (self.trial.codes[it.0].found, &pair.images[it.0]);
            let found = pair.code(it.0, it.1.target);
            found.is_some_and(|found| {
                found.side == it.0
                    && found.piece.object == caller.piece.object
                    && (pair.overlaps || !image.is_linked)
            })
        };
        let is_timing = match difference.what {
            What::Write(address, _) => {
                let times = self.traces[..2]
                    .iter()
                    .flat_map(|it| it.written())
                    .filter(|it| it.0 == address & !3)
                    .count();
                times
                    > if difference.shown.contains(&Shown::Nothing) {
                        1
                    } else {
                        2
                    }
            }
            _ => difference.doubt == Some(Doubt::Extent),
        };
        let has_filled = |callee: u32| {
            input.cells.iter().any(|it| {
                it.read != 0
                    && matches!(it.key, Key::Filled { callee: other, .. } if other == callee)
            })
        };
        let earlier = (0..2)
            .flat_map(|side| (0..=difference.event).filter_map(move |event| call(side, event)));
        let is_extent = |it: &(usize, &Call)| {
            difference.doubt == Some(Doubt::Extent)
                && here
                    .iter()
                    .flatten()
                    .any(|here| here.1.callee == it.1.callee)
                && has_code(it)
        };
        // A compiler may inline the first turns of a recursion.
        let is_unrolled = |it: &(usize, &Call)| {
            let outline = pair.images[it.0].outlines.get(&it.1.target);
            self.trial.partners.is_empty()
                && outline.is_some_and(|own| {
                    own.sites
                        .iter()
                        .any(|site| site.callee == Some(it.1.target))
                })
        };
        let suspects = earlier.filter(|it| {
            is_extent(it)
                || is_visible(it) && is_unrolled(it)
                || is_timing && has_code(it) && !pair.summary(0, it.1.callee).stores
                || is_visible(it) && (is_timing || input.modes.volatile || has_filled(it.1.callee))
        });
        suspects.map(|it| it.1.callee).collect()
    }

    /// What each side names that has no partner in the other, and is no constant.
    pub(super) fn unmatched(&self, side: usize) -> impl Iterator<Item = &'a Piece> {
        let pair = self.trial.pair;
        let codes = self
            .trial
            .codes
            .iter()
            .filter(move |it| it.found.side == side);
        let targets = codes.flat_map(move |it| &pair.images[side].targets[&it.function.address]);
        let is_followed = |piece: &Piece| {
            self.trial
                .codes
                .iter()
                .any(|it| std::ptr::eq(it.found.piece, piece))
        };
        let pieces = targets.filter_map(move |it| pair.images[side].piece(it.target));
        pieces.filter(move |it| {
            it.twin.is_none()
                && (it.is_code() || !it.is_constant)
                && !is_followed(it)
                && !pair.images[side].is_unread(it)
        })
    }

    /// Whether the two sides may use one thing under two names.
    pub(super) fn has_unmatched(&self) -> bool {
        let is_vague = |it: &Piece| it.is_nameless() || it.scope.is_some() && it.stem() != it.name;
        let (pair, source) = (self.trial.pair, &self.trial.source);
        let addresses = source
            .input
            .cells
            .iter()
            .filter(|it| it.read != 0)
            .filter_map(|it| match it.key {
                Key::Memory { address, .. } => Some(address),
                _ => None,
            });
        let mut guessed: Vec<_> = (addresses.chain(self.traces[0].written().map(|it| it.0)))
            .filter_map(|it| {
                Some(pair.images[0].piece(it)?.address).filter(|it| pair.guessed.contains(it))
            })
            .collect();
        guessed.sort_unstable();
        guessed.dedup();
        let has_partner = |piece: &Piece, side: usize| {
            self.unmatched(1 - side)
                .any(|it| !pair.overlaps || it.address != piece.address)
        };
        // A symbol file may lack a static function.
        let lacks_function = pair.images[0].is_linked
            && self
                .unmatched(1)
                .any(|it| it.is_code() && it.scope.is_some());
        guessed.len() > 1
            || lacks_function
            || (0..2).any(|side| {
                self.unmatched(side)
                    .any(|it| is_vague(it) && (it.content.is_none() || has_partner(it, side)))
            })
    }

    /// An input that is used as a `bool` is, and in which the difference needs more than 1.
    pub(super) fn boolean(&self) -> Option<Cell> {
        let source = &self.trial.source;
        let is_suspect = |(index, cell): &(usize, &Cell)| {
            let is_byte = cell.size == 1 && cell.key.register().is_none();
            let is_flipped =
                cell.seen.contains(Seen::FLIPPED) && (is_byte || cell.key.register().is_some());
            let mut comparisons = self
                .trial
                .compared
                .iter()
                .filter(|it| !it.is_probe && it.origins.iter().any(|it| it.cell() == Some(*index)))
                .peekable();
            let is_tested = is_byte
                && comparisons.peek().is_some()
                && comparisons.all(|it| it.operands.contains(&0) && it.operands.contains(&2));
            let is_typed = source.names.of(*index).is_some_and(|it| it.kind.is_some());
            let has_two = if is_byte {
                (cell.value as u32).to_ne_bytes().contains(&2)
            } else {
                cell.value == 2
            };
            cell.read != 0
                && has_two
                && !is_typed
                && (is_flipped || is_tested && cell.tested != [true; 2])
        };
        source
            .input
            .cells
            .iter()
            .enumerate()
            .find(is_suspect)
            .map(|it| *it.1)
    }

    /// C forbids signed overflow, and optimisers rely on that. Code cannot show whether a sum is signed.
    pub(super) fn needs_overflow(&self) -> bool {
        let source = &self.trial.source;
        let is_huge = |it: &Cell| {
            it.read != 0
                && it.size >= 4
                && !source.is_wide(it)
                && !source.seen(it).intersects(Seen::POINTER | Seen::FLOAT)
                && (it.value as i32).unsigned_abs() >= 1 << 29
        };
        source.input.cells.iter().any(is_huge)
            && self.traces[0].may_differ_by_overflow(&self.traces[1])
    }

    pub(super) fn is_order_alone(&mut self, input: &Input) -> bool {
        if std::mem::replace(&mut self.trial.sorts_operands, true) {
            return false;
        }
        let is_gone = self.difference(input.clone(), false).is_none();
        self.trial.sorts_operands = false;
        is_gone
    }
}
