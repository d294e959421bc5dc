//! Turns a path into one block for Unicorn, sharing its instructions between Unicorn and Rust.

use super::emit::{self, BNE, CALL_RUST, JUMP, KEEP, NOP, RECALL, WAIT};
use super::path::{Choice, End, Item, Path, Start};
use super::site::{BUDGET, Batch, Site};
use crate::cpu::RA;
use crate::isa::{Native, SCRATCH};

// Rough costs in tenths of a nanosecond. They decide only who runs an instruction.
const CALL_COST: u32 = 45;
const RUST_COST: u32 = 15;
const NATIVE_COST: u32 = 2;
const NATIVE_ACCESS_COST: u32 = 20;
const IMPOSSIBLE: u32 = 1 << 20;

pub struct Block<'a> {
    pub words: Vec<u32>,
    /// The branch, if any, that ends `words` with its nop, and needs the offset of this path.
    pub branch: Option<Start>,
    /// The path that must follow directly.
    pub next: Option<Start>,
    sites: &'a mut Vec<Site>,
    batch: Option<Batch>,
}

impl<'a> Block<'a> {
    pub fn new(start: &Start, path: &Path, sites: &'a mut Vec<Site>) -> Self {
        let mut block = Self {
            words: Vec::new(),
            branch: None,
            next: None,
            sites,
            batch: None,
        };
        if path.may_loop {
            block.name(Site::Leave(start.pc));
            block.words.push(emit::stop_if_negative(BUDGET));
        }
        block.words.push(emit::spend(path.steps.len() as u32));
        let ends_in_rust = matches!(
            path.end,
            End::Choose {
                choice: Choice::Rust { .. },
                ..
            }
        );
        for (item, in_rust) in path.items.iter().zip(share(&path.items, ends_in_rust)) {
            block.item(item, in_rust);
        }
        block.end(&path.end);
        block
    }

    fn name(&mut self, site: Site) {
        self.words
            .extend(emit::constant(SCRATCH, self.sites.len() as u32));
        self.sites.push(site);
    }

    fn call_rust(&mut self) {
        if let Some(batch) = self.batch.take() {
            self.name(Site::Batch(batch));
            self.words
                .extend([CALL_RUST, emit::stop_if_negative(SCRATCH)]);
        }
    }

    fn item(&mut self, item: &Item, in_rust: bool) {
        if !in_rust {
            self.call_rust();
        }
        match *item {
            Item::KeepTarget(register) => self
                .words
                .extend(emit::entry_of(register).into_iter().chain([KEEP])),
            Item::Instruction {
                op,
                native,
                needs_parked,
            } => match if in_rust { Native::Never } else { native } {
                Native::Never => {
                    let batch = self.batch.get_or_insert_default();
                    batch.ops.push(op);
                    batch.needs_parked |= needs_parked;
                }
                Native::Same => self.words.push(op.word.0),
                Native::Access => {
                    self.name(Site::Access(op));
                    self.words.push(op.word.0);
                }
                Native::As(rewrite) => self
                    .words
                    .extend(rewrite(op.word).into_iter().filter(|&word| word != NOP)),
            },
        }
    }

    fn end(&mut self, end: &End) {
        if let End::Choose {
            choice:
                Choice::Rust {
                    test,
                    word,
                    needs_parked,
                },
            ..
        } = *end
        {
            let batch = self.batch.get_or_insert_default();
            batch.test = Some((test, word));
            batch.needs_parked |= needs_parked;
        }
        self.call_rust();
        match end {
            End::Leave(pc) => {
                self.name(Site::Leave(*pc));
                self.words.push(WAIT);
            }
            End::Continue(start) => {
                self.words.extend([emit::BEQ, NOP]);
                self.branch = Some(start.clone());
            }
            End::Indirect(Some(register)) => self
                .words
                .extend(emit::entry_of(*register).into_iter().chain([JUMP, NOP])),
            End::Indirect(None) => self.words.extend([RECALL, JUMP, NOP]),
            End::Choose {
                choice,
                taken,
                otherwise,
            } => {
                let branch = match *choice {
                    Choice::Native(branch) => branch,
                    Choice::Rust { .. } => BNE | SCRATCH << 21,
                    Choice::UnlessReturningTo(address) => {
                        self.words.extend(emit::constant(SCRATCH, address));
                        BNE | SCRATCH << 21 | (RA as u32) << 16
                    }
                };
                self.words.extend([branch, NOP]);
                (self.branch, self.next) = (Some(taken.clone()), Some(otherwise.clone()));
            }
        }
    }
}

/// For each item, whether Rust should run it. Unicorn is quicker at what it can run, but a short
/// stretch between two that it cannot is not worth another call.
fn share(items: &[Item], ends_in_rust: bool) -> Vec<bool> {
    // The least cost of all that follows, when Unicorn and when Rust ran the item before.
    let mut rest = [if ends_in_rust { CALL_COST } else { 0 }, 0];
    let mut choices = Vec::with_capacity(items.len());
    for item in items.iter().rev() {
        let (native, rust) = match item {
            Item::KeepTarget(_) => (NATIVE_COST, IMPOSSIBLE),
            Item::Instruction {
                native: Native::Never,
                ..
            } => (IMPOSSIBLE, RUST_COST),
            Item::Instruction {
                native: Native::Access,
                ..
            } => (NATIVE_ACCESS_COST, RUST_COST),
            Item::Instruction { .. } => (NATIVE_COST, RUST_COST),
        };
        let (native, rust) = (
            native + rest[0],
            [rust + rest[1] + CALL_COST, rust + rest[1]],
        );
        choices.push(rust.map(|rust| rust < native));
        rest = rust.map(|rust| rust.min(native));
    }
    let mut in_rust = false;
    let choose = |choice: &[bool; 2]| {
        in_rust = choice[usize::from(in_rust)];
        in_rust
    };
    choices.iter().rev().map(choose).collect()
}
