//! Spells values and inputs as C would.

use crate::code::Seen;
use crate::report::Value;
use crate::search::Search;
use crate::trial::{Cell, Key, STACK, slot};

/// More inputs than this are left to the file that replays them.
const MAX_VALUES: usize = 64;

fn ordinal(nth: u16) -> String {
    if nth == 0 {
        String::new()
    } else {
        format!(" (call {})", nth + 1)
    }
}

fn integer(value: i64, size: u32) -> String {
    match value {
        -4096..=4096 => value.to_string(),
        _ => format!("{:#x}", value as u64 & u64::MAX >> (64 - 8 * size)),
    }
}

impl Search<'_> {
    /// `own` is the cell that has the value, if it is an input.
    pub(super) fn spell(
        &self,
        side: usize,
        value: i64,
        size: u32,
        seen: Seen,
        own: Option<usize>,
    ) -> String {
        let (pair, source, address) = (self.trial.pair, &self.trial.source, value as u32);
        if let Some(owner) = source.owner(address).filter(|it| {
            Some(*it) != own
                && size == 4
                && source
                    .seen(&source.input.cells[*it])
                    .contains(Seen::POINTER)
        }) {
            let mut name = source.names.of(owner).map_or("", |it| &it.typed).to_owned();
            name += &Self::moment(&source.input.cells[owner]);
            return match address.wrapping_sub(source.input.cells[owner].value as u32) as i32 {
                0 => name,
                offset => format!(
                    "{name} {} {:#x}",
                    if offset < 0 { '-' } else { '+' },
                    offset.unsigned_abs()
                ),
            };
        }
        let found = pair
            .definition(side, address)
            .filter(|_| size == 4 && (seen.intersects(Seen::POINTER | Seen::COMPARED)));
        match (found, size) {
            (Some(found), _) if found.0.piece.is_constant && !found.0.piece.is_code() => {
                match crate::build::Likeness::of_values(pair).text(found) {
                    Some([text @ .., _]) if found.0.piece.is_literal() || text.len() > 2 => {
                        format!(
                            "{:?}",
                            String::from_utf8_lossy(&text[..text.len().min(200)])
                        )
                    }
                    _ => format!("&{}, a constant", pair.describe(side, address)),
                }
            }
            (Some(found), _) if !found.0.piece.name.is_empty() => {
                format!("&{}", pair.describe(side, address))
            }
            (_, 4) if STACK.contains(&address) => "the address of a local".into(),
            (_, 4) if seen.contains(Seen::FLOAT) => {
                format!("{:?} ({address:#010x})", f32::from_bits(address))
            }
            (_, 8) if seen.contains(Seen::DOUBLE) || value.unsigned_abs() >> 56 != 0 => {
                format!("{:?} ({value:#018x})", f64::from_bits(value as u64))
            }
            _ => integer(value, size),
        }
    }

    pub(super) fn values(&self) -> Vec<Value> {
        let source = &self.trial.source;
        let cells = &source.input.cells;
        let mut values = vec![];
        let mut read: Vec<_> = cells
            .iter()
            .enumerate()
            .filter(|it| it.1.read != 0 && !source.is_as_in_ram(it.1))
            .collect();
        // Arguments come first, and then what is not 0.
        read.sort_by_key(|(_, it)| (!matches!(it.key, Key::Register { .. }), it.value == 0));
        for (index, cell) in read {
            let is_own_object =
                slot(cell.value).is_some() && source.owner(cell.value as u32) == Some(index);
            let is_used_object = is_own_object && source.seen(cell).contains(Seen::POINTER);
            let is_wide = source.is_wide(cell);
            let size = if is_wide {
                8
            } else if cell.key.register().is_some() {
                4
            } else {
                u32::from(cell.size).min(4)
            };
            for byte in (0..4)
                .step_by(size as usize)
                .filter(|it| cell.read >> it & 1 == 1 && !is_used_object)
            {
                let shift = if self.trial.pair.images[0].is_big_endian && size < 4 {
                    4 - size - byte
                } else {
                    byte
                };
                let number = crate::trial::Origin::new(index, shift, size).get(cells);
                let owner = match cell.key {
                    Key::Memory { address, .. } => source.owner(address),
                    _ => None,
                };
                let name = source.names.name(cell.key, byte, size, owner, cells).typed;
                let is_plain = number == 0
                    && !cell.seen.contains(Seen::COMPARED)
                    && cell.key.register().is_none();
                let value = self.spell(0, number, size, source.seen(cell), Some(index));
                values.push((
                    is_plain && self.trial.pair.ram.is_none(),
                    Value {
                        name: name + &Self::moment(cell),
                        value,
                        is_returned: matches!(cell.key, Key::Result { .. }),
                    },
                ));
            }
        }
        let is_long = values.len() > 6;
        let listed = values.into_iter().filter(|(is_plain, it)| {
            !(is_long && (*is_plain || it.value == "0" && cells.len() > 16))
        });
        listed.map(|it| it.1).take(MAX_VALUES).collect()
    }

    fn moment(cell: &Cell) -> String {
        match cell.key {
            Key::Memory {
                epoch: epoch @ 1.., ..
            } => format!(" after call {epoch}"),
            Key::Result { nth, .. } | Key::Filled { nth, .. } => ordinal(nth),
            Key::Hardware { nth: nth @ 1.., .. } => format!(" (read {})", nth + 1),
            _ => String::new(),
        }
    }

    /// What else the difference needs.
    pub(super) fn conditions(&self) -> Vec<String> {
        let modes = self.trial.source.input.modes;
        let rest = if self.trial.pair.ram.is_some() {
            "other inputs are as in the RAM dump, or 0"
        } else {
            "other inputs are 0, or point to objects of their own"
        };
        let all = [
            (true, rest.into()),
            (modes.volatile, "callees change memory".into()),
            (
                !self.trial.reaches.is_empty(),
                "a callee changes the fields of a local that it gets".into(),
            ),
            (
                modes.pristine,
                "variables have the first values that their files give them".into(),
            ),
            (
                modes.junk != 0,
                format!("unset locals hold bytes of {:#04x}", modes.junk),
            ),
        ];
        all.into_iter().filter(|it| it.0).map(|it| it.1).collect()
    }
}
