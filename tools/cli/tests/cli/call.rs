//! `call`: arguments, starting states, hooks and faults.

use crate::mips::{NOP, RETURN, SAY_HI, SPIN, WRITE, elf};
use crate::shell::{Shell, assert_has};

/// A shell in which `f.elf` holds `code`.
fn with_function(code: &[u32]) -> Shell {
    let shell = Shell::new();
    shell.write("f.elf", elf(&[code]));
    shell
}

#[test]
fn integers_may_be_negative_or_hex() {
    // addu v0, a0, a1
    let shell = with_function(&[RETURN, 0x0085_1021]);
    for (arguments, sum) in [
        ("2 3", 5),
        ("-7 0x10", 9),
        ("1 -0x10", -15),
        ("-- -1 -1", -2),
    ] {
        let line = format!("call --json f.elf 0x100000 {arguments}");
        let result = shell.run(&line, 0).json();
        assert_eq!(result["v0"], sum as u32, "{arguments}");
        assert_eq!(result["steps"], 2);
    }
    let printed = shell.run("call f.elf 1048576 1 -0x10", 0);
    assert_has(&printed.out, &["v0     0xfffffff1  -15\n", "steps  2\n"]);
}

#[test]
fn floats_may_be_negative_and_options_may_follow() {
    // add.s f0, f12, f13
    let shell = with_function(&[RETURN, 0x460d_6000]);
    for (arguments, sum) in [
        ("1.5 2.0", 3.5),
        ("float:0x3fc00000 float:-2", -0.5),
        ("-.5 -2.5e-1", -0.75),
        ("1e3 -1.f", 999_f32),
    ] {
        let result = shell.json(&format!("call f.elf 0x100000 {arguments}"), 0);
        assert_eq!(result["f0"], sum.to_bits(), "{arguments}");
    }
    shell.fails("call f.elf 0x100000 1,5", 2, &["`1,5` is not a value"]);
    shell.fails("call f.elf 0x100000 float:x", 2, &["is not a value"]);
}

#[test]
fn the_float_model_reaches_the_machine() {
    // div.s f0, f12, f13: the console's divider gives the upper neighbour of a third.
    let shell = with_function(&[RETURN, 0x460d_6003]);
    let third = |option| shell.json(&format!("call f.elf 0x100000 1.0 3.0 {option}"), 0);
    assert_eq!(third("")["f0"], 0x3eaa_aaab);
    assert_eq!(third("--float TRUNCATE")["f0"], 0x3eaa_aaaa);
}

#[test]
fn the_tenth_argument_is_on_the_stack() {
    // ld v0, 8(sp)
    let shell = with_function(&[RETURN, 0xdfa2_0008]);
    let line = "call f.elf 0x100000 1 2 3 4 5 6 7 8 9 0x123456789";
    let result = shell.json(line, 0);
    assert_eq!(result["v0"], 0x2345_6789);
    assert_eq!(result["long"], 0x1_2345_6789_u64);
    assert_has(&shell.run(line, 0).out, &["0x0000000123456789"]);
}

#[test]
fn symbol_files_name_the_function_and_its_arguments() {
    // lbu v0, 0(a0)
    let shell = with_function(&[RETURN, 0x9082_0000]);
    shell.fails("call f.elf load", 2, &["f.elf", "no symbols"]);
    shell.write("a.txt", "load = 0x100000; // type:func\n");
    shell.write("b.sym", "00100100 greeting\n");
    let line = "call f.elf load greeting+1 --symbols a.txt --symbols b.sym";
    assert_eq!(shell.json(line, 0)["v0"], b'i');
}

#[test]
fn a_ram_dump_is_the_starting_state() {
    let shell = with_function(&[NOP]);
    let mut ram = vec![0; 32 << 20];
    // li v0, 42
    let code = [RETURN, 0x2402_002a].map(u32::to_le_bytes).concat();
    ram[0x30_0000..][..8].copy_from_slice(&code);
    shell.write("ram.bin", &ram);
    assert_eq!(shell.json("call f.elf 0x300000 --ram ram.bin", 0)["v0"], 42);
    shell.write("ram.bin", &ram[..1000]);
    shell.fails("call f.elf 0x300000 --ram ram.bin", 2, &["ram.bin", "1000"]);
}

