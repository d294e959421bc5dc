//! Calls of hooked functions: those that a port declares are compared, and the others are listed.

use shakedown_diff::hooks::Runtime;
use shakedown_diff::prelude::*;

use crate::mirror::*;
use crate::support::*;

fn declaring(name: &'static str, times: fn(i32) -> Option<usize>) -> impl Harness {
    let suite = suite(|m, n, out| {
        out.add("n", m.call("roll_if_odd", args![n])?.int());
        Ok(())
    });
    suite.port((), move |_, &n, out| {
        out.add("n", n);
        times(n)
            .into_iter()
            .for_each(|times| out.calls(name, times));
    })
}

#[test]
fn declared_calls_are_compared_with_or_without_the_executable() {
    let scratch = Scratch::new();
    let (path, options) = (scratch.path("calls.rec"), ignoring(&[]));
    declaring("roll", |_| None).record(&path, &options).unwrap();
    let both = |times| {
        let diff = declaring("roll", times);
        [
            diff.run(&options).unwrap(),
            diff.check(&path, &options).unwrap(),
        ]
    };
    for report in both(|n| Some(n as usize % 2)) {
        assert_eq!((report.status, report.stubs.len()), (Status::Equal, 0));
    }
    for report in both(|_| None) {
        assert_says(report, "waived        calls of roll\n");
    }
    let wrong: [fn(i32) -> _; 3] = [|_| Some(0), |_| Some(1), |n| (n == 3).then_some(1)];
    for report in wrong.into_iter().flat_map(both) {
        assert_eq!(report.divergence.unwrap().field, "calls of roll");
    }
    let unhooked = declaring("half", |_| Some(0));
    for report in [unhooked.run(&options), unhooked.check(&path, &options)] {
        assert_eq!(subjects(&report.unwrap()), ["calls of half"]);
    }
}

#[test]
fn system_calls_are_listed_or_compared() {
    let flushing = |declared: &'static [(&str, usize)]| {
        let suite = suite(|m, n, out| {
            out.add("n", m.call("flush_cache", args![n])?.int());
            Ok(())
        });
        suite.port((), move |_, &n, out| {
            out.add("n", n);
            declared.iter().for_each(|it| out.calls(it.0, it.1));
        })
    };
    let (scratch, options) = (Scratch::new(), ignoring(&[]));
    let path = scratch.path("calls.rec");
    flushing(&[]).record(&path, &options).unwrap();
    for (declared, status, stubs) in [
        (&[][..], Status::Equal, &["syscall 100"][..]),
        (&[("syscall 100", 1), ("syscall 66", 0)], Status::Equal, &[]),
        (&[("syscall 100", 0)], Status::Diverged, &[]),
        (
            &[("syscall 100", 1), ("syscall 66", 1)],
            Status::Diverged,
            &[],
        ),
    ] {
        let diff = flushing(declared);
        for report in [diff.run(&options), diff.check(&path, &options)] {
            let report = report.unwrap();
            assert_eq!(report.status, status, "{report}");
            assert_eq!(Vec::from_iter(report.stubs.iter().map(|it| &**it)), stubs);
        }
    }
}

#[test]
fn waived_calls_are_neither_compared_nor_listed_twice() {
    let scratch = Scratch::new();
    let (path, options) = (scratch.path("calls.rec"), ignoring(&["calls of roll"]));
    let wrong = declaring("roll", |_| Some(7));
    wrong.record(&path, &options).unwrap();
    for report in [wrong.run(&options), wrong.check(&path, &options)] {
        let report = report.unwrap();
        assert_eq!((report.status, report.stubs.len()), (Status::Equal, 0));
    }
    let by_pattern = wrong.run(&ignoring(&["calls of r*"])).unwrap();
    assert_eq!(by_pattern.status, Status::Equal);
    let other = wrong.run(&ignoring(&["calls of half"])).unwrap();
    assert_eq!(other.status, Status::Diverged);
}

#[test]
fn each_function_has_its_own_count_in_each_event() {
    let counting = |declared: &'static [&'static str]| {
        let suite = SuiteBuilder::new("calls", EFFECTS)
            .stub("roll", 0)
            .stub("toggle", 0)
            .stub("half", 0)
            .set_up(|m| Ok(Runtime::new(m)?.hook(m, "poke", "memset".parse().unwrap())?))
            .draw_frames(|_, frame, events| events.push(frame))
            .original(|_, m, &n, out| {
                (0..n % 3).try_for_each(|_| m.call("roll_if_odd", args![1]).map(drop))?;
                m.call("poke", args![0, 0, 0])?;
                m.call("toggle", &[])?;
                out.add("n", n);
                Ok(())
            });
        suite.port((), move |_, &n, out| {
            out.add("n", n);
            (declared.iter().zip([n % 3, 1, 0])).for_each(|(name, times)| out.calls(*name, times));
        })
    };
    let (scratch, options) = (Scratch::new(), ignoring(&[]));
    let path = scratch.path("calls.rec");
    counting(&[]).record(&path, &options).unwrap();
    for (declared, stubs) in [
        (&[][..], &["roll", "toggle"][..]),
        (&["roll"], &["toggle"]),
        (&["roll", "toggle", "half"], &[]),
    ] {
        let diff = counting(declared);
        for report in [diff.run(&options), diff.check(&path, &options)] {
            let report = report.unwrap();
            assert_eq!(report.status, Status::Equal, "{report}");
            assert_eq!(Vec::from_iter(report.stubs.iter().map(|it| &**it)), stubs);
        }
    }
}

#[test]
fn each_scenario_is_recorded_with_its_own_calls() {
    let diff = SuiteBuilder::new("calls", EFFECTS)
        .stub("roll", 0)
        .draw(|random| random.random_range(0..2))
        .original(|_, m, &n, out| {
            out.add("n", m.call("roll_if_odd", args![n])?.int());
            Ok(())
        })
        .port((), |_, &n, out| {
            out.add("n", n);
            out.calls("roll", n as usize);
        });
    let (scratch, options) = (Scratch::new(), ignoring(&[]));
    diff.record(&scratch.path("a.rec"), &options).unwrap();
    let report = diff.check(&scratch.path("a.rec"), &options).unwrap();
    assert_eq!(report.status, Status::Equal, "{report}");
}
