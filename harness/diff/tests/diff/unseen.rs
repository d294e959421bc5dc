//! Wrong ports that no comparison of values or of memory would show.

use shakedown_diff::hooks::Runtime;
use shakedown_diff::prelude::*;

use crate::support::*;

pub const GUEST: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/guest/unseen.elf");

#[test]
fn a_store_of_zero_over_zero_is_an_effect() {
    let report = assert_withheld(&function(GUEST, "fill", |x: i32| x).into_diff(), "combo");
    assert_says(report, "sw $zero");
}

#[test]
fn a_recording_holds_that_effect_too() {
    let folder = tempfile::tempdir().unwrap();
    let (path, options) = (folder.path().join("fill.rec"), brief());
    let diff = function(GUEST, "fill", |x: i32| x).into_diff();
    diff.record(&path, &options).unwrap();
    let report = diff.check(&path, &options).unwrap();
    assert_eq!(report.status, Status::Inconclusive);
}

#[test]
fn a_value_that_is_put_back_is_none() {
    for name in ["nested", "borrow", "hold", "wait"] {
        assert_equal(&function(GUEST, name, |x: i32| x).into_diff());
    }
}

#[test]
fn clearing_a_bit_that_is_always_clear_is_an_effect() {
    let report = assert_withheld(
        &function(GUEST, "clear_flag", |x: i32| x).into_diff(),
        "flags",
    );
    assert_says(report, "is changed in frame 0 by clear_flag+0x");
    assert_withheld(
        &function(GUEST, "clear_flags", |x: i32| x).into_diff(),
        "flags",
    );
}

#[test]
fn a_waiver_of_one_byte_leaves_the_rest_of_such_a_word() {
    let test = function(GUEST, "clear_flags", |x: i32| x).ignore("flags..flags+1");
    assert_withheld(&test.into_diff(), "flags");
}

#[test]
fn such_a_bit_may_be_observed_in_any_way() {
    type Read = fn(&mut Machine, &mut Observations) -> Result;
    let reading = |read: Read| {
        SuiteBuilder::new("unseen", GUEST)
            .draw(|random| random.random::<i32>())
            .original(move |_, m, &x, out| {
                out.add("x", m.call("clear_flag", args![x])?.int() | 1);
                read(m, out)
            })
            .port((), |_, &x, out| {
                out.add("x", x | 1);
                out.add("flags", 0);
            })
    };
    assert_equal(&reading(|m, out| {
        m.get::<i32>("flags").map(|it| out.add("flags", it))
    }));
    assert_equal(&reading(|m, out| {
        m.get::<u8>("flags").map(|it| out.add("flags", it))
    }));
    assert_equal(&reading(|m, out| {
        m.get::<i32>("flags").map(|it| out.add("flags", it.value))
    }));
    assert_withheld(
        &reading(|m, out| m.get::<i32>("mode").map(|it| out.add("flags", it))),
        "flags",
    );
}

#[test]
fn a_read_past_a_struct_that_is_too_short_is_noticed() {
    let test = function(GUEST, "damage", |enemy: &[i32; 1], x: i32| {
        enemy[0].wrapping_sub(x)
    });
    let test = test.into_diff();
    let report = test.run(&brief()).unwrap();
    let report = assert_withheld(&test, &report.reasons.first().expect("a reason").subject);
    assert_says(report, "reads offset 124 of a block of 4 bytes");
}

#[test]
fn so_is_a_read_of_the_very_next_field() {
    let short = function(GUEST, "unless_marked", |enemy: &[i32; 1]| enemy[0]);
    assert_withheld(&short.into_diff(), "reads outside arg0");
}

#[test]
fn a_result_of_64_bits_is_not_cut_to_the_ports() {
    let report = function(GUEST, "widen", |x: i32| x).options(brief()).run();
    assert_says(report.unwrap().fault.unwrap(), "64 bits");
}

#[test]
fn a_port_that_gives_nothing_is_refused() {
    assert_refused(
        function(GUEST, "fill", |_: i32| ()).run(),
        "nothing to compare",
    );
}

#[test]
fn a_missing_argument_is_noticed() {
    assert_withheld(
        &function(GUEST, "three", i32::wrapping_add).into_diff(),
        "arguments of three",
    );
}

fn hooking(kind: &'static str) -> impl Harness {
    SuiteBuilder::new("unseen", GUEST)
        .set_up(move |m| {
            Runtime::new(m)?.hook(m, "copy", kind.parse().unwrap())?;
            Ok(m.alloc::<i32>()?)
        })
        .draw(|random| random.random::<i32>())
        .original(|block, m, &x, out| {
            out.add("x", m.call("keep", args![*block, x])?.int());
            Ok(())
        })
        .port((), |_, &x, out| out.add("x", x))
}

