//! Notices code that came from a RAM dump in place of the executable's, as a cheat or another
//! revision of the game leaves it. The port was then compared with something else than its original.

use shakedown_machine::{Coverage, Machine};

use super::waivers::Waivers;
use crate::Reason;

pub(super) fn reasons(machine: &Machine, waivers: &Waivers, ran: &Coverage) -> Vec<Reason> {
    let program = machine.program();
    let ran = ran
        .instructions
        .iter()
        .map(|&pc| machine.platform().unmirrored(pc));
    let reason = |pc| {
        let function = program
            .symbol_at(program.as_linked(pc))
            .map_or(pc, |it| it.address);
        Reason {
            subject: format!("code of {}", program.describe(function)),
            cause: format!(
                "not the executable's: the dump has another instruction at {}: {}",
                program.describe(pc),
                machine.code().disassemble(pc)
            ),
            remedy: "Take the dump from this executable, with no patch or cheat on.".into(),
            waivable: true,
        }
    };
    let all = ran.filter(|&pc| program.is_replaced(pc)).map(reason);
    all.filter(|it| !waivers.matches(&it.subject)).collect()
}
