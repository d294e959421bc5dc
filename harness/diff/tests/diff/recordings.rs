//! Recording the original, and checking a port without it.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::sync::Arc;

use shakedown_diff::prelude::*;
use shakedown_diff::{Recording, Report, Side};

use crate::support::*;
use crate::tank::{Bug, tank};

fn recorded(scratch: &Scratch, options: &Options) -> PathBuf {
    let path = scratch.path("tank.rec");
    tank(Bug::None).record(&path, options).unwrap();
    path
}

#[test]
fn version_1_is_checked() {
    let path = "tests/samples/version-1.rec";
    let recording = Recording::open(path).unwrap();
    assert_eq!(
        (
            recording.suite.as_str(),
            recording.seed,
            recording.runs,
            recording.frames
        ),
        ("tank", 0, 2, 10)
    );
    let check = |bug| tank(bug).check(path.as_ref(), &sized(1, 1)).unwrap();
    assert_eq!(
        (check(Bug::None).status, check(Bug::None).values),
        (Status::Equal, 80)
    );
    assert_eq!(check(Bug::RollsTwice).status, Status::Diverged);
    assert_refused(replay_file(&tank(Bug::None), path), "it is a recording");
}

#[test]
fn a_check_finds_what_a_run_finds_and_needs_no_executable() {
    let (scratch, options) = (
        Scratch::new(),
        Options {
            seed: 1000,
            ..sized(100, 30)
        },
    );
    let path = recorded(&scratch, &options);
    let without = Options {
        elf: Some("absent.elf".into()),
        ..Options::default()
    };
    for bug in [
        Bug::None,
        Bug::NoLimit,
        Bug::Panics,
        Bug::Always(Model::Truncate),
    ] {
        let reports = [tank(bug).run(&options), tank(bug).check(&path, &without)];
        let [run, check] = reports.map(Result::unwrap).map(|report| {
            let site = report
                .site()
                .map(|site| (site.seed, site.frame, site.event.clone()));
            let values = report
                .divergence
                .map(|found| (found.field, found.original, found.port));
            (
                report.status,
                report.executable.sha256,
                report.runs,
                report.values,
                site,
                values,
            )
        });
        assert_eq!(check, run);
        assert_eq!(check.0 == Status::Equal, bug == Bug::None);
    }
}

#[test]
fn a_check_uses_the_recorded_model_and_refuses_another() {
    let scratch = Scratch::new();
    let with = |model| Options {
        float: Some(model),
        ..sized(2, 50)
    };
    let path = recorded(&scratch, &with(Model::Truncate));
    assert_eq!(
        tank(Bug::None).check(&path, &sized(1, 1)).unwrap().status,
        Status::Equal
    );
    assert_refused(
        tank(Bug::None).check(&path, &with(Model::Console)),
        "truncate floats",
    );
    assert_refused(
        filling_to(200).check(&path, &sized(1, 1)),
        "the suite `tank`",
    );
}

#[test]
fn a_recording_is_compact_and_repeatable() {
    let scratch = Scratch::new();
    let [first, second] = [Some(1), Some(3)].map(|jobs| {
        fs::read(recorded(
            &scratch,
            &Options {
                jobs,
                ..sized(12, 400)
            },
        ))
        .unwrap()
    });
    assert_eq!(first, second);
    // The event and the heat that it leaves are 7 bytes that nothing can compress.
    assert!(first.len() < 4800 * 20, "{} bytes", first.len());
}

#[test]
fn lists_of_varying_length_are_recorded() {
    let diff = |wrong_at: usize| {
        let suite =
            SuiteBuilder::new("lists", GUEST).draw(|random| random.random_range(0..5_usize));
        let suite = suite.original(|_, m, &length, out| {
            m.call("fill", args![0])?;
            out.add_list("items", &vec![length; length]);
            Ok(())
        });
        suite.port((), move |_, &length, out| {
            out.add_list(
                "items",
                &vec![length; length + usize::from(length == wrong_at)],
            );
        })
    };
    let scratch = Scratch::new();
    let (path, options) = (scratch.path("lists.rec"), sized(3, 50));
    diff(9).record(&path, &options).unwrap();
    assert_eq!(
        diff(9).check(&path, &options).unwrap().status,
        Status::Equal
    );
    let found = diff(0).check(&path, &options).unwrap().divergence.unwrap();
    assert_eq!((found.field.as_str(), found.original), ("items[0]", None));
}

