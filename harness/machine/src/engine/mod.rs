//! Runs guest code quickly, by translating it into MIPS64 that is safe to give to Unicorn.
//!
//! Unicorn never fetches a guest word. It runs the integer instructions, loads, stores and
//! branches of the translation, and calls Rust for batches of everything else.

mod block;
mod emit;
mod path;
mod region;
mod site;
mod sources;

use std::io;

use rustc_hash::{FxHashMap, FxHashSet};
use unicorn_engine::{MemType, Prot, TlbEntry};

use self::path::Reader;
use self::region::{Reach, Region};
use self::site::{BUDGET, Parked, Site, swap_parked};
use self::sources::Sources;
use crate::coverage::Recorder;
use crate::cpu::Cpu;
use crate::fault::Access;
use crate::isa::{Isa, SCRATCH};
use crate::memory::Memory;
use crate::pages::{PAGE, Pages};
use crate::unicorn::{Callbacks, Unicorn};

/// When this many regions have been made, all are dropped and translation starts again.
const MAX_REGIONS: usize = 4096;
/// The physical address of the translations. Guest memory is at 0.
const CODE_BASE: u64 = 0x1000_0000;

pub struct Engine {
    unicorn: Unicorn,
    isa: &'static Isa,
    code: Pages<{ MAX_REGIONS * PAGE }>,
    /// A page is never reused before a flush, so Unicorn's blocks from a dropped one stay unreachable.
    pages_used: usize,
    regions: FxHashMap<u32, Translated>,
    sites: Vec<Site>,
    sources: Sources,
    stops: FxHashSet<u32>,
    first_runs: Vec<u64>,
}

struct Translated {
    physical: u64,
    /// The blocks that have yet to run.
    unreached: FxHashMap<u64, Reach>,
}

/// Where the engine stopped. If [`Cpu::fault`] is set, that instruction failed.
pub struct Stop {
    pub pc: u32,
    pub steps: u64,
}

/// What the callbacks work on during one start of Unicorn.
struct Running<'a> {
    cpu: &'a mut Cpu,
    sites: &'a [Site],
    regions: &'a FxHashMap<u32, Translated>,
    parked: &'a mut Parked,
    first_runs: &'a mut Vec<u64>,
    untranslated: Option<u32>,
    faulted: Option<u32>,
}

impl Engine {
    pub fn new(isa: &'static Isa, memory: Memory) -> io::Result<(Self, Cpu)> {
        let (mut unicorn, core) = Unicorn::new::<Running>()?;
        let code = Pages::new()?;
        // A store to executable memory is twenty times slower.
        unicorn.attach(0, memory.buffer(), Prot::READ | Prot::WRITE)?;
        unicorn.attach(CODE_BASE, &code, Prot::READ | Prot::EXEC)?;
        let engine = Self {
            unicorn,
            isa,
            code,
            pages_used: 0,
            regions: FxHashMap::default(),
            sites: Vec::new(),
            sources: Sources::default(),
            stops: FxHashSet::default(),
            first_runs: Vec::new(),
        };
        Ok((engine, Cpu::new(core, memory)))
    }

    /// Makes the engine stop before `address` from now on. Stops are never removed, so a hook
    /// that comes and goes costs one translation.
    pub fn stop_at(&mut self, address: u32, memory: &Memory) {
        if self.stops.insert(Memory::unmirrored(address))
            && let Ok(offsets) = memory.locate(address, Access::Execute)
            && let Some(regions) = self.sources.take_if_source(offsets.start)
        {
            self.drop_regions(regions);
        }
    }

    /// Runs from `pc` to a stop, a fault or something unusual, or until about `budget` steps.
    #[inline(always)]
    pub fn run(
        &mut self,
        cpu: &mut Cpu,
        mut pc: u32,
        budget: u32,
        coverage: &mut Recorder,
    ) -> Stop {
        let mut parked = [0, budget.into()];
        swap_parked(cpu, &mut parked);
        let faulted = loop {
            self.catch_up(&mut cpu.memory);
            let mut running = Running {
                cpu,
                sites: &self.sites,
                regions: &self.regions,
                parked: &mut parked,
                first_runs: &mut self.first_runs,
                untranslated: None,
                faulted: None,
            };
            self.unicorn.run(emit::entry(pc), &mut running);
            let Running {
                untranslated,
                faulted,
                ..
            } = running;
            self.record_first_runs(coverage);
            let Some(next) = untranslated else {
                break faulted;
            };
            pc = next;
            self.translate(pc, &mut cpu.memory);
        };
        swap_parked(cpu, &mut parked);
        let [site, left] = parked;
        let pc = faulted.unwrap_or_else(|| match &self.sites[site as usize] {
            Site::Leave(pc) => *pc,
            Site::Access(op) => {
                (op.run)(cpu, op.word);
                assert!(
                    cpu.fault.is_some(),
                    "Unicorn refused the valid access at {:#x}",
                    op.pc
                );
                op.pc
            }
            Site::Batch(_) => unreachable!("a batch that stops the engine says where"),
        });
        Stop {
            pc,
            steps: u64::from(budget).wrapping_sub(left),
        }
    }

