//! What a suite has to observe or waive for a run to be equal.

use std::sync::{Arc, Mutex};

use shakedown_diff::Report;
use shakedown_diff::hooks::Rand;
use shakedown_diff::prelude::*;

use crate::mirror::*;
use crate::support::*;

guest_struct! {
    struct NumberKind {
        kind: i32,
        _value: i32,
    }
}

fn forgetful(m: &mut Machine, n: i32, out: &mut Observations) -> Result {
    m.call("show_and_count", args![n])?;
    out.add("shown", m.get::<i32>("shown")?);
    Ok(())
}

#[test]
fn a_forgotten_global_is_named_with_its_writer_and_its_waiver() {
    let report = assert_missed(forgetful, &["debug_last", "debug_calls"]);
    assert_says(&report, "is changed in frame 0 by show_and_count+0x");
    assert_says(&report, ": sw $a0,");
    assert_says(&report, r#".ignore("debug_last").ignore("debug_calls")"#);
    assert!(report.lines().last().unwrap().starts_with("INCONCLUSIVE"));
}

#[test]
fn a_waiver_may_be_a_pattern_or_a_range_and_covers_no_more() {
    let run = |names| mirrored(forgetful).run(&ignoring(names));
    assert_says(
        run(&["debug_* # counters"]).unwrap(),
        "waived        debug_* # counters",
    );
    for (names, left) in [
        (&["debug_*"][..], &[][..]),
        (&["debug_last..debug_last+4"], &["debug_calls"]),
        (
            &["debug_last+1..debug_last+4", "debug_c?lls"],
            &["debug_last"],
        ),
        (&["debug", "shown", "heap"], &["debug_last", "debug_calls"]),
    ] {
        assert_eq!(subjects(&run(names).unwrap()), left, "{names:?}");
    }
    assert_refused(run(&["0x100000"]), "a range such as");
    assert_refused(run(&["8..8"]), "empty");
    assert_refused(run(&["absent..shown"]), "absent");
}

#[test]
fn a_waiver_hides_no_difference() {
    let wrong = suite(forgetful).port((), |_, _, out| out.add("shown", 0));
    assert_eq!(
        wrong.run(&ignoring(&["*"])).unwrap().status,
        Status::Diverged
    );
}

#[test]
fn a_field_with_an_underscore_and_the_tail_of_a_struct_count() {
    let hidden = |m: &mut Machine, n, out: &mut Observations| {
        m.call("set_pair", args![n])?;
        out.add("it", m.get::<NumberKind>("pair")?);
        out.add("n", n);
        Ok(())
    };
    assert_missed(hidden, &["pair._value"]);
    for name in ["pair", "it._value", "*._*"] {
        assert_eq!(
            mirrored(hidden).run(&ignoring(&[name])).unwrap().status,
            Status::Equal
        );
    }
    let in_list = |m: &mut Machine, n, out: &mut Observations| {
        m.call("set_pairs", args![n])?;
        out.add("it", m.get::<[NumberKind; 3]>("pairs")?);
        Ok(())
    };
    assert_missed(in_list, &["pairs[*]._value"]);
    let short = |m: &mut Machine, n, out: &mut Observations| {
        m.call("set_pair", args![n])?;
        out.add("it", m.get::<i32>("pair")?);
        Ok(())
    };
    assert_says(assert_missed(short, &["pair"]), "pair+0x4");
}

#[test]
fn memory_without_a_symbol_counts() {
    for (address, name) in [
        (0x7000_0010, "scratchpad"),
        (0x80_0000, "heap"),
        (0, "alloc"),
    ] {
        let original = move |m: &mut Machine, n, out: &mut Observations| {
            let address = if address == 0 {
                m.alloc_bytes(4)?
            } else {
                address
            };
            m.call("poke", args![address, n])?;
            out.add("n", n);
            Ok(())
        };
        assert_missed(original, &[name]);
    }
}

#[test]
fn a_change_is_observed_by_a_later_event_unless_another_undoes_it_first() {
    let undone = |m: &mut Machine, n, out: &mut Observations| {
        m.call("toggle", &[])?;
        match n % 2 {
            0 => out.add("n", n),
            _ => out.add("busy", m.get::<i32>("busy")?),
        }
        Ok(())
    };
    assert_missed(undone, &["busy"]);
    let before_each_call = |m: &mut Machine, n, out: &mut Observations| {
        out.add("shown", m.get::<i32>("shown")?);
        Ok(m.call("show", args![n]).map(drop)?)
    };
    assert_missed(before_each_call, &[]);
    let short = mirrored(before_each_call).run(&sized(1, 1)).unwrap();
    assert_eq!(short.status, Status::Equal);
    let once_and_never_again = |m: &mut Machine, n, out: &mut Observations| {
        out.add(
            "n",
            m.call(if n == 9 { "toggle" } else { "second" }, args![n, n])
                .map(|_| n)?,
        );
        Ok(())
    };
    assert_says(
        assert_missed(once_and_never_again, &["busy"]),
        "in frame 7 by toggle",
    );
}

#[test]
fn a_sample_that_a_hook_took_counts_while_memory_still_holds_it() {
    let run = |frames| {
        let suite = SuiteBuilder::new("sent", EFFECTS)
            .set_up(|m| {
                let sent = Arc::new(Mutex::new(None));
                let kept = sent.clone();
                m.hook("roll", move |m| {
                    *kept.lock().unwrap() = Some(m.sample(m.args().pointer::<i32>()?)?);
                    Ok(())
                })?;
                Ok(sent)
            })
            .draw_frames(|_, frame, events| events.push(frame as i32))
            .original(|sent, m, &n, out| {
                m.call("send", args![n])?;
                out.add("sent", sent.lock().unwrap().unwrap());
                Ok(())
            });
        let diff = suite.port((), |_, &n, out| out.add("sent", n));
        diff.run(&sized(1, frames)).unwrap().status
    };
    assert_eq!([run(100), run(102)], [Status::Equal, Status::Inconclusive]);
}

#[test]
fn a_hooks_own_state_is_no_effect_unless_the_guest_writes_there_too() {
    let run = |guest_writes: bool| {
        let suite = SuiteBuilder::new("hooked", EFFECTS)
            .set_up(|m| {
                let count = m.alloc::<i32>()?;
                m.hook("roll", move |m| m.write(count, m.read(count)? + 1))?;
                Rand::new(m)?.hook(m, "toggle")?;
                Ok(count)
            })
            .draw_frames(|_, frame, events| events.push(frame as i32))
            .original(move |&mut count, m, &n, out| {
                out.add("n", m.call("roll_if_odd", args![n])?.int());
                m.call("toggle", &[])?;
                if guest_writes && n == 10 {
                    m.call("poke", args![count, 0])?;
                }
                Ok(())
            });
        suite
            .port((), |_, &n, out| out.add("n", n))
            .run(&ignoring(&[]))
            .unwrap()
    };
    assert_says(run(false), "waived        calls of roll, toggle");
    assert_eq!(run(false).status, Status::Equal);
    assert_eq!(subjects(&run(true)), ["alloc"]);
}

#[test]
fn a_write_past_a_block_is_a_fault() {
    let overrun = suite(|m, _, out| {
        let words = m.alloc::<[i32; 2]>()?;
        m.call("fill", args![words, 3])?;
        out.add("words", m.sample(words)?);
        Ok(())
    });
    let report = overrun
        .port((), |_, _, out| out.add("words", [1, 2]))
        .run(&ignoring(&[]));
    assert_says(report.unwrap().fault.unwrap(), "8 bytes");
}

#[test]
fn a_block_that_is_given_back_lasts_for_any_number_of_frames() {
    let run = |frees: bool| {
        let suite = suite(move |m, n, out| {
            let block = m.alloc::<[i32; 2048]>()?.cast::<i32>();
            m.call("poke", args![block, n])?;
            out.add("n", m.sample(block)?);
            Ok(frees
                .then(|| m.free(block.address()))
                .transpose()
                .map(drop)?)
        });
        suite
            .port((), |_, &n, out| out.add("n", n))
            .run(&sized(1, 5000))
            .unwrap()
    };
    assert_eq!(run(true).status, Status::Equal);
    assert_says(run(false).fault.unwrap(), "free");
}

#[test]
fn a_run_without_guest_code_is_inconclusive_whatever_is_ignored() {
    let suite = suite(|m, _, out| {
        out.add("n", m.call("roll", args![0])?.int());
        Ok(())
    });
    let report = suite
        .port((), |_, _, out| out.add("n", 0))
        .run(&ignoring(&["*"]))
        .unwrap();
    assert_eq!(
        (report.status, report.waiver_line()),
        (Status::Inconclusive, None)
    );
    assert_says(report, "no guest code ran");
}

#[test]
fn reasons_survive_threads_shards_and_recording() {
    let (scratch, diff) = (Scratch::new(), mirrored(forgetful));
    let run = |jobs, shard: &str| {
        let (jobs, shard) = (Some(jobs), shard.parse().unwrap());
        diff.run(&Options {
            jobs,
            shard,
            ..sized(6, 3)
        })
        .unwrap()
    };
    let whole = run(1, "1/1");
    assert_eq!(run(3, "1/1"), whole);
    assert_eq!(
        Report::merge([run(1, "2/2"), run(2, "1/2")]).unwrap(),
        whole
    );
    diff.record(&scratch.path("a.rec"), &sized(6, 3)).unwrap();
    let checked = diff.check(&scratch.path("a.rec"), &sized(1, 1)).unwrap();
    assert_eq!(
        (checked.status, checked.reasons),
        (whole.status, whole.reasons)
    );
}
