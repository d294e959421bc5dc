//! PCSX2's save states.

use std::io::Write;

use shakedown_program::{Program, RAM_SIZE, Result};
use zip::CompressionMethod::{self, Deflated, Stored, Zstd};
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::build::{game, patched};
use crate::{assert_fails, word};

fn with_state(method: CompressionMethod, members: &[(&str, Vec<u8>)], cut: u64) -> Result<Program> {
    let file = tempfile::Builder::new().suffix(".p2s").tempfile().unwrap();
    let mut zip = ZipWriter::new(file.as_file());
    for (name, bytes) in members {
        zip.start_file(
            *name,
            SimpleFileOptions::default().compression_method(method),
        )
        .unwrap();
        zip.write_all(bytes).unwrap();
    }
    let written = zip.finish().unwrap();
    written
        .set_len(written.metadata().unwrap().len() - cut)
        .unwrap();
    Program::from_bytes("game.elf", game())?.with_ram(&file)
}

#[test]
fn a_save_state_gives_ram_the_scratchpad_and_vu0s_memory() {
    let members = [
        ("PCSX2 Savestate Version.id", vec![0; 36]),
        (
            "eeMemory.bin",
            patched(vec![0; RAM_SIZE as usize], 0x10_0000, &[9]),
        ),
        ("Scratchpad.bin", vec![5; 0x4000]),
        ("vu0Memory.bin", vec![6; 0x1000]),
    ];
    for method in [Deflated, Zstd] {
        let program = with_state(method, &members, 0).unwrap();
        assert_eq!(word(&program, 0x10_0000), 9);
        let other: Vec<_> = program.other_memory().map(|(at, it)| (at, it[0])).collect();
        assert_eq!(other, [(0x7000_0000, 5), (0x1100_4000, 6)]);
    }
}

#[test]
fn another_zip_is_refused() {
    let small = [("eeMemory.bin", vec![0; 100])];
    assert_fails(
        with_state(Stored, &small, 0),
        &[".p2s: eeMemory.bin: 100 bytes"],
    );
    assert_fails(
        with_state(Stored, &small, 30),
        &[".p2s: not a whole save state"],
    );
    assert_fails(
        with_state(Stored, &[("a", vec![])], 0),
        &["it has no eeMemory.bin"],
    );
}
