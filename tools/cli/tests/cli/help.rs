//! `--help` and `completions`.

use crate::shell::{Shell, WRONG_PORT, assert_has};

/// The indented lines under a heading.
fn section<'a>(help: &'a str, heading: &str) -> Vec<&'a str> {
    let lines = help.lines().skip_while(|&line| line != heading).skip(1);
    lines.map_while(|line| line.strip_prefix("  ")).collect()
}

#[test]
fn every_command_has_examples_and_they_work() {
    let shell = Shell::new();
    shell.write("symbol_addrs.txt", "start = 0x100008;\n");
    shell.write("shake_probe", "#!/bin/sh\nexec shakedown probe\n");
    shell.run(&format!("run {WRONG_PORT} --save-in saved"), 1);
    shell.line("chmod +x shake_probe && mv saved/* scenario.json", 0);
    crate::compare::add_example(&shell);
    shell.line("cp expected/enemy.o build", 0);

    let help = shell.run("--help", 0).out;
    let rows = section(&help, "Commands:");
    let names = rows.iter().filter_map(|row| row.split(' ').next());
    let commands: Vec<_> = names.filter(|&name| name != "help").collect();
    assert_eq!(commands.len(), 11);
    for command in commands {
        let help = shell.run(&format!("{command} --help"), 0).out;
        let examples = section(&help, "Examples:");
        assert_has(&examples.concat(), &[&format!("shakedown {command} ")]);
        for example in examples {
            shell.line(example, 0);
        }
    }
}

#[test]
fn no_command_is_bad_usage() {
    assert_has(
        &Shell::new().run("", 2).err,
        &["Usage: shakedown <COMMAND>"],
    );
}

#[test]
fn bash_completes_options_and_suites() {
    let shell = Shell::new();
    for (start, completed) in [("--sha", "--shard\n"), ("coc", "cocos\n")] {
        let line = format!(
            "source <(shakedown completions bash); COMP_WORDS=(shakedown run {start}); \
             COMP_CWORD=2; _shakedown shakedown {start} run; echo ${{COMPREPLY[@]}}"
        );
        assert_eq!(shell.line(&line, 0).out, completed);
    }
}
