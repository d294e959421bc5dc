//! Reads the types of functions and variables from DWARF, versions 2 to 5.

use std::collections::HashMap;

use gimli::{
    AttributeValue, DwAt, EndianSlice, RunTimeEndian, UnitOffset, UnitRef, constants as dw,
};
use shakedown_program::object::Object;

use super::{Field, Prototype, Type, TypeId, Types};

const MAX_DEPTH: u32 = 200;

type Slice<'a> = EndianSlice<'a, RunTimeEndian>;
type Entry<'a> = gimli::DebuggingInformationEntry<Slice<'a>>;

struct Reader<'a, 'u> {
    types: &'u mut Types,
    unit: UnitRef<'u, Slice<'a>>,
    is_c: bool,
    known: HashMap<UnitOffset, TypeId>,
    /// Pointers whose targets are still to be read. Reading them at once would nest without bound.
    waiting: Vec<(TypeId, Entry<'a>)>,
}

impl Types {
    /// Adds what `object` declares. Fails if its DWARF is damaged.
    pub fn add_dwarf(&mut self, object: &Object) -> Result<(), String> {
        let wanted = [
            ".debug_info",
            ".debug_abbrev",
            ".debug_str",
            ".debug_line",
            ".debug_line_str",
            ".debug_str_offsets",
        ];
        let load = |id: gimli::SectionId| {
            if wanted.contains(&id.name()) {
                object.debug_section(id.name())
            } else {
                Ok(vec![])
            }
        };
        let sections = gimli::DwarfSections::load(load).map_err(|error| error.to_string())?;
        let order = if object.is_big_endian {
            RunTimeEndian::Big
        } else {
            RunTimeEndian::Little
        };
        let dwarf = sections.borrow(|bytes| EndianSlice::new(bytes, order));
        let mut read = || {
            let mut headers = dwarf.units();
            while let Some(header) = headers.next()? {
                let unit = dwarf.unit(header)?;
                Reader {
                    types: self,
                    unit: unit.unit_ref(&dwarf),
                    is_c: true,
                    known: HashMap::new(),
                    waiting: vec![],
                }
                .read()?;
            }
            Ok(())
        };
        read().map_err(|error: gimli::Error| {
            format!("{}: its DWARF is damaged: {error}", object.name)
        })
    }
}

impl<'a> Reader<'a, '_> {
    fn read(&mut self) -> gimli::Result<()> {
        let mut entries = self.unit.unit.entries();
        while let Some(entry) = entries.next_dfs()? {
            let name = self
                .text(entry, dw::DW_AT_linkage_name)
                .or_else(|| self.text(entry, dw::DW_AT_MIPS_linkage_name));
            let name = name.or_else(|| self.text(entry, dw::DW_AT_name));
            match (entry.tag(), name) {
                (dw::DW_TAG_compile_unit, _) => {
                    let languages = [
                        dw::DW_LANG_C_plus_plus,
                        dw::DW_LANG_C_plus_plus_11,
                        dw::DW_LANG_C_plus_plus_14,
                    ];
                    self.is_c = !matches!(entry.attr_value(dw::DW_AT_language), Some(AttributeValue::Language(it)) if languages.contains(&it));
                }
                // An assembler writes a function's name and nothing more.
                (dw::DW_TAG_subprogram, Some(name))
                    if entry
                        .attr_value(dw::DW_AT_decl_line)
                        .is_some_and(|it| it.udata_value() != Some(0)) =>
                {
                    let is_declaration = entry.attr_value(dw::DW_AT_declaration).is_some();
                    // Older compilers declare a callee with neither its result nor its parameters.
                    if is_declaration
                        && self.is_c
                        && !entry.has_children()
                        && entry.attr_value(dw::DW_AT_type).is_none()
                        && entry.attr_value(dw::DW_AT_linkage_name).is_some()
                    {
                        continue;
                    }
                    let prototype = self.prototype(entry, !is_declaration, 0)?;
                    if !is_declaration || !self.types.functions.contains_key(&name) {
                        self.types.functions.insert(name, prototype);
                    }
                }
                (dw::DW_TAG_variable, Some(name)) if entry.depth() == 1 => {
                    let kind = self.type_of(entry, 0)?;
                    self.types.variables.insert(name, kind);
                }
                _ => (),
            }
        }
        while let Some((id, entry)) = self.waiting.pop() {
            self.types.all[id] = Type::Pointer(self.type_of(&entry, 0)?);
        }
        Ok(())
    }

    fn text(&self, entry: &Entry<'a>, name: DwAt) -> Option<String> {
        Some(
            self.unit
                .attr_string(entry.attr_value(name)?)
                .ok()?
                .to_string_lossy()
                .into(),
        )
    }

