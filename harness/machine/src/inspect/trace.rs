//! A record of what the guest did, for explaining a result.

use crate::cpu::Cpu;
use crate::platform::Platform;
use crate::register::Register;

/// One thing that happened while tracing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the fields are described with their variants")]
pub enum Traced {
    /// The instruction `word` at `pc` ran, and changed these registers to these values.
    Instruction {
        pc: u32,
        word: u32,
        results: Vec<(Register, u128)>,
    },
    /// The function at `to` was called by the instruction at `from`, or else by the host.
    Call { from: Option<u32>, to: u32 },
    /// The innermost call returned, by itself or through its hook.
    Return,
    /// The hook at `address` ran.
    Hook { address: u32 },
}

pub struct TraceLog {
    pub platform: &'static Platform,
    pub events: Vec<Traced>,
    pub instructions: bool,
}

impl TraceLog {
    /// The value of every register, if instructions are being recorded.
    pub fn registers(&self, cpu: &Cpu) -> Option<Vec<u128>> {
        self.instructions.then(|| {
            let mut values = Vec::with_capacity(Register::all().size_hint().0);
            // Unlike `collect`, this compiles to a plain loop for each bank.
            Register::all().for_each(|it| values.push(self.platform.register(cpu, it)));
            values
        })
    }

    /// Records the instruction that has just run. `before` is from [`registers`](Self::registers).
    pub fn add_instruction(&mut self, cpu: &Cpu, word: u32, before: &[u128]) {
        let after = self.registers(cpu).unwrap_or_default();
        let changed = (0..after.len()).filter(|&index| after[index] != before[index]);
        let results = changed.filter_map(|index| Some((Register::all().nth(index)?, after[index])));
        let (pc, results) = (cpu.now.pc(), results.collect());
        self.events.push(Traced::Instruction { pc, word, results });
    }
}
