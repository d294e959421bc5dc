//! A report as people read it. The verdict comes last, where a terminal leaves it in view.

use std::fmt::{self, Display, Formatter};

use super::words::{counted, grouped, row};
use super::{Report, Status, coverage};
use crate::Shard;

/// How many variables that nothing sets are named.
const MOST_UNSET: usize = 8;

impl Display for Report {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if !self.timeline.is_empty() {
            writeln!(f, "{}", self.timeline)?;
        }
        if !self.coverage.is_empty() && (f.sign_plus() || f.alternate()) {
            coverage::write(f, &self.coverage)?;
            writeln!(f)?;
        }
        f.write_str(&self.heading())?;
        let mut setting = self.setting().into_iter();
        setting.try_for_each(|(label, text)| row(f, label, text))?;
        write!(f, "\n\n")?;
        match (&self.divergence, &self.fault) {
            (Some(divergence), _) => divergence.fmt(f),
            (_, Some(fault)) => fault.fmt(f),
            _ => self.write_verdict(f),
        }
    }
}

impl Report {
    /// The suite, the executable and the float model, in words.
    pub fn heading(&self) -> String {
        format!(
            "{}: {}",
            self.suite,
            self.executable.with_floats(self.float)
        )
    }

    /// What else there is to say of the run as a whole, as labels and words.
    pub fn setting(&self) -> Vec<(&'static str, String)> {
        let mut rows = Vec::new();
        if let Some(path) = &self.recording {
            let text = format!("{}, in place of the executable", path.display());
            rows.push(("recording", text));
        }
        if let Some(command) = &self.port_cmd {
            rows.push(("port", command.clone()));
        }
        if let Some(plan) = self.plan.filter(|plan| plan.shard != Shard::WHOLE) {
            let runs = counted(plan.runs, "run");
            rows.push(("shard", format!("{} of {runs}", plan.shard)));
        }
        if self.searched.scenarios > 0 {
            let scenarios = counted(self.searched.scenarios, "more scenario");
            let frames = counted(self.searched.frames, "frame");
            rows.push(("searched", format!("{scenarios}, {frames}")));
        }
        if self.regressions > 0 {
            let files = counted(self.regressions, "file");
            rows.push(("regressions", format!("{files} equal")));
        }
        if !self.other_suites.is_empty() {
            let others = self.other_suites.iter();
            let others =
                others.map(|(suite, files)| format!("{} of `{suite}`", counted(*files, "file")));
            rows.push(("not replayed", others.collect::<Vec<_>>().join(", ")));
        }
        if !self.not_compared.is_empty() {
            let names = self.not_compared.join(", ");
            let text = format!("{names} (not in the port's replies)");
            rows.push(("not compared", text));
        }
        let stubs = Vec::from_iter(self.stubs.iter().map(String::as_str));
        let calls = (!stubs.is_empty()).then(|| format!("calls of {}", stubs.join(", ")));
        let waived = Vec::from_iter(self.waived.iter().cloned().chain(calls));
        if !waived.is_empty() {
            rows.push(("waived", waived.join("; ")));
        }
        if !self.unset.is_empty() && self.site().is_none() {
            let mut names = Vec::from_iter(self.unset.iter().take(MOST_UNSET).cloned());
            let more = self.unset.len() - names.len();
            names.extend((more > 0).then(|| format!("and {more} more")));
            rows.push(("never set", names.join(", ") + " (read, but only as zero)"));
        }
        if !self.stats.is_empty() {
            let stats = self.stats.iter();
            let stats = stats.map(|(name, count)| format!("{name} {}", grouped(*count)));
            rows.push(("counted", stats.collect::<Vec<_>>().join(", ")));
        }
        if !self.coverage.is_empty() {
            rows.push(("reached", coverage::summary(&self.coverage)));
        }
        let gaps = coverage::gaps(&self.coverage).filter(|_| self.site().is_none());
        rows.extend(gaps.map(|gaps| ("gaps", gaps)));
        rows
    }

    /// One line on a run that passed.
    pub fn brief(&self) -> String {
        let against = match &self.recording {
            Some(path) => format!("as recorded in {}", path.display()),
            None => coverage::summary(&self.coverage),
        };
        format!(
            "{}: equal in {}, {against}",
            self.suite,
            counted(self.frames, "frame")
        )
    }

    /// How much was compared, in words.
    pub fn totals(&self) -> String {
        let runs = counted(self.runs, "run");
        let runs = self
            .seed
            .map_or(runs.clone(), |seed| format!("{runs} from seed {seed}"));
        let caveat = match self.float == shakedown_machine::Model::Ieee && !self.executable.ieee {
            true => ", under ieee floats, which are not the console's arithmetic",
            false => "",
        };
        format!(
            "{runs}, {}, {}{caveat}",
            counted(self.frames, "frame"),
            counted(self.values, "value")
        )
    }

    fn write_verdict(&self, f: &mut Formatter) -> fmt::Result {
        let done = self.totals();
        match self.status {
            Status::Equal => write!(f, "EQUAL: {done}"),
            Status::Inconclusive => {
                self.write_reasons(f)?;
                write!(f, "\nINCONCLUSIVE: no difference in {done}")
            }
            Status::Interrupted => write!(f, "INTERRUPTED: no difference so far, after {done}"),
            _ => write!(f, "NOTHING COMPARED: {done}"),
        }
    }
}
