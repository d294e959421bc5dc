//! What counts as equal.

use std::sync::Arc;

use shakedown_diff::prelude::*;
use shakedown_diff::{Divergence, Member, NumberKind, Scalar, Shape, Source, View};

use crate::support::*;

type Observer = fn(&mut Observations);

/// Compares what the sides add in the last frame, after some in which both add as `original` does.
fn compare(original: Observer, port: Observer) -> Option<Divergence> {
    let suite = SuiteBuilder::new("values", GUEST)
        .draw_frames(|_, frame, events| events.push(frame))
        .original(move |_, m, _, out| {
            m.call("fill", args![0])?;
            original(out);
            Ok(())
        });
    let port = move |_: &mut (), &frame: &usize, out: &mut _| {
        if frame < 3 { original(out) } else { port(out) }
    };
    let report = suite.port((), port).run(&sized(1, 4)).unwrap();
    assert_eq!(report.status == Status::Equal, report.divergence.is_none());
    report.divergence
}

#[test]
fn floats_are_compared_as_bits() {
    let zeros = compare(|out| out.add("x", 0.0_f32), |out| out.add("x", -0.0_f32));
    assert_says(zeros.unwrap(), "1 ULP: only the sign differs");
    assert!(compare(|out| out.add("x", f32::NAN), |out| out.add("x", f32::NAN)).is_none());
    let nans = compare(
        |out| out.add("x", F32(0x7fff_ffff)),
        |out| out.add("x", F32(0x7fff_fffc)),
    )
    .unwrap();
    assert_eq!(nans.ulps, Some(3));
    assert_says(&nans, "0x7fffffff");
    assert_says(&nans, "0x7ffffffc");
    assert!(compare(|out| out.add("x", 0.0_f64), |out| out.add("x", -0.0_f64)).is_some());
}

#[test]
fn integers_are_compared_by_value() {
    assert!(compare(|out| out.add("x", -3_i8), |out| out.add("x", -3_i64)).is_none());
    assert!(compare(|out| out.add("x", 3_u8), |out| out.add("x", 3_u64)).is_none());
    assert!(compare(|out| out.add("x", -1_i32), |out| out.add("x", u32::MAX)).is_some());
    assert!(compare(|out| out.add("x", -1_i64), |out| out.add("x", u64::MAX)).is_some());
}

#[test]
fn the_same_bits_of_another_type_differ() {
    let types = compare(|out| out.add("x", 0.0_f32), |out| out.add("x", 0));
    assert_says(types.unwrap(), "different types");
    assert!(compare(|out| out.add("x", 0.0_f32), |out| out.add("x", 0.0_f64)).is_some());
}

#[test]
fn a_missing_extra_or_renamed_value_differs() {
    let one: Observer = |out| out.add("x", 1);
    let two: Observer = |out| {
        out.add("x", 1);
        out.add("y", 2);
    };
    let twice: Observer = |out| (0..2).for_each(|_| out.add("x", 1));
    let sides =
        |found: Option<Divergence>| found.map(|found| (found.field, found.original, found.port));
    let (int_1, int_2) = (Some(Scalar::Int(1)), Some(Scalar::Int(2)));
    assert_eq!(sides(compare(two, one)), Some(("y".into(), int_2, None)));
    assert_eq!(sides(compare(one, two)), Some(("y".into(), None, int_2)));
    assert_eq!(sides(compare(one, |_| {})), Some(("x".into(), int_1, None)));
    assert_eq!(
        sides(compare(one, |out| out.add("z", 1))),
        Some(("x".into(), int_1, None))
    );
    assert_eq!(sides(compare(one, twice)), Some(("x".into(), None, int_1)));
}

#[test]
fn values_pair_by_name_and_not_by_order() {
    let original: Observer = |out| {
        [("x", 1), ("y", 2)]
            .into_iter()
            .for_each(|(name, value)| out.add(name, value))
    };
    assert!(
        compare(original, |out| [("y", 2), ("x", 1)]
            .into_iter()
            .for_each(|(name, value)| out.add(name, value)))
        .is_none()
    );
    assert!(
        compare(original, |out| [("y", 1), ("x", 2)]
            .into_iter()
            .for_each(|(name, value)| out.add(name, value)))
        .is_some()
    );
}

