//! Finds the variables that the original reads and that nothing sets. Each is an input that the
//! suite may have forgotten, and no scenario can show what the port makes of another value there.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use shakedown_machine::Machine;

/// For each address that was read, whether anything but zero was ever found there.
#[derive(Default)]
pub(super) struct Reads(FxHashMap<u32, bool>);

impl Reads {
    #[inline]
    pub fn add(&mut self, address: u32, bytes: &[u8]) {
        *self.0.entry(address).or_default() |= bytes.iter().any(|&byte| byte != 0);
    }

    /// A variable that the suite observes is not forgotten, though it may take many frames to change.
    pub fn add_observed(&mut self, addresses: impl Iterator<Item = u32>) {
        self.0.extend(addresses.map(|address| (address, true)));
    }

    /// The same by name, for the variables that the file gives no value. Others may be constants.
    pub fn by_variable(&self, machine: &Machine) -> BTreeMap<String, bool> {
        let (program, mut variables) = (machine.program(), BTreeMap::new());
        let filled = program
            .segments()
            .map(|(at, bytes)| at..at + bytes.len() as u32);
        let filled = Vec::from_iter(filled);
        for (&address, &is_set) in &self.0 {
            let address = machine.platform().unmirrored(address);
            if !filled.iter().any(|it| it.contains(&address))
                && let Some(symbol) = program.symbol_at(program.as_linked(address))
            {
                variables.entry(symbol.address).or_insert((symbol, false)).1 |= is_set;
            }
        }
        let mut names = BTreeMap::new();
        for (symbol, is_set) in variables.into_values() {
            let name = symbol.demangled().unwrap_or_else(|| symbol.name.clone());
            *names.entry(name).or_default() |= is_set;
        }
        names
    }
}
