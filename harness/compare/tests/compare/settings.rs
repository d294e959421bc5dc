//! What only the user knows.

use shakedown_compare::{Compare, Verdict};

use crate::{Bench, assert_has};

#[test]
fn each_kind_of_setting_settles_its_case() {
    let bench = Bench::new();
    for (name, settings) in [
        (
            "bad_table",
            "[function.bad_table]\nranges = { a0 = [4, 9] }",
        ),
        ("bad_edge", "ranges = { 'a0->0x0' = [123457, 200000] }"),
        ("bad_roll", "ranges = { 'roll()' = [3, 9] }"),
        ("bad_float_edge", "ranges = { f12 = [700.0, 900.0] }"),
        ("bad_alias", "distinct = ['a0']"),
        ("bad_global", "accept = ['score', 'lives']"),
        ("bad_argument", "accept = ['play']"),
        ("bad_constant", "accept = ['result']"),
        ("bad_constant", "accept = ['Result']"),
        ("bad_order", "accept = ['operand order']"),
        ("doubt_overflow", "accept = ['overflow']"),
        ("doubt_result", "declare = 'void doubt_result(int);'"),
        (
            "doubt_argument",
            "declare = 'void unknown(void); void doubt_argument(int);'",
        ),
        (
            "doubt_think",
            "declare = 'struct A { int n; void (*think)(struct A *); }; void doubt_think(struct A *);'",
        ),
        (
            "doubt_callback",
            "declare = 'typedef void Think(void *); void doubt_callback(void *, int, Think *);'",
        ),
        (
            "doubt_callback",
            "declare = 'void doubt_callback(void *, int, void think(void *));'",
        ),
    ] {
        assert!(
            bench.decide(name, "").finding.verdict > Verdict::Equal,
            "{name}"
        );
        let function = bench.decide(name, settings);
        let reason = function.finding.reason.as_deref();
        assert!(
            function.finding.verdict == Verdict::Equal
                || reason.is_some_and(|it| it.starts_with("only")),
            "{function}"
        );
    }
}

#[test]
fn a_declaration_makes_a_doubt_a_divergence_but_hides_nothing() {
    let bench = Bench::new();
    for (name, declaration) in [
        ("doubt_result", "int doubt_result(int);"),
        ("doubt_argument", "void unknown(int);"),
        (
            "doubt_callback",
            "void doubt_callback(void *, int, void (*)(void *, int));",
        ),
        ("bad_table", "void bad_table(int);"),
        ("bad_string", "void print(void);"),
    ] {
        assert_eq!(
            bench
                .decide(name, &format!("declare = '{declaration}'"))
                .finding
                .verdict,
            Verdict::Diverged,
            "{name}"
        );
    }
}

#[test]
fn a_context_gives_names_and_valid_values() {
    let bench = Bench::new();
    bench.write(
        "ctx.c",
        "#define PAD (2)\r\ntypedef signed int s32; /* a comment */\r\nthis is not C;;\r\ntypedef struct Enemy Enemy;\r\n\
         struct Enemy { char pad[PAD * 2]; s32 flags; unsigned a : 3, b : 20; Enemy *next; _Bool alive; };\r\n\
         int bad_roll(Enemy *enemy);\r\nint doubt_bool(struct Enemy *);",
    );
    let settings = "\u{feff}context = 'ctx.c'\r\n";
    assert_has(bench.decide("bad_roll", settings), &["enemy->flags = 5"]);
    assert_eq!(
        bench.decide("doubt_bool", settings).finding.verdict,
        Verdict::Equal
    );
}

#[test]
fn declarations_may_nest_without_bound() {
    let nest = "void (*)(".repeat(5000) + &")".repeat(5000);
    let settings = format!("declare = 'void doubt_think({nest}); void doubt_result(int);'");
    let function = Bench::new().decide("doubt_result", &settings);
    assert_eq!(function.finding.verdict, Verdict::Equal);
}

