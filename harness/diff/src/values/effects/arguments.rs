//! Notices an argument that is missing, or is of the wrong type and goes where the function never looks.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use shakedown_machine::{Call, Location, Machine, Register, Value};

use super::waivers::Waivers;
use crate::Reason;

/// How many instructions of a function and its callees are looked at.
pub(super) const MAX_VISITS: usize = 20_000;

pub(super) const TOO_FEW: &str = "too few: it reads one more than it was given";

/// A bit for each general register, and above those one for each float register.
type Registers = u64;
const GENERAL: Registers = u32::MAX as Registers;

#[derive(Default)]
pub(super) struct Arguments {
    /// What is wrong with each way that was ever used.
    judged: FxHashMap<Call, Option<&'static str>>,
}

impl Arguments {
    /// `calls` are the ways in which the suite has called functions.
    pub fn reasons(&mut self, machine: &Machine, calls: &[Call], waivers: &Waivers) -> Vec<Reason> {
        let judge = |&call: &Call| {
            let mistake = (*self
                .judged
                .entry(call)
                .or_insert_with(|| mistake(machine, call)))?;
            reason(machine, waivers, call.address, mistake)
        };
        let by_convention = calls.iter().filter(|call| call.general != u32::MAX);
        by_convention.filter_map(judge).collect()
    }
}

/// The reason for a `mistake` in the arguments of `function`, unless it is waived.
pub(super) fn reason(
    machine: &Machine,
    waivers: &Waivers,
    function: u32,
    mistake: &str,
) -> Option<Reason> {
    let subject = format!("arguments of {}", machine.program().describe(function));
    (!waivers.matches(&subject)).then(|| Reason {
        subject,
        cause: mistake.into(),
        remedy: "Pass every argument, each as the type that the function takes.".into(),
        waivable: true,
    })
}

/// An unused argument is common. It is a mistake when the function reads, in its stead, an
/// argument of the other kind that it was not given.
fn mistake(machine: &Machine, call: Call) -> Option<&'static str> {
    let given = Registers::from(call.general) | Registers::from(call.floats) << 32;
    let Inputs {
        read,
        used,
        certain,
    } = inputs(
        machine,
        call.address,
        given | argument_registers(machine),
        given,
    );
    let stands_in = |kind: Registers| {
        let (unread, missing) = (given & !read & kind, read & !given & !kind);
        // A variadic function saves every register, and a double takes two.
        unread != 0 && (1..=2 * unread.count_ones()).contains(&missing.count_ones())
    };
    // A path may be one that never runs, so there only the next register is suspected.
    let lacks = |kind: Registers| {
        let last = (given & kind)
            .checked_ilog2()
            .map_or(0, |last| (2 << last) - 1);
        let later = argument_registers(machine) & kind & !last;
        later & later.wrapping_neg() & used != 0 || later & certain != 0
    };
    if stands_in(GENERAL) {
        Some("never reached it: it reads a float, and was given an integer or a double instead")
    } else if stands_in(!GENERAL) {
        Some("never reached it: it reads an integer or a double, and was given a float instead")
    } else {
        (lacks(GENERAL) || lacks(!GENERAL)).then_some(TOO_FEW)
    }
}

fn argument_registers(machine: &Machine) -> Registers {
    let places = |kind| machine.convention().places(&[kind; 8]).unwrap_or_default();
    let places = [Value::Int(0), Value::Float(0)]
        .into_iter()
        .flat_map(places);
    places.fold(0, |registers, place| match place {
        Location::Gpr(number) => registers | 1 << number,
        Location::Fpr(number) => registers | 1 << (32 + number),
        _ => registers,
    })
}

/// Whether the instruction at `pc`, which `reads` what it writes, may not need the old value: it
/// replaces a part of it, or cancels it with itself.
fn may_read_junk(machine: &Machine, pc: u32, reads: Registers) -> bool {
    let text = machine.code().disassemble(pc);
    let is_any = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
    is_any(&["lwl", "lwr", "ldl", "ldr", "mov", "ins", "p"])
        || reads.is_power_of_two() && is_any(&["xor ", "sub", "dsub"])
}

/// The registers that a function reads before it writes them.
#[derive(Default)]
struct Inputs {
    /// On any path.
    read: Registers,
    /// Without what is only saved on the stack, as by a variadic function, or only partly replaced,
    /// as by `lwl` and `movn`.
    used: Registers,
    /// Those that are used up to its first branch's delay slot.
    certain: Registers,
}

/// Those among `live`. Only the `given` ones are followed past a call, since the others may then
/// hold its result.
fn inputs(machine: &Machine, entry: u32, live: Registers, given: Registers) -> Inputs {
    let (mut found, mut paths, mut certain_steps) =
        (Inputs::default(), vec![(entry, live)], MAX_VISITS);
    let mut visited = FxHashMap::<u32, Registers>::default();
    let mut step = |pc: u32, live: Registers| {
        let usage = machine.code().usage(pc, machine.code().word_at(pc)?)?;
        let bits = |set: shakedown_machine::RegisterSet| {
            Registers::from(set.general()) | Registers::from(set.floats()) << 32
        };
        found.read |= live & bits(usage.reads);
        if !(usage.transfer.is_some() && usage.reads.contains(Register::SP)) {
            let (reads, writes) = (bits(usage.reads), bits(usage.writes));
            let is_idle = reads & writes != 0 && may_read_junk(machine, pc, reads);
            found.used |= live & reads & if is_idle { !writes } else { reads };
        }
        if certain_steps > 0 {
            let slot = usage.branch.map(|it| usize::from(!it.likely));
            (found.certain, certain_steps) = (found.used, slot.unwrap_or(certain_steps - 1));
        }
        Some((usage.branch, live & !bits(usage.writes)))
    };
    while let Some((pc, live)) = paths.pop().filter(|_| visited.len() < MAX_VISITS) {
        match visited.entry(pc) {
            _ if live == 0 || machine.inspect().is_hooked(pc) => continue,
            Entry::Occupied(seen) if live & !seen.get() == 0 => continue,
            seen => *seen.or_default() |= live,
        }
        match step(pc, live) {
            Some((None, live)) => paths.push((pc.wrapping_add(4), live)),
            Some((Some(branch), live)) => {
                let after_slot = step(pc.wrapping_add(4), live).map_or(0, |(_, live)| live);
                paths.extend(branch.target.map(|target| (target, after_slot)));
                let onward = match branch {
                    _ if branch.links => after_slot & given,
                    _ if branch.likely => live,
                    _ if branch.conditional => after_slot,
                    _ => 0,
                };
                paths.push((pc.wrapping_add(8), onward));
            }
            None => {}
        }
    }
    found
}
