//! The functions that are known to need attention, so that CI fails only on new ones.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};
use shakedown_diff::Draft;

use super::{Report, Verdict};
use crate::text::read_text;
use crate::{Error, Result};

const START: &str = "{\"format\": \"shakedown compare baseline 1\", \"functions\": [";

/// A whole JSON report serves as one too.
#[derive(Deserialize)]
pub(crate) struct Baseline {
    functions: Vec<Known>,
}

#[derive(Serialize, Deserialize)]
struct Known {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    unit: Option<String>,
    name: String,
    verdict: Verdict,
}

impl Baseline {
    pub fn open(path: &Path) -> Result<Self> {
        serde_json::from_str(&read_text(path)?)
            .map_err(|error| Error::file(path, format!("not a baseline: {error}")))
    }

    /// A function is known if it is no worse than it was.
    pub fn mark(&self, report: &mut Report) {
        let known: HashMap<_, _> = self
            .functions
            .iter()
            .map(|it| ((&it.unit, &it.name), it.verdict))
            .collect();
        for function in report
            .functions
            .iter_mut()
            .filter(|it| it.needs_attention())
        {
            function.is_known = known
                .get(&(&function.unit, &function.name))
                .is_some_and(|it| *it >= function.finding.verdict);
        }
    }
}

impl Report {
    /// Saves the functions that diverged or are inconclusive, one on each line, and counts them as
    /// known. It replaces only an earlier baseline.
    pub fn save_baseline(&mut self, path: &Path) -> Result<()> {
        let mut lines = vec![];
        for function in self
            .functions
            .iter_mut()
            .filter(|it| it.finding.verdict >= Verdict::Inconclusive)
        {
            function.is_known = true;
            let known = Known {
                unit: function.unit.clone(),
                name: function.name.clone(),
                verdict: function.finding.verdict,
            };
            lines.push(format!(
                "\n{}",
                serde_json::to_string(&known).unwrap_or_default()
            ));
        }
        lines.sort();
        self.conclude();
        let save = || {
            let mut draft = Draft::create(path, START.as_bytes(), "a baseline")?;
            writeln!(draft, "{START}{}\n]}}", lines.join(","))?;
            draft.save()
        };
        save().map_err(|error| Error::file(path, error))
    }
}
