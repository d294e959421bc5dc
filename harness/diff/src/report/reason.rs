//! Why a run in which nothing differed did not earn "equal".

use std::fmt::{self, Formatter};

use serde::{Deserialize, Serialize};

use super::words::counted;
use super::{Report, Status};

/// How many reasons are spelt out. The waiver names them all.
const SHOWN: usize = 8;

/// Why a run in which nothing differed did not earn "equal".
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reason {
    /// What it is about, such as a global. A report has one reason for each subject.
    pub subject: String,
    /// What happened.
    pub cause: String,
    /// What to do about it.
    pub remedy: String,
    /// Whether [ignoring](crate::Suite::ignore) the subject removes it.
    pub waivable: bool,
}

impl Reason {
    /// The most that a report holds.
    pub(crate) const MOST: usize = 200;

    pub(crate) fn no_code() -> Self {
        Self {
            subject: "the original".into(),
            cause: "no guest code ran".into(),
            remedy: "Call the function under test, and do not hook it.".into(),
            waivable: false,
        }
    }

    /// Adds to `known` those of `more` that have a new subject.
    pub(crate) fn merge(known: &mut Vec<Self>, more: Vec<Self>) {
        for reason in more {
            if known.len() < Self::MOST && known.iter().all(|it| it.subject != reason.subject) {
                known.push(reason);
            }
        }
    }
}

impl Report {
    /// Fills in the line that waives the reasons. `line` is given the names to ignore.
    pub fn name_waiver(&mut self, line: impl FnOnce(&[&str]) -> String) {
        let names = self.waivable();
        self.waiver = (!names.is_empty()).then(|| line(&names));
    }

    /// That line, or else the one for a `SuiteBuilder`.
    pub fn waiver_line(&self) -> Option<String> {
        let names = self.waivable();
        let calls = names.iter().map(|name| format!(".ignore({name:?})"));
        self.waiver
            .clone()
            .or((!names.is_empty()).then(|| calls.collect()))
    }

    fn waivable(&self) -> Vec<&str> {
        let reasons = self.reasons.iter().filter(|reason| reason.waivable);
        reasons.map(|reason| reason.subject.as_str()).collect()
    }

    /// Withholds "equal" for these reasons. Any other verdict stands, and needs none.
    pub(crate) fn add_reasons(&mut self, reasons: Vec<Reason>) {
        if matches!(self.status, Status::Equal | Status::Inconclusive) && !reasons.is_empty() {
            self.status = Status::Inconclusive;
            Reason::merge(&mut self.reasons, reasons);
        }
    }

    pub(super) fn write_reasons(&self, f: &mut Formatter) -> fmt::Result {
        let mut remedies = Vec::new();
        for reason in self.reasons.iter().take(SHOWN) {
            writeln!(f, "{}: {}", reason.subject, reason.cause)?;
            if !remedies.contains(&&*reason.remedy) {
                remedies.push(&reason.remedy);
            }
        }
        match self.reasons.len().saturating_sub(SHOWN) {
            0 => {}
            more => writeln!(f, "and {}", counted(more as u64, "more reason"))?,
        }
        writeln!(f, "\n{}", remedies.join(" "))?;
        let again = self.recording.as_ref().map_or("", |_| ", and record again");
        match self.waiver_line() {
            Some(line) => writeln!(f, "Or waive what does not matter{again}:\n  {line}"),
            None => Ok(()),
        }
    }
}
