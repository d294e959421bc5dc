//! Who last wrote each byte, for explaining a result.

use std::cell::Cell;
use std::ops::Range;

use rustc_hash::FxHashMap;

/// Where and when a value was read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// Its guest address.
    pub address: u32,
    /// How many writes the trace had seen then.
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

/// The writes that someone may yet ask about, by offset in the host's buffer. A write replaces the
/// last one to the same bytes unless a moment was noted in between, so a long call stays small.
#[derive(Default)]
pub struct WriteLog {
    writes: FxHashMap<Range<usize>, Vec<(usize, Writer)>>,
    /// The offsets that matter, unless all do.
    pub wanted: Option<Vec<Range<usize>>>,
    count: usize,
    noted: Cell<usize>,
}

impl WriteLog {
    pub fn record(&mut self, offsets: Range<usize>, writer: Writer) {
        let overlaps = |it: &Range<usize>| it.start < offsets.end && offsets.start < it.end;
        if (self.wanted.as_ref()).is_some_and(|wanted| !wanted.iter().any(overlaps)) {
            return;
        }
        let history = self.writes.entry(offsets).or_default();
        history.pop_if(|&mut (moment, _)| moment >= self.noted.get());
        history.push((self.count, writer));
        self.count += 1;
    }

    pub fn note_moment(&self) -> usize {
        self.noted.set(self.count);
        self.count
    }

    pub fn last_writer(&self, offsets: Range<usize>, moment: usize) -> Option<Writer> {
        let overlapping = (self.writes.iter())
            .filter(|(written, _)| written.start < offsets.end && offsets.start < written.end);
        let latest = overlapping.filter_map(|(_, history)| history.iter().rfind(|w| w.0 < moment));
        latest.max_by_key(|write| write.0).map(|write| write.1)
    }
}
