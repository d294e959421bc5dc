//! `call`: wide values, named registers, variadic functions, overlays and libraries.

use crate::mips::{NOP, RETURN, elf};
use crate::shell::{Shell, assert_has};

const FLAGS: usize = 36;

/// A shell in which `ps2.elf` and `o32.elf` hold `code`.
fn with_function(code: &[u32]) -> Shell {
    let (shell, mut bytes) = (Shell::new(), elf(&[code]));
    shell.write("ps2.elf", &bytes);
    bytes[FLAGS..][..4].copy_from_slice(&0x5000_1007_u32.to_le_bytes());
    shell.write("o32.elf", bytes);
    shell
}

#[test]
fn a_64_bit_integer_takes_two_registers_on_mips32_and_is_shown_whole() {
    // move v0, a2; move v1, a3
    let shell = with_function(&[0x00c0_1025, RETURN, 0x00e0_1825]);
    let printed = shell.run("call o32.elf 0x100000 1 int64:-100000000000", 0);
    assert_has(
        &printed.out,
        &["v0:v1  0xffffffe8b7891800  -100000000000\n"],
    );
    assert_eq!(printed.err, "");
    let mixed = shell.run("call o32.elf 0x100000 100000000000 -7", 0);
    assert_has(&mixed.err, &["write int64:-7"]);
    shell.fails("call o32.elf 0x100000 int128:1", 2, &["128-bit"]);
}

#[test]
fn any_register_can_be_set_and_shown_in_full() {
    // por v0, t0, a0
    let shell = with_function(&[RETURN, 0x7104_14a9]);
    assert_eq!(shell.json("call ps2.elf 0x100000 t0=40 2", 0)["v0"], 42);
    let printed = shell.run(
        "call ps2.elf 0x100000 r8=vector:1,0,0,4 vector:0,2 vf3=vector:5 --show vf3",
        0,
    );
    let lines = [
        "v0     0x4080000000000000400000003f800000  1.0, 2.0, 0.0, 4.0\n",
        "  5.0, 0.0, 0.0, 0.0\n",
    ];
    assert_has(&printed.out, &lines);
    let result = shell.json("call ps2.elf 0x100000 int128:-1 f20=1.0 --show f20", 0);
    assert_eq!(result["quad"], format!("{:#x}", u128::MAX));
    assert_eq!(result["registers"]["f20"], "0x3f800000");
    shell.fails(
        "call ps2.elf 0x100000 f12=double:1",
        2,
        &["f12 has 32 bits"],
    );
    shell.fails("call o32.elf 0x100000 vf1=1", 2, &["no register vf1"]);
    shell.fails(
        "call ps2.elf 0x100000 --show gte0",
        2,
        &["no register gte0"],
    );
}

#[test]
fn a_variadic_function_takes_its_floats_in_integer_registers_on_mips32() {
    // mtc1 a0, f0
    let shell = with_function(&[0x4484_0000, RETURN, NOP]);
    assert_eq!(
        shell.json("call o32.elf 0x100000 1.5 ...", 0)["f0"],
        1.5_f32.to_bits()
    );
}

fn linked(name: &str) -> String {
    format!(
        "{}/../../harness/program/tests/files/{name}",
        env!("CARGO_MANIFEST_DIR")
    )
}

#[test]
fn a_function_of_an_overlay_runs_only_with_that_overlay() {
    let (shell, elf) = (Shell::new(), linked("overlays.elf"));
    assert_eq!(
        shell.json(&format!("call {elf} town_id --overlay .town"), 0)["v0"],
        1
    );
    shell.fails(
        &format!("call {elf} town_id --overlay cave"),
        2,
        &["overlay town"],
    );
    for address in ["0x400000", "0x600000"] {
        let printed = shell.run(&format!("call {elf} {address}"), 3);
        assert_has(&printed.err, &["hint: add --overlay ", " or "]);
    }
}

#[test]
fn libraries_serve_imports() {
    let [game, base, middle] = ["libgame.so", "libbase.so", "libmiddle.so"].map(linked);
    let shell = Shell::new();
    let line = format!("call {game} answers --library {base}");
    assert_has(
        &shell.run(&line, 3).err,
        &["first_answer", "--library FILE"],
    );
    assert_eq!(
        shell.json(&format!("{line} --library {middle}"), 0)["v0"],
        12
    );
    let listing = shell.run(&format!("symbols {game} peek --library {middle}"), 0);
    assert_has(&listing.out, &["peek  [library libmiddle.so]"]);
}
