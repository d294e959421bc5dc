//! Reads the `objdiff.json` that decompilation projects already have.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::text::read_text;
use crate::{Error, Result};

/// An original file and its rebuilt one.
#[derive(Default)]
pub(super) struct Unit {
    pub name: Option<String>,
    pub original: PathBuf,
    /// None until the project has source for it.
    pub rebuilt: Option<PathBuf>,
    /// From the original's names to the rebuilt ones.
    pub mappings: BTreeMap<String, String>,
    pub context: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Config {
    target_dir: Option<String>,
    base_dir: Option<String>,
    #[serde(alias = "objects")]
    units: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    name: Option<String>,
    path: Option<String>,
    target_path: Option<String>,
    base_path: Option<String>,
    symbol_mappings: Option<BTreeMap<String, String>>,
    scratch: Option<Scratch>,
}

#[derive(Deserialize)]
struct Scratch {
    ctx_path: Option<String>,
}

pub(super) fn units(path: &Path) -> Result<Vec<Unit>> {
    let config: Config = serde_json::from_str(&read_text(path)?)
        .map_err(|error| Error::file(path, format!("not an objdiff project: {error}")))?;
    let beside = |name: &str| path.with_file_name("").join(name.replace('\\', "/"));
    let units = config.units.into_iter().filter_map(|unit| {
        let under = |folder: &Option<String>| {
            Some(beside(&format!(
                "{}/{}",
                folder.as_ref()?,
                unit.path.as_ref()?
            )))
        };
        Some(Unit {
            original: unit
                .target_path
                .as_deref()
                .map(beside)
                .or_else(|| under(&config.target_dir))?,
            // The older form gives every unit this path, built or not.
            rebuilt: unit
                .base_path
                .as_deref()
                .map(beside)
                .or_else(|| under(&config.base_dir).filter(|it| it.exists())),
            mappings: unit.symbol_mappings.unwrap_or_default(),
            // The project's build makes this file only on request.
            context: unit
                .scratch
                .and_then(|it| it.ctx_path)
                .map(|it| beside(&it))
                .filter(|it| it.exists()),
            name: unit.name.or(unit.path).or(unit.target_path),
        })
    });
    Ok(units.collect())
}
