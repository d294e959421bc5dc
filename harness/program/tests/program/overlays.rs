//! Overlays and RAM dumps.

use std::fs;

use shakedown_program::{Error, Program, RAM_SIZE};
use tempfile::TempDir;

use crate::build::{OVERLAY_BASE, game, overlay, patched, words};
use crate::{assert_fails, word};

const TEXT: u32 = OVERLAY_BASE + 0x40;
const BSS: u32 = OVERLAY_BASE + 0x50;

fn disc() -> (TempDir, Program) {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("Data")).unwrap();
    for (name, bytes) in [
        ("GAME_1.23", game()),
        (
            "GAME_1.23.syms",
            b"# extra\nmenu\t00101044\t4\tFUNC\tdraw\ta note\n".to_vec(),
        ),
        ("Data/BATTLE.PRG", overlay(1)),
        ("Data/menu.prg", overlay(2)),
    ] {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    let program = Program::open(folder.path().join("GAME_1.23")).unwrap();
    (folder, program)
}

#[test]
fn one_overlay_is_resident_with_its_own_symbols_and_constructors() {
    let (_folder, program) = disc();
    let battle = program.clone().with_overlay("Battle").unwrap();
    assert_eq!(
        (word(&battle, TEXT), battle.constructors()),
        (1, &[TEXT + 4][..])
    );
    assert_eq!(battle.address("init").unwrap(), TEXT + 8);
    assert_eq!(battle.address("attack").unwrap(), TEXT);
    assert_eq!(battle.describe(TEXT + 4), "Enemy::attack+0x4");

    let menu = battle.clone().with_overlay("MENU.PRG").unwrap();
    assert_eq!(
        (word(&menu, TEXT), menu.constructors()),
        (2, &[TEXT + 8][..])
    );
    assert_eq!(menu.address("init").unwrap(), TEXT);
    assert_eq!(menu.describe(TEXT + 4), "draw");
    assert_fails(
        menu.symbol("attack"),
        &["overlay battle, which is not loaded"],
    );
    assert_eq!(
        menu.overlay().unwrap().constructor_table(),
        TEXT + 12..TEXT + 16
    );

    assert_ne!(battle.sha256(), menu.sha256());
    assert_eq!(program.symbol_at(TEXT), None);
}

#[test]
fn a_name_in_an_absent_overlay_says_where_it_is() {
    let (_folder, program) = disc();
    let Err(Error::OverlayNotLoaded { overlays, .. }) = program.symbol("init") else {
        panic!()
    };
    assert_eq!(overlays, ["battle", "menu"]);
    assert_eq!(program.find_symbol("init").unwrap(), None);
}

#[test]
fn an_unknown_overlay_lists_the_others() {
    let (_folder, program) = disc();
    assert!(program.has_overlay("Battle") && !program.has_overlay("town"));
    assert_fails(
        program.with_overlay("town"),
        &["no overlay `town`", "has battle, menu"],
    );
}

#[test]
fn a_damaged_overlay_is_refused() {
    let (_folder, program) = disc();
    for (offset, why) in [
        (0, "MWo3"),
        (8, "not fit"),
        (12, "truncated"),
        (20, "not fit"),
        (28, "constructor"),
    ] {
        let bytes = patched(overlay(1), offset, &words(&[u32::MAX]));
        assert_fails(
            program.clone().with_overlay_bytes("battle", bytes),
            &["battle: ", why],
        );
    }
    for length in 0..overlay(1).len() {
        let cut = overlay(1)[..length].to_vec();
        assert_fails(
            program.clone().with_overlay_bytes("battle", cut),
            &["battle: "],
        );
    }
}

#[test]
fn a_dump_wins_unless_it_holds_another_overlay() {
    let (folder, program) = disc();
    let mut ram = patched(
        vec![0; RAM_SIZE as usize],
        OVERLAY_BASE as usize,
        &overlay(1),
    );
    for address in [0x10_0000, TEXT, BSS] {
        ram = patched(ram, address as usize, &words(&[77]));
    }
    let path = folder.path().join("eeMemory.bin");
    fs::write(&path, ram).unwrap();

    let live = program
        .clone()
        .with_overlay("battle")
        .unwrap()
        .with_ram(&path)
        .unwrap();
    assert_eq!(
        [0x10_0000, 0x10_0004, TEXT, BSS].map(|at| word(&live, at)),
        [77, 0, 77, 77]
    );
    assert!(live.constructors().is_empty());

    let swapped = live.with_overlay("menu").unwrap();
    assert_eq!(
        [0x10_0000, TEXT, BSS].map(|at| word(&swapped, at)),
        [77, 2, 0]
    );
    assert_eq!(swapped.constructors(), [TEXT + 8]);

    fs::write(&path, [0; 100]).unwrap();
    assert_fails(program.with_ram(&path), &["eeMemory.bin: 100 bytes"]);
}
