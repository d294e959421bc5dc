//! `malloc` and its relatives.

use shakedown_machine::{Abi, Machine, args};

use crate::asm::DATA;
use crate::support::{failure, int, library};

fn malloc(machine: &mut Machine, size: usize) -> u32 {
    int(machine, "malloc", args![size as u32]) as u32
}

#[test]
fn blocks_are_aligned_zeroed_and_apart_even_when_reused() {
    let (mut machine, ..) = library(Abi::O32);
    let mut live = Vec::new();
    for n in 0..600 {
        let (size, fill) = (n * 37 % 300, n as u8 | 1);
        let block = malloc(&mut machine, size);
        assert!(block != 0 && block.is_multiple_of(16));
        assert_eq!(machine.bytes(block, size).unwrap(), vec![0; size]);
        machine.bytes_mut(block, size).unwrap().fill(fill);
        live.push((block, vec![fill; size]));
        if n % 3 != 0 {
            let (block, contents) = live.swap_remove(n * 7 % live.len());
            assert_eq!(machine.bytes(block, contents.len()).unwrap(), contents);
            int(&mut machine, ["free", "delete"][n % 2], args![block]);
        }
    }
}

#[test]
fn freed_memory_is_used_again_and_a_reset_frees_everything() {
    let (mut machine, ..) = library(Abi::Eabi64);
    let first = malloc(&mut machine, 8);
    for _ in 0..40 {
        let block = int(&mut machine, "new", args![1 << 20]);
        int(&mut machine, "free", args![block]);
    }
    int(&mut machine, "free", args![0]);
    machine.reset();
    assert_eq!(malloc(&mut machine, 8), first);
}

#[test]
fn realloc_keeps_what_fits() {
    let (mut machine, ..) = library(Abi::O32);
    let mut block = int(&mut machine, "realloc", args![0, 4]) as u32;
    machine.write_bytes(block, b"abcd").unwrap();
    for (size, start) in [
        (6, &b"abcd\0\0"[..]),
        (1000, b"abcd\0\0"),
        (2, b"ab"),
        (4, b"ab\0\0"),
    ] {
        block = int(&mut machine, "realloc", args![block, size]) as u32;
        assert_eq!(machine.bytes(block, start.len()).unwrap(), start);
    }
}

#[test]
fn misuse_is_named() {
    let (mut machine, ..) = library(Abi::O32);
    let block = int(&mut machine, "calloc", args![3, 4]) as u32;
    int(&mut machine, "free", args![block]);
    assert!(failure(&mut machine, "free", args![block]).contains("is already free"));
    assert!(failure(&mut machine, "realloc", args![block, 1]).contains("is already free"));
    let free = machine.program().address("free").unwrap();
    for wild in [DATA, 4, u32::MAX] {
        let message = failure(&mut machine, "forever", args![wild, 0, 0, free]);
        assert!(
            message.ends_with("did not come from the hooked malloc\n  called from forever"),
            "{message}"
        );
    }
    for arguments in [args![1, -1], args![0x10000, 0x10000], args![1, 40 << 20]] {
        assert!(failure(&mut machine, "calloc", arguments).starts_with("no room for"));
    }
}

#[test]
fn an_overrun_is_a_fault_that_names_who_allocated_the_block() {
    let source = "make: or s0, ra, zero; jal malloc; nop; jr s0; nop
                  poke: addu a0, a0, a1; jr ra; sb zero, 0(a0)
                  malloc: break";
    let mut machine = crate::asm::machine(Abi::O32, source);
    let runtime = shakedown_hooks::Runtime::new(&mut machine).unwrap();
    runtime
        .hook(&mut machine, "malloc", "malloc".parse().unwrap())
        .unwrap();
    let block = int(&mut machine, "make", args![10]);
    int(&mut machine, "poke", args![block, 9]);
    for outside in [10, -1] {
        let message = failure(&mut machine, "poke", args![block, outside]);
        assert!(message.contains("the allocation by make+0x4"), "{message}");
    }
}

#[test]
fn memory_with_a_wider_alignment_is_freed_like_any_other() {
    let (mut machine, ..) = library(Abi::Eabi64);
    let before = machine.inspect().blocks().count();
    for alignment in [4, 32, 64, 4096] {
        let address = int(&mut machine, "memalign", args![alignment, 24]) as u32;
        assert!(address.is_multiple_of(alignment));
        int(&mut machine, "memset", args![address, 1, 24]);
        assert!(failure(&mut machine, "free", args![address + 4]).starts_with("free of"));
        int(&mut machine, "free", args![address]);
    }
    assert_eq!(machine.inspect().blocks().count(), before);
}

#[test]
fn only_the_guests_blocks_are_not_private() {
    let (mut machine, ..) = library(Abi::O32);
    let block = malloc(&mut machine, 8);
    let public = machine
        .inspect()
        .blocks()
        .filter(|it| !it.private)
        .map(|it| it.address);
    assert_eq!(public.collect::<Vec<_>>(), [block]);
}
