//! Works through the units of a project on all cores.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use rayon::prelude::*;
use shakedown_program::{Files, SymbolKind, object};

use super::cache::Sum;
use super::objdiff::{self, Unit};
use super::settings::Settings;
use super::store::CaseFile;
use super::unit;
use crate::build::{Found, Input, Pair, link_alone};
use crate::code::{Cpu, Facts};
use crate::report::Report;
use crate::{Builds, Compare, Error, Result};

const CONTEXT_FILE: &str = "ctx.c";
const FOLDER: &str = ".shakedown";

pub(super) struct Context<'a> {
    pub options: &'a Compare,
    pub settings: Settings,
    /// The project's own `ctx.c`.
    pub context: Option<PathBuf>,
    pub folder: Option<PathBuf>,
    pub case: Option<CaseFile>,
    /// What all of the original's objects show about its functions.
    pub facts: Facts,
    /// Of the options that findings depend on.
    pub sum: Sum,
    /// The names asked for, and whether each has been found.
    pub wanted: Vec<(String, AtomicBool)>,
    /// The callees to follow that no file has named yet.
    unknown_callees: Mutex<BTreeSet<String>>,
    ram: OnceLock<Arc<[u8]>>,
    /// Functions done, functions met, and units that have been opened and that have not.
    counts: [AtomicU64; 4],
}

impl Context<'_> {
    pub fn wants(&self, pair: &Pair, found: Found) -> bool {
        let fits = |wanted: &str| {
            let is_named = pair.images[0]
                .names
                .get(wanted)
                .is_some_and(|all| all.iter().any(|it| it.0 == found.piece.address));
            let short = object::short_name(&found.piece.name, SymbolKind::Function);
            let is_address = pair.images[0].is_linked
                && shakedown_program::parse_number(wanted) == Some(found.piece.address.into());
            is_named
                || is_address
                || short
                    .strip_suffix(wanted)
                    .is_some_and(|scope| scope.is_empty() || scope.ends_with("::"))
        };
        let fitting = self.wanted.iter().filter(|it| fits(&it.0));
        fitting.map(|it| it.1.store(true, Relaxed)).count() > 0 || self.wanted.is_empty()
    }

    pub fn note_names(&self, pair: &Pair) {
        let mut unknown = self.unknown_callees.lock().expect("nothing here panics");
        for piece in pair.images.iter().flat_map(|it| &it.pieces) {
            if unknown.is_empty() {
                break;
            }
            unknown.remove(&piece.name);
            unknown.remove(&piece.short_name());
        }
    }

    pub fn ram(&self, original: &Input) -> Result<Option<Arc<[u8]>>> {
        let Some(path) = &self.options.files.ram else {
            return Ok(None);
        };
        let Some(program) = original.program.clone() else {
            return Err(Error::file(
                path,
                format!(
                    "a RAM dump needs the game's executable as the original, and {} is not linked",
                    original.name
                ),
            ));
        };
        if self.ram.get().is_none() {
            _ = self
                .ram
                .set(program.with_ram(path)?.ram().unwrap_or_default().into());
        }
        Ok(self.ram.get().cloned())
    }

    pub fn plan(&self, functions: usize) {
        self.counts[1].fetch_add(functions as u64, Relaxed);
        self.counts[2].fetch_add(1, Relaxed);
    }

    /// Units that are still to be opened are taken to be like the others.
    pub fn advance(&self) {
        let done = self.counts[0].fetch_add(1, Relaxed) + 1;
        let [_, met, opened, units] = self.counts.each_ref().map(|it| it.load(Relaxed));
        self.options
            .progress
            .iter()
            .for_each(|report| report(done, met.max(met * units / opened.max(1))));
    }
}

