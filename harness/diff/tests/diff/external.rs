//! Ports in another process.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use shakedown_diff::prelude::*;
use shakedown_diff::{Report, Side};

use crate::support::*;

/// A port of the filling suite that reads and answers a line at a time.
pub fn port(limit: i32) -> String {
    format!(
        r#"n=0; while read a; do n=$((n + a > {limit} ? {limit} : n + a)); echo "{{\"level\": $n}}"; done"#
    )
}

/// The port in this process is wrong, so only the command can be equal.
fn run(command: &str, options: Options) -> Report {
    let options = Options {
        port_cmd: Some(command.into()),
        ..options
    };
    filling_to(0).run(&options).unwrap()
}

fn patient(runs: u64, frames: usize) -> Options {
    Options {
        port_timeout: Duration::from_secs(120),
        ..sized(runs, frames)
    }
}

#[track_caller]
fn fault(command: &str, options: Options) -> String {
    let report = run(command, options);
    assert_eq!(report.status.exit_status(), 3, "{report}");
    let fault = report.fault.unwrap();
    assert_eq!(fault.side, Side::Port);
    fault.message
}

#[test]
fn a_port_may_answer_by_line_or_at_the_end_and_may_be_noisy() {
    let right = port(200);
    for command in [
        right.clone(),
        format!("all=$(cat); echo \"$all\" | {{ {right}; }}"),
        format!("head -c 300000 /dev/zero >&2; {right}"),
        format!(r"{{ {right}; }} | sed 's/$/\r\n/'"),
        format!("printf %s \"$({right})\""),
    ] {
        let report = run(&command, patient(3, 20));
        assert_eq!(
            (report.status, report.values),
            (Status::Equal, 60),
            "{report}"
        );
    }
}

#[test]
fn a_scenario_may_be_longer_than_a_pipe_holds() {
    assert_eq!(run(&port(200), patient(1, 30_000)).status, Status::Equal);
}

#[test]
fn a_wrong_port_diverges_and_is_shrunk() {
    let scratch = Scratch::new();
    let report = run(
        &port(30),
        Options {
            frames: 20,
            port_timeout: Duration::from_secs(120),
            ..scratch.options()
        },
    );
    let shrunk = report.divergence.unwrap().site.shrunk.unwrap();
    assert_eq!(shrunk.outcome, "level: original 31, port 30");
}

#[test]
fn a_port_that_dies_is_a_fault_with_the_request_and_its_last_words() {
    let command = format!(
        "{{ {}; }} | head -n 2; seq 5000 >&2; echo gave up >&2; exit 7",
        port(200)
    );
    let message = fault(&command, patient(1, 5));
    let third = Scenario::draw(&filling(), 0, 5).events()[2];
    assert_says(&message, "exit status: 7");
    assert_says(&message, &format!("request 3: {third}"));
    assert!(
        message.ends_with("5000\n  gave up") && message.len() < 4000,
        "{message}"
    );
}

#[test]
fn no_wrong_answer_or_ending_is_equal() {
    let right = port(200);
    let edited = |script: &str| format!("{{ {right}; }} | sed '{script}'");
    for (command, expected) in [
        ("true".into(), "without an answer"),
        ("./no-such-port".into(), "not found"),
        ("kill -s SEGV $$".into(), "SIGSEGV"),
        ("echo hello".into(), "reply: hello"),
        (r"printf '\377\n'".into(), "not JSON"),
        ("cat".into(), "expected a JSON object"),
        (edited("$d"), "request 5"),
        (edited("$p"), "a reply too many"),
        (edited("3s/.*/{}/"), "`level` is missing"),
        (edited(r#"s/}/, "spare": 1}/"#), "`spare` is not something"),
        (edited("s/}/.0}/"), "`level` should be an integer"),
        (edited("s/: .*/: null}/"), "`level` should be an integer"),
        (
            edited(r"s/: \(.*\)}/: [\1]}/"),
            "`level` should be an integer",
        ),
        (format!("{right}; exit 1"), "answered, and then failed"),
        ("head -c 70000000 /dev/zero".into(), "over 64 MB"),
    ] {
        assert_says(fault(&command, patient(2, 5)), expected);
    }
}

#[test]
fn a_port_that_hangs_is_a_fault() {
    let hasty = || Options {
        port_timeout: Duration::from_millis(200),
        ..sized(1, 5)
    };
    assert_says(
        fault("sleep 600", hasty()),
        "did not answer within 200ms\nrequest 1",
    );
    assert_says(fault("yes ''", hasty()), "did not answer");
    assert_says(fault("exec >&-; sleep 600", hasty()), "within 200ms");
    assert_says(
        fault(&format!("{}; sleep 600", port(200)), hasty()),
        "within 200ms",
    );
}

pub fn wait_until(what: &str, done: impl Fn() -> bool) {
    let start = Instant::now();
    while !done() {
        assert!(
            start.elapsed().as_secs() < 60,
            "waited in vain until {what}"
        );
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Shell code that starts a process in the background, and writes its id to `file`.
pub fn start_sleeper(file: &Path) -> String {
    format!(
        "sleep 600 & echo $! > '{0}.new'; mv '{0}.new' '{0}'",
        file.display()
    )
}

pub fn assert_sleeper_ends(file: &Path) {
    let id = std::fs::read_to_string(file).unwrap();
    wait_until("the process ends", || {
        let state = Command::new("ps")
            .args(["-o", "stat=", "-p", id.trim()])
            .output()
            .unwrap()
            .stdout;
        // Whoever inherits it may be slow to reap it.
        matches!(state.trim_ascii().first(), None | Some(b'Z'))
    });
}

#[test]
fn no_process_is_left_behind() {
    for (rest, status) in [
        (port(200), Status::Equal),
        (port(0), Status::Diverged),
        ("echo no; wait".into(), Status::Fault),
    ] {
        let scratch = Scratch::new();
        let file = scratch.path("id");
        let report = run(&format!("{}; {rest}", start_sleeper(&file)), patient(1, 3));
        assert_eq!(report.status, status);
        assert_sleeper_ends(&file);
    }
}

#[test]
fn cancelling_ends_a_port_that_hangs() {
    let (scratch, options) = (Scratch::new(), patient(1, 3));
    let (file, cancel) = (scratch.path("id"), options.cancel.clone());
    let report = std::thread::scope(|scope| {
        scope.spawn(|| {
            wait_until("the port starts", || file.exists());
            cancel.raise();
        });
        run(&format!("{}; wait", start_sleeper(&file)), options)
    });
    assert_eq!(report.status, Status::Interrupted);
    assert_sleeper_ends(&file);
}
