//! PS2 floating-point arithmetic, bit for bit.
//!
//! The EE's FPU and VU0 lay a float out as IEEE 754 does, but have no infinities, NaNs or
//! denormals, and do not round to nearest. Values here are `u32` bit patterns.
//!
//! - [`Arithmetic`] holds the operations that depend on the model: [`Console`], [`Truncate`], or
//!   [`Ieee`], which is the host's arithmetic.
//! - The free functions are the PS2's, the same under the first two.
//! - [`Float`] puts Rust's operators on top, for ports.
//!
//! ```
//! use shakedown_float::{Console, Float};
//!
//! let one = Float::<Console>::ONE;
//! let almost_two = Float::from_bits(0x3fff_ffff);
//! assert_eq!((almost_two * one).to_bits(), 0x3fff_ffff);
//! assert_eq!((one * almost_two).to_bits(), 0x3fff_fffe); // operand order matters
//! ```

#![forbid(unsafe_code)]

mod adder;
mod arithmetic;
mod divider;
mod float;
mod ieee;
mod lanes;
mod model;
mod multiplier;
mod outcome;
mod word;

pub use arithmetic::{Arithmetic, Console, Truncate};
pub use float::Float;
pub use ieee::Ieee;
pub use lanes::Lanes;
pub use model::{Model, UnknownModel};
pub use outcome::{Flags, Outcome};
pub use word::{MAX, SIGN, compare, from_int, max, min, to_int};
