//! Shared objects.

use shakedown_program::{IMPORT_BASE, IMPORT_DATA_BASE, LOAD_BIAS, Program};

use crate::build::library;
use crate::{assert_fails, word};

const REL32: u32 = 3;

fn load(relocations: &[(u32, u32, u32)]) -> Program {
    Program::from_bytes("lib.so", library(relocations)).unwrap()
}

#[test]
fn the_got_holds_local_exported_and_imported_addresses() {
    let program = load(&[]);
    let got: Vec<_> = (0..9)
        .map(|index| word(&program, LOAD_BIAS + 4 * index))
        .collect();
    let (local, exported, guard) = (LOAD_BIAS + 0x44, LOAD_BIAS + 0x70, LOAD_BIAS + 0x500);
    assert_eq!(got[..4], [0, 0x8000_0000, local, exported]);
    assert_eq!(
        got[4..],
        [IMPORT_BASE, IMPORT_BASE + 16, IMPORT_DATA_BASE, 0, guard]
    );
    assert_eq!(
        (program.gp(), program.end()),
        (Some(LOAD_BIAS + 0x7ff0), guard + 4)
    );
}

#[test]
fn imports_resolve_by_name() {
    let program = load(&[]);
    let imports: Vec<_> = program
        .imports()
        .iter()
        .map(|it| (&*it.name, it.address))
        .collect();
    assert_eq!(
        imports,
        [("powf", IMPORT_BASE), ("_Znwj", IMPORT_BASE + 16)]
    );
    assert_eq!(program.address("operator new").unwrap(), IMPORT_BASE + 16);
}

#[test]
fn relocations_add_the_bias_or_the_symbol() {
    let program = load(&[
        (0, 0, 0),
        (0x40, 0, REL32),
        (0x44, 1, REL32),
        (0x48, 4, REL32),
    ]);
    assert_eq!(word(&program, LOAD_BIAS), 0);
    assert_eq!(word(&program, LOAD_BIAS + 0x40), LOAD_BIAS + 0x74);
    assert_eq!(word(&program, LOAD_BIAS + 0x44), LOAD_BIAS + 0x74);
    let vtable = program.describe(word(&program, LOAD_BIAS + 0x48));
    assert_eq!(vtable, "vtable for __cxxabiv1::__class_type_info+0x8");
}

#[test]
fn constructors_are_read_after_relocation_and_without_padding() {
    assert_eq!(load(&[(0x4c, 1, REL32)]).constructors(), [LOAD_BIAS + 0x70]);
}

#[test]
fn a_relocation_that_cannot_be_applied_is_an_error() {
    for (relocation, why) in [
        (
            (0x40, 0, 48),
            "0x00000040: no support for type 48 (R_MIPS_TLS_TPREL64)",
        ),
        ((0x40, 4, 126), "COPY"),
        ((0x40, 99, REL32), "no dynamic symbol 99"),
        ((0x3fe, 0, REL32), "in no segment"),
    ] {
        assert_fails(
            Program::from_bytes("lib.so", library(&[relocation])),
            &["lib.so", why],
        );
    }
}
