//! The Linux system calls that a C library makes even for a lone thread that only computes.

use shakedown_machine::{Error, FaultKind, Machine, Register, Result};

use crate::linked::THREAD_ID;
use crate::{Runtime, finish, words};

const V0: Register = Register::Gpr(2);
/// Says whether the call failed.
const A3: Register = Register::Gpr(7);
const FUTEX_OPERATION: u32 = 0x7f;
const FUTEX_WAKE: u32 = 1;

pub(super) fn serve(machine: &mut Machine) -> Result<()> {
    let runtime = Runtime::new(machine)?;
    machine.services().on_syscall(move |machine| {
        let number = machine.register(V0) as i32;
        let [a0, a1, a2] = words(machine)?;
        let result = match number {
            // exit and exit_group.
            4001 | 4246 => return Err(Error::Exit(a0 as i32)),
            // write, to standard output or standard error.
            4004 if matches!(a0, 1 | 2) => runtime.write(machine, a0, a1, a2).map(|()| a2)?,
            // getpid and gettid.
            4020 | 4222 => THREAD_ID,
            // futex: there is nobody to wake.
            4238 if a1 & FUTEX_OPERATION == FUTEX_WAKE => 0,
            _ => return Err(Error::Memory(FaultKind::Syscall { number })),
        };
        machine.set_register(A3, 0);
        finish(machine, result)
    });
    Ok(())
}
