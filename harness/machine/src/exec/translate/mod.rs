//! Runs hot guest code, by translating it into MIPS64 that is safe to give to Unicorn.
//!
//! Unicorn never fetches a guest word. It runs the integer instructions, loads, stores and
//! branches of the translation, and calls Rust for batches of everything else. Translated code
//! raises no fault: it stops before an instruction that does not go through, for the stepper to
//! repeat.

mod block;
mod cache;
mod emit;
mod path;
mod region;
mod running;
mod site;
mod sources;

use std::io;

use rustc_hash::FxHashSet;

use self::cache::{Cache, Room};
use self::path::Reader;
use self::region::{Reach, Region};
use self::running::{Interruption, Running};
use self::site::{BUDGET, Resume, Site, swap_parked};
use self::sources::Sources;
use super::step::Decoded;
use crate::cpu::Cpu;
use crate::fault::Access;
use crate::isa::{Isa, SCRATCH};
use crate::memory::{Memory, in_order};
use crate::unicorn::Unicorn;

/// How many steps translated code can take past its budget. Between two looks at the budget, no
/// block of a region runs twice.
pub const OVERSHOOT: u64 = (region::MAX_STEPS + 4 * (path::MAX_STEPS + 2)) as u64;

pub struct Translator {
    unicorn: Unicorn<Running>,
    isa: &'static Isa,
    running: Running,
    sources: Sources,
    /// The instructions that Unicorn has refused, such as stores to a page with code. Rust runs
    /// them from then on, which is much cheaper than stopping.
    refused: FxHashSet<u32>,
}

impl Translator {
    pub fn new(unicorn: Unicorn<Running>, isa: &'static Isa) -> Self {
        let running = Running {
            cache: Cache::new(),
            parked: [0; 2],
            deadline: 0,
            first_runs: Vec::new(),
            interruption: None,
        };
        Self {
            unicorn,
            isa,
            running,
            sources: Sources::default(),
            refused: FxHashSet::default(),
        }
    }

    /// Drops the regions that were made from the instruction at `address`.
    pub fn forget(&mut self, address: u32, memory: &mut Memory) {
        if let Ok(offsets) = memory.locate(address, Access::Execute) {
            let regions = self.sources.take_if_source(offsets.start, memory);
            self.drop_regions(regions.into_iter().flatten(), memory);
        }
    }

    fn drop_regions(&mut self, regions: impl IntoIterator<Item = u32>, memory: &mut Memory) {
        for pc in regions {
            self.running.cache.remove(pc);
            memory.stale_tlb = true;
        }
    }

    /// Runs from `pc` for about `budget` steps, or up to code that is no hotter than `hot` or that
    /// needs the stepper. Gives where it stopped, and after how many steps.
    #[inline(always)]
    pub fn run(
        &mut self,
        cpu: &mut Cpu,
        code: &mut Decoded,
        mut pc: u32,
        budget: u64,
        hot: u32,
    ) -> io::Result<(u32, u64)> {
        for page in cpu.memory.take_overwritten() {
            let regions = self.sources.take_if_changed(page, &mut cpu.memory);
            self.drop_regions(regions.into_iter().flatten(), &mut cpu.memory);
        }
        let (start, mut left) = (cpu.now, budget);
        self.running.deadline = (start.clock().wrapping_add(1)).wrapping_add(budget as u32);
        while self.running.cache.regions.contains_key(&pc) || self.translate(cpu, code, pc, left)? {
            if std::mem::take(&mut cpu.memory.stale_tlb) {
                self.unicorn.flush_tlb()?;
            }
            self.running.parked = [0, left];
            swap_parked(cpu, &mut self.running.parked);
            cpu.memory.in_translation = true;
            let outcome = self.unicorn.run(emit::entry(pc), &mut self.running, cpu);
            cpu.memory.in_translation = false;
            let (site, unspent) = (cpu.get32(SCRATCH as usize), cpu.get(BUDGET as usize));
            swap_parked(cpu, &mut self.running.parked);
            outcome?;

            let interruption = self.running.interruption.take();
            // Code that hot code leads to is probably hot too, and each exit to it is costly.
            let warmer = |heat: u32| heat.saturating_add(hot / 64);
            let goes_on = matches!(interruption, Some(Interruption::Untranslated(to))
                if code.warm(to, &cpu.memory, warmer) >= Some(hot));
            let (resume, refused) = self.resumption(interruption, site)?;
            (pc, left) = (resume.pc, unspent.wrapping_add(resume.refund.into()));
            self.record_first_runs(code, left, &mut cpu.memory);
            if let Some(address) = refused.filter(|&address| self.refused.insert(address)) {
                self.forget(address, &mut cpu.memory);
            }
            if !goes_on || (left as i64) < 0 {
                break;
            }
        }
        let steps = budget.wrapping_sub(left);
        cpu.now = start;
        cpu.wait(steps as u32);
        Ok((pc, steps))
    }

