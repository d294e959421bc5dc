//! Suites on the PS1 and the N64. Each test is written once, and runs on both. The PS1's program
//! is also linked at a mirror of RAM.

use shakedown_diff::hooks::Capture;
use shakedown_diff::machine::{Console, Register, Value};
use shakedown_diff::prelude::*;
use shakedown_diff::{Function, Source, Trace, View};

use crate::c_ports::{Built, GUESTS};
use crate::support::*;

fn on_both(test: impl Fn(&str)) {
    for console in ["ps1", "ps1-low", "n64"] {
        test(&format!("{GUESTS}/{console}.elf"));
    }
}

guest_struct! {
    struct Enemy {
        hp: i16,
        kind: u8,
        _unused: u8,
        speed: [i32; 2],
    }

    struct Point {
        x: i16,
        y: i16,
    }
}

const START: Enemy = Enemy {
    hp: 100,
    kind: 2,
    _unused: 0,
    speed: [0x0102_0304, -5],
};

fn hurt(enemy: &mut Enemy, damage: i32) {
    let left = i32::from(enemy.hp).wrapping_sub(damage) as i16;
    enemy.hp = if i32::from(enemy.hp) > damage {
        left
    } else {
        100
    };
}

#[track_caller]
fn assert_same(function: Function) {
    assert_equal(&function.into_diff());
}

#[test]
fn numbers_and_structs_travel_by_the_consoles_convention() {
    on_both(|elf| {
        let mix = |tag: i32, a: i64, b: i8| if tag == 0 { a } else { a ^ i64::from(b) };
        assert_same(function(elf, "mix", mix));
        assert_same(function(elf, "narrow", |a: u16| {
            a.wrapping_add(0x8001) as i16
        }));
        assert_same(function(elf, "pass_float", |_: i32, x: f32| x));
        assert_same(function(elf, "pass_double", |x: f64| x));
        assert_same(function(elf, "hurt", hurt));
        assert_same(function(elf, "make", |x: i16| Point { x, y: x ^ 0x0102 }));
        let length = |it: Point| i32::from(it.x) * 2 - i32::from(it.y);
        assert_same(function(elf, "length", length).registers("arg0", &["a0"]));
    });
}

#[test]
fn a_port_in_c_has_the_hosts_bit_fields_and_the_original_its_own() {
    let built = Built::of(&format!("{GUESTS}/consoles.c"));
    let actor = "typedef struct { u8 alive : 1, _dirty : 1, mode : 3; u8 kind; short hp;
                 unsigned level : 12, score : 20; long long total; } Actor;";
    on_both(|elf| {
        let test = |name, parameters| {
            let port = c_function(&built.1, &format!("{actor} void {name}({parameters});"));
            function(elf, name, port).into_diff()
        };
        assert_equal(&test("promote", "Actor *it, int by"));
        assert_withheld(&test("touch", "Actor *it"), "it._dirty");
        assert_withheld(&test("clean", "Actor *it"), "it._dirty");
    });
}

#[test]
fn an_object_gets_the_compilers_arithmetic() {
    let built = Built::of(&format!("{GUESTS}/arithmetic.c"));
    let test = |console, prototype: &str| {
        let name = prototype.split('(').next().unwrap().rsplit(' ').next();
        let object = format!("{GUESTS}/arithmetic-{console}.o");
        function(object, name.unwrap(), c_function(&built.1, prototype))
    };
    for console in ["ps1", "ps2", "n64"] {
        assert_same(test(console, "s64 divide(s64 a, s64 b);"));
        assert_same(test(console, "u64 divide_unsigned(u64 a, u64 b);"));
        assert_same(test(console, "int count_bits(unsigned a);"));
        assert_same(test(console, "double widen(s64 a, unsigned b, int c);"));
    }
    assert_same(test("ps1", "float mix(float a, float b, int c);").range("*", -1e9..1e9));
    assert_same(test("ps1", "int order(double a, double b);"));
    assert_same(test("ps1", "int round_trip(float a);"));
}

#[test]
fn a_search_finds_a_constant_and_a_flag_that_is_always_clear() {
    on_both(|elf| {
        let options = Options {
            search: 100,
            ..sized(1, 10)
        };
        let rare = function(elf, "rare", |_: i32, _: i16| 0).options(options);
        assert_says(rare.run().unwrap(), "{arg0: 305419896, arg1: -1234}");
        assert_withheld(&function(elf, "unmark", |x: i32| x).into_diff(), "flags");
    });
}

#[test]
fn a_result_that_stays_in_the_gte_is_noticed() {
    let elf = &format!("{GUESTS}/ps1.elf");
    let idle = function(elf, "set_origin", |x: i32| x).into_diff();
    assert_withheld(&idle, "registers of set_origin");
    assert_same(function(elf, "set_origin", |x: i32| x).registers("result", &["gte56"]));
}

#[test]
fn a_register_that_the_console_lacks_or_that_is_too_small_is_refused() {
    on_both(|elf| {
        let zero = || function(elf, "narrow", |_: u16| 0);
        assert_refused(
            zero().registers("result", &["vf1"]).run(),
            "no register vf1",
        );
        assert_refused(zero().registers("arg0", &["vf1"]).run(), "no register vf1");
        let wide = function(elf, "narrow", |_: u16| 0_u128);
        assert_refused(wide.run(), "has 16 bytes");
    });
}

