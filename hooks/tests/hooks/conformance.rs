//! The CPU programs of unknownbrackets/ps2autotests, against the output recorded on a console.

use std::fs;
use std::path::{Path, PathBuf};

use shakedown_hooks::run_program;
use shakedown_machine::{FaultKind, Machine, Model, Program, Ptr};

use crate::support::{Output, runtime_with_output};

const FOLDERS: [&str; 4] = ["ee", "ee_fpu", "ee_simd", "vu0_macro"];
/// How ps2sdk's `fioWrite`, through which all text goes, begins in these stripped programs.
const FIO_WRITE: [u32; 7] = [
    0x27bd_ff90,
    0xffb2_0050,
    0x0080_902d,
    0xffb1_0040,
    0x00c0_882d,
    0xffb0_0030,
    0xffbf_0060,
];
const VCALLMS_0: u32 = 0x4a00_0038;
const BC1T_IN_SLOTS: [u32; 2] = [0x4501_0004, 0x4501_0006];
const MICROPROGRAM_USER: &str = "vu0_macro/transfer";

/// The recorded lines that need what is not emulated: the pipeline's handling of a branch in a
/// delay slot, and a VU microprogram.
const OUT_OF_REACH: [&str; 2] = [
    "ee_fpu/branchdelay: bc1t: delay branch: 00000004",
    "vu0_macro/transfer: TPC's value after executing VU subroutine: 0000001f",
];

fn root() -> PathBuf {
    Path::new(&std::env::var_os("PS2AUTOTESTS").unwrap()).join("tests/cpu")
}

/// Each program as `folder/name`.
fn programs() -> Vec<String> {
    let mut names = Vec::new();
    for folder in FOLDERS {
        for entry in fs::read_dir(root().join(folder)).unwrap() {
            let file = entry.unwrap().file_name().into_string().unwrap();
            names.extend(
                file.strip_suffix(".elf")
                    .map(|stem| format!("{folder}/{stem}")),
            );
        }
    }
    names.sort();
    names
}

/// The address of the only place where `pattern` occurs.
fn find(program: &Program, pattern: &[u32]) -> u32 {
    let pattern: &[u8] = bytemuck::cast_slice(pattern);
    let mut found = Vec::new();
    for (start, bytes) in program.segments() {
        let places = (start..).zip(bytes.windows(pattern.len())).step_by(4);
        found.extend(places.filter_map(|(address, here)| (here == pattern).then_some(address)));
    }
    assert_eq!(found.len(), 1, "{}: {pattern:x?}", program.name());
    found[0]
}

fn load(name: &str) -> (Machine, Output) {
    let program = Program::open(root().join(name).with_extension("elf")).unwrap();
    let mut machine = Machine::new(&program, Model::Console).unwrap();
    let (runtime, output) = runtime_with_output(&mut machine);
    let write = "write".parse().unwrap();
    let fio_write = find(&program, &FIO_WRITE);
    runtime.hook(&mut machine, fio_write, write).unwrap();
    (machine, output)
}

/// Runs every program after `prepare`, and checks every line.
fn check_all(prepare: impl Fn(&mut Machine)) {
    let (names, mut lines, mut missed) = (programs(), 0, Vec::new());
    for name in &names {
        let (mut machine, output) = load(name);
        if name == MICROPROGRAM_USER {
            // A nop in its place leaves one line wrong, and lets the rest run.
            let call = find(machine.program(), &[VCALLMS_0]);
            machine.write(Ptr::new(call), 0_u32).unwrap();
        }
        if name == "ee_fpu/branchdelay" {
            // The same for the branches that stand in each other's delay slots.
            let first = find(machine.program(), &BC1T_IN_SLOTS);
            machine.write(Ptr::new(first + 4), 0_u32).unwrap();
        }
        prepare(&mut machine);
        let status = run_program(&mut machine).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_eq!(status, 0, "{name}");

        let recorded = fs::read_to_string(root().join(name).with_extension("expected")).unwrap();
        let printed = output.text();
        assert_eq!(printed.lines().count(), recorded.lines().count(), "{name}");
        for (ours, theirs) in printed.lines().zip(recorded.lines()) {
            lines += 1;
            if ours != theirs {
                println!("{name}\n  console: {theirs}\n  ours:    {ours}");
                missed.push(format!("{name}: {theirs}"));
            }
        }
    }
    println!("{} of {lines} lines match", lines - missed.len());
    assert_eq!((names.len(), lines), (23, 5788));
    assert_eq!(missed, OUT_OF_REACH);
}

#[test]
#[cfg_attr(not(ps2autotests), ignore = "needs PS2AUTOTESTS")]
fn the_programs_print_what_the_console_printed() {
    check_all(|_| ());
}

#[test]
#[cfg_attr(not(ps2autotests), ignore = "needs PS2AUTOTESTS")]
fn they_print_the_same_while_traced() {
    check_all(|machine| machine.tracing().start());
}

#[test]
#[cfg_attr(not(ps2autotests), ignore = "needs PS2AUTOTESTS")]
fn the_microprogram_is_a_named_fault() {
    let error = run_program(&mut load(MICROPROGRAM_USER).0).unwrap_err();
    assert_eq!(error.fault_kind(), Some(FaultKind::Microprogram));
}
