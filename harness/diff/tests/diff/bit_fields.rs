//! Bytes that are observed only in part.

use std::sync::Arc;

use shakedown_diff::prelude::*;
use shakedown_diff::{ByteOrder, Declaration, Layout, Number, Packing};

use crate::mirror::*;
use crate::support::*;
use crate::unseen::GUEST;

fn record(fields: &[(&str, u32)]) -> Result<Layout> {
    let members = fields.iter().map(|&(name, width)| Declaration {
        name: name.into(),
        layout: Layout::number(Number::Unsigned, 1).unwrap(),
        width: Some(width),
    });
    Layout::record(members.collect(), Packing::default())
}

/// Adds the byte at `address` as a struct of these bit-fields, the way that Python and C do.
pub fn add_fields(
    m: &Machine,
    address: u32,
    fields: &[(&str, u32)],
    out: &mut Observations,
) -> Result {
    let layout = record(fields)?;
    let bytes = m.bytes(address, layout.size() as usize)?;
    let slots = layout.slots().into_iter();
    let bits = Vec::from_iter(slots.map(|slot| slot.read(bytes, ByteOrder::Little)));
    let (shape, origin) = (Arc::new(layout.shape()?), Some(m.inspect().origin(address)));
    out.add_shaped("it", shape, None, &bits, origin);
    Ok(())
}

type Fields = &'static [(&'static str, u32)];

/// Each event gives `shown` the bits of its number that are in `mask`.
fn showing(mask: i32, fields: Fields) -> impl Original + Clone {
    move |m: &mut Machine, n: i32, out: &mut Observations| {
        m.call("show", args![n & mask])?;
        add_fields(m, m.program().address("shown")?, fields, out)
    }
}

#[test]
fn a_hidden_field_counts_although_its_byte_is_observed() {
    let fields = &[("alive", 1), ("_dirty", 1), ("_seen", 1), ("count", 2)];
    assert_missed(showing(0b11001, fields), &[]);
    assert_missed(showing(0b00101, fields), &["shown._seen"]);
    let report = assert_missed(showing(0b111, fields), &["shown._dirty", "shown._seen"]);
    assert_says(report, "in `it._dirty` is changed in frame 0 by show+0x");
    let waived = mirrored(showing(0b111, fields)).run(&ignoring(&["shown._dirty"]));
    assert_eq!(subjects(&waived.unwrap()), ["shown._seen"]);
    let by_range = mirrored(showing(0b111, fields)).run(&ignoring(&["shown..shown+1"]));
    assert_eq!(by_range.unwrap().status, Status::Equal);
}

#[test]
fn so_do_bits_that_no_field_has() {
    assert_missed(showing(3, &[("alive", 2)]), &[]);
    assert_missed(showing(7, &[("alive", 2)]), &["shown"]);
}

#[test]
fn a_waiver_of_one_hidden_field_leaves_the_other_in_its_byte() {
    let hidden = showing(3, &[("_dirty", 1), ("_seen", 7), ("count", 8)]);
    let report = mirrored(hidden).run(&ignoring(&["shown._dirty"]));
    assert_eq!(subjects(&report.unwrap()), ["shown._seen"]);
}

#[test]
fn another_value_may_observe_the_other_bits() {
    let both = |m: &mut Machine, n, out: &mut Observations| {
        showing(7, &[("alive", 1), ("_rest", 7)])(m, n, out)?;
        out.add("whole", m.get::<u8>("shown")?);
        Ok(())
    };
    assert_missed(both, &[]);
}

#[test]
fn the_bits_of_a_change_wait_for_the_event_that_observes_it() {
    let late = |mask: i32| {
        move |m: &mut Machine, n: i32, out: &mut Observations| {
            let address = m.program().address("shown")?;
            match n % 3 {
                0 => add_fields(m, address, &[("alive", 1), ("_dirty", 1)], out)?,
                1 => out.add("n", m.call("show", args![n & mask]).map(|_| n)?),
                _ => out.add("n", m.call("second", args![n, n])?.int()),
            }
            Ok(())
        }
    };
    assert_missed(late(1), &[]);
    assert_says(assert_missed(late(3), &["shown._dirty"]), "in frame 5 by");
}

