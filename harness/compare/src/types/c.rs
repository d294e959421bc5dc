//! Reads C declarations, such as the `ctx.c` that projects keep for their decompiler.
//!
//! The parser goes on past what it cannot read. Whatever depends on that stays without a type.

use std::collections::HashMap;

use tree_sitter::{Node, Parser};

use super::{Prototype, Type, TypeId, Types};

const MAX_DEPTH: u32 = 100;

pub(super) struct Reader<'a> {
    pub(super) types: &'a mut Types,
    pub(super) text: &'a str,
    /// The size of a `long`.
    pub(super) long: u32,
    pub(super) typedefs: HashMap<&'a str, TypeId>,
    pub(super) tags: HashMap<&'a str, TypeId>,
    pub(super) constants: HashMap<&'a str, i64>,
    pub(super) alignments: HashMap<TypeId, u32>,
    pub(super) depth: u32,
}

/// What a declarator makes of a type.
pub(super) struct Declared<'a> {
    pub(super) name: &'a str,
    pub(super) kind: TypeId,
    /// If it declares a function, whose result is then `kind`.
    pub(super) parameters: Option<Node<'a>>,
}

pub(super) fn children<'a>(node: Node<'a>, field: &str) -> Vec<Node<'a>> {
    node.children_by_field_name(field, &mut node.walk())
        .collect()
}

pub(super) fn named(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}

impl Types {
    /// Adds what `text` declares. Gives the number of the first line that could not be read.
    pub fn add_c(&mut self, text: &str, long: u32) -> Option<usize> {
        let mut parser = Parser::new();
        parser
            .set_language(&tree_sitter_c::LANGUAGE.into())
            .expect("the grammar fits the library");
        let tree = parser.parse(text, None)?;
        let (typedefs, tags, constants, alignments) = Default::default();
        let mut reader = Reader {
            types: self,
            text,
            long,
            typedefs,
            tags,
            constants,
            alignments,
            depth: 0,
        };
        let (mut waiting, mut unread) = (vec![tree.root_node()], None);
        while let Some(node) = waiting.pop() {
            match node.kind() {
                "translation_unit"
                | "preproc_ifdef"
                | "preproc_if"
                | "linkage_specification"
                | "declaration_list" => waiting.extend(named(node).into_iter().rev()),
                kind if node.has_error() && kind != "function_definition" => {
                    _ = unread.get_or_insert(node.start_position().row + 1)
                }
                _ => _ = reader.item(node),
            }
        }
        unread
    }
}

