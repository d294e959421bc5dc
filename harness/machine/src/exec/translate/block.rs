//! Turns a path into one block for Unicorn, sharing its instructions between Unicorn and Rust.

use super::emit::{self, BNE, CALL_RUST, END_BLOCK, NOP, WAIT};
use super::path::{Choice, End, Item, Path, Start};
use super::site::{BUDGET, Batch, Op, Resume, Site, Sites};
use crate::cpu::Moment;
use crate::isa::{Native, SCRATCH};

// Rough costs in tenths of a nanosecond. They decide only who runs an instruction.
const CALL_COST: u32 = 30;
const RUST_COST: u32 = 12;
const NATIVE_COST: u32 = 2;
const NATIVE_ACCESS_COST: u32 = 6;
const IMPOSSIBLE: u32 = 1 << 20;

pub struct Block<'a> {
    pub words: Vec<u32>,
    /// The branch, if any, that ends `words` with its nop, and needs the offset of this path.
    pub branch: Option<Start>,
    /// The path that must follow directly.
    pub next: Option<Start>,
    /// The numbers of the sites that it added.
    pub added: Vec<usize>,
    sites: &'a mut Sites,
    batch: Option<Batch>,
    steps: u32,
}

impl<'a> Block<'a> {
    pub fn new(start: &Start, path: &Path, sites: &'a mut Sites, stack_floor: u32) -> Self {
        let mut block = Self {
            words: Vec::new(),
            branch: None,
            next: None,
            added: Vec::new(),
            sites,
            batch: None,
            steps: path.steps.len() as u32,
        };
        if path.may_loop {
            block.name(Site::Leave(start.pc), &[emit::stop_if_negative(BUDGET)]);
        }
        block.words.push(emit::spend(block.steps));
        let ends_in_rust = matches!(
            path.end,
            End::Choose {
                choice: Choice::Rust { .. },
                ..
            }
        );
        for (item, in_rust) in path.items.iter().zip(share(&path.items, ends_in_rust)) {
            block.item(item, in_rust, stack_floor);
        }
        block.end(&path.end);
        block
    }

    fn add(&mut self, site: Site) -> u32 {
        let number = self.sites.insert(site);
        self.added.push(number);
        number as u32
    }

    /// Puts a new site's number in `SCRATCH`, and then `words`.
    fn name(&mut self, site: Site, words: &[u32]) {
        let number = self.add(site);
        self.words.extend(emit::constant(SCRATCH, number));
        self.words.extend(words);
    }

    fn call_rust(&mut self) {
        if let Some(batch) = self.batch.take() {
            self.name(
                Site::Batch(batch),
                &[CALL_RUST, emit::stop_if_negative(SCRATCH)],
            );
        }
    }

    fn item(&mut self, item: &Item, in_rust: bool, stack_floor: u32) {
        let &Item {
            run,
            word,
            pc,
            index,
            ..
        } = item;
        let resume = Resume {
            pc: item.restart.0,
            refund: self.steps - item.restart.1,
        };
        if in_rust {
            // The budget has paid for the whole block by the time that this runs.
            let moment = Moment::new(index.wrapping_sub(self.steps), pc);
            let batch = self.batch.get_or_insert_default();
            batch.ops.push(Op { run, word, moment });
            batch.resumes.push(resume);
            batch.needs_parked |= item.needs_parked;
            return;
        }
        self.call_rust();
        match item.native {
            Native::Fallible => self.name(Site::Native(pc, resume), &[word.0]),
            Native::Frame if stack_floor != 0 && (word.signed() as i64) < 0 => {
                let (size, site) = (
                    word.signed().wrapping_neg() as u32,
                    self.add(Site::Native(pc, resume)),
                );
                self.words
                    .extend(emit::check_frame(size, stack_floor, site).chain([word.0]));
            }
            Native::As(rewrite) => {
                (self.words).extend(rewrite(word).into_iter().filter(|&word| word != NOP))
            }
            _ => self.words.push(word.0),
        }
    }

    fn end(&mut self, end: &End) {
        if let End::Choose { choice, .. } = end
            && let &Choice::Rust {
                test,
                word,
                needs_parked,
            } = choice
        {
            let batch = self.batch.get_or_insert_default();
            batch.test = Some((test, word));
            batch.needs_parked |= needs_parked;
        }
        self.call_rust();
        match end {
            End::Leave(pc) => self.name(Site::Leave(*pc), &[CALL_RUST, END_BLOCK, WAIT]),
            End::Continue(start) => {
                self.words.extend([emit::BEQ, NOP]);
                self.branch = Some(start.clone());
            }
            End::Indirect(register) => self.words.extend(emit::jump_through(*register)),
            End::Choose {
                choice,
                taken,
                otherwise,
            } => {
                let branch = match *choice {
                    Choice::Native(branch) => branch,
                    Choice::Rust { .. } => BNE | SCRATCH << 21,
                    Choice::UnlessHolds { register, address } => {
                        self.words.extend(emit::constant(SCRATCH, address));
                        BNE | SCRATCH << 21 | register << 16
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
        let (native, rust) = match item.native {
            Native::Never => (IMPOSSIBLE, RUST_COST),
            Native::Fallible | Native::Frame => (NATIVE_ACCESS_COST, RUST_COST),
            _ => (NATIVE_COST, RUST_COST),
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
