//! Compares the functions of one original file and its rebuilt one.

use std::collections::HashSet;
use std::path::Path;
use std::sync::{LazyLock, OnceLock};

use rayon::prelude::*;
use shakedown_program::Files;

use super::cache::{self, Cache};
use super::data;
use super::function::Shared;
use super::objdiff::Unit;
use super::run::Context;
use super::store::{self};
use crate::Result;
use crate::build::{Found, Input, Pair, link_pairs};
use crate::code::Cpu;
use crate::report::Function;
use crate::text::read_text;
use crate::types::Types;

#[derive(Default)]
pub(super) struct Outcome {
    pub functions: Vec<Function>,
    pub skipped: Vec<String>,
    pub warnings: Vec<String>,
}

pub(super) fn compare(context: &Context, unit: &Unit, rebuilt: &Path) -> Result<Outcome> {
    let options = context.options;
    let original = Input::open(
        &unit.original,
        &Files {
            ram: None,
            ..options.files.clone()
        },
    )?;
    let open = |console| {
        let overlays = options.files.overlays.clone();
        Input::open(
            rebuilt,
            &Files {
                console,
                overlays,
                ..Files::default()
            },
        )
    };
    // A PS1's objects are often marked as nothing but MIPS I, and the original settles that.
    let mut rebuilt = open(options.files.console)
        .or_else(|error| open(Some(original.abi.console())).map_err(|_| error))?;
    rebuilt.rename(
        &unit
            .mappings
            .iter()
            .map(|(original, rebuilt)| (&**rebuilt, &**original))
            .collect(),
    );
    let mut outcome = Outcome {
        skipped: [&original.damaged[..], &rebuilt.damaged].concat(),
        ..Outcome::default()
    };
    let cpu = Cpu::of(original.abi, options.model)?;

    let mut dwarf = Types::default();
    for input in [&rebuilt, &original] {
        if dwarf.is_empty() {
            outcome.warnings.extend(
                input
                    .objects
                    .iter()
                    .filter_map(|it| dwarf.add_dwarf(it).err()),
            );
        }
    }
    let file = options
        .context
        .as_ref()
        .or(context.settings.context.as_ref())
        .or(unit.context.as_ref())
        .or(context.context.as_ref());
    let declarations = file
        .map(|it| read_text(it))
        .transpose()?
        .unwrap_or_default()
        + "\n;\n"
        + &context.settings.declare;
    let sum = context
        .sum
        .clone()
        .with((&dwarf, &declarations, original.abi));
    let types = LazyLock::new(|| {
        dwarf.add_c(&declarations, cpu.long_size);
        dwarf
    });

    let label = format!("{} {}", original.name, rebuilt.name);
    let path = context
        .folder
        .as_ref()
        .filter(|_| options.uses_cache)
        .map(|it| store::path_in(it, "cache", &rebuilt.name, &label));
    let old = path.as_deref().map(cache::open).unwrap_or_default();
    let mut fresh = if context.wanted.is_empty() {
        Cache::new()
    } else {
        old.clone()
    };
    let (mut done, mut listed) = (HashSet::new(), HashSet::new());
    for images in link_pairs(&original, &rebuilt, &cpu)? {
        let (overlay, images) = images?;
        let pair = Pair::new(images, &cpu, &context.facts, context.ram(&original)?);
        context.note_names(&pair);
        let shared = Shared {
            context,
            pair: &pair,
            sum: &sum,
            whole: OnceLock::new(),
            cache: &old,
            types: &types,
        };
        let mut functions = common_functions(&pair);
        functions.retain(|it| context.wants(&pair, it[0]));
        // Each overlay comes with the main program, whose functions have had their turn.
        let is_first = done.is_empty();
        functions.retain(|it| !done.contains(&(it[0].piece.address, it[0].piece.name.clone())));
        done.extend(
            functions
                .iter()
                .filter(|_| is_first)
                .map(|it| (it[0].piece.address, it[0].piece.name.clone())),
        );
        context.plan(functions.len());
        let unit_of = |object: usize| {
            let member = rebuilt.objects[object].name.rsplit('(').next();
            let member = member.filter(|_| rebuilt.objects.len() > 1);
            let member = member.map(|it| it.trim_end_matches(')').to_owned());
            unit.name.clone().or(member).or(overlay.clone())
        };
        let results: Vec<_> = (functions.par_iter().with_max_len(1))
            .map(|found| {
                let result = shared.function(*found, unit_of(found[1].piece.object), &label);
                context.advance();
                result
            })
            .collect();
        for (function, entry) in results {
            fresh.extend(entry);
            outcome.functions.push(function);
        }
        if context.wanted.is_empty() && context.case.is_none() {
            for (object, mut entry) in data::differing(context, &pair) {
                entry.unit = unit_of(object);
                let is_new = listed.insert((object, entry.name.clone()));
                outcome.functions.extend(is_new.then_some(entry));
            }
        }
    }
    if let (Some(folder), Some(path)) = (
        &context.folder,
        path.filter(|_| {
            !fresh.keys().eq(old.keys())
                || outcome
                    .functions
                    .iter()
                    .any(|it| it.finding.trials > 0 && !it.is_cached)
        }),
    ) && !options.cancel.is_raised()
        && let Err(error) = store::save(
            folder,
            &path,
            &serde_json::to_vec(&fresh).unwrap_or_default(),
        )
    {
        outcome.warnings.push(format!(
            "{}: cannot keep a cache there: {error}",
            folder.display()
        ));
    }
    // It is kept until every unit is done.
    outcome.functions.shrink_to_fit();
    Ok(outcome)
}

/// The functions that both builds have. A part that the optimiser split off is compared with its whole.
fn common_functions<'a>(pair: &'a Pair) -> Vec<[Found<'a>; 2]> {
    let rebuilt = pair.images[1]
        .pieces
        .iter()
        .filter(|it| it.is_code() && !it.name.is_empty() && !it.is_clone());
    rebuilt
        .filter_map(|piece| {
            let original = pair.images[0]
                .piece(piece.twin?)
                .filter(|it| it.is_code() && Some(it.address) == piece.twin)?;
            Some([
                Found {
                    side: 0,
                    piece: original,
                },
                Found { side: 1, piece },
            ])
        })
        .collect()
}
