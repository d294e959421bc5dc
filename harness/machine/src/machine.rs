//! The machine: what it owns, and its settings.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use shakedown_float::Model;
use shakedown_program::{Abi, Program};

use crate::coverage::{Coverage, Recorder};
use crate::cpu::{Cpu, Snapshot};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::fault::Access;
use crate::isa::Isa;
use crate::memory::Memory;
use crate::pointer::Place;
use crate::register::Register;
use crate::run::{RETURN_ADDRESS, STACK_TOP};
use crate::trace::{Event, Origin, Trace, WriteLog, Writer};

/// The step limit of a new machine: about a second of a PS2's time.
pub const DEFAULT_LIMIT: u64 = 300_000_000;

/// The room that calls are sure to have for their stack.
const STACK_SIZE: u32 = 1 << 20;

pub(crate) type Hook = Arc<dyn Fn(&mut Machine) -> Result<()> + Send + Sync>;

/// An emulated CPU and its memory, with a program loaded.
pub struct Machine {
    pub(crate) engine: Engine,
    pub(crate) cpu: Box<Cpu>,
    pub(crate) isa: &'static Isa,
    pub(crate) program: Program,
    model: Model,
    checkpoint: Box<Snapshot>,
    /// A breakpoint has no hook.
    pub(crate) hooks: FxHashMap<u32, Option<Hook>>,
    pub(crate) on_syscall: Option<Hook>,
    pub(crate) on_poll: Option<Box<dyn Fn() -> Result<()> + Send + Sync>>,
    /// Kept here, since the program may have to search its symbols for it.
    pub(crate) gp: u32,
    pub(crate) stack_top: u32,
    pub(crate) limit: u64,
    pub(crate) steps: u64,
    /// Work of hooks that the running call has yet to count.
    pub(crate) charged: u64,
    /// How many hooks are running.
    pub(crate) depth: u32,
    pub(crate) coverage: Recorder,
    pub(crate) trace: Option<Trace>,
    pub(crate) attachments: Vec<Box<dyn std::any::Any + Send + Sync>>,
}

impl Machine {
    /// Loads `program` into zeroed memory. No constructor runs. MIPS32 ignores `model`.
    pub fn new(program: &Program, model: Model) -> Result<Self> {
        let isa = Isa::of(program.abi(), model);
        let started = Memory::new(program.abi(), program.segments())
            .and_then(|memory| Engine::new(isa, memory));
        let (mut engine, cpu) = started.map_err(Error::Start)?;
        engine.stop_at(RETURN_ADDRESS, &cpu.memory);
        let mut machine = Self {
            engine,
            checkpoint: Box::new(cpu.snapshot()),
            cpu: Box::new(cpu),
            isa,
            program: program.clone(),
            model,
            hooks: FxHashMap::default(),
            on_syscall: None,
            on_poll: None,
            gp: program.gp().unwrap_or(0),
            stack_top: STACK_TOP,
            limit: DEFAULT_LIMIT,
            steps: 0,
            charged: 0,
            depth: 0,
            coverage: Recorder::default(),
            trace: None,
            attachments: Vec::new(),
        };
        // Any byte of a RAM dump may be live, zeros included.
        if program.ram().is_some() || program.end() > STACK_TOP - STACK_SIZE {
            machine.stack_top = machine.alloc_bytes(STACK_SIZE as usize)? + STACK_SIZE;
            machine.checkpoint();
        }
        Ok(machine)
    }

    /// The lowest address of the same byte. Hooks and breakpoints go by it.
    pub fn unmirrored(address: u32) -> u32 {
        Memory::unmirrored(address)
    }

    /// The program that it was made with.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Its float model.
    pub fn model(&self) -> Model {
        self.model
    }

    /// A register's value.
    #[inline]
    pub fn register(&self, register: Register) -> u128 {
        register.get(&self.cpu)
    }

    /// Sets a register, as far as it has the bits and can be written.
    #[inline]
    pub fn set_register(&mut self, register: Register, value: u128) {
        // MIPS32 runs on 64-bit registers that are always sign-extended.
        let narrow = self.program.abi() == Abi::O32;
        register.set(
            &mut self.cpu,
            if narrow {
                (value as i32 as u64).into()
            } else {
                value
            },
        );
    }