#[test]
fn an_item_cannot_move_between_lists() {
    let moved = compare(
        |out| {
            out.add_list("a", &[1, 2]);
            out.add_list("b", &[3]);
        },
        |out| {
            out.add_list("a", &[1]);
            out.add_list("b", &[2, 3]);
        },
    );
    assert_eq!(moved.unwrap().field, "a[1]");
}

guest_struct! {
    struct Slot {
        power: u8,
        _padding: [u8; 3],
        at: [f32; 2],
    }
}

fn slot(padding: u8, y: f32) -> Slot {
    Slot {
        power: 1,
        _padding: [padding; 3],
        at: [0.0, y],
    }
}

#[test]
fn a_struct_is_compared_by_field_but_for_its_padding() {
    let original: Observer = |out| out.add("slots", [slot(0, 1.0); 2]);
    assert!(compare(original, |out| out.add("slots", [slot(9, 1.0); 2])).is_none());
    let found = compare(original, |out| {
        out.add("slots", [slot(0, 1.0), slot(0, 2.0)])
    });
    assert_eq!(found.unwrap().field, "slots[1].at[1]");
}

#[test]
fn a_port_may_name_the_fields_of_a_struct_itself() {
    let by_hand: Observer = |out| {
        out.add("slot.power", 1);
        out.add("slot.at", [0.0_f32, 1.0]);
    };
    assert!(compare(|out| out.add("slot", slot(0, 1.0)), by_hand).is_none());
}

#[test]
fn a_value_may_be_shaped_at_run_time() {
    let shaped: Observer = |out| {
        let number = Shape::Number {
            kind: NumberKind::Int,
            size: 4,
        };
        let item = Arc::new(Shape::Struct(vec![Member::at("hp", 0, number)]));
        out.add_shaped("all", item, Some(2), &[5, 5], None);
    };
    fn by_hand(out: &mut Observations, second: i32) {
        out.add("all[0].hp", 5);
        out.add("all[1].hp", second);
    }
    assert!(compare(shaped, |out| by_hand(out, 5)).is_none());
    assert!(compare(shaped, |out| by_hand(out, 6)).is_some());
}

#[test]
fn an_empty_list_that_only_one_side_has_differs() {
    let without: Observer = |out| out.add("x", 1);
    let empty: Observer = |out| {
        out.add("x", 1);
        out.add_list::<u8>("hits", &[]);
    };
    let filled: Observer = |out| {
        out.add("x", 1);
        out.add_list("hits", &[7]);
    };
    let sides = |found: Divergence| (found.field, found.original, found.port, found.others.len());
    let (name, zero) = (String::from("hits.length"), Some(Scalar::Int(0)));
    assert!(compare(empty, empty).is_none());
    assert_eq!(
        compare(empty, without).map(sides),
        Some((name.clone(), zero, None, 0))
    );
    assert_eq!(
        compare(without, empty).map(sides),
        Some((name, None, zero, 0))
    );
    assert_eq!(
        compare(empty, filled).map(sides),
        Some(("hits[0]".into(), None, Some(Scalar::Int(7)), 0))
    );
}

#[test]
fn lists_of_empty_lists_differ_in_their_length() {
    let rows = |count: usize| {
        move |out: &mut Observations| {
            out.add("x", 1);
            out.add_list("rows", &vec![[0_u8; 0]; count]);
        }
    };
    let diff = SuiteBuilder::new("values", GUEST)
        .draw(|_| 0)
        .original(move |_, _, _, out| {
            rows(3)(out);
            Ok(())
        })
        .port((), move |_, _, out| rows(2)(out));
    let report = diff
        .replay(&Source::Seed(0), View::default(), &sized(1, 1))
        .unwrap();
    assert_eq!(report.status, Status::Diverged);
    assert_says(&report, "! rows[2].length: original 0, port has none");
}

