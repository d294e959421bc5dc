//! Runs the library's memory and string routines, on the trial's own memory.

use super::Bytes;
use super::routines::Value;
use crate::code::{Seen, Stored};
use crate::trial::comparisons::Scale;
use crate::trial::run::{Hit, Trial};
use crate::trial::tag::{Is, Tag};
use crate::trial::trace::End;

impl Trial<'_> {
    /// `length` is what decides how far the routine goes.
    fn at(
        &mut self,
        (start, mut tag): Value,
        offset: u32,
        length: Tag,
        limit: u64,
    ) -> Result<crate::trial::access::Spot, End> {
        self.trace.steps += 1;
        if length.is_tainted() && offset > 0 {
            self.last_compared = length.origins[0];
        }
        if self.trace.steps > limit {
            return Err(End::Endless(self.last_compared));
        }
        tag.is -= Is::BASE;
        if tag.anchor != 0 && offset > 0 {
            tag = tag.plus(&Tag {
                anchor: 0,
                ..length
            });
        }
        let spot = self.locate((start as u32).wrapping_add(offset), tag)?;
        if self.is_watchful {
            self.note_access(spot, tag, None);
        }
        Ok(spot)
    }

    fn byte_at(
        &mut self,
        pointer: Value,
        offset: u32,
        length: Tag,
        limit: u64,
    ) -> Result<(u8, Tag), End> {
        let spot = self.at(pointer, offset, length, limit)?;
        let (bytes, tag) = self.read(spot, 1, Seen::empty());
        Ok((bytes[0], tag))
    }

    /// The bytes of a string, without its end, and a tag for its length.
    fn text_at(
        &mut self,
        pointer: Value,
        most: u32,
        limit: u64,
    ) -> Result<(Vec<(u8, Tag)>, Tag), End> {
        // Junk has to end, or a string that lacks its own end would only ever leave its array.
        const MAX_JUNK: usize = 3;
        let (mut text, mut length, mut junk) = (vec![], Tag::default(), 0);
        while (text.len() as u32) < most {
            let (byte, tag) = self.byte_at(pointer, text.len() as u32, length, limit)?;
            self.compare(Scale::Signed, [byte.into(), 0], [tag, Tag::default()], true);
            let address = (pointer.0 as u32).wrapping_add(text.len() as u32);
            junk += usize::from(self.is_junk(address));
            if byte == 0 || junk > MAX_JUNK {
                return Ok((text, length.with(&tag)));
            }
            length = tag.with(&length);
            text.push((byte, tag));
        }
        Ok((text, length))
    }

    fn put(
        &mut self,
        pointer: Value,
        bytes: impl Iterator<Item = (u8, Tag)>,
        length: Tag,
        limit: u64,
    ) -> Result<(), End> {
        let mut bytes = bytes.peekable();
        let mut offset = 0;
        // Whole words keep the tags of pointers, and take a quarter of the time.
        while let Some(&(_, tag)) = bytes.peek() {
            let room = 4 - (pointer.0 as u32).wrapping_add(offset) % 4;
            let (mut word, mut count) = ([0; 4], 0);
            for (byte, _) in bytes.by_ref().take(room as usize) {
                (word[count], count) = (byte, count + 1);
            }
            self.at(pointer, offset + count as u32 - 1, length, limit)?;
            let spot = self.at(pointer, offset, length, limit)?;
            self.write(spot, &word[..count], tag, Stored::Data, false);
            offset += count as u32;
        }
        Ok(())
    }

    /// Notes the bytes that would make an input the same as a constant. One at a time, the search
    /// would see no progress.
    fn wish(&mut self, pointers: [Value; 2], offsets: std::ops::Range<u32>, is_text: bool) {
        const MAX_LENGTH: usize = 64;
        let fixed = |it: &Value| {
            self.pair
                .definition(self.side, it.0 as u32)
                .filter(|it| it.0.piece.is_constant)
        };
        let Some((index, (found, start))) = pointers
            .iter()
            .enumerate()
            .find_map(|(index, it)| Some((index, fixed(it)?)))
        else {
            return;
        };
        let (image, stray, mut wish) = (&self.pair.images[found.side], self.trace.stray, vec![]);
        for offset in offsets.take(MAX_LENGTH) {
            let wanted = image.byte(start.wrapping_add(offset));
            match self.byte_at(pointers[1 - index], offset, Tag::default(), u64::MAX) {
                Ok((_, tag)) if tag.is.contains(Is::DIRECT) && tag.origins[0].bits() == 8 => {
                    wish.push((tag.origins[0], wanted))
                }
                _ => break,
            }
            if is_text && wanted == 0 {
                break;
            }
        }
        self.trace.stray = stray;
        self.wishes
            .extend((self.wishes.len() < MAX_LENGTH && !wish.is_empty()).then_some(wish));
    }

    pub(super) fn run_bytes(
        &mut self,
        kind: Bytes,
        [a, b, c]: [Value; 3],
        limit: u64,
    ) -> Result<Value, End> {
        let (count, zero) = (c.0 as u32, (0, Tag::default()));
        if let Bytes::Copy | Bytes::CopyFrom | Bytes::Fill | Bytes::Compare = kind {
            self.hits[self.number] |= if c.1.is_tainted() {
                // A copy of nothing shows nothing, so it is told apart as a branch is.
                Hit::TAINTED | if count > 0 { Hit::TAKEN } else { Hit::empty() }
            } else {
                Hit::empty()
            };
            self.show(c.1, Seen::SMALL);
        }
        match kind {
            Bytes::CopyFrom => return self.run_bytes(Bytes::Copy, [b, a, c], limit),
            Bytes::Clear => return self.run_bytes(Bytes::Fill, [a, Value::default(), b], limit),
            Bytes::Copy => {
                let mut bytes = vec![];
                while let offset = bytes.len() as u32
                    && offset < count
                {
                    let size = if (b.0 as u32).wrapping_add(offset).is_multiple_of(4)
                        && count - offset >= 4
                    {
                        4
                    } else {
                        1
                    };
                    let spot = self.at(b, offset, c.1, limit)?;
                    let (word, tag) = self.read(spot, size, Seen::empty());
                    bytes.extend(word[..size.into()].iter().map(|it| (*it, tag)));
                }
                self.put(a, bytes.into_iter(), c.1, limit)?;
            }
            Bytes::Fill => self.put(
                a,
                std::iter::repeat_n((b.0 as u8, b.1.with(&b.1)), count as usize),
                c.1,
                limit,
            )?,
            Bytes::Length => {
                let (text, length) = self.text_at(a, u32::MAX, limit)?;
                return Ok((text.len() as u64, length));
            }
            Bytes::CopyText { is_bounded } => {
                let (text, length) =
                    self.text_at(b, if is_bounded { count } else { u32::MAX }, limit)?;
                let (total, length) = if is_bounded {
                    (count as usize, c.1)
                } else {
                    (text.len() + 1, length)
                };
                self.put(
                    a,
                    text.into_iter().chain(std::iter::repeat(zero)).take(total),
                    length,
                    limit,
                )?;
            }
            Bytes::CopyToEnd => {
                let (text, length) = self.text_at(b, u32::MAX, limit)?;
                let end = (a.0.wrapping_add(text.len() as u64), a.1.plus(&length));
                self.put(a, text.into_iter().chain([zero]), length, limit)?;
                return Ok(end);
            }
            Bytes::Append => {
                let ((start, before), (text, length)) = (
                    self.text_at(a, u32::MAX, limit)?,
                    self.text_at(b, u32::MAX, limit)?,
                );
                self.put(
                    (a.0 + start.len() as u64, a.1),
                    text.into_iter().chain([zero]),
                    length.with(&before),
                    limit,
                )?;
            }
            Bytes::Compare | Bytes::CompareText { .. } => {
                let most = if kind == (Bytes::CompareText { is_bounded: false }) {
                    u32::MAX
                } else {
                    count
                };
                for offset in 0..most {
                    let (left, right) = (
                        self.byte_at(a, offset, c.1, limit)?,
                        self.byte_at(b, offset, c.1, limit)?,
                    );
                    self.compare(
                        Scale::Signed,
                        [left.0.into(), right.0.into()],
                        [left.1, right.1],
                        true,
                    );
                    if left.0 != right.0 || left.0 == 0 && kind != Bytes::Compare {
                        if left.0 != right.0 {
                            self.wish([a, b], offset..most, kind != Bytes::Compare);
                        }
                        let gap = i64::from(left.0) - i64::from(right.0);
                        return Ok((
                            gap as u64,
                            Tag {
                                is: Is::TRUTH,
                                ..left.1.with(&right.1)
                            },
                        ));
                    }
                }
                return Ok(Value::default());
            }
            Bytes::Find => {
                let (text, length) = self.text_at(a, u32::MAX, limit)?;
                for (offset, (byte, tag)) in text.into_iter().chain([zero]).enumerate() {
                    self.compare(Scale::Signed, [byte.into(), b.0 & 0xff], [tag, b.1], true);
                    if byte == b.0 as u8 {
                        return Ok((
                            a.0 + offset as u64,
                            Tag {
                                is: Is::TRUTH,
                                anchor: a.1.anchor,
                                ..length
                            },
                        ));
                    }
                }
                return Ok((
                    0,
                    Tag {
                        is: Is::TRUTH,
                        ..length
                    },
                ));
            }
        }
        Ok(a)
    }
}
