//! Compares the functions of one original file and its rebuilt one.

use std::collections::HashSet;
use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};

use rayon::prelude::*;
use shakedown_program::{Files, SymbolKind, object};

use super::cache::{self, Cache, Entry, Sum};
use super::objdiff::Unit;
use super::run::Context;
use super::store::{self, CaseFile};
use super::{Rules, read_text};
use crate::build::{Found, Input, Likeness, Pair, link_pairs};
use crate::code::Cpu;
use crate::report::{Finding, Function, Verdict};
use crate::search::Search;
use crate::trial::Trial;
use crate::types::Types;
use crate::{Result, listing};

#[derive(Default)]
pub(super) struct Outcome {
    pub functions: Vec<Function>,
    pub skipped: Vec<String>,
    pub warnings: Vec<String>,
}

/// What the functions of one pair share.
struct Shared<'a> {
    context: &'a Context<'a>,
    pair: &'a Pair<'a>,
    /// Of all that is the same for each function.
    sum: &'a Sum,
    whole: OnceLock<String>,
    cache: &'a Cache,
    types: &'a (dyn Deref<Target = Types> + Sync),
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
    let mut done = HashSet::new();
    for images in link_pairs(&original, &rebuilt, &cpu)? {
        let (overlay, images) = images?;
        let pair = Pair::new(images, &cpu, &context.facts, context.ram(&original)?);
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
        let results: Vec<_> = (functions.par_iter().with_max_len(1))
            .map(|found| {
                let member = (rebuilt.objects.len() > 1).then(|| {
                    rebuilt.objects[found[1].piece.object]
                        .name
                        .rsplit('(')
                        .next()
                });
                let member = member
                    .flatten()
                    .map(|it| it.trim_end_matches(')').to_owned());
                let result = shared.function(
                    *found,
                    unit.name.clone().or(member).or(overlay.clone()),
                    &label,
                );
                context.advance();
                result
            })
            .collect();
        for (function, entry) in results {
            fresh.extend(entry);
            outcome.functions.push(function);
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

impl<'a> Shared<'a> {
    fn function(
        &self,
        found: [Found<'a>; 2],
        unit: Option<String>,
        label: &str,
    ) -> (Function, Option<(String, Entry)>) {
        let (context, name) = (self.context, found[1].piece.name.clone());
        let decided = catch_unwind(AssertUnwindSafe(|| self.decide(found))).unwrap_or_else(|_| {
            let finding = Finding::new(Verdict::Inconclusive).because(
                "Shakedown failed on this function",
                "report this, with both files",
            );
            (finding, false, None)
        });
        let (mut finding, is_cached, entry) = decided;
        if let (Some(folder), Some(case), Some(difference)) = (
            &context.folder,
            finding.case.take(),
            &mut finding.difference,
        ) {
            let path: PathBuf =
                store::path_in(folder, "cases", &name, &format!("{label} {unit:?} {name}"));
            let bytes = serde_json::to_vec_pretty(&CaseFile::new(name.clone(), unit.clone(), case))
                .unwrap_or_default();
            difference.replay = store::save(folder, &path, &bytes)
                .ok()
                .map(|()| path.display().to_string());
        }
        let wants_listing = context.options.has_listings && finding.verdict != Verdict::Identical;
        let listing = if wants_listing {
            listing::side_by_side(self.pair, found, &finding)
        } else {
            vec![]
        };
        finding.marks = Default::default();
        let short = object::short_name(&name, SymbolKind::Function);
        (
            Function {
                demangled: (short != name).then_some(short),
                name,
                unit,
                finding,
                is_cached,
                is_known: false,
                listing,
            },
            entry,
        )
    }

    fn hash(&self, sum: Sum, functions: impl Iterator<Item = Found<'a>>) -> String {
        let of_image = |sum: Sum, side: usize| {
            let image = &self.pair.images[side];
            let pieces = image.pieces.iter().map(|it| {
                (
                    &it.name,
                    it.address,
                    it.size,
                    it.twin,
                    it.is_constant,
                    self.pair.summary(side, it.address),
                )
            });
            pieces.fold(sum.with(&image.segments), Sum::with)
        };
        let whole = || {
            self.whole
                .get_or_init(|| (0..2).fold(Sum::default(), of_image).text())
                .clone()
        };
        cache::add_functions(self.pair, sum, functions, whole).text()
    }

    fn depth(&self, followed: &[(usize, String)]) -> String {
        let all = followed.iter().flat_map(|(side, name)| {
            let places = self.pair.images[*side]
                .names
                .get(name)
                .into_iter()
                .flatten();
            places.filter_map(|it| self.pair.code(*side, it.0))
        });
        self.hash(Sum::default(), all)
    }

    /// Also gives whether it came from the cache, and what the cache should keep.
    fn decide(&self, found: [Found<'a>; 2]) -> (Finding, bool, Option<(String, Entry)>) {
        let (pair, options, name) = (self.pair, self.context.options, &found[1].piece.name);
        for it in found {
            if let Some((_, why)) = pair.images[it.side]
                .failures
                .iter()
                .find(|failure| it.piece.range().contains(&failure.0))
            {
                return (
                    Finding::new(Verdict::Inconclusive)
                        .because(why, "build it with options that avoid this"),
                    false,
                    None,
                );
            }
        }
        let [original, rebuilt] = found.map(|it| pair.decode(it));
        if original.ops.is_empty() || rebuilt.ops.is_empty() {
            return (
                Finding::new(Verdict::Inconclusive).because(
                    "a build has no code for it",
                    "check its size and its overlay",
                ),
                false,
                None,
            );
        }
        if Likeness::is_identical(pair, [&original, &rebuilt]) {
            return (Finding::new(Verdict::Identical), false, None);
        }
        let rules: Rules = self
            .context
            .settings
            .rules([name, &found[1].piece.short_name()]);
        let key = self.hash(
            self.sum.clone().with(format!("{rules:?}")),
            found.into_iter(),
        );
        let case = self.context.case.as_ref().map(|it| &it.case);
        if let Some(entry) = self
            .cache
            .get(&key)
            .filter(|it| case.is_none() && it.depth == self.depth(&it.followed))
        {
            let finding = Finding {
                marks: entry.marks.clone(),
                case: entry.case.clone(),
                ..entry.finding.clone()
            };
            return (finding, true, Some((key, entry.clone())));
        }
        let (finding, followed) = pair.cpu.with_machine(|machine| {
            let trial = Trial::new(pair, found, self.types, &rules, machine);
            let mut search = Search::new(trial, options.search, options.seed, &options.cancel);
            (search.decide(case), search.followed())
        });
        let entry = Entry {
            depth: self.depth(&followed),
            followed,
            marks: finding.marks.clone(),
            case: finding.case.clone(),
            finding: finding.clone(),
        };
        (finding, false, case.is_none().then_some((key, entry)))
    }
}
