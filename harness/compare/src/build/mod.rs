//! The two builds, each in memory, and which parts of them correspond.
//!
//! Each side keeps its own addresses. The original's are the common ones: an access by the rebuilt
//! code is translated by symbol and offset when it happens.

mod align;
mod identical;
mod image;
mod linking;
mod matching;
mod pair;
mod pieces;
mod same;
mod study;

pub(crate) use self::align::{Partner, align};
pub(crate) use self::identical::MAX_BIAS;
pub(crate) use self::image::{Image, Piece};
pub(crate) use self::linking::{Input, link_alone, link_pairs};
pub(crate) use self::pair::{Found, Pair, Side};
pub(crate) use self::same::Likeness;
