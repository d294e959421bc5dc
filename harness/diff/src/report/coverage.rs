//! How much of the original a run reached.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::{self, Formatter};

use serde::{Deserialize, Serialize};
use shakedown_machine::{Directions, FunctionCoverage, Line};

use super::words::counted;

/// How many gaps a function's row names. The alternate format lists them all.
const GAPS_IN_A_ROW: usize = 3;
/// How many functions with gaps a report names when it has no table.
const FUNCTIONS_WITH_GAPS: usize = 3;

/// The coverage of one guest function.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FunctionReport {
    /// Its symbol, or else its address.
    pub name: String,
    /// Its instructions.
    pub instructions: Reached,
    /// Its branch directions: two for each conditional branch.
    pub directions: Reached,
    /// Its disassembly, with what was reached.
    pub lines: Vec<Line>,
}

/// How many out of how many.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reached {
    /// The number reached.
    pub reached: usize,
    /// The number there are.
    pub total: usize,
}

impl FromIterator<bool> for Reached {
    fn from_iter<I: IntoIterator<Item = bool>>(flags: I) -> Self {
        flags
            .into_iter()
            .fold(Self::default(), |sum, reached| Self {
                reached: sum.reached + usize::from(reached),
                total: sum.total + 1,
            })
    }
}

impl fmt::Display for Reached {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.pad(&format!("{}/{}", self.reached, self.total))
    }
}

impl From<FunctionCoverage> for FunctionReport {
    fn from(FunctionCoverage { name, lines }: FunctionCoverage) -> Self {
        let (instructions, directions) = count(lines.iter());
        Self {
            name,
            instructions,
            directions,
            lines,
        }
    }
}

fn count<'a>(lines: impl Iterator<Item = &'a Line> + Clone) -> (Reached, Reached) {
    let branches = lines.clone().filter_map(|line| line.branch);
    let directions = branches.flat_map(|branch| [branch.taken, branch.not_taken]);
    (
        lines.map(|line| line.reached).collect(),
        directions.collect(),
    )
}

impl FunctionReport {
    fn first_gaps(&self) -> String {
        let gaps = self
            .gaps()
            .map(|(offset, missing, _)| format!("+{offset:#x} {missing}"));
        let mut gaps: Vec<_> = gaps.collect();
        let more = gaps.split_off(gaps.len().min(GAPS_IN_A_ROW)).len();
        gaps.extend((more > 0).then(|| format!("and {more} more")));
        gaps.join(", ")
    }

    /// The runs of instructions never reached, and the branches that only went one way, each as
    /// its offset, what is missing, and its lines.
    pub(crate) fn gaps(&self) -> impl Iterator<Item = (u32, String, &[Line])> {
        self.lines
            .chunk_by(|a, b| !a.reached && !b.reached)
            .filter_map(|run| {
                let missing = match run[0] {
                    Line { reached: false, .. } => format!("{} not run", run.len()),
                    Line {
                        branch: Some(Directions { taken: false, .. }),
                        ..
                    } => "never taken".into(),
                    Line {
                        branch:
                            Some(Directions {
                                not_taken: false, ..
                            }),
                        ..
                    } => "always taken".into(),
                    _ => return None,
                };
                Some((
                    run[0].address.wrapping_sub(self.lines[0].address),
                    missing,
                    run,
                ))
            })
    }
}

/// What either of two runs of one executable reached.
pub(super) fn merge(a: Vec<FunctionReport>, b: Vec<FunctionReport>) -> Vec<FunctionReport> {
    let mut functions = BTreeMap::<_, BTreeMap<u32, Line>>::new();
    for function in a.into_iter().chain(b) {
        let start = function.lines.first().map(|line| line.address);
        let lines = functions.entry((start, function.name)).or_default();
        for mut line in function.lines {
            if let Some(other) = lines.get(&line.address) {
                line.reached |= other.reached;
                line.branch = line.branch.zip(other.branch).map(|(a, b)| Directions {
                    taken: a.taken || b.taken,
                    not_taken: a.not_taken || b.not_taken,
                });
            }
            lines.insert(line.address, line);
        }
    }
    let rebuild = |((_, name), lines): (_, BTreeMap<_, _>)| {
        FunctionCoverage {
            name,
            lines: lines.into_values().collect(),
        }
        .into()
    };
    functions.into_iter().map(rebuild).collect()
}

pub(super) fn summary(functions: &[FunctionReport]) -> String {
    let (instructions, directions) = count(functions.iter().flat_map(|function| &function.lines));
    let entered = counted(functions.len() as u64, "function");
    format!("{instructions} instructions and {directions} branch directions in {entered}")
}

/// A line for each of the functions with the most gaps, unless there are none.
pub(super) fn gaps(functions: &[FunctionReport]) -> Option<String> {
    let missing = |it: &FunctionReport| {
        let [directions, instructions] = [it.directions, it.instructions];
        (
            directions.total - directions.reached,
            instructions.total - instructions.reached,
        )
    };
    let mut worst = Vec::from_iter(functions.iter().filter(|it| missing(it) != (0, 0)));
    worst.sort_by_key(|it| Reverse(missing(it)));
    let more = worst.split_off(worst.len().min(FUNCTIONS_WITH_GAPS)).len() as u64;
    let lines = worst
        .iter()
        .map(|it| format!("{}: {}", it.name, it.first_gaps()));
    let rest = (more > 0).then(|| format!("and in {}", counted(more, "more function")));
    Some(lines.chain(rest).collect::<Vec<_>>().join("\n")).filter(|text| !text.is_empty())
}

/// Prints a row for each function.
pub(super) fn write(f: &mut Formatter, functions: &[FunctionReport]) -> fmt::Result {
    let is_whole = f.alternate();
    let width = functions
        .iter()
        .map(|function| function.name.len())
        .fold(8, usize::max)
        .min(60);
    writeln!(f, "{:width$}  instructions  directions  gaps", "function")?;
    for function in functions {
        let FunctionReport {
            name,
            instructions,
            directions,
            ..
        } = function;
        write!(f, "{name:width$}  {instructions:>12}  {directions:>10}")?;
        for (offset, missing, lines) in function.gaps().filter(|_| is_whole) {
            write!(f, "\n  +{offset:#x} {missing}")?;
            (lines.iter())
                .try_for_each(|line| write!(f, "\n    {:08x}  {}", line.address, line.text))?;
        }
        if !is_whole && function.gaps().next().is_some() {
            write!(f, "  {}", function.first_gaps())?;
        }
        writeln!(f)?;
    }
    Ok(())
}
