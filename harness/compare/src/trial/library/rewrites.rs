//! Looks through library calls that an optimiser may replace, move or leave out.

use shakedown_diff::hooks::Arithmetic;

use super::{Bytes, Routine};
use crate::build::Likeness;
use crate::code::{Cpu, Reg, Regs};
use crate::trial::calls::Callee;
use crate::trial::run::Trial;
use crate::trial::tag::Tag;
use crate::trial::trace::End;

#[derive(Clone, Copy)]
pub(in crate::trial) enum Rewrite {
    /// `fwrite` of a whole string is `fputs`.
    Write,
    /// `calloc` is `malloc` and `memset`.
    Allocate,
    /// `sprintf` with the format `%s` is `strcpy`.
    Print,
    /// A square root of this signature, which may have become an instruction.
    Root(Arithmetic),
    /// A function of numbers with these letters, whose result depends on nothing else.
    Pure(&'static str),
}

impl Rewrite {
    /// Whether a rewrite may lead to this callee, which must then be a stub on both sides.
    pub fn leads_to(name: &str) -> bool {
        matches!(name, "fputs" | "malloc")
    }

    pub fn of(name: &str, cpu: &Cpu) -> Option<Self> {
        match name {
            "sqrt" if cpu.has_ieee_floats => Some(Self::Root(Arithmetic::SQRT)),
            "sqrtf" if cpu.has_ieee_floats => Some(Self::Root(Arithmetic::SQRTF)),
            "fwrite" => Some(Self::Write),
            "calloc" => Some(Self::Allocate),
            "sprintf" => Some(Self::Print),
            _ => super::known(name)
                .filter(|it| it.arguments.starts_with(['f', 'd']))
                .map(|it| Self::Pure(it.arguments)),
        }
    }
}

impl<'a> Trial<'a> {
    /// Whether following the callee at this common address looks through it, with or without its code.
    pub fn can_rewrite(&self, callee: u32) -> bool {
        let name = self.pair.home(callee).map(|it| &it.0.piece.name);
        name.is_some_and(|it| Rewrite::of(it, self.pair.cpu).is_some())
            && !self.followed.contains(&callee)
    }

    /// The constant string at `address`, with its end.
    fn constant_text(&self, address: u64) -> Option<&'a [u8]> {
        let found = self.pair.definition(self.side, address as u32);
        Likeness::of_values(self.pair).text(found.filter(|it| it.0.piece.is_constant)?)
    }

    /// Calls the stub `name` with `arguments`. Gives false if neither build names it.
    fn call_instead(&mut self, name: &str, arguments: &[(u64, Tag)]) -> Result<bool, End> {
        let known = |side: usize| Some((side, self.pair.images[side].address(name)?));
        let Some((side, target)) = (0..2).find_map(known) else {
            return Ok(false);
        };
        for (reg, (value, tag)) in self.pair.cpu.convention.integers.iter().zip(arguments) {
            self.set(*reg, (*value).into(), *tag);
        }
        let callee = self.callee_on(side, target);
        let common = callee.common;
        self.stub(&callee, common, Regs::NONE, false).map(|()| true)
    }

    /// The game's own version need not agree with ours, so each new argument gets an input for its
    /// result, on whichever side and in whatever order it comes.
    fn call_pure(&mut self, callee: &Callee, letters: &str) {
        let mut bits = [0; 2];
        let places = self.pair.cpu.convention.places(letters);
        for ((bits, place), letter) in bits.iter_mut().zip(places).zip(letters.chars()) {
            let value = self.argument(place, letter).0;
            *bits = if letter == 'f' {
                value & 0xffff_ffff
            } else {
                value
            };
        }
        let asked = self.questions.entry(callee.common).or_default();
        let next = asked.len() as u16;
        let nth = *asked.entry(bits).or_insert(next);
        self.return_from(callee, nth);
    }

    /// Does what the call stands for. Gives false if these arguments leave it a stub.
    pub(in crate::trial) fn rewrite(&mut self, callee: &Callee, limit: u64) -> Result<bool, End> {
        let (Some(rewrite), convention) = (callee.rewrite, &self.pair.cpu.convention) else {
            return Ok(false);
        };
        let argument = |it: &mut Self, nth: usize| it.integer(convention.integers[nth]);
        match rewrite {
            Rewrite::Root(root) => self
                .run_routine(Routine::Arithmetic(root), limit)
                .map(|()| true),
            Rewrite::Pure(letters) => {
                self.call_pure(callee, letters);
                Ok(true)
            }
            Rewrite::Write => {
                let [text, size, count, file] = [0, 1, 2, 3].map(|it| argument(self, it));
                let length = size.0.wrapping_mul(count.0).wrapping_add(1);
                let is_whole = self.constant_text(text.0).map(|it| it.len() as u64) == Some(length);
                let is_done = is_whole && self.call_instead("fputs", &[text, file])?;
                // The two give different results.
                if is_done {
                    let nth = self.memory.take_turn(callee.common);
                    self.give_results(callee.common, nth, convention.results);
                }
                Ok(is_done)
            }
            Rewrite::Allocate => {
                let [a, b] = [0, 1].map(|it| argument(self, it));
                let Some(size) = (a.0 as u32).checked_mul(b.0 as u32) else {
                    return Ok(false);
                };
                let size = (size as i32 as u64, a.1.with(&b.1));
                if !self.call_instead("malloc", &[size])? {
                    return Ok(false);
                }
                let block = self.integer(Reg::V0);
                if block.0 != 0 {
                    self.run_bytes(Bytes::Fill, [block, Default::default(), size], limit)?;
                }
                self.finish_routine('i', block, None);
                Ok(true)
            }
            Rewrite::Print => {
                let [to, format] = [0, 1].map(|it| argument(self, it));
                if self.constant_text(format.0) != Some(b"%s\0") {
                    return Ok(false);
                }
                let arguments = [to, argument(self, 2), Default::default()];
                let (end, tag) = self.run_bytes(Bytes::CopyToEnd, arguments, limit)?;
                self.finish_routine('i', (end.wrapping_sub(to.0), tag.with(&tag)), None);
                Ok(true)
            }
        }
    }
}
