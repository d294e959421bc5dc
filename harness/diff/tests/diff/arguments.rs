//! Arguments that are missing, or that go where the function never looks.

use shakedown_diff::machine::{Register, Value};
use shakedown_diff::prelude::*;

use crate::support::*;

const GUEST: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/guest/arguments.elf");

const FEW: &str = "too few";
const NO_FLOAT: &str = "it reads a float";
const NO_INTEGER: &str = "it reads an integer";

/// Each case is a function, its arguments by their first letters, and its mistake or nothing.
fn check(cases: &'static [(&str, &str, &str)]) {
    let value = |letter| match letter {
        'i' => Value::Int(1),
        'f' => Value::from(1.0_f32),
        'd' => Value::from(1.0_f64),
        _ => Value::In(Register::Gpr(7), 1),
    };
    let suite = SuiteBuilder::new("arguments", GUEST)
        .stub("hooked", 0)
        .draw(|_| 0)
        .original(move |_, m, _, out| {
            for (function, letters, _) in cases {
                m.call(*function, &Vec::from_iter(letters.chars().map(value)))?;
            }
            out.add("n", 0);
            Ok(())
        });
    let diff = suite.port((), |_, _, out| out.add("n", 0));
    let report = diff.run(&sized(1, 2)).unwrap();
    let mut ignore = Vec::new();
    let mut reasons = report.reasons.iter();
    for (function, _, mistake) in cases.iter().filter(|case| !case.2.is_empty()) {
        let reason = reasons
            .next()
            .unwrap_or_else(|| panic!("{function}: {report}"));
        assert_eq!(reason.subject, format!("arguments of {function}"));
        assert_says(&reason.cause, mistake);
        ignore.push(reason.subject.clone());
    }
    assert_eq!(reasons.next(), None);
    let waived = diff.run(&Options {
        ignore,
        ..sized(1, 2)
    });
    assert_eq!(waived.unwrap().status, Status::Equal);
}

#[test]
fn an_unused_argument_is_no_mistake() {
    check(&[
        ("sum", "ii", ""),
        ("sum", "iiif", ""),
        ("float_sum", "ff", ""),
        ("float_sum", "iff", ""),
        ("third_on_one_way", "i", ""),
    ]);
}

#[test]
fn one_of_the_wrong_type_is() {
    check(&[
        ("float_sum", "i", NO_FLOAT),
        ("second_float", "d", NO_FLOAT),
        ("sum", "if", NO_INTEGER),
        ("third", "f", NO_INTEGER),
        ("second_and_third", "f", NO_INTEGER),
        ("second_to_fourth", "ff", NO_INTEGER),
    ]);
}

#[test]
fn so_is_a_missing_one_on_any_path() {
    check(&[
        ("first", "", FEW),
        ("sum", "i", FEW),
        ("third", "i", FEW),
        ("third_on_one_way", "ii", FEW),
        ("reads_float_after_call", "f", FEW),
        ("float_sum", "f", FEW),
        ("second_and_third", "", FEW),
        ("mixed", "i", FEW),
        ("second_to_fourth", "f", FEW),
        ("changes_in_place", "i", FEW),
        ("subtracts_in_place", "i", FEW),
        ("follows", "i", FEW),
        ("adds_to_sp", "i", FEW),
        ("sets_in_likely_slot", "i", FEW),
        ("falls_through", "i", FEW),
        ("sets_on_one_way", "i", FEW),
        ("sets_each_on_one_way", "i", FEW),
        ("passes_on", "i", FEW),
    ]);
}

#[test]
fn a_register_that_is_only_saved_or_is_written_first_is_no_argument() {
    check(&[
        ("saves", "i", ""),
        ("merges", "i", ""),
        ("cancels", "i", ""),
        ("overwrites", "i", ""),
        ("sets_in_slot", "i", ""),
        ("jumps_over", "i", ""),
        ("reads_after_call", "i", ""),
        ("passes_to_hook", "i", ""),
        ("sum", "r", ""),
    ]);
}

#[test]
fn a_search_notices_a_missing_one_on_the_stack() {
    let eight = |_: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8| 0;
    assert_withheld(
        &function(GUEST, "ninth", eight).into_diff(),
        "arguments of ninth",
    );
    assert_equal(&function(GUEST, "ninth", eight).insert(8, 0).into_diff());
}