#[test]
fn a_fifth_argument_cannot_be_forgotten() {
    on_both(|elf| {
        let four = function(elf, "fifth", |a: i32, _: i32, _: i32, _: i32| a);
        assert_withheld(&four.into_diff(), "arguments of fifth");
    });
}

#[test]
fn a_port_is_given_ieee_floats_where_the_console_has_them() {
    struct Asked(Model);

    impl Port<i32> for Asked {
        fn apply(&mut self, _: &i32, out: &mut Observations) -> Result {
            out.add("is_ieee", self.0 == Model::Ieee);
            Ok(())
        }
    }

    let suite = SuiteBuilder::new("floats", format!("{GUESTS}/n64.elf"))
        .draw(|_| 0)
        .original(|_, m, _, out| {
            m.call("narrow", args![0])?;
            out.add("is_ieee", true);
            Ok(())
        });
    let (diff, scratch) = (Diff::new(suite, Asked), Scratch::new());
    assert_equal(&diff);
    diff.record(&scratch.path("a.rec"), &brief()).unwrap();
    assert_eq!(
        diff.check(&scratch.path("a.rec"), &brief()).unwrap().status,
        Status::Equal
    );
}

#[test]
fn a_bios_call_is_listed_unless_it_only_computes() {
    let elf = &format!("{GUESTS}/ps1.elf");
    let suite = SuiteBuilder::new("bios", elf)
        .draw(|random| random.random_range(0..9))
        .original(|_, m, &n, out| {
            let number = |it| Value::In(Register::Gpr(9), it);
            m.call(0xa0, &[number(0x2f)])?;
            out.add("abs", m.call(0xa0, &[Value::Int(-n), number(0x0e)])?.int());
            Ok(())
        });
    let report = suite.port((), |_, n, out| out.add("abs", *n)).run(&brief());
    assert_says(report.unwrap(), "waived        calls of BIOS A(0x2f)\n");
}

/// `hits` is added as a plain number, unless it is forgotten. The port multiplies by `factor`.
fn hitting(elf: &str, forgets: bool, factor: i32) -> impl Harness + use<> {
    SuiteBuilder::new("enemy", elf)
        .set_up(|m| Ok(Capture::<Enemy>::pointees(m, "show", [0])?))
        .draw(|random| random.random_range(0..60))
        .original(move |shown, m, &damage, out| {
            m.call("hit", args![damage])?;
            out.add("enemy", m.get::<Enemy>("enemy")?);
            out.add("shown", shown.take(m)?[0]);
            let hits = m.get::<u16>("hits")?.value;
            out.add("hits", if forgets { 0 } else { hits });
            Ok(())
        })
        .port((START, 0_u16), move |(enemy, hits), &damage, out| {
            hurt(enemy, damage);
            enemy.speed[1] = enemy.speed[1].wrapping_mul(factor).wrapping_add(damage);
            *hits = hits.wrapping_add(0x0101);
            out.add("enemy", *enemy);
            out.add("shown", *enemy);
            out.add("hits", if forgets { 0 } else { *hits });
        })
}

#[test]
fn a_whole_suite_is_run_recorded_and_checked() {
    on_both(|elf| {
        assert_equal(&hitting(elf, false, 3));
        assert_says(assert_withheld(&hitting(elf, true, 3), "hits"), ": sh $");
        let scratch = Scratch::new();
        let path = scratch.path("enemy.rec");
        hitting(elf, false, 3).record(&path, &brief()).unwrap();
        let check = |factor| hitting(elf, false, factor).check(&path, &brief()).unwrap();
        assert_eq!(check(3).status, Status::Equal);
        assert_eq!(check(2).divergence.unwrap().field, "enemy.speed[1]");
    });
}

#[test]
fn a_difference_is_traced_to_its_store() {
    on_both(|elf| {
        let report = hitting(elf, false, 2).run(&sized(1, 5)).unwrap();
        assert_says(&report, if elf.contains("/ps1") { "PS1" } else { "N64" });
        assert_says(&report, "hit+0x");
        let view = View {
            trace: Trace::Instructions,
            ..View::default()
        };
        let replay = hitting(elf, false, 2).replay(&Source::Seed(0), view, &sized(1, 1));
        assert_says(replay.unwrap(), "lh $v0");
    });
}

#[test]
fn a_suite_may_name_the_console_of_a_file_that_does_not_say() {
    let object = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../program/tests/files/r3000.o"
    );
    let port = |n: i32, calls: &mut i32| {
        let sum = n.wrapping_add(*calls);
        *calls = calls.wrapping_add(1);
        sum.wrapping_mul(2)
    };
    let twice = || function(object, "twice", port).global("arg1", "calls");
    assert_refused(twice().run(), "PS1 or for MIPS32");
    assert_same(twice().console(Console::Ps1));
    let diff = |suite: SuiteBuilder| {
        (suite.ignore("calls"))
            .draw(|random| random.random_range(0..9))
            .original(|_, m, &n, out| {
                out.add("n", m.call("twice", args![n])?.int());
                Ok(())
            })
            .port(0, move |calls, &n, out| out.add("n", port(n, calls)))
    };
    let suite = || SuiteBuilder::new("twice", object);
    assert_equal(&diff(suite().console(Console::Ps1)));
    let options = Options {
        console: Some(Console::Ps1),
        ..Options::default()
    };
    assert_eq!(diff(suite()).run(&options).unwrap().status, Status::Equal);
}
