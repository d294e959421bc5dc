//! The test of one function, on the originals in `tests/guest/functions.c`.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use shakedown_diff::float::{Console, Float};
use shakedown_diff::machine::Value;
use shakedown_diff::prelude::*;
use shakedown_diff::{Divergence, Function, Source, View};

use crate::mirror::EFFECTS;
use crate::support::{Scratch, assert_refused, assert_says, sized};

const GAME: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/guest/functions.elf");

type F = Float<Console>;

guest_struct! {
    struct Enemy { hp: i16, kind: u8, _unused: u8, speed: f32 }
    struct Pair { count: i32, total: i32 }
}

fn divergence(function: Function) -> Divergence {
    let scratch = Scratch::new();
    let report = function.options(scratch.options()).run().unwrap();
    (report.divergence.clone()).unwrap_or_else(|| panic!("{report}"))
}

fn shrunk(found: &Divergence) -> String {
    serde_json::to_string(&found.site.shrunk.as_ref().unwrap().scenario).unwrap()
}

fn lerp(a: F, b: F, t: F) -> F {
    a + (b - a) * t
}

fn hurt(enemy: &mut Enemy, damage: i32) {
    enemy.hp = (i32::from(enemy.hp).max(damage).wrapping_sub(damage)) as i16;
}

#[test]
fn numbers_of_each_type() {
    function(GAME, "average", |a: i32, b: i32| a.wrapping_add(b) >> 1).test();
    function(GAME, "lerp", lerp).test();
    function(GAME, "magnitude", f32::abs).test();
    function(GAME, "pass_double", |_: i32, x: f64| x).test();
    function(GAME, "mix", |a: i64, b: i8, c: bool| {
        a ^ (i64::from(b) * i64::from(c))
    })
    .test();
    function(GAME, "invert", |quad: u128| !quad).test();
}

#[test]
fn references_are_pointers() {
    function(GAME, "hurt", hurt).test();
    function(GAME, "scale", |out: &mut [F; 4], v: &[F; 4], by: F| {
        *out = [v[0] * by, by * v[1], by * v[2], v[3]];
    })
    .test();
    function(
        GAME,
        "fill",
        |items: &mut [i32; 8], count: u32, value: i32| {
            items[..count as usize].fill(value);
            count
        },
    )
    .range("arg1", 0..=8)
    .result_in("arg0")
    .test();
}

#[test]
fn an_input_may_be_a_global() {
    function(GAME, "roll", |sides: u32, seed: &mut u32| {
        *seed = seed.wrapping_mul(1103515245).wrapping_add(12345);
        (*seed >> 16) % sides
    })
    .range("arg0", 1..)
    .global("arg1", "seed")
    .test();
}

#[test]
fn structs_by_value() {
    function(GAME, "spread", |n: i32| [0, 1, 2, 3, 4].map(|it| n ^ it)).test();
    function(GAME, "splat", |x: f32| [x, x, x, 1.0])
        .registers("result", &["v0", "v1"])
        .test();
    function(GAME, "first_of", |five: &[i32; 5]| five[0]).test();
    let swap = |it: Pair| Pair {
        count: it.total,
        total: it.count,
    };
    function(GAME, "swap", swap)
        .registers("arg0", &["a0"])
        .registers("result", &["v0"])
        .test();
    let error = function(GAME, "swap", swap).run().unwrap_err().to_string();
    assert!(error.contains("`arg0` has 8 bytes"), "{error}");
}

#[test]
fn callbacks_and_variadic_arguments() {
    function(GAME, "apply", |n: i32| n.wrapping_mul(2) ^ 1)
        .insert(0, Fixed::Symbol("twice".into()))
        .test();
    function(GAME, "sum", |a: i32, b: i64| {
        a.wrapping_add((b >> 32) as i32)
    })
    .insert(0, Fixed::Text("dl".into()))
    .insert(0, Value::Ellipsis)
    .test();
}

