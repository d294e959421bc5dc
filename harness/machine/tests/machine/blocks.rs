//! Allocated blocks and their guard zones.

use shakedown_machine::args;

use crate::asm::ps2;

const POKE: &str = "poke: jr ra; sb a1, 0(a0); get: jr ra; nop";

#[test]
fn a_write_on_either_side_is_a_fault_that_names_the_block() {
    let mut machine = ps2(POKE);
    let [block, _neighbour] = [12, 8].map(|size| machine.alloc_bytes(size).unwrap());
    machine.name_block(block, "`words`");
    let mut poke = |at: u32| {
        machine
            .call("poke", args![at, 0])
            .map(drop)
            .map_err(|it| it.to_string())
    };
    for (at, place) in [
        (block + 12, "byte 1 after its end"),
        (block - 3, "byte 3 before its start"),
    ] {
        let error = poke(at).unwrap_err();
        assert!(
            error.contains(&format!("`words` has 12 bytes, and this is {place}")),
            "{error}"
        );
        assert_eq!([poke(block), poke(block + 11)], [Ok(()), Ok(())]);
    }
    machine.tracing().start_write_log();
    let error = machine.call("poke", args![block + 12, 0]).unwrap_err();
    assert!(
        error.to_string().contains("written by poke+0x4: sb"),
        "{error}"
    );
}

#[test]
fn the_host_cannot_write_past_a_block_either() {
    let mut machine = ps2(POKE);
    let block = machine.alloc_bytes(3).unwrap();
    machine.write_bytes(block, b"abc").unwrap();
    let error = machine.write_bytes(block, b"abc\0").unwrap_err();
    assert!(error.to_string().contains("outside the block"), "{error}");
}

#[test]
fn an_overrun_is_found_however_many_pages_were_written_before() {
    let mut machine = ps2(POKE);
    let blocks = Vec::from_iter((0..3000).map(|_| machine.alloc_bytes(1000).unwrap()));
    for &block in blocks.iter().chain(&blocks).step_by(7) {
        machine.call("poke", args![block, 1]).unwrap();
        assert!(machine.call("poke", args![block + 1000, 1]).is_err());
    }
}

#[test]
fn what_is_given_back_is_used_again_and_zeroed() {
    let mut machine = ps2(POKE);
    for _ in 0..100 {
        let mark = machine.mark_allocations();
        let block = machine.alloc_bytes(1 << 20).unwrap();
        assert_eq!(machine.bytes(block + 5, 1).unwrap(), [0]);
        machine.call("poke", args![block + 5, 1]).unwrap();
        machine.release(mark);
    }
    let block = machine.alloc_bytes(4).unwrap();
    assert_eq!(
        [block + 1, block, block].map(|at| machine.free(at).unwrap()),
        [false, true, false]
    );
    assert_eq!(machine.inspect().blocks().count(), 0);
}

#[test]
fn a_shorter_block_in_the_place_of_one_that_the_call_has_filled_is_not_overrun() {
    let mut machine = ps2(POKE);
    let hook = |machine: &mut shakedown_machine::Machine| {
        let long = machine.alloc_bytes(4096)?;
        machine.bytes_mut(long, 4096)?.fill(1);
        machine.free(long)?;
        assert_eq!(machine.alloc_bytes(3900)?, long);
        Ok(())
    };
    machine.hook("poke", hook).unwrap();
    machine.call("poke", &[]).unwrap();
}

#[test]
fn a_release_spares_what_a_hook_allocated_and_a_reset_does_not() {
    let mut machine = ps2(POKE);
    let malloc = |machine: &mut shakedown_machine::Machine| {
        machine
            .alloc_bytes(4)
            .map(|block| machine.set_result(block))
    };
    machine.hook("get", malloc).unwrap();
    let mark = machine.mark_allocations();
    let block = machine.call("get", &[]).unwrap().int() as u32;
    machine.release(mark);
    assert!(
        machine
            .inspect()
            .block_at(block)
            .is_some_and(|it| it.from_hook)
    );
    machine.reset();
    assert_eq!(machine.inspect().block_at(block), None);
}
