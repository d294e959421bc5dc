//! The PS1's CPU, against what ps2autotests recorded on the PS2's I/O processor, an R3000A too.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use goblin::elf::Elf;
use goblin::elf::reloc::{R_MIPS_26, R_MIPS_32, R_MIPS_HI16};
use shakedown_machine::{Abi, Error, Machine, Model, Program, Ptr, Result};

const PROGRAMS: [&str; 7] = [
    "alu",
    "branch",
    "branchdelay",
    "hilodelay",
    "lsu",
    "lsudelay",
    "muldiv",
];
/// The modules are linked for address 0. Their low halves stay as they are.
const BASE: u32 = 0x10_0000;

/// A machine with the module loaded, its entry and its `printf`.
fn load(path: &Path) -> (Machine, u32, u32) {
    let file = std::fs::read(path).unwrap();
    let elf = Elf::parse(&file).unwrap();
    let segments = vec![(BASE, file[elf.program_headers[1].file_range()].to_vec())];
    let program = Program::from_segments("module", Abi::O32Soft, None, segments).unwrap();
    let mut machine = Machine::new(&program, Model::Console).unwrap();
    for relocation in elf.shdr_relocs.iter().flat_map(|(_, all)| all) {
        let addend = match relocation.r_type {
            R_MIPS_32 => BASE,
            R_MIPS_26 => BASE >> 2,
            R_MIPS_HI16 => BASE >> 16,
            _ => 0,
        };
        let place = Ptr::<u32>::new(BASE + relocation.r_offset as u32);
        machine
            .write(place, machine.read(place).unwrap() + addend)
            .unwrap();
    }
    let find = |name| {
        let symbol = (elf.syms.iter()).find(|it| elf.strtab.get_at(it.st_name) == Some(name));
        symbol.map(|it| BASE + it.st_value as u32)
    };
    if let Some(import) = find("memcpy") {
        machine.hook(import, memcpy).unwrap();
    }
    (machine, BASE + elf.entry as u32, find("printf").unwrap())
}

fn memcpy(machine: &mut Machine) -> Result<()> {
    let mut arguments = machine.args();
    let [to, from, count] = [arguments.int()?, arguments.int()?, arguments.int()?];
    let bytes = machine.bytes(from as u32, count as usize)?.to_vec();
    machine.write_bytes(to as u32, &bytes)
}

/// As much of `printf` as the programs use.
fn format(machine: &Machine) -> Result<String> {
    let text =
        |address: i32| Ok(String::from_utf8_lossy(machine.c_string(address as u32)?).into_owned());
    let mut arguments = machine.args();
    let pattern: Result<String> = text(arguments.int()?);
    let pattern = pattern?;
    let mut parts = pattern.split('%');
    let mut line = parts.next().unwrap().to_owned();
    for part in parts {
        let (width, rest) = part.split_at(part.find(['s', 'd', 'x']).unwrap());
        let (width, value) = (
            width.trim_end_matches('l').parse().unwrap_or(0),
            arguments.int()?,
        );
        line += &match &rest[..1] {
            "s" => text(value)?,
            "d" if part.starts_with('+') => format!("{value:+}"),
            "d" => format!("{value:0width$}"),
            _ => format!("{value:0width$x}"),
        };
        line += &rest[1..];
    }
    Ok(line)
}

#[test]
#[cfg_attr(not(ps2autotests), ignore = "needs PS2AUTOTESTS")]
fn the_modules_print_what_the_console_printed() {
    let root = PathBuf::from(std::env::var_os("PS2AUTOTESTS").unwrap()).join("tests/cpu/iop");
    for jumps in [u32::MAX, 0] {
        let (mut lines, mut missed) = (0, Vec::new());
        for name in PROGRAMS {
            let (mut machine, entry, printf) = load(&root.join(name).with_extension("irx"));
            let printed = Arc::new(Mutex::new(String::new()));
            let sink = printed.clone();
            let print = move |machine: &mut Machine| {
                let text = format(machine)?;
                *sink.lock().unwrap() += &text;
                // The recording ends there, though `lsudelay` goes on.
                if text.contains("TEST END") {
                    Err(Error::Exit(0))
                } else {
                    Ok(())
                }
            };
            machine.hook(printf, print).unwrap();
            machine.driver().translate_after(jumps);
            let end = machine.call(entry, &[]).unwrap_err();
            assert!(matches!(end, Error::Exit(0)), "{name}: {end}");

            let recorded =
                std::fs::read_to_string(root.join(name).with_extension("expected")).unwrap();
            let printed = printed.lock().unwrap();
            assert_eq!(printed.lines().count(), recorded.lines().count(), "{name}");
            lines += recorded.lines().count();
            let wrong = printed
                .lines()
                .zip(recorded.lines())
                .filter(|(a, b)| a != b);
            missed.extend(wrong.map(|(ours, theirs)| format!("{name}: {theirs}, not {ours}")));
        }
        assert_eq!((lines, missed), (981, vec![]));
    }
}
