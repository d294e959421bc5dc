//! `shakedown call`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use shakedown_diff::{TRACED_STEPS, Trace};
use shakedown_hooks::parse_value;
use shakedown_machine::{Abi, Program, Returned, Value};

use crate::failure::{Failure, Result};
use crate::flags::{Format, Tracing};
use crate::guest::{self, Guest, Printed};
use crate::output;

const EXAMPLES: &str = "\
Examples:
  shakedown call GAME.ELF atan2f 1.0 -2.5
  shakedown call GAME.ELF cameraShockAbsorber --hook rand=return:7 --trace
  shakedown call GAME.ELF sceVu0InnerProduct 0x70000000 vibrateMatrix+16 --json";

/// Call one function, and print what it returns
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Call {
    /// The executable or shared object
    elf: PathBuf,
    /// A name, an address, or name+offset
    #[arg(value_name = "FUNC")]
    function: String,
    /// An integer (7, -1, 0x10), a float (1.5, 2e3, float:0xBITS), double:1.5, or a symbol
    /// for its address
    #[arg(value_name = "ARG")]
    arguments: Vec<String>,
    #[command(flatten)]
    guest: Guest,
    #[command(flatten)]
    tracing: Tracing,
    #[command(flatten)]
    format: Format,
}

/// Puts a space before each negative argument of `call`. Left alone, clap would read `-0x10` and
/// `-1e-3` as options; told to allow hyphens, it would read `--json` as an argument.
pub(crate) fn shield_negative_numbers(args: &mut [OsString]) {
    if args.get(1).is_some_and(|command| command == "call") {
        for arg in args {
            if let Some(text) = arg.to_str()
                && text.strip_prefix('-').is_some_and(is_numeric)
            {
                *arg = format!(" {text}").into();
            }
        }
    }
}

fn is_numeric(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_digit() || first == '.')
}

impl Call {
    pub fn run(self) -> Result<u8> {
        let program = self.guest.load(&self.elf)?;
        let function = guest::address(&program, &self.function)?;
        let arguments = self.arguments.iter().map(|text| argument(&program, text));
        let arguments = arguments.collect::<Result<Vec<_>>>()?;

        let printed = Printed::new(self.format.json);
        let mut machine = self.guest.start(&program, &printed)?;
        let trace = self.tracing.level();
        if trace != Trace::Off {
            // The trace is held in memory, which an endless loop would fill.
            machine.set_limit(self.guest.limit.unwrap_or(TRACED_STEPS));
            machine.start_trace();
            machine.trace_instructions(trace == Trace::Instructions);
        }
        let outcome = machine.call(function, &arguments);
        if trace != Trace::Off {
            output::note(shakedown_diff::trace_lines(&machine).join("\n"));
        }
        let returned = outcome.map_err(|error| guest::stopped(error, &program, &printed))?;
        let steps = machine.steps();

        if self.format.json {
            output::json(&json!({
                "status": "done",
                "v0": returned.int() as u32,
                "f0": returned.float().to_bits(),
                "steps": steps,
                "long": returned.long() as u64,
                "double": returned.double().to_bits(),
                "output": printed.text(),
            }))?;
        } else {
            let results = results(returned, program.abi());
            output::print(|out| writeln!(out, "{results}\nsteps  {steps}"))?;
        }
        Ok(0)
    }
}

fn argument(program: &Program, text: &str) -> Result<Value> {
    let text = text.trim();
    let is_typed = text.contains(':') && !text.contains("::");
    match parse_value(text) {
        Ok(value) => Ok(value),
        Err(error) if is_typed || is_numeric(text.trim_start_matches(['-', '+'])) => {
            Err(Failure::invalid(error))
        }
        Err(_) => guest::address(program, text).map(Value::from),
    }
}

/// The function's type is unknown, so each register that could hold its result is shown.
fn results(returned: Returned, abi: Abi) -> String {
    let (int, long, float) = (returned.int(), returned.long(), returned.float());
    let v0 = match abi != Abi::O32 && long != i64::from(int) {
        true => format!("{long:#018x}  {long}"),
        false => format!("{int:#010x}  {int}"),
    };
    let mut text = format!("v0     {v0}\nf0     {:#010x}  {float:?}", float.to_bits());
    let double = returned.double();
    if abi == Abi::O32 && double.to_bits() >> 32 != 0 {
        text += &format!("\nf0:f1  {:#018x}  {double:?}", double.to_bits());
    }
    text
}
