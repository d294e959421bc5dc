//! Which registers a function takes, gives and passes to its callees.
//!
//! Code has no types, but a compiler sets no register for nothing. So a value that no instruction
//! reads before a call is an argument, and one that none reads before the return is a result. Such
//! a write is called *explicit* here.

use super::{Class, Convention, Exit, Flow, Function, Reg, Regs, Stored};

/// A call, or a jump to another function.
#[derive(Clone, Debug, Default)]
pub(crate) struct Site {
    /// The index of its delay slot.
    pub slot: usize,
    pub callee: Option<u32>,
    /// Registers that may still hold what the function was given.
    pub untouched: Regs,
    pub explicit: Regs,
    /// Registers that may hold only what an earlier callee left.
    pub stale: Regs,
    /// Registers that are read afterwards.
    pub used: Regs,
    /// Results that may stay as they are until the function returns.
    pub forwarded: Regs,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Outline {
    /// What it may read before writing it.
    pub reads: Regs,
    pub writes: Regs,
    /// See [`Frame::unnamed`](super::frame::Frame::unnamed).
    pub unnamed: Regs,
    /// Results that it sets explicitly.
    pub explicit: Regs,
    /// Results that it may return without having set them to anything of use.
    pub unset: Regs,
    /// Whether it may write outside its frame.
    pub stores: bool,
    pub returns: bool,
    pub sites: Vec<Site>,
}

/// Repeats `step` over all instructions until nothing changes.
fn settle<T: Copy + PartialEq>(
    state: &mut [T],
    backwards: bool,
    mut step: impl FnMut(&mut [T], usize),
) {
    loop {
        let before = state.to_vec();
        (0..state.len()).for_each(|index| {
            step(
                state,
                if backwards {
                    before.len() - 1 - index
                } else {
                    index
                },
            )
        });
        if before == state {
            return;
        }
    }
}

/// For each instruction, the registers that are in a set before it on some path from the entry.
fn forwards(function: &Function, entry: Regs, after: impl Fn(usize, Regs) -> Regs) -> Vec<Regs> {
    let mut state = vec![Regs::NONE; function.ops.len()];
    state[0] = entry;
    settle(&mut state, false, |state, index| {
        let leaving = after(index, state[index]);
        function
            .successors(index)
            .for_each(|next| state[next] |= leaving);
    });
    state
}

/// GCC puts a loop's step in a delay slot, and takes it back on the way out, needed or not.
fn undoes_slot(function: &Function, index: usize) -> bool {
    let (ops, op) = (&function.ops, &function.ops[index]);
    let is_undone = |slot: usize| {
        ops[slot - 1].flow != Flow::Next
            && ops[slot].word >> 16 == op.word >> 16
            && ops[slot].immediate() == op.immediate().wrapping_neg()
    };
    op.class == Class::AddImmediate
        && op.rs() == op.rt()
        && (index.saturating_sub(2).max(1)..index).any(is_undone)
}

impl Outline {
    pub fn of(function: &Function, convention: &Convention) -> Self {
        let (ops, exits) = (&function.ops, &function.exits);
        if ops.is_empty() {
            return Self::default();
        }
        let is_call = |index: usize| matches!(exits[index], Exit::Call(_));
        let on_call = |index, regs| if is_call(index) { regs } else { Regs::NONE };
        // A compiler that sees the callee may keep a value in any other register across the call.
        let lost = Regs::one(Reg::V0) | Regs::one(Reg::F0);
        let later = |state: &[Regs], index| {
            function
                .successors(index)
                .fold(Regs::NONE, |all, next| all | state[next])
        };

        let mut live = vec![Regs::NONE; ops.len()];
        settle(&mut live, true, |live, index| {
            let reads = if ops[index].stored == Stored::Saved {
                Regs::NONE
            } else {
                ops[index].reads
            };
            live[index] = (later(live, index) - on_call(index, lost) - ops[index].writes) | reads;
        });
        // A sum that only ever feeds itself is made for the caller.
        let mut needed = vec![Regs::NONE; ops.len()];
        settle(&mut needed, true, |needed, index| {
            let (op, after) = (&ops[index], later(needed, index) - on_call(index, lost));
            let idle = if op.size == 0 && !op.writes.meets(after - Regs::one(Reg::FLAGS)) {
                op.writes & lost
            } else {
                Regs::NONE
            };
            needed[index] = (after - op.writes) | (op.reads - idle);
        });
        let mut forwarded = vec![Regs::NONE; ops.len()];
        settle(&mut forwarded, true, |state, index| {
            let leaving = match exits[index] {
                Exit::Return => convention.results,
                Exit::Call(_) => Regs::NONE,
                _ => later(state, index),
            };
            state[index] = leaving - ops[index].writes;
        });
        let untouched = forwards(function, Regs::ALL, |index, regs| {
            regs - ops[index].writes - on_call(index, convention.scratch)
        });
        let stale = forwards(function, Regs::NONE, |index, regs| {
            (regs - ops[index].writes) | on_call(index, convention.scratch - lost)
        });
        // Half an address is of no use to a caller, and neither is an address in the frame.
        let halves: Vec<_> = function
            .addresses
            .iter()
            .filter(|it| it.part == super::Part::Upper)
            .map(|it| it.index)
            .collect();
        let is_useless = |index: usize| {
            let op = &ops[index];
            let is_local = matches!(op.class, Class::AddImmediate | Class::Move)
                && function.frame.is_base(op.sources[0]);
            is_local || halves.binary_search(&index).is_ok()
        };
        let unset_after = |index: usize, regs: Regs| {
            if is_useless(index) {
                regs | ops[index].writes
            } else {
                regs - ops[index].writes
            }
        };
        let unset = forwards(function, Regs::ALL, |index, regs| {
            unset_after(index, regs) - on_call(index, convention.results)
        });

        let mut outline = Self {
            reads: live[0] - convention.fixed - convention.preserved - function.frame.unnamed,
            unnamed: function.frame.unnamed,
            ..Self::default()
        };
        for (index, op) in ops.iter().enumerate() {
            outline.writes |= op.writes;
            outline.stores |= op.class == Class::Syscall
                || op.uses_bank
                || op.class == Class::Store && !function.frame.is_base(op.rs());
            let (callee, used, forwarded) = match exits[index] {
                Exit::Call(callee) => (callee, later(&live, index), later(&forwarded, index)),
                Exit::Tail(callee) => (callee, Regs::NONE, convention.results),
                Exit::Return => {
                    outline.returns = true;
                    outline.unset |= unset_after(index, unset[index]) & convention.results;
                    continue;
                }
                _ => continue,
            };
            outline.returns |= !is_call(index);
            let (untouched, stale) = (untouched[index] - op.writes, stale[index] - op.writes);
            outline.sites.push(Site {
                slot: index,
                callee,
                untouched,
                stale,
                used,
                forwarded,
                explicit: Regs::NONE,
            });
        }
        // Code that runs off its end goes on in the next function.
        let last = ops.len() - 1;
        outline.returns |=
            exits[last] == Exit::None && (last == 0 || ops[last - 1].flow == Flow::Next);

        let wanted = convention.arguments | convention.results | Regs::VU0;
        for index in
            (0..ops.len()).filter(|it| function.counted[*it] && !undoes_slot(function, *it))
        {
            let unread =
                (ops[index].writes & wanted) - (later(&needed, index) - on_call(index, lost));
            for reg in unread
                .iter()
                .filter(|reg| !(is_useless(index) && convention.results.has(*reg)))
            {
                outline.credit(function, index, reg, convention);
            }
        }
        outline
    }

