//! The outcome of a comparison. Its fields are those of the JSON.

mod baseline;
mod page;
mod text;

use serde::{Deserialize, Serialize};
use shakedown_diff::Status;

pub(crate) use self::baseline::Baseline;
use crate::listing::Row;
use crate::search::Case;

/// What was found for one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// The same code over the same constants, strings and tables.
    Identical,
    /// No effect differed, on inputs that ran at least 90% of each side.
    Equal,
    /// Neither "equal" nor a difference could be shown.
    Inconclusive,
    /// An effect differed.
    Diverged,
}

/// Every function's verdict.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// `Diverged` if any function did. Else `Inconclusive` if any is, if a file was skipped, or if
    /// there were none. What the baseline lists is left out.
    pub status: Status,
    /// In the order of their units, and of their addresses in the rebuilt code.
    pub functions: Vec<Function>,
    /// Files that could not be read, and why.
    pub skipped: Vec<String>,
    /// Troubles that change no verdict.
    pub warnings: Vec<String>,
}

/// One function that both builds have, or exported data whose bytes differ.
#[derive(Clone, Debug, Serialize)]
pub struct Function {
    /// Its symbol.
    pub name: String,
    /// Its C++ name, if the symbol is mangled.
    pub demangled: Option<String>,
    /// Its unit in a project, its member in an archive, or its overlay.
    pub unit: Option<String>,
    /// The verdict and its grounds.
    #[serde(flatten)]
    pub finding: Finding,
    /// Whether the finding came from the cache.
    #[serde(rename = "cached")]
    pub is_cached: bool,
    /// Whether the baseline lists it, so that it fails nothing.
    #[serde(rename = "known")]
    pub is_known: bool,
    #[serde(skip)]
    pub(crate) listing: Vec<Row>,
}

/// A verdict and its grounds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    /// The verdict.
    pub verdict: Verdict,
    /// Why it is inconclusive.
    pub reason: Option<String>,
    /// What would settle that.
    pub remedy: Option<String>,
    /// How many inputs were tried.
    pub trials: u64,
    /// What ran in the trials in which both sides agreed, and in one that diverged. None if nothing had to run.
    pub coverage: Option<Coverage>,
    /// What differed. In an inconclusive function, it may be no true difference.
    pub difference: Option<Divergence>,
    /// What the verdict rests on, such as callees that were followed.
    pub assumptions: Vec<String>,
    /// For each side, a [`Line::mark`](crate::listing::Line::mark) for each instruction.
    #[serde(skip)]
    pub(crate) marks: [String; 2],
    #[serde(skip)]
    pub(crate) case: Option<Case>,
}

/// How much of each side ran.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it all")]
pub struct Coverage {
    pub original: Covered,
    pub rebuilt: Covered,
}

/// A count of instructions.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Covered {
    /// Those that ran.
    pub covered: usize,
    /// All but padding and dead code.
    pub total: usize,
}

/// The first effect that differs, and the smallest input found that shows it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Divergence {
    /// The inputs that were read.
    pub input: Vec<Value>,
    /// What else holds, such as that callees change memory.
    pub conditions: Vec<String>,
    /// What differs.
    pub effect: String,
    /// What the original does.
    pub original: Effect,
    /// What the rebuilt code does.
    pub rebuilt: Effect,
    /// Whether nothing differs but the order of the operands of float sums and products.
    #[serde(rename = "operand_order")]
    pub is_operand_order: bool,
    /// The file that holds the whole input.
    pub replay: Option<String>,
}

/// One input.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Value {
    /// Such as `a0->0x1c`, `enemy->hp`, `difficulty` or `roll()`.
    pub name: String,
    /// As C would write it.
    pub value: String,
    /// Whether a callee returned it.
    #[serde(rename = "returned")]
    pub is_returned: bool,
}

/// One side of a difference.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Effect {
    /// A value, or what it does.
    pub value: String,
    /// The instruction's place, as a symbol and an offset.
    pub location: String,
    /// Its offset, if it lies in the compared function itself.
    pub offset: Option<u32>,
    /// Its disassembly.
    pub instruction: String,
}

impl Covered {
    /// From 0 to 1.
    pub(crate) fn share(self) -> f64 {
        self.covered as f64 / self.total.max(1) as f64
    }
}

impl Finding {
    pub(crate) fn new(verdict: Verdict) -> Self {
        let (marks, assumptions) = Default::default();
        Self {
            verdict,
            reason: None,
            remedy: None,
            trials: 0,
            coverage: None,
            difference: None,
            assumptions,
            marks,
            case: None,
        }
    }

    pub(crate) fn because(self, reason: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            reason: Some(reason.into()),
            remedy: Some(remedy.into()),
            ..self
        }
    }
}

impl Function {
    pub(crate) fn new(name: String, finding: Finding) -> Self {
        Self {
            name,
            demangled: None,
            unit: None,
            finding,
            is_cached: false,
            is_known: false,
            listing: vec![],
        }
    }

    /// Its C++ name, or else its symbol.
    pub(crate) fn title(&self) -> &str {
        self.demangled.as_ref().unwrap_or(&self.name)
    }

    fn needs_attention(&self) -> bool {
        self.finding.verdict >= Verdict::Inconclusive && !self.is_known
    }
}

impl Default for Report {
    fn default() -> Self {
        Self {
            status: Status::Inconclusive,
            functions: vec![],
            skipped: vec![],
            warnings: vec![],
        }
    }
}

impl Report {
    /// Whether every function is identical, equal or in the baseline.
    pub fn passed(&self) -> bool {
        self.status == Status::Equal
    }

    /// The first function with this symbol or C++ name.
    pub fn function(&self, name: &str) -> Option<&Function> {
        self.functions
            .iter()
            .find(|it| it.name == name || it.title() == name)
    }

    /// How many functions have this verdict.
    pub fn count(&self, verdict: Verdict) -> usize {
        self.functions
            .iter()
            .filter(|it| it.finding.verdict == verdict)
            .count()
    }

    pub(crate) fn conclude(&mut self) {
        let worst = self
            .functions
            .iter()
            .filter(|it| it.needs_attention())
            .map(|it| it.finding.verdict)
            .max();
        self.status = match worst {
            Some(Verdict::Diverged) => Status::Diverged,
            None if !self.functions.is_empty() && self.skipped.is_empty() => Status::Equal,
            _ => Status::Inconclusive,
        };
    }
}
