//! The original's calls of hooked functions, to compare with those that a port declares.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use shakedown_machine::Machine;

use crate::Reason;

/// Those of one scenario. A recording keeps them, and plays them back.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Calls {
    functions: Vec<Function>,
    /// The number of an event, counting from 1, the index of a function, and a count.
    log: Vec<(u32, u32, u64)>,
    /// The names whose declared calls are waived.
    waived: Vec<String>,
    #[serde(skip)]
    event: u32,
    /// The part of the log that belongs to that event.
    #[serde(skip)]
    current: Range<usize>,
    /// The names that the port declared, though nothing is hooked there.
    #[serde(skip)]
    unhooked: BTreeSet<String>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Function {
    address: u32,
    /// The usual one comes first.
    names: Vec<String>,
    /// Whether its hook does all that the function does, as one for `memcpy` does.
    is_served: bool,
    #[serde(skip)]
    is_declared: bool,
}

impl Calls {
    pub(super) fn new<'a>(ignored: impl Iterator<Item = &'a str>) -> Self {
        let waived = ignored.filter_map(|name| name.strip_prefix("calls of "));
        Self {
            waived: waived.map(Into::into).collect(),
            ..Self::default()
        }
    }

    /// Begins to keep a scenario's calls.
    pub fn start(&mut self) {
        self.log.clear();
        self.rewind();
    }

    /// Begins to play them back.
    pub fn rewind(&mut self) {
        (self.event, self.current) = (0, 0..0);
        self.unhooked.clear();
        self.functions
            .iter_mut()
            .for_each(|it| it.is_declared = false);
    }

    #[inline]
    pub fn next_event(&mut self) {
        self.event += 1;
        let (start, event) = (self.current.end, self.event);
        let count = self.log[start..]
            .iter()
            .take_while(|it| it.0 == event)
            .count();
        self.current = start..start + count;
    }

    #[inline]
    pub fn add(&mut self, machine: &Machine, address: u32, count: u64) {
        let index = self.index(machine, address) as u32;
        self.log.push((self.event, index, count));
        self.current.end += 1;
    }

    /// How often the last event called the function `name`, unless that is waived or not hooked.
    /// Without a machine, a name that was not recorded is of a function that was not called.
    pub fn count(&mut self, machine: Option<&Machine>, name: &str) -> Option<u64> {
        if self.waived.iter().any(|it| it == name) {
            return None;
        }
        let known = self
            .functions
            .iter()
            .position(|it| it.names.iter().any(|it| it == name));
        let index = match (known, machine) {
            (Some(index), _) => index,
            (None, None) => return Some(0),
            (None, Some(machine)) => self.look_up(machine, name)?,
        };
        self.functions[index].is_declared = true;
        let calls = self.log[self.current.clone()].iter();
        Some(
            calls
                .filter(|it| it.1 as usize == index)
                .map(|it| it.2)
                .sum(),
        )
    }

    /// The functions that were called, though the port does not declare its calls of them.
    pub fn stubs(&self) -> BTreeSet<String> {
        let is_called = |index| self.log.iter().any(|it| it.1 == index);
        let functions = self.functions.iter().zip(0..);
        let stubs = functions.filter(|&(it, index)| {
            !it.is_declared
                && !it.is_served
                && is_called(index)
                && !it.names.iter().any(|it| self.waived.contains(it))
        });
        stubs
            .filter_map(|(it, _)| it.names.first().cloned())
            .collect()
    }

    pub(super) fn reasons(&self) -> impl Iterator<Item = Reason> {
        self.unhooked.iter().map(|name| Reason {
            subject: format!("calls of {name}"),
            cause: "the port declares them, but the original's are not counted".into(),
            remedy: "Declare only the calls of hooked functions.".into(),
            waivable: true,
        })
    }

    /// What a recording keeps: the same, whichever scenarios this machine has played before.
    pub fn recorded(&self, machine: &Machine) -> Self {
        let mut kept = Self {
            waived: self.waived.clone(),
            ..Self::default()
        };
        for &(event, index, count) in &self.log {
            kept.event = event;
            kept.add(machine, self.functions[index as usize].address, count);
        }
        kept
    }

    fn look_up(&mut self, machine: &Machine, name: &str) -> Option<usize> {
        let address = (!self.unhooked.contains(name)).then(|| machine.program().address(name).ok());
        let Some(address) = address?.filter(|&address| machine.is_hooked(address)) else {
            self.unhooked.insert(name.into());
            return None;
        };
        let index = self.index(machine, machine.platform().unmirrored(address));
        self.functions[index].names.push(name.into());
        Some(index)
    }

    #[inline]
    fn index(&mut self, machine: &Machine, address: u32) -> usize {
        let known = self.functions.iter().position(|it| it.address == address);
        known.unwrap_or_else(|| {
            self.functions.push(Function::new(machine, address));
            self.functions.len() - 1
        })
    }
}

impl Function {
    #[cold]
    fn new(machine: &Machine, address: u32) -> Self {
        let program = machine.program();
        let symbol = program
            .symbol_at(address)
            .filter(|it| it.address == address);
        let demangled = symbol.and_then(|it| it.demangled());
        let short = demangled.as_ref().and_then(|it| it.split('(').next());
        let mut names = Vec::from_iter(short.map(String::from));
        names.extend(
            symbol
                .map(|it| it.name.clone())
                .into_iter()
                .chain(demangled),
        );
        names.push(format!("{address:#x}"));
        let is_served =
            (machine.hook_label(address)).is_some_and(shakedown_hooks::is_served_in_full);
        Self {
            address,
            names,
            is_served,
            is_declared: false,
        }
    }
}
