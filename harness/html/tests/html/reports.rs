//! Each verdict, from each command.

use std::sync::atomic::{AtomicBool, Ordering};

use shakedown_diff::prelude::*;
use shakedown_diff::{Side, Source, View};

use crate::{Bench, assert_has, ball, between};

const WARNING: &str = r#"class="warning""#;

#[test]
fn an_equal_run_shows_its_totals_curves_and_gaps() {
    let page = Bench::new(|_, _, out| out.add("lives", 3)).page();
    let heading = between(&page, "<h1>", "</h1>");
    assert_has(heading, &["Equal", "100 frames, 200 values"]);
    assert_has(&page, &["<code>cell</code>", "<li>lives = 3</li>"]);
    assert_has(&page, &["never taken</span>", "not run</span>", "1/2"]);
    assert!(!page.contains(r#"class="bars""#) && !page.contains(WARNING));
}

#[test]
fn a_divergence_shows_its_writer_and_shrunk_scenario() {
    let page = Bench::with(|_, _, _| {}, 30, None).page();
    let heading = between(&page, "<h1>", "</h1>");
    assert_has(heading, &["Diverged", "cell", "frame 30 of seed 0"]);
    assert_has(&page, &[r#""original">30</b>"#, r#""port">31</b>"#]);
    assert_has(between(&page, r#""writer">"#, "<"), &["0010000c  sw"]);
    let shrunk = between(&page, r#"id="shrunk""#, "</section>");
    assert_has(shrunk, &["1 frame, 1 event", "[30, ", ".json"]);
}

#[test]
fn a_fault_is_marked_and_is_not_a_difference() {
    let page = Bench::with(|_, _, _| {}, usize::MAX, Some(60)).page();
    assert_has(&page, &["in the original, in frame 60", "0x60000000"]);
    assert_has(&page, &[r#"<path class="mark""#]);

    let page = Bench::new(|side, frame, _| assert!(side != Side::Port || frame != 9)).page();
    assert_has(&page, &["in the port, in frame 9", "assertion failed"]);
    assert!(!page.contains(r#"class="bars""#) && !page.contains(WARNING));
}

#[test]
fn a_fault_after_the_divergence_only_ends_the_curves() {
    let values: crate::Values = |side, frame, out| {
        assert!(side != Side::Port || frame != 50);
        out.add("lives", 3);
    };
    let page = Bench::with(values, 30, None).page();
    assert_has(&page, &["1 value equal and unchanging up to frame 50"]);
}

#[test]
fn a_replay_and_a_check_draw_what_the_run_does() {
    let mut bench = Bench::new(ball);
    bench.options.seed = 7;
    let Bench { diff, options, .. } = &bench;
    let focus = |page: String| between(&page, r#"id="focus""#, "</section>").to_owned();
    let run = diff.run(options).unwrap();
    let expected = focus(bench.page_of(&run));
    assert_has(&expected, &["differs from frame 40"]);

    let one_frame = View {
        frame: Some(3),
        ..View::default()
    };
    let replay = diff.replay(&Source::Seed(7), one_frame, options).unwrap();
    assert_eq!(focus(bench.page_of(&replay)), expected);

    let recording = bench.folder.path().join("recording");
    diff.record(&recording, options).unwrap();
    let check = diff.check(&recording, options).unwrap();
    assert_eq!(focus(bench.page_of(&check)), expected);

    let shrunk = run.site().unwrap().shrunk.clone().unwrap();
    let file = Source::File(shrunk.file.unwrap());
    let page = bench.page_of(&diff.replay(&file, View::default(), options).unwrap());
    assert_has(&page, &["in frame 0 of /", "differs from frame 0"]);
}

#[test]
fn a_check_draws_the_recorded_scenario_that_failed() {
    static PLAYED: AtomicBool = AtomicBool::new(false);
    // The original's second scenario is unlike its first, as only the recording knows.
    let mut bench = Bench::new(|side, frame, out| {
        let is_odd =
            side == Side::Original && frame == 50 && PLAYED.fetch_xor(true, Ordering::Relaxed);
        out.add("odd", is_odd);
    });
    bench.options.runs = 2;
    let recording = bench.folder.path().join("recording");
    bench.diff.record(&recording, &bench.options).unwrap();
    let page = bench.page_of(&bench.diff.check(&recording, &bench.options).unwrap());
    assert_has(&page, &["frame 50 of seed 1", "differs from frame 50"]);
    assert!(!page.contains(WARNING));
}

#[test]
fn curves_that_contradict_the_report_come_with_a_warning() {
    let report = {
        let wrong = Bench::with(|_, _, _| {}, 30, None);
        wrong.diff.run(&wrong.options).unwrap()
    };
    let right = Bench::new(|_, _, _| {});
    assert_has(&right.page_of(&report), &["the sides did not differ"]);

    right.options.cancel.raise();
    let page = right.page_of(&report);
    assert_has(&page, &["Diverged", "for the curves: interrupted"]);
}

#[test]
fn values_are_paired_by_name_whatever_their_order() {
    let page = Bench::new(|side, _, out| {
        let mut values = [("a", 1), ("b", 2)];
        values.rotate_left(usize::from(side == Side::Port));
        values.iter().for_each(|&(name, it)| out.add(name, it));
    })
    .page();
    assert_has(&page, &["<li>a = 1</li><li>b = 2</li>"]);
}

#[test]
fn names_paths_and_events_stay_text() {
    let page = Bench::new(ball).page();
    assert!(page.contains("&#60;img src=x&#62;&#38;amp;") && !page.contains("<img"));
}
