//! Finds the few instructions that tell two similar builds of a function apart.
//!
//! Most decompiled functions nearly match. What does not match is where a fault would be, so the
//! search spends more there, and `equal` needs it to have run.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::{Pair, Side};
use crate::code::{Class, Flow, Focus, Function, Part};

/// Lining up longer functions would take longer than comparing them.
const MAX_ALIGNED: usize = 5000;
/// Builds are alike if this many instructions differ, or one in `SHARE`.
const FEW: usize = 6;
const SHARE: usize = 10;
/// Shorter runs of like instructions may be alike by chance.
const MIN_RUN: usize = 3;
/// How many instructions after a changed one may use its result.
const WAKE: usize = 8;

/// An instruction's counterpart in the other build.
#[derive(Clone, Copy)]
pub(crate) struct Partner {
    pub number: usize,
    /// Whether the two are sure to run on the same paths.
    pub is_firm: bool,
}

/// What is left of each instruction without the compiler's free choices, with its index.
fn shapes(pair: &Pair, side: Side, function: &Function) -> (Vec<usize>, Vec<[u32; 2]>) {
    let mut targets = vec![None; function.ops.len()];
    for address in &function.addresses {
        let found = pair.find(side, address.target).filter(|it| {
            address.part != Part::Upper
                && it.piece.twin.is_some()
                && function.index(address.target).is_none()
        });
        // A constant that is loaded stands for its bytes.
        let (image, size) = (&pair.images[side], function.ops[address.index].size);
        let is_constant = image.piece(address.target).is_some_and(|it| it.is_constant);
        let bytes = (0..size.into()).map(|byte| image.byte(address.target.wrapping_add(byte)));
        targets[address.index] = Some(match found {
            _ if is_constant && size > 0 => FxBuildHasher.hash_one(Vec::from_iter(bytes)) as u32,
            Some(found) => pair.common_in(found, address.target),
            None => 0,
        });
    }
    let ops = function.ops.iter().enumerate();
    ops.filter(|(_, op)| op.word != 0 && op.class != Class::Move)
        .map(|(index, op)| {
            let is_local = function.frame.is_base(op.rs());
            let mask = match op.opcode() {
                0 | 0x1c => 0xfc00_07ff,
                1 => 0xfc1f_0000,
                0x10..=0x13 => 0xffe0_003f,
                _ if op.flow != Flow::Next || is_local || targets[index].is_some() => 0xfc00_0000,
                _ => 0xfc00_ffff,
            };
            (index, [op.word & mask, targets[index].unwrap_or(0)])
        })
        .unzip()
}

/// If the two are alike, marks what differs, and gives each instruction's partner. The rebuilt
/// code's instructions are numbered after the original's.
pub(crate) fn align(pair: &Pair, functions: &mut [Function; 2]) -> Vec<Option<Partner>> {
    let [(left, old), (right, new)] = [0, 1].map(|side| shapes(pair, side, &functions[side]));
    // An instruction that has only moved is on both sides.
    let mut surplus: FxHashMap<_, isize> = FxHashMap::default();
    for (shapes, step) in [(&old, 1), (&new, -1)] {
        shapes
            .iter()
            .for_each(|it| *surplus.entry(it).or_default() += step);
    }
    let (total, changed) = (
        old.len() + new.len(),
        surplus.values().map(|it| it.unsigned_abs()).sum::<usize>(),
    );
    if changed > FEW.max(total / SHARE) || total > 2 * MAX_ALIGNED {
        return vec![];
    }
    let count = functions[0].ops.len();
    let mut partners = vec![None; count + functions[1].ops.len()];
    let mut join = |a: usize, b: usize, is_firm: bool| {
        for (own, number) in [(a, count + b), (count + b, a)] {
            partners[own] = Some(Partner { number, is_firm });
        }
    };
    let mut moved: FxHashMap<_, [Vec<usize>; 2]> = FxHashMap::default();
    for change in capture_diff_slices(Algorithm::Myers, &old, &new) {
        let ranges = [change.old_range(), change.new_range()];
        if let DiffOp::Equal { len, .. } = change {
            let both = left[change.old_range()]
                .iter()
                .zip(&right[change.new_range()]);
            // A delay slot runs on both ways from its branch.
            let is_slot =
                |side: usize, at: usize| at > 0 && functions[side].ops[at - 1].flow != Flow::Next;
            for (&a, &b) in both {
                join(a, b, len >= MIN_RUN && !is_slot(0, a) && !is_slot(1, b));
            }
            continue;
        }
        for (side, range) in ranges.into_iter().enumerate() {
            let (places, shapes, sign) = [(&left, &old, 1), (&right, &new, -1)][side];
            for at in range {
                if surplus[&shapes[at]].signum() != sign {
                    moved.entry(shapes[at]).or_default()[side].push(places[at]);
                    continue;
                }
                let ops = &mut functions[side].ops[places[at]..];
                ops.iter_mut()
                    .take(WAKE)
                    .for_each(|it| it.focus = Focus::After);
                ops[0].focus = Focus::Changed;
            }
        }
    }
    for [left, right] in moved.into_values() {
        left.into_iter()
            .zip(right)
            .for_each(|(a, b)| join(a, b, false));
    }
    partners
}
