//! Finds the definition of each dynamic symbol, or makes it an import.

use std::collections::HashMap;

use goblin::elf::dynamic::DT_SYMBOLIC;
use goblin::elf::sym::{STB_WEAK, STT_FUNC, STT_NOTYPE, STV_DEFAULT};

use super::Module;
use super::dynamic::Entry;
use crate::elf::{Executable, Import};
use crate::error::Parsed;
use crate::layout::{IMPORT_BASE, IMPORT_DATA_BASE};
use crate::{Symbol, SymbolKind};

const MAX_IMPORTS: usize = 16_384;
const FUNCTION_SIZE: u32 = 16;
const OBJECT_SIZE: u32 = (IMPORT_BASE - IMPORT_DATA_BASE) / MAX_IMPORTS as u32;
/// Imported data for which a zeroed word is as right as the C library's own.
pub(super) const OWN_WORDS: [&str; 4] = [
    "__stack_chk_guard",
    "errno",
    "__libc_single_threaded",
    "_IO_stdin_used",
];

/// What a dynamic symbol stands for.
#[derive(Clone, Copy, Default)]
pub(super) struct Target {
    pub address: u32,
    /// The index of the module that defines it.
    pub module: Option<usize>,
}

/// Everything that the modules export, in the order of search.
pub(super) struct Scope<'a> {
    modules: &'a [Module<'a>],
    exports: HashMap<&'a str, Vec<(usize, &'a Entry)>>,
    imports: HashMap<&'a str, Symbol>,
}

impl<'a> Scope<'a> {
    pub fn new(modules: &'a [Module]) -> Self {
        // No library has a tenth as many versions of one name.
        const MAX_DEFINITIONS: usize = 256;
        let mut exports = HashMap::<_, Vec<_>>::new();
        for (index, module) in modules.iter().enumerate() {
            for entry in module.entries.iter().filter(|it| it.is_exported()) {
                let definitions = exports.entry(&*entry.name).or_default();
                if definitions.len() < MAX_DEFINITIONS {
                    definitions.push((index, entry));
                }
            }
        }
        let imports = HashMap::new();
        Self {
            modules,
            exports,
            imports,
        }
    }

    /// The first definition, from module `first` on, in the version that `wanted` asks for, or else
    /// in the default one.
    pub fn find(&self, wanted: &Entry, first: usize) -> Option<Target> {
        let all = self.exports.get(&*wanted.name)?.iter();
        let all = all.filter(|(module, _)| *module >= first);
        let fits = |it: &Entry| it.version.is_none() || it.version == wanted.version;
        let exact = all.clone().find(|(_, it)| fits(it));
        let default = || all.clone().find(|(_, it)| it.is_default);
        let &(module, entry) = match wanted.version {
            Some(_) => exact.or_else(default),
            None => default(),
        }?;
        Some(self.target(module, entry))
    }

    fn target(&self, module: usize, entry: &Entry) -> Target {
        Target {
            address: self.modules[module].symbol(entry).address,
            module: Some(module),
        }
    }

    /// The target of each of a module's dynamic symbols.
    pub fn resolve(&mut self, index: usize, executable: &mut Executable) -> Parsed<Vec<Target>> {
        let module = &self.modules[index];
        let is_symbolic = module.tags.get(DT_SYMBOLIC).is_some();
        let resolve = |(number, entry): (usize, &'a Entry)| {
            let yields = entry.is_exported() && entry.raw.st_visibility() == STV_DEFAULT;
            if number == 0 || entry.is_defined() && (is_symbolic || !yields) {
                return Ok(self.target(index, entry));
            }
            match self.find(entry, 0) {
                Some(target) => Ok(target),
                None if entry.is_defined() => Ok(self.target(index, entry)),
                None if is_optional(entry) => Ok(Target::default()),
                None => (self.import(entry, executable))
                    .map_err(|problem| format!("dynamic symbol {number}: {problem}")),
            }
        };
        module.entries.iter().enumerate().map(resolve).collect()
    }

    fn import(&mut self, entry: &'a Entry, executable: &mut Executable) -> Parsed<Target> {
        if !self.imports.contains_key(&*entry.name) {
            let symbol = new_import(entry, self.imports.len(), executable)?;
            self.imports.insert(&entry.name, symbol);
        }
        Ok(Target {
            address: self.imports[&*entry.name].address,
            module: None,
        })
    }

    /// A symbol for each name that no module defines.
    pub fn into_imports(self) -> Vec<Symbol> {
        let mut symbols: Vec<_> = self.imports.into_values().collect();
        symbols.retain(|it| !it.name.is_empty());
        symbols.sort_by_key(|it| it.address);
        symbols
    }
}

fn new_import(entry: &Entry, earlier: usize, executable: &mut Executable) -> Parsed<Symbol> {
    if earlier == MAX_IMPORTS {
        return Err(format!("the imports pass the limit of {MAX_IMPORTS}"));
    }
    let (name, kind) = (entry.name.clone(), entry.raw.st_type());
    let functions = executable.imports.len() as u32;
    // A file linked without its libraries has no types. `_ZT` starts C++ type information.
    let untyped_function = kind == STT_NOTYPE && !name.starts_with("_ZT");
    Ok(if OWN_WORDS.contains(&&*name) {
        Symbol::new(name, executable.reserve(4, 4)?, 4, SymbolKind::Object)
    } else if kind == STT_FUNC || untyped_function {
        let address = IMPORT_BASE + functions * FUNCTION_SIZE;
        executable.imports.push(Import {
            name: name.clone(),
            address,
        });
        Symbol::new(name, address, FUNCTION_SIZE, SymbolKind::Function)
    } else {
        let address = IMPORT_DATA_BASE + (earlier as u32 - functions) * OBJECT_SIZE;
        Symbol::new(name, address, OBJECT_SIZE, SymbolKind::Object)
    })
}

/// A weak import is null when no library defines it, and the code tests for that. But the
/// pure-virtual handler is called without a test, and without `_IO_stdin_used`, which every
/// executable defines, glibc falls back on its streams of 1997.
fn is_optional(entry: &Entry) -> bool {
    entry.raw.st_bind() == STB_WEAK
        && !matches!(&*entry.name, "__cxa_pure_virtual" | "_IO_stdin_used")
}