#[test]
fn a_float_in_an_event_is_saved_and_shown_with_all_its_bits() {
    for (bits, text) in [(0x3fc0_0000, "1.5"), (0x7fff_ffff, r#""0x7fffffff""#)] {
        assert_eq!(serde_json::to_string(&F32(bits)).unwrap(), text);
        assert_eq!(serde_json::from_str::<F32>(text).unwrap(), F32(bits));
    }
    let load = |text| serde_json::from_str::<F32>(text).map(F32::get);
    assert_eq!([load("-2").unwrap(), load("3").unwrap()], [-2.0, 3.0]);
    for text in ["1e39", r#""0x7f""#, "null"] {
        assert_says(load(text).unwrap_err(), "a number that fits 32-bit floats");
    }
    assert_eq!(format!("{:?}", F32::from(1.5)), "1.5 (0x3fc00000)");
    let passed = shakedown_diff::machine::Value::from(F32(5));
    assert!(matches!(passed, shakedown_diff::machine::Value::Float(5)));
}

#[test]
fn values_that_once_paired_in_another_order_are_not_compared_by_position() {
    let suite = SuiteBuilder::new("values", GUEST)
        .draw_frames(|_, frame, events| events.push(frame))
        .original(|_, m, &frame, out| {
            m.call("fill", args![0])?;
            out.add("x", frame);
            out.add("y", 0);
            Ok(())
        });
    let swapped = suite.port((), |_, &frame, out| {
        out.add("y", frame);
        out.add("x", 0);
    });
    let report = swapped.run(&sized(1, 2)).unwrap();
    assert_eq!(report.status, Status::Diverged);
}

/// Each side adds as its first observer does, and in the next frame as its second does.
fn two_frames(original: [Observer; 2], port: [Observer; 2]) -> impl Harness {
    SuiteBuilder::new("values", GUEST)
        .draw_frames(|_, frame, events| events.push(frame))
        .original(move |_, m, &frame, out| {
            m.call("fill", args![0])?;
            original[frame](out);
            Ok(())
        })
        .port((), move |_, &frame, out| port[frame](out))
}

#[test]
fn the_same_bits_differ_once_a_name_a_sign_or_a_length_does() {
    fn split(out: &mut Observations, at: usize) {
        out.add_list("a", &[1, 2, 3][..at]);
        out.add_list("b", &[1, 2, 3][at..]);
    }
    let x: Observer = |out| out.add("x", 1);
    let cases: [[[Observer; 2]; 2]; 3] = [
        [[x, |out| out.add("y", 1)], [x, x]],
        [
            [|out| out.add("x", 0_i64), |out| out.add("x", -1_i64)],
            [|out| out.add("x", 0_u64), |out| out.add("x", u64::MAX)],
        ],
        [
            [|out| split(out, 2), |out| split(out, 1)],
            [|out| split(out, 2), |out| split(out, 3)],
        ],
    ];
    for [original, port] in cases {
        let report = two_frames(original, port).run(&sized(1, 2)).unwrap();
        assert_eq!(report.divergence.unwrap().site.frame, 1);
    }
}

#[test]
fn a_replay_names_the_values_of_each_frame() {
    let both: [Observer; 2] = [|out| out.add("first", 1), |out| out.add("second", 2)];
    let replay = two_frames(both, both).replay(&Source::Seed(0), View::default(), &sized(1, 2));
    assert_says(replay.unwrap(), "second");
}

#[test]
fn a_suites_counts_add_up() {
    let counting: Observer = |out| {
        out.add("x", 1);
        out.count("hits", 3);
    };
    let diff = two_frames([counting; 2], [counting; 2]);
    let stats = diff.run(&sized(2, 2)).unwrap().stats;
    assert_eq!(Vec::from_iter(stats), [("hits".into(), 12)]);
}
