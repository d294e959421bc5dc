//! The suites on other builds of the game, as files on disk.

use std::fs;

use shakedown_diff::prelude::*;
use shakedown_fixtures::{CAMERA, CAMERA_MOVED, CAMERA_MOVED_OVERLAY, CAMERA_OVERLAY, KERNELS};
use tempfile::TempDir;

use crate::support::{SUITES, run, unshrunk};

/// A folder laid out as an unpacked disc, and the options that name it.
fn disc(executable: &[u8], overlay: Option<&[u8]>) -> (TempDir, Options) {
    let folder = tempfile::tempdir().unwrap();
    let elf = folder.path().join("GAME.ELF");
    fs::write(&elf, executable).unwrap();
    if let Some(overlay) = overlay {
        fs::create_dir(folder.path().join("DATA")).unwrap();
        fs::write(folder.path().join("DATA/GCMN.PRG"), overlay).unwrap();
    }
    let options = Options {
        elf: Some(elf),
        runs: 3,
        ..unshrunk()
    };
    (folder, options)
}

/// The same file, with the header of its symbol table blanked.
fn stripped(executable: &[u8]) -> Vec<u8> {
    const SYMBOL_TABLE: [u8; 4] = 2_u32.to_le_bytes();
    let mut bytes = executable.to_vec();
    let sections = u32::from_le_bytes(bytes[0x20..0x24].try_into().unwrap()) as usize;
    let count = usize::from(bytes[0x30]);
    let mut headers = bytes[sections..].chunks_mut(40).take(count);
    headers.find(|it| it[4..8] == SYMBOL_TABLE).unwrap().fill(0);
    let program = Program::from_bytes("stripped", bytes.clone()).unwrap();
    assert_eq!(program.symbols().count(), 0);
    bytes
}

/// Every scenario is equal, and counts the same as on the embedded build.
#[track_caller]
fn passes(suite: &str, options: &Options) {
    let report = run(suite, options).unwrap();
    assert_eq!(report.status, Status::Equal, "{report}");
    assert!(report.executable.name.ends_with("GAME.ELF"));
    let embedded = Options {
        runs: options.runs,
        ..unshrunk()
    };
    assert_eq!(report.stats, run(suite, &embedded).unwrap().stats);
}

#[track_caller]
fn refused(suite: &str, options: &Options, cause: &str) {
    let error = run(suite, options).unwrap_err();
    assert!(error.to_string().contains(cause), "{error}");
    assert_eq!(error.exit_status(), 2);
}

#[test]
fn a_moved_build_passes() {
    let (_folder, options) = disc(CAMERA_MOVED, Some(CAMERA_MOVED_OVERLAY));
    SUITES.into_iter().for_each(|suite| passes(suite, &options));
}

#[test]
fn a_stripped_moved_build_needs_its_symbol_file() {
    let (folder, mut options) = disc(&stripped(CAMERA_MOVED), Some(CAMERA_MOVED_OVERLAY));
    refused("camera", &options, "cameraShake__Fiiii");

    let program = Program::from_bytes("moved", CAMERA_MOVED).unwrap();
    let program = program
        .with_overlay_bytes("gcmn", CAMERA_MOVED_OVERLAY)
        .unwrap();
    let lines = program.symbols().map(|symbol| {
        let section = symbol.overlay.as_deref().unwrap_or("main");
        let (address, size, name) = (symbol.address, symbol.size, &symbol.name);
        format!("{section}\t{address:08x}\t{size}\tOBJECT\t{name}\t\n")
    });
    let file = folder.path().join("names.syms");
    fs::write(&file, lines.collect::<String>()).unwrap();
    options.symbols.push(file);
    SUITES.into_iter().for_each(|suite| passes(suite, &options));
}

#[test]
fn retail_addresses_stand_in_for_absent_symbols() {
    let (_folder, options) = disc(&stripped(CAMERA), Some(CAMERA_OVERLAY));
    passes("camera", &options);
    refused("field", &options, "name it `currentEnemy`");
}

#[test]
fn only_field_needs_the_overlay() {
    let (_folder, options) = disc(CAMERA, None);
    passes("camera", &options);
    refused("field", &options, "no overlay");
}

#[test]
fn a_damaged_overlay_is_refused() {
    let (_folder, options) = disc(CAMERA, Some(&CAMERA_OVERLAY[..100]));
    for suite in SUITES {
        refused(suite, &options, "GCMN.PRG");
    }
}

#[test]
fn another_program_is_refused() {
    let (_folder, options) = disc(KERNELS, None);
    refused("camera", &options, "cameraShake__Fiiii");
}

#[test]
fn a_changed_original_is_noticed() {
    let table = [10_f32, 20.0, 30.0].map(f32::to_le_bytes).concat();
    let mut changed = CAMERA.to_vec();
    let at = changed.windows(12).position(|it| it == table).unwrap();
    changed[at + 8] += 1;
    let (_folder, options) = disc(&changed, Some(CAMERA_OVERLAY));
    for suite in SUITES {
        assert_eq!(run(suite, &options).unwrap().status, Status::Diverged);
    }
}
