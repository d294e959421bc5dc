//! `shakedown completions`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::Cli;
use crate::failure::Result;
use crate::output;

const EXAMPLES: &str = "\
Examples:
  source <(shakedown completions bash)
  shakedown completions fish > shakedown.fish";

/// Print a shell's completion script
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Completions {
    /// The shell
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result<u8> {
        // The generator panics if a write fails, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "shakedown", &mut script);
        output::print(|out| out.write_all(&script))?;
        Ok(0)
    }
}
