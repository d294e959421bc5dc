//! The camera suite's speed, against a Python script, the guest alone, and itself on one core.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use shakedown_diff::prelude::*;
use shakedown_suites::camera::{CameraSuite, Guest};

use crate::measure::{Cli, best, output, seconds, source};
use crate::table::{self, Figure::PerSecond, Figure::Seconds, Target};

const RUNS: u64 = 500;
const FRAMES: usize = 400;

pub fn print(cli: &Cli, other: Option<&Cli>, python: &Path) -> Result<()> {
    let scenarios: Vec<_> = (0..RUNS)
        .map(|seed| Scenario::draw(&CameraSuite, seed, FRAMES))
        .collect();
    let mut machine = Machine::new(
        &CameraSuite.prepare(CameraSuite.program()?)?,
        Model::Console,
    )?;
    let guest = Guest::new(&mut machine)?;
    machine.checkpoint();
    let mut guest_alone = || {
        for scenario in &scenarios {
            machine.reset();
            scenario
                .events()
                .iter()
                .try_for_each(|event| guest.call(&mut machine, event))?;
        }
        Ok(())
    };

    let frames = RUNS as f64 * FRAMES as f64;
    let run = |cli: &Cli, jobs| {
        Ok(cli.time(&format!("run camera --runs {RUNS} --jobs {jobs}"), 0)? / frames)
    };
    let [one, two, alone, script] = best(
        3,
        [
            &mut || run(cli, 1),
            &mut || run(cli, 2),
            &mut || Ok(seconds(&mut guest_alone)? / frames),
            &mut || script_frame_time(python),
        ],
    )?;

    let rate = |time: f64| PerSecond(time.recip());
    table::ratios(
        "Frames of the camera suite",
        "Work, and its baseline",
        "Baseline",
    );
    table::ratio(
        "`run camera --jobs 1`, against `tools/test_camera_shake.py`",
        rate(one),
        rate(script),
        Target::AtLeast(10.0),
    );
    table::ratio(
        "The same, against the guest's calls alone",
        Seconds(one),
        Seconds(alone),
        Target::AtMost(1.5),
    );
    table::ratio(
        "Two jobs, against one",
        rate(two),
        rate(one),
        Target::AtLeast(1.8),
    );
    if let Some(other) = other {
        let [ours, theirs] = best(3, [&mut || run(cli, 1), &mut || run(other, 1)])?;
        let work = "One job, against the other build";
        table::ratio(work, rate(ours), rate(theirs), Target::AtLeast(1.4));
    }
    for (name, line) in [
        ("record", format!("record camera cores.rec --runs {RUNS}")),
        ("check", "check cores.rec".to_owned()),
    ] {
        let on = |cores| Ok(cli.time_on(cores, &line)? / frames);
        let [two, one] = best(3, [&mut || on(2), &mut || on(1)])?;
        let work = format!("`{name}` on two cores, against one");
        table::ratio(&work, rate(two), rate(one), Target::AtLeast(1.7));
    }
    Ok(())
}

/// By the script's own clock, which leaves out Python's start.
fn script_frame_time(python: &Path) -> Result<f64> {
    let mut command = Command::new(python);
    let rate = output(
        command
            .arg(source("tools/python/bench.py"))
            .arg("--script-rate"),
        0,
    )?;
    Ok(rate.trim().parse::<f64>()?.recip())
}