#[test]
fn a_hook_counts_by_what_it_does_and_not_by_its_name() {
    assert_withheld(&hooking("memcpy"), "alloc");
    assert_equal(&hooking("rand"));
    assert_says(hooking("nop").run(&brief()).unwrap(), "calls of copy");
}

#[test]
fn only_the_state_of_rand_is_a_hooks_own() {
    let copying = function(GUEST, "keep", |x: i32| x)
        .insert(0, 0x20_0000)
        .set_up(|m| Ok(Runtime::new(m)?.hook(m, "copy", "memcpy".parse().unwrap())?));
    assert_withheld(&copying.into_diff(), "heap");
}

#[test]
fn a_symbol_without_a_size_does_not_waive_its_neighbours() {
    let whole = Program::open(GUEST).unwrap();
    let [tick, counter, neighbour] =
        ["tick", "counter", "neighbour"].map(|it| whole.address(it).unwrap());
    let (scratch, first) = (Scratch::new(), counter.min(neighbour));
    let mut bytes = whole.bytes().to_vec();
    // With no section headers, the file has no names of its own.
    bytes[0x20..0x24].fill(0);
    bytes[0x30..0x34].fill(0);
    let stripped = scratch.write("stripped.elf", bytes);
    let names = scratch.write(
        "names.txt",
        format!("tick = {tick:#x};\nfirst = {first:#x};\n"),
    );
    let options = Options {
        symbols: vec![names],
        ignore: vec!["first".into()],
        ..brief()
    };
    let report = function(stripped, "tick", |x: i32| x)
        .options(options)
        .run()
        .unwrap();
    assert_eq!(
        report.reasons[0].subject, "first+0x4..first+0x8",
        "{report}"
    );
}

#[test]
fn a_variable_that_is_read_and_never_set_is_named() {
    let port = |x: i32, bonus: i32| x.wrapping_add(1).wrapping_add(bonus);
    let diff = (function(GUEST, "scaled", port).global("arg1", "bonus")).into_diff();
    let report = diff.run(&brief()).unwrap();
    assert_eq!(Vec::from_iter(&report.unset), ["difficulty"]);
    assert_says(report, "never set     difficulty (read, but only as zero)");
}

#[test]
fn one_that_the_suite_observes_is_not() {
    let diff = SuiteBuilder::new("unseen", GUEST)
        .draw(|random| random.random::<i32>())
        .original(|_, m, &x, out| {
            m.call("scaled", args![x])?;
            m.get::<i32>("bonus").map(|it| out.add("bonus", it))
        })
        .port((), |_, _, out| out.add("bonus", 0));
    assert_eq!(
        Vec::from_iter(diff.run(&brief()).unwrap().unset),
        ["difficulty"]
    );
}

#[test]
fn a_sample_from_before_the_call_covers_nothing_though_earlier_ones_did() {
    let diff = |is_early: fn(i32) -> bool| {
        SuiteBuilder::new("unseen", GUEST)
            .ignore("neighbour")
            .draw(|random| random.random_range(0..4))
            .original(move |_, m, &x, out| {
                let early = is_early(x).then(|| m.get::<i32>("counter"));
                m.call("tick", args![x])?;
                out.add("counter", early.unwrap_or_else(|| m.get("counter"))?);
                Ok(())
            })
            .port(1, move |counter, &x, out| {
                *counter += 1;
                out.add("counter", *counter - i32::from(is_early(x)));
            })
    };
    assert_equal(&diff(|_| false));
    assert_withheld(&diff(|x| x == 3), "counter");
}

#[test]
fn code_that_a_dump_has_replaced_is_not_the_original() {
    let (scratch, program) = (Scratch::new(), Program::open(GUEST).unwrap());
    let mut ram = vec![0; 32 << 20];
    for (address, bytes) in program.segments() {
        ram[address as usize..][..bytes.len()].copy_from_slice(bytes);
    }
    // jr ra; move v0, a0
    let code = [0x03e0_0008_u32, 0x0080_1025]
        .map(u32::to_le_bytes)
        .concat();
    ram[program.address("scaled").unwrap() as usize..][..8].copy_from_slice(&code);
    let run = |name, ignore: &[&str]| {
        let options = Options {
            ram: Some(scratch.write("ram.bin", &ram)),
            ignore: ignore.iter().map(|&it| it.into()).collect(),
            ..brief()
        };
        function(GUEST, name, |x: i32| x)
            .into_diff()
            .run(&options)
            .unwrap()
    };
    let report = run("scaled", &[]);
    assert_eq!(report.status, Status::Inconclusive);
    assert_says(report, "code of scaled: not the executable's");
    assert_eq!(run("scaled", &["code of scaled"]).status, Status::Equal);
    assert_eq!(run("nested", &[]).status, Status::Equal);
}
