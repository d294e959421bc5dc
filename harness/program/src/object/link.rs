//! Gives objects their addresses, and fills in their relocations.

use std::collections::{BTreeMap, HashMap, HashSet};

use goblin::elf::reloc::R_MIPS_LO16;

use super::relocation::{Field, Got};
use super::{Content, Entry, Home, Object};
use crate::{Error, Result};

/// The most memory that one link may lay out.
const MAX_SIZE: u32 = 64 << 20;
const MAX_ALIGNMENT: u32 = 4096;
/// Keeps the end of one section from being the start of the next.
const GAP: u32 = 16;
/// No CPU runs this word, so code that could not be relocated stops there.
const UNLINKED: u32 = 0xec00_0000;
/// The distance from a function to `gp`.
const GP_DISTANCE: &str = "_gp_disp";
const GP_NAMES: [&str; 3] = [GP_DISTANCE, "_gp", "__gnu_local_gp"];

/// A global name that relocations use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Need {
    /// Whether one of the objects defines it.
    pub is_defined: bool,
    /// Whether it is called.
    pub is_called: bool,
    /// Whether it must lie within 32 KB of `gp`.
    pub is_near: bool,
    /// Whether it may stay undefined, as 0.
    pub is_optional: bool,
}

/// Where objects go.
#[derive(Clone, Debug, Default)]
pub struct Plan<'a> {
    /// The address of the first section.
    pub base: u32,
    /// The value of `gp`.
    pub gp: u32,
    /// The address of the data that is reached through `gp`, which takes [`near_size`] bytes.
    pub near: u32,
    /// Addresses for global names. They win over the objects' own definitions.
    pub names: HashMap<&'a str, u32>,
}

/// Objects at their addresses.
#[derive(Debug, Default)]
pub struct Linked {
    /// Every loaded section, the common symbols and the GOT.
    pub sections: Vec<Placed>,
    /// For each object and each of its symbols, the address of its own definition.
    pub addresses: Vec<Vec<Option<u32>>>,
    /// Every relocation.
    pub references: Vec<Reference>,
    /// The places that could not be relocated, and why. Code faults there.
    pub failures: Vec<(u32, String)>,
}

/// A section at its address.
#[derive(Debug)]
pub struct Placed {
    /// The index of its object.
    pub object: usize,
    /// Its name.
    pub name: String,
    /// Where it lies.
    pub address: u32,
    /// Its size, which is also that of `bytes` unless it holds zeros.
    pub size: u32,
    /// What it holds.
    pub content: Content,
    /// Relocated.
    pub bytes: Vec<u8>,
}

/// A relocation that has been filled in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    /// The address of the word.
    pub place: u32,
    /// Which part of it was filled in.
    pub field: Field,
    /// The address that it stands for.
    pub target: u32,
    /// The address of the symbol that it names, unless it names only a section.
    pub symbol: Option<u32>,
}

fn globals(object: &Object) -> impl Iterator<Item = &Entry> {
    (object.symbols.iter()).filter(|it| !it.is_local && it.home != Home::Elsewhere)
}

/// The global names that `objects` use.
pub fn needs(objects: &[Object]) -> BTreeMap<&str, Need> {
    let defined: HashSet<_> = objects
        .iter()
        .flat_map(globals)
        .map(|it| &it.name)
        .collect();
    let mut needs = BTreeMap::new();
    for object in objects {
        let loaded = object.sections.iter().filter(|it| it.content.is_some());
        for relocation in loaded.flat_map(|it| &it.relocations) {
            let entry = &object.symbols[relocation.symbol];
            if !entry.is_local && !GP_NAMES.contains(&&*entry.name) {
                let need = needs.entry(&*entry.name).or_insert_with(|| Need {
                    is_defined: defined.contains(&entry.name),
                    is_optional: true,
                    ..Need::default()
                });
                need.is_called |= relocation.is_call();
                need.is_near |= relocation.is_near();
                need.is_optional &= entry.is_weak;
            }
        }
    }
    needs
}

/// How many bytes [`link`] puts at [`Plan::near`], at most.
pub fn near_size(objects: &[Object]) -> Result<u32> {
    let (_, end, _) = place(objects, &Plan::default())?;
    let slots: HashSet<_> = (objects.iter().enumerate())
        .flat_map(|(index, object)| {
            let all = object.sections.iter().flat_map(|it| &it.relocations);
            all.filter(|it| it.uses_got())
                .map(move |it| match &object.symbols[it.symbol] {
                    entry if entry.is_local => (index, "", it.symbol, it.addend),
                    entry => (0, &*entry.name, 0, it.addend),
                })
        })
        .collect();
    Ok(end + 4 * slots.len() as u32)
}

/// For each object and section, its index among the placed ones.
type Indexes = Vec<Vec<Option<usize>>>;

