//! The dynamic linker's work for o32 files: libraries, imports, relocations and constructors.

mod dynamic;
mod image;
mod relocate;
mod resolve;
mod thread;

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use goblin::elf::dynamic::{DT_NEEDED, DT_SONAME};
use goblin::elf::header::ET_DYN;
use goblin::elf::program_header::{PT_DYNAMIC, PT_GNU_EH_FRAME, PT_TLS};
use goblin::elf::sym::STT_TLS;

use self::dynamic::{Entry, Tags};
use self::image::Image;
use self::relocate::Relocator;
use self::resolve::{OWN_WORDS, Scope};
pub use self::thread::TLS_OFFSET;
use super::file::File;
use super::{Executable, symtab};
use crate::error::{Error, Parsed, Result};
use crate::{Abi, Symbol};

/// The largest page that a MIPS library is linked for.
const LIBRARY_ALIGNMENT: u32 = 0x1_0000;

/// A library's name in messages, and its bytes.
pub(crate) type Library = (Arc<str>, Bytes);

/// Where the dynamic linker put an executable or one of its libraries.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mapping {
    /// The file's path as it was given.
    pub file: Arc<str>,
    /// The libraries that it says it needs.
    pub needed: Vec<String>,
    /// The name by which others need it.
    pub soname: Option<String>,
    /// What was added to its addresses.
    pub bias: u32,
    /// The RAM that it occupies.
    pub range: Range<u32>,
    /// The address of the index that C++ exceptions unwind by.
    pub unwind_index: Option<u32>,
}

/// One file that is being linked.
struct Module<'a> {
    file: File<'a>,
    mapping: Mapping,
    image: Image,
    tags: Tags,
    entries: Vec<Entry>,
    symbols: Vec<Symbol>,
    /// The address of its thread-local block.
    tls: u32,
}

impl<'a> Module<'a> {
    /// Takes over the segments of `loaded`, which is `file` at its place.
    fn new(name: &str, file: File<'a>, loaded: &mut Executable) -> Parsed<Self> {
        let (bias, tags) = (loaded.bias, Tags::read(&file)?);
        let image = Image::join(&std::mem::take(&mut loaded.segments), bias);
        let index = file.program_header(PT_GNU_EH_FRAME);
        let mapping = Mapping {
            file: name.into(),
            needed: tags.names(&file, &image, DT_NEEDED)?,
            soname: tags.names(&file, &image, DT_SONAME)?.pop(),
            bias,
            range: image.start..loaded.end,
            unwind_index: index.map(|it| (it.p_vaddr as u32).wrapping_add(bias)),
        };
        Ok(Self {
            entries: tags.symbols(&file, &image)?,
            file,
            mapping,
            image,
            tags,
            symbols: vec![],
            tls: 0,
        })
    }

    /// Loads a library above all that `executable` holds so far.
    fn library((name, bytes): &'a Library, executable: &mut Executable) -> Parsed<Self> {
        let file = File::parse(bytes, None)?;
        if file.header.e_type != ET_DYN || file.program_header(PT_DYNAMIC).is_none() {
            return Err("not a shared object, so it cannot serve as a library".into());
        }
        if file.abi != executable.abi {
            let (own, wanted): (Abi, Abi) = (file.abi, executable.abi);
            return Err(format!("its ABI is {own}, but the program's is {wanted}"));
        }
        let bias = executable.end.next_multiple_of(LIBRARY_ALIGNMENT);
        let (mut loaded, symbols) = Executable::place(&file, bytes, bias)?;
        let module = Self::new(name, file, &mut loaded)?;
        executable.end = executable.end.max(loaded.end);
        executable.resident.append(&mut loaded.resident);
        Ok(Self { symbols, ..module })
    }

    fn blame<T>(&self, outcome: Parsed<T>) -> Result<T> {
        outcome.map_err(|problem| Error::invalid(&self.mapping.file, problem))
    }

    fn uses_tls(&self) -> bool {
        let is_tls = |entry: &Entry| entry.raw.st_type() == STT_TLS;
        self.file.program_header(PT_TLS).is_some() || self.entries.iter().any(is_tls)
    }

    fn symbol(&self, entry: &Entry) -> Symbol {
        let name = match &entry.version {
            Some(version) if !entry.is_default => format!("{}@{version}", entry.name),
            _ => entry.name.clone(),
        };
        let is_tls = entry.raw.st_type() == STT_TLS;
        symtab::convert(
            name,
            &entry.raw,
            if is_tls { self.tls } else { self.image.bias },
        )
    }

    /// The names of both of its symbol tables. A file that is not stripped has many in both.
    fn take_symbols(&mut self) -> Parsed<Vec<Symbol>> {
        let mut symbols = std::mem::take(&mut self.symbols);
        if self.file.program_header(PT_TLS).is_some() {
            symbols.append(&mut symtab::read_thread_local(&self.file, self.tls)?);
        }
        // Each version is also a symbol, which names nothing.
        let is_name = |it: &&Entry| !it.name.is_empty() && it.version.as_ref() != Some(&it.name);
        let named =
            (self.entries.iter().filter(is_name)).filter(|it| symtab::names_a_place(&it.raw));
        let mut dynamic: Vec<_> = named.map(|entry| self.symbol(entry)).collect();
        let known: HashSet<_> = symbols.iter().map(|it| (&it.name, it.address)).collect();
        dynamic.retain(|it| !known.contains(&(&it.name, it.address)));
        symbols.append(&mut dynamic);
        Ok(symbols)
    }
}

