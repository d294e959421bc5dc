//! Finding symbols by name and by address.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use shakedown_program::{Error, Program, parse_number};

use crate::build::game;
use crate::{assert_fails, with_symbols};

/// Functions at 0x100000, 0x100010 and so on.
fn functions(names: &[&str]) -> Program {
    let line = |(index, name)| format!("{:08x} T {name}\n", 0x10_0000 + 16 * index);
    with_symbols(names.iter().enumerate().map(line).collect::<String>()).unwrap()
}

#[test]
fn names_resolve_with_or_without_mangling() {
    let spellings: &[(&str, &[&str])] = &[
        (
            "cameraShake__Fiiii",
            &["cameraShake", "cameraShake(int,int, int, int)"],
        ),
        (
            "SetView__5ccCamFPfPf",
            &["SetView", "ccCam::SetView", "SetView(float *, float *)"],
        ),
        (
            "__ct__5ccCamFv",
            &["ccCam::ccCam", "ccCam::ccCam(void)", "ccCam()"],
        ),
        ("_$_3CGc", &["CGc::~CGc", "~CGc()"]),
        (
            "Open__4FilePCc",
            &["File::Open(const char*)", "Open(char const *)"],
        ),
        (
            "_ZN2cc7CCShake6updateEf",
            &["CCShake::update(float)", "cc::CCShake::update(float)"],
        ),
        ("_ZN2cc7CCShake6updateEi", &["update(int)"]),
        ("_ZN1A3getEv", &["A::get()"]),
        ("_ZNK1A3getEv", &["A::get() const"]),
        ("_ZThn8_N1A3getEv", &[]),
        ("_ZN1AclEv", &["A::operator()", "A::operator()()"]),
        ("_ZN1AplERKS_", &["A::operator+"]),
        ("_Z3maxIiET_S0_", &["max<int>"]),
        ("_ZTV1A", &["vtable for A"]),
        ("_ZN1AC1Ev", &["A"]),
        ("_ZNSs4swapERSs", &["std::string::swap"]),
        ("_ZNSsC1Ev", &["std::string::string()"]),
        ("_Z4stepv", &["step"]),
        ("_ZN1A4stepEv", &["A::step"]),
        (
            "Plain::name",
            &["name", "name__5PlainFv", "_ZN5Plain4nameEv"],
        ),
    ];
    let program = functions(&spellings.iter().map(|it| it.0).collect::<Vec<_>>());
    for (name, others) in spellings {
        for spelling in others.iter().chain([name]) {
            assert_eq!(
                program.symbol(spelling).unwrap().name,
                *name,
                "for {spelling}"
            );
        }
    }
}

#[test]
fn a_name_never_resolves_to_a_lookalike() {
    let program = functions(&[
        "_ZN3Cam6updateEf",
        "_ZN3CamD1Ev",
        "draw__3Cami",
        "Cam::zoom",
        "_vt$3Cam",
    ]);
    for name in [
        "date",
        "am::update",
        "update(int)",
        "update(float) const",
        "_Z6updatef",
        "_ZN3CamD0Ev",
        "Cam",
        "draw__3Cam",
        "zoom__Fv",
        "table",
        "",
    ] {
        assert_eq!(program.find_symbol(name).unwrap(), None, "for {name}");
    }
}

#[test]
fn an_ambiguous_name_lists_its_candidates() {
    let program = functions(&["_ZN1A6updateEf", "update__1BFi", "twice", "twice"]);
    assert!(matches!(
        program.find_symbol("update"),
        Err(Error::AmbiguousSymbol { .. })
    ));
    let parts = [
        "0x00100000  _ZN1A6updateEf  A::update(float)",
        "B::update(int)",
    ];
    assert_fails(program.symbol("update"), &parts);
    assert_fails(
        program.symbol("twice"),
        &["ambiguous", "0x00100020", "0x00100030"],
    );
}

