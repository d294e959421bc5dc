//! Search finds what seeds miss, within what the generator draws.

use shakedown_diff::prelude::*;
use shakedown_diff::rand::SeedableRng;
use shakedown_diff::{Report, Shard, Source, View};

use crate::support::{Scratch, assert_says, sized};

const RARE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/guest/rare.elf");

/// A function of two words, and a port that forgets the inputs for which it gives 1.
fn forgetful(function: &'static str) -> impl Harness {
    SuiteBuilder::new("rare", RARE)
        .ignore("step")
        .draw(|random| random.random::<[u32; 2]>())
        .original(move |_, m, &[a, b], out| {
            out.add("result", m.call(function, args![a, b])?.int());
            Ok(())
        })
        .port((), |_, _, out| {
            out.add("result", 0);
        })
}

/// The shrunk scenario of a difference that the seeds alone miss.
#[track_caller]
fn found(harness: &dyn Harness) -> String {
    let folder = Scratch::new();
    let unsearched = Options {
        search: 0,
        ..folder.options()
    };
    let seeded = harness.run(&unsearched).unwrap();
    assert_eq!((seeded.site(), seeded.searched.scenarios), (None, 0));
    let report = harness.run(&folder.options()).unwrap();
    assert_eq!(report.status, Status::Diverged, "{report}");
    assert_eq!((report.runs, report.frames), (12, 4800));
    let site = report.site().unwrap();
    let shrunk = site.shrunk.as_ref().unwrap();
    for file in [&site.file, &shrunk.file] {
        let file = Source::File(file.clone().unwrap());
        let again = harness.replay(&file, View::default(), &unsearched);
        assert_eq!(again.unwrap().status, Status::Diverged);
    }
    serde_json::to_string(&shrunk.scenario).unwrap()
}

#[test]
fn constants_sums_and_switch_cases_are_found() {
    assert_eq!(found(&forgetful("constant")), "[[[1592594996,0]]]");
    assert_eq!(found(&forgetful("table")), "[[[900003,0]]]");
    for function in ["sum", "mixed", "nested"] {
        found(&forgetful(function));
    }
}

#[test]
fn a_case_that_is_only_a_bit_in_a_word_is_found() {
    assert_eq!(found(&forgetful("bit_test")), "[[[77000019,0]]]");
}

#[test]
fn a_frame_is_repeated_until_a_pool_runs_out() {
    // It needs all its frames, so shrinking would only use up its time.
    let status = |search| {
        forgetful("pool")
            .run(&Options {
                search,
                ..sized(12, 400)
            })
            .unwrap()
            .status
    };
    assert_eq!([0, 100].map(status), [Status::Equal, Status::Diverged]);
}

#[test]
fn a_number_is_found_a_digit_at_a_time() {
    let suite = SuiteBuilder::new("rare", RARE)
        .ignore("*")
        .draw(|random| random.random_range(0..=10_u32))
        .original(|_, m, &digit, out| {
            out.add("result", m.call("typed", args![digit << 24, 0])?.int());
            Ok(())
        });
    found(&suite.port((), |_, _, out| out.add("result", 0)));
}

#[test]
fn progress_is_kept_across_frames() {
    assert_eq!(
        found(&forgetful("sequence")),
        "[[[70001,0]],[[70001,0]],[[123456789,0]],[[5,0]],[[4275878552,0]]]"
    );
}

#[test]
fn a_wide_range_is_put_on_both_sides_of_an_edge() {
    for (edge, shrunk) in [(7_654_320, "[[7654321]]"), (7_654_322, "[[7654322]]")] {
        let diff = SuiteBuilder::new("rare", RARE)
            .draw(|random| random.random_range(-900_000_000..900_000_000))
            .original(|_, m, &a, out| {
                out.add("result", m.call("at_most", args![a])?.int() == 1);
                Ok(())
            })
            .port((), move |_, &a: &i32, out| out.add("result", a <= edge));
        assert_eq!(found(&diff), shrunk);
    }
}

#[test]
fn a_narrow_window_of_floats_is_found() {
    let diff = SuiteBuilder::new("rare", RARE)
        .draw(|random| random.random_range(-5000.0..5000.0_f32))
        .original(|_, m, &x, out| {
            out.add("result", m.call("window", args![x])?.int());
            Ok(())
        })
        .port((), |_, _, out| out.add("result", 0));
    assert_says(found(&diff), "[[33.33");
}

#[test]
fn ends_and_powers_of_two_need_no_comparison() {
    for wrong in [1000, 999_999_999, 1 << 20, (1 << 17) - 1, (1 << 29) + 1] {
        let diff = SuiteBuilder::new("rare", RARE)
            .draw(|random| random.random_range(1000..1_000_000_000_u32))
            .original(|_, m, &n, out| {
                out.add("result", m.call("less_lowest_bit", args![n])?.int() as u32);
                Ok(())
            })
            .port((), move |_, &n, out| {
                out.add("result", (n & (n - 1)) + u32::from(n == wrong))
            });
        assert_eq!(found(&diff), format!("[[{wrong}]]"));
    }
}

#[test]
fn every_scenario_is_one_that_the_generator_draws() {
    let diff = SuiteBuilder::new("rare", RARE)
        .draw(|random| {
            let count = random.random_range(1..1_000_000_u32);
            [count * 2, random.random_range(0..count)]
        })
        .original(|_, m, &[even, index], out| {
            assert!(even % 2 == 0 && index < even / 2);
            out.add("result", m.call("table", args![even, index])?.int());
            Ok(())
        })
        .port((), |_, _, out| out.add("result", 0));
    let report = diff.run(&Options::default()).unwrap();
    assert_eq!(report.status, Status::Equal, "{report}");
    assert!(report.searched.scenarios > 1000);
}

