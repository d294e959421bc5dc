//! Gives one function its verdict, from the cache if it can.

use super::cache::{self, Cache, Entry, Sum};
use super::run::Context;
use super::store::{self, CaseFile};
use crate::build::{Found, Likeness, Pair};
use crate::listing;
use crate::report::{Finding, Function, Verdict};
use crate::rules::Rules;
use crate::search::Search;
use crate::trial::Trial;
use crate::types::Types;
use shakedown_program::{SymbolKind, object};
use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::OnceLock;

/// What the functions of one pair share.
pub(super) struct Shared<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) pair: &'a Pair<'a>,
    /// Of all that is the same for each function.
    pub(super) sum: &'a Sum,
    pub(super) whole: OnceLock<String>,
    pub(super) cache: &'a Cache,
    pub(super) types: &'a (dyn Deref<Target = Types> + Sync),
}

impl<'a> Shared<'a> {
    pub fn function(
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
                unit,
                is_cached,
                listing,
                ..Function::new(name, finding)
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