#[test]
fn a_callee_can_be_followed() {
    let bench = Bench::new();
    let settings = Some(bench.write(
        "shakedown.toml",
        "follow = ['roll']\nranges = { sink = [3, 9] }",
    ));
    let report = Compare {
        settings,
        ..bench.files("game.elf", "wrong.o")
    }
    .function("bad_roll")
    .run()
    .unwrap();
    assert_ne!(report.functions[0].finding.verdict, Verdict::Diverged);
    assert_has(report, &["followed: roll"]);
}

#[test]
fn a_callee_that_cannot_be_followed_is_named() {
    let bench = Bench::new();
    let settings = Some(bench.write("shakedown.toml", "follow = ['roll', 'rol']"));
    let compare = Compare {
        settings,
        ..bench.files("original.o", "wrong.o")
    };
    let report = compare.function("bad_roll").run().unwrap();
    assert_eq!(
        report.warnings,
        ["the settings follow `rol`, which no file that was compared has or calls"]
    );
    assert_has(report, &["not followed, for lack of code: roll"]);
}

#[test]
fn data_that_differs_can_be_accepted() {
    let bench = Bench::new();
    let compare = Compare {
        settings: Some(bench.write("shakedown.toml", "accept = ['doubt_unread']")),
        search: 1,
        ..bench.files("original.o", "wrong.o")
    };
    let report = compare.run().unwrap();
    assert!(report.function("doubt_unread").is_none());
    assert!(report.function("doubt_exported").is_some());
}

#[test]
fn mistakes_are_named() {
    let bench = Bench::new();
    for (settings, parts) in [
        ("rangez = 1", &["shakedown.toml", "line 1", "rangez"][..]),
        (
            "\nranges = { a0 = [3, 1] }",
            &["line 2", "the lowest and the highest"],
        ),
        ("declare = 'int f(int'", &["line 1 of `declare`"]),
        ("context = 'absent.c'", &["absent.c"]),
    ] {
        let settings = Some(bench.write("shakedown.toml", settings));
        assert_has(
            Compare {
                settings,
                ..bench.files("original.o", "wrong.o")
            }
            .run()
            .unwrap_err(),
            parts,
        );
    }
    assert_has(
        bench.decide("bad_sign", "[function.bad_sign]\nranges = { a9 = 1 }"),
        &["ranges that name no input: a9"],
    );
    assert_has(
        bench
            .files("original.o", "wrong.o")
            .function("bad_rol")
            .run()
            .unwrap_err(),
        &["`bad_roll`"],
    );
    assert_has(
        bench.files("original.o", "pic.o").run().unwrap_err(),
        &["eabi64", "pic.o for o32"],
    );
}

#[test]
fn the_remedies_for_collisions_settle_them() {
    let bench = Bench::new();
    for (name, settings) in [
        ("doubt_sharing", r#"distinct = ["a0"]"#),
        ("doubt_slow", "ranges = { a0 = [0, 50] }"),
        ("doubt_overrun", r#"ranges = { "a0->0x14" = [0, 19] }"#),
    ] {
        assert_eq!(
            bench.decide(name, settings).finding.verdict,
            Verdict::Equal,
            "{name}"
        );
    }
}

#[test]
fn letter_case_is_forgiven_in_the_files_name_and_reported_in_a_functions() {
    let bench = Bench::new();
    bench.copy("original.o", "original.o");
    bench.copy("wrong.o", "wrong.o");
    let unit = r#"{"name": "a", "target_path": "original.o", "base_path": "wrong.o"}"#;
    let project = bench.write("objdiff.json", format!(r#"{{"units": [{unit}]}}"#));
    bench.write(
        "Shakedown.toml",
        "[function.BAD_TABLE]\n[function.bad_edge]",
    );
    let report = Compare::project(project)
        .function("bad_table")
        .run()
        .unwrap();
    assert_eq!(
        report.warnings,
        ["the settings name `BAD_TABLE`, which was not compared"]
    );
}
