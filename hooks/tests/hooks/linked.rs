//! Programs that are linked with libraries, as the loader's tests build them.

use std::path::PathBuf;

use shakedown_hooks::Startup;
use shakedown_machine::{Machine, Model, Result, args};
use shakedown_program::Files;

use crate::support::{failure, int};

fn start(program: &str, libraries: &[&str]) -> Result<Machine> {
    let folder = [env!("CARGO_MANIFEST_DIR"), "../harness/program/tests/files"];
    let file = |name: &&str| PathBuf::from_iter(folder).join(name);
    let libraries = libraries.iter().map(file).collect();
    let program = Files {
        libraries,
        ..Files::default()
    }
    .open(file(&program))?;
    let mut machine = Machine::new(&program, Model::Console)?;
    Startup::default().bring_up(&mut machine).map(|_| machine)
}

#[test]
fn constructors_versions_and_thread_local_data_work_across_libraries_in_any_order() {
    for program in ["libgame.so", "game.elf"] {
        for libraries in [
            ["libbase.so", "libmiddle.so"],
            ["libmiddle.so", "libbase.so"],
        ] {
            let mut machine = start(program, &libraries).unwrap();
            let results = ["started", "answers", "count", "count", "peek"];
            assert_eq!(
                results.map(|name| int(&mut machine, name, &[])),
                [7123, 12, 41, 42, 42]
            );
            assert_eq!(int(&mut machine, "add_to_total", args![3]), 103);
            assert_eq!(
                machine
                    .read(machine.global::<i32>("total").unwrap())
                    .unwrap(),
                103
            );
            machine.reset();
            assert_eq!(int(&mut machine, "count", &[]), 41);
        }
    }
}

#[test]
fn data_of_a_missing_library_is_named() {
    for program in ["libgame.so", "game.elf"] {
        let message = start(program, &[]).map(drop).unwrap_err().to_string();
        assert!(message.contains("`order`"), "{message}");
    }
    let program = shakedown_program::Program::open("../harness/program/tests/files/libgame.so");
    let mut machine = Machine::new(&program.unwrap(), Model::Console).unwrap();
    Startup::default().serve(&mut machine).unwrap();
    assert!(failure(&mut machine, "count", &[]).contains("`counter`"));
    assert_eq!(int(&mut machine, "add_to_total", args![3]), 103);
}
