//! Decides which pieces of the two builds are the same thing, and which are constant.

use rustc_hash::{FxHashMap, FxHashSet};
use shakedown_program::object::Content;

use super::{Image, Piece};
use crate::code::{Address, Part};

/// Sets each piece's `twin` and `is_constant`. Gives the original's addresses of the variables
/// that were paired by their use alone.
pub(super) fn match_pieces(images: &mut [Image; 2]) -> FxHashSet<u32> {
    by_name(images);
    let [original, rebuilt] = &mut *images;
    if original.is_linked && !rebuilt.is_linked {
        original.loosen(rebuilt);
    }
    // The executable's value for a common symbol may come from another unit.
    if images.iter().any(|it| it.is_linked) {
        let pieces = images.iter_mut().flat_map(|it| &mut it.pieces);
        let open = pieces.filter(|it| it.is_tentative && it.twin.is_some());
        open.for_each(|it| it.content = None);
    }
    let mut guessed = FxHashSet::default();
    // A static function that is found by its use may use others.
    let mut done = FxHashSet::default();
    loop {
        let functions = images[1].pieces.iter().filter(|it| it.is_code());
        let fresh: Vec<_> = functions
            .filter_map(|it| Some([it.twin?, it.address]))
            .filter(|it| done.insert(it[1]))
            .collect();
        if fresh.is_empty() {
            break;
        }
        fresh
            .into_iter()
            .for_each(|functions| by_use(images, functions, &mut guessed));
    }
    for side in 0..2 {
        let constants: Vec<_> = images[side]
            .pieces
            .iter()
            .map(|it| is_constant(it, &images[side], &images[1 - side]))
            .collect();
        images[side]
            .pieces
            .iter_mut()
            .zip(constants)
            .for_each(|(piece, it)| piece.is_constant = it);
    }
    guessed
}

/// Says that `addresses` hold the same thing.
fn join(images: &mut [Image; 2], addresses: [u32; 2]) {
    for side in 0..2 {
        if let Some(index) = images[side].index(addresses[side]) {
            let piece = &mut images[side].pieces[index];
            piece
                .twin
                .get_or_insert(addresses[1 - side].wrapping_sub(addresses[side] - piece.address));
        }
    }
}

fn by_name(images: &mut [Image; 2]) {
    let mut pairs = vec![];
    for (name, places) in &images[1].names {
        let is_numbered = |address| {
            images[1]
                .piece(address)
                .is_none_or(|it| it.is_literal() || it.stem() != it.name)
        };
        let in_name = || Piece::address_in_name(name).filter(|_| images[0].is_linked);
        let own = images[1]
            .address(name)
            .filter(|it| !is_numbered(*it) || places.iter().any(|it| !it.1));
        if let (Some(original), Some(rebuilt)) = (images[0].address(name).or_else(in_name), own) {
            // A name that marks the edge of a section says nothing of what lies there.
            let names_piece = images[1].piece(rebuilt).is_some_and(|it| it.name == *name);
            if names_piece
                || images[1]
                    .piece(rebuilt)
                    .is_some_and(|it| it.is_code() && it.address == rebuilt)
            {
                pairs.push((!names_piece, [original, rebuilt]));
            }
        }
    }
    pairs.sort_unstable();
    pairs
        .into_iter()
        .for_each(|(_, addresses)| join(images, addresses));

    // What the rebuilt objects were linked against is theirs too.
    for side in [0, 1]
        .into_iter()
        .filter(|side| !images[*side].is_linked)
        .collect::<Vec<_>>()
    {
        let named: Vec<_> = images[side]
            .references
            .values()
            .filter_map(|it| it.symbol)
            .collect();
        for address in named
            .into_iter()
            .filter(|it| images[side].index(*it).is_none())
            .collect::<Vec<_>>()
        {
            if let Some(index) = images[1 - side].index(address) {
                let piece = &mut images[1 - side].pieces[index];
                piece.twin.get_or_insert(piece.address);
                piece.is_shared = true;
            }
        }
    }

    // Members of archives correspond if their functions do. Each has its own static names.
    let members: FxHashMap<_, _> = (images[1]
        .pieces
        .iter()
        .filter(|it| it.is_code() && it.scope.is_none()))
    .filter_map(|it| Some((it.object, images[0].piece(it.twin?)?.object)))
    .collect();
    let mut stems: FxHashMap<(usize, &str), [Vec<u32>; 2]> = FxHashMap::default();
    for (side, image) in images.iter().enumerate() {
        for piece in image
            .pieces
            .iter()
            .filter(|it| it.twin.is_none() && !it.is_literal())
        {
            let member = if side == 0 {
                piece.object
            } else {
                members.get(&piece.object).copied().unwrap_or(0)
            };
            stems.entry((member, piece.stem())).or_default()[side].push(piece.address);
        }
    }
    let is_whole_program =
        images.iter().any(|it| it.is_linked) && !images.iter().all(|it| it.is_linked);
    let unique: Vec<_> = stems
        .into_values()
        .filter(|it| it[0].len() == 1 && it[1].len() == 1 && !is_whole_program)
        .collect();
    unique
        .into_iter()
        .for_each(|it| join(images, [it[0][0], it[1][0]]));
}

