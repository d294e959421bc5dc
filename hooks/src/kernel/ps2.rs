//! The PS2's kernel calls.

use bytemuck::{Pod, Zeroable};
use shakedown_machine::{Error, FaultKind, Machine, Ptr, Register, Result, STACK_TOP, Value};

use crate::state::State;
use crate::{finish, words};

const GP: Register = Register::Gpr(28);
/// The timers' registers, which start-up code sets and never reads.
const TIMERS: u32 = 0x1000_0000;
/// The number of threads and of semaphores, as on the console. Id 0 is never given out.
const IDS: usize = 256;
/// "Choose for me" as an address or size, and "failed" as a result.
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Tables {
    stack_bottom: u32,
    heap_end: u32,
    thread_count: u32,
    /// A thread's entry is zero once it has started.
    threads: [Thread; IDS],
    /// Each count plus one, or zero if the id is free.
    semaphores: [u32; IDS],
}

/// The start of what `CreateThread` is given.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Thread {
    status: u32,
    entry: u32,
    stack: u32,
    stack_size: u32,
    gp: u32,
}

#[derive(Debug, thiserror::Error)]
#[error("the running thread ended itself")]
struct ThreadExit;

pub(super) fn serve(machine: &mut Machine) -> Result<()> {
    let state = State::new(machine, size_of::<Tables>())?;
    machine.services().ignore_writes(TIMERS);
    machine.services().on_syscall(move |machine| {
        let result = system_call(machine, state.contents(machine)?)?;
        finish(machine, result)
    });
    Ok(())
}

fn system_call(machine: &mut Machine, pointer: Ptr<Tables>) -> Result<u32> {
    let number = machine.register(Register::V1) as i32;
    let [a0, a1, a2] = words(machine)?;
    // Only the calls that create something take a block.
    let block = machine.read(Ptr::<[u32; 5]>::new(a0));
    let bytes = machine.bytes_mut(pointer.address(), size_of::<Tables>())?;
    let tables: &mut Tables = bytemuck::from_bytes_mut(bytes);
    Ok(match number {
        // Exit; ExitThread and ExitDeleteThread.
        4 => return Err(Error::Exit(a0 as i32)),
        35 | 36 => return Err(Error::hook(ThreadExit)),
        // Adding, removing, enabling and disabling interrupt handlers.
        16 | 17 | 20 | 21 => 0,
        32 => tables.create_thread(bytemuck::cast(block?)),
        34 => match tables.take_thread(a0) {
            Some(thread) => run_thread(machine, thread, a1).map(|()| a0)?,
            None => NONE,
        },
        60 => tables.set_up_thread(a1, a2),
        61 => tables.set_up_heap(a0, a1),
        // EndOfHeap.
        62 => tables.heap_end,
        // The starting count is the third word.
        64 => tables.create_semaphore(block?[2]),
        // DeleteSema, SignalSema, WaitSema and PollSema.
        65 => tables.change_semaphore(a0, |_| Some(0)),
        66 => tables.change_semaphore(a0, |stored| stored.checked_add(1)),
        68 if tables.semaphores.get(a0 as usize) == Some(&1) => {
            return Err(Error::Memory(FaultKind::Unsupported(
                "a wait for another thread or an interrupt",
            )));
        }
        68 | 69 => tables.change_semaphore(a0, |stored| (stored > 1).then(|| stored - 1)),
        // FlushCache. The machine looks for changed code after every system call.
        100 => 0,
        // What the SDK uses to patch the kernel, and to reset the TLB. GetMemorySize (127) gives 0,
        // since with the true size the guest would rewrite the TLB itself.
        74 | 75 | 90 | 91 | 116 | 127 | 130 => 0,
        // The machine places the fault at the `syscall`.
        _ => return Err(Error::Memory(FaultKind::Syscall { number })),
    })
}

impl Tables {
    /// Gives the top of the main thread's stack.
    fn set_up_thread(&mut self, stack: u32, size: u32) -> u32 {
        let chosen = STACK_TOP.wrapping_sub(size);
        self.stack_bottom = if stack == NONE { chosen } else { stack };
        self.stack_bottom.wrapping_add(size)
    }

    fn set_up_heap(&mut self, start: u32, size: u32) -> u32 {
        self.heap_end = match size {
            NONE => self.stack_bottom,
            _ => start.wrapping_add(size),
        };
        self.heap_end
    }

    fn create_thread(&mut self, thread: Thread) -> u32 {
        let id = self.thread_count.saturating_add(1);
        self.threads.get_mut(id as usize).map_or(NONE, |slot| {
            (*slot, self.thread_count) = (thread, id);
            id
        })
    }

    fn take_thread(&mut self, id: u32) -> Option<Thread> {
        let thread = std::mem::replace(self.threads.get_mut(id as usize)?, Thread::zeroed());
        (thread.entry != 0).then_some(thread)
    }

    fn create_semaphore(&mut self, count: u32) -> u32 {
        let free = (1..IDS).find(|&id| self.semaphores[id] == 0);
        free.map_or(NONE, |id| {
            self.semaphores[id] = count.saturating_add(1);
            id as u32
        })
    }

    /// Gives the id, or fails if there is no such semaphore or `change` refuses.
    fn change_semaphore(&mut self, id: u32, change: fn(u32) -> Option<u32>) -> u32 {
        let stored = self.semaphores.get(id as usize).filter(|&&n| n != 0);
        stored.copied().and_then(change).map_or(NONE, |changed| {
            self.semaphores[id as usize] = changed;
            id
        })
    }
}

fn run_thread(machine: &mut Machine, thread: Thread, argument: u32) -> Result<()> {
    let own_stack = machine.register(Register::SP);
    let top = thread.stack.wrapping_add(thread.stack_size);
    machine.set_register(Register::SP, top.into());
    let mut run = machine
        .driver()
        .start_nested(thread.entry, &[Value::from(argument)])?;
    machine.set_register(GP, thread.gp.into());
    let outcome = machine.driver().complete(&mut run);
    machine.driver().finish(run);
    machine.set_register(Register::SP, own_stack);
    outcome.or_else(unless_thread_exit)
}

pub(super) fn unless_thread_exit(error: Error) -> Result<()> {
    match error {
        Error::Hook(cause) if cause.is::<ThreadExit>() => Ok(()),
        other => Err(other),
    }
}
