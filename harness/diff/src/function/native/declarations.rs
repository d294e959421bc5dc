//! Reads the types and the names in C declarations.

use std::collections::HashMap;

use crate::{Declaration, Layout, Number, Packing};

/// These change nothing about how a value is laid out or passed.
const IGNORED: [&str; 6] = [
    "const",
    "volatile",
    "restrict",
    "__restrict",
    "noexcept",
    "\"C\"",
];
const INTEGER_WORDS: [&str; 6] = ["signed", "unsigned", "char", "short", "int", "long"];
const DEEPEST: usize = 32;

pub(super) type Parsed<T> = Result<T, String>;

/// One name with its type.
pub(super) struct Declared {
    /// Empty if there is none.
    pub name: String,
    /// For a pointer, what it points to.
    pub layout: Layout,
    pub is_pointer: bool,
}

pub(super) struct Reader<'a> {
    /// The last comes first.
    tokens: Vec<&'a str>,
    /// Typedefs and tags.
    pub types: HashMap<String, Layout>,
    depth: usize,
}

fn is_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '_' | '"')
}

impl<'a> Reader<'a> {
    pub fn new(mut text: &'a str) -> Self {
        let mut tokens = Vec::new();
        while let Some(first) = text.chars().next() {
            let through = |end: &str| text.find(end).map_or(text.len(), |at| at + end.len());
            let word = text.find(|it| !is_word(it)).unwrap_or(text.len());
            let (length, is_kept) = match first {
                _ if text.starts_with("//") => (through("\n"), false),
                _ if text.starts_with("/*") => (through("*/"), false),
                // A namespace.
                _ if text[word..].starts_with("::") => (word + 2, false),
                _ => (word.max(first.len_utf8()), !first.is_whitespace()),
            };
            let token;
            (token, text) = text.split_at(length);
            tokens.extend((is_kept && !IGNORED.contains(&token)).then_some(token));
        }
        tokens.reverse();
        let (types, depth) = (HashMap::new(), 0);
        Self {
            tokens,
            types,
            depth,
        }
    }

    /// Whether these tokens come next.
    pub fn sees(&self, tokens: &[&str]) -> bool {
        self.tokens.iter().rev().take(tokens.len()).eq(tokens)
    }

