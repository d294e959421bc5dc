//! The headers and both libraries, as a C compiler sees them.
//!
//! Set `SHAKEDOWN_UPDATE` to write `include/ps2float.h`.

use std::path::Path;
use std::process::Command;

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn the_header_is_what_cbindgen_writes() {
    let root = Path::new(CRATE);
    let bindings = cbindgen::Builder::new()
        .with_config(cbindgen::Config::from_root_or_default(root))
        .with_src(root.join("src/lib.rs"));
    let mut text = Vec::new();
    bindings.generate().unwrap().write(&mut text);
    let path = root.join("include/ps2float.h");
    if std::env::var_os("SHAKEDOWN_UPDATE").is_some() {
        std::fs::write(&path, &text).unwrap();
    }
    assert!(text == std::fs::read(&path).unwrap(), "{path:?} differs");
}

/// Builds a program that asserts, and runs it. Cargo puts the libraries beside this test.
fn build_and_run(compiler: &str, standard: &str, source: &str, library: &str) {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("program");
    let mut build = Command::new(compiler);
    build
        .current_dir(CRATE)
        .args([standard, "-O2", "-Wall", "-Wextra", "-Wpedantic", "-Werror"])
        .args(["-Iinclude", source])
        .arg(std::env::current_exe().unwrap().with_file_name(library))
        .args(["-lm", "-o"])
        .arg(&program);
    assert!(build.status().unwrap().success(), "{build:?}");
    assert!(Command::new(program).status().unwrap().success());
}

#[test]
fn c_calls_the_static_library() {
    build_and_run("cc", "-std=c99", "tests/functions.c", "libps2float.a");
}

#[test]
fn cpp_has_operators_over_the_shared_library() {
    let library = format!("libps2float{}", std::env::consts::DLL_SUFFIX);
    build_and_run("c++", "-std=c++11", "tests/operators.cpp", &library);
}
