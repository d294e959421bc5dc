//! Clocks, and the programs that are timed.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use nix::sys::resource::{UsageWho, getrusage};
use nix::time::ClockId;

/// Gives a time in seconds.
pub type Trial<'a> = &'a mut dyn FnMut() -> Result<f64>;

pub fn seconds<T>(work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let start = Instant::now();
    std::hint::black_box(work()?);
    Ok(start.elapsed().as_secs_f64())
}

/// By this thread's clock, which stands still while other programs have the core.
pub fn processor_seconds(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = ClockId::CLOCK_THREAD_CPUTIME_ID.now()?;
    work()?;
    Ok(Duration::from(ClockId::CLOCK_THREAD_CPUTIME_ID.now()? - start).as_secs_f64())
}

/// The least time of each trial. They take turns, so that a busy spell slows them all alike.
pub fn best<const N: usize>(rounds: usize, mut trials: [Trial; N]) -> Result<[f64; N]> {
    let mut least = [f64::INFINITY; N];
    for _ in 0..rounds {
        for (least, trial) in least.iter_mut().zip(&mut trials) {
            *least = least.min(trial()?);
        }
    }
    Ok(least)
}

/// A file of the checkout.
pub fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(path)
}

/// Runs `command`, which must end with `status`, and gives its standard output.
pub fn output(command: &mut Command, status: i32) -> Result<String> {
    let output = command
        .stdin(Stdio::null())
        .output()
        .with_context(|| format!("{command:?}"))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.code() == Some(status),
        "{command:?}: {}\n{errors}",
        output.status
    );
    Ok(String::from_utf8(output.stdout)?)
}

/// The `shakedown` command, and a folder for what it writes.
pub struct Cli {
    pub path: PathBuf,
    pub folder: tempfile::TempDir,
}

impl Cli {
    pub fn beside_this_program() -> Result<Self> {
        Self::at(&std::env::current_exe()?.with_file_name("shakedown"))
    }

    pub fn at(path: &Path) -> Result<Self> {
        Ok(Self {
            path: std::path::absolute(path)?,
            folder: tempfile::tempdir()?,
        })
    }

    /// The time of a command line, which must end with `status`.
    pub fn time(&self, line: &str, status: i32) -> Result<f64> {
        let mut command = self.command(&self.path, line)?;
        seconds(|| output(&mut command, status))
    }

    /// The time of a command line that may use only the first `cores` cores.
    pub fn time_on(&self, cores: usize, line: &str) -> Result<f64> {
        let pinned = format!("--cpu-list 0-{}", cores - 1);
        let mut command = self.command("taskset", &pinned)?;
        command.arg(&self.path).args(line.split(' '));
        seconds(|| output(&mut command, 0))
    }

    /// The peak memory of a command line, in KB. A process knows only the largest of all its
    /// children, so a new one is made to ask.
    pub fn peak(&self, line: &str) -> Result<f64> {
        let mut command = self.command(std::env::current_exe()?, &format!("--peak-of {line}"))?;
        Ok(output(&mut command, 0)?.trim().parse()?)
    }

    pub fn print_peak(&self, arguments: &[String]) -> Result<()> {
        output(Command::new(&self.path).args(arguments), 0)?;
        println!("{}", getrusage(UsageWho::RUSAGE_CHILDREN)?.max_rss());
        Ok(())
    }

    fn command(&self, program: impl AsRef<OsStr>, line: &str) -> Result<Command> {
        let mut command = Command::new(program);
        command.args(shlex::split(line).context("unbalanced quotes")?);
        command
            .current_dir(&self.folder)
            .env("SHAKEDOWN", &self.path);
        Ok(command)
    }
}
