//! Runs guest code in two tiers over the same rows.
//!
//! All code starts in the [stepper](step). What turns hot is [translated](translate) for Unicorn,
//! unless someone is watching. Results, faults, step counts and coverage are the same in both.

#[cfg(test)]
mod lockstep;
mod step;
mod translate;

use std::io;

pub use self::step::instruction::{self, Flow};
use self::step::{Decoded, Reached, Stepper};
use self::translate::{OVERSHOOT, Translator};
use crate::cpu::Cpu;
use crate::fault::FaultKind;
use crate::inspect::TraceLog;
use crate::isa::Isa;
use crate::memory::Memory;
use crate::platform::Platform;
use crate::unicorn::Unicorn;

/// Translating an instruction costs as much as stepping it some hundred times.
const HOT: u32 = 1000;
/// Starting Unicorn costs as much as this many steps.
const WORTHWHILE_STEPS: u64 = 48;
/// How often code is stepped after its translation has stopped sooner than that.
const PATIENCE: u32 = 64;
const LONG_RUNS: usize = 61;

/// Where the guest is.
#[derive(Clone, Copy)]
pub struct Position {
    pub pc: u32,
    /// If `pc` is a delay slot, where the guest goes after it.
    pub then: Option<u32>,
}

impl Position {
    pub fn at(pc: u32) -> Self {
        Self { pc, then: None }
    }
}

/// Why a tier gave control back.
pub enum Exit {
    /// It met a stop, or used up its steps.
    Stop,
    /// It met hot code.
    Hot,
    /// The `syscall` at this address has to be served.
    Syscall(u32),
    /// The instruction that the guest is at failed.
    Fault(FaultKind),
}

pub struct Executor {
    pub isa: &'static Isa,
    is_usual: bool,
    code: Decoded,
    translator: Translator,
    /// Some addresses from which translated code last ran for long enough.
    long_runs: [Option<u32>; LONG_RUNS],
    pub trace: Option<TraceLog>,
    /// How many jumps to an address make it hot.
    pub hot: u32,
}

impl Executor {
    pub fn new(platform: &'static Platform, isa: &'static Isa) -> io::Result<(Self, Cpu)> {
        let (unicorn, registers, ram) = Unicorn::new(platform.map.order)?;
        let mut cpu = Cpu::new(registers, Memory::new(ram, &platform.map));
        (platform.start)(&mut cpu);
        let executor = Self {
            isa,
            is_usual: !isa.has_late_rows && !cpu.memory.is_big_endian(),
            code: Decoded::default(),
            translator: Translator::new(unicorn, isa),
            long_runs: [None; LONG_RUNS],
            trace: None,
            hot: HOT,
        };
        Ok((executor, cpu))
    }

    /// Makes both tiers stop before `address` from now on.
    pub fn stop_at(&mut self, address: u32, memory: &mut Memory) {
        if self.code.stop_at(address, memory.map) {
            self.translator.forget(address, memory);
        }
    }

    /// What has been reached for the first time since this was last asked.
    pub fn take_reached(&mut self) -> Vec<Reached> {
        std::mem::take(&mut self.code.fresh)
    }

    #[inline(always)]
    fn slot(pc: u32) -> usize {
        pc as usize % LONG_RUNS
    }

    /// Runs at least one instruction and at most `limit`. Gives why it ended, and how many it ran.
    #[inline(always)]
    pub fn run(
        &mut self,
        cpu: &mut Cpu,
        position: &mut Position,
        limit: u64,
    ) -> io::Result<(Exit, u64)> {
        let (mut steps, mut insist) = (0, false);
        loop {
            // Translated code looks at its budget only now and then, so the last steps are stepped.
            let budget = (limit - steps).saturating_sub(OVERSHOOT);
            let is_watched = self.trace.is_some() || cpu.memory.is_watched();
            let hot = if budget == 0 || is_watched {
                u32::MAX
            } else {
                self.hot
            };
            // The stepper is slow to start, so it is passed over where it would only hand on.
            let is_known_hot = !insist
                && hot != u32::MAX
                && position.then.is_none()
                && cpu.late.is_none()
                && self.long_runs[Self::slot(position.pc)] == Some(position.pc);
            if !is_known_hot {
                let (isa, trace) = (self.isa, &mut self.trace);
                let stepper = Stepper {
                    cpu,
                    isa,
                    trace,
                    limit,
                    hot,
                    insist,
                };
                let exit = match is_watched {
                    true => stepper.run::<true, false>(&mut self.code, position, &mut steps),
                    false if self.is_usual => {
                        stepper.run::<false, true>(&mut self.code, position, &mut steps)
                    }
                    false => stepper.run::<false, false>(&mut self.code, position, &mut steps),
                };
                if !matches!(exit, Exit::Hot) {
                    return Ok((exit, steps));
                }
            }
            insist = true;
            let (entry, budget) = (position.pc, (limit - steps).saturating_sub(OVERSHOOT));
            if budget > 0 {
                let (pc, ran) = self
                    .translator
                    .run(cpu, &mut self.code, entry, budget, hot)?;
                (*position, steps) = (Position::at(pc), steps + ran);
                self.long_runs[Self::slot(entry)] = (ran >= WORTHWHILE_STEPS).then_some(entry);
                if ran < WORTHWHILE_STEPS {
                    self.code
                        .warm(entry, &cpu.memory, |_| hot.saturating_sub(PATIENCE));
                }
                // Translated code mostly ends at a hook or a return, and the stepper is slow to start.
                if steps > 0 && self.code.stops.contains(&pc) {
                    return Ok((Exit::Stop, steps));
                }
            }
        }
    }
}