    /// Drops whatever writes to memory have made untrue.
    #[inline]
    fn catch_up(&mut self, memory: &mut Memory) {
        if !memory.watched().is_empty() {
            self.drop_changed(memory);
        }
        if std::mem::take(&mut memory.stale_tlb) {
            self.unicorn.flush_tlb();
        }
    }

    fn drop_changed(&mut self, memory: &mut Memory) {
        for &page in memory.watched() {
            if let Some(regions) = self.sources.take_if_changed(page, memory) {
                self.drop_regions(regions);
            }
        }
        memory.code_checked();
    }

    fn drop_regions(&mut self, regions: FxHashSet<u32>) {
        for pc in regions {
            self.regions.remove(&pc);
        }
        self.unicorn.flush_tlb();
    }

    fn translate(&mut self, pc: u32, memory: &mut Memory) {
        self.drop_changed(memory);
        if self.pages_used == MAX_REGIONS {
            (self.pages_used, self.sources) = (0, Sources::default());
            self.regions.clear();
            self.sites.clear();
            self.unicorn.flush_blocks();
            self.unicorn.flush_tlb();
        }
        let mut reader = Reader {
            isa: self.isa,
            memory,
            stops: &self.stops,
            read: Vec::new(),
        };
        let Region { words, reaches } = Region::new(pc, &mut reader, &mut self.sites);
        let read = reader.read;
        self.sources.add(pc, &read, memory);

        let offset = self.pages_used * PAGE;
        self.pages_used += 1;
        self.code.bytes_mut()[offset..offset + PAGE][..words.len() * 4]
            .copy_from_slice(bytemuck::cast_slice(&words));
        self.regions.insert(
            pc,
            Translated {
                physical: CODE_BASE + offset as u64,
                unreached: reaches,
            },
        );
        // Unicorn does not report an engine's first blocks, and this one is about to run.
        self.first_runs.push(emit::entry(pc));
    }

    /// Unicorn translates a block just before it first runs, which makes coverage free.
    #[inline]
    fn record_first_runs(&mut self, coverage: &mut Recorder) {
        while let Some(block) = self.first_runs.pop() {
            let region = self.regions.get_mut(&emit::owner(block));
            if let Some(Reach { steps, direction }) =
                region.and_then(|region| region.unreached.remove(&block))
            {
                steps.into_iter().for_each(|pc| coverage.instruction(pc));
                direction
                    .into_iter()
                    .for_each(|(pc, taken)| coverage.direction(pc, taken));
            }
        }
    }
}

impl Callbacks for Running<'_> {
    #[inline(always)]
    fn subtraction(&mut self, site: u64) {
        let Site::Batch(batch) = &self.sites[site as usize] else {
            unreachable!("only a call to Rust subtracts");
        };
        let answer = batch.run(self.cpu, self.parked).map_or_else(
            |pc| {
                self.faulted = Some(pc);
                u64::MAX
            },
            u64::from,
        );
        // The subtraction goes ahead after we return, and takes the budget off again.
        let registers = &mut self.cpu.core.gpr;
        registers[SCRATCH as usize] = answer.wrapping_add(registers[BUDGET as usize]);
    }

    fn map(&mut self, page: u64, access: MemType) -> Option<TlbEntry> {
        let memory = &mut self.cpu.memory;
        let (offset, perms) = match access {
            MemType::FETCH => {
                let region = self.regions.get(&emit::owner(page));
                self.untranslated = region.is_none().then(|| emit::owner(page));
                return Some(TlbEntry {
                    paddr: region?.physical,
                    perms: Prot::EXEC,
                });
            }
            // The guest's addresses have 32 bits, whatever the rest of the register holds.
            MemType::WRITE => {
                let offset = memory.locate(page as u32, Access::Write).ok()?.start;
                memory.mark_written(offset / PAGE);
                let readable = memory.locate(page as u32, Access::Read).is_ok();
                (
                    offset,
                    if readable {
                        Prot::READ | Prot::WRITE
                    } else {
                        Prot::WRITE
                    },
                )
            }
            _ => (
                memory.locate(page as u32, Access::Read).ok()?.start,
                Prot::READ,
            ),
        };
        Some(TlbEntry {
            paddr: offset as u64,
            perms,
        })
    }

    fn first_run(&mut self, pc: u64) {
        self.first_runs.push(pc);
    }
}
