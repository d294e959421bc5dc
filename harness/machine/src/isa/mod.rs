//! What each instruction means, as tables with one row an instruction.
//!
//! A row gives the [syntax](syntax), the fixed bits, the meaning in Rust, and whether Unicorn
//! computes the same. A word that matches no row, reserved bits included, is unknown and never
//! runs. Where several rows match, the first wins. The rows themselves are the platforms'.

pub mod branch;
pub mod syntax;
pub mod word;

use std::borrow::Cow;

pub use self::branch::{Branch, Target, Test};
use self::syntax::{Field, Syntax};
use self::word::Word;
use crate::cpu::Cpu;
use crate::memory::Comparison;

/// Runs one instruction. One that fails calls [`Cpu::raise`] and changes nothing else.
pub type Handler = fn(&mut Cpu, Word);

/// The register that rewritten words may overwrite.
pub const SCRATCH: u32 = 26;

/// How Unicorn can run an instruction.
#[derive(Clone, Copy)]
pub enum Native {
    /// Unicorn lacks it or means something else by it.
    Never,
    /// The word means the same to Unicorn, whatever the registers hold.
    Same,
    /// The same, and it fails where ours faults: a load, a store or a trap.
    Fallible,
    /// The same, and it adds its immediate to sp, which may overflow the stack.
    Frame,
    /// These words mean the same. Zeros are padding.
    As(fn(Word) -> [u32; 3]),
}

#[derive(Clone, Copy)]
pub enum Action {
    Run(Handler, Native),
    Branch(Branch),
    Syscall,
    /// Goes on at the address that it gives, with no delay slot.
    Resume(fn(&mut Cpu) -> u32),
}

#[derive(Clone)]
pub struct Row {
    pub bits: u32,
    pub action: Action,
    /// What it compares, for an observer.
    pub comparison: Option<fn(&Cpu, Word) -> Comparison>,
    /// Whether the next instruction still sees the old value of rt.
    pub is_late: bool,
    pub syntax: Syntax,
    /// Shorter ways to write it, for when the operands that they lack are zero.
    aliases: Vec<Syntax>,
    sources: Vec<&'static str>,
}

impl Row {
    pub fn new(syntax: impl Into<Cow<'static, str>>, bits: u32, action: Action) -> Self {
        let row = Self {
            bits,
            action,
            comparison: None,
            is_late: false,
            syntax: Syntax::default(),
            aliases: Vec::new(),
            sources: Vec::new(),
        };
        row.alias(syntax)
    }

    pub fn alias(mut self, syntax: impl Into<Cow<'static, str>>) -> Self {
        // Tables are built once, and last as long as the process.
        self.sources.push(match syntax.into() {
            Cow::Borrowed(text) => text,
            Cow::Owned(text) => text.leak(),
        });
        self
    }

    pub fn comparing(self, comparison: fn(&Cpu, Word) -> Comparison) -> Self {
        let comparison = Some(comparison);
        Self { comparison, ..self }
    }

    /// `word` as text. `target` names where a branch goes.
    pub fn text(&self, word: Word, target: &str) -> String {
        let fits = |alias: &&Syntax| word.0 & !alias.operands == self.bits;
        let syntax = self.aliases.iter().find(fits).unwrap_or(&self.syntax);
        syntax.text(word, target)
    }
}

/// A row that only Rust can run.
pub fn row(syntax: impl Into<Cow<'static, str>>, bits: u32, handler: Handler) -> Row {
    native(Native::Never, syntax, bits, handler)
}

pub fn native(
    how: Native,
    syntax: impl Into<Cow<'static, str>>,
    bits: u32,
    handler: Handler,
) -> Row {
    Row::new(syntax, bits, Action::Run(handler, how))
}

/// The instruction set of one CPU.
pub struct Isa {
    pub rows: Vec<Row>,
    pub has_late_rows: bool,
    /// The rows to try, by primary opcode and, where there are many, by the low six bits.
    candidates: [Vec<Vec<u16>>; 64],
}

impl Isa {
    /// `fields` are those that the rows name beyond the common ones.
    pub fn new(mut rows: Vec<Row>, fields: &'static [Field]) -> Self {
        let mut by_opcode = [const { Vec::new() }; 64];
        for (index, row) in rows.iter_mut().enumerate() {
            row.aliases = (row.sources.iter().map(|text| Syntax::parse(text, fields))).collect();
            row.syntax = row.aliases.remove(0);
            debug_assert_eq!(row.bits & row.syntax.operands, 0, "{}", row.sources[0]);
            by_opcode[(row.bits >> 26) as usize].push(index as u16);
        }
        let candidates = by_opcode.map(|all| {
            let ending_in = |low: u32| {
                let fits = |row: &Row| low & !row.syntax.operands == row.bits & 63;
                Vec::from_iter(
                    all.iter()
                        .copied()
                        .filter(|&at| fits(&rows[usize::from(at)])),
                )
            };
            match all.len() {
                ..20 => vec![all],
                _ => (0..64).map(ending_in).collect(),
            }
        });
        let has_late_rows = rows.iter().any(|row| row.is_late);
        Self {
            rows,
            has_late_rows,
            candidates,
        }
    }

    /// The position of `word`'s row in `rows`.
    pub fn index(&self, word: Word) -> Option<u16> {
        let lists = &self.candidates[(word.0 >> 26) as usize];
        let mut candidates = lists[word.0 as usize & (lists.len() - 1)].iter().copied();
        candidates.find(|&index| {
            let row = &self.rows[usize::from(index)];
            word.0 & !row.syntax.operands == row.bits
        })
    }

    pub fn decode(&self, word: Word) -> Option<&Row> {
        Some(&self.rows[usize::from(self.index(word)?)])
    }

    pub fn branch(&self, word: Word) -> Option<Branch> {
        match self.decode(word)?.action {
            Action::Branch(branch) => Some(branch),
            _ => None,
        }
    }
}
