//! Finds out why a value differed, by playing its scenario again.

use std::collections::{HashMap, HashSet};

use shakedown_machine::{Abi, Event as Traced, Machine, Origin, Writer};

use crate::files::shown;
use crate::play::{Player, Watcher};
use crate::scenario::Position;
use crate::sides::{Emulated, Original};
use crate::values::{Comparer, Location, Mismatch};
use crate::{Divergence, FloatHint, HookedCalls, LastWriter, Observations, Scenario, Side, Suite};

/// Adds the last writer, the hooked calls and the effect of the float model to `divergence`.
pub(crate) fn explain<'a, S: Suite>(
    player: &mut Player<'a, S>,
    original: &mut Emulated<'a, S>,
    scenario: &Scenario<S::Event>,
    mismatch: &Mismatch,
    divergence: &mut Divergence,
) {
    let at = Position {
        frame: divergence.site.frame,
        index: divergence.site.index,
    };
    let mut detective = Detective::new(mismatch, at);
    let again = player.play(original, scenario, &mut detective);
    original.machine.stop_trace();
    match again {
        Ok(again) if again.interrupted => return,
        Ok(again)
            if again
                .failure
                .as_ref()
                .is_some_and(|failure| failure.at == at) => {}
        _ => {
            let note = "it did not fail there a second time: the port, a hook or the suite keeps \
                        state from one scenario to the next, or is not deterministic";
            return divergence.site.notes.push(note.into());
        }
    }
    (divergence.writer, divergence.hooked_calls) = (detective.writer, detective.calls);

    if original.machine.program().abi() == Abi::O32 {
        return;
    }
    let mut other = player.with_model(player.model.other());
    let Ok(mut switched) = other.emulate(original.machine.program()) else {
        return;
    };
    // A port in another process has no model to switch.
    let both = if player.options.port_cmd.is_none() {
        float_hint(&mut other, &mut switched, scenario, None)
    } else {
        None
    };
    divergence.vanishes = both.or_else(|| {
        let hint = float_hint(player, &mut switched, scenario, Some(Side::Original))?;
        Some(FloatHint {
            model: other.model,
            ..hint
        })
    });
}

/// A hint at the player's float model, if `scenario` is equal with it.
pub(crate) fn float_hint<S: Suite>(
    player: &mut Player<S>,
    original: &mut impl Original<S::Event>,
    scenario: &Scenario<S::Event>,
    only: Option<Side>,
) -> Option<FloatHint> {
    let played = player.play(original, scenario, &mut ()).ok()?;
    played.passed().then_some(FloatHint {
        model: player.model,
        only,
    })
}

/// Traces one event at a time, so that memory does not grow with the scenario.
struct Detective {
    location: Option<Location>,
    failing: Position,
    writer: Option<LastWriter>,
    calls: Option<HookedCalls>,
    /// The names that the port has declared calls of, and their addresses where known.
    declared: HashSet<String>,
    tracked: HashMap<u32, String>,
}

impl Detective {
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

impl<'a, S: Suite> Watcher<Emulated<'a, S>, S::Event> for Detective {
    fn before(&mut self, original: &mut Emulated<S>, _: Position) {
        original.machine.start_trace();
    }

    fn after(
        &mut self,
        original: &Emulated<S>,
        at: Position,
        event: &S::Event,
        seen: [&Observations; 2],
    ) {
        let machine = &original.machine;
        if let Some(Location { origin, size }) = self.location {
            // The first play was not traced, so only now does the sample know its moment.
            let sampled = (at == self.failing)
                .then(|| Comparer::default().compare(seen[0], seen[1])?.location);
            let origin = sampled
                .flatten()
                .map_or(machine.origin(origin.address), |(_, now)| now.origin);
            self.note_writer(machine, origin, size, at.frame);
        }
        if self.calls.is_none() {
            let [original, port] = self.hooked_calls(machine, seen[1]);
            self.calls = (original != port).then(|| HookedCalls {
                frame: at.frame,
                event: shown(event),
                original,
                port,
            });
        }
    }
}
