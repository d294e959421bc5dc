//! The original's calls of hooked functions, to compare with those that a port declares.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use shakedown_machine::{Hooked, Machine};
use wildmatch::WildMatch;

use crate::Reason;

/// Those of one scenario. A recording keeps them, and plays them back.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Calls {
    functions: Vec<Function>,
    /// The number of an event, counting from 1, the index of a function, and a count.
    log: Vec<(u32, u32, u64)>,
    /// The names and patterns whose declared calls are waived.
    waived: Vec<String>,
    /// What was hooked at the start, in order.
    #[serde(skip)]
    hooked: Vec<u32>,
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
    /// `None` in a recording.
    #[serde(skip)]
    hooked: Option<Hooked>,
    /// The usual one comes first.
    names: Vec<String>,
    /// Whether its hook does all that the function does, as one for `memcpy` does.
    is_served: bool,
    #[serde(skip)]
    is_declared: bool,
}

impl Calls {
    pub(super) fn new<'a>(machine: &Machine, ignored: impl Iterator<Item = &'a str>) -> Self {
        let waived = ignored.filter_map(|name| name.strip_prefix("calls of "));
        let mut hooked = Vec::from_iter(machine.inspect().hooked());
        hooked.sort_unstable();
        Self {
            hooked,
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
    pub fn add(&mut self, machine: &Machine, hooked: Hooked, count: u64) {
        let index = self.index(machine, hooked) as u32;
        self.log.push((self.event, index, count));
        self.current.end += 1;
    }

    /// How often the last event called the function `name`, unless that is waived or not hooked.
    pub fn count(&mut self, machine: Option<&Machine>, name: &str) -> Option<u64> {
        if self.is_waived(name) {
            return None;
        }
        let known = self
            .functions
            .iter()
            .position(|it| it.names.iter().any(|it| it == name));
        let index = match known {
            Some(index) => index,
            None if is_of_the_system(name) => return Some(0),
            None => self.look_up(machine, name)?,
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
                && !it.names.iter().any(|it| self.is_waived(it))
        });
        stubs
            .filter_map(|(it, _)| it.names.first().cloned())
            .collect()
    }

    fn is_waived(&self, name: &str) -> bool {
        self.waived
            .iter()
            .any(|it| WildMatch::new(it).matches(name))
    }

    pub fn reasons(&self) -> impl Iterator<Item = Reason> {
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
            let hooked = self.functions[index as usize].hooked;
            kept.add(machine, hooked.expect("it was seen in a machine"), count);
        }
        // Only these may be declared, whether or not this scenario calls them.
        for &address in &self.hooked {
            kept.index(machine, Hooked::Function(address));
        }
        kept
    }

    fn look_up(&mut self, machine: Option<&Machine>, name: &str) -> Option<usize> {
        if self.unhooked.contains(name) {
            return None;
        }
        let found = machine.and_then(|it| Some((it, it.program().address(name).ok()?)));
        let Some((machine, address)) =
            found.filter(|(it, address)| it.inspect().is_hooked(*address))
        else {
            self.unhooked.insert(name.into());
            return None;
        };
        let index = self.index(
            machine,
            Hooked::Function(machine.platform().unmirrored(address)),
        );
        self.functions[index].names.push(name.into());
        Some(index)
    }

    #[inline]
    fn index(&mut self, machine: &Machine, hooked: Hooked) -> usize {
        let known = self
            .functions
            .iter()
            .position(|it| it.hooked == Some(hooked));
        known.unwrap_or_else(|| {
            self.functions.push(Function::new(machine, hooked));
            self.functions.len() - 1
        })
    }
}

impl Function {
    #[cold]
    fn new(machine: &Machine, hooked: Hooked) -> Self {
        let (names, label) = match hooked {
            Hooked::Function(address) => (
                names(machine, address),
                machine.inspect().hook_label(address),
            ),
            Hooked::Syscall(number) => (vec![format!("syscall {number}")], None),
            Hooked::Bios(table, number) => (vec![format!("BIOS {table}({number:#04x})")], None),
        };
        Self {
            hooked: Some(hooked),
            names,
            is_served: label.is_some_and(shakedown_hooks::is_served_in_full),
            is_declared: false,
        }
    }
}

/// Such calls are always counted, so one that is not known has not happened.
fn is_of_the_system(name: &str) -> bool {
    name.starts_with("syscall ") || name.starts_with("BIOS ")
}

fn names(machine: &Machine, address: u32) -> Vec<String> {
    let address = machine.program().as_linked(address);
    let symbol = (machine.program().symbol_at(address)).filter(|it| it.address == address);
    let demangled = symbol.and_then(|it| it.demangled());
    let short = demangled.as_ref().and_then(|it| it.split('(').next());
    let names = [
        short.map(String::from),
        symbol.map(|it| it.name.clone()),
        demangled,
        Some(format!("{address:#x}")),
    ];
    names.into_iter().flatten().collect()
}
