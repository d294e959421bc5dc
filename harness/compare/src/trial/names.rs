//! Names inputs in the user's terms, and holds them to their types and to the user's ranges.

use rustc_hash::{FxHashMap, FxHashSet};

use super::input::{Cell, HEAP, Key, SLOT};
use crate::build::Pair;
use crate::code::{Place, Reg, Seen};
use crate::rules::{Range, Rules};
use crate::types::{Type, TypeId, Types};

/// Longer chains of pointers lose their start.
const MAX_NAME: usize = 120;

/// How to spell a value: with the names from its type, and with registers and offsets alone.
#[derive(Clone, Debug, Default)]
pub(crate) struct Name {
    pub typed: String,
    pub raw: String,
    pub kind: Option<TypeId>,
}

/// Bytes of a cell that must lie in a range.
struct Limit {
    shift: u32,
    bits: u32,
    range: Range,
}

struct Path {
    name: Name,
    seen: Seen,
    limits: Vec<Limit>,
}

pub(crate) struct Names<'a> {
    pub pair: &'a Pair<'a>,
    pub types: &'a Types,
    pub rules: &'a Rules,
    /// The names of the user's ranges that some input had.
    pub used: FxHashSet<&'a str>,
    /// The name and type of each parameter.
    parameters: Vec<(Place, &'a str, TypeId)>,
    /// Ranges for arguments that the code declares narrower than a word.
    narrow: Vec<(Reg, Range)>,
    /// Whether every input needs its name, which costs time.
    pub is_needed: bool,
    paths: Vec<Path>,
    known: FxHashMap<(Key, Option<u32>, u8), u32>,
    /// By cell, if `is_needed`.
    of_cell: Vec<u32>,
}

impl<'a> Names<'a> {
    pub(super) fn new(
        pair: &'a Pair,
        types: &'a Types,
        rules: &'a Rules,
        function: &str,
        narrow: Vec<(Reg, Range)>,
    ) -> Self {
        let parameters = types
            .function(function)
            .and_then(|it| types.places(it, &pair.cpu.convention))
            .unwrap_or_default();
        let is_needed = !types.is_empty()
            || !rules.ranges.is_empty()
            || !rules.distinct.is_empty()
            || !narrow.is_empty();
        let (used, known) = Default::default();
        Self {
            pair,
            types,
            rules,
            used,
            parameters,
            narrow,
            is_needed,
            paths: vec![],
            known,
            of_cell: vec![],
        }
    }

    pub(super) fn in_ram(&self, key: Key) -> Option<u64> {
        let (Key::Memory { address, .. }, Some(ram)) = (key, &self.pair.ram) else {
            return None;
        };
        let bytes = ram
            .get(self.pair.cpu.ram_offset(address)..)?
            .first_chunk()?;
        Some(self.pair.images[0].number(*bytes).into())
    }

    /// The name of the `size` bytes that lie `byte` bytes into `key`. `owner` points to its object.
    pub fn name(
        &self,
        key: Key,
        byte: u32,
        size: u32,
        owner: Option<usize>,
        cells: &[Cell],
    ) -> Name {
        let plain = |raw: String, kind| Name {
            typed: raw.clone(),
            raw,
            kind,
        };
        let parameter =
            |place: Place, raw: String| match self.parameters.iter().find(|it| it.0 == place) {
                Some((_, name, kind)) => Name {
                    typed: if name.is_empty() {
                        raw.clone()
                    } else {
                        (*name).into()
                    },
                    raw,
                    kind: Some(*kind),
                },
                None => plain(raw, None),
            };
        let lane = |reg: Reg, lane: u8| {
            if reg.is_vector() {
                format!("{reg}.{}", ["x", "y", "z", "w"][usize::from(lane % 4)])
            } else {
                reg.to_string()
            }
        };
        match key {
            Key::Register { reg, lane: index } => parameter(Place::Register(reg), lane(reg, index)),
            Key::Stack { offset } => parameter(
                Place::Stack(offset + byte),
                format!("sp+{:#x}", offset + byte),
            ),
            Key::Hardware { address, .. } => plain(format!("*{address:#010x}"), None),
            Key::Result {
                callee,
                reg,
                lane: index,
                ..
            } => {
                let name = self.callee(callee, cells);
                let kind = self.types.function(&name).map(|it| it.result).filter(|it| {
                    self.types
                        .result(*it, &self.pair.cpu.convention)
                        .is_some_and(|all| all.has(reg))
                });
                plain(
                    if matches!(reg, Reg::V0 | Reg::F0) {
                        format!("{name}()")
                    } else {
                        format!("{name}().{}", lane(reg, index))
                    },
                    kind,
                )
            }
            Key::Filled {
                callee,
                via,
                offset,
                ..
            } => plain(
                format!(
                    "{}().{via}->{:#x}",
                    self.callee(callee, cells),
                    u32::from(offset) + byte
                ),
                None,
            ),
            Key::Memory { address, .. } => {
                self.memory(address.wrapping_add(byte), size, owner, cells)
            }
        }
    }

    /// A function, or the input that points to it.
    pub fn callee(&self, callee: u32, cells: &[Cell]) -> String {
        let pointer = cells
            .iter()
            .position(|it| it.read != 0 && it.value == u64::from(callee))
            .filter(|_| HEAP.contains(&callee));
        match pointer {
            Some(cell) => self
                .of(cell)
                .map_or_else(|| "(*pointer)".into(), |it| it.typed.clone()),
            None if callee < 0x1000 => format!("syscall {}", callee as i32 - 0x800),
            None => self.pair.describe_common(callee),
        }
    }

