//! Markdown tables of ratios.

use std::fmt;

/// What a ratio should be.
#[derive(Clone, Copy)]
pub enum Target {
    AtMost(f64),
    AtLeast(f64),
    None,
}

/// A measured quantity.
#[derive(Clone, Copy)]
pub enum Figure {
    Seconds(f64),
    PerSecond(f64),
    Kilobytes(f64),
}

impl Figure {
    fn value(self) -> f64 {
        let (Self::Seconds(value) | Self::PerSecond(value) | Self::Kilobytes(value)) = self;
        value
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Seconds(time @ ..1e-6) => write!(f, "{:.1} ns", time * 1e9),
            Self::Seconds(time @ ..1e-3) => write!(f, "{:.2} µs", time * 1e6),
            Self::Seconds(time) => write!(f, "{:.1} ms", time * 1e3),
            Self::PerSecond(rate) if rate > 1e6 => write!(f, "{:.1} million/s", rate / 1e6),
            Self::PerSecond(rate) => write!(f, "{rate:.0}/s"),
            Self::Kilobytes(size) => write!(f, "{:.1} MB", size / 1024.0),
        }
    }
}

pub fn header(title: &str, columns: &[&str]) {
    println!(
        "\n### {title}\n\n| {} |\n|{}",
        columns.join(" | "),
        " --- |".repeat(columns.len())
    );
}

/// Starts a table for [`ratio`].
pub fn ratios(title: &str, work: &str, baseline: &str) {
    header(title, &[work, "Measured", baseline, "Ratio", "Target"]);
}

pub fn ratio(work: &str, measured: Figure, baseline: Figure, target: Target) {
    let ratio = measured.value() / baseline.value();
    let verdict = |met| if met { "" } else { ": **missed**" };
    let target = match target {
        Target::AtMost(limit) => format!("at most {limit}{}", verdict(ratio <= limit)),
        Target::AtLeast(limit) => format!("at least {limit}{}", verdict(ratio >= limit)),
        Target::None => String::new(),
    };
    let decimals = if ratio < 10.0 { 2 } else { 1 };
    println!("| {work} | {measured} | {baseline} | {ratio:.decimals$} | {target} |");
}