    pub fn takes(&mut self, token: &str) -> bool {
        self.tokens.pop_if(|next| *next == token).is_some()
    }

    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        match self.takes(token) {
            true => Ok(()),
            false => Err(self.expected(&format!("`{token}`"))),
        }
    }

    pub fn is_done(&self) -> bool {
        self.tokens.is_empty()
    }

    pub fn expected(&self, what: &str) -> String {
        match self.tokens.last() {
            Some(found) => format!("expected {what}, and found `{found}`"),
            None => format!("expected {what} at the end"),
        }
    }

    pub fn name(&mut self) -> Option<&'a str> {
        let is_name = |it: &mut &str| it.starts_with(|it: char| it.is_alphabetic() || it == '_');
        self.tokens.pop_if(is_name)
    }

    fn count(&mut self) -> Parsed<u32> {
        let count = self.tokens.last().and_then(|it| it.parse().ok());
        let count = count.ok_or_else(|| self.expected("a count in digits"))?;
        self.tokens.pop();
        Ok(count)
    }

    /// The type with which a declaration starts.
    pub fn base(&mut self) -> Parsed<Layout> {
        let mut words = Vec::new();
        while let Some(word) = self.tokens.pop_if(|it| INTEGER_WORDS.contains(it)) {
            words.push(word);
        }
        if !words.is_empty() {
            return integer(&words);
        }
        match self.name().ok_or_else(|| self.expected("a type"))? {
            kind @ ("struct" | "union") => self.record(kind == "union"),
            "enum" => self
                .name()
                .map_or(Err(self.expected("a tag")), |_| integer(&[])),
            name => self.named(name),
        }
    }

    fn named(&self, name: &str) -> Parsed<Layout> {
        let known = self.types.get(name).cloned().or_else(|| built_in(name));
        known.ok_or_else(|| format!("`{name}` is not a known type; declare it before the function"))
    }

    fn record(&mut self, is_union: bool) -> Parsed<Layout> {
        let tag = self.name();
        if !self.takes("{") {
            return self.named(tag.ok_or_else(|| self.expected("`{`"))?);
        }
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err(format!("structs are nested more than {DEEPEST} deep"));
        }
        let mut members = Vec::new();
        while !self.takes("}") {
            let base = self.base()?;
            loop {
                let Declared { name, layout, .. } = self.value(&base)?;
                let width = self.takes(":").then(|| self.count()).transpose()?;
                members.push(Declaration {
                    name,
                    layout,
                    width,
                });
                if !self.takes(",") {
                    break self.expect(";")?;
                }
            }
        }
        self.depth -= 1;
        let packing = Packing {
            is_union,
            ..Packing::default()
        };
        let layout = Layout::record(members, packing).map_err(|error| error.to_string())?;
        self.types
            .extend(tag.map(|tag| (tag.into(), layout.clone())));
        Ok(layout)
    }

    /// What follows the type `base`: a star, a name and counts, each of which may be missing.
    pub fn declared(&mut self, base: &Layout) -> Parsed<Declared> {
        let is_pointer = self.takes("*") || self.takes("&");
        let name = self.name().unwrap_or_default().to_owned();
        let mut counts = Vec::new();
        while counts.len() < DEEPEST && self.takes("[") {
            counts.push(self.count()?);
            if counts.contains(&0) {
                return Err(format!("`{name}` has no items"));
            }
            self.expect("]")?;
        }
        if is_pointer && (self.sees(&["*"]) || !counts.is_empty()) {
            return Err("pointers to pointers cannot be drawn".into());
        }
        let layout = counts
            .into_iter()
            .rev()
            .try_fold(base.clone(), Layout::array);
        Ok(Declared {
            layout: layout.map_err(|error| error.to_string())?,
            name,
            is_pointer,
        })
    }

    /// The same where there can be no pointer.
    pub fn value(&mut self, base: &Layout) -> Parsed<Declared> {
        match self.declared(base)? {
            Declared {
                name,
                is_pointer: true,
                ..
            } => Err(format!(
                "`{name}` has a pointer's type, and only a parameter can: the host's addresses \
                 are not the guest's"
            )),
            declared => Ok(declared),
        }
    }
}

fn integer(words: &[&str]) -> Parsed<Layout> {
    let count = |word| words.iter().filter(|it| **it == word).count();
    let size = match (count("char"), count("short"), count("long")) {
        (1.., ..) => 1,
        (_, 1.., _) => 2,
        (.., 0) => 4,
        (.., 1) => return Err("`long` has no one size; write `int32_t` or `int64_t`".into()),
        _ => 8,
    };
    let number = match count("unsigned") {
        0 => Number::Signed,
        _ => Number::Unsigned,
    };
    Layout::number(number, size).map_err(|error| error.to_string())
}

/// C's own names, those of `stdint.h` and `ps2float.hpp`, and decompilers' short ones.
fn built_in(name: &str) -> Option<Layout> {
    let (number, size) = match name {
        "float" | "f32" | "Float" => (Number::Float, 4),
        "double" | "f64" => (Number::Float, 8),
        "bool" | "_Bool" => (Number::Bool, 1),
        "int8_t" | "s8" => (Number::Signed, 1),
        "int16_t" | "s16" => (Number::Signed, 2),
        "int32_t" | "s32" => (Number::Signed, 4),
        "int64_t" | "s64" => (Number::Signed, 8),
        "uint8_t" | "u8" => (Number::Unsigned, 1),
        "uint16_t" | "u16" => (Number::Unsigned, 2),
        "uint32_t" | "u32" => (Number::Unsigned, 4),
        "uint64_t" | "u64" => (Number::Unsigned, 8),
        _ => return None,
    };
    Layout::number(number, size).ok()
}
