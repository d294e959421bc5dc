//! Names the instruction behind each unobserved change, by playing its scenario again.

use std::collections::HashSet;
use std::ops::Range;

use shakedown_hooks::Runtime;
use shakedown_machine::{Machine, Writer};

use super::misses::Missed;
use super::waivers::Waivers;
use crate::{LastWriter, Reason};

#[derive(Default)]
pub(super) struct Writers {
    /// The subjects that this machine has given a reason for.
    named: HashSet<String>,
}

impl Writers {
    /// `replay` applies one of so many `events` again, by its number.
    pub fn name(
        &mut self,
        machine: &mut Machine,
        mut missed: Vec<Missed>,
        waivers: &mut Waivers,
        (events, mut replay): (usize, impl FnMut(&mut Machine, usize) -> bool),
        frame_of: impl Fn(usize) -> usize,
    ) -> Vec<Reason> {
        missed.retain(|it| !self.named.contains(&it.place.subject));
        if missed.is_empty() || self.named.len() >= Reason::MOST {
            return Vec::new();
        }
        machine.reset();
        let mut sought = Vec::from_iter(missed.into_iter().map(|it| Sought::new(machine, it)));
        for event in 0..events {
            let is_done = sought
                .iter()
                .all(|it| it.missed.event < event && !it.is_own);
            machine.tracing().start_write_log();
            machine
                .tracing()
                .narrow_write_log(sought.iter().filter_map(|it| it.wanted(event)));
            if is_done || !replay(machine, event) {
                break;
            }
            sought.iter_mut().for_each(|it| it.look(machine, event));
        }
        machine.tracing().stop();
        let mut reasons = Vec::new();
        for Sought {
            missed,
            writer,
            is_own,
            ..
        } in sought
        {
            if is_own {
                let state = generator_state(machine).filter(|it| it.contains(&missed.address));
                waivers.add(state.unwrap_or(missed.place.extent));
            } else {
                self.named.insert(missed.place.subject.clone());
                reasons.push(reason(machine, missed, writer, &frame_of));
            }
        }
        reasons
    }
}

/// A change whose writer is looked for.
struct Sought {
    missed: Missed,
    /// Whether it is in a block that `set_up` allocated.
    is_lasting_block: bool,
    writer: Option<Writer>,
    /// Whether a hook keeps its state there, and the guest has not been seen to write to it.
    is_own: bool,
}

impl Sought {
    fn new(machine: &Machine, missed: Missed) -> Self {
        Self {
            is_lasting_block: machine.inspect().block_at(missed.address).is_some(),
            missed,
            writer: None,
            is_own: false,
        }
    }

    /// The addresses whose writers matter in this event.
    fn wanted(&self, event: usize) -> Option<Range<u32>> {
        let Missed { place, address, .. } = &self.missed;
        match self.is_own {
            true => Some(place.extent.clone()),
            false => (event == self.missed.event).then(|| *address..address + 1),
        }
    }

    fn look(&mut self, machine: &mut Machine, event: usize) {
        let Some(bytes) = self.wanted(event) else {
            return;
        };
        let writer = machine
            .inspect()
            .last_writer(machine.inspect().origin(bytes.start), bytes.len());
        if self.is_own {
            self.is_own = !matches!(writer, Some(Writer::Instruction(_)));
        } else {
            self.writer = writer;
            self.is_own = is_own_state(machine, writer, bytes.start, self.is_lasting_block);
        }
    }
}

/// Whether a hook wrote to the program's state of `rand`, or a hook of the suite's own to a block
/// that `set_up` allocated. A C function writes there only because the guest told it to.
fn is_own_state(
    machine: &mut Machine,
    writer: Option<Writer>,
    address: u32,
    is_lasting_block: bool,
) -> bool {
    let Some(Writer::Hook(hook)) = writer else {
        return false;
    };
    let is_c = (machine.inspect().hook_label(hook)).is_some_and(|kind| !kind.contains("rand"));
    is_lasting_block && !is_c || generator_state(machine).is_some_and(|it| it.contains(&address))
}

fn generator_state(machine: &mut Machine) -> Option<Range<u32>> {
    let state = Runtime::new(machine)
        .ok()?
        .rand
        .pointer(machine)
        .ok()?
        .address();
    Some(state..state + size_of::<u64>() as u32)
}

fn reason(
    machine: &Machine,
    missed: Missed,
    writer: Option<Writer>,
    frame_of: impl Fn(usize) -> usize,
) -> Reason {
    let by = writer
        .filter(|&writer| writer != Writer::Host)
        .map(|writer| {
            let (by, instruction) = LastWriter::describe(machine, writer);
            let instruction = instruction.map(|(_, text)| format!(": {text}"));
            format!(" by {by}{}", instruction.unwrap_or_default())
        });
    let (cause, remedy) = match missed.was_read {
        true => (
            "read, but not added as it is",
            "Add the very value that was read, on both sides.",
        ),
        false => (
            "not observed",
            "Observe it on both sides. The test of one function takes it as a global input.",
        ),
    };
    let (frame, by) = (frame_of(missed.event), by.unwrap_or_default());
    Reason {
        subject: missed.place.subject,
        cause: format!(
            "{cause}: {} is changed in frame {frame}{by}",
            missed.place.detail
        ),
        remedy: remedy.into(),
        waivable: true,
    }
}
