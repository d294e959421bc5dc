//! A build script for crates whose tests need files or programs from outside the repository.
//!
//! Rust decides at compile time whether a test is ignored, so each variable becomes a cfg.

pub(crate) fn main() {
    for (variable, cfg) in [
        ("SHAKEDOWN_REFERENCE", "reference"),
        ("PS2AUTOTESTS", "ps2autotests"),
        ("MIPSEL_ROOT", "mipsel_root"),
        ("PS1_TESTS", "ps1_tests"),
        ("PETERLEMON_N64", "peterlemon_n64"),
        ("CHROMIUM", "chromium"),
    ] {
        println!("cargo::rerun-if-env-changed={variable}");
        println!("cargo::rustc-check-cfg=cfg({cfg})");
        if std::env::var_os(variable).is_some_and(|value| !value.is_empty()) {
            println!("cargo::rustc-cfg={cfg}");
        }
    }
}
