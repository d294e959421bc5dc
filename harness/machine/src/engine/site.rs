//! The places where translated code needs Rust. It names one by putting its index in `SCRATCH`.

use crate::cpu::Cpu;
use crate::isa::word::Word;
use crate::isa::{Handler, SCRATCH, Test};

/// The register that counts down the steps that translated code may still take.
pub const BUDGET: u32 = 27;

/// The guest's values of `SCRATCH` and `BUDGET`, which are k0 and k1, while translated code runs.
pub type Parked = [u64; 2];

pub fn swap_parked(cpu: &mut Cpu, parked: &mut Parked) {
    cpu.core.gpr[SCRATCH as usize..=BUDGET as usize].swap_with_slice(parked);
}

#[derive(Clone, Copy)]
pub struct Op {
    pub run: Handler,
    pub word: Word,
    pub pc: u32,
}

pub enum Site {
    /// Instructions that Rust runs in the middle of a block.
    Batch(Batch),
    /// A load or store that Unicorn runs. Rust repeats it only to learn why it failed.
    Access(Op),
    /// The engine stops, and the guest goes on from this address.
    Leave(u32),
}

#[derive(Default)]
pub struct Batch {
    pub ops: Vec<Op>,
    /// The test of the branch that follows.
    pub test: Option<(Test, Word)>,
    /// Whether any of it names k0 or k1.
    pub needs_parked: bool,
}

impl Batch {
    /// Gives the test's result, or the address of the instruction that faulted.
    #[inline(always)]
    pub fn run(&self, cpu: &mut Cpu, parked: &mut Parked) -> Result<bool, u32> {
        if self.needs_parked {
            return self.run_with_parked(cpu, parked);
        }
        self.run_ops(cpu)
    }

    #[cold]
    fn run_with_parked(&self, cpu: &mut Cpu, parked: &mut Parked) -> Result<bool, u32> {
        swap_parked(cpu, parked);
        let result = self.run_ops(cpu);
        swap_parked(cpu, parked);
        result
    }

    #[inline(always)]
    fn run_ops(&self, cpu: &mut Cpu) -> Result<bool, u32> {
        for op in &self.ops {
            (op.run)(cpu, op.word);
            if cpu.fault.is_some() {
                return Err(op.pc);
            }
        }
        Ok(self.test.is_some_and(|(test, word)| test(cpu, word)))
    }
}
