//! A report as people read it. The verdict comes last, where a terminal leaves it in view.

use std::fmt::{self, Display, Formatter};

use serde_json::Value;

use super::{
    Divergence, Fault, Field, FloatHint, HookedCalls, LastWriter, Report, Shrunk, Site, Status,
    coverage, timeline,
};
use crate::{Scalar, Shard, Side};

/// How many other differing values are named.
const OTHERS_SHOWN: usize = 4;
/// How many events of a shrunk scenario are shown.
const EVENTS_SHOWN: usize = 12;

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

impl Display for Divergence {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.site.write_heading(f, "DIVERGED")?;
        row(f, "field", &self.field)?;
        let width = [self.original, self.port]
            .iter()
            .flatten()
            .map(|value| value.to_string().len())
            .max();
        let column = |value: Option<Scalar>| match value {
            Some(value) => format!(
                "{:1$}  {2}",
                value.to_string(),
                width.unwrap_or(0),
                value.hex()
            ),
            None => "has no such value".into(),
        };
        row(f, "original", column(self.original))?;
        row(f, "port", column(self.port))?;
        if let Some(remark) = self
            .original
            .zip(self.port)
            .and_then(|(a, b)| distance(a, b))
        {
            row(f, "distance", remark)?;
        }
        if !self.others.is_empty() {
            let mut lines: Vec<_> = self
                .others
                .iter()
                .take(OTHERS_SHOWN)
                .map(Field::to_string)
                .collect();
            let more = self.others.len() - lines.len();
            lines.extend((more > 0).then(|| format!("and {more} more")));
            row(f, "also", lines.join("\n"))?;
        }
        self.writer
            .iter()
            .try_for_each(|writer| row(f, "written by", writer))?;
        self.hooked_calls
            .iter()
            .try_for_each(|calls| row(f, "hooked calls", calls))?;
        self.vanishes
            .iter()
            .try_for_each(|hint| row(f, "float model", hint))?;
        self.site.write_ending(f)
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.site
            .write_heading(f, &format!("FAULT in the {}", self.side))?;
        row(f, "cause", &self.message)?;
        self.site.write_ending(f)
    }
}

impl Site {
    fn write_heading(&self, f: &mut Formatter, verdict: &str) -> fmt::Result {
        write!(f, "{verdict}: ")?;
        self.seed
            .iter()
            .try_for_each(|seed| write!(f, "seed {seed}"))?;
        self.file
            .iter()
            .try_for_each(|file| write!(f, "{}", file.display()))?;
        write!(f, ", frame {}", self.frame)?;
        row(f, "event", plain(&self.event))
    }

    fn write_ending(&self, f: &mut Formatter) -> fmt::Result {
        self.notes
            .iter()
            .try_for_each(|note| row(f, "note", note))?;
        if let Some(shrunk) = &self.shrunk {
            write!(f, "\n\n{shrunk}")?;
        }
        write!(f, "\n\nReplay it:\n  {}", self.replay)?;
        match self
            .shrunk
            .as_ref()
            .and_then(|shrunk| shrunk.replay.as_ref())
        {
            Some(command) => write!(f, "\nReplay the shrunk scenario:\n  {command}"),
            None => Ok(()),
        }
    }
}

impl Display for Shrunk {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (frames, events) = (
            counted(self.frames as u64, "frame"),
            counted(self.events as u64, "event"),
        );
        write!(
            f,
            "Shrunk to {frames}, {events}{}:",
            if self.minimal {
                ""
            } else {
                ", when time ran out"
            }
        )?;
        let numbered = self
            .scenario
            .iter()
            .enumerate()
            .flat_map(|(frame, events)| {
                let label = move |index| {
                    if index == 0 {
                        format!("frame {frame}")
                    } else {
                        String::new()
                    }
                };
                events
                    .iter()
                    .enumerate()
                    .map(move |(index, event)| (label(index), event))
            });
        numbered
            .take(EVENTS_SHOWN)
            .try_for_each(|(label, event)| row(f, &label, plain(event)))?;
        if self.events > EVENTS_SHOWN {
            row(f, "", format!("and {} more", self.events - EVENTS_SHOWN))?;
        }
        row(f, "gives", &self.outcome)
    }
}

impl Display for LastWriter {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}", self.by)?;
        self.instruction
            .iter()
            .try_for_each(|instruction| write!(f, ": {instruction}"))?;
        match self.frame {
            Some(frame) => write!(f, "  (to {:#010x}, in frame {frame})", self.address),
            None => write!(f, " ({:#010x} keeps its start value)", self.address),
        }
    }
}

impl Display for HookedCalls {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let list = |calls: &[String]| {
            let runs = calls.chunk_by(PartialEq::eq).map(|run| match run.len() {
                1 => run[0].clone(),
                times => format!("{} x{times}", run[0]),
            });
            if calls.is_empty() {
                "none".into()
            } else {
                runs.collect::<Vec<_>>().join(", ")
            }
        };
        writeln!(
            f,
            "first differ in frame {}, at {}",
            self.frame,
            plain(&self.event)
        )?;
        write!(
            f,
            "original: {}\nport:     {}",
            list(&self.original),
            list(&self.port)
        )
    }
}

impl Display for FloatHint {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let model = self.model;
        write!(f, "the difference vanishes under {model} floats")?;
        match self.only {
            None => Ok(()),
            Some(Side::Original) => {
                write!(f, " in the original alone: the port computes with those")
            }
            Some(Side::Port) => write!(f, " in the port alone"),
        }
    }
}

/// Starts a line with a label, and keeps further lines of `text` under its first.
fn row(f: &mut Formatter, label: &str, text: impl Display) -> fmt::Result {
    write!(
        f,
        "\n  {label:<12}  {}",
        text.to_string().replace('\n', &format!("\n{:16}", ""))
    )
}

fn distance(original: Scalar, port: Scalar) -> Option<String> {
    match (original, port, original.ulps(port)) {
        (Scalar::Int(_), Scalar::Int(_), _) => None,
        (.., None) => Some("none: the sides observe it as different types".into()),
        (.., Some(ulps)) if original.to_f64() == -port.to_f64() => {
            Some(format!("{}: only the sign differs", counted(ulps, "ULP")))
        }
        (.., Some(ulps)) => Some(counted(ulps, "ULP")),
    }
}

impl Display for Field {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let [original, port] = [self.original, self.port]
            .map(|value| value.map_or_else(|| "has none".into(), |value| value.to_string()));
        write!(f, "{}: original {original}, port {port}", self.name)?;
        self.ulps()
            .map_or(Ok(()), |ulps| write!(f, " ({})", counted(ulps, "ULP")))
    }
}

/// An event without JSON's punctuation, as in `hit {damage: 3, at: [1.5, 0.0]}`.
pub(super) fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.escape_debug().to_string(),
        Value::Array(items) => format!(
            "[{}]",
            items.iter().map(plain).collect::<Vec<_>>().join(", ")
        ),
        Value::Object(fields) => match fields.iter().next() {
            Some((variant, inner @ Value::Object(_))) if fields.len() == 1 => {
                format!("{variant} {}", plain(inner))
            }
            _ => {
                let fields = fields
                    .iter()
                    .map(|(name, value)| format!("{name}: {}", plain(value)));
                format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
            }
        },
        other => other.to_string(),
    }
}

pub(super) fn counted(count: u64, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        grouped(count),
        if count == 1 { "" } else { "s" }
    )
}

fn grouped(count: u64) -> String {
    match count / 1000 {
        0 => count.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), count % 1000),
    }
}
