//! The layout of a function's stack frame, as far as its code shows it.

use std::collections::BTreeSet;

use super::{Class, Convention, Exit, Function, Reg, Regs, Stored};

/// In a longer function, following each store would take too long.
const MAX_TRACED: usize = 4000;

#[derive(Default)]
pub(crate) struct Frame {
    /// The offsets from `sp` whose address is taken, in order. A local array or struct starts at each.
    pub starts: Vec<u32>,
    /// Whether it was compiled without optimisation, and so loads each argument and result afresh.
    pub is_plain: bool,
    /// Argument registers that are stored as a variadic function stores those it has no name for.
    pub unnamed: Regs,
    /// Arguments that it declares narrower than a word: the size, and whether it is signed.
    pub narrow: Vec<(Reg, u8, Option<bool>)>,
    /// Whether `fp` is a copy of `sp`.
    has_pointer: bool,
}

impl Frame {
    /// The offset that the instruction at `index` reaches from the stack pointer, if it uses that.
    fn offset(&self, function: &Function, index: usize) -> Option<u32> {
        let op = &function.ops[index];
        (self.is_base(op.rs()) && !op.is_indexed()).then(|| op.immediate())
    }

    pub fn is_base(&self, reg: Reg) -> bool {
        reg == Reg::SP || reg == Reg::FP && self.has_pointer
    }

    /// Whether a load may see what the instruction at `index` stores at `offset`.
    fn is_reloaded(&self, function: &Function, index: usize, offset: u32) -> bool {
        // Without optimisation a store may be dead, and a jump that was not understood may lead anywhere.
        if self.has_pointer
            || function.ops.len() > MAX_TRACED
            || function.exits.contains(&Exit::Tail(None))
        {
            return true;
        }
        let (size, mut is_found) = (u32::from(function.ops[index].size), false);
        function.walk(index, |later| {
            let op = &function.ops[later];
            is_found |= op.class == Class::Load
                && self.offset(function, later).is_some_and(|at| {
                    at.wrapping_sub(offset) < size || offset.wrapping_sub(at) < op.size.into()
                });
            !is_found
        });
        is_found
    }

    /// Also marks each store to the frame with its purpose.
    pub(super) fn study(function: &mut Function, convention: &Convention) -> Self {
        let copies = |from, to| {
            (function.ops.iter())
                .any(|op| op.class == Class::Move && op.reads.has(from) && op.writes.has(to))
        };
        let mut frame = Self {
            has_pointer: copies(Reg::SP, Reg::FP),
            ..Self::default()
        };
        let (mut starts, mut loaded) = (BTreeSet::new(), BTreeSet::new());
        for (index, op) in function.ops.iter().enumerate() {
            let offset = frame.offset(function, index);
            if op.class == Class::Load {
                loaded.extend(
                    offset
                        .iter()
                        .flat_map(|at| (0..op.size.into()).map(|byte| at.wrapping_add(byte))),
                );
            }
            if op.writes.iter().any(|reg| frame.is_base(reg))
                || !op.reads.iter().any(|reg| frame.is_base(reg))
            {
                continue;
            }
            match op.class {
                Class::AddImmediate => starts.extend(offset),
                Class::Move => _ = starts.insert(0),
                // An index is added first, and the array's offset afterwards.
                Class::Add => function.walk(index, |later| {
                    let user = &function.ops[later];
                    let has_offset = user.size > 0 || user.class == Class::AddImmediate;
                    starts.extend(
                        (has_offset && user.rs() == op.results[0]).then(|| user.immediate()),
                    );
                    !user.writes.has(op.results[0])
                }),
                _ => (),
            }
        }
        frame.starts = starts.into_iter().collect();

        // The register that each one is a copy of since the entry, in the order of the listing.
        let mut origins: [Option<Reg>; 64] = std::array::from_fn(|index| Some(Reg(index as u8)));
        let mut homes = vec![];
        for index in 0..function.ops.len() {
            let (op, offset) = (function.ops[index], frame.offset(function, index));
            let origin = origins.get(op.sources[0].index()).copied().flatten();
            if let Some(offset) = offset.filter(|_| op.class == Class::Store) {
                let is_saved = (convention.preserved | Regs::one(Reg::RA)).has(op.sources[0]);
                let is_loaded =
                    (0..op.size.into()).any(|byte| loaded.contains(&offset.wrapping_add(byte)));
                function.ops[index].stored = match origin {
                    Some(reg)
                        if is_saved && reg == op.sources[0] && !frame.is_base(reg)
                            || reg == Reg::FP =>
                    {
                        Stored::Saved
                    }
                    _ if is_loaded && frame.is_reloaded(function, index, offset) => {
                        Stored::Reloaded
                    }
                    _ => Stored::Data,
                };
                homes.extend(
                    origin
                        .filter(|it| convention.arguments.has(*it))
                        .map(|reg| (reg, offset, op.size, is_loaded)),
                );
            }
            for reg in op.writes.iter().filter(|reg| reg.index() < 64) {
                origins[reg.index()] = origin.filter(|_| op.class == Class::Move);
            }
        }
        frame.study_homes(function, convention, &homes);
        frame
    }

    /// `homes` are the stores of arguments to the frame: offset, size, and whether it is loaded again.
    fn study_homes(
        &mut self,
        function: &Function,
        convention: &Convention,
        homes: &[(Reg, u32, u8, bool)],
    ) {
        let uses_saved =
            (function.ops.iter()).any(|op| op.writes.meets(Regs::from_iter((18..24).map(Reg))));
        self.is_plain = self.has_pointer
            && !uses_saved
            && function
                .ops
                .iter()
                .all(|op| op.class != Class::Subtract || !op.writes.has(Reg::SP));
        for bank in [&convention.integers, &convention.floats] {
            let is_unnamed = |reg: &&Reg| homes.iter().any(|it| it.0 == **reg && !it.3);
            self.unnamed |= bank.iter().rev().take_while(is_unnamed).copied().collect();
        }
        if self.starts.is_empty() || !self.unnamed.meets(Regs::GENERAL) {
            self.unnamed = Regs::NONE;
        }
        for &(reg, offset, size, _) in homes.iter().filter(|it| self.is_plain && it.2 < 4) {
            let is_whole = homes.iter().any(|it| it.0 == reg && it.2 >= 4);
            let mut loads = (function.ops.iter().enumerate()).filter(|(index, op)| {
                op.class == Class::Load && self.offset(function, *index) == Some(offset)
            });
            let is_signed = loads.any(|(_, op)| op.is_signed()).then_some(true);
            if !is_whole {
                self.narrow.push((reg, size, is_signed));
            }
        }
    }
}