/// Places every section, unrelocated. Also gives the address that follows the near data.
fn place(objects: &[Object], plan: &Plan) -> Result<(Linked, u32, Indexes)> {
    let needs = needs(objects);
    let (mut linked, mut indexes) = (Linked::default(), vec![]);
    let (starts, mut used) = ([plan.base, plan.near], [0_u32; 2]);
    for (index, object) in objects.iter().enumerate() {
        let mut is_near: Vec<_> = (object.symbols.iter())
            .map(|it| !it.is_local && needs.get(&*it.name).is_some_and(|need| need.is_near))
            .collect();
        for relocation in object.sections.iter().flat_map(|it| &it.relocations) {
            is_near[relocation.symbol] |= relocation.is_near();
        }
        let near_sections: HashSet<_> = (object.symbols.iter().zip(&is_near))
            .filter_map(|(entry, near)| match entry.home {
                Home::Section(section) if *near => Some(section),
                _ => None,
            })
            .collect();
        let mut add = |name: &str, size: u32, alignment: u32, content, near: bool, bytes: &[u8]| {
            let (start, used) = (starts[usize::from(near)], &mut used[usize::from(near)]);
            let offset =
                used.next_multiple_of(alignment.clamp(GAP, MAX_ALIGNMENT).next_power_of_two());
            *used = offset.saturating_add(size).saturating_add(1);
            if *used > MAX_SIZE || start.checked_add(*used + GAP).is_none() {
                let problem = format!(
                    "{name} passes the limit of {} MiB for a link",
                    MAX_SIZE >> 20
                );
                return Err(Error::invalid(&object.name, problem));
            }
            let (name, address, bytes) = (name.into(), start + offset, bytes.into());
            linked.sections.push(Placed {
                object: index,
                name,
                address,
                size,
                content,
                bytes,
            });
            Ok((linked.sections.len() - 1, address))
        };
        let sections = (object.sections.iter().enumerate()).map(|(number, it)| {
            let near = near_sections.contains(&number);
            let placed = it
                .content
                .map(|kind| add(&it.name, it.size, it.alignment, kind, near, &it.bytes));
            placed.transpose()
        });
        let sections = sections.collect::<Result<Vec<_>>>()?;
        let addresses = (object.symbols.iter().zip(is_near)).map(|(entry, near)| {
            Ok(match entry.home {
                Home::Elsewhere => None,
                Home::Absolute => Some(entry.value),
                Home::Common => {
                    Some(add("COMMON", entry.size, entry.value, Content::Zeros, near, &[])?.1)
                }
                Home::Section(number) => sections[number].map(|it| it.1.wrapping_add(entry.value)),
            })
        });
        let addresses = addresses.collect::<Result<_>>()?;
        linked.addresses.push(addresses);
        indexes.push(sections.iter().map(|it| Some((*it)?.0)).collect());
    }
    Ok((linked, plan.near + used[1].next_multiple_of(GAP), indexes))
}

/// Links `objects`. Of several definitions, an object uses its own, and the rest the first strong one.
pub fn link(objects: &[Object], plan: &Plan) -> Result<Linked> {
    let (mut linked, address, indexes) = place(objects, plan)?;
    let mut got = Got {
        address,
        words: vec![],
        places: HashMap::new(),
    };
    let is_firm = |entry: &Entry| !entry.is_weak && entry.home != Home::Common;
    let mut names = plan.names.clone();
    names.extend(GP_NAMES.map(|name| (name, plan.gp)));
    for firm in [true, false] {
        for (object, addresses) in objects.iter().zip(&linked.addresses) {
            for (entry, address) in object.symbols.iter().zip(addresses) {
                if let Some(address) = address.filter(|_| !entry.is_local && is_firm(entry) == firm)
                {
                    names.entry(&entry.name).or_insert(address);
                }
            }
        }
    }
    for ((object, addresses), indexes) in objects.iter().zip(&linked.addresses).zip(indexes) {
        for (section, index) in object.sections.iter().zip(indexes) {
            let Some(placed) = index.map(|index| &mut linked.sections[index]) else {
                continue;
            };
            for it in &section.relocations {
                let (entry, place) = (
                    &object.symbols[it.symbol],
                    placed.address.wrapping_add(it.offset),
                );
                let Some(bytes) = placed
                    .bytes
                    .get_mut(it.offset as usize..)
                    .and_then(|it| it.first_chunk_mut())
                else {
                    return Err(Error::invalid(
                        &object.name,
                        "a loaded section is compressed",
                    ));
                };
                let is_own =
                    entry.is_local || is_firm(entry) && !plan.names.contains_key(&*entry.name);
                let own = addresses[it.symbol].filter(|_| is_own);
                let symbol =
                    own.or_else(|| names.get(&*entry.name).copied().filter(|_| !entry.is_local));
                let filled = symbol.ok_or_else(|| format!("`{}` has no address", entry.name));
                let filled = filled.and_then(|symbol| {
                    let target = symbol.wrapping_add(it.addend);
                    // The pair of instructions that adds this distance starts its function.
                    let function = place.wrapping_sub(if it.kind == R_MIPS_LO16 { 4 } else { 0 });
                    let value = target.wrapping_sub(if entry.name == GP_DISTANCE {
                        function
                    } else {
                        0
                    });
                    let (word, field) = it.apply(
                        object.word(*bytes),
                        place,
                        value,
                        entry.is_local,
                        plan.gp,
                        &mut got,
                    )?;
                    let target = target.wrapping_add(if field == Field::Branch { 4 } else { 0 });
                    let symbol = Some(symbol).filter(|_| !entry.name.is_empty());
                    linked.references.push(Reference {
                        place,
                        field,
                        target,
                        symbol,
                    });
                    Ok(word)
                });
                *bytes = object.bytes_of(filled.unwrap_or_else(|why| {
                    linked.failures.push((
                        place,
                        format!("{}: {}+{:#x}: {why}", object.name, section.name, it.offset),
                    ));
                    UNLINKED
                }));
            }
        }
    }
    if !got.words.is_empty() {
        linked.sections.push(Placed {
            object: 0,
            name: ".got".into(),
            address,
            size: 4 * got.words.len() as u32,
            content: Content::Constant,
            bytes: got
                .words
                .iter()
                .flat_map(|word| objects[0].bytes_of(*word))
                .collect(),
        });
    }
    Ok(linked)
}