#[test]
fn an_overlay_is_loaded_and_constructed() {
    let shell = Shell::new();
    shell.fails("call GAME.ELF ccEnemyCheckNote", 2, &["--overlay gcmn"]);
    shell.fails("call GAME.ELF sinf --overlay gcmm", 2, &["gcmm", "gcmn"]);
    // A constructor sets `worldman`, which is compared here with the zeroed scratchpad.
    let order = |options| {
        let line = "call GAME.ELF sinf worldman 0x70000000 4 --hook sinf=memcmp --overlay gcmn";
        shell.json(&format!("{line} {options}"), 0)["v0"].clone()
    };
    assert_eq!(order(""), 1);
    assert_eq!(order("--no-constructors"), 0);
}

#[test]
fn imports_are_served_and_hooks_come_first() {
    let shell = Shell::new();
    let v0 = |line: &str| shell.json(&format!("call libimports.so {line}"), 0)["v0"].clone();
    assert_ne!(v0("boxed 5"), 0);
    assert_eq!(v0("draw_below 10 --hook lrand48=return:1234"), 4);
    assert_eq!(
        v0("call_unserved 0 --hook nobody_serves_this=return:-3"),
        -2_i32 as u32
    );

    let unserved = ["nobody_serves_this", "called from call_unserved+", "--hook"];
    shell.fails("call libimports.so call_unserved 1", 3, &unserved);
    shell.fails(
        "call libimports.so boxed --hook malloc=abort",
        3,
        &["abort"],
    );
    shell.fails("call libimports.so boxed --hook malloc", 2, &["WHERE=KIND"]);
    shell.fails("call libimports.so boxed --hook malloc=x", 2, &["return:N"]);
    shell.fails(
        "call libimports.so boxed --hook mallok=nop",
        2,
        &["`malloc`"],
    );
}

#[test]
fn the_guests_text_goes_into_the_json_object() {
    // move s0, ra; ...; jr s0
    let shell = with_function(&[&[0x03e0_802d][..], &SAY_HI, &[0x0200_0008]].concat());
    let line = format!("call f.elf 0x100000 {WRITE}");
    assert!(shell.run(&line, 0).out.starts_with("hi\nv0 "));
    assert_eq!(shell.json(&line, 0)["output"], "hi\n");
}

#[test]
fn a_trace_goes_to_standard_error() {
    let shell = Shell::new();
    let plain = shell.run("call GAME.ELF sinf 1.0", 0);
    let calls = shell.run("call GAME.ELF sinf 1.0 --trace", 0);
    let instructions = shell.run("call GAME.ELF sinf 1.0 --instructions", 0);
    assert_eq!((&calls.out, &instructions.out), (&plain.out, &plain.out));
    assert_has(&calls.err, &["call sinf\n", "call __ieee754_rem_pio2f"]);
    assert_has(&instructions.err, &["mul.s"]);
    assert!(plain.err.is_empty() && !calls.err.contains("mul.s"));
}

#[test]
fn an_endless_loop_meets_the_limit() {
    let shell = with_function(&SPIN);
    let parts = ["step limit of 4096", "0x0010000", "--limit"];
    shell.fails("call f.elf 0x100000 --limit 0x1000", 3, &parts);
    assert_has(&shell.run("call f.elf 0x100000", 3).err, &["step limit"]);
}

#[test]
fn a_wild_pointer_is_a_fault_with_its_place() {
    let line = "call GAME.ELF vectorLength 0x5ead0000";
    let parts = ["0x5ead0000", "sceVu0InnerProduct", "lqc2", "called from"];
    let object = Shell::new().fails(line, 3, &parts);
    assert_has(&object["fault"]["callers"].to_string(), &["vectorLength"]);
}

#[test]
fn an_unknown_word_is_a_fault_with_its_place() {
    let shell = with_function(&[NOP, 0x7400_0000]);
    let parts = ["unknown instruction", "0x00100004", "74000000"];
    let object = shell.fails("call f.elf 0x100000", 3, &parts);
    assert_eq!(object["fault"]["pc"], 0x10_0004);
}

#[test]
fn a_forgotten_overlay_is_pointed_out() {
    let (shell, line) = (Shell::new(), "call GAME.ELF checkCameraShakeRange sfList");
    shell.fails(line, 3, &["add --overlay gcmn"]);
    let loaded = shell.run("call GAME.ELF vectorLength 0x5ead0000 --overlay gcmn", 3);
    assert!(!loaded.err.contains("--overlay"));
}

#[test]
fn an_address_without_its_prefix_is_pointed_out() {
    Shell::new().fails("call GAME.ELF 00162cd0", 2, &["as 0x00162cd0"]);
}
