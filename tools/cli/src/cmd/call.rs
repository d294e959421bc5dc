//! `shakedown call`.

use std::path::PathBuf;

use clap::Args;
use serde_json::{Map, json};
use shakedown_diff::{TRACED_STEPS, Trace};
use shakedown_machine::{Convention, Location, Register, Returned, Value};

use crate::failure::Result;
use crate::flags::{Format, Tracing};
use crate::guest::{self, Guest, Printed};
use crate::{arguments, output};

const EXAMPLES: &str = "\
Examples:
  shakedown call GAME.ELF atan2f 1.0 -2.5
  shakedown call GAME.ELF cameraShockAbsorber --hook rand=return:7 --trace
  shakedown call GAME.ELF sceVu0InnerProduct 0x70000000 vibrateMatrix+16 --json
  shakedown call GAME.ELF rand s0=int64:-1 vf1=vector:3,4,0,0 --show vf1";

/// Call one function, and print what it returns
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Call {
    /// The executable or shared object
    elf: PathBuf,
    /// A name, an address, or name+offset
    #[arg(value_name = "FUNC")]
    function: String,
    /// An integer (7, -1, 0x10, int64:7, int128:7), a float (1.5, 2e3, float:0xBITS), double:1.5,
    /// vector:X,Y,Z,W, or a symbol for its address. REGISTER=ARG sets any register, and `...` stands
    /// where the function's prototype has it
    #[arg(value_name = "ARG")]
    arguments: Vec<String>,
    /// Also show this register after the call (repeatable)
    #[arg(long, value_name = "REGISTER", value_parser = arguments::register)]
    show: Vec<Register>,
    #[command(flatten)]
    guest: Guest,
    #[command(flatten)]
    tracing: Tracing,
    #[command(flatten)]
    format: Format,
}

impl Call {
    pub fn run(self) -> Result<u8> {
        let program = self.guest.load(&self.elf)?;
        let function = guest::address(&program, &self.function)?;
        let arguments = arguments::parse(&program, &self.arguments)?;

        let printed = Printed::new(self.format.json);
        let mut machine = self.guest.start(&program, &printed)?;
        let trace = self.tracing.level();
        if trace != Trace::Off {
            // The trace is held in memory, which an endless loop would fill.
            machine.set_limit(self.guest.limit.unwrap_or(TRACED_STEPS));
            machine.tracing().start();
            machine
                .tracing()
                .show_instructions(trace == Trace::Instructions);
        }
        let sizes = self
            .show
            .iter()
            .map(|&it| machine.platform().register_size(it));
        let sizes = sizes.collect::<Result<Vec<_>, _>>()?;
        let outcome = machine.call(function, &arguments);
        if trace != Trace::Off {
            output::note(shakedown_diff::trace_lines(&machine).join("\n"));
        }
        let returned = outcome.map_err(|error| guest::stopped(error, &program, &printed))?;
        let steps = machine.steps();
        let shown =
            (self.show.iter().zip(sizes)).map(|(&it, size)| (it, machine.register(it), size));

        if self.format.json {
            output::json(&json!({
                "status": "done",
                "v0": returned.int() as u32,
                "f0": returned.float().to_bits(),
                "steps": steps,
                "long": returned.long() as u64,
                "double": returned.double().to_bits(),
                "quad": hex(returned.quad(), 16),
                "registers": Map::from_iter(shown.map(|(it, bits, bytes)| (it.to_string(), hex(bits, bytes).into()))),
                "output": printed.text(),
            }))?;
        } else {
            let shown = shown.map(|(it, bits, bytes)| register_line(it, bits, bytes));
            let lines = [results(returned, machine.convention())]
                .into_iter()
                .chain(shown);
            let results = Vec::from_iter(lines).join("\n");
            output::print(|out| writeln!(out, "{results}\nsteps  {steps}"))?;
        }
        Ok(0)
    }
}

/// The function's type is unknown, so each reading that could be its result is shown.
fn results(returned: Returned, convention: &Convention) -> String {
    let (int, long, quad) = (returned.int(), returned.long(), returned.quad());
    let (float, double) = (returned.float(), returned.double());
    let has_pairs = matches!((convention.result)(Value::Long(0)), Location::GprPair(_));
    let is_long = long != i64::from(int);
    let [single, pair] = match (convention.result)(Value::Float(0)) {
        Location::Fpr(_) => ["f0", "f0:f1"],
        _ => ["float", "double"],
    };
    let mut text = match is_long && !has_pairs {
        true => format!("v0     {long:#018x}  {long}"),
        false => format!("v0     {int:#010x}  {int}"),
    };
    if is_long && has_pairs {
        text += &format!("\nv0:v1  {long:#018x}  {long}");
    }
    if quad >> 64 != 0 {
        text += &format!("\n{}", register_line(Register::Gpr(2), quad, 16));
    }
    text += &format!("\n{single:6} {:#010x}  {float:?}", float.to_bits());
    if has_pairs && double.to_bits() >> 32 != 0 {
        text += &format!("\n{pair:6} {:#018x}  {double:?}", double.to_bits());
    }
    text
}

fn hex(bits: u128, bytes: usize) -> String {
    format!(
        "{:#01$x}",
        bits & u128::MAX >> (128 - 8 * bytes),
        2 + 2 * bytes
    )
}

/// A register's bits, and its lanes as floats if it may hold those.
fn register_line(register: Register, bits: u128, bytes: usize) -> String {
    let lanes =
        (0..bytes / 4).map(|lane| format!("{:?}", f32::from_bits((bits >> (32 * lane)) as u32)));
    let reading = match register {
        Register::Fpr(_) | Register::Acc | Register::Q => Vec::from_iter(lanes).join(", "),
        Register::Gpr(_) if bits >> 64 == 0 && bytes > 4 => (bits as i64).to_string(),
        _ if bytes == 16 => Vec::from_iter(lanes).join(", "),
        _ if bytes == 8 => (bits as i64).to_string(),
        _ => (bits as i32).to_string(),
    };
    format!("{:6} {}  {reading}", register.to_string(), hex(bits, bytes))
}
