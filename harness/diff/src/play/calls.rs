//! Compares the calls that a port declares with the original's calls of hooked functions.

use crate::Observations;
use crate::side::Player;

/// A function, and how often each side called it.
type Counts = (String, [u64; 2]);

/// The functions that a port has declared so far in a scenario. Where it then declares no call of
/// one, it has made none.
#[derive(Default)]
pub(super) struct Declared(Vec<(String, u64)>);

impl Declared {
    /// The functions that the sides called a different number of times in the last event.
    #[inline]
    pub fn compare<E>(&mut self, original: &mut dyn Player<E>, port: &Observations) -> Vec<Counts> {
        for (name, times) in port.declared_calls() {
            match self.0.iter_mut().find(|(known, _)| known == name) {
                Some((_, theirs)) => *theirs = theirs.saturating_add(times as u64),
                None => self.0.push((name.into(), times as u64)),
            }
        }
        let mut differing = Vec::new();
        for (name, theirs) in &mut self.0 {
            let theirs = std::mem::take(theirs);
            if let Some(ours) = original.calls(name).filter(|&ours| ours != theirs) {
                differing.push((name.clone(), [ours, theirs]));
            }
        }
        differing
    }
}

/// Copies of both sides' observations in which those counts are values, so that they are reported
/// and shrunk as any other difference is.
#[cold]
pub(super) fn with_calls(seen: [&Observations; 2], differing: Vec<Counts>) -> [Observations; 2] {
    [0, 1].map(|side| {
        let mut extended = seen[side].clone();
        for (name, counts) in &differing {
            extended.add(format!("calls of {name}"), counts[side]);
        }
        extended
    })
}