/// Studies every object of the original, including those that have no source yet. One that does
/// not load is reported when its unit is compared.
fn study(units: &[Unit], options: &Compare) -> Facts {
    let study = |unit: &Unit| {
        let input = Input::open(&unit.original, &Files::default()).ok()?;
        let cpu = Cpu::of(input.abi, options.model).ok()?;
        let image = link_alone(&input, &BTreeMap::new(), &cpu).ok()?;
        let identity = |address: u32| {
            image
                .piece(address)
                .filter(|it| it.address == address && !it.name.is_empty())
                .map(|it| it.identity())
        };
        let outlines: Vec<_> = image
            .outlines_with(identity)
            .into_iter()
            .map(|(own, outline, callees)| (own, outline.clone(), callees))
            .collect();
        Some((cpu, outlines))
    };
    let mut all: Vec<_> = units
        .par_iter()
        .filter(|_| !options.cancel.is_raised())
        .filter_map(study)
        .collect();
    let Some(cpu) = all.first().map(|it| it.0.clone()) else {
        return Facts::default();
    };
    // Overlays may each have a function of one name, and then nothing is known of it.
    let mut counts = BTreeMap::new();
    all.iter()
        .flat_map(|it| &it.1)
        .for_each(|it| *counts.entry(it.0).or_insert(0) += 1);
    let each = all.iter_mut().flat_map(|it| &mut it.1);
    let functions: Vec<_> = each
        .filter(|it| counts[&it.0] == 1)
        .map(|(own, outline, callees)| (*own, &*outline, std::mem::take(callees)))
        .collect();
    Facts::solve(&functions, |_| None, &cpu.convention)
}

pub(crate) fn run(options: &Compare) -> Result<Report> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(options.jobs)
        .stack_size(16 << 20)
        .build();
    pool.map_err(|error| Error::invalid(format!("cannot start threads: {error}")))?
        .install(|| run_units(options))
}

