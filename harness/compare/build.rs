//! Hashes the code that a finding depends on, so that no other version's cache is believed.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

#[path = "../../ci/test_inputs.rs"]
mod test_inputs;

fn add(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        fs::read(path)?.hash(hasher);
        return Ok(());
    }
    let mut inside = fs::read_dir(path)?
        .map(|it| Ok(it?.path()))
        .collect::<io::Result<Vec<_>>>()?;
    inside.sort();
    inside.iter().try_for_each(|it| add(it, hasher))
}

fn main() -> io::Result<()> {
    test_inputs::main();
    let mut hasher = DefaultHasher::new();
    for path in [
        "src",
        "../machine/src",
        "../program/src",
        "../../hooks/src",
        "../../port/float/src",
    ] {
        println!("cargo::rerun-if-changed={path}");
        add(Path::new(path), &mut hasher)?;
    }
    println!("cargo::rustc-env=SOURCE_HASH={:x}", hasher.finish());
    Ok(())
}
