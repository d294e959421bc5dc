//! Ports in this process that do not return.

use std::process::Command;
use std::thread;
use std::time::Duration;

use shakedown_diff::prelude::*;

use crate::support::*;

/// The port needs its step, which is the first event, and is wrong at the second.
fn stepped(hang: fn()) -> impl Harness {
    let suite = SuiteBuilder::new("stepped", GUEST)
        .draw_frames(|_, frame, events| events.push(frame.min(1) as i32))
        .original(|_, m, &amount, out| {
            m.call("fill", args![amount])?;
            out.add("level", m.get::<i32>("tank")?);
            Ok(())
        });
    suite.port(false, move |has_step, &amount, out| {
        *has_step |= amount == 0;
        if !*has_step {
            hang();
        }
        out.add("level", 0);
    })
}

#[test]
fn a_hang_while_shrinking_does_not_hide_the_divergence() {
    let scratch = Scratch::new();
    let forever = || loop {
        thread::park();
    };
    let report = stepped(forever).run(&scratch.options()).unwrap();
    assert_says(&report, "from which the port did not return");
    let found = report.divergence.unwrap();
    assert!(found.writer.is_some());
    assert_eq!(found.site.shrunk.unwrap().scenario, [[0], [1]]);
}

/// The next test runs this one in another process, to read its standard error.
#[test]
fn a_slow_port_is_waited_for() {
    let slow = filling().port(0, |level, amount, out| {
        thread::sleep(Duration::from_millis(500));
        *level += amount;
        out.add("level", *level);
    });
    let options = Options {
        port_timeout: Duration::from_millis(16),
        ..sized(1, 1)
    };
    assert_eq!(slow.run(&options).unwrap().status, Status::Equal);
}

#[test]
fn a_port_that_does_not_return_is_pointed_out_at_once() {
    let mut test = Command::new(std::env::current_exe().unwrap());
    let output = test.args(["--exact", "hanging::a_slow_port_is_waited_for"]);
    let errors = String::from_utf8(output.output().unwrap().stderr).unwrap();
    assert_says(
        errors,
        "the port has not returned from one event within 16ms",
    );
}
