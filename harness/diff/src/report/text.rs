//! A report as people read it. The verdict comes last, where a terminal leaves it in view.

use std::fmt::{self, Display, Formatter};

use super::words::{counted, grouped, row};
use super::{Report, Status, coverage, timeline};
use crate::Shard;

impl Display for Report {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if !self.timeline.is_empty() {
            timeline::write(f, &self.timeline)?;
            writeln!(f)?;
        }
        let plain_run = self.site().is_none() && self.timeline.is_empty();
        if !self.coverage.is_empty() && (plain_run || f.alternate()) {
            coverage::write(f, &self.coverage)?;
            writeln!(f)?;
        }
        self.write_setting(f)?;
        write!(f, "\n\n")?;
        match (&self.divergence, &self.fault) {
            (Some(divergence), _) => divergence.fmt(f),
            (_, Some(fault)) => fault.fmt(f),
            _ => self.write_verdict(f),
        }
    }
}

impl Report {
    fn write_setting(&self, f: &mut Formatter) -> fmt::Result {
        write!(
            f,
            "{}: {}, {} floats",
            self.suite, self.executable, self.float
        )?;
        if let Some(command) = &self.port_cmd {
            row(f, "port", command)?;
        }
        if let Some(plan) = self.plan.filter(|plan| plan.shard != Shard::WHOLE) {
            row(
                f,
                "shard",
                format!("{} of {}", plan.shard, counted(plan.runs, "run")),
            )?;
        }
        if self.regressions > 0 {
            row(
                f,
                "regressions",
                format!("{} equal", counted(self.regressions, "file")),
            )?;
        }
        if !self.other_suites.is_empty() {
            let others = self.other_suites.iter();
            let others =
                others.map(|(suite, files)| format!("{} of `{suite}`", counted(*files, "file")));
            row(f, "not replayed", others.collect::<Vec<_>>().join(", "))?;
        }
        if !self.not_compared.is_empty() {
            let names = self.not_compared.join(", ");
            row(
                f,
                "not compared",
                format!("{names} (not in the port's replies)"),
            )?;
        }
        if !self.stats.is_empty() {
            let stats = self
                .stats
                .iter()
                .map(|(name, count)| format!("{name} {}", grouped(*count)));
            row(f, "counted", stats.collect::<Vec<_>>().join(", "))?;
        }
        if !self.coverage.is_empty() {
            row(f, "reached", coverage::summary(&self.coverage))?;
        }
        Ok(())
    }

    fn write_verdict(&self, f: &mut Formatter) -> fmt::Result {
        let runs = counted(self.runs, "run");
        let runs = self
            .seed
            .map_or(runs.clone(), |seed| format!("{runs} from seed {seed}"));
        let done = format!(
            "{runs}, {}, {}",
            counted(self.frames, "frame"),
            counted(self.values, "value")
        );
        match self.status {
            Status::Equal => write!(f, "EQUAL: {done}"),
            Status::Interrupted => write!(f, "INTERRUPTED: no difference so far, after {done}"),
            _ => write!(f, "NOTHING COMPARED: {done}"),
        }
    }
}
