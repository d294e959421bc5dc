//! Seeded property tests: a damaged file gives an error that names it, or a usable program.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use shakedown_program::{Abi, Program, RAM_SIZE, Result};

use crate::build::{game, library, overlay, patched};
use crate::symbol_files::SAMPLES;
use crate::{assert_fails, with_symbols};

fn executables() -> [Vec<u8>; 2] {
    [game(), library(&[(0x40, 0, 3), (0x4c, 1, 3)])]
}

fn assert_usable_or_named(result: Result<Program>, file: &str) {
    let Ok(program) = result else {
        return assert_fails(result, &[file]);
    };
    assert!(program.end() <= RAM_SIZE);
    for (address, bytes) in program.segments() {
        assert!(address as usize + bytes.len() <= program.end() as usize);
    }
    for symbol in program.search("") {
        let _ = program.address(&symbol.name);
        assert!(symbol.overlay.is_some() || program.symbol_at(symbol.address).is_some());
    }
}

#[test]
fn truncation_at_any_length_is_an_error_or_loses_only_the_section_table() {
    for file in executables() {
        let whole = Program::from_bytes("cut.elf", file.clone()).unwrap();
        let last = whole
            .program_headers()
            .iter()
            .map(|it| it.offset + it.file_size)
            .max()
            .unwrap();
        let section_table = u32::from_le_bytes(*file[32..].first_chunk().unwrap());
        for length in 0..file.len() {
            let cut = Program::from_bytes("cut.elf", file[..length].to_vec());
            if (last..=section_table).contains(&(length as u32)) {
                assert!(cut.unwrap().segments().eq(whole.segments()));
            } else {
                assert_fails(
                    cut,
                    &["cut.elf: truncated", &format!("ends at {length:#x}")],
                );
            }
        }
    }
}

#[test]
fn absurd_fields_never_panic() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let mut damaged = |mut file: Vec<u8>| {
        for _ in 0..rng.random_range(1..4) {
            let values = [
                0,
                1,
                RAM_SIZE - 1,
                0x7fff_ffff,
                u32::MAX,
                rng.random(),
                rng.random_range(0..2048),
            ];
            let value = values.choose(&mut rng).unwrap().to_le_bytes();
            let offset = rng.random_range(0..file.len() - 3);
            file = patched(file, offset & !3, &value);
        }
        file
    };
    let linked = ["libbase.so", "game.elf", "overlays.elf", "mdebug.elf"];
    let linked = linked.map(|name| std::fs::read(crate::file(name)).unwrap());
    let user = Program::open(crate::file("libgame.so")).unwrap();
    for _ in 0..1000 {
        for file in linked.clone() {
            assert_usable_or_named(Program::from_bytes("bad.elf", damaged(file)), "bad.elf: ");
        }
        let library = damaged(linked[0].clone());
        assert_usable_or_named(user.clone().with_library_bytes("bad.so", library), ".so: ");
    }
    for _ in 0..3000 {
        for file in executables() {
            assert_usable_or_named(Program::from_bytes("bad.elf", damaged(file)), "bad.elf: ");
        }
        let program = Program::from_bytes("game.elf", game()).unwrap();
        assert_usable_or_named(
            program.with_overlay_bytes("bad", damaged(overlay(1))),
            "bad: ",
        );
    }
}

#[test]
fn random_bytes_are_not_a_symbol_file() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    for _ in 0..300 {
        let bytes: Vec<u8> = (0..rng.random_range(16..4000))
            .map(|_| rng.random())
            .collect();
        // A file of one comment is a symbol file.
        if !b"#;".contains(&bytes[0]) {
            assert_fails(with_symbols(bytes), &["names.txt: "]);
        }
    }
}

#[test]
fn mistyped_symbol_files_never_panic() {
    let mut rng = ChaCha8Rng::seed_from_u64(4);
    let stripped = Program::from_segments("game", Abi::N32, None, vec![]).unwrap();
    for sample in SAMPLES.iter().cycle().take(6000) {
        let mut bytes = sample.as_bytes().to_vec();
        for _ in 0..rng.random_range(1..4) {
            let at = rng.random_range(0..bytes.len());
            bytes[at] = *b"\0\n\t \",;:=_()<f9\xff".choose(&mut rng).unwrap();
        }
        assert_usable_or_named(stripped.clone().with_symbol_bytes("bad", &bytes), "bad: ");
    }
}