impl<'a> Reader<'a> {
    pub(super) fn text(&self, node: Node) -> &'a str {
        &self.text[node.byte_range()]
    }

    fn item(&mut self, node: Node<'a>) -> Option<()> {
        if node.kind() == "preproc_def" {
            let value = self
                .text(node.child_by_field_name("value")?)
                .trim()
                .trim_matches(['(', ')']);
            self.constants
                .insert(self.text(node.child_by_field_name("name")?), number(value)?);
        }
        let base = self.specifier(
            node.child_by_field_name("type")
                .filter(|_| !node.kind().ends_with("specifier"))
                .unwrap_or(node),
        );
        for declarator in children(node, "declarator") {
            let Declared {
                name,
                kind,
                parameters,
            } = self.declarator(Some(declarator), base);
            match (node.kind(), parameters) {
                ("type_definition", Some(list)) => {
                    let function = self.function(kind, list);
                    self.typedefs.insert(name, function);
                }
                ("type_definition", None) => _ = self.typedefs.insert(name, kind),
                (_, Some(list)) => {
                    let prototype = self.prototype(kind, list);
                    self.types.functions.insert(name.into(), prototype);
                }
                (_, None) => _ = self.types.variables.insert(name.into(), kind),
            }
        }
        Some(())
    }

    fn function(&mut self, result: TypeId, list: Node<'a>) -> TypeId {
        if self.depth >= MAX_DEPTH {
            return self.types.add(Type::Unknown);
        }
        self.depth += 1;
        let prototype = self.prototype(result, list);
        self.depth -= 1;
        self.types.add(Type::Function(prototype))
    }

    fn prototype(&mut self, result: TypeId, list: Node<'a>) -> Prototype {
        let (all, mut parameters) = (named(list), vec![]);
        for node in &all {
            let Some(base) = node
                .child_by_field_name("type")
                .map(|it| self.specifier(it))
            else {
                continue;
            };
            let declared = self.declarator(node.child_by_field_name("declarator"), base);
            let kind =
                (declared.parameters).map_or(declared.kind, |it| self.function(declared.kind, it));
            let passed = match self.types.all[kind] {
                Type::Function(_) => self.types.add(Type::Pointer(kind)),
                Type::Array(item, _) => self.types.add(Type::Pointer(item)),
                Type::Void => continue,
                _ => kind,
            };
            parameters.push((declared.name.into(), passed));
        }
        let is_variadic = all.iter().any(|it| it.kind() == "variadic_parameter");
        let is_listed = all.iter().any(|it| it.kind() == "parameter_declaration");
        Prototype {
            result,
            parameters: is_listed.then_some(parameters),
            is_variadic,
        }
    }

    pub(super) fn declarator(&mut self, mut node: Option<Node<'a>>, kind: TypeId) -> Declared<'a> {
        let mut declared = Declared {
            name: "",
            kind,
            parameters: None,
        };
        while let Some(outer) = node {
            node = outer.child_by_field_name("declarator");
            match outer.kind().trim_start_matches("abstract_") {
                "pointer_declarator" => {
                    let list = declared.parameters.take();
                    let target = list.map_or(declared.kind, |it| self.function(declared.kind, it));
                    declared.kind = self.types.add(Type::Pointer(target));
                }
                "array_declarator" => {
                    let count = outer
                        .child_by_field_name("size")
                        .map_or(Some(0), |it| u32::try_from(self.value(it, 0)?).ok());
                    declared.kind = self.types.add(
                        count.map_or(Type::Unknown, |count| Type::Array(declared.kind, count)),
                    );
                }
                "function_declarator" => {
                    declared.parameters = outer.child_by_field_name("parameters")
                }
                "parenthesized_declarator" | "attributed_declarator" => node = outer.named_child(0),
                "init_declarator" => (),
                _ => declared.name = self.text(outer),
            }
        }
        declared
    }

    pub(super) fn specifier(&mut self, node: Node<'a>) -> TypeId {
        let text = self.text(node);
        let kind = match node.kind() {
            _ if let Some(id) = self.typedefs.get(text) => return *id,
            "struct_specifier" | "union_specifier" if self.depth < MAX_DEPTH => {
                return self.record(node);
            }
            "enum_specifier" => {
                let mut next = Some(0);
                for item in node
                    .child_by_field_name("body")
                    .map(named)
                    .unwrap_or_default()
                {
                    let Some(name) = item.child_by_field_name("name") else {
                        continue;
                    };
                    let value = item
                        .child_by_field_name("value")
                        .map_or(next, |it| self.value(it, 0));
                    self.constants
                        .extend(value.map(|value| (&self.text[name.byte_range()], value)));
                    next = value.and_then(|it| it.checked_add(1));
                }
                Type::Integer {
                    size: 4,
                    is_signed: None,
                }
            }
            _ => self.built_in(text),
        };
        self.types.add(kind)
    }

    /// Also the names that nearly every project gives them, so that a declaration can stand alone.
    fn built_in(&self, text: &str) -> Type {
        let count = |word| text.split_whitespace().filter(|it| *it == word).count();
        let sign = if count("unsigned") > 0 {
            Some(false)
        } else {
            Some(true)
        };
        let bits = text
            .trim_end_matches("_t")
            .trim_start_matches(['s', 'u', 'i', 'n', 't'])
            .parse::<u32>();
        match text {
            "void" => Type::Void,
            "bool" | "_Bool" => Type::Bool,
            "float" | "f32" => Type::Float,
            "double" | "f64" => Type::Double,
            "char" => Type::Integer {
                size: 1,
                is_signed: None,
            },
            _ if let Ok(bits @ (8 | 16 | 32 | 64 | 128)) = bits => Type::Integer {
                size: bits / 8,
                is_signed: Some(!text.starts_with('u')),
            },
            _ if count("char") > 0 => Type::Integer {
                size: 1,
                is_signed: sign,
            },
            _ if count("short") > 0 => Type::Integer {
                size: 2,
                is_signed: sign,
            },
            _ if count("long") > 1 => Type::Integer {
                size: 8,
                is_signed: sign,
            },
            // A compiler's options may make it narrower, so the code alone says whether it is wide.
            _ if count("long") == 1 && count("double") == 0 => Type::Integer {
                size: self.long,
                is_signed: None,
            },
            _ if count("int") + count("signed") + count("unsigned") + count("size_t") > 0 => {
                Type::Integer {
                    size: 4,
                    is_signed: sign,
                }
            }
            _ => Type::Unknown,
        }
    }

    pub(super) fn value(&self, node: Node, depth: u32) -> Option<i64> {
        let part = |field| {
            self.value(
                node.child_by_field_name(field)
                    .filter(|_| depth < MAX_DEPTH)?,
                depth + 1,
            )
        };
        match (
            node.kind(),
            node.child_by_field_name("operator").map(|it| it.kind()),
        ) {
            ("number_literal", _) => number(self.text(node)),
            ("identifier", _) => self.constants.get(self.text(node)).copied(),
            ("parenthesized_expression", _) if depth < MAX_DEPTH => {
                self.value(node.named_child(0)?, depth + 1)
            }
            ("binary_expression", Some("+")) => part("left")?.checked_add(part("right")?),
            ("binary_expression", Some("-")) => part("left")?.checked_sub(part("right")?),
            ("binary_expression", Some("*")) => part("left")?.checked_mul(part("right")?),
            ("binary_expression", Some("/")) => part("left")?.checked_div(part("right")?),
            ("binary_expression", Some("<<")) => {
                part("left")?.checked_shl(part("right")?.try_into().ok()?)
            }
            _ => None,
        }
    }
}

pub(super) fn number(text: &str) -> Option<i64> {
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let size = shakedown_program::parse_number(digits.trim_start_matches('-'))? as i64;
    Some(if digits.starts_with('-') {
        size.wrapping_neg()
    } else {
        size
    })
}
