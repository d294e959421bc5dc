//! What a change is called, and how far a waiver of that name reaches.

use shakedown_diff::prelude::*;

use crate::bit_fields::add_fields;
use crate::mirror::*;
use crate::support::*;

guest_struct! {
    struct Guarded {
        _first: i32,
        value: i32,
        _second: i32,
        _third: i32,
    }
}

/// Each event writes its number at these addresses.
fn poking(addresses: &'static [u32]) -> impl Harness {
    mirrored(move |m: &mut Machine, n: i32, out: &mut Observations| {
        for &address in addresses {
            m.call("poke", args![address, n << 24])?;
        }
        out.add("n", n);
        Ok(())
    })
}

#[test]
fn a_named_global_is_neither_heap_nor_stack() {
    let scratch = Scratch::new();
    let names =
        "late = 0x800100; // size:4\ntable = 0x900000;\nlast = 0x900100;\nhigh = 0x1f80000;";
    let options = Options {
        symbols: vec![scratch.write("symbol_addrs.txt", names)],
        ..ignoring(&["heap", "table"])
    };
    for (addresses, left) in [
        (&[0x80_0000, 0x80_0100][..], &["late"][..]),
        (&[0x80_0104, 0x80_0f00], &[]),
        (
            &[0x90_0000, 0x90_0008, 0x90_000c],
            &["table+0x8..table+0xc", "table+0xc..table+0x10"],
        ),
        (&[0x90_0100], &["last"]),
        (&[0x90_0104], &[]),
        (&[0x1f8_0000], &["high"]),
        (
            &[0x9_0000, 0x9_0004],
            &["0x90000..0x90004", "0x90004..0x90008"],
        ),
    ] {
        let report = poking(addresses).run(&options).unwrap();
        assert_eq!(subjects(&report), left, "{report}");
    }
    let options = Options {
        ignore: vec!["table+0x8*".into(), "?x90000*".into()],
        ..options
    };
    let report = poking(&[0x9_0000, 0x9_0004, 0x90_0008, 0x90_000c]).run(&options);
    assert_eq!(
        subjects(&report.unwrap()),
        ["0x90004..0x90008", "table+0xc..table+0x10"]
    );
}

#[test]
fn a_waived_field_does_not_cover_the_next() {
    let changing = |words: &'static [u32]| {
        move |m: &mut Machine, n, out: &mut Observations| {
            for word in words {
                m.call("poke", args![SPARE + 4 * word, n])?;
            }
            out.add("one", m.sample(Ptr::<Guarded>::new(SPARE))?);
            out.add("all", m.sample(Ptr::<[Guarded; 2]>::new(SPARE + 16))?);
            Ok(())
        }
    };
    assert_missed(changing(&[1, 5, 9]), &[]);
    assert_missed(changing(&[0, 8]), &["one._first", "all[*]._first"]);
    let rest = mirrored(changing(&[2, 3, 10, 11])).run(&ignoring(&["*._second"]));
    assert_eq!(subjects(&rest.unwrap()), ["one._third", "all[*]._third"]);
}

#[test]
fn a_block_that_reuses_an_address_goes_by_its_own_name() {
    let renaming = |as_bits: bool| {
        move |m: &mut Machine, n: i32, out: &mut Observations| {
            // The last event's block has been accounted for.
            let last = m.read(Ptr::<u32>::new(SPARE))?;
            m.free(last)?;
            let (block, name) = (m.alloc::<Guarded>()?, ["even", "odd"][n as usize % 2]);
            assert!(last == 0 || last == block.address());
            m.write(Ptr::new(SPARE), block.address())?;
            m.name_block(block.address(), name);
            m.call("poke", args![block, 2])?;
            match as_bits {
                true => add_fields(m, block.address(), &[("alive", 1), ("_rest", 7)], out),
                false => Ok(m.sample(block).map(|it| out.add(name, it))?),
            }
        }
    };
    assert_missed(renaming(false), &["even._first", "odd._first"]);
    for (as_bits, left) in [(false, "odd._first"), (true, "it._rest")] {
        let waived = mirrored(renaming(as_bits)).run(&ignoring(&["even"]));
        assert_eq!(subjects(&waived.unwrap()), [left]);
    }
}
