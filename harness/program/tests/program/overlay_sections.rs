//! Overlays in an executable's sections, and in files at any path.

use std::fs;

use shakedown_program::{Program, RAM_SIZE};
use tempfile::TempDir;

use crate::build::{OVERLAY_BASE, game, overlay, patched, words};
use crate::{assert_fails, file, word};

/// The value that the function `name` of `overlays.s` returns.
fn result_of(program: &Program, name: &str) -> u32 {
    word(program, program.address(name).unwrap() + 4) & 0xffff
}

fn linked() -> Program {
    Program::open(file("overlays.elf")).unwrap()
}

#[test]
fn no_overlay_is_loaded_until_it_is_named() {
    let program = linked();
    assert_eq!(
        [result_of(&program, "main"), result_of(&program, "after")],
        [7, 9]
    );
    assert_fails(
        program.symbol("town_id"),
        &["overlay town, which is not loaded"],
    );
    assert_fails(program.symbol("people"), &["overlay town"]);
    assert_eq!(program.overlays_at(0x40_0000), ["cave", "town"]);
    // A call would slide over the zeros into `after`, but for the `break`.
    assert_eq!(
        [0, 8, 12].map(|at| word(&program, 0x40_0000 + at)),
        [0, 0, 13]
    );
    assert_fails(program.with_overlay("field"), &["has aee, aew, cave, town"]);
}

#[test]
fn an_overlay_displaces_only_those_at_its_addresses() {
    let both = linked()
        .with_overlay(".town")
        .unwrap()
        .with_overlay("AEW.BIN")
        .unwrap();
    assert_eq!(
        [result_of(&both, "town_id"), result_of(&both, "aew_id")],
        [1, 4]
    );
    assert_eq!(word(&both, both.address("people+4").unwrap()), 0);
    let cave = both.with_overlay("cave").unwrap();
    assert_eq!(
        [result_of(&cave, "cave_id"), result_of(&cave, "aew_id")],
        [2, 4]
    );
    assert_fails(cave.symbol("town_id"), &["overlay town"]);
}

#[test]
fn a_symbol_file_cannot_name_one_overlay_for_another() {
    let program = linked().with_overlay("cave").unwrap();
    for (name, text) in [
        ("listing.txt", &b"00400000 T town_id"[..]),
        ("config/town_symbol_addrs.txt", b"mayor = 0x400000;"),
        ("game.map", &fs::read(file("overlays.map")).unwrap()),
    ] {
        let program = program.clone().with_symbol_bytes(name, text).unwrap();
        assert_eq!(program.find_symbol("town_id").unwrap(), None, "{name}");
        assert_eq!(program.find_symbol("mayor").unwrap(), None, "{name}");
    }
}

#[test]
fn a_name_that_two_overlays_share_does_not_spread_to_a_third() {
    let text = b"init = 0x600000; // segment:aee\ninit = 0x600000; // segment:other";
    let program = linked().with_symbol_bytes("a", text).unwrap();
    let program = program.with_symbol_bytes("b", b"00600000 T init").unwrap();
    assert_fails(
        program.with_overlay("aew").unwrap().symbol("init"),
        &["overlay aee or other"],
    );
}

#[test]
fn segments_at_one_address_are_overlays_when_the_sections_are_gone() {
    let bare = patched(fs::read(file("overlays.elf")).unwrap(), 32, &words(&[0]));
    let program = Program::from_bytes("bare.elf", bare).unwrap();
    assert_eq!(word(&program, 0x60_0004), 0);
    let names = program.overlays_at(0x60_0000);
    let loaded =
        |name: &&str| word(&program.clone().with_overlay(name).unwrap(), 0x60_0004) & 0xffff;
    assert_eq!(names.iter().map(loaded).collect::<Vec<_>>(), [3, 4]);
}

#[test]
fn a_file_at_any_path_takes_its_name_and_address_from_whoever_knows_them() {
    let folder = TempDir::new().unwrap();
    let write = |name: &str, bytes: &[u8]| {
        fs::write(folder.path().join(name), bytes).unwrap();
        folder.path().join(name).display().to_string()
    };
    let code = words(&[0x03e0_0008, 0x2402_0055]);
    let (town, other) = (write("TOWN.DAT", &code), write("0042.raw", &code));
    for request in [town, format!("town={other}")] {
        assert_eq!(
            result_of(&linked().with_overlay(&request).unwrap(), "town_id"),
            0x55
        );
    }
    let placed = linked().with_overlay(&format!("{other}@0x800000")).unwrap();
    assert_eq!(word(&placed, 0x80_0004), 0x2402_0055);
    assert_fails(
        linked().with_overlay(&other),
        &["0042.raw: ", "FILE@0x400000"],
    );

    let renamed = write("17", &patched(overlay(2), 0x20, b"menu.prg"));
    let program = Program::from_bytes("game.elf", game()).unwrap();
    let menu = program.clone().with_overlay(&renamed).unwrap();
    assert_eq!(menu.address("init").unwrap(), OVERLAY_BASE + 0x40);
    assert_fails(program.with_overlay("menu"), &["its bytes in another file"]);
    assert_fails(
        linked().with_overlay(&format!("town={renamed}")),
        &["linked for 0x00101000"],
    );
}

#[test]
fn a_dump_keeps_an_overlay_only_if_it_has_all_its_code() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("eeMemory.bin");
    let town = words(&[0x03e0_0008, 0x2402_0001, 77]);
    fs::write(&path, patched(vec![0; RAM_SIZE as usize], 0x40_0000, &town)).unwrap();
    let live = linked().with_ram(&path).unwrap();
    assert_eq!(
        word(&live.clone().with_overlay("town").unwrap(), 0x40_0008),
        77
    );
    assert_eq!(result_of(&live.with_overlay("cave").unwrap(), "cave_id"), 2);
}
