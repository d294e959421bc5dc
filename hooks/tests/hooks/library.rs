//! Maths, output, exits, and the imports of a shared object.

use shakedown_fixtures::{COCOS, IMPORTS};
use shakedown_hooks::{Runtime, arithmetic, run_constructors};
use shakedown_machine::{Abi, Error, FaultKind, Machine, Model, Program, args};

use crate::asm::DATA;
use crate::support::{failure, int, library};

#[test]
fn each_maths_function_gives_glibcs_value_in_both_widths() {
    for abi in [Abi::Eabi64, Abi::N32, Abi::O32] {
        let (mut machine, ..) = library(abi);
        for (name, x, expected) in [
            ("sin", 0.75, 0.6816387600233341),
            ("cos", 0.75, 0.7316888688738209),
            ("tan", 0.75, 0.9315964599440725),
            ("asin", 0.75, 0.848062078981481),
            ("acos", 0.75, 0.7227342478134157),
            ("atan", 0.75, 0.6435011087932844),
            ("exp", 0.75, 2.117000016612675),
            ("log", 0.75, -0.2876820724517809),
            ("sqrt", 0.75, 0.8660254037844386),
            ("atan2", 0.75, 2.8501358591119264),
            ("pow", 0.75, 2.052800957118669),
            ("fmod", 6.0, 1.0),
            ("fabs", -2.5, 2.5),
            ("floor", -2.25, -3.0),
            ("ceil", 2.25, 3.0),
            ("round", 2.5, 3.0_f64),
        ] {
            let double = machine.call(name, args![x, -2.5]).unwrap().double();
            let single = machine.call(format!("{name}f").as_str(), args![x as f32, -2.5_f32]);
            assert_eq!(
                (double, single.unwrap().float()),
                (expected, expected as f32),
                "{name}"
            );
        }
    }
}

#[test]
fn a_nan_is_the_quiet_one_of_mips_on_every_host() {
    let (mut machine, ..) = library(Abi::O32);
    for name in ["sqrt", "log", "asin", "fmod"] {
        let double = machine.call(name, args![-2.0, 0.0]).unwrap().double();
        let single = machine
            .call(format!("{name}f").as_str(), args![-2.0_f32, 0.0_f32])
            .unwrap()
            .float();
        assert_eq!(
            (double.to_bits(), single.to_bits()),
            (0x7ff7_ffff_ffff_ffff, 0x7fbf_ffff)
        );
    }
}

#[test]
fn each_remainder_has_its_own_sign_and_none_divides_by_zero() {
    for (name, expected) in [
        ("__moddi3", [-2, 2]),
        ("__ll_mod", [3, -3]),
        ("__ll_rem", [4, 7]),
    ] {
        let of = |a: i64, b: i64| arithmetic(name).unwrap().compute(a as u64, b as u64);
        let expected = expected.map(|it: i64| Some(it as u64));
        assert_eq!([of(-7, 5), of(7, -5)], expected, "{name}");
        assert_eq!(of(7, 0), None);
    }
}

#[test]
fn output_arrives_in_order_and_its_failure_ends_the_call() {
    let (mut machine, runtime, output) = library(Abi::N32);
    machine.write_bytes(DATA, b"text").unwrap();
    assert_eq!(int(&mut machine, "write", args![1, DATA, 2]), 2);
    assert_eq!(int(&mut machine, "putchar", args![0x12d]), 0x2d);
    assert_eq!(int(&mut machine, "puts", args![DATA]), 5);
    assert_eq!(output.text(), "te-text\n");

    let closed = runtime
        .with_output(|descriptor, _| Err(std::io::Error::other(format!("{descriptor} is closed"))));
    closed
        .hook(&mut machine, "write", "write".parse().unwrap())
        .unwrap();
    assert_eq!(
        failure(&mut machine, "write", args![2, DATA, 1]),
        "2 is closed"
    );
}

#[test]
fn exit_and_abort_end_the_call() {
    let (mut machine, ..) = library(Abi::O32);
    assert!(matches!(
        machine.call("exit", args![3]),
        Err(Error::Exit(3))
    ));
    assert_eq!(
        failure(&mut machine, "abort", &[]),
        "the program called abort\n  called from the host"
    );
}

/// The library with its imports served, and the names of those that are not.
fn served(bytes: &'static [u8]) -> (Machine, Vec<String>) {
    let program = Program::from_bytes("library", bytes).unwrap();
    let mut machine = Machine::new(&program, Model::Console).unwrap();
    let unserved = Runtime::new(&mut machine)
        .unwrap()
        .serve_imports(&mut machine)
        .unwrap();
    run_constructors(&mut machine).unwrap();
    (machine, unserved)
}

#[test]
fn imports_are_served_by_name_and_the_rest_are_named_faults() {
    let (mut machine, unserved) = served(IMPORTS);
    assert_eq!(unserved, ["nobody_serves_this"]);
    assert_eq!(int(&mut machine, "draw_below", args![1000]), 618);
    let boxes = [5, 6].map(|value| {
        machine
            .call("boxed", args![value])
            .unwrap()
            .pointer::<i32>()
    });
    assert_eq!(boxes.map(|pointer| machine.read(pointer).unwrap()), [5, 6]);

    let error = machine.call("call_unserved", args![1]).unwrap_err();
    assert_eq!(error.fault_kind(), Some(FaultKind::UnservedImport));
    assert!(
        error.to_string().contains("hook nobody_serves_this"),
        "{error}"
    );
}

#[test]
fn a_cpp_library_has_all_that_it_imports_and_its_constructors_run() {
    let (mut machine, unserved) = served(COCOS);
    assert_eq!(unserved, [""; 0]);
    let reached = machine.tracing().take_coverage().instructions;
    let constructors = machine.program().constructors();
    assert!(!constructors.is_empty() && constructors.iter().all(|entry| reached.contains(entry)));
}