/// Pairs the static things that the two builds of one function use.
fn by_use(images: &mut [Image; 2], functions: [u32; 2], guessed: &mut FxHashSet<u32>) {
    let lone = |images: &[Image; 2], side: usize| -> Vec<(Address, Piece)> {
        let targets = images[side]
            .targets
            .get(&functions[side])
            .into_iter()
            .flatten();
        let pieces = targets.filter_map(|it| Some((*it, images[side].piece(it.target)?)));
        let is_own = |it: &Piece| it.twin.is_none() && (it.scope.is_some() || it.is_nameless());
        pieces
            .filter(|it| is_own(it.1))
            .map(|(address, piece)| (address, piece.clone()))
            .collect()
    };
    let [first, second] = [0, 1].map(|side| lone(images, side));
    for (_, piece) in second.iter().filter(|it| !it.1.is_literal()) {
        let is_only = |all: &[(Address, Piece)], one: &Piece| {
            all.iter()
                .all(|it| it.1.stem() != one.stem() || it.1.address == one.address)
        };
        if let Some((_, other)) = first.iter().find(|it| it.1.stem() == piece.stem())
            && is_only(&first, other)
            && is_only(&second, piece)
        {
            join(images, [other.address, piece.address]);
        }
    }

    let is_variable = |image: &Image, piece: &Piece| match piece.content {
        Some(Content::Zeros) => true,
        Some(Content::Data) => {
            !piece.is_nameless() || image.stored.range(piece.range()).next().is_some()
        }
        _ => false,
    };
    let [mut first, mut second] = [0, 1].map(|side| lone(images, side));
    second.retain(|it| is_variable(&images[1], &it.1));
    let places = |side: usize| {
        images[side]
            .targets
            .get(&functions[side])
            .map(|all| Vec::from_iter(all.iter().map(|it| it.index)))
    };
    if places(0) == places(1) {
        first.retain(|it| second.iter().any(|other| other.0.index == it.0.index));
    } else {
        first.retain(|it| {
            is_variable(&images[0], &it.1) || it.1.content.is_none() && it.0.part != Part::Called
        });
        for all in [&mut first, &mut second] {
            let mut seen = FxHashSet::default();
            all.retain(|it| seen.insert(it.0.target));
        }
    }
    // Two real names that differ are two variables, unless neither is visible outside its function.
    let may_be_one = |a: &Piece, b: &Piece| {
        [a, b].iter().any(|it| it.is_nameless()) || [a, b].iter().all(|it| it.stem() != it.name)
    };
    if first.len() == second.len()
        && first
            .iter()
            .zip(&second)
            .all(|(a, b)| may_be_one(&a.1, &b.1))
    {
        for (a, b) in first.iter().zip(&second) {
            join(images, [a.0.target, b.0.target]);
            guessed.insert(a.1.address);
        }
    }
}

/// Old toolchains put strings and float literals among the variables, and an optimiser folds a
/// static variable that nothing writes.
fn is_constant(piece: &Piece, image: &Image, other: &Image) -> bool {
    let is_fixed = |it: &Piece| matches!(it.content, Some(Content::Constant | Content::Code));
    let is_written = image.stored.range(piece.range()).next().is_some();
    if is_fixed(piece) || piece.content.is_none() {
        return is_fixed(piece) && !(image.is_merged && is_written);
    }
    if let Some(twin) = piece.twin {
        return other.piece(twin).is_some_and(is_fixed);
    }
    let has_value = || {
        image
            .bytes(piece.address)
            .iter()
            .take(piece.size as usize)
            .any(|it| *it != 0)
    };
    let is_data = piece.content == Some(Content::Data);
    let is_literal = is_data && piece.is_literal() && (!image.is_linked || !piece.name.is_empty());
    let may_be_literal = is_data && (image.is_merged || piece.is_nameless()) && has_value();
    !is_written && (is_literal || may_be_literal || piece.scope.is_some())
}
