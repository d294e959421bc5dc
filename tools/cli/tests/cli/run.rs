//! `run` and `merge`.

use shakedown_suites::NAMES;

use crate::shell::{Shell, WRONG_PORT, assert_has, text};

#[test]
fn the_default_run_is_twelve_equal_scenarios() {
    let shell = Shell::new();
    let printed = shell.run("run", 0);
    assert_has(&printed.out, &["EQUAL: 12 runs from seed 0, 4,800 frames"]);
    assert_eq!(printed.err, "");
    let report = shell.json("run", 0);
    assert_eq!(report["status"], "equal");
    assert_eq!(
        [&report["seed"], &report["runs"], &report["frames"]],
        [0, 12, 4800]
    );
    assert!(report["stats"].is_object() && report["divergence"].is_null());
}

#[test]
fn every_suite_takes_the_scenario_options() {
    let shell = Shell::new();
    for suite in NAMES {
        let line = format!("run {suite} --seed 0x10 --runs 3 --frames 20 --float truncate");
        let report = shell.json(&format!("{line} --jobs 1"), 0);
        assert_eq!(
            [&report["seed"], &report["runs"], &report["frames"]],
            [16, 3, 60]
        );
        assert_eq!([&report["suite"], &report["float"]], [*suite, "truncate"]);
        assert_eq!(shell.json(&format!("{line} --jobs 3"), 0), report);
    }
}

#[test]
fn a_users_executable_is_run_and_named() {
    let shell = Shell::new();
    shell.write("moved/MY.ELF", shakedown_fixtures::CAMERA_MOVED);
    let report = shell.json("run CAMERA --runs 2 --elf moved/MY.ELF", 0);
    assert_eq!(report["executable"]["name"], "moved/MY.ELF");
}

#[test]
fn unreached_code_is_listed_on_request() {
    let shell = Shell::new();
    let line = "run --runs 1 --frames 1";
    assert!(!shell.run(line, 0).out.contains("$"));
    assert_has(
        &shell.run(&format!("{line} --unreached"), 0).out,
        &["not run\n", "$"],
    );
}

#[test]
fn a_shrunk_scenario_is_saved_and_serves_as_a_regression() {
    let shell = Shell::new();
    let report = shell.json(&format!("run {WRONG_PORT} --save-in saved"), 1);
    let file = text(&report["divergence"]["shrunk"]["file"]);
    assert_has(file, &["/saved/"]);

    assert_eq!(
        shell.json("run --runs 1 --regressions saved", 0)["regressions"],
        1
    );
    let report = shell.json(
        &format!("run {WRONG_PORT} --regressions saved --no-shrink"),
        1,
    );
    assert!(file.ends_with(text(&report["divergence"]["file"])));
    assert!(report["divergence"]["shrunk"].is_null());
}

#[test]
fn a_page_is_written_and_may_be_written_again() {
    let shell = Shell::new();
    shell.json("run --runs 1 --frames 20 --html page.html", 0);
    let equal = shell.read("page.html");
    shell.json(
        &format!("replay 0 --frames 20 {WRONG_PORT} --html page.html"),
        1,
    );
    assert_has(
        &String::from_utf8_lossy(&equal),
        &["<!doctype html>", "STANDIN.ELF"],
    );
    assert_ne!(shell.read("page.html"), equal);
}

fn write_shards(shell: &Shell, run: &str, status: i32) {
    for part in 1..=3 {
        shell.run(
            &format!("{run} --shard {part}/3 --json > {part}.json"),
            status,
        );
    }
}

#[test]
fn merged_shards_equal_the_whole_run() {
    let shell = Shell::new();
    let wrong = format!("run --runs 7 --frames 50 {WRONG_PORT} --no-shrink");
    for (run, status) in [("run --seed 5 --runs 7 --frames 50", 0), (&wrong, 1)] {
        write_shards(&shell, run, status);
        let merge = "merge 3.json 1.json 2.json";
        assert_eq!(shell.json(merge, status), shell.json(run, status));
        assert_eq!(shell.run(merge, status).out, shell.run(run, status).out);
    }
}

#[test]
fn an_incomplete_merge_is_never_equal() {
    let shell = Shell::new();
    write_shards(&shell, "run --runs 6 --frames 5", 0);
    shell.fails("merge 1.json 3.json", 2, &["seeds 2 to 3"]);
    shell.fails("merge 1.json 2.json 2.json 3.json", 2, &["seeds 2 to 3"]);
    shell.write("cut.json", &shell.read("2.json")[..100]);
    shell.fails(
        "merge 1.json cut.json 3.json",
        2,
        &["cut.json", "line 1", "--json"],
    );
    shell.run("run --runs 6 --frames 6 --shard 2/3 --json > 2.json", 0);
    shell.fails("merge 1.json 2.json 3.json", 2, &["numbers of frames"]);
    shell.run("run --elf missing --json > 2.json", 2);
    shell.fails("merge 1.json 2.json 3.json", 2, &["2.json"]);
}

#[test]
fn a_shard_without_scenarios_is_not_equal() {
    let report = Shell::new().json("run --runs 1 --shard 1/2", 2);
    assert_eq!(report["status"], "empty");
}

#[test]
fn shards_with_different_symbol_files_are_not_merged() {
    let shell = Shell::new();
    shell.write("names.txt", "extra = 0x100100;\n");
    shell.run("run --runs 2 --frames 2 --shard 1/2 --json > 1.json", 0);
    shell.run(
        "run --runs 2 --frames 2 --shard 2/2 --symbols names.txt --json > 2.json",
        0,
    );
    shell.fails("merge 1.json 2.json", 2, &["different symbols"]);
}

#[test]
fn a_suite_starts_from_a_dump_of_ram_and_so_does_its_replay() {
    let (shell, mut ram) = (Shell::new(), vec![0; 32 << 20]);
    let program =
        shakedown_machine::Program::from_bytes("camera", shakedown_fixtures::CAMERA).unwrap();
    for (address, bytes) in program.segments() {
        ram[address as usize..][..bytes.len()].copy_from_slice(bytes);
    }
    shell.write("ram.bin", &ram);
    let run = "run --runs 1 --frames 9 --search 0 --ram ram.bin";
    assert_eq!(shell.json(run, 0)["status"], "equal");

    ram[program.address("oscillator").unwrap() as usize] = 7;
    shell.write("ram.bin", &ram);
    let report = shell.json(run, 1);
    assert_eq!(report["divergence"]["field"], "osc");
    let replay = report["divergence"]["replay"].as_str().unwrap();
    assert!(replay.contains(" --ram ram.bin"), "{replay}");
}

#[test]
fn a_hook_reaches_every_command_that_runs_the_original() {
    let (shell, hook) = (Shell::new(), "--hook cameraShockAbsorber=nop");
    let report = shell.json(&format!("run --no-shrink {hook}"), 1);
    assert_has(&report["waived"].to_string(), &["cameraShockAbsorber=nop"]);
    shell.line(text(&report["divergence"]["replay"]), 1);
    shell.run(&format!("record camera a.rec --runs 1 {hook}"), 0);
    shell.run("check a.rec", 1);
    let port = format!("--port-cmd 'shakedown probe --side original {hook}'");
    shell.run(&format!("run --runs 1 --no-shrink {port}"), 1);
    shell.fails("run --hook absent=nop", 2, &["absent"]);
}
