//! A program's symbols, with indexes that are each built on first use.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hasher};
use std::ops::Range;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use super::cpp_name::{CppName, demangle};
use super::spans::Spans;
use super::{Source, Symbol};
use crate::error::{Error, Result};

#[derive(Clone)]
pub(crate) struct Table {
    symbols: Vec<Symbol>,
    /// How many of them, from the first, are not from symbol files.
    linked: usize,
    /// The RAM that the executable itself occupies.
    resident: Vec<Range<u32>>,
    /// The name of a loaded overlay, for each of its parts.
    overlays: Vec<(String, Range<u32>)>,
    indexes: Arc<Indexes>,
}

#[derive(Default)]
struct Indexes {
    /// Each name's hash and its symbol's index, sorted. Unlike a map, this copies no names.
    by_name: OnceLock<Vec<(u64, usize)>>,
    by_address: OnceLock<Spans>,
    /// C++ names resolved so far, because callers may pass the same one on every frame.
    resolved: RwLock<HashMap<String, usize>>,
}

impl Table {
    pub fn new(symbols: Vec<Symbol>, resident: Vec<Range<u32>>) -> Self {
        Self {
            linked: symbols.len(),
            symbols,
            resident,
            overlays: vec![],
            indexes: Arc::default(),
        }
    }

    /// Adds a symbol file's symbols.
    pub fn extend(&mut self, mut symbols: Vec<Symbol>) {
        self.symbols.append(&mut symbols);
        self.indexes = Arc::default();
    }

    /// Replaces the symbols of the executable and its libraries.
    pub fn relink(&mut self, symbols: Vec<Symbol>, resident: Vec<Range<u32>>) {
        let replaced = std::mem::replace(&mut self.linked, symbols.len());
        self.symbols.splice(..replaced, symbols);
        (self.resident, self.indexes) = (resident, Arc::default());
    }

    pub fn show_overlays(&mut self, overlays: Vec<(String, Range<u32>)>) {
        (self.overlays, self.indexes) = (overlays, Arc::default());
    }

    pub fn all(&self) -> &[Symbol] {
        &self.symbols
    }

    pub fn is_empty(&self) -> bool {
        self.symbols.is_empty()
    }

    pub fn is_visible(&self, symbol: &Symbol) -> bool {
        let is_loaded = |name| self.overlays.iter().any(|(loaded, _)| loaded == name);
        symbol.overlay.as_deref().is_none_or(is_loaded)
    }

    pub fn visible(&self) -> impl Iterator<Item = &Symbol> {
        self.symbols.iter().filter(|symbol| self.is_visible(symbol))
    }

    pub fn at(&self, address: u32) -> Option<&Symbol> {
        Some(&self.symbols[self.spans().at(address)?])
    }

    pub fn after(&self, address: u32) -> Option<&Symbol> {
        Some(&self.symbols[self.spans().after(address)?])
    }

    fn spans(&self) -> &Spans {
        self.indexes.by_address.get_or_init(|| {
            let mut segments = self.resident.clone();
            segments.extend(self.overlays.iter().map(|(_, range)| range.clone()));
            Spans::new(
                self.symbols
                    .iter()
                    .enumerate()
                    .filter(|it| self.is_visible(it.1)),
                &segments,
            )
        })
    }

    pub fn find(&self, name: &str) -> Result<Option<&Symbol>> {
        let mut exact = self.exact(name);
        // The exact name of something not loaded must not fall through to a lookalike.
        if !exact.is_empty() {
            exact.retain(|index| self.is_visible(&self.symbols[*index]));
            return Ok(self.choose(name, exact)?.map(|index| &self.symbols[index]));
        }
        let resolved = &self.indexes.resolved;
        if let Some(index) = resolved
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(name)
        {
            return Ok(Some(&self.symbols[*index]));
        }
        let fits = self.best_fits(name, |symbol| self.is_visible(symbol));
        let Some(index) = self.choose(name, fits)? else {
            return Ok(None);
        };
        resolved
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(name.into(), index);
        Ok(Some(&self.symbols[index]))
    }

    /// The symbol with just this name, in any overlay, if the name has one meaning.
    pub fn exactly(&self, name: &str) -> Option<&Symbol> {
        Some(&self.symbols[self.choose(name, self.exact(name)).ok()??])
    }

    fn exact(&self, name: &str) -> Vec<usize> {
        let index = self.indexes.by_name.get_or_init(|| {
            let mut index: Vec<_> = self
                .symbols
                .iter()
                .map(|it| hash(&it.name))
                .zip(0..)
                .collect();
            index.sort_unstable_by_key(|(hash, _)| *hash);
            index
        });
        let wanted = hash(name);
        let from = &index[index.partition_point(|(hash, _)| *hash < wanted)..];
        let same_hash = from
            .iter()
            .take_while(|(hash, _)| *hash == wanted)
            .map(|it| it.1);
        same_hash
            .filter(|index| self.symbols[*index].name == name)
            .collect()
    }

