//! Suites from closures, and the guest's data by name.

use shakedown_diff::hooks::Rand;
use shakedown_diff::prelude::*;

use crate::support::*;
use crate::tank::Tank;

#[test]
fn a_struct_is_set_by_name_and_passed_by_pointer() {
    let suite = SuiteBuilder::new("mix", GUEST)
        .set_up(|m| {
            m.set(
                "tank",
                Tank {
                    level: 7,
                    heat: 0.0,
                },
            )
        })
        .draw(|random| random.random_range(0..100))
        .original(|_, m, &level, out| {
            let other = m.alloc_with(Tank { level, heat: 0.5 })?;
            m.call("mix", args![other])?;
            out.add("other", m.sample(other)?);
            Ok(())
        });
    let diff = suite.port((), |_, level, out| {
        out.add(
            "other",
            Tank {
                level: level + 7,
                heat: 0.5,
            },
        )
    });
    assert_eq!(diff.run(&sized(3, 20)).unwrap().status, Status::Equal);
}

#[test]
fn stubs_and_hooks_start_afresh_in_each_scenario() {
    let suite = SuiteBuilder::new("drain", GUEST)
        .stub("beep", 0)
        .ignore("tank")
        .set_up(|m| {
            let rand = Rand::new(m)?;
            rand.hook(m, "roll")?;
            Ok(rand)
        })
        .draw(|_| ())
        .original(|rand, m, (), out| {
            m.call("drain", &[])?;
            out.add("rand", rand.state(m)?);
            Ok(())
        });
    let diff = suite.port(1_u64, |state, (), out| {
        *state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        out.add("rand", *state);
    });
    assert_eq!(diff.run(&sized(5, 20)).unwrap().status, Status::Equal);
}

#[test]
fn a_type_may_not_overrun_its_global() {
    let mut machine = Machine::new(&Program::open(GUEST).unwrap(), Model::Console).unwrap();
    assert_refused(
        machine.get::<Tank>("limit"),
        "`limit` has 4 bytes, so a value",
    );
    assert_refused(machine.set("limit", 1_u64), "a value of 8");
    assert_refused(machine.get::<i32>("limt"), "limit");
    assert_eq!(machine.get::<i32>("limit").unwrap().value, 200);
    assert_eq!(machine.get::<f32>("tank+4").unwrap().value, 0.0);
}
