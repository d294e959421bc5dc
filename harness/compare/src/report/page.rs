//! The report as one self-contained web page.

use std::path::Path;

use askama::Template;
use shakedown_diff::Draft;

use super::{Report, Verdict};
use crate::Result;
use crate::listing::Line;

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    report: &'a Report,
    /// The worst first.
    functions: Vec<&'a super::Function>,
}

impl Line {
    fn class(&self) -> &'static str {
        match self.mark {
            _ if self.is_blamed => "blamed",
            '+' => "ran",
            '-' => "missed",
            _ => "spare",
        }
    }
}

impl Report {
    /// Saves the page, whole or not at all. It replaces only an earlier page, and has disassembly
    /// if the comparison [kept it](crate::Compare::has_listings).
    pub fn write_page(&self, path: &Path) -> Result<()> {
        let mut functions: Vec<_> = self.functions.iter().collect();
        functions.sort_by_key(|it| std::cmp::Reverse(it.finding.verdict));
        let report = self;
        Draft::save_page(path, |file| Page { report, functions }.write_into(file))
    }
}

const VERDICTS: [Verdict; 4] = [
    Verdict::Diverged,
    Verdict::Inconclusive,
    Verdict::Equal,
    Verdict::Identical,
];
