//! The subcommands. Each has its arguments, and a `run` that gives the exit status.

mod call;
mod check;
mod compare;
mod completions;
mod exec;
mod merge;
mod probe;
mod record;
mod replay;
mod run;
mod symbols;

use clap::{Parser, Subcommand};

use crate::FindSuite;
use crate::failure::Result;

const AFTER_HELP: &str = "\
Examples:
  shakedown run
  shakedown help run

Exit status: 0 equal or done, 1 diverged, 2 bad usage or input, 3 the guest faulted or the port \
died, 4 inconclusive, 130 interrupted. Numbers are decimal, or hex with 0x.";

/// Runs a game's own MIPS code beside its port, and compares every frame bit for bit
#[derive(Parser)]
#[command(name = "shakedown", bin_name = "shakedown", version, after_help = AFTER_HELP)]
#[command(max_term_width = 100)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Run),
    Replay(replay::Replay),
    Probe(probe::Probe),
    Record(record::Record),
    Check(check::Check),
    Merge(merge::Merge),
    Compare(compare::Compare),
    Call(call::Call),
    Exec(exec::Exec),
    Symbols(symbols::Symbols),
    Completions(completions::Completions),
}

impl Cli {
    pub fn run(self, own: &FindSuite) -> Result<u8> {
        match self.command {
            Command::Run(command) => command.run(own),
            Command::Replay(command) => command.run(own),
            Command::Probe(command) => command.run(own),
            Command::Record(command) => command.run(own),
            Command::Check(command) => command.run(own),
            Command::Merge(command) => command.run(),
            Command::Compare(command) => command.run(),
            Command::Call(command) => command.run(),
            Command::Exec(command) => command.run(),
            Command::Symbols(command) => command.run(),
            Command::Completions(command) => command.run(),
        }
    }
}
