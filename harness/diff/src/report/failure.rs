//! A divergence or a fault, and what is known of its cause.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use shakedown_machine::{Machine, Model, Writer};

use crate::{Scalar, Side};

/// Where a scenario failed, and how to see it again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Site {
    /// The scenario's seed, unless it came from a file.
    pub seed: Option<u64>,
    /// The scenario's file, if it came from one.
    #[serde(serialize_with = "super::path_as_text")]
    pub file: Option<PathBuf>,
    /// The frame, counting from 0.
    pub frame: usize,
    /// The event's place in that frame, counting from 0.
    pub index: usize,
    /// The event.
    pub event: Value,
    /// The command that shows the failure again. It is empty until a front end
    /// [names it](crate::Report::name_replays).
    pub replay: String,
    /// A smaller scenario that fails in the same way.
    pub shrunk: Option<Shrunk>,
    /// Anything else worth knowing, such as why nothing could be saved.
    pub notes: Vec<String>,
}

/// The first value that differed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Divergence {
    /// Where. In JSON its keys stand beside the others.
    #[serde(flatten)]
    pub site: Site,
    /// The value's name, such as `slots[3].time`.
    pub field: String,
    /// The original's value, unless only the port has that name.
    pub original: Option<Scalar>,
    /// The port's value, unless only the original has that name.
    pub port: Option<Scalar>,
    /// How far apart two floats are, in units in the last place.
    pub ulps: Option<u64>,
    /// The other values that differed after the same event.
    pub others: Vec<Field>,
    /// Who wrote the original's value or, if that was not read from guest memory, one of the others.
    pub writer: Option<LastWriter>,
    /// The first event after which the sides had made different hooked calls.
    pub hooked_calls: Option<HookedCalls>,
    /// A change of float model that makes the whole scenario equal.
    pub vanishes: Option<FloatHint>,
}

impl Divergence {
    /// Of the `fields` that differ, which are at least one. It is yet to be explained.
    pub(crate) fn new(site: Site, fields: &[Field]) -> Self {
        Self {
            site,
            field: fields[0].name.clone(),
            original: fields[0].original,
            port: fields[0].port,
            ulps: fields[0].ulps(),
            others: fields[1..].to_vec(),
            writer: None,
            hooked_calls: None,
            vanishes: None,
        }
    }
}

/// A side that could not go on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SideFault {
    /// Where. In JSON its keys stand beside the others.
    #[serde(flatten)]
    pub site: Site,
    /// Which side.
    pub side: Side,
    /// What happened, in one or more lines.
    pub message: String,
}

/// One number, as each side observed it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    /// Its name, such as `slots[3].time`.
    pub name: String,
    /// The original's value, if it has one.
    pub original: Option<Scalar>,
    /// The port's value, if it has one.
    pub port: Option<Scalar>,
}

impl Field {
    /// Whether the sides disagree.
    pub fn differs(&self) -> bool {
        self.original != self.port
    }

    /// How far apart the values are, if they are floats.
    pub fn ulps(&self) -> Option<u64> {
        self.original?.ulps(self.port?)
    }
}

/// A reduced scenario.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shrunk {
    /// Its number of frames.
    pub frames: usize,
    /// Its number of events.
    pub events: usize,
    /// Where it was saved, unless that failed.
    #[serde(serialize_with = "super::path_as_text")]
    pub file: Option<PathBuf>,
    /// The command that replays that file, once a front end has named it.
    pub replay: Option<String>,
    /// The events of each frame.
    pub scenario: Vec<Vec<Value>>,
    /// What differs, or the fault, at its end.
    pub outcome: String,
    /// Whether every reduction was tried within the time budget.
    pub minimal: bool,
}

/// The last write to a guest value before it was observed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LastWriter {
    /// The value's name: the first that differed among those read from guest memory.
    pub field: String,
    /// Its address.
    pub address: u32,
    /// The frame of the write, unless nothing wrote the value during the scenario.
    pub frame: Option<usize>,
    /// The instruction as `symbol+offset`, or else the hook or the suite, in words.
    pub by: String,
    /// The address of the guest instruction that wrote it, if one did.
    pub pc: Option<u32>,
    /// The disassembly, if a guest instruction wrote it.
    pub instruction: Option<String>,
}

impl LastWriter {
    /// `writer` in words, and its address and text if it is an instruction.
    pub(crate) fn describe(machine: &Machine, writer: Writer) -> (String, Option<(u32, String)>) {
        let name = |address| machine.program().describe(address);
        match writer {
            Writer::Instruction(pc) => (name(pc), Some((pc, machine.code().disassemble(pc)))),
            Writer::Hook(address) => (format!("the hook on {}", name(address)), None),
            Writer::Host => ("the suite".into(), None),
        }
    }
}

/// The hooked functions that each side called during one event, in order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HookedCalls {
    /// The frame of that event.
    pub frame: usize,
    /// The event.
    pub event: Value,
    /// The original's calls, of the functions that the port declares.
    pub original: Vec<String>,
    /// The port's calls.
    pub port: Vec<String>,
}

/// A change of float model under which a difference vanishes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FloatHint {
    /// The other model.
    pub model: Model,
    /// The side that was switched to it, or `None` for both.
    pub only: Option<Side>,
}
