//! Lays out the structs and unions of C declarations.

use super::c::{Reader, children, named};
use super::{Field, Type, TypeId};
use shakedown_diff::{Declaration, Layout, Number, Packing};
use tree_sitter::Node;

impl<'a> Reader<'a> {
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

    pub(super) fn record(&mut self, node: Node<'a>) -> TypeId {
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
}
