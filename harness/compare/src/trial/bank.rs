//! A coprocessor's registers that instructions use without naming them, such as the GTE's.
//!
//! No convention covers them, and games keep values there from one function to the next. So each
//! stands for a word of memory: an input when the coprocessor is first used, and an effect when it
//! changes.

use shakedown_machine::Register;

use super::access::Spot;
use super::input::Key;
use super::run::Trial;
use super::source::Reader;
use super::tag::Tag;
use crate::code::{Cpu, Seen, Stored};

/// The address that stands for the first register.
const BANK: u32 = 0x6d70_0000;

/// The register for which `address` stands.
pub(super) fn register_at(cpu: &Cpu, address: u32) -> Option<Register> {
    cpu.bank()
        .get(address.wrapping_sub(BANK) as usize / 4)
        .copied()
}

#[derive(Default)]
pub(super) struct Bank {
    /// The epoch of memory from which the machine has its values.
    pub epoch: Option<u16>,
    values: Vec<u32>,
}

impl Trial<'_> {
    /// Gives the registers their inputs, unless they have them.
    #[cold]
    pub(super) fn load_bank(&mut self) {
        let epoch = self.memory.epoch;
        if self.bank.epoch.replace(epoch) == Some(epoch) {
            return;
        }
        let registers = || (BANK..).step_by(4).zip(self.pair.cpu.bank());
        for (address, register) in registers() {
            let key = Key::Memory { address, epoch };
            let cell = self
                .source
                .read(key, Reader::Bank(address), 4, 15, Seen::empty());
            self.machine
                .set_register(*register, self.source.input.cells[cell].value.into());
        }
        // Some registers keep only part of a value, and some are worked out from others.
        self.bank.values.clear();
        for (address, register) in registers() {
            let value = *self
                .bank
                .values
                .push_mut(self.machine.register(*register) as u32);
            self.memory
                .preset(address, self.pair.images[0].bytes_of(value));
        }
    }

    /// Records what the last instruction changed.
    #[cold]
    pub(super) fn save_bank(&mut self) {
        for (index, register) in self.pair.cpu.bank().iter().enumerate() {
            let value = self.machine.register(*register) as u32;
            if std::mem::replace(&mut self.bank.values[index], value) != value {
                let spot = Spot::Memory {
                    common: BANK + 4 * index as u32,
                    file: None,
                };
                let bytes = self.pair.images[0].bytes_of(value);
                self.write(spot, &bytes, Tag::default(), Stored::Data, false);
            }
        }
    }
}
