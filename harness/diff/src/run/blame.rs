//! Watches a failing scenario for the last writer of a value, and for the hooked calls.

use std::collections::BTreeMap;

use serde_json::Value;
use shakedown_machine::{Machine, Observer, Origin};

use crate::play::Watcher;
use crate::scenario::Position;
use crate::scenario::shown;
use crate::side::Player;
use crate::values::{Comparer, Location, Mismatch};
use crate::{Event, HookedCalls, LastWriter, Observations};

/// How many calls of one event are listed.
const MAX_CALLS: usize = 1 << 16;

/// It keeps what one event did at a time, and none of that grows with the length of a call.
pub(super) struct Blame {
    pub writer: Option<LastWriter>,
    pub calls: Option<HookedCalls>,
    location: Option<Location>,
    failing: Position,
    /// The functions that the port has declared calls of, with their addresses if they are hooked.
    declared: BTreeMap<String, Option<u32>>,
    /// The last event, the port's calls in it, and where and when it sampled the value.
    last: (Value, Vec<String>, Option<Origin>),
}

/// The hooks that were entered, in order.
struct Hooks(Vec<u32>);

impl Observer for Hooks {
    fn hook(&mut self, address: u32) {
        if self.0.len() < MAX_CALLS {
            self.0.push(address);
        }
    }
}

impl Blame {
    pub fn new(mismatch: &Mismatch, failing: Position) -> Self {
        let writer = mismatch.location.map(|(index, location)| LastWriter {
            field: mismatch.fields[index].name.clone(),
            address: location.origin.address,
            frame: None,
            by: "nothing in this scenario".into(),
            pc: None,
            instruction: None,
        });
        Self {
            writer,
            calls: None,
            location: mismatch.location.map(|(_, location)| location),
            failing,
            declared: BTreeMap::new(),
            last: Default::default(),
        }
    }

    fn note_writer(
        &mut self,
        machine: &Machine,
        sampled: Option<Origin>,
        frame: usize,
    ) -> Option<()> {
        let (Location { origin, size }, last) = (self.location?, self.writer.as_mut()?);
        let origin = sampled.unwrap_or(machine.inspect().origin(origin.address));
        let (by, instruction) = LastWriter::describe(
            machine,
            machine.inspect().last_writer(origin, size as usize)?,
        );
        (last.address, last.frame, last.by) = (origin.address, Some(frame), by);
        (last.pc, last.instruction) = instruction.unzip();
        Some(())
    }

    /// The original's calls in the last event, of the functions that the port declares.
    fn original_calls(&mut self, machine: &mut Machine) -> Vec<String> {
        for (name, address) in self.declared.iter_mut().filter(|(_, it)| it.is_none()) {
            *address = machine
                .program()
                .address(name)
                .ok()
                .filter(|&it| machine.inspect().is_hooked(it));
        }
        let entered = machine
            .tracing()
            .observer_mut::<Hooks>()
            .map_or(&[][..], |hooks| &hooks.0);
        let name = |&address| self.declared.iter().find(|(_, it)| **it == Some(address));
        entered
            .iter()
            .filter_map(name)
            .map(|(name, _)| name.clone())
            .collect()
    }
}

impl<E: Event> Watcher<E> for Blame {
    fn before(&mut self, original: &mut dyn Player<E>, _: Position) {
        if let Some(machine) = original.machine() {
            let bytes = |it: Location| it.origin.address..it.origin.address.saturating_add(it.size);
            machine.tracing().start_write_log();
            machine.tracing().narrow_write_log(self.location.map(bytes));
            machine.tracing().observe(Box::new(Hooks(Vec::new())));
        }
    }

    fn after(&mut self, at: Position, event: &E, [original, port]: [&Observations; 2]) {
        let mut calls = Vec::new();
        for (name, times) in port.declared_calls() {
            self.declared.entry(name.into()).or_default();
            calls.extend(std::iter::repeat_n(
                name.to_string(),
                times.min(MAX_CALLS - calls.len()),
            ));
        }
        // The first play kept no log, so only now does the sample know its moment.
        let sampled =
            (at == self.failing).then(|| Comparer::default().compare(original, port)?.location);
        let event = if self.declared.is_empty() {
            Value::Null
        } else {
            shown(event)
        };
        self.last = (event, calls, sampled.flatten().map(|(_, it)| it.origin));
    }

    fn inspect(&mut self, original: &mut dyn Player<E>, at: Position) {
        let (event, mut port, sampled) = std::mem::take(&mut self.last);
        let Some(machine) = original.machine() else {
            return;
        };
        self.note_writer(machine, sampled, at.frame);
        let (frame, original) = (at.frame, self.original_calls(machine));
        port.retain(|name| self.declared[name].is_some());
        if self.calls.is_none() && original != port {
            self.calls = Some(HookedCalls {
                frame,
                event,
                original,
                port,
            });
        }
    }
}
