//! Which registers are a call's arguments, and which are the function's results.
//!
//! A difference in one that is *sure* is a divergence. A difference in one that is only *possible*
//! is a doubt, which a declaration settles.

use crate::build::{Likeness, Side};
use crate::code::{Reg, Regs};
use crate::trial::library;
use crate::trial::run::Trial;
use crate::trial::trace::{Call, Datum, Trace};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Wanted {
    pub sure: Regs,
    pub possible: Regs,
}

impl Trial<'_> {
    pub(super) fn results(&self) -> Wanted {
        let (convention, types) = (&self.pair.cpu.convention, self.source.names.types);
        let [original, rebuilt] = [0, 1].map(|side| &self.codes[side]);
        let summary = self.pair.summary(0, original.function.address);
        let declared = types
            .function(&rebuilt.found.piece.name)
            .and_then(|it| types.result(it.result, convention));
        // What the optimiser has split off makes the result for it.
        let explicit = |side: usize| {
            let tails = self.codes[side]
                .outline
                .sites
                .iter()
                .filter(|it| it.forwarded.has(Reg::V0));
            let followed = tails.filter_map(|site| {
                self.codes[2..]
                    .iter()
                    .find(|it| Some(it.function.address) == site.callee)
            });
            followed
                .filter(|it| it.found.piece.is_clone())
                .fold(self.codes[side].outline.explicit, |all, it| {
                    all | it.outline.explicit
                })
        };
        // A declaration is of the rebuilt code and may be wrong, so it adds to what the original shows.
        let is_void = |callee: u32| {
            let inner = self.pair.summary(0, callee);
            inner.has_code && (inner.gives | inner.used).is_empty()
        };
        let leftovers = original
            .outline
            .sites
            .iter()
            .filter(|it| it.callee.is_some_and(is_void));
        let unset = leftovers.fold(original.outline.unset, |all, it| all | it.forwarded);
        // Nothing calls a pure routine but for its result.
        let computed = original.outline.sites.iter().filter_map(|site| {
            let letter =
                library::routine(&self.pair.find(0, site.callee?)?.piece.name)?.result()?;
            Some(convention.result(letter).registers() & site.forwarded)
                .filter(|it| !it.meets(site.used))
        });
        let sure = computed.fold(summary.used, |all, it| all | it)
            | explicit(0)
            | declared.unwrap_or_default()
            | ((explicit(1) & convention.results) - unset);
        let first = Regs::one(Reg::V0) | Regs::one(Reg::F0);
        let is_settled = sure.meets(first)
            || declared.is_some()
            || summary.is_called
            || original.function.frame.is_plain;
        // With all of the game in view and no caller to be seen, the rebuilt source has the last word.
        let is_void = rebuilt.function.frame.is_plain || (first - rebuilt.outline.unset).is_empty();
        let is_settled = is_settled || is_void && self.pair.is_whole();
        Wanted {
            sure,
            possible: if is_settled {
                Regs::NONE
            } else {
                first - unset
            },
        }
    }

    fn name_of(&self, side: Side, call: &Call) -> &str {
        let found = self.pair.find(side, call.target);
        found.map_or("", |it| &it.piece.name)
    }

    /// The registers of the arguments that a declaration or a format gives a call.
    fn declared(
        &self,
        side: Side,
        call: &Call,
        is_variadic: bool,
        registers: &[Datum],
        likeness: &Likeness,
    ) -> Option<Regs> {
        let (convention, types) = (&self.pair.cpu.convention, self.source.names.types);
        let name = self.name_of(side, call);
        let all = |letters: &str| {
            convention
                .places(letters)
                .into_iter()
                .fold(Regs::NONE, |all, it| all | it.registers())
        };
        let text = |reg: Regs| {
            let datum = registers
                .iter()
                .find(|it| reg.has(it.reg) && it.anchor != 0)?;
            likeness.text(
                self.pair
                    .definition(side, datum.bits as u32)
                    .filter(|it| it.0.piece.is_constant)?,
            )
        };
        let prototype = types
            .function(name)
            .or_else(|| types.called(call.pointer?))
            .and_then(|it| Some(types.letters(it)? + if it.is_variadic { "%" } else { "" }));
        let letters = match (prototype, library::known(name)) {
            (Some(letters), _) if letters.ends_with('%') => {
                letters[..letters.len() - 1].strip_suffix('i')?.to_owned() + "%"
            }
            (Some(letters), _) => letters,
            (_, Some(known)) => known.arguments.into(),
            _ if is_variadic => {
                "i".repeat(
                    convention
                        .integers
                        .iter()
                        .position(|it| text(Regs::one(*it)).is_some())?,
                ) + "%"
            }
            _ => return None,
        };
        let Some(fixed) = letters.strip_suffix('%') else {
            return Some(all(&letters));
        };
        let format = text(convention.places(&format!("{fixed}i")).last()?.registers())?;
        Some(all(&format!(
            "{fixed}i{}",
            library::format_arguments(format, name.contains("scanf"))
        )))
    }

    /// The registers that are surely arguments of the call that the running side is making.
    pub(in crate::trial) fn certain(&self, call: &Call) -> Regs {
        let (pair, registers) = (self.pair, &self.trace.registers[call.registers.clone()]);
        let (own, original) = (
            pair.summary(self.side, call.target),
            pair.summary(0, call.callee),
        );
        let declared = self.declared(
            self.side,
            call,
            original.is_variadic,
            registers,
            &Likeness::of_values(pair),
        );
        pair.cpu.convention.up_to(call.explicit) | own.reads | declared.unwrap_or_default()
    }

    pub(super) fn arguments(
        &self,
        calls: [&Call; 2],
        traces: [&Trace; 2],
        likeness: &Likeness,
    ) -> Wanted {
        let (pair, convention) = (self.pair, &self.pair.cpu.convention);
        let registers = [0, 1].map(|side| &traces[side].registers[calls[side].registers.clone()]);
        let present = registers.map(|all| Regs::from_iter(all.iter().map(|it| it.reg)));
        let [original, rebuilt] = [0, 1].map(|side| pair.summary(side, calls[side].target));
        let name = self.name_of(0, calls[0]);

        let explicit = calls[0].explicit | calls[1].explicit;
        let has_floats = registers[0]
            .iter()
            .any(|it| it.reg.is_float() && it.unread.is_none());
        let implied = |regs: Regs| {
            if convention.shares_positions && has_floats {
                regs
            } else {
                convention.up_to(regs)
            }
        };
        let read = if rebuilt.has_code {
            original.reads & rebuilt.reads
        } else {
            original.reads
        } & (present[0] - convention.results);
        if let Some(declared) =
            self.declared(0, calls[0], original.is_variadic, registers[0], likeness)
        {
            // The user's declaration may be wrong, unlike the C library's.
            let is_trusted =
                self.source.names.types.function(name).is_none() && library::known(name).is_some();
            let unlisted = if original.has_code || is_trusted {
                Regs::NONE
            } else {
                calls[0].explicit
            };
            return Wanted {
                sure: read | declared | unlisted,
                possible: Regs::NONE,
            };
        }
        let reach = if original.has_code {
            original.reads | original.passes
        } else {
            Regs::ALL
        };
        // A callee that gets a string may be variadic, so what other callers give it says nothing.
        let has_text = registers[0].iter().any(|it| {
            it.anchor != 0
                && pair
                    .find(0, it.bits as u32)
                    .is_some_and(|it| it.piece.is_constant)
        });
        let is_fixed = !original.is_variadic
            && !original.given.meets(original.withheld)
            && (original.has_code || !has_text);
        let given = if is_fixed { original.given } else { Regs::NONE };
        let sure = read | implied(explicit | given) & reach;

        // Arguments have no gaps, so none lies beyond a register that has no value.
        let withheld = if is_fixed {
            original.withheld
        } else {
            Regs::NONE
        };
        let is_set = |reg: &&Reg| present[0].has(**reg) && !withheld.has(**reg);
        let integers = convention.integers.iter().take_while(is_set);
        let floats = convention
            .floats
            .iter()
            .filter(|it| convention.shares_positions && is_set(it))
            .chain(convention.floats.iter().take_while(is_set));
        let possible = Regs::from_iter(integers.chain(floats).copied())
            & if original.has_code && !original.is_variadic {
                original.reads
            } else {
                reach
            };
        Wanted {
            sure,
            possible: if calls[0].is_plain {
                Regs::NONE
            } else {
                possible - sure
            },
        }
    }
}