    /// Replaces the function at `place`: `hook` runs instead, and the guest resumes at ra.
    ///
    /// Hooks outlive a [`reset`](Self::reset), so one that has state should keep it in guest memory.
    pub fn hook(
        &mut self,
        place: impl Place,
        hook: impl Fn(&mut Self) -> Result<()> + Send + Sync + 'static,
    ) -> Result<()> {
        self.set_hook(place, Some(Arc::new(hook)))
    }

    /// Replaces the function at `place` with a pause of [`advance`](Self::advance).
    pub fn breakpoint(&mut self, place: impl Place) -> Result<()> {
        self.set_hook(place, None)
    }

    fn set_hook(&mut self, place: impl Place, hook: Option<Hook>) -> Result<()> {
        let address = place.resolve(&self.program)?;
        self.engine.stop_at(address, &self.cpu.memory);
        self.hooks.insert(Memory::unmirrored(address), hook);
        Ok(())
    }

    /// Removes the hook or breakpoint at `place`, if there is one.
    pub fn unhook(&mut self, place: impl Place) -> Result<()> {
        self.hooks
            .remove(&Memory::unmirrored(place.resolve(&self.program)?));
        Ok(())
    }

    /// Serves `syscall`. Without a handler it is a fault.
    pub fn on_syscall(
        &mut self,
        handler: impl Fn(&mut Self) -> Result<()> + Send + Sync + 'static,
    ) {
        self.on_syscall = Some(Arc::new(handler));
    }

    /// Asks `poll` every few milliseconds of a long call. Its error ends the call.
    pub fn on_poll(&mut self, poll: impl Fn() -> Result<()> + Send + Sync + 'static) {
        self.on_poll = Some(Box::new(poll));
    }

    /// Makes any later call fail if it takes more than `steps`.
    pub fn set_limit(&mut self, steps: u64) {
        self.limit = steps;
    }

    /// In a hook, counts its work against the call's limit as that many steps, so that an endless
    /// loop around a costly hook ends soon. A nested call counts by itself.
    pub fn charge(&mut self, steps: u64) {
        self.charged = self.charged.saturating_add(steps);
    }

    /// The length of the last call: one step for each instruction and each hook. After a fault it
    /// can be up to 60 too high.
    pub fn steps(&self) -> u64 {
        self.steps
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
    }

    /// What the guest has reached for the first time since this was last called.
    pub fn take_coverage(&mut self) -> Coverage {
        std::mem::take(&mut self.coverage.fresh)
    }

    /// Starts a fresh record of calls, hooks and writes. The guest runs slower, to the same result.
    pub fn start_trace(&mut self) {
        self.trace = Some(Trace::default());
        self.cpu.memory.log = Some(WriteLog::default());
    }

    /// While tracing, also records each instruction and its results, or stops doing so.
    pub fn trace_instructions(&mut self, wanted: bool) {
        if let Some(trace) = &mut self.trace {
            trace.instructions = wanted;
        }
    }

    /// The events recorded so far.
    pub fn trace(&self) -> &[Event] {
        self.trace.as_ref().map_or(&[], |trace| &trace.events)
    }

    /// Removes and gives the events recorded so far. The record of writes stays.
    pub fn take_trace(&mut self) -> Vec<Event> {
        self.trace
            .as_mut()
            .map(|trace| std::mem::take(&mut trace.events))
            .unwrap_or_default()
    }

    /// Ends tracing and drops the record.
    pub fn stop_trace(&mut self) {
        (self.trace, self.cpu.memory.log) = (None, None);
    }

    /// Who last wrote any of the `length` bytes at `origin` before they were read, if the trace saw it.
    pub fn last_writer(&self, origin: Origin, length: usize) -> Option<Writer> {
        let offsets = self.offsets(origin.address, length, Access::Read).ok()?;
        self.cpu
            .memory
            .log
            .as_ref()?
            .last_writer(offsets, origin.moment)
    }

    #[inline]
    pub(crate) fn note(&mut self, event: impl FnOnce() -> Event) {
        if let Some(trace) = &mut self.trace {
            trace.events.push(event());
        }
    }

    /// Says who the next writes are from, and gives who the last were from.
    #[inline]
    pub(crate) fn attribute(&mut self, writer: Writer) -> Writer {
        self.cpu.memory.log.as_mut().map_or(Writer::Host, |log| {
            std::mem::replace(&mut log.writer, writer)
        })
    }
}
