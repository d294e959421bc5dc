//! Carries loads and stores between the machine and the memory of a run.

use super::access::Spot;
use super::input::Origin;
use super::run::Trial;
use super::stack::STACK;
use super::tag::{Is, Tag};
use super::trace::End;
use crate::code::Bus;
use crate::code::{Op, Reg, Seen};

impl Trial<'_> {
    /// Readies the bus for a load, and gives the tag of what it will read.
    #[inline]
    pub(super) fn before_load(&mut self, op: &Op) -> Result<Tag, End> {
        let (address, spot) = self.locate_op(op)?;
        let start = address & !(u32::from(op.size) - 1);
        let hint = if op.results[0].is_general() || op.uses_bank {
            Seen::empty()
        } else if op.size == 8 {
            Seen::DOUBLE
        } else {
            Seen::FLOAT
        };
        let (bytes, mut tag) = self.read(spot.moved(start.wrapping_sub(address)), op.size, hint);
        let bus = self.bus();
        (bus.address, bus.length, bus.bytes) = (start, op.size.into(), bytes);
        let pointer = self.tags[op.rs().index()];
        if let Spot::Memory {
            file: Some(file), ..
        } = spot
            && pointer.is_tainted()
        {
            self.look_up(file, op.size, pointer);
        }
        if !tag.is_tainted() {
            // What a table gives depends on its index.
            tag.origins = self.tags[op.rs().index()]
                .origins
                .map(|it| if spot.is_constant() { it } else { Origin::NONE });
        }
        // What the GOT gives is an address in the object that is named.
        if op.anchor != 0 && spot.is_constant() && op.is_got_load {
            tag.anchor = op.anchor;
        }
        Ok(if op.is_unaligned() {
            tag.with(&tag)
        } else {
            tag
        })
    }

    #[inline]
    pub(super) fn store(&mut self, op: &Op) -> Result<(), End> {
        let (address, spot) = self.locate_op(op)?;
        self.execute(op, op.word)?;
        let Bus {
            address: start,
            length,
            bytes,
            ..
        } = *self.bus();
        let tag = self.tags[op.sources[0].index()];
        if op.size == 8 && !STACK.contains(&address) && !tag.is.contains(Is::PAIR) {
            self.show(tag, Seen::WIDE);
        }
        let through_sp = op.rs() == Reg::SP;
        self.write(
            spot.moved(start.wrapping_sub(address)),
            &bytes[..length],
            tag,
            op.stored,
            through_sp,
        );
        Ok(())
    }
}