    pub fn of(&self, cell: usize) -> Option<&Name> {
        Some(&self.paths.get(*self.of_cell.get(cell)? as usize)?.name)
    }

    pub fn memory(&self, address: u32, size: u32, owner: Option<usize>, cells: &[Cell]) -> Name {
        if let Some((pointer, name)) =
            owner.and_then(|it| Some((cells[it].value as u32, self.of(it)?)))
        {
            let offset = address.wrapping_sub(pointer) as i32;
            let arrow = |name: &str| {
                let start = name.ceil_char_boundary(name.len().saturating_sub(MAX_NAME));
                let name = if start == 0 {
                    name.into()
                } else {
                    format!("...{}", &name[start..])
                };
                if offset < 0 {
                    format!("{name}->-{:#x}", offset.unsigned_abs())
                } else {
                    format!("{name}->{offset:#x}")
                }
            };
            let field = name
                .kind
                .and_then(|it| self.types.behind(it, &name.typed, offset, size));
            let (typed, kind) = field.map_or_else(
                || (arrow(&name.typed), None),
                |(typed, kind)| (typed, Some(kind)),
            );
            return Name {
                typed,
                raw: arrow(&name.raw),
                kind,
            };
        }
        let raw = super::bank::register_at(self.pair.cpu, address)
            .map_or_else(|| self.pair.describe_common(address), |it| it.to_string());
        let field = self.pair.home(address).and_then(|(found, own)| {
            let name = found.piece.stem();
            self.types.within(
                self.types.variable(name)?,
                name.into(),
                own - found.piece.address,
                size,
            )
        });
        let raw = if raw.starts_with("0x") {
            format!("*{raw}")
        } else {
            raw
        };
        let (typed, kind) =
            field.map_or_else(|| (raw.clone(), None), |(typed, kind)| (typed, Some(kind)));
        Name { typed, raw, kind }
    }

    /// Gives the cell at `index` its path, if paths are needed.
    pub(super) fn note(
        &mut self,
        index: usize,
        cell: &Cell,
        owner: Option<usize>,
        cells: &[Cell],
    ) -> Option<u32> {
        if !self.is_needed {
            return None;
        }
        // The same field of the same pointer has one path, wherever its object lies.
        let key = match (cell.key, owner) {
            (Key::Memory { address, .. }, Some(owner)) => Key::Memory {
                address: address.wrapping_sub(cells[owner].value as u32) % SLOT,
                epoch: 0,
            },
            (key, _) => key,
        };
        let identity = (
            key,
            owner.and_then(|it| self.of_cell.get(it).copied()),
            cell.size,
        );
        let path = self.known.get(&identity).copied().unwrap_or_else(|| {
            let path = self.path(cell, owner, cells);
            self.paths.push(path);
            self.known.insert(identity, self.paths.len() as u32 - 1);
            self.paths.len() as u32 - 1
        });
        self.of_cell
            .resize(self.of_cell.len().max(index + 1), u32::MAX);
        self.of_cell[index] = path;
        Some(path)
    }

    fn path(&mut self, cell: &Cell, owner: Option<usize>, cells: &[Cell]) -> Path {
        let register = cell.key.register();
        let size = if register.is_some() {
            4
        } else {
            u32::from(cell.size).min(4)
        };
        let mut path = Path {
            name: Name::default(),
            seen: Seen::empty(),
            limits: vec![],
        };
        for byte in (0..4).step_by(size as usize).rev() {
            let name = self.name(cell.key, byte, size, owner, cells);
            let shift = 8 * if self.pair.images[0].is_big_endian {
                4 - size - byte
            } else {
                byte
            };
            let bits = if register.is_some() { 64 } else { 8 * size };
            let kind = name.kind.map(|it| self.types.get(it));
            let declared = kind
                .and_then(Type::range)
                .filter(|it| register.is_some() || it.high < 2.0);
            let narrow = self
                .narrow
                .iter()
                .find(|it| cell.key == Key::Register { reg: it.0, lane: 0 })
                .map(|it| it.1);
            let given = [&name.typed, &name.raw]
                .into_iter()
                .find_map(|it| self.rules.ranges.get_key_value(it));
            self.used.extend(given.map(|it| it.0.as_str()));
            let range = given.map(|it| *it.1).or(declared).or(narrow);
            path.limits
                .extend(range.map(|range| Limit { shift, bits, range }));
            path.seen = kind.filter(|_| size == 4).map_or(Seen::empty(), Type::seen);
            path.name = name;
        }
        path
    }

    pub(super) fn seen(&self, path: u32) -> Seen {
        self.paths[path as usize].seen
    }

    /// `value`, or another that lies in every range of its path.
    pub(super) fn constrain(&self, path: u32, mut value: u64, seen: Seen) -> u64 {
        for &Limit { shift, bits, range } in &self.paths[path as usize].limits {
            let mask = u64::MAX >> (64 - bits);
            let part = value >> shift & mask;
            let kept = if range.is_float || seen.contains(Seen::FLOAT) {
                range.hold_float(part as u32).into()
            } else {
                range.hold(
                    part,
                    bits.min(if seen.contains(Seen::WIDE) { 64 } else { 32 }),
                )
            };
            value = value & !(mask << shift) | (kept & mask) << shift;
        }
        value
    }
}
