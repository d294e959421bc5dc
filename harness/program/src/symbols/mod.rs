//! Symbols, and finding them by name or by address.

mod cpp_name;
mod spans;
mod table;

use std::fmt;
use std::sync::Arc;

pub(crate) use table::Table;

/// A name for an address.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    /// The name as its file has it, mangled or not.
    pub name: String,
    /// Its address in the running program.
    pub address: u32,
    /// Its size in bytes; 0 if unknown.
    pub size: u32,
    /// What lies there.
    pub kind: SymbolKind,
    /// The overlay that holds it, in lower case.
    pub overlay: Option<Arc<str>>,
    /// 0 for the executable's own; else its library's index in [`Program::mappings`](crate::Program::mappings).
    pub library: u8,
    pub(crate) source: Source,
    pub(crate) is_weak: bool,
}

/// What a symbol names. Where names repeat, the earlier kinds are preferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SymbolKind {
    /// Code.
    Function,
    /// Data.
    Object,
    /// A label, or a name whose file does not say.
    Other,
}

/// Who gave a symbol its name. Where names repeat, the user's wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Source {
    /// A symbol file, in which one name may stand for unrelated things.
    User,
    /// A symbol table, in which repeats are mostly copies of inline functions and literals.
    Linker,
}

impl Symbol {
    pub(crate) fn new(name: String, address: u32, size: u32, kind: SymbolKind) -> Self {
        Self {
            name,
            address,
            size,
            kind,
            overlay: None,
            library: 0,
            source: Source::Linker,
            is_weak: false,
        }
    }

    /// The C++ name behind a CodeWarrior, GCC 2 or Itanium mangled one.
    pub fn demangled(&self) -> Option<String> {
        cpp_name::demangle(&self.name, self.kind == SymbolKind::Function)
    }

    /// Less for the one of a function's names that people use: `sin` before `__sin` and `sinf64`,
    /// `memcmp` before `bcmp`, and any name before an old version's or a disassembler's.
    pub(crate) fn rarity(&self) -> impl Ord + use<> {
        let name = &self.name;
        let is_made_up = name
            .to_lowercase()
            .ends_with(&format!("_{:08x}", self.address));
        let underscores = name.bytes().take_while(|byte| *byte == b'_').count();
        (
            is_made_up,
            name.contains('@'),
            underscores,
            self.is_weak,
            name.len(),
        )
    }

    /// The C++ name without its parameters, or else the name as it is.
    pub(crate) fn short_name(&self) -> String {
        let path = |name: String| cpp_name::CppName::parse(&name).path();
        self.demangled().map_or_else(|| self.name.clone(), path)
    }
}

/// The address, the name, and the C++ name if there is one.
impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#010x}  {}", self.address, self.name)?;
        self.demangled()
            .map_or(Ok(()), |name| write!(f, "  {name}"))
    }
}

impl fmt::Display for SymbolKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Function => "function",
            Self::Object => "object",
            Self::Other => "other",
        })
    }
}

/// `powf` for `powf@@GLIBC_2.27`, the version that a new program would get.
pub(crate) fn without_default_version(name: &str) -> &str {
    let is_version = |text: &str| text.starts_with(|it: char| it.is_ascii_uppercase());
    match name.split_once("@@") {
        Some((name, version)) if !name.is_empty() && is_version(version) => name,
        _ => name,
    }
}
