//! The guest's calls and instructions, as lines of text.

use shakedown_machine::{Machine, Register, Traced};

/// The most steps that one traced call may take: an endless loop would otherwise fill memory.
pub const TRACED_STEPS: u64 = 2_000_000;
/// Deeper calls are indented no further.
const MAX_INDENT: usize = 32;

/// What `machine` has traced, a line for each call and instruction, indented by call depth.
pub fn trace_lines(machine: &Machine) -> Vec<String> {
    let name = |address| machine.program().describe(address);
    let (mut lines, mut depth) = (Vec::<String>::new(), 0_usize);
    let mut called = None;
    for event in machine.inspect().trace() {
        let indent = "  ".repeat(depth.min(MAX_INDENT));
        match *event {
            Traced::Call { from, to } => {
                let from = from
                    .map(|from| format!(" from {}", name(from)))
                    .unwrap_or_default();
                lines.push(format!("{indent}call {}{from}", name(to)));
                (depth, called) = (depth + 1, Some((to, lines.len() - 1)));
            }
            Traced::Hook { address } => match called.take() {
                Some((to, line)) if to == address => lines[line] += " (hooked)",
                _ => lines.push(format!("{indent}jump to {} (hooked)", name(address))),
            },
            Traced::Return => (depth, called) = (depth.saturating_sub(1), None),
            Traced::Instruction {
                pc,
                word,
                ref results,
            } => {
                let text = machine.code().text(pc, word);
                let results: Vec<_> = results
                    .iter()
                    .map(|&(register, value)| result(register, value))
                    .collect();
                // The line of the call names the function.
                let start = machine.program().symbol_at(pc).map(|symbol| symbol.address);
                let offset = start.map_or(String::new(), |start| {
                    format!("+{:#x}", pc.wrapping_sub(start))
                });
                let line = format!(
                    "{indent}{pc:08x} {offset:7} {text:32} {}",
                    results.join(", ")
                );
                lines.push(line.trim_end().into());
            }
        }
    }
    lines
}

fn result(register: Register, value: u128) -> String {
    let lane = |lane: u32| f32::from_bits((value >> (32 * lane)) as u32);
    match register {
        Register::Fpr(_) => format!("{register} = {value:#010x} ({:?})", lane(0)),
        Register::Vf(_) => format!("{register} = {value:#034x} {:?}", [0, 1, 2, 3].map(lane)),
        _ => format!("{register} = {value:#x}"),
    }
}
