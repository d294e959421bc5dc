//! What calls did, and what the host looked at, as a list.

use std::ops::Range;

use wide::u8x16;

use super::copies::{LINE, Line};

/// Something that happened while changes were tracked. Addresses are unmirrored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// A call, or a hook in it, left other values in these bytes, which are not on its stack.
    /// Under an observer, so are the bytes to which it stored what they held without having read them.
    Changed(Range<u32>),
    /// The same, as these entries of [`Journal::flips`], until [`Journal::spell_out`] is called.
    Flipped(Range<u32>),
    /// Observed code stored to bits of a word, and they never changed. It may have set them, or
    /// only have kept them.
    Stored {
        /// The last instruction that did.
        pc: u32,
        /// The word.
        address: u32,
        /// Those bits, for each of its bytes.
        bits: [u8; 4],
        /// Whether the call changed other bits of the word.
        is_changed: bool,
    },
    /// The host overwrote these bytes between calls.
    Written(Range<u32>),
    /// The host read these bytes between calls.
    Read(Range<u32>),
    /// Observed code read outside a block that the host allocated.
    Strayed {
        /// The instruction.
        pc: u32,
        /// What it read.
        address: u32,
        /// The start of the nearest block.
        block: u32,
    },
    /// Observed code read an argument from the stack that the last call was not given.
    ReadUnpassed,
    /// A call entered a hook.
    Hook {
        /// What that stands for.
        hooked: Hooked,
        /// How many times.
        count: u64,
    },
    /// The host called a function.
    Called(Call),
    /// The host, or a hook, read a register of VU0 or the GTE.
    CoprocessorRead,
}

/// What the host does in place of the guest or its console.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hooked {
    /// The function at this address.
    Function(u32),
    /// The system call with this number.
    Syscall(i32),
    /// A function of a BIOS, by its table and its number.
    Bios(char, u8),
}

/// A function, and the registers in which it was given arguments: all, if the caller named any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Call {
    /// The function.
    pub address: u32,
    /// A bit for each general register.
    pub general: u32,
    /// A bit for each float register.
    pub floats: u32,
}

/// The effects since the last journal was taken, in order.
#[derive(Clone, Debug, Default)]
pub struct Journal {
    /// What happened. The last reads are among them only after [`spell_out`](Self::spell_out).
    pub effects: Vec<Effect>,
    /// For each call and each line of memory that it changed: the line's address, and the bits.
    pub flips: Vec<(u32, [u8; LINE])>,
    /// What the host read between calls.
    pub reads: Vec<Range<u32>>,
    /// What the first reads gave, since memory may have changed after them, and where each ends.
    pub(super) kept: (Vec<u8>, Vec<usize>),
    /// How many reads are among the effects.
    listed: usize,
    /// Room for [`spell_out`](Self::spell_out) to work in.
    spare: (Vec<Effect>, Vec<Range<u32>>),
}

impl Journal {
    /// The number of bytes in a line of `flips`. Its address is a multiple of that.
    pub const LINE: u32 = LINE as u32;

    /// What the read with this number among the reads gave. If `None`, memory still holds it.
    pub fn kept(&self, read: usize) -> Option<&[u8]> {
        let (bytes, ends) = &self.kept;
        let start = read.checked_sub(1).map_or(Some(&0), |last| ends.get(last));
        Some(&bytes[*start?..*ends.get(read)?])
    }

    /// Turns each [`Effect::Flipped`] into an [`Effect::Changed`] for each stretch of bytes. Lines
    /// that are not `wanted` are left out, which is much cheaper.
    #[inline]
    pub fn spell_out(&mut self, mut wanted: impl FnMut(u32, &Line) -> bool) {
        self.list_reads();
        let (terse, runs) = &mut self.spare;
        std::mem::swap(terse, &mut self.effects);
        for effect in terse.drain(..) {
            let Effect::Flipped(lines) = effect else {
                self.effects.push(effect);
                continue;
            };
            for (address, flips) in self.flips[lines.start as usize..lines.end as usize]
                .iter()
                .filter(|it| wanted(it.0, &it.1))
            {
                add_runs(runs, *address, changed_bytes(flips));
            }
            self.effects.extend(runs.drain(..).map(Effect::Changed));
        }
    }

    /// Gives the newest reads their place among the effects.
    #[inline]
    pub(super) fn list_reads(&mut self) {
        let new = self.reads[self.listed..].iter().cloned();
        self.effects.extend(new.map(Effect::Read));
        self.listed = self.reads.len();
    }

    /// Adds a change of these bits of the byte at `address`.
    pub fn add_change(&mut self, address: u32, bits: u8) {
        self.effects.push(Effect::Changed(address..address + 1));
        self.flips.push((address - address % Self::LINE, [0; LINE]));
        flip(&mut self.flips, address, bits);
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.effects.clear();
        self.flips.clear();
        self.kept.0.clear();
        self.kept.1.clear();
        self.reads.clear();
        self.listed = 0;
    }
}

/// Adds `next` to `runs`, as a part of the last if it follows that.
#[inline(always)]
pub(super) fn join(runs: &mut Vec<Range<u32>>, next: Range<u32>) {
    match runs.last_mut() {
        Some(run) if run.end == next.start => run.end = next.end,
        _ => runs.push(next),
    }
}

/// A bit for each byte that is not zero.
#[inline(always)]
pub(super) fn changed_bytes(flips: &Line) -> u64 {
    let same = |row: &[u8; 16]| u8x16::from_array(*row).simd_eq(u8x16::ZERO).to_bitmask() as u16;
    let rows = flips.as_chunks().0.iter().rev();
    !rows.fold(0, |all, row| (all << 16) + u64::from(same(row)))
}

/// Adds the stretches of a line at `address` whose `bytes` are set.
#[inline(always)]
pub(super) fn add_runs(runs: &mut Vec<Range<u32>>, address: u32, mut bytes: u64) {
    while bytes != 0 {
        let start = bytes.trailing_zeros();
        let end = start + (bytes >> start).trailing_ones();
        join(runs, address + start..address + end);
        bytes &= u64::MAX.unbounded_shl(end);
    }
}

/// Sets these bits of the byte at `address`, in the last line or in a new one.
pub(super) fn flip(lines: &mut Vec<(u32, Line)>, address: u32, bits: u8) {
    let line = address - address % Journal::LINE;
    if lines.last().is_none_or(|last| last.0 != line) {
        lines.push((line, [0; LINE]));
    }
    lines.last_mut().expect("there is one").1[(address - line) as usize] |= bits;
}
