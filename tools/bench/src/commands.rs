//! How long a user waits for each command.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use shakedown_diff::{Diff, Harness, Options};
use shakedown_float::Truncate;
use shakedown_suites::NAMES;
use shakedown_suites::camera::{CameraPort, CameraSuite};

use crate::measure::{Cli, best, output, seconds, source};
use crate::table::{self, Figure::Seconds};

/// What is timed, and its command line. `{}` is the suite.
const COMMANDS: [(&str, &str); 8] = [
    ("`run`", "run {}"),
    ("`run --runs 200`", "run {} --runs 200"),
    ("`replay`", "replay 7 --suite {}"),
    ("`replay --trace`", "replay 7 --suite {} --trace"),
    ("`record`", "record {} {}.rec"),
    ("`check`", "check {}.rec"),
    ("`run --html`", "run {} --html {}.html"),
    (
        "`run --port-cmd`",
        "run {} --port-cmd '$SHAKEDOWN probe {}'",
    ),
];

pub fn print(cli: &Cli) -> Result<()> {
    table::header(
        "Commands, from start to exit",
        &[&["Command"], NAMES].concat(),
    );
    for (work, line) in COMMANDS {
        let time = |suite: &&str| {
            let [time] = best(3, [&mut || cli.time(&line.replace("{}", suite), 0)])?;
            Ok(Seconds(time).to_string())
        };
        let times: Vec<_> = NAMES.iter().map(time).collect::<Result<_>>()?;
        println!("| {work} | {} |", times.join(" | "));
    }
    print_shrinking(cli)
}

/// The camera port with the wrong float model, which differs in the last bit now and then.
fn print_shrinking(cli: &Cli) -> Result<()> {
    let wrong = Diff::new(CameraSuite, |_| CameraPort::<Truncate>::default());
    let options = Options {
        save_in: cli.folder.path().into(),
        ..Options::default()
    };
    let run = || {
        let shrunk = wrong
            .run(&options)?
            .divergence
            .and_then(|divergence| divergence.site.shrunk);
        shrunk.context("nothing was shrunk")
    };
    let line = "run --save-in . --port-cmd '$SHAKEDOWN probe --float truncate'";
    let [inside, outside] = best(3, [&mut || seconds(run), &mut || cli.time(line, 1)])?;
    table::header(
        "Finding, shrinking and explaining a difference",
        &["Port", "Time"],
    );
    println!("| In the process | {} |", Seconds(inside));
    println!("| Behind `--port-cmd` | {} |", Seconds(outside));
    Ok(())
}

pub fn print_python(python: &Path) -> Result<()> {
    print!(
        "\n### Python\n\n{}",
        output(Command::new(python).arg(source("tools/python/bench.py")), 0)?
    );
    Ok(())
}