#[test]
fn a_value_elsewhere_observes_none_of_them() {
    let beside = |m: &mut Machine, n, out: &mut Observations| {
        showing(0x300, &[("first", 8), ("alive", 1), ("_dirty", 1)])(m, n << 8, out)?;
        out.add("busy", m.get::<i32>("busy")?);
        Ok(())
    };
    assert_missed(beside, &["shown._dirty"]);
}

#[test]
fn bits_that_were_observed_late_are_forgotten() {
    let late = |m: &mut Machine, n: i32, out: &mut Observations| {
        let byte = SPARE + 4;
        match n % 4 {
            2 => out.add("n", m.call("poke", args![byte, n >> 1 ^ 2]).map(|_| n)?),
            3 => out.add("whole", m.sample(Ptr::<u8>::new(byte))?),
            0 => out.add("n", m.call("change_bits", args![byte, !1, 0]).map(|_| n)?),
            _ => add_fields(m, byte, &[("alive", 1), ("_rest", 7)], out)?,
        }
        Ok(())
    };
    assert_missed(late, &[]);
}

#[test]
fn shapes_with_other_bits_are_not_alike() {
    let shape = |widths: [u32; 2]| {
        let layout = record(&[("a", widths[0]), ("b", widths[1])]);
        layout.unwrap().shape().unwrap()
    };
    assert_eq!(shape([1, 2]), shape([1, 2]));
    assert_ne!(shape([1, 2]), shape([2, 1]));
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Packed {
    kind: u16,
    bits: u16,
}

impl Packed {
    fn any(&self) -> bool {
        self.bits & 0x6 != 0
    }

    fn all(&self) -> bool {
        self.bits & 0x30 == 0x30
    }

    fn high(&self) -> u16 {
        self.bits >> 12
    }
}

observe!(Packed { kind, any() in bits, all() in bits, high() in bits });

#[test]
fn a_method_looks_at_each_bit_that_can_change_its_result() {
    let changing = |mask: i32| {
        move |m: &mut Machine, n: i32, out: &mut Observations| {
            m.call("poke", args![SPARE + 4, (-(n & 1) & mask) << 16])?;
            out.add("it", m.sample(Ptr::<[Packed; 2]>::new(SPARE))?);
            Ok(())
        }
    };
    assert_missed(changing(0xf036), &[]);
    assert_missed(changing(0x0001), &["it[*]"]);
    assert_missed(changing(0x0800), &["it[*]"]);
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Actor {
    bits: u8,
}

impl Actor {
    fn alive(&self) -> bool {
        self.bits & 1 != 0
    }

    fn count(&self) -> u8 {
        assert!(self.bits != 0x7f, "a method may refuse a pattern");
        self.bits >> 3
    }
}

observe!(Actor { alive() in bits, count() in bits });

/// Each event calls `function` twice. The port does what `step` does.
fn acting(function: &'static str, step: fn(u8, u8) -> u8) -> impl Harness {
    SuiteBuilder::new("actor", GUEST)
        .draw(|random| random.random::<u8>())
        .original(move |_, m, &x, out| {
            let actor = m.global::<Actor>("actor")?;
            (0..2).try_for_each(|_| m.call(function, args![actor, x]).map(drop))?;
            out.add("actor", m.sample(actor)?);
            Ok(())
        })
        .port(0, move |bits, &x, out| {
            *bits = step(*bits, x);
            out.add("actor", Actor { bits: *bits });
        })
}

#[test]
fn a_method_observes_only_the_bits_that_it_looks_at() {
    assert_equal(&acting("revive", |_, x| x & 1));
    assert_withheld(&acting("touch", |_, x| x & 1), "actor");
}

#[test]
fn clearing_a_hidden_field_that_is_always_clear_is_an_effect() {
    let report = assert_withheld(&acting("clean", |bits, _| bits.wrapping_add(16)), "actor");
    assert_says(report, "by clean+0x");
}
