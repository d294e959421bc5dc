//! Each format, as its tool writes it and as people save it.

use crate::{assert_fails, with_symbols};

const SPLAT: &str = r#"
////////////////////
//old = 0x100000; // type:func
_$_3CGc      = 0x1000B8; // type:func size:0x1c
"Foo<a,b>" = 0x100100; //size:168 type:u32 NOTE: the size: is a guess
operator== = 1049088; // segment:main
fake = 0x100300; // ignore:true
boss = 0x400000; // segment:Battle
"#;
const PCSX2: &str = "\
00000000 0
// functions
00100008 start
1000b8 main,01A0
00100300 .byt:0010
00100400 Map<int,char>::find(int, char)
";
const GHIDRA: &str = r#""Type","Location","Name","Namespace","Source"
"Function","00100008","update","Cam","User Defined"
"Data Label","00100100","s_what?&,_00100100","Global","Default"
"External Function","External[00000001]","printf","Global","Imported"
"Function","ovl::80000200","boot","Global","Analysis"
"#;
const PS2RECOMP: &str =
    "name,start,end,size\nmain,0x00100008,0x00100028,32\nf,0x00100030,0x00100040,\n";
const NM: &str = "         U printf
0011d0c0 T main
0011d2c0 00000200 b buffer
ffffffff80000180 T Cam::set(int, int)
         w __gmon_start__
00000000 a main.c
";
const SYMS: &str = "# names\nmain\t00100008\t32\tFUNC\tmain\tmatched by hash\n\nbattle\t0x400840\t4\tOBJECT\thp\t\n";
const SCRIPT: &str = "\
/* A comment, as linker scripts
   have them: gone = 0x10; */
early = jump - 4;
jump = 0x100100; /* and a trailing one */
//* not one of those
leap = jump;
mid_jump = leap + 0x10; // size:4 /* nor this
PROVIDE(land = 0x100200);
half//12 = 0x100300; // size:0x4
";
const MAP: &str = "\
Discarded input sections

 .text          0x00000000        0x8 gone.o

Memory Configuration

Name             Origin             Length             Attributes
*default*        0x00000000         0xffffffff

Linker script and memory map

                0x0000000000100300                by_script = 0x100300
                [!provide]                        PROVIDE (unused = .)
                0x00100004                        main_ROM_END = __romPos

.main           0x00100000      0x200 load address 0x00000000
 *(.text .text.*)
 .text._ZN3Cam3setEii
                0x00100000       0x20 build/cam.o
                0x00100000                Cam::set(int, int)
 *fill*         0x00100020        0x4 
 .data          0x00100100        0x8 build/cam.o
                                 0x10 (size before relaxing)
                0x00100100                speed
                0x00100108        0x4 LONG 0x0
                0x00100110                        . = ALIGN (., 0x10)
                0x00100110                        PROVIDE (_gp = .)

.town           0x00400000        0x8 load address 0x00000200
 .text          0x00400000        0x8 town.o
                0x00400000                town_id

.town_bss       0x00400008        0x8
 COMMON         0x00400008        0x8 town.o
                0x00400008                people

.cave_of_wonders
                0x00400000        0x8 load address 0x00000300
 .text          0x00400000        0x8 cave.o
                0x00400000                cave_id

.debug_info     0x00000000   0x500000
 .debug_info    0x00000000   0x500000 build/cam.o
LOAD town.o
OUTPUT(game.elf elf32-littlemips)
";
pub const SAMPLES: [&str; 8] = [SPLAT, PCSX2, GHIDRA, PS2RECOMP, NM, SYMS, SCRIPT, MAP];

fn listed(text: impl AsRef<[u8]>) -> Vec<String> {
    let program = with_symbols(text).unwrap();
    let symbols = program.search("").into_iter();
    symbols
        .map(|it| {
            let overlay = it.overlay.as_deref().unwrap_or("-");
            format!(
                "{overlay} {:x} {} {} {}",
                it.address, it.size, it.kind, it.name
            )
        })
        .collect()
}

