//! Named, typed values: how a side reports them and how two reports are compared.

mod compare;
mod empty;
mod float;
mod json;
mod observations;
mod observe;
mod pairer;
mod scalar;
mod shape;

pub(crate) use compare::{Comparer, Mismatch};
pub use float::F32;
pub use observations::Observations;
pub(crate) use observations::{Entry, Location};
pub use observe::Observe;
pub(crate) use pairer::Pairer;
pub use scalar::{Kind, Scalar};
pub use shape::{Member, Shape};
