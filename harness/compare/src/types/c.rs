//! Reads C declarations, such as the `ctx.c` that projects keep for their decompiler.
//!
//! The parser goes on past what it cannot read. Whatever depends on that stays without a type.

use std::collections::HashMap;

use shakedown_diff::{Declaration, Layout, Number, Packing};
use tree_sitter::{Node, Parser};

use super::{Field, Prototype, Type, TypeId, Types};

const MAX_DEPTH: u32 = 100;

struct Reader<'a> {
    types: &'a mut Types,
    text: &'a str,
    /// The size of a `long`.
    long: u32,
    typedefs: HashMap<&'a str, TypeId>,
    tags: HashMap<&'a str, TypeId>,
    constants: HashMap<&'a str, i64>,
    alignments: HashMap<TypeId, u32>,
    depth: u32,
}

/// What a declarator makes of a type.
struct Declared<'a> {
    name: &'a str,
    kind: TypeId,
    /// If it declares a function, whose result is then `kind`.
    parameters: Option<Node<'a>>,
}

fn children<'a>(node: Node<'a>, field: &str) -> Vec<Node<'a>> {
    node.children_by_field_name(field, &mut node.walk())
        .collect()
}

fn named(node: Node<'_>) -> Vec<Node<'_>> {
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
    fn text(&self, node: Node) -> &'a str {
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
                ("type_definition", Some(_)) => {
                    _ = self.typedefs.insert(name, self.types.add(Type::Unknown))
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
            match self.types.all[declared.kind] {
                _ if declared.parameters.is_some() => parameters.push((
                    declared.name.into(),
                    self.types.add(Type::Pointer(declared.kind)),
                )),
                Type::Array(item, _) => {
                    parameters.push((declared.name.into(), self.types.add(Type::Pointer(item))))
                }
                Type::Void => (),
                _ => parameters.push((declared.name.into(), declared.kind)),
            }
        }
        let is_variadic = all.iter().any(|it| it.kind() == "variadic_parameter");
        let is_listed = all.iter().any(|it| it.kind() == "parameter_declaration");
        Prototype {
            result,
            parameters: is_listed.then_some(parameters),
            is_variadic,
        }
    }

    fn declarator(&mut self, mut node: Option<Node<'a>>, kind: TypeId) -> Declared<'a> {
        let mut declared = Declared {
            name: "",
            kind,
            parameters: None,
        };
        while let Some(outer) = node {
            node = outer.child_by_field_name("declarator");
            match outer.kind().trim_start_matches("abstract_") {
                "pointer_declarator" => {
                    let target = if declared.parameters.take().is_some() {
                        self.types.add(Type::Unknown)
                    } else {
                        declared.kind
                    };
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

    fn specifier(&mut self, node: Node<'a>) -> TypeId {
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

    fn alignment(&self, mut id: TypeId) -> u32 {
        while let Type::Array(item, _) = self.types.all[id] {
            id = item;
        }
        self.alignments
            .get(&id)
            .copied()
            .unwrap_or_else(|| self.types.size(id))
            .max(1)
    }

    fn record(&mut self, node: Node<'a>) -> TypeId {
        let tag = node.child_by_field_name("name").map(|it| self.text(it));
        let id = tag
            .and_then(|it| self.tags.get(it).copied())
            .unwrap_or_else(|| self.types.add(Type::Unknown));
        self.tags.extend(tag.map(|it| (it, id)));
        if let Some(body) = node.child_by_field_name("body") {
            self.depth += 1;
            self.types.all[id] = self.lay_out(node, body, id).unwrap_or(Type::Unknown);
            self.depth -= 1;
        }
        id
    }

    fn lay_out(&mut self, node: Node<'a>, body: Node<'a>, id: TypeId) -> Option<Type> {
        let mut members = vec![];
        for field in named(body)
            .into_iter()
            .filter(|it| it.kind() == "field_declaration")
        {
            let base = self.specifier(field.child_by_field_name("type")?);
            let widths = named(field)
                .into_iter()
                .filter(|it| it.kind() == "bitfield_clause");
            let widths = widths
                .map(|it| u32::try_from(self.value(it.named_child(0)?, 0)?).ok())
                .collect::<Option<Vec<_>>>()?;
            let declarators = children(field, "declarator");
            for index in 0..declarators.len().max(1) {
                let declared = self.declarator(declarators.get(index).copied(), base);
                members.push((declared.name, declared.kind, widths.get(index).copied()));
            }
        }
        // With an attribute the compiler's rules are not the usual ones.
        if self.text(node).contains("__attribute__")
            || members
                .iter()
                .any(|it| self.types.all[it.1] == Type::Unknown)
        {
            return None;
        }
        let declarations = members.iter().map(|&(name, kind, width)| {
            let (size, alignment) = (self.types.size(kind), self.alignment(kind));
            let unit = |size| Layout::number(Number::Unsigned, size).ok();
            let aligned = Packing {
                align: Some(alignment),
                ..Packing::default()
            };
            let bytes = Declaration {
                name: name.into(),
                layout: Layout::array(unit(1)?, size).ok()?,
                width: None,
            };
            let layout = if width.is_some() {
                unit(size)?
            } else {
                Layout::record(vec![bytes], aligned).ok()?
            };
            Some(Declaration {
                name: name.into(),
                layout,
                width,
            })
        });
        let is_union = node.kind() == "union_specifier";
        let layout = Layout::record(
            declarations.collect::<Option<_>>()?,
            Packing {
                is_union,
                ..Packing::default()
            },
        )
        .ok()?;
        self.alignments.insert(
            id,
            members
                .iter()
                .map(|it| self.alignment(it.1))
                .max()
                .unwrap_or(1),
        );
        let whole = members
            .into_iter()
            .zip(layout.places())
            .filter(|it| it.0.2.is_none());
        let fields = whole
            .map(|((name, kind, _), bit)| Field {
                name: name.into(),
                offset: (bit / 8) as u32,
                kind,
            })
            .collect();
        Some(Type::Record {
            size: layout.size(),
            fields,
            is_union,
        })
    }

    fn value(&self, node: Node, depth: u32) -> Option<i64> {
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

fn number(text: &str) -> Option<i64> {
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let size = shakedown_program::parse_number(digits.trim_start_matches('-'))? as i64;
    Some(if digits.starts_with('-') {
        size.wrapping_neg()
    } else {
        size
    })
}
