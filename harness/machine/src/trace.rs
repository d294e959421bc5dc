//! A record of what the guest did, for explaining a result.

use std::ops::Range;

use crate::register::Register;

/// One thing that happened while tracing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the fields are described with their variants")]
pub enum Event {
    /// The instruction `word` at `pc` ran, and changed these registers to these values.
    Instruction {
        pc: u32,
        word: u32,
        results: Vec<(Register, u128)>,
    },
    /// The function at `to` was called by the instruction at `from`, or else by the host.
    Call { from: Option<u32>, to: u32 },
    /// The innermost call returned, by itself or through its hook.
    Return,
    /// The hook at `address` ran.
    Hook { address: u32 },
}

/// Where and when a value was read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// Its guest address.
    pub address: u32,
    /// How many writes the trace held then.
    pub moment: usize,
}

/// A value from guest memory that remembers its origin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample<T> {
    /// The value.
    pub value: T,
    /// Where and when it was read.
    pub origin: Origin,
}

/// Who wrote to guest memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Writer {
    /// The guest instruction at this address.
    Instruction(u32),
    /// The hook at this address.
    Hook(u32),
    /// The harness, between calls.
    #[default]
    Host,
}

/// Every write since tracing began, by offset in the host's buffer.
#[derive(Default)]
pub(crate) struct WriteLog {
    pub writer: Writer,
    writes: Vec<(Range<u32>, Writer)>,
}

impl WriteLog {
    pub fn record(&mut self, offsets: Range<usize>) {
        self.writes
            .push((offsets.start as u32..offsets.end as u32, self.writer));
    }

    pub fn moment(&self) -> usize {
        self.writes.len()
    }

    pub fn last_writer(&self, offsets: Range<usize>, moment: usize) -> Option<Writer> {
        let overlaps = |written: &Range<u32>| {
            (written.start as usize) < offsets.end && offsets.start < written.end as usize
        };
        self.writes
            .iter()
            .take(moment)
            .rfind(|(written, _)| overlaps(written))
            .map(|&(_, writer)| writer)
    }
}

#[derive(Default)]
pub(crate) struct Trace {
    pub events: Vec<Event>,
    pub instructions: bool,
}
