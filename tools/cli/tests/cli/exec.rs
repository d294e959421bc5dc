//! `exec`: output, exit and faults.

use crate::mips::{SAY_HI, SPIN, WRITE, elf, exit};
use crate::shell::{Shell, assert_has};

#[test]
fn standard_output_holds_only_what_the_program_wrote() {
    let shell = Shell::new();
    shell.write("p.elf", elf(&[&SAY_HI, &SAY_HI, &exit(0)]));
    let line = format!("exec p.elf {WRITE}");
    assert_eq!(shell.run(&line, 0).out, "hi\nhi\n");
    let object = shell.json(&line, 0);
    assert_eq!(object["output"], "hi\nhi\n");
    assert_eq!(object["exit_status"], 0);
}

#[test]
fn a_program_that_fails_is_not_taken_for_a_divergence() {
    let shell = Shell::new();
    shell.write("p.elf", elf(&[&exit(1)]));
    let object = shell.fails("exec p.elf", 3, &["exited with status 1"]);
    assert_eq!(object["exit_status"], 1);
}

#[test]
fn text_before_a_fault_is_kept() {
    let shell = Shell::new();
    shell.write("p.elf", elf(&[&SAY_HI, &SPIN]));
    let line = format!("exec p.elf {WRITE} --limit 1000");
    let printed = shell.run(&line, 3);
    assert_eq!(printed.out, "hi\n");
    assert_has(&printed.err, &["step limit of 1000"]);
    assert_eq!(shell.json(&line, 3)["output"], "hi\n");
}

#[test]
fn a_system_call_that_nothing_serves_is_named() {
    let shell = Shell::new();
    // li v1, 119; syscall
    shell.write("p.elf", elf(&[&[0x2403_0077, 0xc]]));
    shell.fails("exec p.elf", 3, &["system call 119", "--hook"]);
}

#[test]
fn a_library_has_nothing_to_run() {
    Shell::new().fails("exec libimports.so", 2, &["libimports.so", "no entry"]);
}
