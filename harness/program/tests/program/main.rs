//! Tests of the loader through its public API.

mod build;
mod consoles;
mod damage;
mod executables;
mod libraries;
mod linking;
mod names;
mod objects;
mod overlay_sections;
mod overlays;
mod save_states;
mod stand_ins;
mod symbol_files;

use shakedown_program::{Abi, Program, RAM_SIZE, Result};

/// One of the files that `tests/files/Makefile` links.
fn file(name: &str) -> std::path::PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/files", name]
        .iter()
        .collect()
}

/// A stripped program with code at 0x100000..0x200000, and the names in `text`.
fn with_symbols(text: impl AsRef<[u8]>) -> Result<Program> {
    Program::from_segments(
        "game",
        Abi::Eabi64,
        None,
        vec![(0x10_0000, vec![0; 0x10_0000])],
    )?
    .with_symbol_bytes("names.txt", text.as_ref())
}

/// The word that a machine would start with at `address`.
fn word(program: &Program, address: u32) -> u32 {
    let mut ram = vec![0; RAM_SIZE as usize];
    for (start, bytes) in program.segments() {
        ram[start as usize..][..bytes.len()].copy_from_slice(bytes);
    }
    u32::from_le_bytes(*ram[address as usize..].first_chunk().unwrap())
}

#[track_caller]
fn assert_fails<T: std::fmt::Debug>(result: Result<T>, parts: &[&str]) {
    let message = result.unwrap_err().to_string();
    for part in parts {
        assert!(
            message.contains(part),
            "`{part}` is missing from: {message}"
        );
    }
}
