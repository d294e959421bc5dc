//! A machine as Python holds it.
//!
//! No Python code runs while its state is locked. A hook is a breakpoint, served between two
//! locks, so it may use the machine freely.

pub mod arguments;
pub mod call;
mod class;
mod memory;
mod ram;
mod registers;
mod state;
mod stepping;
mod string_function;

pub use ram::Ram;
pub use registers::Registers;
pub use state::Core;
pub use string_function::StringFunction;
