//! Finds how much of a local a stub may overwrite.
//!
//! A spilled register may lie right after a local, and must be left alone. What one build stores and
//! never loads can only be meant for the callee, so the local reaches at least that far in both.

use super::input::Overwrite;
use super::trace::{Call, EventKind, Trace, Via, View};
use crate::code::Stored;

/// A stub always overwrites this many bytes.
pub(super) const FIRST_WORD: usize = 4;

fn call(trace: &Trace, event: usize) -> Option<&Call> {
    match &trace.events.get(event)?.kind {
        EventKind::Call(call) if call.may_write => Some(call),
        _ => None,
    }
}

fn reach(traces: [&Trace; 2], calls: [&Call; 2], views: [&View; 2], how: Overwrite) -> usize {
    let mut reach = 0;
    for word in (0..views[0].first.min(views[1].first) & !3).step_by(4) {
        let bytes = [0, 1].map(|side| &traces[side].viewed[views[side].bytes.clone()][word..][..4]);
        for (at, both) in bytes[0].iter().zip(bytes[1]).enumerate() {
            let both = [both.0, both.1];
            let stores = [0, 1].map(|side| &traces[side].stores[both[side].1 as usize]);
            if (0..2).any(|side| both[side].1 == 0 || stores[side].filled.is_some()) {
                continue;
            }
            if both[0].0 != both[1].0 && !stores.iter().all(|it| it.anchor != 0) {
                return reach;
            }
            // An older store may be of a local that has given up its place.
            let is_new = stores.map(|it| it.shown_at == usize::from(how.event));
            let is_meant = |side: usize| {
                is_new[side] && stores[side].purpose == Stored::Data && !calls[side].is_plain
            };
            // Two spills are often both 0, but seldom both anything else.
            let is_likely = is_new == [true; 2] && bytes[0].iter().any(|it| it.0 != 0);
            if (0..2).any(is_meant) || how.is_bold && is_likely {
                reach = word + at + 1;
            }
        }
    }
    reach
}

impl Overwrite {
    /// The bytes to overwrite behind each pointer, from traces that go as far as the call.
    pub fn reaches(self, traces: [&Trace; 2]) -> Vec<(Via, usize)> {
        let [Some(a), Some(b)] = traces.map(|it| call(it, self.event.into())) else {
            return vec![];
        };
        let views = traces[0].views[a.views.clone()].iter().filter_map(|view| {
            let mut others = traces[1].views[b.views.clone()].iter();
            let other = others.find(|it| it.via == view.via)?;
            Some((view.via, reach(traces, [a, b], [view, other], self)))
        });
        views
            .filter(|it| it.0 != Via::Arguments && it.1 > FIRST_WORD)
            .collect()
    }

    /// Those that would change more than the stubs of this trial did.
    pub fn all(traces: [&Trace; 2]) -> Vec<Self> {
        let mut all = vec![];
        for event in (0..=u16::MAX).take(traces[0].events.len()) {
            let [sure, bold] = [false, true].map(|is_bold| Self { event, is_bold });
            let reaches = sure.reaches(traces);
            all.extend((!reaches.is_empty()).then_some(sure));
            all.extend((bold.reaches(traces) != reaches).then_some(bold));
        }
        all
    }
}
