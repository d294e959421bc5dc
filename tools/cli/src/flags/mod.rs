//! Groups of options that several commands share.

pub(crate) mod parse;

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::NonEmptyStringValueParser;
use clap::{Args, ValueHint};
use shakedown_diff::{Options, Trace};
use shakedown_hooks::Request;
use shakedown_machine::{Console, Model};
use shakedown_program::Files;

/// The suite of a command that names none.
pub(crate) const DEFAULT_SUITE: &str = shakedown_suites::NAMES[0];

/// A group of flags that sets some of a suite's options.
pub(crate) trait Settings {
    fn apply(&self, options: &mut Options);
}

/// The default options, changed by each group.
pub(crate) fn options(groups: &[&dyn Settings]) -> Options {
    let mut options = Options::default();
    groups.iter().for_each(|group| group.apply(&mut options));
    options
}

#[derive(Args)]
#[command(next_help_heading = "Scenarios")]
pub(crate) struct Scenarios {
    /// The seed of the first scenario; each later one has the next
    #[arg(long, value_name = "N", value_parser = parse::number::<u64>,
          default_value_t = Options::default().seed)]
    seed: u64,
    /// The number of scenarios
    #[arg(long, value_name = "N", value_parser = parse::number::<u64>,
          default_value_t = Options::default().runs)]
    runs: u64,
    /// The number of frames in each
    #[arg(long, value_name = "N", value_parser = parse::number::<usize>,
          default_value_t = Options::default().frames)]
    frames: usize,
    /// How hard to search for rare differences after those, in percent; 0 turns it off
    #[arg(long, value_name = "N", value_parser = parse::number::<u64>,
          default_value_t = Options::default().search)]
    search: u64,
}

impl Settings for Scenarios {
    fn apply(&self, options: &mut Options) {
        (options.seed, options.runs, options.frames) = (self.seed, self.runs, self.frames);
        options.search = self.search;
    }
}

#[derive(Args)]
pub(crate) struct Jobs {
    /// The number of threads, which does not change the result [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = parse::number::<usize>)]
    jobs: Option<usize>,
}

impl Settings for Jobs {
    fn apply(&self, options: &mut Options) {
        options.jobs = self.jobs;
    }
}

#[derive(Args)]
pub(crate) struct ConsoleChoice {
    /// The console that the file is for, if it does not say: ps2, ps1, n64 or mips32
    #[arg(long, value_name = "NAME")]
    pub console: Option<Console>,
}

/// The files that make a program together with its executable.
#[derive(Args)]
pub(crate) struct Parts {
    #[command(flatten)]
    choice: ConsoleChoice,
    /// A symbol file: splat, PCSX2, Ghidra or PS2Recomp CSV, or nm (repeatable)
    #[arg(long, value_name = "FILE")]
    symbols: Vec<PathBuf>,
    /// Load an overlay: a section's name, DATA/NAME.PRG beside the executable, or any file as
    /// [NAME=]FILE[@ADDRESS] (repeatable)
    #[arg(long, value_name = "NAME")]
    overlay: Vec<String>,
    /// Serve imports from this shared object, such as the game's own libc or libstdc++ (repeatable)
    #[arg(long, value_name = "FILE")]
    library: Vec<PathBuf>,
}

impl Parts {
    pub fn files(&self, dump: &Dump) -> Files {
        Files {
            console: self.choice.console,
            symbols: self.symbols.clone(),
            overlays: self.overlay.clone(),
            libraries: self.library.clone(),
            ram: dump.ram.clone(),
        }
    }
}