#[test]
fn choices_on_which_the_generator_panics_are_passed_over() {
    let diff = SuiteBuilder::new("rare", RARE)
        .draw(|random| u32::MAX / random.random::<u32>())
        .original(|_, m, &n, out| {
            out.add("result", m.call("less_lowest_bit", args![n])?.int() as u32);
            Ok(())
        })
        .port((), |_, &n, out| out.add("result", n & (n - 1)));
    assert_eq!(diff.run(&Options::default()).unwrap().status, Status::Equal);
}

#[test]
fn jobs_and_shards_do_not_change_the_result() {
    let (folder, diff) = (Scratch::new(), forgetful("sequence"));
    let run = |jobs, shard| {
        let options = Options {
            jobs: Some(jobs),
            search: 900,
            shard,
            ..folder.options()
        };
        diff.run(&options).unwrap()
    };
    let whole = run(1, Shard::WHOLE);
    assert_eq!(whole.status, Status::Diverged);
    assert_eq!(run(3, Shard::WHOLE), whole);
    let shards = (1..=3).map(|part| run(2, Shard::new(part, 3).unwrap()));
    assert_eq!(Report::merge(shards).unwrap(), whole);
}

#[test]
fn a_recording_holds_what_search_found() {
    for function in ["sum", "sequence"] {
        let (folder, diff) = (Scratch::new(), forgetful(function));
        let (path, options) = (folder.path("rare.rec"), folder.options());
        assert!(diff.record(&path, &options).unwrap().found > 0);
        let report = diff.check_current(&path, &options).unwrap();
        assert_eq!((report.status, report.runs), (Status::Diverged, 12));
        assert!(report.site().unwrap().file.is_some());

        let unsearched = Options {
            search: 0,
            ..options
        };
        assert_eq!(diff.record(&path, &unsearched).unwrap().found, 0);
        assert_eq!(diff.check(&path, &unsearched).unwrap().site(), None);
    }
}

#[test]
fn shrinking_keeps_to_the_generator_and_shortens_text() {
    let diff = SuiteBuilder::new("rare", RARE)
        .draw(|random| {
            let length = random.random_range(1..40);
            let text: String = (0..length)
                .map(|_| random.random_range('a'..='z'))
                .collect();
            (text, length)
        })
        .original(|_, m, (text, length), out| {
            assert_eq!(text.len(), *length as usize);
            out.add("result", m.call("constant", args![*length, 0])?.int());
            Ok(())
        })
        .port((), |_, (text, _): &(String, i32), out| {
            out.add("result", i32::from(text.contains("qz")))
        });
    let folder = Scratch::new();
    let report = diff.run(&folder.options()).unwrap();
    let shrunk = report.site().unwrap().shrunk.as_ref().unwrap();
    assert_eq!(shrunk.scenario, [[serde_json::json!(["qz", 2])]]);
}

#[test]
fn a_global_that_only_a_rare_input_changes_is_noticed() {
    let diff = SuiteBuilder::new("rare", RARE)
        .draw(|random| random.random::<u32>())
        .original(|_, m, &key, out| {
            out.add("result", m.call("sequence", args![key, 0])?.int() & 2);
            Ok(())
        })
        .port((), |_, _, out| out.add("result", 0));
    assert_eq!(diff.run(&sized(12, 400)).unwrap().status, Status::Equal);
    let report = diff.run(&Options::default()).unwrap();
    assert_eq!(report.status, Status::Inconclusive, "{report}");
    assert_eq!(report.reasons[0].subject, "step");
    assert_says(&report, "(found by search)");
}

#[test]
fn a_scenario_that_ends_before_its_state_is_observed_is_no_alarm() {
    let diff = SuiteBuilder::new("rare", RARE)
        .draw_frames(|random, frame, events| {
            events.push((frame % 100 == 1).then(|| random.random::<u32>()));
        })
        .original(|_, m, &key, out| {
            match key {
                Some(key) => _ = m.call("sequence", args![key, 0])?,
                None => out.add("step", m.get::<i32>("step")?),
            }
            out.add("key", key.is_some());
            Ok(())
        })
        .port(0, |step, &key, out| {
            match key {
                Some(key) => {
                    *step = (*step + 1)
                        * i32::from(key == [70001, 70001, 123_456_789, 5][*step as usize])
                }
                None => out.add("step", *step),
            }
            out.add("key", key.is_some());
        });
    let report = diff.run(&Options::default()).unwrap();
    assert_eq!(report.status, Status::Equal, "{report}");
}

#[test]
fn a_port_in_another_process_gets_what_search_found() {
    let scratch = Scratch::new();
    let options = Options {
        port_cmd: Some(r#"while read call; do echo '{"result": 0}'; done"#.into()),
        port_timeout: std::time::Duration::from_secs(120),
        runs: 1,
        shrink: None,
        ..scratch.options()
    };
    let report = forgetful("nested").run(&options).unwrap();
    assert_eq!((report.status, report.frames), (Status::Diverged, 400));
    assert!((1..=32).contains(&report.searched.scenarios));
}

#[test]
fn a_seed_gives_the_stream_of_chacha8() {
    let (mut ours, mut plain) = (
        Random::seed_from_u64(7),
        rand_chacha::ChaCha8Rng::seed_from_u64(7),
    );
    let (mut some, mut same) = ([0_u8; 7], [0; 7]);
    ours.fill(&mut some);
    plain.fill(&mut same);
    assert_eq!(some, same);
    assert_eq!(ours.random::<(u32, u64, f32)>(), plain.random());
}
