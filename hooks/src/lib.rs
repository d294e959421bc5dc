//! Brings a program up, and stands in for guest functions.
//!
//! | To | Use |
//! | --- | --- |
//! | Make a new machine ready for calls | [`Startup`] |
//! | Replace a function by name of its [`Kind`] | [`Runtime`] |
//! | Read and set a random generator | [`Rand`], [`Lrand48`], [`Random`] |
//! | See what a function was given | [`Capture`] |
//! | Skip a function | [`returning`] |
//! | Run a whole program | [`run_program`] |
//!
//! Every ready-made hook keeps its state in guest memory, so a reset leaves nothing behind. Call
//! [`Machine::checkpoint`] after installing one yourself, or the reset takes the state itself away.
//!
//! ```
//! use shakedown_hooks::Startup;
//! use shakedown_machine::{Machine, Model, Program, args};
//!
//! let program = Program::from_bytes("libimports.so", shakedown_fixtures::IMPORTS)?;
//! let mut machine = Machine::new(&program, Model::Console)?;
//! let runtime = Startup::default().bring_up(&mut machine)?;
//!
//! runtime.lrand48.seed(&mut machine, 1)?;
//! assert_eq!(machine.call("draw_below", args![1000])?.int(), 484);
//! # Ok::<(), shakedown_machine::Error>(())
//! ```

mod arithmetic;
mod capture;
mod error;
mod heap;
mod kernel;
mod kind;
mod library;
mod linked;
mod random;
mod runtime;
mod startup;
mod state;
mod strings;
mod value;

use shakedown_machine::{Machine, Place, Result, Value};

pub use crate::arithmetic::{Arithmetic, arithmetic};
pub use crate::capture::Capture;
pub use crate::error::HookError;
pub use crate::kernel::{run_program, serve_kernel};
pub use crate::kind::{Kind, Request};
pub use crate::library::is_served_in_full;
pub use crate::random::{Lrand48, Rand, Random};
pub use crate::runtime::{Output, Runtime};
pub use crate::startup::{
    Startup, attempt_constructors, pending_constructors, run_constructors, skip_constructors,
};
pub use crate::strings::STRING_FUNCTIONS;
pub use crate::value::parse_value;

/// Makes the function at `place` do nothing but return `value`.
pub fn returning(machine: &mut Machine, place: impl Place, value: impl Into<Value>) -> Result<()> {
    let value = value.into();
    machine.hook(place, move |machine| finish(machine, value))
}

/// Ends a hook with a result.
fn finish(machine: &mut Machine, result: impl Into<Value>) -> Result<()> {
    machine.set_result(result);
    Ok(())
}

/// Counts a pass over `bytes` of memory against the step limit, at less than guest code would take.
fn charge_for(machine: &mut Machine, bytes: usize) {
    machine.charge(bytes as u64 / 16);
}

/// The first arguments of a hooked function, when they are all integers or pointers.
fn words<const N: usize>(machine: &Machine) -> Result<[u32; N]> {
    let (mut arguments, mut words) = (machine.args(), [0; N]);
    for word in &mut words {
        *word = arguments.int()? as u32;
    }
    Ok(words)
}
