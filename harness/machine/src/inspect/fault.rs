//! Describes a fault: its place, what its addresses are, and the calls that led to it.

use super::Code;
use crate::cpu::{Cpu, RA, SP};
use crate::fault::{Access, Fault, FaultKind};
use crate::memory::Writer;

const MAX_CALLERS: usize = 16;
/// How many words before an address its function's start is looked for, when no symbol gives it.
const MAX_FUNCTION_WORDS: u32 = 4096;
/// How far past a null pointer one instruction can reach.
const NULL_REACH: u32 = 0x8000;
const JR_RA: u32 = 0x03e0_0008;

fn is_shortly_before(address: u32, pc: u32) -> bool {
    pc.wrapping_sub(address) / 4 < MAX_FUNCTION_WORDS
}

impl Code<'_> {
    pub(crate) fn fault(self, cpu: &Cpu, mut kind: FaultKind, pc: u32) -> Fault {
        let is_import = self
            .program
            .imports()
            .iter()
            .any(|import| import.address == pc);
        if is_import
            && matches!(
                kind,
                FaultKind::Unmapped {
                    access: Access::Execute,
                    ..
                }
            )
        {
            kind = FaultKind::UnservedImport;
        }
        let calls = self.callers(cpu, pc);
        let (location, function) = self.name(pc, calls.first());
        Fault {
            kind,
            pc,
            location,
            function,
            instruction: self
                .fetch(pc)
                .filter(|_| !matches!(kind, FaultKind::Overrun { .. }))
                .map(|word| format!("{:08x}  {}", word.0, self.disassemble(pc))),
            note: self.note(kind).or_else(|| {
                self.program
                    .explain(pc)
                    .filter(|_| kind == FaultKind::NoCode)
            }),
            callers: (0..calls.len())
                .map(|depth| self.name(calls[depth], calls.get(depth + 1)).0)
                .collect(),
        }
    }

    fn note(self, kind: FaultKind) -> Option<String> {
        let at = |pc| format!("{}: {}", self.program.describe(pc), self.disassemble(pc));
        match kind {
            FaultKind::EarlyRead { origin, .. } => {
                Some(format!("the new value comes from {}", at(origin)))
            }
            FaultKind::Overrun { address, block } => {
                let block = self.memory.arena.live(block..block + 1).next()?;
                let name = block.name.as_deref().unwrap_or("the block");
                let side = match address.checked_sub(block.address + block.size) {
                    Some(past) => format!("byte {} after its end", past + 1),
                    None => format!("byte {} before its start", block.address - address),
                };
                let offsets = self.memory.offsets(address, 1, Access::Read).ok()?;
                let writer = self
                    .memory
                    .log
                    .as_ref()
                    .and_then(|log| log.last_writer(offsets, usize::MAX));
                let by = match writer {
                    Some(Writer::Instruction(pc)) => format!(", written by {}", at(pc)),
                    Some(Writer::Hook(hook)) => {
                        format!(", written by the hook on {}", self.program.describe(hook))
                    }
                    _ => String::new(),
                };
                Some(format!(
                    "{name} has {} bytes, and this is {side}{by}",
                    block.size
                ))
            }
            FaultKind::Unmapped { access, address } if access != Access::Execute => {
                let null = || {
                    (address < NULL_REACH)
                        .then(|| "that is near zero, as from a null pointer".into())
                };
                self.program.explain(address).or_else(null)
            }
            _ => None,
        }
    }

    /// `pc` in words, and its function as a hook would name it. In stripped code, the target of
    /// the `call` that led to `pc` stands for a name.
    fn name(&self, pc: u32, call: Option<&u32>) -> (String, Option<String>) {
        if let Some(symbol) = self.program.symbol_at(pc) {
            return (self.program.describe(pc), Some(symbol.name.to_string()));
        }
        match call.and_then(|&call| self.fixed_target(call, self.fetch(call)?)) {
            Some(start) if is_shortly_before(start, pc) => (
                format!("{start:#010x}+{:#x}", pc.wrapping_sub(start)),
                Some(format!("{start:#010x}")),
            ),
            _ => (self.program.describe(pc), None),
        }
    }

    /// Walks the stack by reading each function's prologue, and stops at the first doubt.
    fn callers(&self, cpu: &Cpu, mut pc: u32) -> Vec<u32> {
        let mut sp = cpu.get32(SP);
        let mut live_ra = Some(cpu.get32(RA));
        let mut calls = Vec::new();
        while calls.len() < MAX_CALLERS {
            let (size, ra_offset) =
                self.frame(pc, live_ra.is_some_and(|ra| !self.is_stale(ra, pc)));
            let saved = ra_offset
                .and_then(|offset| self.fetch(sp.wrapping_add(offset)))
                .map(|word| word.0);
            let Some(ra) = saved.or(live_ra) else { break };
            pc = ra.wrapping_sub(8);
            if self
                .fetch(pc)
                .and_then(|word| self.isa.branch(word)?.link(word))
                .is_none()
            {
                break;
            }
            calls.push(pc);
            (sp, live_ra) = (sp.wrapping_add(size), None);
        }
        calls
    }

    /// Whether `ra` seems left over from a call that the function at `pc` made itself.
    fn is_stale(&self, ra: u32, pc: u32) -> bool {
        let call = ra.wrapping_sub(8);
        let target = self
            .fetch(call)
            .and_then(|word| self.fixed_target(call, word));
        is_shortly_before(call, pc) && target.is_some_and(|target| !(call..=pc).contains(&target))
    }

    /// The size of the frame made before `pc`, and where ra is saved in it. Only a leaf can lack
    /// a frame; in any other function, a `jr ra` on the way back is an early return.
    fn frame(&self, pc: u32, may_be_leaf: bool) -> (u32, Option<u32>) {
        let start = self.program.symbol_at(pc).map(|symbol| symbol.address);
        let words = start.map_or(MAX_FUNCTION_WORDS, |start| pc.wrapping_sub(start) / 4);
        let mut ra_offset = None;
        for word in (1..=words).map_while(|back| self.fetch(pc.wrapping_sub(4 * back))) {
            let immediate = word.signed() as i32;
            match word.0 >> 16 {
                // sw, sd or sq of ra on the stack.
                0xafbf | 0xffbf | 0x7fbf => ra_offset = Some(immediate as u32),
                // addiu or daddiu on sp.
                0x27bd | 0x67bd if immediate < 0 => return (immediate.unsigned_abs(), ra_offset),
                _ if may_be_leaf && start.is_none() && word.0 == JR_RA => break,
                _ => (),
            }
        }
        (0, None)
    }
}