#[test]
fn an_unknown_name_suggests_near_ones() {
    let program = functions(&["cameraShake__Fiiii", "SetView__5ccCamFv", "rand"]);
    assert!(matches!(
        program.symbol("nothing"),
        Err(Error::UnknownSymbol { hint: None, .. })
    ));
    assert_fails(
        program.symbol("camerashkae"),
        &["did you mean `cameraShake(int, int, int, int)`?"],
    );
    assert_fails(program.symbol("SetVeiw"), &["`ccCam::SetView()`"]);
}

#[test]
fn a_symbol_file_overrides_the_executable() {
    let program = Program::from_bytes("game.elf", game()).unwrap();
    let program = program
        .with_symbol_bytes("mine", b"copy = 0x100018;")
        .unwrap();
    assert_eq!(program.address("copy").unwrap(), 0x10_0018);
}

#[test]
fn an_address_is_a_number_or_a_name_with_an_offset() {
    let program = functions(&["main"]);
    for text in [
        "0x100010",
        "0X100010",
        "1048592",
        "main+16",
        " main + 0x10 ",
        "0x100000+16",
    ] {
        assert_eq!(program.address(text).unwrap(), 0x10_0010, "for {text}");
    }
    assert_eq!(program.address("0xffffffff80000200").unwrap(), 0x8000_0200);
    for text in [
        "0x100000000",
        "00100010",
        "main+0xffffffff",
        "main+0xffffffff80000000",
    ] {
        assert_fails(program.address(text), &["not a 32-bit address"]);
    }
    assert_eq!(["", "0x", "+1", "-1", "1f"].map(parse_number), [None; 5]);
}

#[test]
fn an_unsized_symbol_reaches_the_next_one_or_the_end_of_its_segment() {
    let text = "00100000 first\n00100100 sized,20\n00100110 label\n00100200 last\n00300000 outside";
    let program = with_symbols(text).unwrap();
    for (address, description) in [
        (0xf_ffff, "0x000fffff"),
        (0x10_00fc, "first+0xfc"),
        (0x10_0114, "sized+0x14"),
        (0x10_0120, "0x00100120"),
        (0x1f_fffc, "last+0xffdfc"),
        (0x20_0000, "0x00200000"),
        (0x30_0000, "outside"),
        (0x30_0004, "0x00300004"),
    ] {
        assert_eq!(program.describe(address), description);
    }
}

#[test]
fn the_innermost_of_overlapping_symbols_is_found() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..200 {
        let mut line = |n| {
            format!(
                "{:08x} f{n},{:x}\n",
                rng.random_range(0..64),
                rng.random_range(1..24)
            )
        };
        let program = with_symbols((0..8).map(&mut line).collect::<String>()).unwrap();
        for address in 0..96 {
            let covering = program
                .symbols()
                .filter(|it| (it.address..it.address + it.size).contains(&address));
            let innermost = covering.map(|it| it.address).max();
            assert_eq!(program.symbol_at(address).map(|it| it.address), innermost);
        }
    }
}

#[test]
fn a_search_matches_either_spelling() {
    let program = functions(&["SetView__5ccCamFv", "rand", "srand"]);
    let names = |pattern| {
        program
            .search(pattern)
            .iter()
            .map(|it| &*it.name)
            .collect::<Vec<_>>()
    };
    assert_eq!(names("RAND"), ["rand", "srand"]);
    assert_eq!(names("cccam::*view"), ["SetView__5ccCamFv"]);
    assert_eq!(names("").len(), 3);
}

#[test]
fn a_value_must_end_within_its_global() {
    let program = with_symbols("00100000 00000008 D pair\n00100008 D unsized\n").unwrap();
    assert_eq!(program.global("pair", 8).unwrap(), 0x10_0000);
    assert_eq!(program.global("pair+4", 4).unwrap(), 0x10_0004);
    assert_fails(program.global("pair", 9), &["`pair` has 8 bytes", "of 9"]);
    assert_fails(program.global("pair+6", 4), &["`pair+6` has 2 bytes"]);
    for unchecked in ["unsized", "pair+8", "0x100008"] {
        assert_eq!(program.global(unchecked, 64).unwrap(), 0x10_0008);
    }
}
