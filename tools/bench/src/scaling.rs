//! How time and memory grow with the job.

use std::fs;

use anyhow::Result;
use shakedown_fixtures::{CAMERA_OVERLAY, KERNELS};
use shakedown_machine::{Machine, Model, Program, args};

use crate::large_program;
use crate::measure::{Cli, best, seconds};
use crate::table::{self, Figure::Kilobytes, Figure::Seconds, Target};

pub fn print(cli: &Cli) -> Result<()> {
    table::ratios("Growth", "Work, and its baseline", "Baseline");
    let compare =
        |work: &str, [large, usual]: [&str; 2], [time, memory]: [Target; 2]| -> Result<()> {
            let times = best(3, [&mut || cli.time(large, 0), &mut || cli.time(usual, 0)])?;
            table::ratio(
                &format!("{work}: time"),
                Seconds(times[0]),
                Seconds(times[1]),
                time,
            );
            let peaks = best(1, [&mut || cli.peak(large), &mut || cli.peak(usual)])?;
            table::ratio(
                &format!("{work}: peak memory"),
                Kilobytes(peaks[0]),
                Kilobytes(peaks[1]),
                memory,
            );
            Ok(())
        };
    let (tenfold, flat) = (Target::AtMost(11.0), Target::AtMost(1.1));
    compare(
        "120 runs, against 12",
        ["run --runs 120", "run"],
        [tenfold, flat],
    )?;
    compare(
        "2,000 runs, against 200",
        ["run --runs 2000", "run --runs 200"],
        [tenfold, flat],
    )?;
    compare(
        "4,000 frames, against 400",
        ["run --frames 4000", "run"],
        [tenfold, Target::None],
    )?;

    let folder = cli.folder.path();
    fs::create_dir(folder.join("DATA"))?;
    fs::write(folder.join("DATA/GCMN.PRG"), CAMERA_OVERLAY)?;
    fs::write(
        folder.join("large.elf"),
        large_program::build(35_000, 20 << 20)?,
    )?;
    fs::write(folder.join("small.elf"), large_program::build(0, 0)?)?;
    let work = "35,000 symbols in 20 MB, against the stand-in";
    compare(
        work,
        ["run --elf large.elf", "run --elf small.elf"],
        [Target::None; 2],
    )?;

    let (mut many, mut one) = (hooked(1000)?, hooked(1)?);
    let call =
        |machine: &mut Machine| seconds(|| Ok(machine.call("integer_kernel", args![50_000])?));
    let [many, one] = best(15, [&mut || call(&mut many), &mut || call(&mut one)])?;
    table::ratio(
        "50,000 hooked calls with 1,000 hooks set, against 1",
        Seconds(many),
        Seconds(one),
        flat,
    );
    Ok(())
}

/// A machine with `count` hooks, one of which `integer_kernel` calls in each iteration.
fn hooked(count: u32) -> Result<Machine> {
    let mut machine = Machine::new(&Program::from_bytes("kernels", KERNELS)?, Model::Console)?;
    machine.hook("tick", |_| Ok(()))?;
    for number in 1..count {
        machine.hook(0x20_0000 + 64 * number, |_| Ok(()))?;
    }
    Ok(machine)
}
