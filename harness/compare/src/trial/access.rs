//! Decides what an address means, and whether C would allow its use.
//!
//! Past the end of an array lies whatever the linker or compiler put there, which differs by
//! build. So an access is judged against the object that its pointer was derived from.

use super::input::{HEAP, Origin, SLOT};
use super::run::{Hit, Trial};
use super::stack::STACK;
use super::tag::{Is, Tag};
use super::trace::End;
use crate::build::{Found, Side};
use crate::code::{Op, Reg, Seen};

/// No program has anything below this address.
const NULL_PAGE: u32 = 0x1000;
/// How far a variable of unknown size is taken to reach.
const REACH: u32 = 1 << 16;
/// `table[i - 1]` starts this far before its table, at most.
const BIAS: u32 = 32;

#[derive(Clone, Copy)]
pub(super) enum Spot {
    Stack(u32),
    Hardware(u32),
    Memory {
        common: u32,
        /// The build and address of the bytes that it starts with, if it is no input.
        file: Option<(Side, u32)>,
    },
}

impl Spot {
    #[inline]
    pub fn moved(self, by: u32) -> Self {
        match self {
            Self::Stack(address) => Self::Stack(address.wrapping_add(by)),
            Self::Hardware(address) => Self::Hardware(address.wrapping_add(by)),
            Self::Memory { common, file } => Self::Memory {
                common: common.wrapping_add(by),
                file: file.map(|(side, at)| (side, at.wrapping_add(by))),
            },
        }
    }

    pub fn is_constant(self) -> bool {
        matches!(self, Self::Memory { file: Some(_), .. })
    }
}

