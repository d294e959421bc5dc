//! The machine as users hold it. It joins the parts below it, and each file here is one side of it.

mod arguments;
mod blocks;
mod code;
mod data;
mod driver;
mod effects;
mod hooks;
mod inspector;
mod order;
mod run;
mod services;
mod watch;

use std::any::Any;

use shakedown_float::Model;
use shakedown_program::Program;

pub use self::arguments::Args;
pub use self::code::Executed;
pub use self::driver::Driver;
pub use self::effects::Ledger;
use self::hooks::Hooks;
pub use self::inspector::Inspector;
pub use self::order::{Declared, reverse_numbers};
use self::run::Calls;
pub use self::run::{DEFAULT_LIMIT, Pause, RETURN_ADDRESS, Run};
pub use self::services::Services;
pub use self::watch::Tracing;
use crate::call::Convention;
use crate::cpu::{Cpu, Snapshot};
use crate::error::{Error, Result};
use crate::exec::Executor;
use crate::platform::Platform;
use crate::register::Register;

/// The room that calls are sure to have for their stack.
const STACK_SIZE: u32 = 1 << 20;

/// An emulated CPU and its memory, with a program loaded.
pub struct Machine {
    program: Program,
    model: Model,
    platform: &'static Platform,
    convention: &'static Convention,
    cpu: Box<Cpu>,
    pub(crate) executor: Executor,
    hooks: Hooks,
    calls: Calls,
    checkpoint: Box<Snapshot>,
    attachments: Vec<Box<dyn Any + Send + Sync>>,
}

impl Machine {
    /// Loads `program` into zeroed memory. No constructor runs. A platform with IEEE floats
    /// ignores `model`.
    pub fn new(program: &Program, model: Model) -> Result<Self> {
        let platform = Platform::for_program(program)?;
        let ram = platform.ram().start;
        let (mut executor, cpu) =
            Executor::new(platform, (platform.isa)(model)).map_err(Error::Start)?;
        let mut cpu = Box::new(cpu);
        executor.stop_at(RETURN_ADDRESS, &mut cpu.memory);
        for (place, bytes) in program.segments().chain(program.other_memory()) {
            cpu.memory
                .load_segment(place, bytes)
                .map_err(Error::Memory)?;
            if program.ram().is_none() {
                cpu.memory.unreserve_from(place.wrapping_sub(ram));
            }
        }

        let mut top = platform.map.stack_top.unwrap_or(0);
        cpu.stack_floor = program.end();
        // Any byte of a RAM dump may be live, zeros included.
        if program.ram().is_some()
            || cpu.stack_floor + STACK_SIZE > top
            || program.has_data_in(top - STACK_SIZE..top)
        {
            let stack = cpu.memory.allocate(STACK_SIZE as usize, true);
            cpu.stack_floor = stack.expect("the arena is empty");
            top = cpu.stack_floor + STACK_SIZE;
            cpu.memory.checkpoint();
        }
        cpu.memory.set_stack(top - STACK_SIZE..top);
        Ok(Self {
            program: program.clone(),
            model,
            platform,
            convention: (platform.convention)(program.abi()),
            checkpoint: Box::new(cpu.snapshot()),
            cpu,
            executor,
            hooks: Hooks::default(),
            calls: Calls::new(program.gp().unwrap_or(0), top),
            attachments: Vec::new(),
        })
    }

    /// The program that it was made with.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Its float model.
    pub fn model(&self) -> Model {
        self.model
    }

    /// Its console.
    pub fn platform(&self) -> &'static Platform {
        self.platform
    }

    /// A register's value.
    #[inline]
    pub fn register(&self, register: Register) -> u128 {
        self.note_register_read(register);
        self.platform.register(&self.cpu, register)
    }

    /// Sets a register, as far as it has the bits and can be written. A call starts by clearing the
    /// general registers, so pass those as [`Value::In`](crate::Value::In).
    #[inline]
    pub fn set_register(&mut self, register: Register, value: u128) {
        self.cpu
            .late
            .take_if(|late| register == Register::Gpr(late.register as u8));
        self.platform.set_register(&mut self.cpu, register, value);
    }

    /// Makes the present state the one that [`reset`](Self::reset) returns to.
    pub fn checkpoint(&mut self) {
        *self.checkpoint = self.cpu.snapshot();
        self.cpu.memory.checkpoint();
    }

    /// Returns memory, registers and allocations to the last checkpoint, or else to the start.
    pub fn reset(&mut self) {
        self.cpu.restore(&self.checkpoint);
        self.cpu.memory.reset();
        self.calls.instructions = 0;
    }
}
