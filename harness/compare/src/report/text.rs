//! The report as the terminal shows it.

use std::fmt::{self, Display, Formatter};

use super::{Covered, Divergence, Function, Report, Value, Verdict};

/// With more functions than this, each that needs attention gets only a line.
const MAX_DETAILED: usize = 3;
const BRIEF_VALUES: usize = 4;

/// Names come from files, and must not move the cursor.
fn printable(text: impl Display) -> String {
    text.to_string().replace(|it: char| it.is_control(), " ")
}

impl Display for Verdict {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Identical => "identical",
            Self::Equal => "equal",
            Self::Inconclusive => "inconclusive",
            Self::Diverged => "diverged",
        })
    }
}

/// A percentage, rounded down.
impl Display for Covered {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}%", 100 * self.covered / self.total.max(1))
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(
            f,
            "{} {} {}",
            self.name,
            if self.is_returned { "returned" } else { "=" },
            self.value
        )
    }
}

impl Divergence {
    pub(super) fn values(&self, most: usize) -> String {
        let mut values: Vec<_> = self.input.iter().take(most).map(Value::to_string).collect();
        values.extend((self.input.len() > most).then(|| "...".into()));
        values.join(", ")
    }

    fn brief(&self) -> String {
        let order = if self.is_operand_order {
            "float operand order alone: "
        } else {
            ""
        };
        let input = if self.input.is_empty() {
            String::new()
        } else {
            format!(", with {}", self.values(BRIEF_VALUES))
        };
        format!(
            "{order}{}: {} against {}{input}",
            self.effect, self.original.value, self.rebuilt.value
        )
    }
}

impl Function {
    /// What its verdict rests on, in one line.
    pub fn summary(&self) -> String {
        let finding = &self.finding;
        match (&finding.reason, &finding.difference, finding.coverage) {
            (Some(reason), ..) => reason.clone(),
            (_, Some(difference), _) => difference.brief(),
            (_, _, Some(it)) => format!(
                "{} trials ran {} of the original and {} of the rebuilt code",
                finding.trials, it.original, it.rebuilt
            ),
            _ => "the same code over the same data".into(),
        }
    }

    /// The rows of its full account.
    pub(super) fn details(&self) -> Vec<(&'static str, String)> {
        let (finding, mut rows) = (&self.finding, vec![]);
        rows.extend((finding.verdict != Verdict::Diverged).then(|| ("because", self.summary())));
        if let Some(it) = &finding.difference {
            rows.extend((!it.input.is_empty()).then(|| ("input", it.values(usize::MAX))));
            rows.push(("where", it.conditions.join("; ")));
            rows.push(("differs", it.effect.clone()));
            let width = it
                .original
                .value
                .chars()
                .count()
                .max(it.rebuilt.value.chars().count())
                .min(40);
            for (label, side) in [("original", &it.original), ("rebuilt", &it.rebuilt)] {
                rows.push((
                    label,
                    format!(
                        "{:width$}  at {}: {}",
                        side.value, side.location, side.instruction
                    ),
                ));
            }
            rows.extend(it.is_operand_order.then(|| {
                (
                    "cause",
                    "float operand order alone, as in a * b for b * a".into(),
                )
            }));
            rows.extend(it.replay.iter().map(|path| {
                (
                    "replay",
                    format!(
                        "add --replay {}",
                        shlex::try_quote(path).unwrap_or_default()
                    ),
                )
            }));
        }
        rows.extend(finding.remedy.iter().map(|it| ("remedy", it.clone())));
        rows.extend(finding.assumptions.iter().map(|it| ("note", it.clone())));
        rows
    }

    fn label(&self) -> String {
        let verdict = self.finding.verdict.to_string();
        let unit = self
            .unit
            .as_ref()
            .map(|it| format!(" ({it})"))
            .unwrap_or_default();
        format!(
            "{:12}  {}{unit}",
            if self.needs_attention() {
                verdict.to_uppercase()
            } else {
                verdict
            },
            self.title()
        )
    }
}

/// Its verdict and its full account.
impl Display for Function {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}", printable(self.label()))?;
        self.details()
            .into_iter()
            .try_for_each(|(label, text)| write!(f, "\n  {label:10}  {}", printable(text)))
    }
}

impl Report {
    /// The count of each verdict.
    pub fn summary(&self) -> String {
        if self.functions.is_empty() {
            return "the two builds have no function in common; a stripped original needs --symbols".into();
        }
        let verdicts = [
            Verdict::Identical,
            Verdict::Equal,
            Verdict::Diverged,
            Verdict::Inconclusive,
        ];
        let counts = verdicts.map(|it| (self.count(it), it.to_string()));
        let count = |wanted: fn(&&Function) -> bool| self.functions.iter().filter(wanted).count();
        let more = [
            (count(|it| it.is_known), "in the baseline"),
            (count(|it| it.is_cached), "from the cache"),
            (self.skipped.len(), "skipped"),
        ];
        let list = |counts: &[(usize, String)]| {
            Vec::from_iter(
                counts
                    .iter()
                    .filter(|it| it.0 > 0)
                    .map(|it| format!("{} {}", it.0, it.1)),
            )
            .join(", ")
        };
        let more = Some(list(&more.map(|it| (it.0, it.1.into())))).filter(|it| !it.is_empty());
        let plural = if self.functions.len() == 1 { "" } else { "s" };
        format!(
            "{} function{plural}: {}{}",
            self.functions.len(),
            list(&counts),
            more.map(|it| format!(" ({it})")).unwrap_or_default()
        )
    }
}

/// What needs attention, and a summary. The alternate form, `{:#}`, gives every function in full.
impl Display for Report {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let is_detailed = f.alternate() || self.functions.len() <= MAX_DETAILED;
        let listed: Vec<_> = self
            .functions
            .iter()
            .filter(|it| is_detailed || it.needs_attention())
            .collect();
        for function in &listed {
            match is_detailed {
                true => writeln!(f, "{function}")?,
                false => writeln!(
                    f,
                    "{}: {}",
                    printable(function.label()),
                    printable(function.summary())
                )?,
            }
        }
        self.skipped
            .iter()
            .try_for_each(|it| writeln!(f, "SKIPPED       {}", printable(it)))?;
        self.warnings
            .iter()
            .try_for_each(|it| writeln!(f, "warning: {}", printable(it)))?;
        if !is_detailed && !listed.is_empty() {
            writeln!(
                f,
                "\nName a function to see its input, its instructions and what to do."
            )?;
        }
        let verdict = match self.passed() && self.functions.iter().any(|it| it.is_known) {
            true => "NO WORSE".into(),
            false => format!("{:?}", self.status).to_uppercase(),
        };
        write!(f, "{verdict}: {}", self.summary())
    }
}
