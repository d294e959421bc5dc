//! Stores that leave bits as they were, which only a search notices.

use shakedown_diff::prelude::*;

use crate::bit_fields::add_fields;
use crate::mirror::*;
use crate::support::*;

#[track_caller]
fn assert_found(original: impl Original + Clone, expected: &[&str]) {
    let options = Options {
        search: 1,
        ..sized(1, 1)
    };
    let report = mirrored(original).run(&options).unwrap();
    assert_eq!(subjects(&report), expected, "{report}");
}

#[test]
fn a_sample_of_one_byte_leaves_the_others_of_its_word() {
    let clearing = |bit: i32| {
        move |m: &mut Machine, _, out: &mut Observations| {
            m.call("change_bits", args![SPARE, !bit, 0])?;
            out.add("it", m.sample(Ptr::<[u8; 2]>::new(SPARE - 1))?);
            Ok(())
        }
    };
    assert_found(clearing(1), &[]);
    assert_found(clearing(0x100), &["heap"]);
}

#[test]
fn setting_a_bit_that_is_always_set_is_an_effect() {
    let setting = |bit: i32| {
        move |m: &mut Machine, n, out: &mut Observations| {
            m.write(Ptr::new(SPARE), -1)?;
            m.call("change_bits", args![SPARE, -1, bit])?;
            out.add("n", n);
            Ok(())
        }
    };
    assert_found(setting(0), &[]);
    assert_found(setting(4), &["heap"]);
}

#[test]
fn only_the_field_that_is_cleared_is_named() {
    let clearing = |m: &mut Machine, _, out: &mut Observations| {
        m.call("change_bits", args![SPARE, !2, 0])?;
        add_fields(m, SPARE, &[("alive", 1), ("_dirty", 1), ("_seen", 1)], out)
    };
    assert_found(clearing, &["it._dirty"]);
}

#[test]
fn a_hooks_private_block_is_left_out() {
    let clearing = |m: &mut Machine, n, out: &mut Observations| {
        let block = m.services().alloc_private(4)?;
        m.call("change_bits", args![block, !1, 0])?;
        out.add("n", n);
        Ok(())
    };
    assert_found(clearing, &[]);
}
