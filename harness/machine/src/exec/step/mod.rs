//! Runs guest code one decoded instruction at a time: code that is cold, code that is watched, and
//! whatever translated code hands back. Every fault is raised here.

mod decoded;
pub mod instruction;
mod late;

pub use self::decoded::{Decoded, Reached};
use self::decoded::{Entry, PLAIN, RAN, flag};
use self::instruction::Flow;
use super::{Exit, Position};
use crate::cpu::{Cpu, Moment};
use crate::fault::FaultKind;
use crate::inspect::TraceLog;
use crate::isa::word::Word;
use crate::isa::{Action, Isa};
use crate::memory::in_order;
use crate::unicorn::PAGE;

/// The bits of an address that say which word of its page it is.
const WORD_IN_PAGE: u32 = PAGE as u32 - 4;

/// One stretch of stepping.
pub struct Stepper<'a> {
    pub cpu: &'a mut Cpu,
    pub isa: &'static Isa,
    pub trace: &'a mut Option<TraceLog>,
    /// The count of steps at which to stop.
    pub limit: u64,
    /// The heat above which to stop, for translated code to take over.
    pub hot: u32,
    /// Whether the first instruction is to be stepped however hot it is.
    pub insist: bool,
}

impl Stepper<'_> {
    /// Goes on from `position`, and adds to `steps`. While that is zero, a stop is passed.
    /// A `USUAL` CPU is little-endian and has no load delay.
    #[inline(never)]
    pub fn run<const WATCHED: bool, const USUAL: bool>(
        self,
        code: &mut Decoded,
        position: &mut Position,
        steps: &mut u64,
    ) -> Exit {
        let Self {
            cpu,
            isa,
            trace,
            limit,
            hot,
            insist,
        } = self;
        let Decoded {
            pages,
            stops,
            fresh,
        } = code;
        let (Position { mut pc, mut then }, mut count) = (*position, *steps);
        let (mut clock, mut jumped) = (cpu.now.clock(), then.is_none());
        let insisted = if insist { count } else { u64::MAX };

        let is_big_endian = !USUAL && cpu.memory.is_big_endian();

        let exit = 'run: loop {
            let base = pc & !WORD_IN_PAGE;
            let Some(page) = pages.page(pc, &cpu.memory).filter(|_| pc.is_multiple_of(4)) else {
                // Imports and the end of a call have addresses with no memory.
                if count > 0 {
                    break Exit::Stop;
                }
                count += 1;
                break Exit::Fault(cpu.memory.fetch(pc).expect_err("it is not there"));
            };
            while pc & !WORD_IN_PAGE == base {
                if count >= limit {
                    break 'run Exit::Stop;
                }
                let at = (pc & WORD_IN_PAGE) as usize;
                let (entry, offset) = (&mut page.entries[at / 4], page.offset + at);
                let word: u32 = in_order(is_big_endian, cpu.memory.value_at(offset));
                let is_plain = entry.word == word && entry.flags & PLAIN != 0;
                let is_stop = !is_plain && stops.contains(&cpu.memory.map.unmirrored(pc));
                if is_stop && count > 0 {
                    break 'run Exit::Stop;
                }
                if std::mem::take(&mut jumped) {
                    entry.heat = entry.heat.saturating_add(1);
                    if entry.heat > hot
                        && count != insisted
                        && !is_stop
                        && (USUAL || cpu.late.is_none())
                    {
                        break 'run Exit::Hot;
                    }
                }
                count += 1;
                if word == 0 && (pc == 0 || cpu.memory.is_empty_around(offset)) {
                    break 'run Exit::Fault(cpu.memory.fetch(pc).expect_err("it is empty"));
                }
                if !is_plain && let Err(kind) = decode(entry, isa, (pc, word), is_stop, fresh) {
                    break 'run Exit::Fault(kind);
                }
                let row = &isa.rows[usize::from(entry.row)];
                if then.is_some()
                    && matches!(row.action, Action::Branch(it) if !it.is_known_in_slot())
                {
                    break 'run Exit::Fault(FaultKind::Unsupported(
                        "a branch on a coprocessor in a delay slot",
                    ));
                }

                clock = clock.wrapping_add(1);
                cpu.now = Moment::new(clock, pc);
                let flow = match WATCHED {
                    true => instruction::run_watched(cpu, trace, row, Word(word)),
                    false if USUAL => instruction::run(cpu, row, Word(word)),
                    false => late::run(cpu, row, Word(word)),
                };
                if cpu.fault.is_some() {
                    break 'run Exit::Fault(cpu.fault.take().expect("it is set"));
                }

                // A branch in a delay slot takes the first branch's target as its own slot.
                let (here, next) = (pc, then.unwrap_or(pc.wrapping_add(4)));
                let mut went = |taken| {
                    if entry.flags & flag(Some(taken)) == 0 {
                        entry.flags |= flag(Some(taken));
                        fresh.push((here, Some(taken)));
                    }
                };
                let was_slot = then.take().is_some();
                pc = next;
                match flow {
                    Flow::Next => jumped = was_slot && next != here.wrapping_add(4),
                    Flow::Syscall => break 'run Exit::Syscall(here),
                    Flow::Resume(target) => (pc, jumped) = (target, true),
                    Flow::Jump(target) => then = Some(target),
                    Flow::Indirect(target) => {
                        entry.vote(target);
                        then = Some(target);
                    }
                    Flow::Taken(target) => {
                        went(true);
                        then = Some(target);
                    }
                    Flow::NotTaken => {
                        went(false);
                        then = Some(next.wrapping_add(4));
                    }
                    Flow::Annul => {
                        went(false);
                        pc = next.wrapping_add(4);
                    }
                }
            }
        };
        (*position, *steps) = (Position { pc, then }, count);
        exit
    }
}

#[inline]
fn decode(
    entry: &mut Entry,
    isa: &Isa,
    (pc, word): (u32, u32),
    is_stop: bool,
    fresh: &mut Vec<Reached>,
) -> Result<(), FaultKind> {
    entry.row = isa.index(Word(word)).ok_or(FaultKind::UnknownInstruction)?;
    if entry.flags & RAN == 0 {
        fresh.push((pc, None));
    }
    entry.word = word;
    entry.flags |= if is_stop { RAN } else { RAN | PLAIN };
    Ok(())
}
