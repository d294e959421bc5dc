//! Describes guest code: disassembly, and the call stack of a fault.

use crate::cpu::{RA, SP};
use crate::disassembly;
use crate::error::Error;
use crate::fault::{Access, Fault, FaultKind};
use crate::isa::word::Word;
use crate::isa::{Action, Branch, Target};
use crate::machine::Machine;

const MAX_CALLERS: usize = 16;
/// How many words before an address its function's start is looked for, when no symbol gives it.
const MAX_FUNCTION_WORDS: u32 = 4096;
const JR_RA: u32 = 0x03e0_0008;

fn is_shortly_before(address: u32, pc: u32) -> bool {
    pc.wrapping_sub(address) / 4 < MAX_FUNCTION_WORDS
}

impl Machine {
    /// The instruction at `address` as text, with its target named if it is a branch.
    pub fn disassemble(&self, address: u32) -> String {
        self.word_at(address).map_or_else(
            || "(unreadable)".into(),
            |word| self.disassemble_word(address, word.0),
        )
    }

    /// `word` as text, as if it stood at `address`.
    pub fn disassemble_word(&self, address: u32, word: u32) -> String {
        let target = self.fixed_target(address, Word(word));
        let target = target.map(|target| self.program.describe(target));
        disassembly::text(self.program.abi(), address, Word(word), target.as_deref())
    }

    /// Whether the instruction set has `word`.
    pub fn knows(&self, word: u32) -> bool {
        self.isa.decode(Word(word)).is_some()
    }

    pub(crate) fn word_at(&self, address: u32) -> Option<Word> {
        self.cpu
            .memory
            .fetch(address)
            .ok()
            .map(|(word, _)| Word(word))
    }

    pub(crate) fn branch(&self, word: Word) -> Option<Branch> {
        match self.isa.decode(word)?.action {
            Action::Branch(branch) => Some(branch),
            _ => None,
        }
    }

    fn fixed_target(&self, address: u32, word: Word) -> Option<u32> {
        match self.branch(word)?.target(address, word) {
            Target::Fixed(target) => Some(target),
            Target::Register(_) => None,
        }
    }

    /// An error that places `kind` at `pc`.
    #[cold]
    pub fn fault(&self, mut kind: FaultKind, pc: u32) -> Error {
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
        let calls = self.callers(pc);
        let (location, function) = self.name(pc, calls.first());
        Error::Fault(Box::new(Fault {
            kind,
            pc,
            location,
            function,
            instruction: self
                .word_at(pc)
                .map(|word| format!("{:08x}  {}", word.0, self.disassemble(pc))),
            callers: (0..calls.len())
                .map(|depth| self.name(calls[depth], calls.get(depth + 1)).0)
                .collect(),
        }))
    }

    /// `pc` in words, and its function as a hook would name it. In stripped code, the target of
    /// the `call` that led to `pc` stands for a name.
    fn name(&self, pc: u32, call: Option<&u32>) -> (String, Option<String>) {
        if let Some(symbol) = self.program.symbol_at(pc) {
            return (self.program.describe(pc), Some(symbol.name.to_string()));
        }
        match call.and_then(|&call| self.fixed_target(call, self.word_at(call)?)) {
            Some(start) if is_shortly_before(start, pc) => (
                format!("{start:#010x}+{:#x}", pc.wrapping_sub(start)),
                Some(format!("{start:#010x}")),
            ),
            _ => (self.program.describe(pc), None),
        }
    }

    /// Walks the stack by reading each function's prologue, and stops at the first doubt.
    fn callers(&self, mut pc: u32) -> Vec<u32> {
        let mut sp = self.cpu.get32(SP);
        let mut live_ra = Some(self.cpu.get32(RA));
        let mut calls = Vec::new();
        while calls.len() < MAX_CALLERS {
            let (size, ra_offset) =
                self.frame(pc, live_ra.is_some_and(|ra| !self.is_stale(ra, pc)));
            let saved = ra_offset
                .and_then(|offset| self.word_at(sp.wrapping_add(offset)))
                .map(|word| word.0);
            let Some(ra) = saved.or(live_ra) else { break };
            pc = ra.wrapping_sub(8);
            if self
                .word_at(pc)
                .and_then(|word| self.branch(word)?.link(word))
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
            .word_at(call)
            .and_then(|word| self.fixed_target(call, word));
        is_shortly_before(call, pc) && target.is_some_and(|target| !(call..=pc).contains(&target))
    }

    /// The size of the frame made before `pc`, and where ra is saved in it. Only a leaf can lack
    /// a frame; in any other function, a `jr ra` on the way back is an early return.
    fn frame(&self, pc: u32, may_be_leaf: bool) -> (u32, Option<u32>) {
        let start = self.program.symbol_at(pc).map(|symbol| symbol.address);
        let words = start.map_or(MAX_FUNCTION_WORDS, |start| pc.wrapping_sub(start) / 4);
        let mut ra_offset = None;
        for word in (1..=words).map_while(|back| self.word_at(pc.wrapping_sub(4 * back))) {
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
