//! Bad files and bad options, for every command that takes them.

use shakedown_fixtures::CAMERA;

use crate::shell::Shell;

#[test]
fn a_bad_executable_is_named_with_the_cause() {
    let shell = Shell::new();
    shell.write("cut.elf", &CAMERA[..2000]);
    shell.write("notes.txt", "not a program\n".repeat(10));
    let mut foreign = CAMERA.to_vec();
    foreign[18] = 3;
    shell.write("x86.elf", foreign);
    for (file, cause) in [
        ("missing.elf", "No such file"),
        ("cut.elf", "truncated"),
        ("notes.txt", "not an ELF"),
        ("x86.elf", "MIPS"),
        ("DATA", "directory"),
    ] {
        for command in [
            "run --elf {}",
            "replay 0 --elf {}",
            "record camera out.rec --elf {}",
            "call {} main",
            "exec {}",
            "symbols {}",
        ] {
            shell.fails(&command.replace("{}", file), 2, &[file, cause]);
        }
        shell.run(&format!("probe --side original --elf {file}"), 2);
    }
}

#[test]
fn a_bad_symbol_file_is_named() {
    let shell = Shell::new();
    shell.write("names.txt", "good = 0x100008;\nbad = zzz;\n");
    for command in ["run", "replay 0", "call GAME.ELF good", "symbols GAME.ELF"] {
        let line = format!("{command} --symbols names.txt");
        shell.fails(&line, 2, &["names.txt", "line 2"]);
    }
}

#[test]
fn a_misspelt_name_gets_a_suggestion() {
    let shell = Shell::new();
    shell.fails(
        "call GAME.ELF cameraShak",
        2,
        &["did you mean `cameraShake"],
    );
    shell.fails("run camra", 2, &["similar", "'camera'"]);
    shell.fails("run --float consol", 2, &["similar", "'console'"]);
    shell.fails("run --sead 1", 2, &["similar", "'--seed'"]);
    shell.fails("repaly 1", 2, &["similar", "'replay'"]);
}

#[test]
fn an_impossible_option_is_refused() {
    let shell = Shell::new();
    for (arguments, cause) in [
        ("run --runs 0", "at least 1"),
        ("run --frames 0", "at least 1"),
        ("run --jobs 0", "at least 1"),
        ("run --frames 99999999", "too many"),
        ("run --seed -1", "whole number"),
        ("run --runs 1e3", "whole number"),
        ("run --shard 0/2", "no shard 0/2"),
        ("run --shard 2", "K/N"),
        ("run --port-cmd ''", "--port-cmd"),
        ("run --port-timeout 1", "--port-cmd"),
        ("run --port-cmd cat --port-timeout 1e99", "seconds"),
        ("run --shrink-time 0", "seconds"),
        ("run --regressions nowhere", "nowhere"),
        ("replay 0 --frame 400", "the last is 399"),
        ("replay camera", "neither a seed nor a file"),
        ("replay GAME.ELF", "GAME.ELF"),
        ("call GAME.ELF", "<FUNC>"),
    ] {
        shell.fails(arguments, 2, &[cause]);
    }
}

#[test]
fn an_output_path_replaces_only_its_own_kind_of_file() {
    let shell = Shell::new();
    shell.write("index.html", "<!doctype html><title>Mine</title>");
    shell.run("record camera a.rec --runs 1", 0);
    for (arguments, file) in [
        ("record camera GAME.ELF", "GAME.ELF"),
        ("record camera index.html", "index.html"),
        ("run --elf GAME.ELF --html GAME.ELF", "GAME.ELF"),
        ("replay 0 --html index.html", "index.html"),
        ("check a.rec --html a.rec", "a.rec"),
    ] {
        let before = shell.read(file);
        shell.fails(arguments, 2, &[file]);
        assert_eq!(shell.read(file), before, "{arguments}");
    }
    shell.fails("run --html nowhere/page.html", 2, &["nowhere"]);
    shell.fails("run --html cocos", 2, &["cocos", ".html"]);
}
