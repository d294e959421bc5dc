//! The journal of what calls do and of what the host looks at.

use super::Machine;
use crate::call::{Location, Value};
use crate::cpu::SP;
use crate::memory::{Call, Effect, Hooked, Inverted, Journal};
use crate::register::Register;

/// How far past its arguments a read of the stack is taken for another.
const UNPASSED: u32 = 32;

/// Keeps the [`Journal`] of a machine. [`Machine::ledger`] gives it.
pub struct Ledger<'a> {
    machine: &'a mut Machine,
}

impl Ledger<'_> {
    /// Starts a journal for [`take`](Self::take). Code is not stepped for it.
    pub fn start(&mut self) {
        self.machine.cpu.memory.track_changes();
    }

    /// Leaves the blocks that hooks allocate, as `malloc` does, out of that journal.
    pub fn skip_heap(&mut self) {
        if let Some(effects) = &mut self.machine.cpu.memory.effects {
            effects.skips_heap = true;
        }
    }

    /// Moves the journal into `journal`, and starts another. A reset empties it too.
    #[inline]
    pub fn take(&mut self, journal: &mut Journal) {
        self.machine.cpu.memory.take_journal(journal);
    }

    /// The same, for one who wants only the effects. They are added to `effects`.
    pub fn take_effects(&mut self, effects: &mut Vec<Effect>) {
        let mut journal = Journal::default();
        self.take(&mut journal);
        journal.spell_out(|_, _| true);
        effects.append(&mut journal.effects);
    }

    /// In a hook that stands for many things, notes in the journal which one was called.
    pub fn note_hooked(&mut self, hooked: Hooked) {
        if let Some(effects) = &mut self.machine.cpu.memory.effects {
            effects.count_hook(hooked);
        }
    }

    /// Runs `work`, with some bits of the bytes at these distinct addresses inverted for the length of each
    /// call. For each byte it gives those that a call did not leave so: the bits that it sets,
    /// whatever they held, and does not merely keep.
    pub fn with_inverted<T>(
        &mut self,
        bytes: &[(u32, u8)],
        work: impl FnOnce(&mut Machine) -> T,
    ) -> (T, Vec<u8>) {
        self.machine.cpu.memory.inverted = bytes.iter().map(Inverted::new).collect();
        let outcome = work(self.machine);
        let inverted = self.machine.cpu.memory.inverted.drain(..);
        (outcome, inverted.map(|it| it.overwritten).collect())
    }
}

impl Machine {
    /// The means to find out what calls change.
    #[inline]
    pub fn ledger(&mut self) -> Ledger<'_> {
        Ledger { machine: self }
    }

    #[inline]
    pub(super) fn note_register_read(&self, register: Register) {
        if register.is_in_coprocessor()
            && let Some(effects) = &self.cpu.memory.effects
            && self.platform.register_size(register).is_ok()
        {
            effects.note(Effect::CoprocessorRead);
        }
    }

    #[inline]
    pub(super) fn note_call(&mut self, address: u32, arguments: &[Value]) {
        let Some(effects) = &self.cpu.memory.effects else {
            return;
        };
        let (mut general, mut floats, mut stack) = (0, 0, Some(self.convention.reserved_stack));
        if arguments.iter().any(|it| matches!(it, Value::In(..))) {
            // Whoever names registers follows a convention of the function's own.
            (general, floats, stack) = (u32::MAX, u32::MAX, None);
        } else if !arguments.is_empty() {
            let size = self.convention.assign(arguments, |place, _| match place {
                Location::Gpr(at) | Location::Quad(at) => general |= 1 << at,
                Location::GprPair(at) | Location::LongPair(at) => general |= 3 << at,
                Location::Fpr(at) => floats |= 1 << at,
                Location::FprPair(at) => floats |= 3 << at,
                Location::Stack { .. } => {}
            });
            stack = size.ok();
        }
        self.cpu.memory.keep_reads();
        effects.note(Effect::Called(Call {
            address,
            general,
            floats,
        }));
        let next = stack.map(|size| self.cpu.get32(SP).wrapping_add(size));
        self.cpu.memory.audit.unpassed = next.map_or(0..0, |at| at..at.saturating_add(UNPASSED));
    }
}