    /// Where the guest goes on, and the instruction that Unicorn refused, if it did.
    #[inline(always)]
    fn resumption(
        &self,
        interruption: Option<Interruption>,
        site: u32,
    ) -> io::Result<(Resume, Option<u32>)> {
        Ok(
            match (interruption, self.running.cache.sites.get(site as usize)) {
                (Some(Interruption::Left(resume)), _) => (resume, None),
                (Some(Interruption::Untranslated(pc)), _) | (None, Some(&Site::Leave(pc))) => {
                    (Resume { pc, refund: 0 }, None)
                }
                (None, Some(&Site::Native(address, resume))) => (resume, Some(address)),
                (None, _) => return Err(io::Error::other("Unicorn stopped for no known reason")),
            },
        )
    }

    /// Gives whether there is a translation now.
    #[inline(never)]
    fn translate(
        &mut self,
        cpu: &mut Cpu,
        code: &Decoded,
        pc: u32,
        budget: u64,
    ) -> io::Result<bool> {
        let (cache, memory) = (&mut self.running.cache, &mut cpu.memory);
        if memory.fetch(pc).is_err() {
            return Ok(false);
        }
        match cache.make_room() {
            Room::None => return Ok(false),
            Room::AfterFlush => {
                self.unicorn.flush_blocks()?;
                memory.stale_tlb = true;
            }
            Room::Enough => (),
        }
        let mut reader = Reader {
            isa: self.isa,
            memory,
            code,
            refused: &self.refused,
            read: Vec::new(),
        };
        let region = Region::new(pc, &mut reader, &mut cache.sites, cpu.stack_floor);
        let (read, words) = (reader.read, region.words.clone());
        self.sources.add(pc, &read, memory);
        let page = self.unicorn.code_page(cache.insert(pc, region));
        for (place, word) in page.iter_mut().zip(words) {
            *place = in_order(memory.is_big_endian(), word);
        }
        // Unicorn does not report an engine's first blocks, and this one is about to run.
        self.running.first_runs.push((emit::entry(pc), budget));
        Ok(true)
    }

    /// Unicorn compiles a block just before it first runs, which makes coverage free. If the block
    /// was left early, its region is dropped, so that the rest is reported when it does run.
    #[inline]
    fn record_first_runs(&mut self, code: &mut Decoded, left: u64, memory: &mut Memory) {
        let mut unfinished = Vec::new();
        for (block, budget) in self.running.first_runs.drain(..) {
            let region = self.running.cache.regions.get_mut(&emit::owner(block));
            let reach = region.and_then(|region| region.unreached.remove(&block));
            let Some(Reach { steps, direction }) = reach else {
                continue;
            };
            let (ran, rest) = steps.split_at(steps.len().min(budget.wrapping_sub(left) as usize));
            ran.iter().for_each(|&pc| code.reach((pc, None), memory));
            let direction = direction.map(|(pc, taken)| (pc, Some(taken)));
            let (gone, not_gone) = if ran.is_empty() {
                (None, direction)
            } else {
                (direction, None)
            };
            gone.into_iter()
                .for_each(|direction| code.reach(direction, memory));
            let mut missing = rest.iter().map(|&pc| (pc, None)).chain(not_gone);
            if missing.any(|it| !code.has_reached(it)) {
                unfinished.push(emit::owner(block));
            }
        }
        self.drop_regions(unfinished, memory);
    }
}

#[cfg(test)]
impl Translator {
    /// Lowers the limits on regions, and on refusals before room is made.
    pub fn shrink(&mut self, regions: usize, refusals: usize) {
        self.running.cache.limits = (regions, refusals);
    }

    pub fn use_isa(&mut self, isa: &'static Isa) {
        self.isa = isa;
    }

    pub fn regions(&self) -> usize {
        self.running.cache.regions.len()
    }
}
