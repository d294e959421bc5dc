//! `shakedown exec`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use shakedown_diff::{Error, Status};

use crate::failure::{Failure, Result};
use crate::flags::Format;
use crate::guest::{self, Guest, Printed};
use crate::output;

const EXAMPLES: &str = "\
Examples:
  shakedown exec GAME.ELF
  shakedown exec GAME.ELF --hook 0x104a30=write --hook rand=return:4 --limit 50000000

The program's text appears once the function that it prints through is hooked as `write`, `puts` \
or `putchar`.";

/// Run a program from its entry to its exit
#[derive(Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
pub(crate) struct Exec {
    /// The executable
    elf: PathBuf,
    #[command(flatten)]
    guest: Guest,
    #[command(flatten)]
    format: Format,
}

impl Exec {
    pub fn run(self) -> Result<u8> {
        let program = self.guest.load(&self.elf)?;
        let printed = Printed::new(self.format.json);
        let mut machine = self.guest.start(&program, &printed)?;
        // A library's entry is 0, which loading moves to its own header.
        if machine
            .bytes(program.entry(), 4)
            .is_ok_and(|word| word == b"\x7fELF")
        {
            let error = Error::file(&self.elf, "it has no entry point");
            return Err(Failure::from(error).hint("`shakedown call` runs one of its functions"));
        }
        let code = shakedown_hooks::run_program(&mut machine)
            .map_err(|error| guest::stopped(error, &program, &printed))?;

        let ending = shakedown_machine::Error::Exit(code).to_string();
        // Passed on as it is, the guest's own 1 or 2 would read as a divergence or as bad input.
        let status = if code == 0 {
            0
        } else {
            Status::Fault.exit_status()
        };
        output::note(&ending);
        if self.format.json {
            let mut object =
                json!({"status": "done", "exit_status": code, "output": printed.text()});
            if code != 0 {
                (object["status"], object["error"]) = (json!(Status::Fault), json!(ending));
            }
            output::json(&object)?;
        }
        Ok(status)
    }
}
