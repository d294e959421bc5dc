//! Calls the functions of a PS2, PS1, N64 or MIPS32 executable in Unicorn.
//!
//! Each module uses only those before it: `unicorn`, `memory`, `cpu`, `isa`, `call`, `platform`,
//! `inspect`, `exec`, and `machine`, which joins them.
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

mod call;
mod cpu;
mod error;
mod exec;
mod fault;
mod inspect;
mod isa;
mod machine;
mod memory;
mod platform;
mod pointer;
mod register;
mod unicorn;

#[doc(hidden)]
pub use inventory;
pub use shakedown_float::Model;
pub use shakedown_program::{Abi, ByteOrder, Console, Program, RAM_SIZE, Symbol};

pub use crate::call::{Convention, Location, Returned, Value};
pub use crate::error::{Error, Result};
pub use crate::fault::{Access, Fault, FaultKind};
pub use crate::inspect::{
    BranchUsage, Code, Coverage, Directions, FunctionCoverage, Line, Traced, Usage,
};
pub use crate::isa::syntax::Transfer;
pub use crate::machine::{
    Args, DEFAULT_LIMIT, Driver, Executed, Inspector, Ledger, Machine, Pause, RETURN_ADDRESS, Run,
    Services, Tracing,
};
#[doc(hidden)]
pub use crate::machine::{Declared, reverse_numbers};
pub use crate::memory::{
    Block, Call, Comparison, ComparisonKind, Effect, Hooked, Journal, Mark, Observer, Origin,
    Sample, Writer,
};
pub use crate::platform::{Platform, STACK_TOP};
pub use crate::pointer::{Place, Ptr};
pub use crate::register::{Register, RegisterSet};
