//! The report as one self-contained web page.

use std::io::{self, BufWriter};
use std::path::Path;

use askama::Template;
use shakedown_diff::Draft;

use super::{Report, Verdict};
use crate::listing::Line;
use crate::{Error, Result};

const SIGNATURE: &str = "<!doctype html>\n<!-- shakedown report -->";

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

fn draft(path: &Path) -> io::Result<Draft> {
    Draft::create(path, SIGNATURE.as_bytes(), "a Shakedown page")
}

impl Report {
    /// Says whether a page may be saved at `path`, so that a wrong one is refused before a long run.
    pub fn check_page(path: &Path) -> Result<()> {
        draft(path)
            .map(drop)
            .map_err(|error| Error::file(path, error))
    }

    /// Saves the page, whole or not at all. It replaces only an earlier page, and has disassembly
    /// if the comparison [kept it](crate::Compare::has_listings).
    pub fn write_page(&self, path: &Path) -> Result<()> {
        let mut functions: Vec<_> = self.functions.iter().collect();
        functions.sort_by_key(|it| std::cmp::Reverse(it.finding.verdict));
        let save = || {
            let mut file = BufWriter::new(draft(path)?);
            Page {
                report: self,
                functions,
            }
            .write_into(&mut file)?;
            file.into_inner()?.save()
        };
        save().map_err(|error| Error::file(path, error))
    }
}

const VERDICTS: [Verdict; 4] = [
    Verdict::Diverged,
    Verdict::Inconclusive,
    Verdict::Equal,
    Verdict::Identical,
];
