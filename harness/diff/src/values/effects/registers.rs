//! Notices a function whose work stays in the registers of VU0 or the GTE, where nothing looks.
//!
//! Code that only computes there has to move its results out. So a function that has no instruction
//! for that is there to leave something, which another call or the suite must take.

use rustc_hash::{FxHashMap, FxHashSet};
use shakedown_machine::{Call, Machine, Register};

use super::arguments::MAX_VISITS;
use super::waivers::Waivers;
use crate::Reason;

/// What a function and its callees do with those registers.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    None,
    /// It only writes them, as with the instruction at this address.
    Leaves(u32),
    /// It moves a value out of them, or goes where it cannot be followed.
    Takes,
}

#[derive(Default)]
pub(super) struct Registers {
    uses: FxHashMap<u32, Use>,
}

impl Registers {
    /// For a scenario with these `calls`, after none of which the suite has read such a register.
    pub fn reasons(&mut self, machine: &Machine, calls: &[Call], waivers: &Waivers) -> Vec<Reason> {
        let mut reasons = Vec::new();
        for &Call { address, .. } in calls {
            match *(self.uses.entry(address)).or_insert_with(|| find_use(machine, address)) {
                Use::None => {}
                Use::Takes => return Vec::new(),
                Use::Leaves(pc) => reasons.push(reason(machine, address, pc)),
            }
        }
        reasons.retain(|reason| !waivers.matches(&reason.subject));
        reasons
    }
}

fn reason(machine: &Machine, function: u32, pc: u32) -> Reason {
    let [function, place] = [function, pc].map(|it| machine.program().describe(it));
    Reason {
        subject: format!("registers of {function}"),
        cause: format!(
            "not observed: nothing takes what is left in a coprocessor by {place}: {}",
            machine.code().disassemble(pc)
        ),
        remedy: "Read those registers after the call, and add them on both sides.".into(),
        waivable: true,
    }
}

fn find_use(machine: &Machine, entry: u32) -> Use {
    // A place, and whether it is a delay slot.
    let (mut places, mut visited) = (vec![(entry, false)], FxHashSet::default());
    let mut found = Use::None;
    while let Some((pc, is_slot)) = places.pop() {
        if !visited.insert((pc, is_slot)) || !is_slot && machine.inspect().is_hooked(pc) {
            continue;
        }
        let code = machine.code();
        let Some(usage) = code.word_at(pc).and_then(|word| code.usage(pc, word)) else {
            continue;
        };
        if usage.uses_coprocessor {
            if usage.writes.general() != 0 || usage.transfer.is_some_and(|it| it.is_store) {
                return Use::Takes;
            } else if found == Use::None && usage.writes.iter().any(Register::is_in_coprocessor) {
                found = Use::Leaves(pc);
            }
        }
        match usage.branch {
            _ if visited.len() > MAX_VISITS => return Use::Takes,
            _ if is_slot => {}
            Some(branch) if branch.target.is_none() && !usage.reads.contains(Register::RA) => {
                return Use::Takes;
            }
            Some(branch) => {
                let goes_on = branch.links || branch.conditional;
                places.extend(goes_on.then_some((pc.wrapping_add(8), false)));
                places.extend(branch.target.map(|target| (target, false)));
                places.push((pc.wrapping_add(4), true));
            }
            None => places.push((pc.wrapping_add(4), false)),
        }
    }
    found
}