    fn children(&self, parent: &Entry<'a>) -> gimli::Result<Vec<Entry<'a>>> {
        let mut tree = self.unit.unit.entries_tree(Some(parent.offset()))?;
        let (mut nodes, mut children) = (tree.root()?.children(), vec![]);
        while let Some(node) = nodes.next()? {
            children.push(node.entry().clone());
        }
        Ok(children)
    }

    fn prototype(
        &mut self,
        entry: &Entry<'a>,
        is_defined: bool,
        depth: u32,
    ) -> gimli::Result<Prototype> {
        let has_parameters =
            is_defined || !self.is_c || entry.attr_value(dw::DW_AT_prototyped).is_some();
        let (mut parameters, mut is_variadic) = (vec![], false);
        for child in self.children(entry)? {
            is_variadic |= child.tag() == dw::DW_TAG_unspecified_parameters;
            if child.tag() == dw::DW_TAG_formal_parameter {
                let this = child
                    .attr_value(dw::DW_AT_artificial)
                    .map(|_| "this".into());
                parameters.push((
                    self.text(&child, dw::DW_AT_name)
                        .or(this)
                        .unwrap_or_default(),
                    self.type_of(&child, depth)?,
                ));
            }
        }
        Ok(Prototype {
            result: self.type_of(entry, depth)?,
            parameters: has_parameters.then_some(parameters),
            is_variadic,
        })
    }

    /// The type that `entry` has, or is another name for.
    fn type_of(&mut self, entry: &Entry<'a>, depth: u32) -> gimli::Result<TypeId> {
        let offset = match entry.attr_value(dw::DW_AT_type) {
            None => return Ok(self.types.add(Type::Void)),
            Some(AttributeValue::UnitRef(offset)) if depth < MAX_DEPTH => offset,
            Some(_) => return Ok(self.types.add(Type::Unknown)),
        };
        if let Some(id) = self.known.get(&offset) {
            return Ok(*id);
        }
        // A damaged type may hold itself.
        let unknown = self.types.add(Type::Unknown);
        self.known.insert(offset, unknown);
        let id = self.convert(self.unit.unit.entry(offset)?, depth + 1)?;
        self.known.insert(offset, id);
        Ok(id)
    }

    fn convert(&mut self, entry: Entry<'a>, depth: u32) -> gimli::Result<TypeId> {
        let number =
            |entry: &Entry, name| entry.attr_value(name)?.udata_value().map(|it| it as u32);
        let size = number(&entry, dw::DW_AT_byte_size).unwrap_or(0);
        let kind = match entry.tag() {
            dw::DW_TAG_typedef
            | dw::DW_TAG_const_type
            | dw::DW_TAG_volatile_type
            | dw::DW_TAG_restrict_type => return self.type_of(&entry, depth),
            dw::DW_TAG_pointer_type
            | dw::DW_TAG_reference_type
            | dw::DW_TAG_rvalue_reference_type => {
                self.waiting.push((self.types.all.len(), entry));
                Type::Unknown
            }
            dw::DW_TAG_base_type | dw::DW_TAG_enumeration_type => {
                match (entry.attr_value(dw::DW_AT_encoding), size) {
                    (Some(AttributeValue::Encoding(dw::DW_ATE_boolean)), 1) => Type::Bool,
                    (Some(AttributeValue::Encoding(dw::DW_ATE_float)), 4) => Type::Float,
                    (Some(AttributeValue::Encoding(dw::DW_ATE_float)), 8) => Type::Double,
                    (
                        Some(AttributeValue::Encoding(dw::DW_ATE_signed | dw::DW_ATE_signed_char)),
                        _,
                    ) => Type::Integer {
                        size,
                        is_signed: Some(true),
                    },
                    (
                        Some(AttributeValue::Encoding(
                            dw::DW_ATE_unsigned | dw::DW_ATE_unsigned_char,
                        )),
                        _,
                    ) => Type::Integer {
                        size,
                        is_signed: Some(false),
                    },
                    (None, _) => Type::Integer {
                        size,
                        is_signed: None,
                    },
                    _ => Type::Unknown,
                }
            }
            dw::DW_TAG_subroutine_type => Type::Function(self.prototype(&entry, false, depth)?),
            dw::DW_TAG_array_type => {
                let mut item = self.type_of(&entry, depth)?;
                for child in self.children(&entry)?.iter().rev() {
                    let count =
                        number(child, dw::DW_AT_upper_bound).map_or(0, |it| it.wrapping_add(1));
                    item = self.types.add(Type::Array(item, count));
                }
                return Ok(item);
            }
            tag @ (dw::DW_TAG_structure_type | dw::DW_TAG_class_type | dw::DW_TAG_union_type) => {
                let mut fields = vec![];
                for child in self.children(&entry)? {
                    let offset = match child.attr_value(dw::DW_AT_data_member_location) {
                        // DWARF 2 has an expression that adds the offset.
                        Some(AttributeValue::Exprloc(expression)) => {
                            match expression.operations(self.unit.encoding()).next()? {
                                Some(gimli::Operation::PlusConstant { value }) => Some(value),
                                _ => None,
                            }
                        }
                        other => other.and_then(|it| it.udata_value()),
                    };
                    if let Some(offset) =
                        offset.filter(|_| child.attr_value(dw::DW_AT_bit_size).is_none())
                    {
                        let name = self.text(&child, dw::DW_AT_name).unwrap_or_default();
                        fields.push(Field {
                            name,
                            offset: offset as u32,
                            kind: self.type_of(&child, depth)?,
                        });
                    }
                }
                Type::Record {
                    size,
                    fields,
                    is_union: tag == dw::DW_TAG_union_type,
                }
            }
            _ => Type::Unknown,
        };
        Ok(self.types.add(kind))
    }
}
