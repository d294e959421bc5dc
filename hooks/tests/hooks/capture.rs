//! Recording a function's arguments.

use shakedown_hooks::Capture;
use shakedown_machine::{Abi, Ptr, Writer, args};

use crate::asm::{CODE, DATA, machine, ps2};
use crate::support::int;

/// Passes two words of its stack, and overwrites them afterwards.
const UPDATE: &str = "
    update: or s0, ra, zero; addiu a2, sp, -4; sw a0, 0(a2); addiu a1, sp, -8; sw zero, 0(a1)
        jal look; addiu v0, zero, 9
        jr s0; sw zero, 0(a2)
    look: break";

#[test]
fn pointees_are_as_they_were_at_the_call_and_know_their_writer() {
    for abi in [Abi::Eabi64, Abi::N32, Abi::O32] {
        let mut machine = machine(abi, UPDATE);
        let look = Capture::<i32, 2>::pointees(&mut machine, "look", [2, 1]).unwrap();
        machine.tracing().start();
        assert_eq!(int(&mut machine, "update", args![7]), 0);
        let samples = look.take(&mut machine).unwrap();
        assert_eq!(samples.map(|sample| sample.value), [7, 0]);
        let writers = samples.map(|sample| machine.inspect().last_writer(sample.origin, 4));
        assert_eq!(
            writers,
            [8, 16].map(|at| Some(Writer::Instruction(CODE + at)))
        );
    }
}

#[test]
fn stale_or_overwritten_values_are_never_taken_for_the_only_ones() {
    let mut machine = ps2(UPDATE);
    let look = Capture::<i32>::pointees(&mut machine, "look", [2]).unwrap();
    machine.checkpoint();
    int(&mut machine, "update", args![1]);
    look.take(&mut machine).unwrap();
    let error = look.take(&mut machine).unwrap_err();
    assert_eq!(
        error.to_string(),
        "expected one call of look, but there were 0"
    );

    for value in [2, 3] {
        int(&mut machine, "update", args![value]);
    }
    assert_eq!(look.calls(&machine).unwrap(), 2);
    assert!(
        look.take(&mut machine)
            .unwrap_err()
            .to_string()
            .ends_with("were 2")
    );

    for value in [4, 5] {
        int(&mut machine, "update", args![value]);
    }
    let (calls, last) = look.take_last(&mut machine).unwrap();
    assert_eq!((calls, last.unwrap()[0].value), (2, 5));

    int(&mut machine, "update", args![6]);
    machine.reset();
    assert_eq!(look.take_last(&mut machine).unwrap(), (0, None));
}

#[test]
fn values_of_any_size_and_bad_pointers() {
    let mut machine = ps2("floats: break; bytes: break");
    let floats = Capture::values(&mut machine, "floats", |mut given| {
        Ok([given.float()?, given.float()?])
    })
    .unwrap();
    int(&mut machine, "floats", args![1.5_f32, 9, -2.0_f32]);
    assert_eq!(
        floats
            .take(&mut machine)
            .unwrap()
            .map(|sample| sample.value),
        [1.5, -2.0]
    );

    let bytes = Capture::<[u8; 3], 2>::pointees(&mut machine, "bytes", [0, 1]).unwrap();
    machine.write(Ptr::new(DATA), *b"abcd").unwrap();
    machine.call("bytes", args![DATA, -1]).unwrap_err();
    int(&mut machine, "bytes", args![DATA, DATA + 1]);
    assert_eq!(
        bytes.take(&mut machine).unwrap().map(|sample| sample.value),
        [*b"abc", *b"bcd"]
    );
}
