//! Programs that others built hold no instruction that the machine does not know.

use std::path::{Path, PathBuf};

use goblin::elf::Elf;
use shakedown_machine::{Machine, Model, Program};

fn executables(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries
            .flat_map(|entry| executables(&entry.unwrap().path()))
            .collect(),
        Err(_) if path.extension().is_some_and(|extension| extension == "elf") => vec![path.into()],
        Err(_) => Vec::new(),
    }
}

/// Checks the `.text` of every `.elf` under the folder that `variable` names.
fn scan(variable: &str) {
    let files = executables(Path::new(&std::env::var_os(variable).expect(variable)));
    let (mut words, mut unknown) = (0, Vec::new());
    for file in &files {
        let program = Program::open(file).unwrap();
        let machine = Machine::new(&program, Model::Console).unwrap();
        let elf = Elf::parse(program.bytes()).unwrap();
        let sections = elf.section_headers.iter();
        for text in sections.filter(|section| &elf.shdr_strtab[section.sh_name] == ".text") {
            let bytes = &program.bytes()[text.file_range().unwrap()];
            for (address, word) in (text.sh_addr as u32..).step_by(4).zip(bytes.as_chunks().0) {
                let word = program.console().byte_order().word(*word);
                words += 1;
                if machine.code().usage(0, word).is_none() {
                    unknown.push(format!("{}: {word:08x} at {address:#x}", file.display()));
                }
            }
        }
    }
    println!("{words} words in {} files", files.len());
    assert!(words > 0 && unknown.is_empty(), "{}", unknown.join("\n"));
}

#[test]
#[cfg_attr(not(ps2autotests), ignore = "needs PS2AUTOTESTS")]
fn those_of_ps2autotests() {
    scan("PS2AUTOTESTS");
}

#[test]
#[ignore = "run it with SHAKEDOWN_SCAN naming a folder of programs"]
fn those_in_any_folder() {
    scan("SHAKEDOWN_SCAN");
}

/// The entry of each `NAME.elf` returns the number that `NAME.sum` has in hex.
#[test]
#[ignore = "run it with SHAKEDOWN_CHECKSUMS naming a folder of programs, such as Csmith's"]
fn checksums_are_the_hosts_in_both_tiers() {
    let files = executables(Path::new(&std::env::var_os("SHAKEDOWN_CHECKSUMS").unwrap()));
    assert!(!files.is_empty());
    for file in &files {
        let program = Program::open(file).unwrap();
        let expected = std::fs::read_to_string(file.with_extension("sum")).unwrap();
        for jumps in [u32::MAX, 0] {
            let mut machine = Machine::new(&program, Model::Console).unwrap();
            machine.driver().translate_after(jumps);
            let sum = machine.call(program.entry(), &[]).unwrap().int();
            assert_eq!(format!("{sum:08x}"), expected.trim(), "{}", file.display());
        }
    }
    println!("{} programs", files.len());
}
