//! Headers, segments and the executable's own symbols.

use shakedown_program::{Abi, Program, RAM_SIZE, Result};

use crate::build::{PROGRAM_HEADERS, game, patched, words};
use crate::{assert_fails, file, word};

const FLAGS: usize = 36;
const SECTION_TABLE: usize = 32;

fn with_words(offset: usize, values: &[u32]) -> Result<Program> {
    Program::from_bytes("game.elf", patched(game(), offset, &words(values)))
}

#[test]
fn only_segments_with_bytes_load_but_all_take_space() {
    let program = Program::from_bytes("game.elf", game()).unwrap();
    let segments: Vec<_> = program
        .segments()
        .map(|(at, bytes)| (at, bytes.len()))
        .collect();
    assert_eq!(segments, [(0x10_0000, 32)]);
    assert_eq!(
        (program.entry(), program.gp()),
        (0x10_0008, Some(0x10_8000))
    );
    assert_eq!(program.end(), 0x10_4000);
    assert_eq!(program.bytes(), game());
    assert_eq!(program.program_headers()[1].memory_size, 0x3000);
}

#[test]
fn gp_falls_back_to_its_symbol() {
    let recorded = game()
        .windows(4)
        .position(|it| it == words(&[0x10_8000]))
        .unwrap();
    assert_eq!(with_words(recorded, &[0]).unwrap().gp(), Some(0x10_7000));
}

#[test]
fn symbols_without_an_address_are_dropped_and_names_are_shift_jis() {
    let program = Program::from_bytes("game.elf", game()).unwrap();
    let mut names: Vec<_> = program
        .symbols()
        .map(|symbol| symbol.name.as_str())
        .collect();
    names.dedup();
    assert_eq!(names, ["main", "copy", "カメラ", "_gp"]);
}

#[test]
fn a_repeated_name_means_the_lowest_and_then_largest_function() {
    let program = Program::from_bytes("game.elf", game()).unwrap();
    let copy = program.symbol("copy").unwrap();
    assert_eq!((copy.address, copy.size), (0x10_0010, 8));
}

#[test]
fn the_abi_comes_from_the_flags() {
    for (flags, abi) in [
        (0x2092_4000, Abi::Eabi64),
        (0x2092_4001, Abi::Eabi64),
        (0x2092_0021, Abi::N32),
        (0x5000_1007, Abi::O32),
        (0x7000_1007, Abi::O32),
    ] {
        assert_eq!(with_words(FLAGS, &[flags]).unwrap().abi(), abi);
    }
}

#[test]
fn files_for_other_machines_are_refused_by_name() {
    for (flags, why) in [
        (0x9000_1407, "release 6"),
        (0x7200_1007, "microMIPS"),
        (0x10a2_3001, "this CPU and ABI"),
        (0x2092_1001, "this CPU and ABI"),
    ] {
        assert_fails(with_words(FLAGS, &[flags]), &["game.elf", why]);
    }
    let cartridge = std::fs::read(crate::file("cartridge.elf")).unwrap();
    let big_endian = patched(cartridge, FLAGS, &[0x70]);
    for (bytes, why) in [
        (big_endian, "big-endian"),
        (patched(game(), 4, &[2]), "64-bit"),
        (patched(game(), 18, &[3]), "not MIPS"),
        (patched(game(), 16, &[4]), "neither a linked executable"),
        (b"#!/bin/sh".to_vec(), "not an ELF"),
    ] {
        assert_fails(Program::from_bytes("game.elf", bytes), &["game.elf", why]);
    }
}

#[test]
fn segments_in_mirrors_load_into_ram() {
    let program = with_words(PROGRAM_HEADERS + 8, &[0x8010_0000]).unwrap();
    assert_eq!(word(&program, 0x10_0004), 2);
}

#[test]
fn absurd_segments_are_refused() {
    let [offset, address, file_size, memory_size] = [4, 8, 16, 20].map(|it| PROGRAM_HEADERS + it);
    for (field, value, why) in [
        (offset, u32::MAX, "short of segment 0"),
        (file_size, u32::MAX, "short of segment 0"),
        (
            address,
            RAM_SIZE - 4,
            "segment 0: 0x1000 bytes at 0x01fffffc do not fit",
        ),
        (memory_size, u32::MAX, "segment 0: 0xffffffff bytes"),
        (memory_size, 4, "segment 0: file size 0x20 exceeds"),
        (memory_size + 32, 0x7000_0000, "segment 1"),
    ] {
        assert_fails(with_words(field, &[value]), &["game.elf", why]);
    }
    let raw = Program::from_segments("raw", Abi::O32, None, vec![(RAM_SIZE - 2, vec![0; 4])]);
    assert_fails(raw, &["raw: segment 0"]);
}

#[test]
fn a_section_table_past_the_end_loads_without_symbols() {
    let program = with_words(SECTION_TABLE, &[0x100_0000]).unwrap();
    assert_eq!(word(&program, 0x10_0000), 1);
    assert_fails(
        program.symbol("main"),
        &["game.elf", "has no symbols", "section table"],
    );
}

#[test]
fn files_past_the_size_limits_are_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((512 << 20) + 1).unwrap();
    assert_fails(Program::open(&file), &["512 MiB limit"]);
    let program = Program::from_bytes("game.elf", game()).unwrap();
    assert_fails(program.with_symbols(&file), &["64 MiB limit"]);
}

#[test]
fn code_for_64_bit_fpu_registers_is_refused() {
    for name in ["fp64.elf", "fp64-bare.elf"] {
        assert_fails(Program::open(file(name)), &[name, "64-bit FPU registers"]);
    }
}

#[test]
fn a_segment_that_only_describes_the_file_may_lie_outside_ram() {
    let program = Program::open(file("far-flags.elf")).unwrap();
    assert!(
        program
            .program_headers()
            .iter()
            .any(|it| it.kind == 1 && it.address >= RAM_SIZE)
    );
    assert_ne!(word(&program, program.address("twice").unwrap()), 0);
}

#[test]
fn mdebug_supplies_the_names_that_the_symbol_table_lacks() {
    let bytes = std::fs::read(file("mdebug.elf")).unwrap();
    let program = Program::from_bytes("game.elf", bytes.clone()).unwrap();
    let [helper, twice] = ["helper", "twice"].map(|name| program.symbol(name).unwrap());
    assert_eq!(program.describe(helper.address + 4), "helper+0x4");
    assert_eq!(
        (helper.address + helper.size).next_multiple_of(8),
        twice.address
    );

    let magic = bytes
        .windows(4)
        .position(|it| it == [9, 0x70, 0, 0])
        .unwrap();
    let damaged = Program::from_bytes("game.elf", patched(bytes, magic + 32, &[0xff; 4])).unwrap();
    assert_fails(damaged.symbol("helper"), &[".mdebug section is damaged"]);
}
