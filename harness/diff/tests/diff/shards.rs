//! Splitting a run, and merging its reports.

use shakedown_diff::prelude::*;
use shakedown_diff::{Report, Shard};

use crate::support::*;
use crate::tank::{Bug, tank};

fn shard(bug: Bug, shard: &str, options: &Options) -> Report {
    let options = Options {
        shard: shard.parse().unwrap(),
        ..options.clone()
    };
    tank(bug).run(&options).unwrap()
}

#[test]
fn shards_split_any_range_exactly() {
    for runs in [0, 1, 7, 12, 1000, u64::MAX] {
        for parts in 1..20 {
            let ranges = (1..=parts).map(|part| Shard::new(part, parts).unwrap().range(runs));
            let end = ranges.fold(0, |next, range| {
                assert_eq!(range.start, next);
                assert!((range.end - range.start).abs_diff(runs / parts) <= 1);
                range.end
            });
            assert_eq!(end, runs);
        }
    }
    for wrong in ["0/2", "3/2", "1/0", "2", "a/b", "-1/2", ""] {
        assert_refused(wrong.parse::<Shard>(), "shard");
    }
}

#[test]
fn merged_shards_give_the_report_of_the_whole_run() {
    for (bug, runs, parts) in [
        (Bug::None, 10, 3),
        (Bug::None, 2, 5),
        (Bug::NoLimit, 600, 40),
        (Bug::Panics, 600, 7),
    ] {
        let options = Options {
            jobs: Some(1),
            ..sized(runs, 22)
        };
        let shards = (1..=parts)
            .rev()
            .map(|part| shard(bug, &format!("{part}/{parts}"), &options));
        let whole = tank(bug).run(&options).unwrap();
        assert_eq!(whole.status == Status::Equal, bug == Bug::None);
        assert_eq!(Report::merge(shards).unwrap(), whole);
    }
}

#[test]
fn a_shard_without_seeds_is_not_equal() {
    assert_eq!(shard(Bug::None, "1/5", &sized(2, 5)).status, Status::Empty);
}

#[test]
fn gaps_and_overlaps_are_refused() {
    let merge = |shards: &[&str]| {
        Report::merge(
            shards
                .iter()
                .map(|part| shard(Bug::None, part, &sized(12, 2))),
        )
    };
    assert_refused(merge(&[]), "no reports");
    assert_refused(merge(&["2/3", "3/3"]), "no report covers seeds 0 to 3");
    assert_refused(merge(&["1/3", "3/3"]), "no report covers seeds 4 to 7");
    assert_refused(merge(&["1/3", "2/3"]), "no report covers seeds 8 to 11");
    assert_refused(merge(&["1/2", "1/2"]), "two reports cover seeds 0 to 5");
    assert_refused(
        merge(&["1/2", "2/3", "3/3"]),
        "seeds 4 to 5: shards 1/2 and 2/3",
    );
    assert_eq!(merge(&["1/2", "3/4", "4/4"]).unwrap().runs, 12);
}

#[test]
fn reports_of_other_runs_are_refused() {
    let [first, second] = ["1/2", "2/2"].map(|part| shard(Bug::None, part, &sized(4, 2)));
    let merge = |edit: fn(&mut Report)| {
        let mut second = second.clone();
        edit(&mut second);
        Report::merge([first.clone(), second])
    };
    assert_refused(
        merge(|report| report.suite.push('s')),
        "tank in shard 1/2, and tanks in shard 2/2",
    );
    assert_refused(
        merge(|report| report.executable.sha256.clear()),
        "executables",
    );
    assert_refused(
        merge(|report| report.float = Model::Truncate),
        "float models",
    );
    assert_refused(
        merge(|report| report.port_cmd = Some("port".into())),
        "ports",
    );
    assert_refused(
        merge(|report| report.plan.as_mut().unwrap().seed = 1),
        "first seeds",
    );
    assert_refused(
        merge(|report| report.plan.as_mut().unwrap().runs = 3),
        "numbers of runs",
    );
    assert_refused(
        merge(|report| report.plan.as_mut().unwrap().frames = 3),
        "numbers of frames",
    );
    assert_refused(merge(|report| report.plan = None), "replay");
    assert_refused(merge(|report| report.runs = 1), "contradicts itself");
    assert_refused(merge(|report| report.values = 0), "contradicts itself");
    assert_refused(
        merge(|report| report.status = Status::Diverged),
        "contradicts itself",
    );
}

#[test]
fn an_interrupted_shard_keeps_the_whole_from_being_equal() {
    let cancelled = sized(6, 2);
    cancelled.cancel.raise();
    for stopped in 1..=3 {
        let shards = (1..=3).map(|part| {
            let options = if part == stopped {
                cancelled.clone()
            } else {
                sized(6, 2)
            };
            shard(Bug::None, &format!("{part}/3"), &options)
        });
        let whole = Report::merge(shards).unwrap();
        assert_eq!((whole.status, whole.runs), (Status::Interrupted, 4));
    }
}