#[test]
fn splat() {
    let expected = [
        "- 1000b8 28 function _$_3CGc",
        "- 100100 168 object Foo<a,b>",
        "- 100200 0 other operator==",
        "battle 400000 0 other boss",
    ];
    assert_eq!(listed(SPLAT), expected);
    assert_eq!(
        listed("f = 0x100000; // segment:code"),
        ["- 100000 0 other f"]
    );
}

#[test]
fn a_linker_script_has_c_comments_and_aliases() {
    let expected = [
        "- 1000fc 0 other early",
        "- 100100 0 other jump",
        "- 100100 0 other leap",
        "- 100110 4 other mid_jump",
        "- 100200 0 other land",
        "- 100300 4 other half//12",
    ];
    assert_eq!(listed(SCRIPT), expected);
    let program = with_symbols(SPLAT)
        .unwrap()
        .with_symbol_bytes("more", b"minion = boss + 8;");
    let minion = program.as_ref().unwrap().search("minion")[0];
    assert_eq!(
        (minion.address, minion.overlay.as_deref()),
        (0x40_0008, Some("battle"))
    );
}

#[test]
fn a_linker_map_has_names_and_overlays() {
    let expected = [
        "- 100000 0 function Cam::set(int, int)",
        "- 100100 0 object speed",
        "- 100110 0 other _gp",
        "- 100300 0 other by_script",
        "cave_of_wonders 400000 0 function cave_id",
        "town 400000 0 function town_id",
        "town 400008 0 object people",
    ];
    assert_eq!(listed(MAP), expected);
}

#[test]
fn a_file_may_name_nothing_yet() {
    for text in [
        "",
        "// to do\nfake = 0x8; // ignore:true\n",
        "Name,Location\n",
    ] {
        assert!(listed(text).is_empty());
    }
}

#[test]
fn ghidra_escapes_with_a_backslash_and_lists_what_has_no_address() {
    let text = r#""Name","Location","Type","Namespace"
"Max<int\,float>","00100010","Function","Global"
"s_open_\"%s\"\,_retry","00100020","Data Label","Global"
"s_cdrom0:\DATA\","00100030","Data Label","Global"
"Enemy","","Class","Global"
"param_1","Register[a0]","Parameter","main"
"param_2","a1:4","Parameter","main"
"#;
    let expected = [
        "- 100010 0 function Max<int,float>",
        r#"- 100020 0 object s_open_"%s",_retry"#,
        r"- 100030 0 object s_cdrom0:\DATA\",
    ];
    assert_eq!(listed(text), expected);
}

#[test]
fn ps2recomp_leaves_the_commas_of_a_name_unquoted() {
    let text = "Name,Start,End,Size\nclamp<int,float>(int, int),0x00100200,0x00100210,16\n";
    assert_eq!(
        listed(text),
        ["- 100200 16 function clamp<int,float>(int, int)"]
    );
}

#[test]
fn pcsx2() {
    let find = "- 100400 0 other Map<int,char>::find(int, char)";
    assert_eq!(
        listed(PCSX2),
        ["- 100008 0 other start", "- 1000b8 416 function main", find]
    );
}

#[test]
fn ghidra() {
    let expected = [
        "- 100008 0 function Cam::update",
        "- 100100 0 object s_what?&,_00100100",
        "ovl 80000200 0 function boot",
    ];
    assert_eq!(listed(GHIDRA), expected);
    assert_eq!(
        listed(GHIDRA.replace("\",\"", "\";\"") + ";;;;\n"),
        expected
    );
}

#[test]
fn ps2recomp() {
    assert_eq!(listed(PS2RECOMP.replace(",32", ",32.0")), listed(PS2RECOMP));
    assert_eq!(
        listed(PS2RECOMP),
        ["- 100008 32 function main", "- 100030 16 function f"]
    );
}

