//! What Rust does for translated code while Unicorn runs it.

use unicorn_engine::{MemType, Prot, TlbEntry};

use super::cache::Cache;
use super::emit;
use super::site::{BUDGET, Parked, Resume, Site};
use crate::cpu::{Cpu, Moment};
use crate::fault::Access;
use crate::isa::SCRATCH;
use crate::unicorn::{CODE_BASE, Host, PAGE, Ram, Registers};

pub struct Running {
    pub cache: Cache,
    pub parked: Parked,
    /// What the clock will show when the budget is used up.
    pub deadline: u32,
    /// The blocks that Unicorn has just compiled, each with the budget at its start.
    pub first_runs: Vec<(u64, u64)>,
    pub interruption: Option<Interruption>,
}

/// Why Rust stopped Unicorn.
pub enum Interruption {
    Untranslated(u32),
    Left(Resume),
}

impl Host for Running {
    type Guest = Cpu;

    #[inline(always)]
    fn parts(cpu: &mut Cpu) -> (&mut Registers, &mut Ram) {
        (&mut cpu.core, &mut cpu.memory.ram)
    }

    #[inline(always)]
    fn subtraction(&mut self, cpu: &mut Cpu, site: u64) -> bool {
        let batch = match self.cache.sites.get(site as usize) {
            Some(Site::Batch(batch)) => batch,
            Some(&Site::Leave(pc)) => {
                self.interruption = Some(Interruption::Left(Resume { pc, refund: 0 }));
                return true;
            }
            _ => unreachable!("only a call to Rust subtracts"),
        };
        let budget = cpu.get(BUDGET as usize);
        let end = Moment::new(self.deadline.wrapping_sub(budget as u32), 0);
        let answer = match batch.run(cpu, &mut self.parked, end) {
            Ok(answer) => answer.into(),
            Err(resume) => {
                self.interruption = Some(Interruption::Left(resume));
                u64::MAX
            }
        };
        // The subtraction goes ahead after we return, and takes the budget off again.
        cpu.core.gpr[SCRATCH as usize] = answer.wrapping_add(budget);
        false
    }

    fn map(&mut self, cpu: &mut Cpu, page: u64, access: MemType) -> Option<TlbEntry> {
        // The guest's addresses have 32 bits, whatever the rest of the register holds.
        let locate = |access| {
            let area = cpu.memory.locate(page as u32, access).ok()?;
            (area.len() >= PAGE).then_some(area.start)
        };
        let (offset, perms) = match access {
            MemType::FETCH => {
                let Some(region) = self.cache.regions.get(&emit::owner(page)) else {
                    self.interruption = Some(Interruption::Untranslated(emit::owner(page)));
                    return None;
                };
                (CODE_BASE as usize + region.page * PAGE, Prot::EXEC)
            }
            MemType::WRITE => {
                let (offset, readable) = (locate(Access::Write)?, locate(Access::Read).is_some());
                let perms = if readable {
                    Prot::READ | Prot::WRITE
                } else {
                    Prot::WRITE
                };
                cpu.memory
                    .prepare(offset / PAGE)
                    .then_some((offset, perms))?
            }
            _ => (locate(Access::Read)?, Prot::READ),
        };
        let paddr = offset as u64;
        Some(TlbEntry { paddr, perms })
    }

    fn first_run(&mut self, cpu: &mut Cpu, pc: u64) {
        self.first_runs.push((pc, cpu.get(BUDGET as usize)));
    }

    fn abandon(cpu: &mut Cpu) {
        // Both the check after a call to Rust and the next check of the budget will stop.
        (
            cpu.core.gpr[SCRATCH as usize],
            cpu.core.gpr[BUDGET as usize],
        ) = (-2_i64 as u64, u64::MAX);
    }
}
