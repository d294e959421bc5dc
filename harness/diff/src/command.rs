//! The shell commands that a report gives for seeing a failure again.

use std::env;
use std::path::Path;

use shakedown_machine::Model;

use crate::{Options, Source, Suite};

/// A setting as an option of the command line, and as a variable for tests.
struct Setting<'a> {
    option: &'a str,
    variable: &'a str,
    value: String,
}

/// The command that replays `source` with the settings of the run that found it, and shows
/// only `frame` if one is given.
pub(crate) fn replay(
    suite: &impl Suite,
    options: &Options,
    model: Model,
    source: &Source,
    frame: Option<usize>,
) -> String {
    let mut settings = Vec::new();
    let mut set = |option, variable, value| {
        settings.push(Setting {
            option,
            variable,
            value,
        })
    };
    // A test may have defaults of its own, which the environment overrode.
    let in_test = options.test_command.is_some();
    let odd_frames = options.frames != Options::default().frames
        || in_test && env::var_os("SHAKEDOWN_FRAMES").is_some();
    if odd_frames && matches!(source, Source::Seed(_)) {
        set("--frames", "SHAKEDOWN_FRAMES", options.frames.to_string());
    }
    if let Some(frame) = frame {
        set("--frame", "SHAKEDOWN_FRAME", frame.to_string());
    }
    // So may a file have a model of its own.
    let overrode = options.float.is_some() && (in_test || matches!(source, Source::File(_)));
    if model != Model::default() || overrode {
        set("--float", "SHAKEDOWN_FLOAT", model.to_string());
    }
    if let Some(elf) = &options.elf {
        set("--elf", suite.elf_variable(), argument(elf));
    }
    let mut symbols: Vec<_> = options.symbols.iter().map(|path| argument(path)).collect();
    if in_test && !symbols.is_empty() {
        symbols = vec![symbols.join(":")];
    }
    for path in symbols {
        set("--symbols", "SHAKEDOWN_SYMBOLS", path);
    }
    let source = quote(&match source {
        Source::Seed(seed) => seed.to_string(),
        Source::File(path) => argument(path),
    });
    let command = format!("replay {source} --suite {}", quote(suite.name()));
    let command = with_settings(&command, settings, options);
    match in_test {
        true => format!("SHAKEDOWN_REPLAY={source} {command}"),
        false => command,
    }
}

/// The command that checks the port against a recording again.
pub(crate) fn check(options: &Options, recording: &Path) -> String {
    let command = format!("check {}", quote(&argument(recording)));
    with_settings(&command, Vec::new(), options)
}

/// `shakedown command`, or else the calling test, with `settings` and those of the port.
fn with_settings(command: &str, mut settings: Vec<Setting>, options: &Options) -> String {
    let mut set = |option, variable, value| {
        settings.push(Setting {
            option,
            variable,
            value,
        })
    };
    if let Some(port) = &options.port_cmd {
        set("--port-cmd", "SHAKEDOWN_PORT_CMD", port.clone());
        if options.port_timeout != Options::default().port_timeout {
            let seconds = options.port_timeout.as_secs_f64().to_string();
            set("--port-timeout", "SHAKEDOWN_PORT_TIMEOUT", seconds);
        }
    }
    let settings = settings.iter();
    match &options.test_command {
        Some(test) => {
            let variables = settings.map(|set| format!("{}={} ", set.variable, quote(&set.value)));
            variables.collect::<String>() + test
        }
        None => {
            let flags = settings.map(|set| format!(" {} {}", set.option, quote(&set.value)));
            format!("shakedown {command}{}", flags.collect::<String>())
        }
    }
}

/// `path` so that it is taken for neither a seed nor an option.
fn argument(path: &Path) -> String {
    let text = path.display().to_string();
    if text.starts_with('-') || matches!(Source::from(text.as_str()), Source::Seed(_)) {
        format!("./{text}")
    } else {
        text
    }
}

/// The command that runs the calling `#[test]` alone, from any folder.
pub(crate) fn cargo_test() -> String {
    let mut command = String::from("cargo test");
    // Overflow panics in one profile and wraps in the other.
    if !cfg!(debug_assertions) {
        command += " --release";
    }
    if let Ok(manifest) = env::var("CARGO_MANIFEST_PATH") {
        command += &format!(" --manifest-path {}", quote(&manifest));
    }
    command += " -- --nocapture";
    if env::args_os().any(|word| word == "--ignored" || word == "--include-ignored") {
        command += " --include-ignored";
    }
    // The test runner names each thread after its test.
    match std::thread::current().name().filter(|&name| name != "main") {
        Some(test) => format!("{command} --exact {}", quote(test)),
        None => command,
    }
}

fn quote(word: &str) -> String {
    shlex::Quoter::new()
        .allow_nul(true)
        .quote(word)
        .unwrap_or_default()
        .into_owned()
}
