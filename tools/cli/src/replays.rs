//! The commands that a report gives for seeing a failure again.

use std::path::Path;

use shakedown_diff::words::quoted;
use shakedown_diff::{Options, Report, Source};
use shakedown_machine::Model;

/// Gives a failure the `shakedown` commands that show it again, with the `options` of its report.
/// `own` is the name by which a suite of the user's own was found.
pub fn name_replays(report: &mut Report, own: Option<&str>, options: &Options) {
    let (suite, model, recording) = (report.suite.clone(), report.float, report.recording.clone());
    name_waiver(report);
    report.name_replays(|source, frame| {
        let (command, mut flags) = match &recording {
            Some(path) => (
                format!("check {}", quoted(&argument(path))),
                Vec::from_iter(own.map(|name| ("suite", name.into()))),
            ),
            None => (
                format!(
                    "replay {} --suite {}",
                    quoted(&source.argument()),
                    quoted(own.unwrap_or(&suite))
                ),
                scenario_flags(options, model, source, frame),
            ),
        };
        if let Some(port) = &options.port_cmd {
            flags.push(("port-cmd", port.clone()));
            if options.port_timeout != Options::default().port_timeout {
                flags.push((
                    "port-timeout",
                    options.port_timeout.as_secs_f64().to_string(),
                ));
            }
        }
        let flags = flags
            .iter()
            .map(|(name, value)| format!(" --{name} {}", quoted(value)));
        format!("shakedown {command}{}", flags.collect::<String>())
    });
}

/// Gives an inconclusive report the options that waive its reasons.
pub(crate) fn name_waiver(report: &mut Report) {
    let flag = |name: &&str| format!("--ignore {}", quoted(name));
    report.name_waiver(|names| names.iter().map(flag).collect::<Vec<_>>().join(" "));
}

fn scenario_flags(
    options: &Options,
    model: Model,
    source: &Source,
    frame: Option<usize>,
) -> Vec<(&'static str, String)> {
    let (mut flags, is_seed) = (Vec::new(), matches!(source, Source::Seed(_)));
    if is_seed && options.frames != Options::default().frames {
        flags.push(("frames", options.frames.to_string()));
    }
    flags.extend(frame.map(|frame| ("frame", frame.to_string())));
    // A file may have a model of its own, which the options overrode.
    if model != Model::default() || options.float.is_some() && !is_seed {
        flags.push(("float", model.to_string()));
    }
    flags.extend(options.elf.iter().map(|path| ("elf", argument(path))));
    flags.extend(
        options
            .console
            .map(|it| ("console", it.to_string().to_lowercase())),
    );
    flags.extend(
        options
            .symbols
            .iter()
            .map(|path| ("symbols", argument(path))),
    );
    flags.extend(
        options
            .overlays
            .iter()
            .map(|name| ("overlay", name.clone())),
    );
    flags.extend(
        options
            .libraries
            .iter()
            .map(|path| ("library", argument(path))),
    );
    flags.extend(options.ram.iter().map(|path| ("ram", argument(path))));
    flags.extend(options.hooks.iter().map(|hook| ("hook", hook.to_string())));
    flags.extend(options.ignore.iter().map(|name| ("ignore", name.clone())));
    flags
}

fn argument(path: &Path) -> String {
    Source::File(path.into()).argument()
}
