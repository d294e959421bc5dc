//! How far a comparison is from its edge.

use shakedown_machine::{Comparison, ComparisonKind};

/// The left operand less the right, in the steps that their type has: 0 is on the edge, and -1 and
/// 1 are just beside it. A NaN lies beyond the infinities.
///
/// Unsigned operands count as signed, since `x - low < n` then has one slope across both its edges.
#[inline]
pub(super) fn gap(comparison: Comparison) -> i128 {
    let rank = |bits: u64| match comparison.kind {
        ComparisonKind::Float => ranked(bits << 32) >> 32,
        ComparisonKind::Double => ranked(bits),
        _ => i128::from(bits as i64),
    };
    rank(comparison.left) - rank(comparison.right)
}

/// Floats in their order, with both zeros at 0.
#[inline]
fn ranked(bits: u64) -> i128 {
    let size = i128::from(bits << 1 >> 1);
    if bits >> 63 == 1 { -size } else { size }
}

/// The difference of two floats as numbers, which is smooth where their [`gap`] is not.
pub(super) fn difference(comparison: Comparison) -> Option<f64> {
    let number = |bits: u64| match comparison.kind {
        ComparisonKind::Float => Some(f32::from_bits(bits as u32).into()),
        ComparisonKind::Double => Some(f64::from_bits(bits)),
        _ => None,
    };
    Some(number(comparison.left)? - number(comparison.right)?).filter(|it: &f64| it.is_finite())
}

pub(super) fn is_of_integers(comparison: Comparison) -> bool {
    !matches!(
        comparison.kind,
        ComparisonKind::Float | ComparisonKind::Double
    )
}
