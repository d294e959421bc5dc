//! Notices the original reading past a block that the suite gave it: a struct declared too short.

use shakedown_machine::Machine;

use super::waivers::Waivers;
use crate::Reason;

/// The reason, unless it is waived. The instruction at `pc` read `address`, near `block`.
#[cold]
pub(super) fn reason(
    machine: &Machine,
    waivers: &Waivers,
    pc: u32,
    address: u32,
    block: u32,
) -> Option<Reason> {
    let known = machine.inspect().block_at(block);
    let name = known.and_then(|it| it.name.as_deref()).unwrap_or("alloc");
    let size = known.map(|it| format!(" of {} bytes", it.size));
    let subject = format!("reads outside {name}");
    (!waivers.matches(&subject)).then(|| Reason {
        subject,
        cause: format!(
            "{}: {} reads offset {} of a block{}",
            machine.program().describe(pc),
            machine.code().disassemble(pc),
            address.wrapping_sub(block) as i32,
            size.unwrap_or_default()
        ),
        remedy: "Declare the whole struct or array, so that all that the original reads is drawn."
            .into(),
        waivable: true,
    })
}