#[test]
fn nm() {
    assert_eq!(listed("00100000 T a=b;"), ["- 100000 0 function a=b;"]);
    let set = "- 80000180 0 function Cam::set(int, int)";
    assert_eq!(
        listed(NM),
        [
            "- 11d0c0 0 function main",
            "- 11d2c0 512 object buffer",
            set
        ]
    );
}

#[test]
fn syms() {
    let resaved =
        "\"main\"\t\"100008\"\t3.2E+01\t\"FUNC\"\t\"main\"\nbattle\t400840\t4.0\tobject\thp";
    assert_eq!(listed(resaved), listed(SYMS));
    assert_eq!(
        listed(SYMS),
        ["- 100008 32 function main", "battle 400840 4 object hp"]
    );
}

#[test]
fn how_a_file_was_saved_does_not_matter() {
    for sample in SAMPLES {
        let utf16 = format!("\u{feff}{sample}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        let texts = [
            format!("\u{feff}{}", sample.replace('\n', "\r\n")),
            sample.replace('\n', "\r"),
            sample.replace('\n', " \n\n"),
            sample.trim_end().into(),
            format!("Symbols of the game\n2024 edition\n\n{sample}"),
            format!("{sample}\u{feff}{sample}"),
        ];
        for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
            assert_eq!(
                listed(&bytes),
                listed(sample),
                "for {}",
                bytes.escape_ascii()
            );
        }
    }
}

#[test]
fn a_bad_entry_is_refused_with_its_line() {
    for (text, why) in [
        (
            "a = 0x10;\n\nb = 0xZZ;",
            "line 3: `0xZZ` is not a 32-bit address",
        ),
        ("a = 0x1Z;\nb = 0x20;", "line 1"),
        (
            "a = 0x10;\nb = 0x20; c = 0x30;",
            "line 2: expected `name = address;`",
        ),
        (
            "a = 0x10;\nb = 0x20; // size:big",
            "line 2: `big` is not a 32-bit size",
        ),
        ("a = 0x10;\nb = 00100020;", "line 2: `00100020`"),
        (
            "00100000 a\n100000000 b",
            "line 2: `100000000` is not a 32-bit address",
        ),
        ("0010000g a\n00100010 b", "line 1"),
        ("00100000 a\n00100010", "line 2: expected `address name`"),
        ("00100000 T a\n00100010 00000010 T", "line 2"),
        (
            "title\nName,Location\n\na,1.00E+12",
            "line 4: a spreadsheet",
        ),
        (
            "Name,Location\nf(a,b),100",
            "line 2: 3 fields under 2 titles",
        ),
        ("Name,Location\n\"a,10\nb,20", "line 2"),
        ("main\t10\t4\tFUNC\ta\nmain\t20\t4\tFUNK\tb", "line 2"),
        ("main\t10\t4\tFUNK\ta\nmain\t20\t4\tFUNC\tb", "line 1"),
        (
            "main\t10\tn/a\tFUNC\ta",
            "line 1: `n/a` is not a 32-bit size",
        ),
        ("a 0x10;\nb = 0x20;", "line 1"),
        (
            "Name;Start;Size\nf;0x10;2.000",
            "line 2: the size `2.000` may",
        ),
        ("\x7fELF\x01", "an ELF file; list its symbols with `nm -S`"),
        ("<html>\n<body>", "line 1: `<html>` is in no known format"),
        (
            "Name,Start\nf,1048584",
            "line 2: `1048584` may be decimal or hex",
        ),
        (
            "SYMBOL TABLE:\n00100110 g     F .text\t0000009c rand",
            "is in no known format",
        ),
        ("a = 0x10;\nb = c + 4;", "line 2: `c` is neither"),
        ("a = b;\nb = a;", "line 1: `a` is defined in a circle"),
        (
            "a = 0x10;\n/* b = 0x20;",
            "line 2: this comment has no `*/`",
        ),
        ("Name,Start,Size\nf,0x10,1,024", "line 2: 4 fields"),
        (&MAP[..MAP.len() / 2], "truncated"),
    ] {
        assert_fails(with_symbols(text), &["names.txt: ", why]);
    }
}
