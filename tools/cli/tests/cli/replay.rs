//! `replay`, and the commands that reports print.

use serde_json::Value;
use shakedown_suites::NAMES;

use crate::shell::{Shell, WRONG_PORT, assert_has, text};

#[test]
fn the_printed_commands_show_the_same_divergence() {
    let shell = Shell::new();
    shell.write("it's my game.elf", shell.read("GAME.ELF"));
    let options = "--seed 9 --frames 30 --float truncate --elf \"it's my game.elf\"";
    let run = format!("run {options} --port-cmd 'shakedown probe' --save-in 'a b'");
    let found = &shell.json(&run, 1)["divergence"];
    let replay = |command: &Value| shell.line(&format!("{} --json", text(command)), 1).json();

    let again = replay(&found["replay"]);
    for key in ["seed", "frame", "field", "original", "port", "replay"] {
        assert!(!found[key].is_null(), "{key}");
        assert_eq!(again["divergence"][key], found[key], "{key}");
    }
    let shrunk = replay(&found["shrunk"]["replay"]);
    assert_eq!(shrunk["frames"], found["shrunk"]["frames"]);
    assert_has(&shell.run(&run, 1).out, &[text(&found["replay"])]);
}

#[test]
fn a_seed_replays_the_scenario_of_the_run() {
    let shell = Shell::new();
    for suite in NAMES {
        let run = shell.json(&format!("run {suite} --seed 3 --runs 1 --frames 25"), 0);
        let replay = shell.json(&format!("replay 0x3 --suite {suite} --frames 25"), 0);
        for key in ["status", "seed", "runs", "frames", "values", "stats"] {
            assert_eq!(replay[key], run[key], "{suite}: {key}");
        }
        assert_eq!(replay["timeline"].as_array().unwrap().len(), 25);
    }
}

#[test]
fn one_frame_is_traced_by_calls_or_by_instructions() {
    let shell = Shell::new();
    let [plain, calls, instructions] = ["", "--trace", "--instructions"]
        .map(|flag| shell.run(&format!("replay 1 --frame 5 {flag}"), 0).out);
    assert!(plain.starts_with("frame 5\n") && !plain.contains("frame 6"));
    assert!(!plain.contains("call cameraSet") && !calls.contains("jr "));
    assert_has(&calls, &["call cameraSet", "(hooked)"]);
    assert_has(&instructions, &["call cameraSet", "jr "]);
    assert_eq!(instructions.lines().last(), plain.lines().last());
}

#[test]
fn a_file_names_its_own_suite() {
    let shell = Shell::new();
    let port = WRONG_PORT.replace("probe", "probe field");
    let report = shell.json(&format!("run field {port}"), 1);
    let file = text(&report["divergence"]["shrunk"]["file"]);
    assert_eq!(shell.json(&format!("replay {file}"), 0)["suite"], "field");
    shell.fails(&format!("replay {file} --suite cocos"), 2, &[file, "field"]);
    shell.fails(&format!("replay {file} --frames 1"), 2, &["--frame N"]);

    let saved = String::from_utf8(shell.read(file)).unwrap();
    shell.write("mine.json", saved.replace("\"field\"", "\"mine\""));
    shell.fails("replay mine.json", 2, &["mine.json", "`mine`"]);
}

#[test]
fn a_long_scenario_is_shown_one_frame_at_a_time() {
    let shell = Shell::new();
    let run =
        "run --runs 1 --frames 20001 --no-shrink --port-cmd 'shakedown probe --float truncate'";
    let divergence = &shell.json(run, 1)["divergence"];
    let shown = shell.line(text(&divergence["replay"]), 1).out;
    assert!(
        shown.starts_with(&format!("frame {}\n", divergence["frame"])),
        "{shown}"
    );
}
