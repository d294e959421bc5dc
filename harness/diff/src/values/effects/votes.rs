//! Recognises, by its bits, a value that the suite read from memory and added as a plain number.

use rustc_hash::FxHashMap;
use shakedown_machine::Machine;

use crate::values::Observations;

/// A word that was found among the values this much more often than not is not looked for again.
const TRUSTED: i32 = 8;
/// About how many numbers an event may look through.
const LOOKS: usize = 4096;

/// Any one event may find a number by chance, so the events of a scenario vote.
#[derive(Default)]
pub(super) struct Votes {
    /// For each word: its lead, and the first event that changed it with the byte.
    words: FxHashMap<u32, (i32, usize, u32)>,
    /// The last event that voted, and how many numbers it has looked through.
    looks: (usize, usize),
}

impl Votes {
    pub fn trusts(&self, address: u32) -> bool {
        (self.words.get(&(address / 4))).is_some_and(|word| word.0 >= TRUSTED)
    }

    /// Votes on a byte that `event` changed. Gives false once that has voted enough.
    pub fn cast(
        &mut self,
        machine: &Machine,
        out: &Observations,
        address: u32,
        event: usize,
    ) -> bool {
        let before = if self.looks.0 == event {
            self.looks.1
        } else {
            0
        };
        self.looks = (event, before + out.bits().len().max(64));
        let word = self.words.entry(address / 4).or_insert((0, event, address));
        word.0 += vote_on(machine, out, address);
        self.looks.1 < LOOKS
    }

    /// The words that were mostly not added, each as its first event and changed byte.
    pub fn lost(&self) -> Vec<(usize, u32)> {
        let lost = self.words.values().filter(|word| word.0 < 0);
        let mut lost: Vec<_> = lost.map(|&(_, event, address)| (event, address)).collect();
        lost.sort_unstable();
        lost
    }
}

/// 1 if a number that holds the byte at `address` is among the values that have no sample, and -1
/// if not. A zero proves nothing, and may be what the suite left there after reading.
fn vote_on(machine: &Machine, out: &Observations, address: u32) -> i32 {
    let mut numbers = Vec::new();
    for size in [1, 2, 4, 8] {
        let Ok(bytes) = machine.bytes(address & !(size - 1), size as usize) else {
            continue;
        };
        let join = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
        for number in [bytes.iter().fold(0, join), bytes.iter().rev().fold(0, join)] {
            let spare = 64 - 8 * size;
            numbers.extend([number, ((number << spare) as i64 >> spare) as u64]);
        }
    }
    match numbers.first() {
        None | Some(0) => 0,
        _ if out.unsampled_bits().any(|bits| numbers.contains(bits)) => 1,
        _ => -1,
    }
}
