//! Which of the guest's instructions and branch directions have run.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Code;
use crate::isa::Target;

/// This many zero words in a row are empty memory, which a branch never taken does not lead into.
const MAX_NOPS: u32 = 64;

/// A set of instructions and branch directions.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Coverage {
    /// The address of each instruction that ran.
    pub instructions: BTreeSet<u32>,
    /// The address of each conditional branch that ran, with whether it was taken.
    pub directions: BTreeSet<(u32, bool)>,
}

/// The coverage of one function that was entered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FunctionCoverage {
    /// Its symbol, or its address if it has none.
    pub name: String,
    /// Its instructions in order, without the nops that only pad it.
    pub lines: Vec<Line>,
}

/// The coverage of one instruction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    /// Where it is.
    pub address: u32,
    /// Its disassembly.
    pub text: String,
    /// Whether it ran.
    pub reached: bool,
    /// For a conditional branch, the ways that it went.
    pub branch: Option<Directions>,
}

/// The ways that a conditional branch went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Directions {
    /// Whether it ever branched.
    pub taken: bool,
    /// Whether it ever fell through.
    pub not_taken: bool,
}

impl Coverage {
    /// Adds what `other` reached.
    pub fn merge(&mut self, other: &Self) {
        self.instructions.extend(&other.instructions);
        self.directions.extend(&other.directions);
    }

    pub(crate) fn functions_in(&self, code: Code) -> Vec<FunctionCoverage> {
        let program = code.program;
        let entered: BTreeMap<_, _> = (self.instructions.iter())
            .filter_map(|&pc| program.symbol_at(pc))
            .map(|symbol| (symbol.address, symbol.size))
            .collect();
        // A jump table's cases cannot be found by following branches, but lie within the symbol.
        let mut addresses = self.reachable(code);
        for (start, size) in entered {
            let body = (start..start.saturating_add(size)).step_by(4);
            let words = body.map_while(|pc| Some((pc, code.fetch(pc)?)));
            addresses.extend(words.filter(|(_, word)| word.0 != 0).map(|(pc, _)| pc));
        }

        let owner = |pc: u32| program.symbol_at(pc).map(|symbol| symbol.address);
        let addresses = Vec::from_iter(addresses);
        addresses
            .chunk_by(|&a, &b| owner(a) == owner(b) && (owner(a).is_some() || b - a <= 16))
            .filter(|body| body.iter().any(|pc| self.instructions.contains(pc)))
            .map(|body| FunctionCoverage {
                name: program.describe(owner(body[0]).unwrap_or(body[0])),
                lines: body.iter().map(|&pc| self.line(code, pc)).collect(),
            })
            .collect()
    }

    /// What ran, and all that it can branch or fall through to without a call or a change of symbol.
    fn reachable(&self, code: Code) -> BTreeSet<u32> {
        let owner = |pc: u32| code.program.symbol_at(pc).map(|symbol| symbol.address);
        let is_code = |pc: u32| {
            let mut words = (0..MAX_NOPS).map_while(|n| code.fetch(pc.wrapping_add(4 * n)));
            words.any(|word| word.0 != 0)
        };
        let mut found = self.instructions.clone();
        let mut pending = Vec::from_iter(self.directions.iter().map(|&(pc, _)| pc));
        while let Some(pc) = pending.pop() {
            let Some(word) = code
                .fetch(pc)
                .filter(|word| code.isa.decode(*word).is_some())
            else {
                continue;
            };
            let mut next = [Some(pc.wrapping_add(4)), None];
            if let Some(branch) = code.isa.branch(word) {
                found.insert(pc.wrapping_add(4));
                let is_call = branch.link(word).is_some();
                next[0] = (is_call || branch.condition(word).is_some()).then(|| pc.wrapping_add(8));
                if let (Target::Fixed(target), false) = (branch.target(pc, word), is_call) {
                    next[1] = Some(target);
                }
            }
            pending.extend(
                next.into_iter().flatten().filter(|&next| {
                    owner(next) == owner(pc) && is_code(next) && found.insert(next)
                }),
            );
        }
        found
    }

    fn line(&self, code: Code, address: u32) -> Line {
        let condition = code
            .fetch(address)
            .and_then(|word| code.isa.branch(word)?.condition(word));
        let went = |taken| self.directions.contains(&(address, taken));
        Line {
            address,
            text: code.disassemble(address),
            reached: self.instructions.contains(&address),
            branch: condition.map(|_| Directions {
                taken: went(true),
                not_taken: went(false),
            }),
        }
    }
}
