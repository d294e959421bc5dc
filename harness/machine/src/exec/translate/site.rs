//! The places where translated code needs Rust. It names one by putting its number in `SCRATCH`.

use slab::Slab;

use crate::cpu::{Cpu, Moment};
use crate::isa::word::Word;
use crate::isa::{Handler, SCRATCH, Test};

/// The register that counts down the steps that translated code may still take.
pub const BUDGET: u32 = 27;

/// The guest's values of `SCRATCH` and `BUDGET`, which are k0 and k1, while translated code runs.
pub type Parked = [u64; 2];

pub fn swap_parked(cpu: &mut Cpu, parked: &mut Parked) {
    cpu.core.gpr[SCRATCH as usize..=BUDGET as usize].swap_with_slice(parked);
}

pub type Sites = Slab<Site>;

pub enum Site {
    /// Instructions that Rust runs in the middle of a block.
    Batch(Batch),
    /// The instruction at this address, which Unicorn runs and may refuse.
    Native(u32, Resume),
    /// Translated code ends, and the guest goes on from this address.
    Leave(u32),
}

/// How the stepper takes over an instruction that did not go through, to repeat it.
#[derive(Clone, Copy)]
pub struct Resume {
    /// The instruction, or the branch whose delay slot it is.
    pub pc: u32,
    /// The steps that its block paid for and did not take.
    pub refund: u32,
}

#[derive(Clone, Copy)]
pub struct Op {
    pub run: Handler,
    pub word: Word,
    /// Its address, and its time counted from the end of its block.
    pub moment: Moment,
}

#[derive(Default)]
pub struct Batch {
    pub ops: Vec<Op>,
    pub resumes: Vec<Resume>,
    /// The test of the branch that follows.
    pub test: Option<(Test, Word)>,
    /// Whether any of it names k0 or k1.
    pub needs_parked: bool,
}

impl Batch {
    /// Gives the test's result, unless an instruction fails. `end` is when the block will end.
    #[inline(always)]
    pub fn run(&self, cpu: &mut Cpu, parked: &mut Parked, end: Moment) -> Result<bool, Resume> {
        if self.needs_parked {
            return self.run_with_parked(cpu, parked, end);
        }
        self.run_ops(cpu, end)
    }

    #[cold]
    fn run_with_parked(
        &self,
        cpu: &mut Cpu,
        parked: &mut Parked,
        end: Moment,
    ) -> Result<bool, Resume> {
        swap_parked(cpu, parked);
        let result = self.run_ops(cpu, end);
        swap_parked(cpu, parked);
        result
    }

    #[inline(always)]
    fn run_ops(&self, cpu: &mut Cpu, end: Moment) -> Result<bool, Resume> {
        let mut ops = self.ops.iter();
        while let Some(op) = ops.next() {
            cpu.now = Moment(end.0.wrapping_add(op.moment.0));
            (op.run)(cpu, op.word);
            if cpu.fault.is_some() {
                cpu.fault = None;
                return Err(self.resumes[self.ops.len() - ops.len() - 1]);
            }
        }
        Ok(self.test.is_some_and(|(test, word)| test(cpu, word)))
    }
}
