//! A divergence or a fault as people read it.

use std::fmt::{self, Display, Formatter};

use super::words::{counted, distance, plain, row};
use super::{Divergence, Field, FloatHint, HookedCalls, LastWriter, Shrunk, SideFault, Site};
use crate::{Scalar, Side};

/// How many other differing values are named.
const OTHERS_SHOWN: usize = 4;
/// How many events of a shrunk scenario are shown.
const EVENTS_SHOWN: usize = 12;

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
            .try_for_each(|writer| match writer.field == self.field {
                true => row(f, "written by", writer),
                false => row(f, "written by", format!("{writer}, for {}", writer.field)),
            })?;
        self.hooked_calls
            .iter()
            .try_for_each(|calls| row(f, "hooked calls", calls))?;
        self.vanishes
            .iter()
            .try_for_each(|hint| row(f, "float model", hint))?;
        self.site.write_ending(f)
    }
}

impl Display for SideFault {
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
        if !self.replay.is_empty() {
            write!(f, "\n\nReplay it:\n  {}", self.replay)?;
        }
        match self.shrunk.as_ref().map(|it| (&it.replay, &it.file)) {
            Some((Some(command), _)) => write!(f, "\nReplay the shrunk scenario:\n  {command}"),
            Some((_, Some(file))) => row(f, "saved in", file.display()),
            _ => Ok(()),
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
        }?;
        if model == shakedown_machine::Model::Ieee {
            let advice =
                "A PC rounds unlike the console; the float model `ieee` tests the logic alone";
            write!(f, "\n{advice}")?;
        }
        Ok(())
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