impl Trial<'_> {
    #[inline]
    pub(super) fn locate_op(&mut self, op: &Op) -> Result<(u32, Spot), End> {
        let (address, spot, tag) = self.resolve(op)?;
        if self.is_watchful {
            self.note_access(spot, tag, Some(op));
        }
        Ok((address, spot))
    }

    #[inline]
    fn resolve(&mut self, op: &Op) -> Result<(u32, Spot, Tag), End> {
        let (base, mut tag) = (self.get(op.rs()) as u32, self.tags[op.rs().index()]);
        let mut address = base.wrapping_add(op.immediate());
        if op.is_indexed() {
            (address, tag) = (
                base.wrapping_add(self.get(op.rt()) as u32),
                tag.plus(&self.tags[op.rt().index()]),
            );
        }
        // The R5900 ignores the low bits of a quadword's address.
        if op.size == 16 {
            address &= !15;
        }
        let is_aligned = address & (u32::from(op.size) - 1) == 0 || op.is_unaligned();
        if tag.is == Is::BASE && STACK.contains(&address) && is_aligned {
            return Ok((address, Spot::Stack(address), tag));
        }
        if op.anchor != 0 {
            tag.anchor = if op.rs() == Reg::GP || op.is_got_load {
                address
            } else {
                op.anchor
            };
        } else if STACK.contains(&tag.anchor) && tag.is.contains(Is::INDEXED) && !op.is_indexed() {
            tag.anchor = tag.anchor.wrapping_add(op.immediate());
        }
        let spot = self.locate(address, tag)?;
        if is_aligned {
            Ok((address, spot, tag))
        } else {
            Err(End::Misaligned(tag.origins[0]))
        }
    }

    /// The input to blame for a pointer that leads nowhere. `None` if it is as sound as it can be.
    pub(super) fn blame(&mut self, address: u32, tag: Tag) -> Option<End> {
        let cells = &mut self.source.input.cells;
        let candidates = tag.origins.into_iter().filter(|it| it.bits() >= 32);
        if candidates
            .clone()
            .any(|it| HEAP.contains(&(it.get(cells) as u32)))
        {
            return (address < NULL_PAGE).then_some(End::Null(Origin::NONE));
        }
        // Of two terms, one whose range has been checked is the offset.
        let is_checked = |it: &Origin| {
            it.cell()
                .is_some_and(|cell| cells[cell].seen.intersects(Seen::COMPARED | Seen::SMALL))
        };
        let terms = candidates.take(if tag.is.contains(Is::SUM) { 2 } else { 1 });
        let Some(origin) = terms.min_by_key(is_checked) else {
            return (address < NULL_PAGE || tag.is_tainted()).then_some(End::Null(Origin::NONE));
        };
        let is_null = origin.get(cells) == 0 && tag.is.contains(Is::LINEAR);
        origin
            .cell()
            .into_iter()
            .for_each(|cell| cells[cell].seen |= Seen::POINTER);
        Some(if is_null {
            End::Null(origin)
        } else {
            End::Wild(origin)
        })
    }

    #[inline]
    pub(super) fn locate(&mut self, address: u32, tag: Tag) -> Result<Spot, End> {
        let (anchor, index) = (tag.anchor, tag.origins[0]);
        let plain = Spot::Memory {
            common: address,
            file: None,
        };
        if HEAP.contains(&anchor) {
            if tag.is.contains(Is::LINEAR)
                && let Some(cell) = index.cell()
            {
                self.source.input.cells[cell].seen |= Seen::POINTER;
            }
            return if address.abs_diff(anchor) < SLOT / 2 {
                Ok(plain)
            } else {
                Err(End::Far(if tag.is.contains(Is::INDEXED) {
                    index
                } else {
                    self.last_compared
                }))
            };
        }
        if STACK.contains(&anchor) {
            return self.locate_local(address, tag);
        }
        if let Some(found) = self
            .pair
            .find(self.side, anchor)
            .or_else(|| self.pair.find(self.side, anchor.wrapping_sub(1)))
        {
            return self.locate_global(address, tag, found);
        }
        let is_in_ram = self.pair.ram.as_ref().is_some_and(|ram| {
            (NULL_PAGE as usize * 16..ram.len()).contains(&self.pair.cpu.ram_offset(address))
        });
        let is_sound = HEAP.contains(&address) || STACK.contains(&address) || is_in_ram;
        if anchor == 0
            && !is_sound
            && let Some(end) = self.blame(address, tag)
        {
            return Err(end);
        }
        if anchor != 0 && address.abs_diff(anchor) > REACH << 4 {
            return Err(End::Far(index));
        }
        Ok(match self.pair.find(self.side, address) {
            Some(found) => self.spot(found, address),
            None if STACK.contains(&address) => Spot::Stack(address),
            None if self.pair.cpu.is_hardware(address) && (anchor != 0 || !tag.is_tainted()) => {
                Spot::Hardware(address)
            }
            None => plain,
        })
    }

    pub(super) fn stray(&mut self, index: Origin) {
        self.hit(self.number, Hit::STRAYED);
        if self.trace.stray.is_none() && !self.lenient.contains(&self.number) {
            self.trace.stray = Some((
                self.trace.events.len(),
                if index == Origin::NONE {
                    self.last_compared
                } else {
                    index
                },
            ));
        }
    }

    fn locate_global(&mut self, address: u32, tag: Tag, found: Found) -> Result<Spot, End> {
        let (piece, anchor, is_indexed) = (found.piece, tag.anchor, tag.is.contains(Is::INDEXED));
        let index = if is_indexed {
            tag.origins[0]
        } else {
            Origin::NONE
        };
        let twin = piece
            .twin
            .and_then(|it| self.pair.images[1 - found.side].piece(it))
            .filter(|it| it.is_sized);
        let is_sized = piece.is_sized && !piece.is_nameless();
        let size = twin.map_or(piece.size, |twin| {
            if is_sized {
                piece.size.max(twin.size)
            } else {
                twin.size
            }
        });
        self.trace.is_vague |= is_indexed && piece.is_constant && !is_sized && twin.is_none();
        if address.wrapping_sub(piece.address) < size {
            return Ok(self.spot(found, address));
        }
        let landed = self.pair.find(self.side, address);
        if let Some(landed) = landed {
            let range = landed.piece.range();
            let is_biased = anchor != piece.address && range.start.wrapping_sub(anchor) <= BIAS;
            let is_shared_text =
                piece.is_literal() && piece.is_constant && !is_indexed && landed.piece.is_literal();
            if is_biased || is_shared_text || range.end == anchor && !is_indexed {
                return Ok(self.spot(landed, address));
            }
        }
        // A disassembler cuts an array wherever code points into it.
        let is_open = found.side == 0
            && !is_sized
            && twin.is_none()
            && !piece.is_constant
            && piece.content.is_some();
        if is_open && address.wrapping_sub(piece.address) < REACH {
            return Ok(self.spot(found, address));
        }
        self.stray(index);
        match landed {
            Some(landed) if piece.is_constant || self.lenient.contains(&self.number) => {
                Ok(self.spot(landed, address))
            }
            _ if address.abs_diff(anchor) < REACH => Ok(self.spot(found, address)),
            _ => Err(End::Far(if is_indexed {
                index
            } else {
                self.last_compared
            })),
        }
    }

    /// `address`, taken as part of `found`.
    #[inline]
    fn spot(&self, found: Found, address: u32) -> Spot {
        let (pair, piece) = (self.pair, found.piece);
        let offset = address.wrapping_sub(piece.address);
        let twin = || {
            piece
                .twin
                .and_then(|at| Some((1 - found.side, pair.images[1 - found.side].piece(at)?, at)))
        };
        let own = Some((found.side, piece, piece.address)).filter(|_| piece.content.is_some());
        let file = if piece.is_constant {
            own
        } else if piece.content.is_none()
            && let Some(twin) = twin().filter(|it| it.1.is_constant)
        {
            Some(twin)
        } else if self.source.input.modes.pristine && self.memory.epoch == 0 && piece.twin.is_some()
        {
            // Each side starts with its own file's values, if it has any.
            let both = [own, twin().filter(|it| it.1.content.is_some())];
            let has_values = both
                .iter()
                .flatten()
                .any(|it| it.1.content == Some(shakedown_program::object::Content::Data));
            both.into_iter()
                .flatten()
                .min_by_key(|it| it.0 != self.side)
                .filter(|_| has_values)
        } else {
            None
        };
        Spot::Memory {
            common: pair.common_in(found, address),
            file: file.map(|(side, _, start)| (side, start.wrapping_add(offset))),
        }
    }

    /// An input word as `side` sees it, and its anchor. One that points to something that the code
    /// names gets that side's address for it.
    #[inline]
    pub fn translate(&self, side: Side, value: u32) -> (u32, u32) {
        if HEAP.contains(&value) {
            return (value, value);
        }
        let Some(piece) = self.pair.images[0].piece(value) else {
            return (value, 0);
        };
        let is_named = self.named.contains(&piece.address)
            || self.pair.ram.is_some() && !piece.name.is_empty();
        match piece.twin {
            _ if !is_named => (value, 0),
            Some(twin) if side == 1 && !piece.is_shared => {
                (twin.wrapping_add(value - piece.address), twin)
            }
            _ => (value, piece.address),
        }
    }

    /// Whether a cell holds the address of something that the code names.
    pub fn is_address(&self, cell: &super::Cell) -> bool {
        self.translate(0, cell.value as u32).1 != 0
    }

    /// A cell's low word on the running side, and the tag for `origin` of it.
    #[inline]
    pub(super) fn input_value(&self, cell: usize, origin: Origin) -> (u32, Tag) {
        let cell = &self.source.input.cells[cell];
        let may_point = origin.bits() == 32 && !self.source.seen(cell).contains(Seen::FLOAT);
        // Bytes that happen to spell an address are the same bytes in both builds.
        let side = if cell.size < 4 { 0 } else { self.side };
        let (value, anchor) = self.translate(side, cell.value as u32);
        (
            value,
            Tag::input(origin, if may_point { anchor } else { 0 }),
        )
    }
}
