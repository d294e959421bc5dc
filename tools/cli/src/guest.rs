//! The machine that `call` and `exec` run, set up as their options say.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use clap::Args;
use shakedown_diff::Error;
use shakedown_hooks::{Kind, Request, Startup};
use shakedown_machine::{DEFAULT_LIMIT, FaultKind, Machine, Program};
use shakedown_program::{IMPORT_BASE, IMPORT_DATA_BASE};

use crate::failure::{Failure, Result};
use crate::flags::{Dump, Floats, Parts, parse};
use crate::{interrupt, output};

/// The most output that is held for a JSON object.
const MAX_CAPTURED: usize = 64 << 20;

#[derive(Args)]
#[command(next_help_heading = "The machine")]
pub(crate) struct Guest {
    #[command(flatten)]
    parts: Parts,
    #[command(flatten)]
    dump: Dump,
    /// Do not first run the constructors of the overlay or shared object
    #[arg(long)]
    no_constructors: bool,
    #[arg(long, value_name = "WHERE=KIND", help = HOOK_HELP, long_help = hook_help())]
    hook: Vec<Request>,
    #[arg(long, value_name = "N", value_parser = parse::number::<u64>,
          help = format!("Stop with a fault after this many instructions [default: {DEFAULT_LIMIT}]"))]
    pub limit: Option<u64>,
    #[command(flatten)]
    floats: Floats,
}

const HOOK_HINT: &str =
    "--hook WHERE=return:0 skips a function, and --hook WHERE=write shows what it prints";
const LIBRARY_HINT: &str = "--library FILE serves imports from a shared object";

const HOOK_HELP: &str = "Replace a function, by name or address, with return:N, nop, rand, \
                         write or another C function (repeatable)";

fn hook_help() -> String {
    let kinds: Vec<_> = Kind::names().collect();
    format!("{HOOK_HELP}\n\n[kinds: return:N, {}]", kinds.join(", "))
}

impl Guest {
    pub fn load(&self, elf: &Path) -> Result<Program> {
        Ok(self.parts.files(&self.dump).open(elf)?)
    }

    /// A machine with its imports served, its hooks in place and its constructors run.
    pub fn start(&self, program: &Program, printed: &Printed) -> Result<Machine> {
        let mut machine = Machine::new(program, self.floats.float.unwrap_or_default())?;
        interrupt::catch()?.watch(&mut machine);

        program
            .require_libraries()
            .map_err(|error| Failure::from(error).hint(LIBRARY_HINT))?;
        for request in &self.hook {
            address(program, &request.place)?;
        }
        let sink = printed.clone();
        let startup = Startup {
            hooks: self.hook.clone(),
            skip_constructors: self.no_constructors,
            output: Some(Arc::new(move |_, bytes| sink.add(bytes))),
        };
        // A low limit is meant for the call, so it does not bind the constructors.
        machine.set_limit(self.limit.unwrap_or(0).max(DEFAULT_LIMIT));
        startup.bring_up(&mut machine).map_err(|error| {
            stopped(error, program, printed)
                .hint("this is in a constructor, which --no-constructors skips")
        })?;
        machine.set_limit(self.limit.unwrap_or(DEFAULT_LIMIT));
        Ok(machine)
    }
}

/// Resolves a name, a number or `name+offset`.
pub(crate) fn address(program: &Program, text: &str) -> Result<u32> {
    use shakedown_program::Error::{OverlayNotLoaded, UnknownSymbol};
    program.address(text).map_err(|error| match &error {
        OverlayNotLoaded { overlays, .. } => {
            let hint = match overlays.iter().all(|name| program.has_overlay(name)) {
                true => format!("add --overlay {}", overlays.join(" or ")),
                false => format!("add --overlay {}=FILE", overlays.join(" or ")),
            };
            Failure::from(error).hint(hint)
        }
        UnknownSymbol { .. } if is_bare_hex(text) => {
            Failure::from(error).hint(format!("write an address as 0x{text}"))
        }
        _ => error.into(),
    })
}

/// Whether this is an address as disassemblers show it, which no C name can be.
fn is_bare_hex(text: &str) -> bool {
    text.starts_with(|it: char| it.is_ascii_digit()) && u32::from_str_radix(text, 16).is_ok()
}

/// Why the guest stopped, with the option that helps.
pub(crate) fn stopped(
    error: shakedown_machine::Error,
    program: &Program,
    printed: &Printed,
) -> Failure {
    use shakedown_machine::Error::Hook;
    let kind = error.fault_kind();
    let absent = match &error {
        shakedown_machine::Error::Fault(fault) => program.overlays_at(fault.pc).join(" or "),
        _ => String::new(),
    };
    let failure = match Error::from(error) {
        Error::Machine(Hook(cause)) => match cause.downcast::<io::Error>() {
            Ok(error) => return output::failure(*error),
            // A hook ended the guest, as `abort` does.
            Err(cause) => Error::Fault(cause.to_string()).into(),
        },
        other => Failure::from(other),
    };
    let failure = failure.after(printed.text());
    match kind {
        Some(FaultKind::StepLimit { .. }) => failure.hint("unless it never ends, raise --limit"),
        Some(FaultKind::UnservedImport) => failure.hint(format!("{LIBRARY_HINT}; {HOOK_HINT}")),
        Some(kind) if kind.wants_hook() => failure.hint(HOOK_HINT),
        Some(FaultKind::Unmapped { address, .. })
            if (IMPORT_DATA_BASE..IMPORT_BASE).contains(&address) =>
        {
            failure.hint(LIBRARY_HINT)
        }
        Some(FaultKind::NoCode | FaultKind::Break) if !absent.is_empty() => {
            failure.hint(format!("add --overlay {absent}"))
        }
        Some(FaultKind::NoCode) if program.overlay().is_none() => overlay_hint(program)
            .into_iter()
            .fold(failure, Failure::hint),
        _ => failure,
    }
}

fn overlay_hint(program: &Program) -> Option<String> {
    let symbols = program.search("").into_iter();
    let mut names: BTreeSet<_> = symbols.filter_map(|it| it.overlay.as_deref()).collect();
    names.retain(|name| program.has_overlay(name));
    let names = Vec::from_iter(names).join(" or ");
    (!names.is_empty()).then(|| format!("if this code uses an overlay, add --overlay {names}"))
}

/// Where the guest's output goes: to standard output, or into memory for a JSON object.
#[derive(Clone)]
pub(crate) struct Printed(Option<Arc<Mutex<Vec<u8>>>>);

impl Printed {
    pub fn new(capture: bool) -> Self {
        Self(capture.then(Arc::default))
    }

    fn add(&self, bytes: &[u8]) -> io::Result<()> {
        let Some(captured) = &self.0 else {
            let mut out = io::stdout().lock();
            return out.write_all(bytes).and_then(|()| out.flush());
        };
        let mut captured = captured.lock().unwrap_or_else(PoisonError::into_inner);
        if captured.len() + bytes.len() > MAX_CAPTURED {
            let limit = MAX_CAPTURED >> 20;
            let cause = format!("the guest wrote more than the {limit} MiB that --json holds");
            return Err(io::Error::other(cause));
        }
        captured.write_all(bytes)
    }

    /// What was captured.
    pub fn text(&self) -> Option<String> {
        let captured = self.0.as_ref()?.lock();
        Some(String::from_utf8_lossy(&captured.unwrap_or_else(PoisonError::into_inner)).into())
    }
}
