//! Standard streams that are closed, full or a terminal.

use std::io;

use crate::mips::{NOP, SAY_HI, WRITE, elf};
use crate::shell::{Printed, Shell, WRONG_PORT, assert_has};

/// A pipe whose reader has gone.
fn closed() -> io::PipeWriter {
    io::pipe().unwrap().1
}

#[test]
fn a_closed_output_leaves_the_status_alone() {
    let shell = Shell::new();
    for (arguments, status) in [
        ("--help", 0),
        ("completions bash", 0),
        ("symbols GAME.ELF", 0),
        ("call GAME.ELF sinf 1.0", 0),
        ("run --runs 1", 0),
        (&format!("replay 0 --no-shrink {WRONG_PORT}"), 1),
        (&format!("run --json --no-shrink {WRONG_PORT}"), 1),
        ("run --port-cmd false", 3),
    ] {
        let line = format!("shakedown {arguments}");
        let output = shell.command(&line).stdout(closed()).output().unwrap();
        assert_eq!(Printed::new(&line, output, status).err, "");
    }
}

#[test]
fn a_closed_error_stream_leaves_the_status_alone() {
    let shell = Shell::new();
    for (arguments, status) in [("--bad", 2), ("exec missing", 2), ("exec GAME.ELF", 0)] {
        let line = format!("shakedown {arguments}");
        let output = shell.command(&line).stderr(closed()).output().unwrap();
        Printed::new(&line, output, status);
    }
}

#[test]
fn a_program_that_nobody_reads_is_stopped_quietly() {
    let shell = Shell::new();
    // j 0x100000
    shell.write("yes.elf", elf(&[&SAY_HI, &[0x0804_0000, NOP]]));
    let printed = shell.run(&format!("exec yes.elf {WRITE} | head -2"), 141);
    assert_eq!((&*printed.out, &*printed.err), ("hi\nhi\n", ""));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /dev/full")]
fn a_report_that_was_lost_is_not_a_success() {
    let shell = Shell::new();
    let lost = shell.run("run --runs 1 > /dev/full", 2);
    assert_has(&lost.err, &["standard output"]);
    shell.run(&format!("run --no-shrink {WRONG_PORT} > /dev/full"), 1);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs util-linux's `script`")]
fn a_long_run_shows_progress_only_on_a_terminal() {
    let shell = Shell::new();
    let run = "run --runs 3 --frames 1 --search 0 --jobs 1 --port-cmd 'sleep 0.3; shakedown probe'";
    assert_eq!(shell.run(run, 0).err, "");
    let line = format!("TERM=xterm script -qec \"shakedown {run} --json > out.json\" /dev/null");
    assert_has(&shell.line(&line, 0).out, &["/3 runs"]);
    assert!(shell.read("out.json").starts_with(b"{\"status\":\"equal\""));
}
