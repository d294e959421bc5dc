//! How `shakedown compare` grows with a project, and what its cache saves.

use std::fs;

use anyhow::Result;

use crate::measure::{Cli, best, source};
use crate::table::{self, Figure::Kilobytes, Figure::Seconds, Target};

/// Makes a project of `count` copies of the tests' object, of which every fourth was rebuilt
/// without optimisation. Gives the command that compares it, and fills the cache.
fn project(cli: &Cli, count: usize) -> Result<String> {
    let name = format!("units-{count}");
    let folder = cli.folder.path().join(&name);
    fs::create_dir(&folder)?;
    let mut units = vec![];
    for unit in 0..count {
        let rebuilt = if unit % 4 == 0 { "plain" } else { "original" };
        for (build, role) in [("original", "target"), (rebuilt, "base")] {
            let object = source(&format!("harness/compare/tests/guest/{build}.o"));
            fs::copy(object, folder.join(format!("{role}{unit}.o")))?;
        }
        units.push(format!(
            r#"{{"name": "{unit}", "target_path": "target{unit}.o", "base_path": "base{unit}.o"}}"#
        ));
    }
    let units = units.join(",");
    fs::write(
        folder.join("objdiff.json"),
        format!(r#"{{"units": [{units}]}}"#),
    )?;
    // Some of the functions are meant to be inconclusive, and a baseline lets them pass.
    let line = format!("compare {name}/objdiff.json");
    cli.time(&format!("{line} --save-baseline {name}/known.json"), 0)?;
    Ok(format!("{line} --baseline {name}/known.json"))
}

pub fn print(cli: &Cli) -> Result<()> {
    table::ratios("Comparing builds", "Work, and its baseline", "Baseline");
    let (cached, small) = (project(cli, 40)?, project(cli, 4)?);
    let [large, small] = [&cached, &small].map(|line| format!("{line} --no-cache"));
    let [large_time, small_time, cached_time] = best(
        2,
        [
            &mut || cli.time(&large, 0),
            &mut || cli.time(&small, 0),
            &mut || cli.time(&cached, 0),
        ],
    )?;
    table::ratio(
        "40 units, against 4: time",
        Seconds(large_time),
        Seconds(small_time),
        Target::AtMost(11.0),
    );
    table::ratio(
        "40 units, against 4: peak memory",
        Kilobytes(cli.peak(&large)?),
        Kilobytes(cli.peak(&small)?),
        Target::AtMost(1.5),
    );
    table::ratio(
        "40 units from the cache, against without",
        Seconds(cached_time),
        Seconds(large_time),
        Target::AtMost(0.05),
    );
    Ok(())
}