#[derive(Args, Default)]
pub(crate) struct Dump {
    /// Start from a PCSX2 save state, or a raw dump of RAM
    #[arg(long, value_name = "FILE")]
    ram: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct Floats {
    /// How PS2 floats are computed: as the console does, which is the default, or by truncating
    #[arg(long, value_name = "MODEL", value_parser = parse::model(), ignore_case = true)]
    pub float: Option<Model>,
}

#[derive(Args)]
#[command(next_help_heading = "The original")]
pub(crate) struct Original {
    /// Your own executable, in place of the built-in stand-in
    #[arg(long, value_name = "FILE")]
    elf: Option<PathBuf>,
    #[command(flatten)]
    parts: Parts,
    #[command(flatten)]
    dump: Dump,
    /// Replace a function, by name or address, with return:N, nop or a C function (repeatable)
    #[arg(long, value_name = "WHERE=KIND")]
    hook: Vec<Request>,
    /// Let it change this unobserved: a global, a field, a pattern, START..END or heap (repeatable)
    #[arg(long, value_name = "NAME")]
    ignore: Vec<String>,
    #[command(flatten)]
    floats: Floats,
}

impl Settings for Original {
    fn apply(&self, options: &mut Options) {
        options.elf.clone_from(&self.elf);
        Files {
            console: options.console,
            symbols: options.symbols,
            overlays: options.overlays,
            libraries: options.libraries,
            ram: options.ram,
        } = self.parts.files(&self.dump);
        options.hooks.clone_from(&self.hook);
        options.ignore.clone_from(&self.ignore);
        options.float = self.floats.float;
    }
}

#[derive(Args)]
#[command(next_help_heading = "The port")]
pub(crate) struct Port {
    /// A shell command that speaks the suite's probe protocol, in place of the built-in port
    #[arg(long, value_name = "CMD", value_hint = ValueHint::CommandString,
          value_parser = NonEmptyStringValueParser::new())]
    port_cmd: Option<String>,
    #[arg(long, value_name = "SECONDS", value_parser = parse::seconds, requires = "port_cmd",
          help = timed("How long it may take over one reply", Options::default().port_timeout))]
    port_timeout: Option<Duration>,
}

impl Settings for Port {
    fn apply(&self, options: &mut Options) {
        options.port_cmd.clone_from(&self.port_cmd);
        options.port_timeout = self.port_timeout.unwrap_or(options.port_timeout);
    }
}

#[derive(Args)]
#[command(next_help_heading = "Shrinking")]
pub(crate) struct Shrinking {
    /// Do not reduce a failing scenario
    #[arg(long)]
    no_shrink: bool,
    #[arg(long, value_name = "SECONDS", value_parser = parse::seconds, conflicts_with = "no_shrink",
          help = timed("How long reducing it may take", Options::default().shrink.unwrap_or_default()))]
    shrink_time: Option<Duration>,
    /// The folder for the reduced scenario; no file is replaced [default: the temporary folder]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    save_in: Option<PathBuf>,
}

impl Settings for Shrinking {
    fn apply(&self, options: &mut Options) {
        options.shrink = (self.shrink_time.or(options.shrink)).filter(|_| !self.no_shrink);
        if let Some(folder) = &self.save_in {
            options.save_in.clone_from(folder);
        }
    }
}

fn timed(help: &str, default: Duration) -> String {
    format!("{help} [default: {}]", default.as_secs_f64())
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct Tracing {
    /// Show the guest's calls
    #[arg(long)]
    trace: bool,
    /// Show its calls, and every instruction with its results
    #[arg(long)]
    instructions: bool,
}

impl Tracing {
    pub fn level(&self) -> Trace {
        match (self.instructions, self.trace) {
            (true, _) => Trace::Instructions,
            (_, true) => Trace::Calls,
            _ => Trace::Off,
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct Page {
    /// Also write a page with curves and coverage; only an earlier such page is replaced
    #[arg(long, value_name = "FILE", value_parser = parse::page())]
    pub html: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct Format {
    /// Print one JSON object, whatever happens
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct Style {
    /// List each function of the original that was entered, with how much of it was reached
    #[arg(long)]
    pub coverage: bool,
    /// List every instruction and branch direction of the original that was never reached
    #[arg(long)]
    pub unreached: bool,
    #[command(flatten)]
    pub format: Format,
}
