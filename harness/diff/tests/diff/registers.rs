//! Results that stay in the registers of a coprocessor.

use shakedown_diff::machine::Register;
use shakedown_diff::prelude::*;

use crate::support::*;
use crate::unseen::GUEST;

type Vector = [i32; 4];

#[test]
fn a_function_that_only_loads_vu0_is_not_equal_to_one_that_does_nothing() {
    let idle = function(GUEST, "load_unless", |_: &Vector, _: i32| ()).into_diff();
    let report = assert_withheld(&idle, "registers of load_unless");
    assert_says(report, "by load_vector: lqc2 $vf1");
    let read = function(GUEST, "load_vector", |vector: &Vector| *vector);
    assert_equal(&read.registers("result", &["vf1"]).into_diff());
}

#[test]
fn a_function_that_takes_its_results_out_again_is_ordinary() {
    for name in ["copy_vector", "copy_indirectly"] {
        let copy = |to: &mut Vector, from: &Vector| *to = *from;
        assert_equal(&function(GUEST, name, copy).into_diff());
    }
}

#[test]
fn another_call_may_take_them_but_a_read_before_the_call_does_not() {
    let passing = |is_stored: bool| {
        SuiteBuilder::new("vectors", GUEST)
            .set_up(|m| Ok(m.alloc::<Vector>()?))
            .draw(|random| random.random::<i32>())
            .original(move |&mut vector, m, &x, out| {
                m.register(Register::Vf(1));
                m.write(vector, [x; 4])?;
                m.call("load_vector", args![vector])?;
                m.register(Register::V1);
                if is_stored {
                    m.call("store_vector", args![vector])?;
                }
                out.add("vector", m.sample(vector)?);
                Ok(())
            })
            .port((), |_, &x, out| out.add("vector", [x; 4]))
    };
    assert_equal(&passing(true));
    assert_withheld(&passing(false), "registers of load_vector");
}

#[test]
fn neither_a_stub_nor_an_idle_instruction_leaves_anything() {
    let skipped = function(GUEST, "load_unless", |_: &Vector, _: i32| ()).stub("load_vector", 0);
    assert_equal(&skipped.into_diff());
    assert_equal(&function(GUEST, "idle_vu0", |_: &Vector| ()).into_diff());
}
