//! Converts a whole value of a [`Layout`] from one byte order to the other.

use super::layout::Form;
use super::{ByteOrder, Layout, Number, Slot};
use crate::{Error, Result};

/// Slots that hold each bit of a value once: its numbers, compared or not, and its padding.
#[derive(Clone, Debug)]
pub struct Tiling(Vec<Slot>);

impl Tiling {
    /// A union whose members divide its bytes differently is refused, since no one arrangement of
    /// them would be right for all.
    pub fn new(layout: &Layout) -> Result<Self> {
        let (mut numbers, mut tiles, mut end) = (Vec::new(), Vec::new(), 0);
        add_numbers(layout, 0, None, &mut numbers);
        numbers.push((8 * u64::from(layout.size()), 0));
        numbers.sort_unstable();
        numbers.dedup();
        for (bit, width) in numbers {
            if bit < end {
                return Err(Error::invalid(format!(
                    "the guest is big-endian, and the members of a union divide byte {} \
                     differently; declare only the member that is in use",
                    bit / 8
                )));
            }
            while end < bit {
                let padding = (8 - end % 8).min(bit - end);
                tiles.push(tile(end, padding as u32));
                end += padding;
            }
            tiles.extend((width > 0).then(|| tile(bit, width)));
            end += u64::from(width);
        }
        Ok(Self(tiles))
    }

    /// Fills `target` with the value in `source`, each in its own order.
    pub fn convert(&self, source: &[u8], from: ByteOrder, target: &mut [u8], to: ByteOrder) {
        (self.0.iter()).for_each(|it| it.write(target, to, it.read(source, from)));
    }
}

fn tile(bit: u64, width: u32) -> Slot {
    let number = Number::Unsigned;
    Slot { bit, width, number }
}

/// Adds the first bit and the width of each number.
fn add_numbers(layout: &Layout, bit: u64, width: Option<u32>, numbers: &mut Vec<(u64, u32)>) {
    match &layout.form {
        Form::Number(_) if width == Some(0) => (),
        Form::Number(_) => numbers.push((bit, width.unwrap_or(8 * layout.size()))),
        Form::Array(item, count) => (0..u64::from(*count)).for_each(|index| {
            add_numbers(
                item,
                bit + index * 8 * u64::from(item.size()),
                None,
                numbers,
            )
        }),
        Form::Record(members) => (members.iter())
            .for_each(|(it, start)| add_numbers(&it.layout, bit + start, it.width, numbers)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Declaration, Packing};

    fn tiling(is_union: bool, members: &[(u32, Option<u32>)]) -> Result<Tiling> {
        let members = members.iter().map(|&(size, width)| Declaration {
            name: "_hidden".into(),
            layout: Layout::number(Number::Unsigned, size).unwrap(),
            width,
        });
        let packing = Packing {
            is_union,
            ..Packing::default()
        };
        Tiling::new(&Layout::record(members.collect(), packing)?)
    }

    #[test]
    fn bit_fields_and_padding_survive_both_ways() {
        let tiling = tiling(false, &[(1, Some(3)), (2, None)]).unwrap();
        let (host, mut guest, mut back) = ([0b0000_1101, 9, 1, 2], [0; 4], [0; 4]);
        tiling.convert(&host, ByteOrder::Little, &mut guest, ByteOrder::Big);
        tiling.convert(&guest, ByteOrder::Big, &mut back, ByteOrder::Little);
        assert_eq!((guest, back), ([0b1010_0001, 9, 2, 1], host));
    }

    #[test]
    fn a_union_must_have_one_arrangement() {
        assert!(tiling(true, &[(4, None), (4, None)]).is_ok());
        assert!(tiling(true, &[(4, None), (2, None)]).is_err());
    }
}
