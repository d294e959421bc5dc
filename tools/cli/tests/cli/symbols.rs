//! `symbols`.

use crate::mips::elf;
use crate::shell::{Shell, assert_has};

#[test]
fn a_pattern_or_an_address_picks_names() {
    let shell = Shell::new();
    let row =
        "0x00162cd0      224  function  cameraShake__Fiiii  cameraShake(int, int, int, int)\n";
    assert_has(&shell.run("symbols GAME.ELF", 0).out, &[row, "sfList"]);
    assert_eq!(shell.run("symbols GAME.ELF 'CAMERAS*fiiii'", 0).out, row);
    assert_eq!(shell.run("symbols GAME.ELF 0x162cd8", 0).out, row);
    let object = shell.json("symbols GAME.ELF cameraShake__", 0);
    assert_eq!(object["symbols"][0]["address"], 0x16_2cd0);
}

#[test]
fn finding_nothing_says_why() {
    let shell = Shell::new();
    shell.fails("symbols GAME.ELF cameraShaek", 2, &["`cameraShake"]);
    shell.fails("symbols GAME.ELF 0x1f00000", 2, &["0x1f00000"]);
    shell.write("stripped.elf", elf(&[]));
    shell.fails("symbols stripped.elf", 2, &["stripped.elf", "no symbols"]);
}

#[test]
fn an_overlay_leaves_out_the_others() {
    let shell = Shell::new();
    let names = "zz_ours = 0x400900; // segment:gcmn\nzz_theirs = 0x400900; // segment:demo\n";
    shell.write("names.txt", names);
    let list = |option| {
        shell.run(
            &format!("symbols GAME.ELF zz_ --symbols names.txt {option}"),
            0,
        )
    };
    assert_has(&list("").out, &["zz_ours", "zz_theirs  [overlay demo]"]);
    let loaded = list("--overlay GCMN").out;
    assert!(loaded.contains("zz_ours") && !loaded.contains("zz_theirs"));
}
