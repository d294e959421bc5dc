//! Runs one instruction in Rust, and tells whoever watches.

use crate::cpu::{Cpu, RA};
use crate::inspect::{TraceLog, Traced};
use crate::isa::word::Word;
use crate::isa::{Action, Branch, Row, Target};

/// What an instruction asks to happen next.
#[derive(Clone, Copy)]
pub enum Flow {
    Next,
    Syscall,
    /// After the delay slot: to a fixed address, to a register's, and to a condition's.
    Jump(u32),
    Indirect(u32),
    Taken(u32),
    NotTaken,
    /// Not taken, and the delay slot is skipped.
    Annul,
    /// At once to this address.
    Resume(u32),
}

/// If the instruction fails, `cpu.fault` says why.
#[inline(always)]
pub fn run(cpu: &mut Cpu, row: &Row, word: Word) -> Flow {
    match &row.action {
        Action::Run(run, _) => {
            run(cpu, word);
            Flow::Next
        }
        Action::Branch(branch) => take(cpu, branch, word),
        Action::Syscall => Flow::Syscall,
        Action::Resume(resume) => Flow::Resume(resume(cpu)),
    }
}

#[inline(always)]
fn take(cpu: &mut Cpu, branch: &Branch, word: Word) -> Flow {
    let pc = cpu.now.pc();
    let tested = branch.condition(word).map(|(test, _)| test(cpu, word));
    let flow = match (branch.target(pc, word), tested) {
        (Target::Register(register), _) => Flow::Indirect(cpu.get32(register)),
        (Target::Fixed(target), None) => Flow::Jump(target),
        (Target::Fixed(target), Some(true)) => Flow::Taken(target),
        _ if branch.likely => Flow::Annul,
        _ => Flow::NotTaken,
    };
    if let Some(register) = branch.link(word) {
        cpu.set32(register, pc.wrapping_add(8));
    }
    flow
}

/// As [`run`], under an observer or a trace.
pub fn run_watched(cpu: &mut Cpu, trace: &mut Option<TraceLog>, row: &Row, word: Word) -> Flow {
    let pc = cpu.now.pc();
    let branch = match row.action {
        Action::Branch(branch) => Some(branch),
        _ => None,
    };
    let decides = branch.is_none_or(|branch| branch.condition(word).is_some());
    let comparison = row.comparison.filter(|_| decides).map(|of| of(cpu, word));
    if let Some(observer) = &mut cpu.memory.observer {
        observer.instruction(pc);
        comparison
            .into_iter()
            .for_each(|it| observer.compare(pc, it));
    }
    let before = trace.as_ref().and_then(|trace| trace.registers(cpu));
    let flow = super::late::run(cpu, row, word);
    if cpu.fault.is_some() {
        return flow;
    }

    let event = match flow {
        Flow::Jump(to) | Flow::Indirect(to) | Flow::Taken(to)
            if branch.is_some_and(|it| it.links) =>
        {
            Some(Traced::Call { from: Some(pc), to })
        }
        Flow::Indirect(_) if word.rs() == RA => Some(Traced::Return),
        _ => None,
    };
    if let Some(observer) = &mut cpu.memory.observer {
        match flow {
            Flow::Taken(_) => observer.branch(pc, true),
            Flow::NotTaken | Flow::Annul => observer.branch(pc, false),
            Flow::Indirect(target) if word.rs() != RA => observer.jump(pc, target),
            _ => (),
        }
        match event {
            Some(Traced::Call { to, .. }) => observer.call(pc, to),
            Some(_) => observer.returned(pc),
            None => (),
        }
    }
    if let Some(trace) = trace {
        if let Some(before) = before {
            trace.add_instruction(cpu, word.0, &before);
        }
        trace.events.extend(event);
    }
    flow
}
