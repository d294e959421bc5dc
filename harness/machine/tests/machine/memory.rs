//! The address space, and a reset that leaves nothing behind.

use shakedown_machine::{Access, Error, FaultKind, Machine, Ptr, RAM_SIZE, Register, args};

use crate::asm::{CODE, DATA, ps2};
use crate::hooks::returning;

/// `put` stores through Unicorn, and `put_float` through Rust.
const ACCESSORS: &str = "
    get: jr ra; lw v0, 0(a0)
    put: jr ra; sw a1, 0(a0)
    put_float: mtc1 a1, f0; jr ra; swc1 f0, 0(a0)";
const MIRRORS: [u32; 5] = [0, 0x2000_0000, 0x3000_0000, 0x8000_0000, 0xa000_0000];

fn get(machine: &mut Machine, address: u32) -> i32 {
    let value = machine.call("get", args![address]).unwrap().int();
    assert_eq!(machine.read(Ptr::<i32>::new(address)).unwrap(), value);
    value
}

#[test]
fn every_mirror_shows_the_same_ram_to_its_last_word() {
    let (mut machine, mut value) = (ps2(ACCESSORS), 0);
    for offset in [0x8_0000, DATA, RAM_SIZE - 4] {
        for (mirror, put) in MIRRORS
            .into_iter()
            .flat_map(|mirror| [(mirror, "put"), (mirror, "put_float")])
        {
            value += 1;
            machine.call(put, args![mirror + offset, value]).unwrap();
            assert_eq!(
                MIRRORS.map(|other| get(&mut machine, other + offset)),
                [value; 5]
            );
        }
    }
}

#[test]
fn code_runs_and_is_hooked_through_a_mirror() {
    let mut machine = ps2("f: or s0, ra, zero; jal g; nop; jr s0; nop; g: jr ra; or v0, ra, zero");
    for mirror in MIRRORS {
        assert_eq!(
            machine.call(mirror + CODE, &[]).unwrap().long(),
            i64::from((mirror + CODE + 12) as i32)
        );
    }
    machine.hook(0x8000_0000 + CODE + 20, returning(7)).unwrap();
    assert_eq!(
        MIRRORS.map(|mirror| machine.call(mirror + CODE, &[]).unwrap().int()),
        [7; 5]
    );
}

#[test]
fn each_area_is_separate_and_ends_where_it_should() {
    let mut machine = ps2(ACCESSORS);
    let areas = [
        (0x8_0000, RAM_SIZE - 0x8_0000),
        (0x7000_0000, 0x4000),
        (0x1100_0000, 0x1000),
        (0x1100_4000, 0x1000),
    ];
    let words = areas.map(|(start, size)| [start, start + size - 4]);
    for &address in words.as_flattened() {
        machine.call("put", args![address, !address]).unwrap();
    }
    for [first, last] in words {
        assert_eq!(
            [first, last].map(|address| !get(&mut machine, address) as u32),
            [first, last]
        );
        assert!(machine.call("get", args![last + 4]).is_err());
        assert!(machine.call("put", args![last + 4, 0]).is_err());
        assert!(machine.bytes(last, 5).is_err());
    }
}

#[test]
fn the_hosts_own_bad_accesses_are_errors() {
    let mut machine = ps2(ACCESSORS);
    machine.write(Ptr::new(RAM_SIZE - 1), b'x').unwrap();
    let past_ram = Some(FaultKind::Unmapped {
        access: Access::Read,
        address: RAM_SIZE,
    });
    assert_eq!(
        machine.c_string(RAM_SIZE - 1).unwrap_err().fault_kind(),
        past_ram
    );
    assert_eq!(
        machine.bytes(DATA, usize::MAX).unwrap_err().fault_kind(),
        past_ram
    );
    assert!(machine.write(Ptr::new(u32::MAX), 0_u64).is_err());
    for size in [33 << 20, usize::MAX] {
        assert!(matches!(
            machine.alloc_bytes(size),
            Err(Error::OutOfMemory(_))
        ));
    }
}

#[test]
fn writes_to_a_device_can_be_ignored_but_never_read() {
    let mut machine = ps2(ACCESSORS);
    machine.services().ignore_writes(0x1000_0800);
    for put in ["put", "put_float"] {
        machine.call(put, args![0x1000_0810, 1]).unwrap();
        assert!(machine.call("get", args![0x1000_0810]).is_err());
        assert!(machine.call(put, args![0x1000_1000, 1]).is_err());
    }
}

#[test]
fn a_reset_undoes_every_write_however_many_pages_it_touched() {
    let mut machine = ps2(ACCESSORS);
    let block = machine.alloc_bytes(4).unwrap();
    machine.write(Ptr::new(DATA), 9).unwrap();
    machine.checkpoint();
    // Rounds of few pages and of many, since few are remembered from one reset to the next.
    for (round, pages) in [2, 2, 300, 300, 2, 300].into_iter().enumerate() {
        let mut addresses = vec![
            DATA,
            block,
            0x7000_0000,
            0x1100_4000,
            CODE + 0x100,
            0xa000_0000,
        ];
        addresses.extend((1..pages).map(|page| DATA + 0x1000 * page));
        for (n, &address) in addresses.iter().enumerate() {
            match ["put", "put_float", "host"][(n + round) % 3] {
                "host" => machine.write(Ptr::new(address), -1).unwrap(),
                put => drop(machine.call(put, args![address, -1]).unwrap()),
            }
        }
        machine.reset();
        for address in addresses {
            assert_eq!(
                get(&mut machine, address),
                if address == DATA { 9 } else { 0 },
                "{address:x} in round {round}"
            );
        }
    }
}

#[test]
fn a_later_checkpoint_replaces_an_earlier_one() {
    let mut machine = ps2(ACCESSORS);
    for value in 1..4 {
        machine.call("put", args![DATA, value]).unwrap();
        machine.checkpoint();
        machine.call("put", args![DATA, -1]).unwrap();
        machine.reset();
        assert_eq!(get(&mut machine, DATA), value);
    }
}

#[test]
fn a_reset_takes_allocations_away() {
    let mut machine = ps2(ACCESSORS);
    let block = machine.alloc_bytes(4).unwrap();
    machine.call("put", args![block, 1]).unwrap();
    machine.reset();
    assert!(machine.call("get", args![block]).is_err());
    assert_eq!(machine.alloc_bytes(4).unwrap(), block);
    assert_eq!(get(&mut machine, block), 0);
}

#[test]
fn a_reset_restores_every_register_and_the_state_that_none_shows() {
    let code = "
        dirty: mula.s f1, f1; vmula.xyzw ACC, vf1, vf1; vdiv Q, vf0x, vf0x; di; mtc0 a0, 15; jr ra; nop
        probe: madd.s f0, f0, f0; vmadd.xyzw vf1, vf0, vf0; mfc0 v0, 15; jr ra; mfc0 v1, 12";
    let probed = |machine: &mut Machine| {
        let before: Vec<_> = Register::all()
            .map(|register| machine.register(register))
            .collect();
        machine.call("probe", &[]).unwrap();
        (
            before,
            Register::all()
                .map(|register| machine.register(register))
                .collect::<Vec<_>>(),
        )
    };
    let mut used = ps2(code);
    Register::all().for_each(|register| used.set_register(register, u128::MAX));
    used.call("dirty", &[]).unwrap();
    used.reset();
    assert_eq!(probed(&mut used), probed(&mut ps2(code)));
}
