//! Named, typed values: how a side reports them and how two reports are compared.

mod bits;
mod compare;
mod effects;
mod empty;
mod float;
mod json;
mod layout;
mod observations;
mod observe;
mod pairer;
mod scalar;
mod shape;
mod slot;
mod tiling;

pub use bits::{NoProbe, Probe};
pub(crate) use compare::{Comparer, Mismatch};
pub(crate) use effects::{Account, Accountant, Calls, Doubt};
pub use float::F32;
pub(crate) use layout::Form;
pub use layout::{Declaration, Layout, Packing};
pub use observations::Observations;
pub(crate) use observations::{Entry, Location};
pub use observe::Observe;
pub(crate) use pairer::Pairer;
pub use scalar::{NumberKind, Scalar};
pub use shape::{Member, Shape};
pub use slot::{ByteOrder, Number, Slot};
pub use tiling::Tiling;
