//! Makes an image of linked objects or of an executable.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use shakedown_program::object::{Content, Home, Linked, Object};
use shakedown_program::{Program, SymbolKind};

use super::{Image, Piece};
use crate::code::Cpu;

/// A symbol, with the parts of a [`Piece`] that it gives.
struct Mark<'a> {
    name: &'a str,
    address: u32,
    size: u32,
    kind: SymbolKind,
    scope: Option<u64>,
}

/// Labels and remarks that assemblers leave among the symbols.
fn is_remark(name: &str) -> bool {
    name.is_empty()
        || name.ends_with(".NON_MATCHING")
        || [
            "gcc2_compiled",
            "__gnu_compiled",
            "$LM",
            "$LB",
            "$LF",
            "$LV",
        ]
        .iter()
        .any(|it| name.starts_with(it))
}

fn is_label(name: &str) -> bool {
    let is_numbered =
        |rest: &str| rest.len() >= 6 && rest.bytes().take(6).all(|it| it.is_ascii_hexdigit());
    name.starts_with(['.', '$']) || name.strip_prefix('L').is_some_and(is_numbered)
}

fn scope(what: impl std::hash::Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(what)
}

impl Image {
    pub(super) fn of_objects(
        objects: &[Object],
        linked: Linked,
        undefined: Vec<Piece>,
        gp: u32,
        cpu: &Cpu,
    ) -> Self {
        let mut image = Self {
            is_big_endian: objects.iter().any(|it| it.is_big_endian),
            gp,
            references: linked.references.iter().map(|it| (it.place, *it)).collect(),
            failures: linked.failures,
            names: undefined
                .iter()
                .map(|it| (it.name.clone(), vec![(it.address, false)]))
                .collect(),
            pieces: undefined,
            ..Self::default()
        };
        let mut marks = vec![];
        for (object, addresses) in objects.iter().zip(&linked.addresses) {
            for (entry, address) in object.symbols.iter().zip(addresses) {
                if let Some(address) = address.filter(|_| entry.home != Home::Absolute) {
                    let scope = entry.is_local.then(|| scope(&object.name));
                    marks.push(Mark {
                        name: &entry.name,
                        address,
                        size: entry.size,
                        kind: entry.kind,
                        scope,
                    });
                }
            }
        }
        image.name_all(&mut marks);
        for section in linked.sections {
            let blank = Piece {
                content: Some(section.content),
                is_text: section.name.contains(".str"),
                is_tentative: section.name == "COMMON",
                object: section.object,
                ..Piece::default()
            };
            image.cut(
                section.address..section.address + section.size,
                &blank,
                &marks,
            );
            image.segments.push((section.address, section.bytes));
        }
        image.finish(cpu);
        image
    }

