//! C++ names: demangling them, and comparing one that a user typed with a symbol's.

/// The demanglers recurse on nesting, so a longer name is only ever matched exactly.
const MAX_MANGLED: usize = 1024;

pub(super) fn demangle(name: &str, is_function: bool) -> Option<String> {
    if name.len() > MAX_MANGLED || !name.is_ascii() {
        return None;
    }
    if name.starts_with("_Z") {
        let options = cpp_demangle::DemangleOptions::new().no_return_type();
        return cpp_demangle::Symbol::new(name)
            .ok()?
            .demangle_with_options(&options)
            .ok();
    }
    let codewarrior = cwdemangle::demangle(name, &cwdemangle::DemangleOptions::default());
    // `f__1A` is a static variable to CodeWarrior, and a method with no parameters to GCC 2.
    if codewarrior
        .as_ref()
        .is_some_and(|name| !is_function || name.contains('('))
    {
        return codewarrior;
    }
    let gcc = gnuv2_demangle::demangle(name, &gnuv2_demangle::DemangleConfig::new());
    gcc.ok().map(|name| name.to_string()).or(codewarrior)
}

/// A name as words and punctuation marks, so that spacing does not matter.
pub(super) struct CppName<'a> {
    /// The scopes and the name itself.
    path: Vec<&'a str>,
    /// Each parameter's tokens, sorted so that `const char*` equals `char const*`.
    parameters: Option<Vec<Vec<&'a str>>>,
    is_const: bool,
}

/// How well a name fits a query. Less is better, and only the best fits count.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fit {
    pub scope_left_out: bool,
    parameters_unchecked: bool,
    const_left_out: bool,
}

impl<'a> CppName<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut path = tokens(text);
        let is_const = path.ends_with(&[")", "const"]);
        path.truncate(path.len() - usize::from(is_const));
        let parameters = parameter_list_start(&path).map(|start| {
            let list = path.split_off(start);
            let mut parameters: Vec<_> = list[1..list.len() - 1]
                .split(|token| *token == ",")
                .map(<[_]>::to_vec)
                .collect();
            parameters.retain(|parameter| !matches!(parameter[..], [] | ["void"]));
            parameters
                .iter_mut()
                .for_each(|parameter| parameter.sort_unstable());
            parameters
        });
        Self {
            path,
            parameters,
            is_const,
        }
    }

    /// Text that every mangled form of this name contains, which saves demangling the others.
    pub fn needle(&self) -> &'a str {
        // The standard library's names and the types in "typeinfo for int" are abbreviated.
        if self.path.contains(&"std") || self.path.contains(&"for") {
            return "";
        }
        // Operators and template arguments are encoded, and so is "virtual table".
        let plain = self
            .path
            .iter()
            .take_while(|token| !matches!(**token, "operator" | "<" | "virtual"));
        plain
            .filter(|token| token.starts_with(is_word))
            .last()
            .copied()
            .unwrap_or("")
    }

    /// The scopes and the name, without parameters.
    pub fn path(&self) -> String {
        let mut text = String::new();
        for token in &self.path {
            if text.ends_with(is_word) && token.starts_with(is_word) {
                text.push(' ');
            }
            text.push_str(token);
        }
        text
    }

    /// Whether `query` names this, and how well.
    pub fn fit(&self, query: &CppName) -> Option<Fit> {
        let scope = self
            .path
            .strip_suffix(&query.path[..])
            .filter(|_| !query.path.is_empty())?;
        // Scopes may be left out, and so may the return type of a template.
        let is_scope = matches!(scope.last(), None | Some(&":"));
        let is_return_type = query.path.ends_with(&[">"]) && !scope.ends_with(&["~"]);
        // "vtable for A" and "thunk to A::f" are not other spellings of A and A::f.
        let is_other = !is_scope && !is_return_type
            || scope
                .iter()
                .any(|token| matches!(*token, "for" | "to" | "thunk"));
        let lists = query.parameters.as_ref().zip(self.parameters.as_ref());
        let differs = lists.is_some_and(|(a, b)| a != b || query.is_const && !self.is_const);
        (!is_other && !differs).then_some(Fit {
            scope_left_out: !scope.is_empty(),
            parameters_unchecked: lists.is_none(),
            const_left_out: lists.is_some() && self.is_const != query.is_const,
        })
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$' | '@' | '.' | '?')
}

fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = vec![];
    while let Some(first) = text.chars().next() {
        let word = text.find(|c| !is_word(c)).unwrap_or(text.len());
        let token;
        (token, text) = text.split_at(word.max(first.len_utf8()));
        if !first.is_whitespace() {
            tokens.push(token);
        }
    }
    tokens
}

/// The index of the `(` that matches a final `)`, unless the pair is the name of `operator()`.
fn parameter_list_start(tokens: &[&str]) -> Option<usize> {
    if tokens.last() != Some(&")") || tokens.ends_with(&["operator", "(", ")"]) {
        return None;
    }
    let mut depth = 0;
    tokens.iter().rposition(|token| {
        depth += i32::from(*token == ")") - i32::from(*token == "(");
        depth == 0
    })
}
