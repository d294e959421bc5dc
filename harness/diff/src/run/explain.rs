//! Finds out why a value differed, by playing its scenario again.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use shakedown_machine::{Event as Traced, Machine, Origin, Writer};

use super::comparison::Comparison;
use super::play::{Pair, Watcher};
use crate::files::shown;
use crate::scenario::{Case, Position};
use crate::side::Player;
use crate::values::{Comparer, Location, Mismatch};
use crate::{Divergence, Event, HookedCalls, LastWriter, Observations, Source};

impl<'a, E: Event> Comparison<'a, E> {
    /// Adds the last writer, the hooked calls and the effect of the float model to `divergence`.
    pub(super) fn explain(
        &self,
        pair: &mut Pair<'a, E>,
        case: &Case<E>,
        mismatch: &Mismatch,
        divergence: &mut Divergence,
    ) {
        let at = Position {
            frame: divergence.site.frame,
            index: divergence.site.index,
        };
        let mut tracer = Tracer::new(mismatch, at);
        let again = pair.play_case(case, &mut tracer);
        pair.machine().map(Machine::stop_trace);
        match again.map(|again| (again.interrupted, again.failure.map(|it| it.at))) {
            Ok((true, _)) => return,
            Ok((_, failed)) if failed == Some(at) => {}
            _ => {
                let note = "it did not fail there a second time: the port, a hook or the suite \
                            keeps state from one scenario to the next, or is not deterministic";
                return divergence.site.notes.push(note.into());
            }
        }
        (divergence.writer, divergence.hooked_calls) = (tracer.writer, tracer.calls);
        // A file is most likely shrunk, and a few events may well agree under either model.
        if let Source::Seed(_) = case.source {
            self.try_other_floats(pair, case, divergence);
        }
    }
}

/// Traces one event at a time, so that memory does not grow with the scenario.
struct Tracer {
    location: Option<Location>,
    failing: Position,
    /// What the last event left: the event, the port's observations and the value's origin.
    last: (Value, Observations, Option<Origin>),
    writer: Option<LastWriter>,
    calls: Option<HookedCalls>,
    /// The names that the port has declared calls of, and their addresses where known.
    declared: HashSet<String>,
    tracked: HashMap<u32, String>,
}

impl Tracer {
    fn new(mismatch: &Mismatch, failing: Position) -> Self {
        let writer = mismatch.location.map(|(index, location)| LastWriter {
            field: mismatch.fields[index].name.clone(),
            address: location.origin.address,
            frame: None,
            by: "nothing in this scenario".into(),
            pc: None,
            instruction: None,
        });
        Self {
            location: mismatch.location.map(|(_, location)| location),
            failing,
            last: Default::default(),
            writer,
            calls: None,
            declared: HashSet::new(),
            tracked: HashMap::new(),
        }
    }

    fn note_writer(&mut self, machine: &Machine, origin: Origin, size: u32, frame: usize) {
        let Some(writer) = machine.last_writer(origin, size as usize) else {
            return;
        };
        let name = |address| machine.program().describe(address);
        let (by, pc) = match writer {
            Writer::Instruction(pc) => (name(pc), Some(pc)),
            Writer::Hook(address) => (format!("the hook on {}", name(address)), None),
            Writer::Host => ("the suite".into(), None),
        };
        self.writer = self.writer.take().map(|earlier| LastWriter {
            field: earlier.field,
            address: origin.address,
            frame: Some(frame),
            by,
            pc,
            instruction: pc.map(|pc| machine.disassemble(pc)),
        });
    }

    /// Each side's calls during the last event, of the functions that are tracked.
    fn hooked_calls(&mut self, machine: &Machine, port: &Observations) -> [Vec<String>; 2] {
        let mut theirs = Vec::new();
        for (name, times) in port.declared_calls() {
            if self.declared.insert(name.into()) {
                self.tracked
                    .extend(machine.program().address(name).map(|at| (at, name.into())));
            }
            if self.tracked.values().any(|tracked| tracked == name) {
                theirs.extend(std::iter::repeat_n(name.to_string(), times.min(1 << 16)));
            }
        }
        let ours = machine.trace().iter().filter_map(|event| match event {
            Traced::Hook { address } => self.tracked.get(address).cloned(),
            _ => None,
        });
        [ours.collect(), theirs]
    }
}

impl<E: Event> Watcher<E> for Tracer {
    fn before(&mut self, original: &mut dyn Player<E>, _: Position) {
        original.machine().map(Machine::start_trace);
    }

    fn after(&mut self, at: Position, event: &E, [original, port]: [&Observations; 2]) {
        // The first play was not traced, so only now does the sample know its moment.
        let sampled =
            (at == self.failing).then(|| Comparer::default().compare(original, port)?.location);
        self.last = (
            shown(event),
            port.clone(),
            sampled.flatten().map(|(_, it)| it.origin),
        );
    }

    fn inspect(&mut self, original: &mut dyn Player<E>, at: Position) {
        let (Some(machine), (event, port, sampled)) =
            (original.machine(), std::mem::take(&mut self.last))
        else {
            return;
        };
        if let Some(Location { origin, size }) = self.location {
            let origin = sampled.unwrap_or(machine.origin(origin.address));
            self.note_writer(machine, origin, size, at.frame);
        }
        if self.calls.is_none() {
            let [original, port] = self.hooked_calls(machine, &port);
            self.calls = (original != port).then_some(HookedCalls {
                frame: at.frame,
                event,
                original,
                port,
            });
        }
    }
}
