//! Prints the tables of `docs/performance.md`. `ci/bench` builds everything and runs this.

mod calls;
mod cold_code;
mod commands;
mod compare;
mod kernels;
mod large_program;
mod measure;
mod runners;
mod runs;
mod scaling;
mod table;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

use crate::measure::Cli;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Part {
    Kernels,
    Cold,
    Calls,
    Runs,
    Scaling,
    Compare,
    Commands,
    Python,
}

/// Times Shakedown against baselines measured in the same run.
#[derive(Parser)]
struct Arguments {
    /// The parts to run [default: all]
    parts: Vec<Part>,
    /// Of the kernels, only those whose names hold this text
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// Another build of the `shakedown` command, as a baseline for `cold` and `runs`
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    /// A Python that has this checkout's package and PyPI's unicorn
    #[arg(long, default_value = "python3")]
    python: PathBuf,
    /// Runs the command once with these arguments, and prints its peak memory in KB
    #[arg(long, hide = true, num_args = 1.., allow_hyphen_values = true)]
    peak_of: Vec<String>,
}

fn main() -> anyhow::Result<()> {
    let Arguments {
        parts,
        only,
        against,
        python,
        peak_of,
    } = Arguments::parse();
    let cli = Cli::beside_this_program()?;
    if !peak_of.is_empty() {
        return cli.print_peak(&peak_of);
    }
    let other = against.as_deref().map(Cli::at).transpose()?;
    let wanted = |part: &&Part| parts.is_empty() || parts.contains(part);
    for part in Part::value_variants().iter().filter(wanted) {
        match part {
            Part::Kernels => kernels::print(only.as_deref().unwrap_or_default()),
            Part::Cold => cold_code::print(&cli, other.as_ref()),
            Part::Calls => calls::print(),
            Part::Runs => runs::print(&cli, other.as_ref(), &python),
            Part::Scaling => scaling::print(&cli),
            Part::Compare => compare::print(&cli),
            Part::Commands => commands::print(&cli),
            Part::Python => commands::print_python(&python),
        }?;
    }
    Ok(())
}
