//! Ports in C: `tests/guest/ports.c`, against the originals in `functions.c`.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use shakedown_diff::function::Call;
use shakedown_diff::prelude::*;
use shakedown_diff::{CFunction, Function, Side, SideFault};

use crate::support::*;

pub const GUESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/guest");

pub struct Built(Scratch, pub PathBuf);

impl Built {
    fn new() -> Self {
        Self::of(&format!("{GUESTS}/ports.c"))
    }

    pub fn of(source: &str) -> Self {
        let scratch = Scratch::new();
        let library = scratch.path("libport.so");
        let mut cc = Command::new("cc");
        cc.args(["-O1", "-ffp-contract=off", "-shared", "-fPIC", source, "-o"]);
        assert!(cc.arg(&library).status().unwrap().success());
        Self(scratch, library)
    }

    fn function(&self, name: &str, prototype: &str) -> Function {
        let port = c_function(&self.1, prototype);
        function(format!("{GUESTS}/functions.elf"), name, port).options(Options {
            runs: 4,
            frames: 100,
            ..self.0.options()
        })
    }
}

fn assert_equal(function: Function) {
    let report = function.run().unwrap();
    assert_eq!(report.status, Status::Equal, "{report}");
}

/// The port's fault, and its shrunk scenario.
fn fault(function: Function) -> (String, String) {
    let report = function.run().unwrap();
    let Some(SideFault {
        side: Side::Port,
        message,
        site,
    }) = report.fault.clone()
    else {
        panic!("{report}");
    };
    let shrunk = serde_json::to_string(&site.shrunk.unwrap().scenario);
    (message, shrunk.unwrap())
}

#[test]
fn the_prototype_is_all_the_glue() {
    let built = Built::new();
    assert_equal(built.function("average", "int average(int a, int b)"));
    assert_equal(built.function("pass_double", "double pass_double(int, double);"));
    assert_equal(built.function("mix", "s64 mix(long long a, signed char b, bool c)"));
    let hurt = "typedef struct { short hp; u8 kind, _unused; float speed; } Enemy;
                void hurt(Enemy *enemy, int damage);";
    assert_equal(built.function("hurt", hurt));
    let fill = built.function("fill", "int fill(int items[8], int count, int value)");
    assert_equal(fill.range("count", 0..=8).result_in("items"));
    let roll = built.function(
        "roll",
        "extern unsigned seed; unsigned roll(unsigned sides)",
    );
    assert_equal(roll.range("sides", 1..));
}

#[test]
fn plain_floats_are_equal_only_under_ieee() {
    let built = Built::new();
    let lerp = || built.function("lerp", "float lerp(float a, float b, float t)");
    assert_equal(lerp().range("*", -1e30..1e30).float(Model::Ieee));
    let report = lerp().range("*", -1e30..1e30).run().unwrap();
    assert_says(report.divergence.unwrap(), "vanishes under ieee floats");
}

#[test]
fn sixteen_arguments_each_reach_their_place() {
    let prototype = "double widest(char, float, short, double, int, float, int, float, int, float, \
                     int, float, int, float, signed char, float)";
    let built = Built::new();
    let mut scenario = Arc::new(c_function(&built.1, prototype)).begin(Model::Console);
    let int = |value: i32, size| value.to_le_bytes()[..size].to_vec();
    let float = |value: f32| value.to_le_bytes().to_vec();
    #[rustfmt::skip]
    let mut inputs = [
        int(1, 1), float(2.), int(3, 2), 4f64.to_le_bytes().to_vec(), int(5, 4), float(6.),
        int(7, 4), float(1.), int(3, 4), float(5.), int(2, 4), float(7.), int(6, 4), float(4.),
        int(-1, 1), float(3.),
    ];
    let mut result = [0; 8];
    scenario.call(&mut inputs, &mut result).unwrap();
    assert_eq!(
        f64::from_le_bytes(result),
        (0o1234_5671_3527_6403_u64 - 8) as f64
    );
}

#[test]
fn globals_the_heap_and_the_c_library_start_afresh_in_each_scenario() {
    let built = Built::new();
    let function = Arc::new(c_function(&built.1, "int count(void)"));
    for _ in 0..3 {
        let mut scenario = function.clone().begin(Model::Console);
        let counts = [(); 3].map(|()| {
            let mut result = [0; 4];
            scenario.call(&mut [], &mut result).unwrap();
            i32::from_le_bytes(result)
        });
        assert_eq!(counts, [110, 221, 332]);
    }
}

#[test]
fn a_search_blames_no_scenario_for_what_an_earlier_one_left() {
    let built = Built::new();
    assert_equal(built.function("twice", "int forgets(int n)"));
    assert_equal(
        built
            .function("twice", "int lingers(int n)")
            .options(brief()),
    );
    let slips = built
        .function("twice", "int slips(int n)")
        .options(Options {
            search: 100,
            save_in: built.0.path("saved"),
            ..sized(1, 1)
        });
    assert_eq!(slips.run().unwrap().status, Status::Diverged);
}

#[test]
fn a_library_calls_its_own_functions_before_the_hosts() {
    assert_equal(Built::new().function("twice", "int twice(int n)"));
}

#[test]
fn a_crash_or_an_exit_is_a_shrunk_fault() {
    let built = Built::new();
    for (name, words) in [
        ("crashes", "SIGSEGV"),
        ("aborts", "SIGABRT"),
        ("exits", "it called exit(0)"),
    ] {
        let (message, shrunk) = fault(built.function("twice", &format!("int {name}(int n)")));
        assert_says(message, words);
        assert_eq!(shrunk, r#"[[{"n":1000}]]"#);
    }
    let (_, shrunk) = fault(built.function("twice", "int tires(int n)"));
    assert_eq!(shrunk.matches(r#"{"n":0}"#).count(), 3, "{shrunk}");
}

#[test]
fn a_hang_is_a_shrunk_fault() {
    let built = Built::new();
    let function = built
        .function("twice", "int hangs(int n)")
        .options(Options {
            port_timeout: Duration::from_secs(2),
            ..built.0.options()
        });
    let (message, shrunk) = fault(function.range("n", 0..=1000));
    assert_says(message, "it did not return");
    assert_eq!(shrunk, r#"[[{"n":1000}]]"#);
}

#[test]
fn a_write_beside_an_array_is_a_fault() {
    let built = Built::new();
    for (name, words) in [
        ("overruns", "SIGSEGV"),
        ("underruns", "before the start of `items`"),
    ] {
        let prototype = format!("int {name}(int items[8], int count, int value)");
        let function = built.function("fill", &prototype).range("count", 0..=8);
        assert_says(fault(function.result_in("items")).0, words);
    }
}

#[test]
fn a_library_that_cannot_serve_is_refused_before_any_run() {
    let built = Built::new();
    let refusal = |path: &PathBuf, text| CFunction::open(path, text).err().unwrap();
    // The C library, which this one links, has `abs`.
    assert_says(refusal(&built.1, "int abs(int)"), "does not export `abs`");
    assert_says(refusal(&built.1, "int n; int twice(int)"), "export `n`");
    assert_says(refusal(&built.0.path("no.so"), "int f(int)"), "no.so: ");
    let guest = PathBuf::from(format!("{GUESTS}/functions.elf"));
    assert_says(refusal(&guest, "int twice(int)"), "functions.elf: ");

    let source = "__attribute__((constructor)) void f(void) { __builtin_trap(); }";
    let trapping = Built::of(built.0.write("trap.c", source).to_str().unwrap());
    assert_says(
        refusal(&trapping.1, "void f()"),
        "while it was being loaded",
    );
}
