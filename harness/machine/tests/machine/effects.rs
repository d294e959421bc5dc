//! The journal of what calls change.

use shakedown_machine::Effect::{self, Changed, Hook, Read, Written};
use shakedown_machine::{Hooked, Journal, Machine, args};

use crate::asm::{CODE, DATA, ps2};

fn tracked() -> Machine {
    let mut machine = ps2("put: sw a1, -8(sp); jr ra; sw a1, 0(a0); hooked: jr ra; nop");
    machine.ledger().start();
    machine
}

/// Without the calls and the writes of the host.
pub fn effects(machine: &mut Machine) -> Vec<Effect> {
    let mut effects = Vec::new();
    machine.ledger().take_effects(&mut effects);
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
    let state = machine.services().alloc_private(4).unwrap();
    let hook = move |machine: &mut Machine| {
        machine.alloc_bytes(40)?;
        [state, DATA]
            .iter()
            .try_for_each(|&at| machine.write_bytes(at, &[1]))
    };
    machine.hook("hooked", hook).unwrap();
    machine.call("hooked", &[]).unwrap();
    let (hooked, count) = (Hooked::Function(CODE + 12), 1);
    assert_eq!(
        effects(&mut machine),
        [Hook { hooked, count }, Changed(DATA..DATA + 1)]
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

fn journal(machine: &mut Machine) -> Journal {
    let mut journal = Journal::default();
    machine.ledger().take(&mut journal);
    journal.spell_out(|_, _| true);
    journal
        .effects
        .retain(|it| !matches!(it, Effect::Called(_)));
    journal
}

#[test]
fn a_change_is_one_run_across_lines_and_has_its_bits() {
    let mut machine = tracked();
    let hook = |machine: &mut Machine| machine.write_bytes(DATA + 62, &[1, 2, 4, 0, 8]);
    machine.hook("hooked", hook).unwrap();
    machine.write_bytes(DATA + 62, &[3]).unwrap();
    machine.call("hooked", &[]).unwrap();
    let Journal { effects, flips, .. } = journal(&mut machine);
    assert_eq!(effects[0], Written(DATA + 62..DATA + 63));
    assert_eq!(
        effects[2..],
        [Changed(DATA + 62..DATA + 65), Changed(DATA + 66..DATA + 67)]
    );
    assert_eq!((flips[0].0, &flips[0].1[61..]), (DATA, &[0, 2, 2][..]));
    assert_eq!((flips[1].0, &flips[1].1[..3]), (DATA + 64, &[4, 0, 8][..]));
}

#[test]
fn only_the_lines_that_are_wanted_are_spelt_out() {
    let (mut machine, mut journal) = (tracked(), Journal::default());
    for address in [DATA, DATA + 64] {
        machine.call("put", args![address, 1]).unwrap();
    }
    machine.ledger().take(&mut journal);
    journal.spell_out(|line, _| line != DATA);
    journal.effects.retain(|it| matches!(it, Changed(_)));
    assert_eq!(journal.effects, [Changed(DATA + 64..DATA + 65)]);
}

#[test]
fn a_return_to_zero_is_a_change_whoever_filled_a_page_of_zeros() {
    // Each word is the first or the last of its group of lines.
    for offset in [0, 508, 512, 4092] {
        let (mut machine, page) = (tracked(), 0x0090_0000);
        let (word, other) = (page + offset, page + 2048);
        let is_changed = |machine: &mut Machine, address: u32, value: i32| {
            machine.call("put", args![address, value]).unwrap();
            effects(machine) == [Changed(address..address + 1)]
        };
        assert!(is_changed(&mut machine, other, 1));
        machine.write_bytes(word, &[1]).unwrap();
        machine.checkpoint();
        for _ in 0..2 {
            assert!(is_changed(&mut machine, word, 0), "{offset}");
            assert!(is_changed(&mut machine, other, 0), "{offset}");
            machine.reset();
        }
    }
}

#[test]
fn two_like_changes_do_not_cancel() {
    let mut machine = ps2("two: sw a1, 0(a0); jr ra; sw a1, 64(a0)");
    machine.ledger().start();
    let [first, second] = [0x0090_0000, 0x0090_0040];
    for value in [1, 2] {
        machine.call("two", args![first, value]).unwrap();
        assert_eq!(
            effects(&mut machine),
            [first, second].map(|at| Changed(at..at + 1))
        );
    }
}

#[test]
fn a_change_that_is_added_has_its_byte_and_its_bits() {
    let mut journal = Journal::default();
    journal.add_change(DATA + 67, 4);
    assert_eq!(journal.effects, [Changed(DATA + 67..DATA + 68)]);
    let bits = std::array::from_fn(|at| if at == 3 { 4 } else { 0 });
    assert_eq!(journal.flips, [(DATA + 64, bits)]);
}

#[test]
fn a_block_keeps_its_changes_beside_a_private_one_in_the_same_line() {
    let mut machine = ps2("two: sw a2, 0(a0); jr ra; sw a2, 0(a1)");
    machine.ledger().start();
    for size in [16, 32, 48, 64] {
        let private = machine.services().alloc_private(size).unwrap() + size as u32;
        let block = machine.alloc_bytes(16).unwrap();
        // A private block has no guard, so a write just before the next block's is dropped.
        machine.call("two", args![private + 28, block, 1]).unwrap();
        assert_eq!(effects(&mut machine), [Changed(block..block + 1)]);
    }
}

#[test]
fn the_journal_keeps_what_a_read_gave_once_memory_may_have_changed() {
    let (mut machine, mut journal) = (tracked(), Journal::default());
    for _ in 0..3 {
        machine.write_bytes(DATA, &[1, 2]).unwrap();
        machine.bytes(DATA, 2).unwrap();
        machine.write_bytes(DATA, &[3]).unwrap();
        machine.bytes(DATA, 1).unwrap();
        machine.call("put", args![DATA, 4]).unwrap();
        machine.bytes(DATA, 4).unwrap();
        assert_eq!(machine.inspect().peek(DATA, 1), Some(&[4][..]));
        machine.ledger().take(&mut journal);
        journal.spell_out(|_, _| true);
        let kept = [0, 1, 2].map(|read| journal.kept(read));
        assert_eq!(kept, [Some(&[1, 2][..]), Some(&[3]), None]);
        assert_eq!((journal.effects.len(), journal.flips.len()), (7, 1));
    }
}

#[test]
#[allow(unsafe_code)]
fn a_write_from_outside_is_noted_before_whatever_follows_it() {
    let mut machine = tracked();
    machine.call("put", args![DATA, 1]).unwrap();
    let ram = machine.driver().expose_ram();
    // SAFETY: the machine lives, and none of its methods is running.
    let write = |value| unsafe { ram.add(DATA as usize + 1).write(value) };
    for _ in 0..3000 {
        machine.call("hooked", &[]).unwrap();
    }
    journal(&mut machine);
    let written = || Written(DATA + 1..DATA + 2);

    write(2);
    machine.bytes(DATA, 3).unwrap();
    write(3);
    let taken = journal(&mut machine);
    assert_eq!(taken.effects, [written(), Read(DATA..DATA + 3), written()]);
    assert_eq!(taken.kept(0), Some(&[1, 2, 0][..]));

    write(4);
    machine.call("put", args![DATA, 0x0405]).unwrap();
    write(6);
    machine.driver().conceal_ram();
    let expected = [written(), Changed(DATA..DATA + 1), written()];
    assert_eq!(journal(&mut machine).effects, expected);
}

#[test]
fn the_heap_can_be_left_out_and_a_freed_block_always_is() {
    let mut machine = tracked();
    let malloc = |machine: &mut Machine| machine.alloc_bytes(4).map(|it| machine.set_result(it));
    machine.hook("hooked", malloc).unwrap();
    let heap = [0; 2].map(|_| machine.call("hooked", &[]).unwrap().int() as u32)[0];
    let (hooked, count) = (Hooked::Function(CODE + 12), 1);
    assert_eq!(effects(&mut machine), vec![Hook { hooked, count }; 2]);
    let [own, freed] = [0; 2].map(|_| machine.alloc_bytes(4).unwrap());
    let private = machine.services().alloc_private(4).unwrap();
    machine.free(freed).unwrap();
    let changes = |machine: &mut Machine, value: i32| {
        [heap, own, freed, freed + 4, private + 4].map(|block| {
            machine.call("put", args![block, value]).unwrap();
            effects(machine).len()
        })
    };
    assert_eq!(changes(&mut machine, 1), [1, 1, 0, 0, 0]);
    machine.ledger().skip_heap();
    assert_eq!(changes(&mut machine, 2), [0, 1, 0, 0, 0]);
    assert!(machine.call("put", args![heap + 4, 0]).is_err());
}

#[test]
fn the_stack_is_exactly_its_megabyte_less_what_the_host_takes() {
    let mut machine = tracked();
    let stack = machine.inspect().stack();
    let mut counts = |host: Option<u32>, address: u32| {
        host.inspect(|&at| machine.write_bytes(at, &[9]).unwrap());
        machine.call("put", args![address, 0]).unwrap();
        effects(&mut machine);
        machine.call("put", args![address, 1]).unwrap();
        !effects(&mut machine).is_empty()
    };
    let places = [stack.start - 4, stack.start, stack.end - 4, stack.end];
    assert_eq!(
        places.map(|at| counts(None, at)),
        [true, false, false, true]
    );
    // Arguments are written near its top.
    let room = stack.end - 0x1_0000;
    assert!(!counts(Some(room - 1), stack.start));
    assert!(counts(Some(room - 2), stack.start));
    assert_eq!([room - 4, room].map(|at| counts(None, at)), [true, false]);
}

#[test]
fn a_hook_that_is_entered_twice_is_counted() {
    let mut machine = ps2("f: or s0, ra, zero; jal g; nop; jal g; nop; jr s0; nop; g: jr ra; nop");
    machine.ledger().start();
    machine.hook("g", |_: &mut Machine| Ok(())).unwrap();
    machine.call("f", &[]).unwrap();
    let (hooked, count) = (Hooked::Function(CODE + 28), 2);
    assert_eq!(effects(&mut machine), [Hook { hooked, count }]);
}
