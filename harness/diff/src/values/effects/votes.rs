//! Recognises, by its bits, a value that the suite read from memory and added as a plain number.

use std::ops::Range;

use rangemap::RangeSet;
use rustc_hash::FxHashMap;
use shakedown_machine::Machine;

use crate::ByteOrder;
use crate::values::Observations;

/// Any one event may find a number by chance, so the events of a scenario vote.
#[derive(Default)]
pub(super) struct Votes {
    /// For each changed byte: how much more often it was added than not, and its first event.
    bytes: FxHashMap<u32, (i32, usize)>,
}

/// The plain numbers of one event. Each vouches for one place in memory.
pub(super) struct Plain {
    unused: FxHashMap<u64, u32>,
    vouched: RangeSet<u32>,
}

impl Votes {
    /// Votes on the `bytes` that `event` changed, and that a read covers up to `read_end`.
    pub fn cast(
        &mut self,
        machine: &Machine,
        plain: &mut Plain,
        mut bytes: Range<u32>,
        read_end: u32,
        event: usize,
    ) {
        while !bytes.is_empty() {
            let (vote, end) = plain.vouch(machine, bytes.start, read_end);
            self.bytes.entry(bytes.start).or_insert((0, event)).0 += vote;
            bytes.start = end;
        }
    }

    /// The bytes that were mostly not added, each after the first event that changed it.
    pub fn lost(&self) -> Vec<(usize, u32)> {
        let lost = self.bytes.iter().filter(|(_, (lead, _))| *lead < 0);
        let mut lost: Vec<_> = lost
            .map(|(&address, &(_, event))| (event, address))
            .collect();
        lost.sort_unstable();
        lost
    }
}

impl Plain {
    pub fn new(out: &Observations) -> Self {
        let mut unused = FxHashMap::<u64, u32>::default();
        for &bits in out.unsampled_bits() {
            *unused.entry(bits).or_default() += 1;
        }
        let vouched = RangeSet::new();
        Self { unused, vouched }
    }

    /// 1 if a number that holds the byte at `address` was added and -1 if not, and where to go on.
    /// A zero proves nothing, and may be what the suite left there after reading.
    fn vouch(&mut self, machine: &Machine, address: u32, read_end: u32) -> (i32, u32) {
        if let Some(vouched) = self.vouched.get(&address) {
            return (1, vouched.end);
        } else if !machine.bytes(address, 1).is_ok_and(|byte| byte[0] != 0) {
            return (0, address + 1);
        }
        for size in [8_u32, 4, 2, 1] {
            let start = address & !(size - 1);
            let held = machine.bytes(start, size as usize).ok();
            let Some(held) = held.filter(|_| start + size <= read_end) else {
                continue;
            };
            let join = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
            let number = match machine.platform().byte_order() {
                ByteOrder::Big => held.iter().fold(0, join),
                ByteOrder::Little => held.iter().rev().fold(0, join),
            };
            let spare = 64 - 8 * size;
            for number in [number, ((number << spare) as i64 >> spare) as u64] {
                if let Some(left) = self.unused.get_mut(&number).filter(|left| **left > 0) {
                    *left -= 1;
                    self.vouched.insert(start..start + size);
                    return (1, start + size);
                }
            }
        }
        (-1, address + 1)
    }
}
