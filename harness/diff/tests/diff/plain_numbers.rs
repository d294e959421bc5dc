//! Values that a suite reads and then adds, or does not add, as plain numbers.

use shakedown_diff::prelude::*;

use crate::mirror::*;
use crate::support::*;

#[test]
fn a_value_that_is_read_has_to_be_added() {
    let adding = |second: bool| {
        move |m: &mut Machine, n, out: &mut Observations| {
            m.call("set_pair", args![n * 300])?;
            let [kind, value] = m.get::<[i32; 2]>("pair")?.value;
            out.add("kind", kind);
            out.add("value", if second { value } else { 0 });
            Ok(())
        }
    };
    assert_missed(adding(true), &[]);
    assert_says(
        assert_missed(adding(false), &["pair"]),
        "read, but not added",
    );
}

#[test]
fn a_plain_number_vouches_for_one_place_and_its_own_bytes() {
    let twin = |m: &mut Machine, _, out: &mut Observations| {
        m.call("set_pair", args![1])?;
        out.add("kind", m.get::<[i32; 2]>("pair")?.value[0]);
        Ok(())
    };
    assert_missed(twin, &["pair"]);
    let low_byte = |m: &mut Machine, n, out: &mut Observations| {
        m.call("show", args![n * 0x0103_0507])?;
        out.add("shown", m.get::<i32>("shown")?.value & 0xff);
        Ok(())
    };
    assert_missed(low_byte, &["shown"]);
    let first = |count: usize| {
        move |m: &mut Machine, _, out: &mut Observations| {
            let words = m.alloc::<[i32; 2001]>()?;
            m.call("fill", args![words, 2001])?;
            out.add_list("words", &m.read(words)?[..count]);
            Ok(())
        }
    };
    assert_missed(first(2001), &[]);
    assert_missed(first(2000), &["alloc"]);
}

#[test]
fn a_change_that_the_suite_overwrites_is_not_observed_by_its_next_read() {
    let stale = |m: &mut Machine, n, out: &mut Observations| {
        m.set("shown", 0)?;
        out.add("shown", m.get::<i32>("shown")?);
        Ok(m.call("show", args![n]).map(drop)?)
    };
    assert_missed(stale, &["shown"]);
}

#[test]
fn a_value_that_the_suite_takes_and_clears_has_to_be_added() {
    let taking = |way: u8| {
        move |m: &mut Machine, n, out: &mut Observations| {
            m.call("show", args![n * 0x0101])?;
            let taken = (way > 0).then(|| m.get::<i32>("shown")).transpose()?;
            m.set("shown", 0)?;
            let cleared = m.get::<i32>("shown")?;
            match (way, taken) {
                (1, Some(taken)) => out.add("shown", taken),
                (2, Some(taken)) => out.add("shown", taken.value),
                (3, _) => out.add("shown", cleared.value),
                _ => out.add("shown", cleared),
            }
            Ok(())
        }
    };
    assert_says(assert_missed(taking(0), &["shown"]), "not observed");
    assert_missed(taking(1), &[]);
    assert_missed(taking(2), &[]);
    assert_says(assert_missed(taking(3), &["shown"]), "read, but not added");
    assert_says(assert_missed(taking(4), &["shown"]), "read, but not added");
}

#[test]
fn so_has_one_that_it_takes_in_the_next_event() {
    let taking = |is_added: bool| {
        move |m: &mut Machine, n, out: &mut Observations| {
            m.get::<i32>("busy")?;
            let taken = m.get::<i32>("shown")?.value;
            m.set("shown", 0)?;
            m.call("show", args![n])?;
            out.add("shown", if is_added { taken } else { 0 });
            Ok(())
        }
    };
    assert_missed(taking(true), &[]);
    assert_missed(taking(false), &["shown"]);
}

#[test]
fn a_value_that_is_always_changed_to_zero_has_to_be_added() {
    let clearing = |is_added: bool| {
        move |m: &mut Machine, n, out: &mut Observations| {
            m.set("shown", n)?;
            m.call("show", args![0])?;
            let shown = m.get::<i32>("shown")?.value;
            out.add("shown", if is_added { shown } else { n % 2 });
            Ok(())
        }
    };
    assert_missed(clearing(true), &[]);
    assert_missed(clearing(false), &["shown"]);
    let unless_zero = |m: &mut Machine, n, out: &mut Observations| {
        m.call("toggle", &[])?;
        let busy = m.get::<i32>("busy")?.value;
        out.add("n", n);
        out.add_list("busy", &[busy][..busy as usize]);
        Ok(())
    };
    assert_missed(unless_zero, &[]);
}

#[test]
fn only_the_last_read_of_an_event_needs_to_be_added() {
    let stepping = |m: &mut Machine, n, out: &mut Observations| {
        for step in 1..4 {
            m.call("show", args![n + 64 * step])?;
            m.get::<i32>("shown")?;
        }
        out.add("shown", m.get::<i32>("shown")?.value);
        Ok(())
    };
    assert_missed(stepping, &[]);
}
