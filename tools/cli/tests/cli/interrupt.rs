//! Ctrl-C. Each test waits for a sign of work before it sends the signal.

use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::Duration;

use crate::mips::{SAY_HI, SPIN, WRITE, elf};
use crate::shell::{Printed, Shell, assert_has};

const SIGINT: i32 = 2;

fn start(shell: &Shell, arguments: &str) -> Child {
    // A shell's background jobs, which these tests may be, inherit SIGINT as ignored.
    let line = format!("exec env --default-signal=INT shakedown {arguments}");
    let mut command = shell.command(&line);
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    command.stderr(Stdio::piped()).spawn().unwrap()
}

fn wait_until(child: &mut Child, ready: impl Fn() -> bool) {
    while !ready() {
        assert_eq!(child.try_wait().unwrap(), None);
        sleep(Duration::from_millis(2));
    }
}

fn wait_for_output(child: &mut Child) {
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
}

#[track_caller]
fn stop(shell: &Shell, child: Child, signal: &str) -> Printed {
    shell.line(&format!("kill -{signal} {}", child.id()), 0);
    Printed::new(signal, child.wait_with_output().unwrap(), 130)
}

#[test]
fn a_run_reports_what_it_compared_and_ends_its_port() {
    // The third start of this port hangs.
    let port = "echo >> starts
        if [ $(wc -l < starts) -lt 3 ]; then exec shakedown probe; fi
        echo $$ > draft; mv draft pid; exec sleep 600";
    for signal in ["INT", "TERM"] {
        let shell = Shell::new();
        shell.write("port.sh", port);
        let options = "--port-cmd 'exec sh port.sh' --port-timeout 600";
        let mut child = start(&shell, &format!("run --frames 9 -j 1 --json {options}"));
        wait_until(&mut child, || shell.path("pid").exists());
        let report = stop(&shell, child, signal).json();
        assert_eq!(report["status"], "interrupted");
        assert_eq!([&report["runs"], &report["frames"]], [2, 18]);
        shell.line("kill -0 $(cat pid)", 1);
    }
}

#[test]
fn an_interrupted_recording_keeps_the_earlier_one() {
    let shell = Shell::new();
    shell.run("record camera a.rec --runs 1", 0);
    let (earlier, entries) = (shell.read("a.rec"), shell.entries());
    let mut child = start(&shell, "record camera a.rec --runs 1000000000 --json");
    wait_until(&mut child, || shell.entries() > entries);
    assert_eq!(stop(&shell, child, "INT").json()["status"], "interrupted");
    assert_eq!(shell.read("a.rec"), earlier);
    assert_eq!(shell.entries(), entries);
}

#[test]
fn an_endless_guest_is_stopped() {
    let shell = Shell::new();
    shell.write("p.elf", elf(&[&SAY_HI, &SPIN]));
    for command in ["exec p.elf", "call p.elf 0x100000"] {
        let mut child = start(
            &shell,
            &format!("{command} {WRITE} --limit 0xffffffffffffffff"),
        );
        wait_for_output(&mut child);
        assert_has(&stop(&shell, child, "INT").err, &["interrupted"]);
    }
}

#[test]
fn a_waiting_probe_is_stopped() {
    let shell = Shell::new();
    let mut child = start(&shell, "probe");
    let mut input = child.stdin.take().unwrap();
    input.write_all(b"absorb\n").unwrap();
    wait_for_output(&mut child);
    shell.line(&format!("kill -INT {}", child.id()), 0);
    assert_eq!(child.wait().unwrap().signal(), Some(SIGINT));
}

#[test]
fn a_command_whose_output_is_held_up_is_ended() {
    let shell = Shell::new();
    let mut child = start(&shell, "replay 0 --json");
    wait_for_output(&mut child);
    shell.line(&format!("kill -INT {}", child.id()), 0);
    assert_eq!(child.wait().unwrap().signal(), Some(SIGINT));
}
