//! Files that a real compiler and linker made.

use shakedown_fixtures::{CAMERA, CAMERA_MOVED, CAMERA_OVERLAY, COCOS};
use shakedown_program::{Abi, Program, SymbolKind};

use crate::{assert_fails, word};

#[test]
fn the_camera_loads_in_the_retail_shape() {
    let program = Program::from_bytes("camera", CAMERA).unwrap();
    assert_eq!(
        (program.abi(), program.gp()),
        (Abi::Eabi64, Some(0x0037_faf0))
    );
    assert_eq!(
        (program.segments().count(), program.end()),
        (1, 0x0073_0600)
    );
    let set_matrix = program.symbol("SetMatrix_PosTarget").unwrap();
    assert_eq!(
        program.symbol("ccCam::SetMatrix_PosTarget").unwrap(),
        set_matrix
    );
    assert_eq!(program.symbol_at(set_matrix.address + 4), Some(set_matrix));

    let moved = Program::from_bytes("moved", CAMERA_MOVED).unwrap();
    assert_ne!(
        moved.address("cameraShake").unwrap(),
        program.address("cameraShake").unwrap()
    );
}

#[test]
fn the_overlay_brings_its_functions() {
    let program = Program::from_bytes("camera", CAMERA).unwrap();
    let loaded = program
        .clone()
        .with_overlay_bytes("gcmn", CAMERA_OVERLAY)
        .unwrap();
    let overlay = loaded.overlay().unwrap();
    assert_eq!(overlay.base(), 0x0040_0800);
    let function = loaded
        .symbols()
        .find(|it| it.overlay.is_some() && it.kind == SymbolKind::Function);
    let function = function.unwrap();
    assert!((overlay.base()..overlay.end()).contains(&function.address));
    assert_fails(program.symbol(&function.name), &["overlay gcmn"]);
}

#[test]
fn the_library_is_linked() {
    let program = Program::from_bytes("cocos", COCOS).unwrap();
    assert_eq!(program.abi(), Abi::O32);
    assert!(program.imports().iter().any(|import| import.name == "powf"));
    let starts_function = |address| {
        program
            .symbol_at(address)
            .is_some_and(|it| it.address == address && it.kind == SymbolKind::Function)
    };
    assert!(starts_function(program.constructors()[0]));
    let vtable = program.address("vtable for CCShake").unwrap();
    assert!(starts_function(word(&program, vtable + 8)));
}

#[test]
fn a_librarys_symbol_file_may_use_any_base() {
    let program = Program::from_bytes("cocos", COCOS).unwrap();
    let exported = program.symbol("vtable for CCShake").unwrap();
    let in_file = exported.address - 0x10_0000;
    let address_of_mine = |text: String| {
        let named = program.clone().with_symbol_bytes("nm.txt", text.as_bytes());
        named.unwrap().address("mine").unwrap()
    };
    assert_eq!(address_of_mine("00002004 T mine".into()), 0x10_2004);
    for base in [0, 0x1_0000, 0x10_0000] {
        let (mine, shared) = (base + 0x2004, base + in_file);
        let text = format!("{mine:08x} T mine\n{shared:08x} V {}", exported.name);
        assert_eq!(address_of_mine(text), 0x10_2004, "base {base:#x}");
    }
}
