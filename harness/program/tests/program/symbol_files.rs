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
pub const SAMPLES: [&str; 6] = [SPLAT, PCSX2, GHIDRA, PS2RECOMP, NM, SYMS];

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
        ("Name,Location\n", "no symbols"),
        ("", "no symbols"),
    ] {
        assert_fails(with_symbols(text), &["names.txt: ", why]);
    }
}
