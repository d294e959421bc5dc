//! The journal of what calls change.

use shakedown_machine::Effect::{self, Changed, Hook, Read};
use shakedown_machine::{Machine, args};

use crate::asm::{CODE, DATA, ps2};

fn tracked() -> Machine {
    let mut machine = ps2("put: sw a1, -8(sp); jr ra; sw a1, 0(a0); hooked: jr ra; nop");
    machine.track_changes();
    machine
}

fn effects(machine: &mut Machine) -> Vec<Effect> {
    let mut effects = Vec::new();
    machine.take_effects(&mut effects);
    effects.retain(|effect| !matches!(effect, Effect::Called(_) | Effect::Written(_)));
    effects
}

#[test]
fn every_area_but_the_stack_counts_and_so_does_a_change_that_is_undone() {
    let mut machine = tracked();
    let block = machine.alloc_bytes(4).unwrap();
    for (address, shown) in [
        (DATA, DATA),
        (0x2000_0000 + DATA, DATA),
        (0x7000_0ffc, 0x7000_0ffc),
        (block, block),
        (CODE + 64, CODE + 64),
    ] {
        for value in [0x0102_0000, 0x0102_0000, 0] {
            machine.call("put", args![address, value]).unwrap();
        }
        assert_eq!(
            effects(&mut machine),
            vec![Changed(shown + 2..shown + 4); 2]
        );
    }
}

#[test]
fn the_hosts_writes_are_no_effects_and_hide_none() {
    let mut machine = tracked();
    machine.write_bytes(DATA, &[7, 7]).unwrap();
    machine.call("put", args![DATA, 7]).unwrap();
    machine.write_bytes(DATA, &[7, 7]).unwrap();
    machine.bytes(DATA, 8).unwrap();
    machine.call("hooked", &[]).unwrap();
    assert_eq!(
        effects(&mut machine),
        [Changed(DATA + 1..DATA + 2), Read(DATA..DATA + 8)]
    );
    machine.reset();
    machine.call("hooked", &[]).unwrap();
    assert_eq!(effects(&mut machine), []);
}

#[test]
fn data_that_the_host_keeps_below_the_stack_is_not_taken_for_stack() {
    let (mut machine, scratch) = (tracked(), 0x01f8_0000);
    machine.write_bytes(scratch, &[1]).unwrap();
    machine.call("put", args![scratch, 2]).unwrap();
    assert_eq!(effects(&mut machine), [Changed(scratch..scratch + 1)]);
}

#[test]
fn a_hooks_writes_count_unless_they_are_to_its_own_state() {
    let mut machine = tracked();
    let state = machine.alloc_private(4).unwrap();
    let hook = move |machine: &mut Machine| {
        machine.alloc_bytes(40)?;
        [state, DATA]
            .iter()
            .try_for_each(|&at| machine.write_bytes(at, &[1]))
    };
    machine.hook("hooked", hook).unwrap();
    machine.call("hooked", &[]).unwrap();
    let (address, count) = (CODE + 12, 1);
    assert_eq!(
        effects(&mut machine),
        [Hook { address, count }, Changed(DATA..DATA + 1)]
    );
}

#[test]
fn pages_that_have_been_quiet_for_long_are_still_watched() {
    let mut machine = tracked();
    for call in 0..3000_u32 {
        let address = DATA + 0x1000 * (call * 7 % 500);
        machine.call("put", args![address, call / 500 + 1]).unwrap();
        assert_eq!(effects(&mut machine), [Changed(address..address + 1)]);
    }
}