    /// The symbols whose C++ names fit `name` best. Either side may be mangled.
    fn best_fits(&self, name: &str, keep: impl Fn(&Symbol) -> bool) -> Vec<usize> {
        let demangled = demangle(name, false);
        let query = CppName::parse(demangled.as_deref().unwrap_or(name));
        let needle = query.needle();
        let fits: Vec<_> = (self.symbols.iter().enumerate())
            .filter(|(_, symbol)| symbol.name.contains(needle) && keep(symbol))
            .filter_map(|(index, symbol)| {
                let plain = symbol.demangled();
                let fit = CppName::parse(plain.as_deref().unwrap_or(&symbol.name)).fit(&query)?;
                // A mangled name is complete: it can only stand for its own plain spelling.
                let is_lookalike = demangled.is_some() && (plain.is_some() || fit.scope_left_out);
                (!is_lookalike).then_some(((symbol.library, fit), index))
            })
            .collect();
        let best = fits.iter().map(|(fit, _)| *fit).min();
        fits.into_iter()
            .filter(|(fit, _)| Some(*fit) == best)
            .map(|(_, index)| index)
            .collect()
    }

    /// Settles repeats of one name by source, kind, address and size. What is left must lie at
    /// one address.
    fn choose(&self, name: &str, mut found: Vec<usize>) -> Result<Option<usize>> {
        found.sort_unstable_by_key(|index| {
            let it = &self.symbols[*index];
            (
                &it.name,
                it.source,
                it.library,
                it.kind,
                it.overlay.is_some(),
                it.address,
                Reverse(it.size),
                *index,
            )
        });
        found.dedup_by(|later, first| {
            let (later, first) = (&self.symbols[*later], &self.symbols[*first]);
            // Two loaded overlays may each have an `init`.
            let is_rival = later.overlay != first.overlay && first.overlay.is_some();
            let is_repeat = later.source == Source::Linker && !is_rival;
            later.name == first.name && (is_repeat || later.kind != first.kind)
        });
        found.sort_by_key(|index| self.symbols[*index].address);
        found.dedup_by_key(|index| self.symbols[*index].address);
        if found.len() > 1 {
            let candidates = found
                .iter()
                .map(|index| self.symbols[*index].clone())
                .collect();
            return Err(Error::AmbiguousSymbol {
                name: name.into(),
                candidates,
            });
        }
        Ok(found.pop())
    }

    /// The overlays, of those not loaded, in which `name` would resolve.
    pub fn overlays_with(&self, name: &str) -> Vec<String> {
        let mut found = self.exact(name);
        if found.is_empty() {
            found = self.best_fits(name, |symbol| !self.is_visible(symbol));
        }
        let overlays: BTreeSet<_> = found
            .iter()
            .filter_map(|index| self.symbols[*index].overlay.as_deref())
            .collect();
        overlays.into_iter().map(String::from).collect()
    }

    /// A few names that `name` may be a slip for, nearest first.
    pub fn near(&self, name: &str) -> Vec<String> {
        const SHOWN: usize = 3;
        const LONGEST: usize = 200;
        let demangled = demangle(name, false);
        let wanted = CppName::parse(demangled.as_deref().unwrap_or(name))
            .path()
            .to_lowercase();
        if wanted.len() > LONGEST {
            return vec![];
        }
        let scopes = wanted.matches("::").count();
        let allowed = wanted.len().div_ceil(4);
        let near: BTreeSet<_> = (self.visible().map(readable))
            .filter_map(|name| {
                let path = CppName::parse(&name).path().to_lowercase();
                // Compare as many scopes as the user gave.
                let tail = &path[path
                    .rmatch_indices("::")
                    .nth(scopes)
                    .map_or(0, |(at, _)| at + 2)..];
                let distance = (tail.len().abs_diff(wanted.len()) <= allowed)
                    .then(|| strsim::osa_distance(tail, &wanted))?;
                (distance <= allowed).then_some((distance, name))
            })
            .collect();
        near.into_iter().take(SHOWN).map(|(_, name)| name).collect()
    }

    pub fn search(&self, pattern: &str) -> Vec<&Symbol> {
        let pattern = pattern.to_lowercase();
        let matches = |name: &str| {
            let name = name.to_lowercase();
            pattern
                .split('*')
                .try_fold(&*name, |rest, part| Some(rest.split_once(part)?.1))
                .is_some()
        };
        let mut found: Vec<_> = (self.symbols.iter())
            .filter(|it| matches(&it.name) || it.demangled().is_some_and(|name| matches(&name)))
            .collect();
        found.sort_by_key(|it| (&it.overlay, it.address, &it.name, Reverse(it.size)));
        found.dedup_by_key(|it| (&it.overlay, it.address, &it.name));
        found
    }
}

fn readable(symbol: &Symbol) -> String {
    symbol.demangled().unwrap_or_else(|| symbol.name.clone())
}

fn hash(name: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(name.as_bytes());
    hasher.finish()
}
