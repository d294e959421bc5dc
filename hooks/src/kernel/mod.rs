//! The few system calls that a program needs to start, compute and exit.

mod linux;
mod ps1;
mod ps2;

use shakedown_machine::{Console, Error, Machine, Result};

use crate::random::{Step, ansi, newlib};

/// Runs the program from its entry to its exit, with [`serve_kernel`], and gives its status.
///
/// An entry function that returns has its result as the status.
pub fn run_program(machine: &mut Machine) -> Result<i32> {
    serve_kernel(machine)?;
    match machine.call(machine.program().entry(), &[]) {
        Ok(returned) => Ok(returned.int()),
        Err(Error::Exit(status)) => Ok(status),
        Err(error) => ps2::unless_thread_exit(error).map(|()| 0),
    }
}

/// Serves the system calls of the program's console. Any other system call is a fault.
///
/// On the PS2 they are those for start-up, threads, semaphores, caches and exit. A started thread
/// runs to its end before its creator goes on, and no interrupt ever comes. On MIPS32 they are
/// Linux's for output, exit and a lone thread. On the PS1 they are the BIOS's string, memory and
/// random functions. The N64 has no kernel.
pub fn serve_kernel(machine: &mut Machine) -> Result<()> {
    (System::of(machine).serve)(machine)
}

/// The software that a console's programs find beneath them.
pub(crate) struct System {
    serve: fn(&mut Machine) -> Result<()>,
    /// The `rand` that its games call.
    pub rand: Step,
}

impl System {
    pub fn of(machine: &Machine) -> Self {
        let (serve, rand): (fn(&mut Machine) -> Result<()>, Step) =
            match machine.program().console() {
                Console::Ps2 => (ps2::serve, newlib),
                Console::Mips32 => (linux::serve, newlib),
                Console::Ps1 => (ps1::serve, ansi),
                Console::N64 => (|_| Ok(()), newlib),
            };
        Self { serve, rand }
    }
}
