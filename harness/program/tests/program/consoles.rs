//! Files for the PS1 and the N64, and how a file's console is chosen.

use shakedown_program::{Console, Program};

use crate::build::{patched, words};
use crate::{assert_fails, file};

const FLAGS: usize = 36;

fn bytes(name: &str) -> Vec<u8> {
    std::fs::read(file(name)).unwrap()
}

fn starts(program: &Program) -> Vec<u32> {
    program.segments().map(|it| it.0).collect()
}

#[test]
fn flags_and_addresses_choose_the_console() {
    for (name, console) in [
        ("r3000-soft.elf", Console::Ps1),
        ("r3000-high.elf", Console::Ps1),
        ("r3000-low.elf", Console::Mips32),
        ("cartridge.elf", Console::N64),
        ("../objects/big.o", Console::N64),
    ] {
        let wanted = Some(console).filter(|_| name.ends_with(".o"));
        let program = Program::open_for(file(name), wanted).unwrap();
        assert_eq!(program.console(), console, "{name}");
    }
    let high = Program::open(file("r3000-high.elf")).unwrap();
    assert_eq!(starts(&high), [0x8001_0000]);
}

#[test]
fn an_ambiguous_file_gets_a_question_that_an_option_answers() {
    let later_flags = patched(bytes("r3000-high.elf"), FLAGS, &words(&[0x7000_1001]));
    for bytes in [bytes("r3000.o"), later_flags] {
        assert_fails(
            Program::from_bytes("game", bytes.clone()),
            &["PS1 or for MIPS32?", "--console"],
        );
        for console in [Console::Ps1, Console::Mips32] {
            let program = Program::from_bytes_for("game", bytes.clone(), Some(console));
            assert_eq!(program.unwrap().console(), console);
        }
        let wrong = Program::from_bytes_for("game", bytes, Some(Console::N64));
        assert_fails(wrong, &["little-endian, unlike the N64"]);
    }
    assert_eq!(
        (" PSX ".parse(), "n64".parse()),
        (Ok(Console::Ps1), Ok(Console::N64))
    );
}

#[test]
fn a_ps_x_exe_loads_by_its_header() {
    let header = patched(vec![0; 0x800], 0, b"PS-X EXE");
    let header = patched(
        header,
        0x10,
        &words(&[0x8001_0008, 0x8001_8000, 0x8001_0000, 0x800]),
    );
    let program = Program::from_bytes("SLUS", [&header[..], &[7; 16]].concat()).unwrap();
    assert_eq!(
        (program.console(), program.entry()),
        (Console::Ps1, 0x8001_0008)
    );
    assert_eq!(
        (program.gp(), program.end()),
        (Some(0x8001_8000), 0x8001_0800)
    );
    assert!(program.segments().eq([(0x8001_0000, &[7; 16][..])]));
    assert_fails(Program::from_bytes("SLUS", header), &["SLUS", "truncated"]);
}

#[test]
fn a_cartridge_leaves_out_what_the_cpu_never_sees_and_maps_its_overlays() {
    let program = Program::open(file("cartridge.elf")).unwrap();
    assert_eq!(starts(&program), [0x8000_0400]);
    assert_fails(program.address("cave"), &["overlay cave"]);
    let program = program.with_overlay("cave").unwrap();
    assert_eq!(program.address("cave").unwrap(), 0x7f00_0000);
    assert!(program.mapped().any(|it| it.contains(&0x7f00_0004)));
    assert_eq!(program.segments().last().unwrap().1[4..8], [0x24, 2, 0, 2]);
    assert_fails(
        Program::from_bytes("game.z64", &b"\x80\x37\x12\x40"[..]),
        &["an N64 ROM"],
    );
}

#[test]
fn a_dump_of_an_n64_may_have_its_words_either_way_round() {
    let program = Program::open(file("cartridge.elf")).unwrap();
    let ram = patched(
        vec![0; 4 << 20],
        0x400,
        program.segments().next().unwrap().1,
    );
    let reversed = Vec::from_iter(ram.chunks(4).flat_map(|word| word.iter().rev()).copied());
    let dump = tempfile::NamedTempFile::new().unwrap();
    let load = |bytes: &[u8]| {
        std::fs::write(&dump, bytes).unwrap();
        program.clone().with_ram(&dump)
    };
    for bytes in [&ram, &reversed] {
        assert!(
            load(bytes)
                .unwrap()
                .segments()
                .eq([(0x8000_0000, &ram[..])])
        );
    }
    assert_fails(load(&vec![0; 4 << 20]), &["byte order is unknown"]);
    assert_fails(load(&ram[1..]), &["4194304 or 8388608"]);
}
