//! The effects that are noted only while code is observed, and the trial of a store.

use shakedown_machine::Effect::{self, Changed, Stored, Strayed};
use shakedown_machine::{Journal, Machine, Observer, args};

use crate::asm::{CODE, DATA, ps2};
use crate::effects::effects;

struct Idle;

impl Observer for Idle {}

fn observed(body: &str) -> Machine {
    let mut machine = ps2(&format!("f: {body}; jr ra; nop; hooked: jr ra; nop"));
    machine.ledger().start();
    machine.tracing().observe(Box::new(Idle));
    machine
}

/// The effects of `body` on zeros at a0, with 0x0101 in a1.
fn audit(body: &str) -> Vec<Effect> {
    let mut machine = observed(body);
    let [first, second] = [(); 2].map(|()| {
        machine.reset();
        machine.call("f", args![DATA, 0x0101]).unwrap();
        effects(&mut machine)
    });
    assert_eq!(first, second);
    first
}

fn changed(start: u32, end: u32) -> Effect {
    Changed(DATA + start..DATA + end)
}

fn stored(instruction: u32, offset: u32, bits: u32, is_changed: bool) -> Effect {
    Stored {
        pc: CODE + 4 * instruction,
        address: DATA + offset,
        bits: bits.to_le_bytes(),
        is_changed,
    }
}

#[test]
fn a_store_of_what_was_there_is_a_change_unless_the_word_was_loaded() {
    assert_eq!(audit("sb zero, 5(a0); sb zero, 5(a0)"), [changed(5, 6)]);
    assert_eq!(audit("sb zero, 1(a0); sb zero, 2(a0)"), [changed(1, 3)]);
    assert_eq!(audit("lw v0, 4(a0); sd zero, 8(a0)"), [changed(8, 16)]);
    assert_eq!(audit("sw zero, -8(sp)"), []);
    assert_eq!(
        audit("lb v0, 7(a0); sh zero, 4(a0); sh zero, 4(a0)"),
        [stored(2, 4, 0xffff, false)]
    );
    assert_eq!(
        audit("ld v0, 0(a0); sb zero, 6(a0); sb zero, 7(a0)"),
        [stored(2, 4, 0xffff_0000, false)]
    );
}

#[test]
fn the_bits_that_a_store_leaves_alone_are_noted_beside_its_change() {
    assert_eq!(
        audit("sd a1, 0(a0)"),
        [
            stored(0, 0, !0x0101, true),
            stored(0, 4, !0, false),
            changed(0, 2)
        ]
    );
    assert_eq!(audit("nor v0, zero, zero; sb v0, 3(a0)"), [changed(3, 4)]);
    assert_eq!(audit("sw a1, 0(a0); sw zero, 0(a0)"), []);
}

#[test]
fn a_hooks_write_of_what_was_there_counts_with_all_its_bits() {
    let mut machine = observed("nop");
    let state = machine.services().alloc_private(4).unwrap();
    let write = move |machine: &mut Machine| {
        machine.write_bytes(DATA + 8, &[])?;
        machine.write_bytes(state, &[0])?;
        machine.write_bytes(machine.inspect().stack().end - 8, &[0])?;
        machine.write_bytes(DATA + 63, &[0, 0, 0])
    };
    machine.hook("hooked", write).unwrap();
    machine.write_bytes(DATA + 32, &[0]).unwrap();
    machine.call("hooked", &[]).unwrap();
    let mut journal = Journal::default();
    machine.ledger().take(&mut journal);
    journal.spell_out(|_, _| true);
    journal.effects.retain(|it| matches!(it, Changed(_)));
    assert_eq!(journal.effects, [changed(63, 66)]);
    let line = |address| journal.flips.iter().find(|it| it.0 == address).unwrap().1;
    assert_eq!(line(DATA)[62..], [0, 0xff]);
    assert_eq!(line(DATA + 64)[..3], [0xff, 0xff, 0]);

    machine.tracing().stop_observing();
    machine.call("hooked", &[]).unwrap();
    assert!(!effects(&mut machine).contains(&changed(63, 66)));
}

#[test]
fn a_read_outside_a_block_is_noted_once_in_a_call() {
    let mut machine = observed("lb v0, 0(a0); lb v0, 0(a0)");
    let private = machine.services().alloc_private(4).unwrap();
    let freed = machine.alloc_bytes(100).unwrap();
    let malloc = |machine: &mut Machine| machine.alloc_bytes(4).map(|it| machine.set_result(it));
    machine.hook("hooked", malloc).unwrap();
    let heap = machine.call("hooked", &[]).unwrap().int() as u32;
    let block = machine.alloc_bytes(20).unwrap();
    machine.free(freed).unwrap();
    effects(&mut machine);
    let outside = [block - 1, block + 20, block + 200];
    let harmless = [
        block,
        block + 19,
        private + 16,
        freed + 112,
        heap + 16,
        DATA,
    ];
    for address in outside.into_iter().chain(harmless) {
        machine.call("f", args![address]).unwrap();
        let pc = CODE;
        let strayed = outside
            .contains(&address)
            .then_some(Strayed { pc, address, block });
        assert_eq!(effects(&mut machine), Vec::from_iter(strayed));
    }
}

#[test]
fn stores_to_a_hooks_own_state_are_not_noted() {
    let mut machine = observed("lw v0, 0(a0); sw v0, 0(a0)");
    let blocks = [machine.services().alloc_private(4), machine.alloc_bytes(4)];
    for (block, count) in blocks.into_iter().zip(0..) {
        machine.call("f", args![block.unwrap()]).unwrap();
        assert_eq!(effects(&mut machine).len(), count);
    }
}

#[test]
fn inverted_bits_show_which_a_call_sets_and_are_restored() {
    let mut machine = ps2("f: lbu v0, 0(a0); andi v1, v0, 0xfc; jr ra; sb v1, 0(a0)");
    machine.write_bytes(DATA, &[0x40, 7]).unwrap();
    let bytes = [(DATA, 0x65), (DATA + 1, 0xff), (0x7fff_0000, 1)];
    let call = |machine: &mut Machine| machine.call("f", args![DATA]).unwrap().int();
    let twice = |machine: &mut Machine| [call(machine), call(machine)];
    assert_eq!(
        machine.ledger().with_inverted(&bytes, twice),
        ([0x25; 2], vec![1, 0, 0])
    );
    assert_eq!(machine.bytes(DATA, 2).unwrap(), [0x40, 7]);
    assert_eq!(call(&mut machine), 0x40);
}
