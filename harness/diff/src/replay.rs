//! Collects what a replay shows: both sides' values, and the guest's trace.

use shakedown_machine::{Event as Traced, Machine, Register};

use crate::files::shown;
use crate::play::Watcher;
use crate::scenario::Position;
use crate::sides::{Emulated, Original};
use crate::values::Pairer;
use crate::{Cancel, Event, Frame, Observations, Scenario, Step, Suite, Trace, View};

/// The most steps that one traced call may take: an endless loop would otherwise fill memory.
pub const TRACED_STEPS: u64 = 2_000_000;
/// Deeper calls are indented no further.
const MAX_INDENT: usize = 32;

/// Keeps the frames that a view asks for.
pub(crate) struct Timeline {
    pub frames: Vec<Frame>,
    view: View,
    pairer: Pairer,
}

impl Timeline {
    pub fn new(view: View) -> Self {
        Self {
            frames: Vec::new(),
            view,
            pairer: Pairer::default(),
        }
    }

    /// Adds the guest's trace to the frames. That is a pass of its own, after the verdict, so
    /// tracing cannot change a result. It lowers the machine's step limit.
    pub fn trace<S: Suite>(
        &mut self,
        original: &mut Emulated<S>,
        scenario: &Scenario<S::Event>,
        cancel: &Cancel,
    ) {
        if self.view.trace == Trace::Off {
            return;
        }
        original.restart();
        let mut shown = self.frames.iter_mut().peekable();
        for (number, events) in scenario.frames().enumerate() {
            if shown.peek().is_none() || cancel.is_raised() {
                return;
            }
            let mut steps = shown
                .next_if(|frame| frame.frame == number)
                .map(|frame| frame.steps.iter_mut());
            for event in events {
                let Some(step) = steps.as_mut().and_then(Iterator::next) else {
                    if original.apply(event).is_err() {
                        return;
                    }
                    continue;
                };
                original.machine.set_limit(TRACED_STEPS);
                original.machine.start_trace();
                original
                    .machine
                    .trace_instructions(self.view.trace == Trace::Instructions);
                let result = original.apply(event);
                step.trace = trace_lines(&original.machine);
                original.machine.stop_trace();
                if let Err(error) = result {
                    return step
                        .trace
                        .extend(format!("the trace ends: {error}").lines().map(Into::into));
                }
            }
        }
    }
}

impl<O, E: Event> Watcher<O, E> for Timeline {
    const PLAYS_ON: bool = true;

    fn after(&mut self, _: &O, at: Position, event: &E, [original, port]: [&Observations; 2]) {
        if self.view.frame.is_some_and(|frame| frame != at.frame) {
            return;
        }
        let step = Step {
            event: shown(event),
            fields: self.pairer.pair([original, port]).to_vec(),
            trace: Vec::new(),
        };
        match self.frames.last_mut() {
            Some(frame) if frame.frame == at.frame => frame.steps.push(step),
            _ => self.frames.push(Frame {
                frame: at.frame,
                steps: vec![step],
            }),
        }
    }
}

/// What `machine` has traced, a line for each call and instruction, indented by call depth.
pub fn trace_lines(machine: &Machine) -> Vec<String> {
    let name = |address| machine.program().describe(address);
    let (mut lines, mut depth) = (Vec::<String>::new(), 0_usize);
    let mut called = None;
    for event in machine.trace() {
        let indent = "  ".repeat(depth.min(MAX_INDENT));
        match *event {
            Traced::Call { from, to } => {
                let from = from
                    .map(|from| format!(" from {}", name(from)))
                    .unwrap_or_default();
                lines.push(format!("{indent}call {}{from}", name(to)));
                (depth, called) = (depth + 1, Some((to, lines.len() - 1)));
            }
            Traced::Hook { address } => match called.take() {
                Some((to, line)) if to == address => lines[line] += " (hooked)",
                _ => lines.push(format!("{indent}jump to {} (hooked)", name(address))),
            },
            Traced::Return => (depth, called) = (depth.saturating_sub(1), None),
            Traced::Instruction {
                pc,
                word,
                ref results,
            } => {
                let text = machine.disassemble_word(pc, word);
                let results: Vec<_> = results
                    .iter()
                    .map(|&(register, value)| result(register, value))
                    .collect();
                // The line of the call names the function.
                let start = machine.program().symbol_at(pc).map(|symbol| symbol.address);
                let offset = start.map_or(String::new(), |start| {
                    format!("+{:#x}", pc.wrapping_sub(start))
                });
                let line = format!(
                    "{indent}{pc:08x} {offset:7} {text:32} {}",
                    results.join(", ")
                );
                lines.push(line.trim_end().into());
            }
        }
    }
    lines
}

fn result(register: Register, value: u128) -> String {
    let lane = |lane: u32| f32::from_bits((value >> (32 * lane)) as u32);
    match register {
        Register::Fpr(_) => format!("{register} = {value:#010x} ({:?})", lane(0)),
        Register::Vf(_) => format!("{register} = {value:#034x} {:?}", [0, 1, 2, 3].map(lane)),
        _ => format!("{register} = {value:#x}"),
    }
}