    /// Finds what the unread write to `reg` at `from` is for. A write in a delay slot may reach
    /// calls that it is not meant for, so it counts only if all are to one function.
    fn credit(&mut self, function: &Function, from: usize, reg: Reg, convention: &Convention) {
        let (mut slots, mut returns) = (vec![], false);
        let mut arrive = |index: usize| match function.exits[index] {
            Exit::Call(_) | Exit::Tail(_) => slots.push(index),
            Exit::Return => returns = true,
            _ => (),
        };
        let goes_on = |index: usize| !matches!(function.exits[index], Exit::Call(_));
        arrive(from);
        if goes_on(from) {
            function.walk(from, |index| {
                let survives = !function.ops[index].writes.has(reg);
                if survives {
                    arrive(index);
                }
                survives && goes_on(index)
            });
        }
        if returns && !convention.arguments.has(reg) {
            self.explicit |= Regs::one(reg);
        }
        let is_one_callee = slots.iter().all(|slot| {
            *slot == slots[0] || {
                let callee = |slot: usize| match function.exits[slot] {
                    Exit::Call(callee) | Exit::Tail(callee) => callee,
                    _ => None,
                };
                callee(*slot).is_some() && callee(*slot) == callee(slots[0])
            }
        });
        if is_one_callee && !convention.results.has(reg) {
            for site in self
                .sites
                .iter_mut()
                .filter(|site| slots.contains(&site.slot))
            {
                site.explicit |= Regs::one(reg);
            }
        }
    }

    pub fn site(&self, slot: usize) -> Option<&Site> {
        Some(&self.sites[self.sites.binary_search_by_key(&slot, |it| it.slot).ok()?])
    }
}