#[test]
fn any_cut_or_flipped_bit_is_refused() {
    let scratch = Scratch::new();
    let whole = fs::read(recorded(&scratch, &sized(2, 3))).unwrap();
    let cut = (0..whole.len()).map(|length| whole[..length].to_vec());
    let flipped = (0..whole.len() * 8).map(|bit| {
        let mut bytes = whole.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        bytes
    });
    let (diff, options) = (tank(Bug::None), sized(1, 1));
    for bytes in cut.chain(flipped).chain([[&whole[..], b"\n"].concat()]) {
        let path = scratch.write("damaged", bytes);
        assert_refused(diff.check(&path, &options), "recording");
        fs::remove_file(path).unwrap();
    }
}

#[test]
fn only_a_recording_is_replaced() {
    let scratch = Scratch::new();
    let record = |path: PathBuf| tank(Bug::None).record(&path, &sized(1, 1));
    let notes = scratch.write("notes/today", "precious");
    symlink(&notes, scratch.path("link")).unwrap();
    let _socket = std::os::unix::net::UnixListener::bind(scratch.path("socket")).unwrap();
    for name in ["notes/today", "notes", "link", "socket"] {
        assert_refused(record(scratch.path(name)), "left alone");
    }
    assert_eq!(fs::read(notes).unwrap(), b"precious");

    let earlier = recorded(&scratch, &sized(2, 2));
    symlink(&earlier, scratch.path("latest")).unwrap();
    record(scratch.path("latest")).unwrap();
    assert_eq!(Recording::open(earlier).unwrap().runs, 1);
}

#[test]
fn a_recording_that_fails_leaves_the_earlier_one_whole() {
    let scratch = Scratch::new();
    let path = recorded(&scratch, &sized(2, 2));
    let before = fs::read(&path).unwrap();

    let mut options = sized(5000, 400);
    let cancel = options.cancel.clone();
    options.progress = Some(Arc::new(move |done, _| {
        if done >= 5 {
            cancel.raise()
        }
    }));
    assert_eq!(
        tank(Bug::None)
            .record(&path, &options)
            .unwrap_err()
            .exit_status(),
        130
    );

    let unhooked = SuiteBuilder::new("tank", GUEST)
        .draw(|_| ())
        .original(|_, m, (), _| Ok(m.call("drain", &[]).map(drop)?));
    let fault = unhooked
        .port((), |_, _, _| {})
        .record(&path, &sized(1, 1))
        .unwrap_err();
    assert_eq!(fault.exit_status(), 3);
    assert_says(fault, "seed 0, frame 0");

    let blind = SuiteBuilder::new("tank", GUEST)
        .draw(|_| ())
        .original(|_, _, (), _| Ok(()));
    assert_refused(
        blind.port((), |_, _, _| {}).record(&path, &sized(1, 1)),
        "neither side observes anything",
    );

    assert_eq!(
        (fs::read(&path).unwrap(), scratch.names()),
        (before, vec!["tank.rec".into()])
    );
}

#[test]
fn a_check_can_be_cancelled_or_given_a_port_in_another_process() {
    let (scratch, options) = (Scratch::new(), sized(2, 2));
    let path = recorded(&scratch, &options);
    let dying = Options {
        port_cmd: Some("exit 1".into()),
        ..sized(1, 1)
    };
    assert_eq!(
        tank(Bug::None)
            .check(&path, &dying)
            .unwrap()
            .fault
            .unwrap()
            .side,
        Side::Port
    );
    options.cancel.raise();
    assert_eq!(
        tank(Bug::None).check(&path, &options).unwrap().status,
        Status::Interrupted
    );
}

#[test]
fn a_recording_holds_no_folder_name() {
    let scratch = Scratch::new();
    let recording = Recording::open(recorded(&scratch, &sized(1, 1)));
    assert_eq!(recording.unwrap().executable.name, "guest.elf");
}

#[test]
fn a_check_is_the_same_at_any_job_count_and_across_shards() {
    let scratch = Scratch::new();
    let path = recorded(&scratch, &sized(200, 22));
    for bug in [Bug::None, Bug::NoLimit] {
        let check = |jobs, shard: &str| {
            let (jobs, shard) = (Some(jobs), shard.parse().unwrap());
            tank(bug)
                .check(
                    &path,
                    &Options {
                        jobs,
                        shard,
                        ..sized(1, 1)
                    },
                )
                .unwrap()
        };
        let whole = check(1, "1/1");
        assert_eq!(whole.status == Status::Equal, bug == Bug::None);
        assert_eq!(check(4, "1/1"), whole);
        assert_eq!(
            Report::merge([check(2, "1/2"), check(1, "2/2")]).unwrap(),
            whole
        );
    }
}
