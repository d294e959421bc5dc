//! Linking with libraries. The hooks crate's tests run the result.

use shakedown_program::{Files, Program};

use crate::{assert_fails, file, word};

fn linked(program: &str, libraries: &[&str]) -> shakedown_program::Result<Program> {
    let libraries = libraries.iter().map(|name| file(name)).collect();
    Files {
        libraries,
        ..Files::default()
    }
    .open(file(program))
}

fn imports(program: &Program) -> Vec<&str> {
    let mut names: Vec<_> = program.imports().iter().map(|it| &*it.name).collect();
    names.sort_unstable();
    names
}

#[test]
fn a_library_takes_the_place_of_imports_and_is_part_of_the_identity() {
    let alone = linked("libgame.so", &[]).unwrap();
    assert_eq!(
        imports(&alone),
        ["__tls_get_addr", "answer", "first_answer"]
    );
    let order = alone.address("order").unwrap();
    assert!(
        alone
            .explain(order + 4)
            .unwrap()
            .starts_with("`order` is imported data")
    );

    let whole = alone
        .clone()
        .with_symbol_bytes("names", b"mine = 0x10;")
        .unwrap();
    let whole = whole.with_library(file("libbase.so")).unwrap();
    assert_eq!(imports(&whole), ["__tls_get_addr", "first_answer"]);
    assert_eq!(word(&whole, whole.address("order").unwrap()), 7);
    assert_eq!(whole.symbol("order").unwrap().library, 1);
    assert_eq!(whole.address("mine").unwrap(), 0x10_0010);
    assert_ne!(whole.sha256(), alone.sha256());
    let repeated = linked("libgame.so", &["libbase.so", "libbase.so", "libgame.so"]).unwrap();
    assert_eq!(repeated.sha256(), whole.sha256());
}

#[test]
fn a_plain_name_is_the_default_version() {
    let program = linked("libbase.so", &[]).unwrap();
    let address = |name| program.address(name).unwrap();
    assert_eq!(address("answer"), address("new_answer"));
    assert_eq!(address("answer@V1"), address("old_answer"));
}

#[test]
fn a_function_goes_by_its_commonest_name() {
    let program = linked("libbase.so", &[]).unwrap();
    assert_eq!(
        program.describe(program.address("__triple").unwrap()),
        "triple"
    );
}

#[test]
fn data_that_an_executable_copies_needs_its_library() {
    let alone = linked("game.elf", &[]).unwrap();
    assert_fails(
        alone.require_libraries(),
        &["game.elf", "`order`", "libbase.so"],
    );
    let whole = linked("game.elf", &["libbase.so"]).unwrap();
    whole.require_libraries().unwrap();
    let order = whole.symbol("order").unwrap();
    assert_eq!((order.library, word(&whole, order.address)), (0, 7));
}

#[test]
fn what_cannot_be_a_library_is_refused_by_name() {
    for (program, library, why) in [
        ("libgame.so", "game.elf", "game.elf: not a shared object"),
        ("libgame.so", "base.c", "base.c: not an ELF file"),
        ("overlays.elf", "libbase.so", "libbase.so: its ABI is o32"),
    ] {
        assert_fails(linked(program, &[library]), &[why]);
    }
}