fn run_units(options: &Compare) -> Result<Report> {
    let (root, units) = match &options.builds {
        Builds::Project(path) => {
            let path = if path.is_dir() {
                path.join(Builds::PROJECT_FILE)
            } else {
                path.clone()
            };
            (path.with_file_name(""), objdiff::units(&path)?)
        }
        Builds::Files { original, rebuilt } => (
            PathBuf::new(),
            vec![Unit {
                original: original.clone(),
                rebuilt: Some(rebuilt.clone()),
                ..Unit::default()
            }],
        ),
    };
    let is_project = matches!(options.builds, Builds::Project(_));
    let beside = |name: &str| file_in(&root, name);
    let settings = options.settings.clone().or_else(|| beside(Settings::FILE));
    let case = options.replay.as_deref().map(CaseFile::open).transpose()?;
    let baseline = options
        .baseline
        .as_deref()
        .map(crate::report::Baseline::open)
        .transpose()?;
    let wanted = case
        .as_ref()
        .map_or(options.functions.clone(), |it| vec![it.function.clone()]);
    let ram = options
        .files
        .ram
        .as_ref()
        .map(|path| std::fs::read(path).map_err(|error| Error::file(path, error)))
        .transpose()?;
    let is_wanted =
        |unit: &Unit| !is_project || case.as_ref().is_none_or(|it| it.unit == unit.name);
    let built: Vec<(&Unit, &Path)> = units
        .iter()
        .filter(|it| is_wanted(it))
        .filter_map(|it| Some((it, it.rebuilt.as_deref()?)))
        .collect();
    let settings = settings.map(|it| Settings::open(&it)).transpose()?;
    let settings = settings.unwrap_or_default();
    let context = Context {
        options,
        unknown_callees: Mutex::new(settings.callees()),
        settings,
        context: beside(CONTEXT_FILE),
        folder: Some(options.folder.clone().unwrap_or_else(|| root.join(FOLDER))),
        facts: if is_project {
            study(&units, options)
        } else {
            Facts::default()
        },
        sum: Sum::default().with((
            env!("SOURCE_HASH"),
            options.search,
            options.seed,
            format!("{:?}", options.model),
            ram,
        )),
        wanted: wanted
            .into_iter()
            .map(|it| (it, AtomicBool::new(false)))
            .collect(),
        ram: OnceLock::new(),
        counts: [0, 0, 0, built.len() as u64].map(AtomicU64::new),
        case,
    };
    // A bridge keeps one unit open on each thread. With `par_iter`, a thread that waits opens more.
    let mut outcomes: Vec<_> = (built.iter().enumerate())
        .take_while(|_| !options.cancel.is_raised())
        .par_bridge()
        .map(|(order, (unit, rebuilt))| (order, unit::compare(&context, unit, rebuilt)))
        .collect();
    outcomes.sort_by_key(|it| it.0);
    if options.cancel.is_raised() {
        return Err(Error::Interrupted);
    }
    let mut report = Report::default();
    for (_, outcome) in outcomes {
        match outcome {
            Ok(mut outcome) => {
                report.functions.append(&mut outcome.functions);
                report.skipped.append(&mut outcome.skipped);
                report.warnings.append(&mut outcome.warnings);
            }
            Err(error) if is_project => report.skipped.push(error.to_string()),
            Err(error) => return Err(error),
        }
    }
    report.warnings.dedup();
    if let Some((name, _)) = context.wanted.iter().find(|it| !it.1.load(Relaxed)) {
        return Err(not_found(name, options, &report));
    }
    let is_whole = is_project && context.wanted.is_empty();
    let unused = context
        .settings
        .functions()
        .filter(|it| is_misspelt(it, &report, is_whole));
    let unused = Vec::from_iter(
        unused.map(|it| format!("the settings name `{it}`, which was not compared")),
    );
    report.warnings.extend(unused);
    // A replay opens only one unit.
    let unknown = context.unknown_callees.into_inner().unwrap_or_default();
    let unknown = unknown.into_iter().filter(|_| context.case.is_none());
    (report.warnings).extend(unknown.map(|it| {
        format!("the settings follow `{it}`, which no file that was compared has or calls")
    }));
    baseline.iter().for_each(|it| it.mark(&mut report));
    report.conclude();
    Ok(report)
}

/// The file of this name, or else one that differs from it in letter case.
fn file_in(folder: &Path, name: &str) -> Option<PathBuf> {
    let entries = Path::new(".")
        .join(folder)
        .read_dir()
        .into_iter()
        .flatten()
        .flatten();
    let alike = entries
        .map(|it| it.file_name())
        .filter(|it| it.eq_ignore_ascii_case(name));
    let mut paths = [name.into()]
        .into_iter()
        .chain(alike)
        .map(|it| folder.join(it));
    paths.find(|it| it.is_file())
}

/// A report that is not of a `whole` project shows only a mistake in letter case.
fn is_misspelt(name: &str, report: &Report, is_whole: bool) -> bool {
    let has = |is_alike: fn(&str, &str) -> bool| {
        report.functions.iter().any(|it| {
            let short = it.demangled.as_deref().and_then(|it| it.split('(').next());
            is_alike(&it.name, name) || short.is_some_and(|it| is_alike(it, name))
        })
    };
    !has(str::eq) && (is_whole || has(str::eq_ignore_ascii_case))
}

/// Says which build lacks the function, in the loader's words.
fn not_found(name: &str, options: &Compare, report: &Report) -> Error {
    if let Builds::Files { original, rebuilt } = &options.builds {
        for program in [options.files.open(original), Files::default().open(rebuilt)]
            .into_iter()
            .flatten()
        {
            if let Err(error) = program.symbol(name) {
                return error.into();
            }
        }
    }
    let skipped = report
        .skipped
        .first()
        .map(|it| format!("; it may be in a file that was skipped: {it}"));
    Error::invalid(format!(
        "no function `{name}` has code in both builds{}",
        skipped.unwrap_or_default()
    ))
}