    /// `file` is the executable's own tables, which say what is constant and what is local. A
    /// symbol file seldom says what is code, so `other`, the other build's objects, says that.
    pub(super) fn of_program(
        program: &Program,
        file: &Object,
        other: &[Object],
        cpu: &Cpu,
    ) -> Self {
        let mut image = Self {
            is_linked: true,
            is_big_endian: file.is_big_endian,
            gp: program.gp().unwrap_or(0),
            ..Self::default()
        };
        let segments = || (program.segments()).map(|(at, bytes)| (program.as_linked(at), bytes));
        // Later segments cover earlier ones.
        let end = segments()
            .map(|(at, bytes)| at + bytes.len() as u32)
            .max()
            .unwrap_or(0);
        let start = segments().map(|(at, _)| at).min().unwrap_or(0);
        let mut bytes = vec![0; (end - start) as usize];
        for (at, segment) in segments() {
            bytes[(at - start) as usize..][..segment.len()].copy_from_slice(segment);
        }
        image.segments.push((start, bytes));

        let locals: FxHashSet<_> = file
            .symbols
            .iter()
            .filter(|it| it.is_local)
            .map(|it| &it.name)
            .collect();
        let typed = other
            .iter()
            .flat_map(|it| &it.symbols)
            .filter(|it| it.kind != SymbolKind::Other && it.home != Home::Elsewhere);
        let kinds: FxHashMap<_, _> = typed.map(|it| (&it.name, it.kind)).collect();
        let mut marks: Vec<_> = (program.symbols())
            .map(|it| Mark {
                name: &it.name,
                address: it.address,
                size: it.size,
                kind: kinds.get(&it.name).copied().unwrap_or(it.kind),
                scope: locals.contains(&it.name).then(|| scope(it.address)),
            })
            .collect();
        image.name_all(&mut marks);

        let bias = program.entry().wrapping_sub(file.entry);
        let mut sections: Vec<_> = (file.sections.iter())
            .filter_map(|it| {
                Some((
                    it.address.wrapping_add(bias),
                    it.size,
                    it.content?,
                    it.is_writable,
                ))
            })
            .filter(|it| it.1 > 0)
            .collect();
        // An overlay's sections share their addresses, so they say nothing of the loaded one.
        sections.sort_by_key(|it| it.0);
        let overlaps = |index: usize| {
            let touch = |a: usize, b: usize| {
                sections
                    .get(b)
                    .is_some_and(|it| it.0 - sections[a].0 < sections[a].1)
            };
            touch(index, index + 1) || index > 0 && touch(index - 1, index)
        };
        let plain: Vec<_> = (0..sections.len())
            .filter(|index| !overlaps(*index))
            .map(|index| sections[index])
            .collect();
        image.is_merged =
            !plain.iter().any(|it| it.2 == Content::Code && !it.3) || plain.len() < sections.len();

        let (mut at, top) = (
            start,
            end.max(program.as_linked(program.end().saturating_sub(1)) + 1),
        );
        let filled: Vec<_> = segments()
            .map(|(at, bytes)| at..at + bytes.len() as u32)
            .collect();
        let mut cut = |range: Range<u32>, content: Option<Content>| {
            let edges: BTreeSet<_> = (filled.iter().flat_map(|it| [it.start, it.end]))
                .filter(|it| range.contains(it))
                .chain([range.start, range.end])
                .collect();
            for (from, to) in edges.iter().zip(edges.iter().skip(1)) {
                let is_filled = filled.iter().any(|it| it.contains(from));
                let guess = if is_filled {
                    Content::Data
                } else {
                    Content::Zeros
                };
                image.cut(
                    *from..*to,
                    &Piece {
                        content: content.or(Some(guess)),
                        ..Piece::default()
                    },
                    &marks,
                );
            }
        };
        for (address, size, content, is_writable) in
            plain.into_iter().filter(|it| (start..top).contains(&it.0))
        {
            if address >= at {
                cut(at..address, None);
                at = address.saturating_add(size).min(top);
                cut(
                    address..at,
                    Some(content).filter(|it| !(is_writable && *it == Content::Code)),
                );
            }
        }
        cut(at..top, None);
        // Imports, and names for what lies outside the file.
        let mut outside: Vec<_> = marks
            .iter()
            .filter(|it| it.address >= top && !cpu.is_hardware(it.address))
            .collect();
        outside.dedup_by_key(|it| it.address);
        for (index, mark) in outside.iter().enumerate() {
            let room = outside.get(index + 1).map_or(u32::MAX, |next| next.address) - mark.address;
            let size = if mark.size == 0 { 4096 } else { mark.size }.min(room);
            image.pieces.push(Piece {
                name: mark.name.into(),
                address: mark.address,
                size,
                ..Piece::default()
            });
        }
        image.finish(cpu);
        image
    }

    /// Records the names, and leaves the best mark for each address first.
    fn name_all(&mut self, marks: &mut Vec<Mark>) {
        marks.retain(|it| !is_remark(it.name));
        marks.sort_by_key(|it| {
            (
                it.address,
                it.size == 0,
                it.kind,
                it.scope.is_some(),
                it.name.starts_with(['_', '.']),
                it.name,
            )
        });
        for mark in marks.iter() {
            let all = self.names.entry(mark.name.into()).or_default();
            if all.last().is_none_or(|last| last.0 != mark.address) {
                all.push((mark.address, mark.scope.is_some()));
            }
        }
    }

    /// Adds the pieces of `range`, each like `blank`.
    fn cut(&mut self, range: Range<u32>, blank: &Piece, marks: &[Mark]) {
        let inside = &marks[marks.partition_point(|it| it.address < range.start)..];
        let inside = inside.iter().take_while(|it| it.address < range.end);
        let mut open = Piece {
            address: range.start,
            ..blank.clone()
        };
        for mark in inside {
            let is_in_code = blank.is_code() || open.is_code() && !open.is_sized;
            let is_within = mark.address < open.range().end
                || mark.address == open.address && !open.name.is_empty();
            if is_within || is_in_code && mark.kind == SymbolKind::Other && is_label(mark.name) {
                continue;
            }
            self.close(open, mark.address, blank);
            let content = match mark.kind {
                SymbolKind::Function => Some(Content::Code),
                SymbolKind::Object if blank.is_code() => Some(Content::Constant),
                _ => blank.content,
            };
            open = Piece {
                name: mark.name.into(),
                address: mark.address,
                size: mark.size.min(range.end - mark.address),
                is_sized: mark.size > 0,
                content,
                scope: mark.scope,
                ..blank.clone()
            };
        }
        self.close(open, range.end, blank);
    }

    fn close(&mut self, mut piece: Piece, end: u32, blank: &Piece) {
        if !piece.is_sized {
            piece.size = end - piece.address;
        }
        let rest = Piece {
            address: piece.range().end,
            size: end - piece.range().end,
            ..blank.clone()
        };
        self.pieces
            .extend([piece, rest].into_iter().filter(|it| it.size > 0));
    }
}
