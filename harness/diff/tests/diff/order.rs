//! Which read observes which change, within an event and across events.

use shakedown_diff::prelude::*;

use crate::mirror::*;
use crate::support::*;

/// Each of its bytes differs from the last event's, and from the others.
fn wide(n: i32) -> i32 {
    n * 0x0103_0507
}

#[test]
fn a_sample_settles_only_its_own_bytes() {
    let below = |m: &mut Machine, n, out: &mut Observations| {
        m.call("poke", args![SPARE + 64, n])?;
        m.call("poke", args![SPARE, n])?;
        out.add("it", m.sample(Ptr::<i32>::new(SPARE + 64))?);
        Ok(())
    };
    assert_missed(below, &["heap"]);
    let longer = |m: &mut Machine, n, out: &mut Observations| {
        m.write(Ptr::<i32>::new(SPARE), 0)?;
        m.call("poke", args![SPARE, 100])?;
        m.call("poke", args![SPARE, wide(n)])?;
        out.add("it", m.sample(Ptr::<u16>::new(SPARE))?);
        Ok(())
    };
    assert_missed(longer, &["heap"]);
}

#[test]
fn two_changes_that_are_alike_do_not_cancel() {
    let twice = |m: &mut Machine, n, out: &mut Observations| {
        m.call("poke_twice", args![SPARE, n])?;
        out.add("n", n);
        Ok(())
    };
    assert_missed(twice, &["heap"]);
}

#[test]
fn samples_may_come_in_any_order_and_overlap() {
    let backwards = |m: &mut Machine, n, out: &mut Observations| {
        m.call("poke_twice", args![SPARE, wide(n)])?;
        out.add("last", m.sample(Ptr::<i32>::new(SPARE + 8))?);
        out.add("first", m.sample(Ptr::<i32>::new(SPARE))?);
        out.add("part", m.sample(Ptr::<u8>::new(SPARE + 1))?);
        Ok(())
    };
    assert_missed(backwards, &[]);
}

#[test]
fn a_sample_of_one_event_does_not_stand_for_another_of_its_type() {
    for period in [2, 3] {
        let alternating = move |m: &mut Machine, n, out: &mut Observations| {
            m.call("show", args![n])?;
            let samples = [m.get::<i32>("shown")?, m.get::<i32>("busy")?];
            out.add("it", samples[usize::from(n % period != 0)]);
            Ok(())
        };
        assert_missed(alternating, &["shown"]);
    }
}

#[test]
fn a_sample_does_not_vouch_for_a_plain_number_like_it() {
    let copied = |m: &mut Machine, n, out: &mut Observations| {
        m.call("poke_twice", args![SPARE, n])?;
        m.read(Ptr::<i32>::new(SPARE + 8))?;
        out.add("it", m.sample(Ptr::<i32>::new(SPARE))?);
        Ok(())
    };
    assert_missed(copied, &["heap"]);
}

#[test]
fn the_parts_of_one_change_may_be_observed_in_different_ways() {
    let plain_and_sampled = |m: &mut Machine, n, out: &mut Observations| {
        m.call("poke", args![SPARE, wide(n)])?;
        out.add("high", m.sample(Ptr::<u16>::new(SPARE + 2))?);
        out.add("low", m.read(Ptr::<[u16; 2]>::new(SPARE))?[0]);
        Ok(())
    };
    assert_missed(plain_and_sampled, &[]);
    let late_and_at_once = |m: &mut Machine, n, out: &mut Observations| {
        out.add("low", m.sample(Ptr::<u16>::new(SPARE))?);
        m.call("poke", args![SPARE, wide(n)])?;
        out.add("high", m.read(Ptr::<u16>::new(SPARE + 2))?);
        Ok(())
    };
    assert_missed(late_and_at_once, &[]);
}

#[test]
fn each_field_of_an_early_sample_counts_while_memory_holds_it() {
    let early = |second: bool| {
        move |m: &mut Machine, n: i32, out: &mut Observations| {
            let pair = Ptr::<[i32; 2]>::new(SPARE);
            m.write(pair, [n, 0])?;
            m.call("poke", args![SPARE + 4, wide(n)])?;
            out.add("pair", m.sample(pair)?);
            m.call("poke_twice", args![SPARE + 4, 0])?;
            m.call("poke", args![SPARE + 4, wide(n + i32::from(second))])?;
            Ok(())
        }
    };
    assert_missed(early(false), &[]);
    assert_missed(early(true), &["heap"]);
}

#[test]
fn a_plain_number_has_to_be_added_in_most_events() {
    let adding = |of_four: i32| {
        move |m: &mut Machine, n, out: &mut Observations| {
            m.call("show", args![n])?;
            let shown = m.get::<i32>("shown")?.value;
            out.add("shown", if n % 4 < of_four { shown } else { -1 });
            Ok(())
        }
    };
    assert_missed(adding(1), &["shown"]);
    assert_missed(adding(2), &["shown"]);
    assert_missed(adding(4), &[]);
    let all_but_zeros = |m: &mut Machine, n, out: &mut Observations| {
        m.set("shown", 99)?;
        m.call("show", args![if n % 4 == 0 { n } else { 0 }])?;
        let shown = m.get::<i32>("shown")?.value;
        out.add("shown", if shown == 0 { -1 } else { shown });
        Ok(())
    };
    assert_missed(all_but_zeros, &[]);
}

#[test]
fn changes_by_silent_events_add_up_until_one_observes() {
    let observing = |name: &'static str| {
        move |m: &mut Machine, n, out: &mut Observations| {
            match n % 4 {
                2 | 3 => _ = m.call("show", args![n])?,
                0 => _ = m.get::<i32>("shown")?,
                _ => out.add("it", m.get::<i32>(name)?),
            }
            Ok(())
        }
    };
    assert_missed(observing("shown"), &[]);
    assert_missed(observing("busy"), &["shown"]);
    let ending_early = |m: &mut Machine, n, out: &mut Observations| {
        match n {
            2 => out.add(
                "busy",
                m.call("toggle", &[]).map(|_| m.get::<i32>("busy"))??,
            ),
            _ => _ = m.call("show", args![n])?,
        }
        Ok(())
    };
    let report = mirrored(ending_early).run(&sized(1, 2)).unwrap();
    assert_eq!(report.status, Status::Equal);
}