#[test]
fn wrong_ports_are_caught_and_shrunk() {
    let found = divergence(function(GAME, "average", |a: i32, b: i32| {
        a.wrapping_add(b) / 2
    }));
    assert_eq!(
        (found.field.as_str(), found.site.shrunk.unwrap().events),
        ("result", 1)
    );
    let zero = divergence(function(GAME, "magnitude", |x: f32| {
        if x < 0.0 || x.is_nan() { x.abs() } else { x }
    }));
    assert_eq!(shrunk(&zero), r#"[[{"arg0":-0.0}]]"#);
    let stray = divergence(function(GAME, "hurt", |enemy: &mut Enemy, damage: i32| {
        hurt(enemy, damage);
        enemy.kind &= 0x7f;
    }));
    assert_eq!(stray.field, "arg0.kind");
}

#[test]
fn a_port_cannot_hide_what_the_original_does() {
    let narrow = function(GAME, "twice", |n: i32| n.wrapping_mul(2) as u8);
    assert_eq!(divergence(narrow).field, "result");
    let constant = function(GAME, "hurt", |_: &Enemy, _: i32| ());
    assert_eq!(divergence(constant).field, "arg0.hp");
}

#[test]
fn an_effect_that_is_not_compared_must_be_waived() {
    let counted = || function(GAME, "counted", |n: i32| n);
    assert_eq!(counted().run().unwrap().status, Status::Inconclusive);
    counted().ignore("calls").test();
}

#[test]
fn shrinking_keeps_to_the_ranges() {
    let wrong = function(GAME, "divide", |a: i32, b: i32| a.div_euclid(b));
    let found = divergence(wrong.range("*", -99..-9).range("arg1", 7..20));
    let call = &found.site.shrunk.unwrap().scenario[0][0];
    assert!(
        (-99..-9).contains(&call["arg0"].as_i64().unwrap()),
        "{call}"
    );
    assert!((7..20).contains(&call["arg1"].as_i64().unwrap()), "{call}");
}

/// The inputs that a default run gives `magnitude`.
fn drawn(limit: impl FnOnce(Function) -> Function) -> Vec<f32> {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let list = seen.clone();
    limit(function(GAME, "magnitude", move |x: f32| {
        (list.lock().unwrap().push(x), x.abs()).1
    }))
    .test();
    std::mem::take(&mut seen.lock().unwrap())
}

#[test]
fn floats_have_every_magnitude_and_their_edges() {
    let bits: HashSet<_> = drawn(|it| it).into_iter().map(f32::to_bits).collect();
    let exponents: HashSet<_> = bits.iter().map(|it| it >> 23 & 0xff).collect();
    assert!(exponents.len() > 250, "{}", exponents.len());
    for edge in [
        0.0,
        -0.0,
        1.0,
        -1.0,
        f32::MAX,
        f32::INFINITY,
        f32::NAN,
        2147483648.0,
    ] {
        assert!(bits.contains(&edge.to_bits()), "{edge}");
    }
}

#[test]
fn ranges_add_up_and_have_their_ends() {
    let all = drawn(|it| it.range("arg0", 0.0..1.0).range("arg0", 5..=6));
    assert!(
        all.iter()
            .all(|x| (0.0..1.0).contains(x) || (5.0..=6.0).contains(x))
    );
    for end in [-0.0, 0.0, 1.0_f32.next_down(), 5.0, 6.0] {
        assert!(all.iter().any(|x| x.to_bits() == end.to_bits()), "{end}");
    }
}

#[test]
#[should_panic = "`arg0.hp` can hold nothing in the range for `arg0`"]
fn an_empty_range_is_refused() {
    _ = function(GAME, "hurt", hurt).range("arg0", 40000..50000);
}

#[test]
#[should_panic = "`arg0.h` names nothing: the inputs are (arg0, arg1)"]
fn a_range_for_no_input_is_refused() {
    _ = function(GAME, "hurt", hurt).range("arg0.h", 0..1);
}

#[test]
fn recordings_and_saved_scenarios_work_as_for_any_suite() {
    let (scratch, right) = (Scratch::new(), function(GAME, "lerp", lerp).into_diff());
    let wrong = function(GAME, "lerp", |a: F, b: F, t: F| a * (F::ONE - t) + b * t).into_diff();
    let (recording, options) = (scratch.path("lerp.rec"), scratch.options());
    right.record(&recording, &options).unwrap();
    assert_eq!(
        right.check(&recording, &options).unwrap().status,
        Status::Equal
    );
    assert_eq!(
        wrong.check(&recording, &options).unwrap().status,
        Status::Diverged
    );

    let found = wrong.run(&options).unwrap().divergence.unwrap();
    let saved = Source::File(found.site.shrunk.unwrap().file.unwrap());
    let replay = |it: &Diff<Function>| it.replay(&saved, View::default(), &options).unwrap().status;
    assert_eq!(
        [replay(&wrong), replay(&right)],
        [Status::Diverged, Status::Equal]
    );
}

#[test]
fn inputs_that_would_fill_the_memory_are_refused_with_the_remedy() {
    let large = || function(EFFECTS, "poke", |_: &mut [u8; 1 << 16], _: i32| ());
    assert_refused(large().run(), "at most 255 frames");
    assert_eq!(large().options(sized(1, 1)).run().unwrap().frames, 1);
}

#[test]
fn a_stub_serves_a_constructor_that_fails_without_it() {
    let (scratch, base) = (Scratch::new(), 0x20_0000);
    let mut overlay = [0; 17];
    overlay[..8].copy_from_slice(&[
        u32::from_le_bytes(*b"MWo3"),
        1,
        base,
        0,
        4,
        0,
        base + 64,
        base + 68,
    ]);
    overlay[16] = Program::open(EFFECTS).unwrap().address("roll").unwrap();
    let path = scratch.write("level.prg", overlay.map(u32::to_le_bytes).concat());
    let second = || {
        function(EFFECTS, "second", |_: i32, n: i32| n).options(Options {
            overlays: vec![path.to_str().unwrap().into()],
            ..sized(1, 5)
        })
    };
    assert_says(second().run().unwrap_err(), "constructors");
    assert_eq!(
        second().stub("roll", 0).run().unwrap().status,
        Status::Equal
    );
}
