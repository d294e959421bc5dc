//! Names the instruction behind each unobserved change, by playing its scenario again.

use std::collections::HashSet;

use shakedown_hooks::{Kind, Runtime};
use shakedown_machine::{Machine, Writer};

use super::changes::Missed;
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
        // For each, its writer, and whether that is a hook that alone keeps its state there.
        let mut found = vec![(None, false); missed.len()];
        machine.reset();
        let lasting: Vec<_> = missed
            .iter()
            .map(|it| machine.block_at(it.address).is_some())
            .collect();
        for event in 0..events {
            let is_wanted = |(it, found): (&Missed, &(_, bool))| it.event >= event || found.1;
            machine.start_write_log();
            if !missed.iter().zip(&found).any(is_wanted) || !replay(machine, event) {
                break;
            }
            for ((it, found), &lasts) in missed.iter().zip(&mut found).zip(&lasting) {
                let origin = machine.origin(it.address);
                if it.event == event {
                    let writer = machine.last_writer(origin, 1);
                    *found = (writer, is_own_state(machine, writer, it.address, lasts));
                }
                let (mut whole, size) = (origin, it.place.extent.len());
                whole.address = it.place.extent.start;
                found.1 = found.1
                    && !matches!(
                        machine.last_writer(whole, size),
                        Some(Writer::Instruction(_))
                    );
            }
        }
        machine.stop_trace();
        let mut reasons = Vec::new();
        for (missed, (writer, is_own)) in missed.into_iter().zip(found) {
            if is_own {
                waivers.add(
                    generator_state(machine)
                        .filter(|it| it.contains(&missed.address))
                        .unwrap_or(missed.place.extent),
                );
            } else {
                self.named.insert(missed.place.subject.clone());
                reasons.push(reason(machine, missed, writer, &frame_of));
            }
        }
        reasons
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
    let name = machine.program().describe(hook);
    let is_c = name.parse::<Kind>().is_ok() && !name.contains("rand");
    is_lasting_block && !is_c || generator_state(machine).is_some_and(|it| it.contains(&address))
}

fn generator_state(machine: &mut Machine) -> Option<std::ops::Range<u32>> {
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
        false => ("not observed", "Observe it on both sides."),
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
