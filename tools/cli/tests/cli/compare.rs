//! `compare`, on the example project.

use crate::shell::{Shell, assert_has};

pub fn add_example(shell: &Shell) {
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/compare");
    shell.line(&format!("cp -r '{example}'/* ."), 0);
}

fn example() -> Shell {
    let shell = Shell::new();
    add_example(&shell);
    shell
}

#[test]
fn the_manual_shows_what_the_example_prints() {
    let manual = include_str!("../../../../docs/compare.md");
    let printed = example().run("compare", 1).out;
    // The number of trials changes with any tuning of the search.
    let lines = printed
        .lines()
        .map(|it| it.split_once(" trials ").map_or(it, |it| it.1));
    assert_has(manual, &Vec::from_iter(lines));
}

#[test]
fn json_and_the_exit_status_give_the_verdicts() {
    let shell = example();
    let report = shell.json("compare expected/enemy.o build/enemy.o", 1);
    assert_eq!(report["status"], "diverged");
    let verdicts = report["functions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| [&it["name"], &it["verdict"]]);
    let wanted = [
        ["enemy_heal", "identical"],
        ["enemy_count", "equal"],
        ["enemy_hit", "diverged"],
    ];
    assert_eq!(
        serde_json::json!(Vec::from_iter(verdicts)),
        serde_json::json!(wanted)
    );
    assert_eq!(shell.json("compare enemy_count", 0)["status"], "equal");
    assert_eq!(
        shell.json("compare enemy_count --search 0", 4)["status"],
        "inconclusive"
    );
    assert_has(
        &shell.run("compare GAME.ELF build/enemy.o", 4).out,
        &["no function in common"],
    );
}

#[test]
fn a_baseline_and_a_saved_input_work_as_printed() {
    let shell = example();
    let printed = shell.run("compare enemy_hit", 1).out;
    let option = printed
        .lines()
        .find_map(|it| it.split_once(" add "))
        .unwrap()
        .1;
    assert_has(
        &shell.run(&format!("compare --search 0 {option}"), 1).out,
        &["difficulty = 3"],
    );
    shell.run("compare --save-baseline known.json", 0);
    assert_has(
        &shell.run("compare --baseline known.json", 0).out,
        &["1 in the baseline", "2 from the cache"],
    );
}

#[test]
fn bad_usage_says_what_is_missing() {
    Shell::new().fails("compare", 2, &["objdiff.json"]);
    let shell = example();
    shell.fails("compare expected/enemy.o absent.o", 2, &["absent.o"]);
    shell.fails("compare enemy_miss", 2, &["enemy_miss"]);
    shell.fails("compare --html ctx.c", 2, &["ctx.c", "left alone"]);
}
