//! Calls the functions of a PS2 or MIPS32 executable in Unicorn.
//!
//! ```
//! use shakedown_machine::{Abi, Machine, Model, Program, args};
//!
//! // jr ra; add.s f0, f12, f13
//! let code = [0x03e0_0008_u32, 0x460d_6000].map(u32::to_le_bytes).concat();
//! let program = Program::from_segments("example", Abi::Eabi64, None, vec![(0x10_0000, code)])?;
//! let mut machine = Machine::new(&program, Model::Console)?;
//! assert_eq!(machine.call(0x10_0000, args![1.5_f32, 2.0_f32])?.float(), 3.5);
//! # Ok::<(), shakedown_machine::Error>(())
//! ```

mod abi;
mod attachment;
mod coverage;
mod cpu;
mod data;
mod diagnosis;
mod disassembly;
mod engine;
mod error;
mod fault;
mod isa;
#[cfg(test)]
mod lockstep;
mod machine;
mod memory;
mod pages;
mod pointer;
mod register;
mod run;
mod step;
mod trace;
mod unicorn;

pub use shakedown_float::Model;
pub use shakedown_program::{Abi, Program, RAM_SIZE, Symbol};

pub use crate::abi::{Args, Returned, Value};
pub use crate::coverage::{Coverage, Directions, FunctionCoverage, Line};
pub use crate::error::{Error, Result};
pub use crate::fault::{Access, Fault, FaultKind};
pub use crate::machine::{DEFAULT_LIMIT, Machine};
pub use crate::pointer::{Place, Ptr};
pub use crate::register::Register;
pub use crate::run::{Pause, RETURN_ADDRESS, Run, STACK_TOP};
pub use crate::trace::{Event, Origin, Sample, Writer};
