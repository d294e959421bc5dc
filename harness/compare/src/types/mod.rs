//! Types from DWARF or from C declarations. They name inputs, keep them valid, and settle what is
//! an argument or a result. Nothing needs them.

mod c;
mod dwarf;
mod records;

use std::collections::BTreeMap;

use crate::code::{Convention, Place, Regs, Seen};
use crate::rules::Range;

pub(crate) type TypeId = usize;
/// Types that hold each other by value cannot nest deeper, unless their file is damaged.
const MAX_DEPTH: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Unknown,
    Void,
    Bool,
    /// The signedness of a plain `char` is the compiler's choice.
    Integer {
        size: u32,
        is_signed: Option<bool>,
    },
    Float,
    Double,
    Pointer(TypeId),
    Array(TypeId, u32),
    Function(Prototype),
    Record {
        size: u32,
        fields: Vec<Field>,
        is_union: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Field {
    /// Empty for a base class, and for a member that lends its own to its parent.
    pub name: String,
    pub offset: u32,
    pub kind: TypeId,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Prototype {
    pub result: TypeId,
    /// `None` for `int f()`, which says nothing of them.
    pub parameters: Option<Vec<(String, TypeId)>>,
    pub is_variadic: bool,
}

#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Types {
    all: Vec<Type>,
    functions: BTreeMap<String, Prototype>,
    variables: BTreeMap<String, TypeId>,
}

impl Type {
    /// The values that it can have, if a register could hold others.
    pub fn range(&self) -> Option<Range> {
        match *self {
            Self::Bool => Some(Range {
                low: 0.0,
                high: 1.0,
                is_float: false,
            }),
            Self::Integer {
                size: size @ (1 | 2),
                is_signed,
            } => Some(Range::of_integer(size, is_signed)),
            _ => None,
        }
    }

    pub fn seen(&self) -> Seen {
        match self {
            Self::Pointer(_) => Seen::POINTER,
            Self::Float => Seen::FLOAT,
            Self::Double => Seen::DOUBLE,
            Self::Integer {
                size: 8,
                is_signed: Some(_),
            } => Seen::WIDE,
            _ => Seen::empty(),
        }
    }

    fn letter(&self) -> Option<char> {
        Some(match self {
            Self::Bool | Self::Integer { size: ..=4, .. } | Self::Pointer(_) => 'i',
            Self::Integer { size: 8, .. } => 'l',
            Self::Float => 'f',
            Self::Double => 'd',
            _ => return None,
        })
    }
}

impl Types {
    fn add(&mut self, kind: Type) -> TypeId {
        self.all.push(kind);
        self.all.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.functions.is_empty() && self.variables.is_empty()
    }

    pub fn get(&self, id: TypeId) -> &Type {
        &self.all[id]
    }

    pub fn function(&self, name: &str) -> Option<&Prototype> {
        self.functions.get(name)
    }

    /// The prototype of the function that a pointer of this type points to.
    pub fn called(&self, pointer: TypeId) -> Option<&Prototype> {
        let Type::Pointer(target) = self.all[pointer] else {
            return None;
        };
        match &self.all[target] {
            Type::Function(prototype) => Some(prototype),
            _ => None,
        }
    }

    pub fn variable(&self, name: &str) -> Option<TypeId> {
        self.variables.get(name).copied()
    }

    fn size(&self, mut id: TypeId) -> u32 {
        let mut count = 1_u32;
        for _ in 0..MAX_DEPTH {
            let size = match self.all[id] {
                Type::Array(item, length) => {
                    (id, count) = (item, count.saturating_mul(length));
                    continue;
                }
                Type::Unknown | Type::Void | Type::Function(_) => 0,
                Type::Bool => 1,
                Type::Float | Type::Pointer(_) => 4,
                Type::Double => 8,
                Type::Integer { size, .. } | Type::Record { size, .. } => size,
            };
            return size.saturating_mul(count);
        }
        0
    }

    /// Whether C lets pointers of these types reach one object, if both types are known.
    pub fn may_share(&self, pointers: [TypeId; 2]) -> Option<bool> {
        let [&Type::Pointer(a), &Type::Pointer(b)] = pointers.map(|it| self.get(it)) else {
            return None;
        };
        match [a, b].map(|it| self.get(it)) {
            [Type::Unknown | Type::Void, _] | [_, Type::Unknown | Type::Void] => None,
            [a, b] if a == b => Some(true),
            [Type::Record { .. }, Type::Record { .. }] => Some(false),
            _ => None,
        }
    }

    /// A letter for each parameter, as [`Convention::places`] takes them. `None` if a struct is passed or returned.
    pub fn letters(&self, prototype: &Prototype) -> Option<String> {
        let is_plain = self.all[prototype.result] == Type::Void
            || self.all[prototype.result].letter().is_some();
        prototype
            .parameters
            .as_ref()
            .filter(|_| is_plain)?
            .iter()
            .map(|it| self.all[it.1].letter())
            .collect()
    }

    pub fn places<'t>(
        &self,
        prototype: &'t Prototype,
        convention: &Convention,
    ) -> Option<Vec<(Place, &'t str, TypeId)>> {
        let places = convention.places(&self.letters(prototype)?).into_iter();
        Some(
            places
                .zip(prototype.parameters.as_ref()?)
                .map(|(place, (name, kind))| (place, name.as_str(), *kind))
                .collect(),
        )
    }

    /// The registers in which a result of this type comes back, unless it is a struct.
    pub fn result(&self, id: TypeId, convention: &Convention) -> Option<Regs> {
        match &self.all[id] {
            Type::Void => Some(Regs::NONE),
            other => Some(convention.result(other.letter()?).registers()),
        }
    }

    /// The name and type of `size` bytes at `offset` from where the pointer called `name` points.
    pub fn behind(
        &self,
        pointer: TypeId,
        name: &str,
        offset: i32,
        size: u32,
    ) -> Option<(String, TypeId)> {
        let Type::Pointer(item) = self.all[pointer] else {
            return None;
        };
        let stride = i32::try_from(self.size(item)).ok().filter(|it| *it > 0)?;
        let (rest, kind) =
            self.within(item, String::new(), offset.rem_euclid(stride) as u32, size)?;
        let name = match (offset.div_euclid(stride), rest.strip_prefix('.')) {
            (0, Some(field)) => format!("{name}->{field}"),
            (index, _) => format!("{name}[{index}]{rest}"),
        };
        Some((name, kind))
    }

    /// The name and type of `size` bytes at `offset` in the object called `name`.
    pub fn within(
        &self,
        mut id: TypeId,
        mut name: String,
        mut offset: u32,
        size: u32,
    ) -> Option<(String, TypeId)> {
        for _ in 0..MAX_DEPTH {
            match &self.all[id] {
                Type::Array(item, _) => {
                    name += &format!("[{}]", offset.checked_div(self.size(*item))?);
                    (id, offset) = (*item, offset % self.size(*item));
                }
                // Any member of a union may be meant.
                Type::Record { is_union: true, .. } => return None,
                Type::Record { fields, .. } => {
                    let field = fields.iter().rfind(|it| {
                        it.offset <= offset && offset - it.offset < self.size(it.kind)
                    })?;
                    name.extend((!field.name.is_empty()).then(|| format!(".{}", field.name)));
                    (id, offset) = (field.kind, offset - field.offset);
                }
                _ => return (offset == 0 && self.size(id) == size).then_some((name, id)),
            }
        }
        None
    }
}
