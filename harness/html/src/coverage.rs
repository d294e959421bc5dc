//! What was reached of each function, over its disassembly.

use askama::Template;
use shakedown_diff::machine::Line;
use shakedown_diff::{FunctionReport, Reached, Report};

/// The most instructions that are listed. Functions beyond that keep only their counts.
const MAX_LINES: usize = 20_000;

#[derive(Template)]
#[template(path = "coverage.html")]
pub(crate) struct Coverage<'a> {
    /// The last writer's first, then those with gaps.
    functions: Vec<Function<'a>>,
}

struct Function<'a> {
    report: &'a FunctionReport,
    /// The address of the instruction that wrote the differing value, if it is here.
    writer: Option<u32>,
    is_listed: bool,
}

impl<'a> Coverage<'a> {
    pub fn new(report: &'a Report) -> Self {
        let writer = (report.divergence.as_ref()).and_then(|it| it.writer.as_ref()?.pc);
        let function = |report: &'a FunctionReport| Function {
            report,
            writer: writer.filter(|&pc| report.lines.iter().any(|line| line.address == pc)),
            is_listed: false,
        };
        let mut functions: Vec<_> = report.coverage.iter().map(function).collect();
        functions.sort_by_key(|function| (function.writer.is_none(), function.is_whole()));
        let mut room = MAX_LINES;
        for function in &mut functions {
            if let Some(left) = room.checked_sub(function.report.lines.len()) {
                (room, function.is_listed) = (left, true);
            }
        }
        Self { functions }
    }
}

impl Function<'_> {
    fn counts(&self) -> [Reached; 2] {
        [self.report.instructions, self.report.directions]
    }

    fn is_whole(&self) -> bool {
        self.counts()
            .iter()
            .all(|count| count.reached == count.total)
    }

    /// The class of a line that stands out, and the reason.
    fn remark(&self, line: &Line) -> Option<(&'static str, &'static str)> {
        match line.branch {
            _ if self.writer == Some(line.address) => Some(("writer", "wrote the differing value")),
            _ if !line.reached => Some(("unreached", "not run")),
            Some(went) if !went.taken => Some(("one-way", "never taken")),
            Some(went) if !went.not_taken => Some(("one-way", "always taken")),
            _ => None,
        }
    }
}
