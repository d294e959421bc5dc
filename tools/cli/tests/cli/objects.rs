//! `call` and `symbols` on objects and archives.

use crate::shell::{Shell, assert_has};

macro_rules! built {
    ($name:literal) => {
        &include_bytes!(concat!("../../../../harness/program/tests/objects/", $name))[..]
    };
}

#[test]
fn the_functions_of_an_archive_run() {
    for bytes in [built!("eabi.a"), built!("n32.a"), built!("pic.a")] {
        let shell = Shell::new();
        shell.write("parts.a", bytes);
        for (case, result) in [(0, 7), (1, 34), (2, i32::from(b'h')), (3, 300), (6, 2)] {
            assert_eq!(
                shell.json(&format!("call parts.a mixed {case}"), 0)["v0"],
                result
            );
        }
        shell.fails("call parts.a mixed 4", 3, &["missing"]);
        shell.fails("call parts.a mixed 5", 3, &["mixed"]);
        assert_has(&shell.run("symbols parts.a", 0).out, &["twice", "large"]);
    }
}

#[test]
fn an_object_imports_what_it_lacks() {
    let shell = Shell::new();
    shell.write("parts.o", built!("little.o"));
    assert_eq!(
        shell.json("call parts.o mixed 1 --hook twice=return:5", 0)["v0"],
        5
    );
    shell.write("big.o", built!("big.o"));
    shell.fails("call big.o mixed 0", 2, &["big.o", "big-endian"]);
}