/// Links `file`, which `executable` holds, with `libraries`, and completes its `symbols`.
pub(super) fn link<'a>(
    name: &str,
    file: File<'a>,
    libraries: &'a [Library],
    executable: &mut Executable,
    symbols: &mut Vec<Symbol>,
) -> Result<()> {
    let is_plain = [PT_DYNAMIC, PT_TLS].map(|kind| file.program_header(kind).is_none());
    if is_plain == [true; 2] && libraries.is_empty() {
        return Ok(());
    }
    let own = |problem| Error::invalid(name, problem);
    let mut modules = vec![Module::new(name, file, executable).map_err(own)?];
    modules[0].symbols = std::mem::take(symbols);
    for library in libraries {
        let module = Module::library(library, executable);
        modules.push(module.map_err(|problem| Error::invalid(&library.0, problem))?);
    }
    thread::place(&mut modules, executable).map_err(own)?;
    let (imports, copies) = relocate(&mut modules, executable)?;

    for index in dependencies_first(&modules) {
        let module = &modules[index];
        let constructors = module.blame(module.tags.constructors(&module.image))?;
        executable.constructors.extend(constructors);
        module.blame(thread::fill(module, executable))?;
    }
    copy_data(&modules, &copies, executable);
    let mut images = vec![];
    for (index, mut module) in modules.into_iter().enumerate() {
        let named = module.take_symbols();
        let mut named = module.blame(named)?;
        named.iter_mut().for_each(|it| it.library = index as u8);
        symbols.append(&mut named);
        images.push((module.image.start, module.image.bytes.into()));
        executable.mappings.push(module.mapping);
    }
    executable.segments.splice(0..0, images);
    symbols.extend(imports);
    Ok(())
}

/// Gives the symbols of the imports, and the executable's dynamic symbols that want a copy.
fn relocate(
    modules: &mut [Module],
    executable: &mut Executable,
) -> Result<(Vec<Symbol>, Vec<usize>)> {
    let mut scope = Scope::new(modules);
    let targets = (modules.iter().enumerate())
        .map(|(index, module)| module.blame(scope.resolve(index, executable)))
        .collect::<Result<Vec<_>>>()?;
    let imports = scope.into_imports();
    let blocks: Vec<_> = modules.iter().map(|it| it.tls).collect();
    let mut copies = vec![];
    for (index, (module, targets)) in modules.iter_mut().zip(&targets).enumerate() {
        let relocator = Relocator {
            index,
            targets,
            blocks: &blocks,
            thread_pointer: executable.thread_pointer.unwrap_or(0),
        };
        let done =
            (relocator.fill_got(module)).and_then(|gp| Ok((gp, relocator.relocate(module)?)));
        let (gp, wanted) = module.blame(done)?;
        if index == 0 {
            (executable.gp, copies) = (gp.or(executable.gp), wanted);
        }
    }
    copies.sort_unstable();
    copies.dedup();
    Ok((imports, copies))
}

/// An executable that is not position-independent keeps its own copy of the data that it imports.
fn copy_data(modules: &[Module], copies: &[usize], executable: &mut Executable) {
    if copies.is_empty() {
        return;
    }
    let scope = Scope::new(modules);
    for entry in copies.iter().map(|&index| &modules[0].entries[index]) {
        let copy = modules[0].symbol(entry);
        let source = (scope.find(entry, 1)).and_then(|it| Some((&modules[it.module?], it.address)));
        let has_room = copy.address.checked_add(copy.size) <= Some(executable.end);
        match source {
            Some((Module { image, .. }, address)) if has_room => {
                // What lies past the image is bss.
                let rest = image
                    .bytes
                    .get(address.wrapping_sub(image.start) as usize..);
                let bytes = rest.unwrap_or_default().iter().take(copy.size as usize);
                (executable.segments).push((copy.address, bytes.copied().collect()));
            }
            _ if OWN_WORDS.contains(&&*entry.name) => {}
            _ => executable.missing_data.push(entry.name.clone()),
        }
    }
}

/// The order in which constructors run: each module after those that it needs, and the executable
/// last.
fn dependencies_first(modules: &[Module]) -> Vec<usize> {
    let mut waiting: Vec<_> = (1..modules.len()).rev().collect();
    let mut order = vec![];
    while !waiting.is_empty() {
        let needs = |user: usize, other: usize| {
            let soname = modules[other].mapping.soname.as_ref();
            user != other && soname.is_some_and(|it| modules[user].mapping.needed.contains(it))
        };
        let is_ready = |&user: &usize| !waiting.iter().any(|&other| needs(user, other));
        order.push(waiting.remove(waiting.iter().position(is_ready).unwrap_or(0)));
    }
    order.push(0);
    order
}
