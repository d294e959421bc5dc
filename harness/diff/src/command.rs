//! The shell commands that a report gives for seeing a failure again.

use std::path::Path;

use shakedown_machine::Model;

use crate::{Options, Source, Suite};

/// The command that replays `source` with the settings of the run that found it.
pub(crate) fn replay(
    suite: &impl Suite,
    options: &Options,
    model: Model,
    source: &Source,
) -> String {
    let defaults = Options::default();
    let text = |path: &Path| path.display().to_string();
    // Each setting has an option, and a variable for tests.
    let mut settings = Vec::new();
    if matches!(source, Source::Seed(_)) && options.frames != defaults.frames {
        settings.push(("--frames", "SHAKEDOWN_FRAMES", options.frames.to_string()));
    }
    // A file may name another model than the one that was asked for.
    let asked_of_file = matches!(source, Source::File(_)) && options.float.is_some();
    if model != Model::default() || asked_of_file {
        settings.push(("--float", "SHAKEDOWN_FLOAT", model.to_string()));
    }
    settings.extend(
        options
            .elf
            .iter()
            .map(|elf| ("--elf", suite.elf_variable(), text(elf))),
    );
    settings.extend(
        options
            .port_cmd
            .iter()
            .map(|port| ("--port-cmd", "SHAKEDOWN_PORT_CMD", port.clone())),
    );
    let symbols = options.symbols.iter().map(|path| text(path));

    let source = match source {
        // A bare name such as `12` or `-x` would be read as something else.
        Source::File(path) if path.parent() == Some(Path::new("")) => format!("./{source}"),
        _ => source.to_string(),
    };
    let Some(test) = &options.test_command else {
        settings.extend(symbols.map(|path| ("--symbols", "", path)));
        let flags = settings
            .iter()
            .map(|(flag, _, value)| format!(" {flag} {}", quote(value)));
        let (source, suite) = (quote(&source), quote(suite.name()));
        return format!(
            "shakedown replay {source} --suite {suite}{}",
            flags.collect::<String>()
        );
    };
    if !options.symbols.is_empty() {
        settings.push((
            "",
            "SHAKEDOWN_SYMBOLS",
            symbols.collect::<Vec<_>>().join(":"),
        ));
    }
    let variables = settings
        .iter()
        .map(|(_, name, value)| format!("{name}={} ", quote(value)));
    format!(
        "SHAKEDOWN_REPLAY={} {}{test}",
        quote(&source),
        variables.collect::<String>()
    )
}

/// The command that checks the port against a recording again.
pub(crate) fn check(options: &Options, recording: &Path) -> String {
    let port = options.port_cmd.as_deref().map(quote);
    let file = quote(&recording.display().to_string());
    match (&options.test_command, port) {
        (Some(test), Some(port)) => format!("SHAKEDOWN_PORT_CMD={port} {test}"),
        (Some(test), None) => test.clone(),
        (None, Some(port)) => format!("shakedown check {file} --port-cmd {port}"),
        (None, None) => format!("shakedown check {file}"),
    }
}

/// The command that runs the calling `#[test]` alone, from any folder.
pub(crate) fn cargo_test() -> String {
    let mut command = String::from("cargo test");
    if let Ok(manifest) = std::env::var("CARGO_MANIFEST_PATH") {
        command += &format!(" --manifest-path {}", quote(&manifest));
    }
    // The test runner names each thread after its test.
    match std::thread::current().name().filter(|&name| name != "main") {
        Some(test) => format!("{command} -- --exact {} --nocapture", quote(test)),
        None => format!("{command} -- --nocapture"),
    }
}

fn quote(word: &str) -> String {
    shlex::Quoter::new()
        .allow_nul(true)
        .quote(word)
        .unwrap_or_default()
        .into_owned()
}
