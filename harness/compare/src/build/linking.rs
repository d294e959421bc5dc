//! Reads the two builds, and links those that are objects.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use shakedown_program::object::{self, Content, Home, Need, Object, Plan};
use shakedown_program::{Abi, Files, Program, SymbolKind};

use super::{Image, Piece};
use crate::code::Cpu;
use crate::{Error, Result};

// Made-up addresses, chosen to be unlike the numbers that code works with.
const GP: u32 = 0x0136_8000;
const BASES: [u32; 2] = [0x0137_0000, 0x0573_0000];
const UNDEFINED_CODE: u32 = 0x09b1_0000;
const UNDEFINED_DATA: std::ops::Range<u32> = 0x2213_0000..0x3000_0000;
const MAX_UNDEFINED_SIZE: u32 = 1 << 20;
const SMALL_SIZE: u32 = 16;
/// How far `gp` reaches in each direction.
const REACH: u32 = 0x8000;

/// One of the two files.
pub(crate) struct Input {
    pub name: String,
    /// For a linked file, just its own tables.
    pub objects: Vec<Object>,
    pub program: Option<Program>,
    pub abi: Abi,
    /// The members of an archive that could not be read.
    pub damaged: Vec<String>,
}

impl Input {
    /// `files` serve a linked file.
    pub fn open(path: &Path, files: &Files) -> Result<Self> {
        let (mut objects, mut damaged, mut abis) = (vec![], vec![], vec![]);
        for member in object::open(path)? {
            match member.and_then(|it| Ok((it.abi(files.console)?, it))) {
                Ok((abi, object)) if abis.first().is_none_or(|first| *first == abi) => {
                    abis.push(abi);
                    objects.push(object);
                }
                Ok((abi, object)) => damaged.push(format!(
                    "{}: built for {abi}, unlike the first member",
                    object.name
                )),
                Err(error) => damaged.push(error.to_string()),
            }
        }
        let name = path.display().to_string();
        let Some(&abi) = abis.first() else {
            let why = damaged.into_iter().next();
            return Err(Error::invalid(
                why.unwrap_or(format!("{name}: an archive with no objects")),
            ));
        };
        let program = objects[0].is_linked.then(|| files.open(path)).transpose()?;
        Ok(Self {
            name,
            objects,
            program,
            abi,
            damaged,
        })
    }

    /// Gives each symbol that `names` has its other name.
    pub fn rename(&mut self, names: &HashMap<&str, &str>) {
        for entry in self.objects.iter_mut().flat_map(|it| &mut it.symbols) {
            if let Some(name) = names.get(&*entry.name) {
                entry.name = (*name).into();
            }
        }
    }

    /// The global variables that its objects define.
    fn variables(&self) -> HashSet<&str> {
        let each = self.objects.iter().flat_map(|object| {
            object.symbols.iter().filter(|entry| match entry.home {
                Home::Section(index) => matches!(
                    object.sections[index].content,
                    Some(Content::Data | Content::Zeros)
                ),
                home => home == Home::Common,
            })
        });
        each.filter(|it| !it.is_local).map(|it| &*it.name).collect()
    }
}

/// Hands out addresses for names that nothing defines.
struct Undefined {
    code: u32,
    data: u32,
    stride: u32,
    near: u32,
}

impl Undefined {
    fn new(count: usize, region: u32) -> Self {
        let room = UNDEFINED_DATA.len() / count.max(1);
        let stride = (1 << room.max(64).ilog2()).min(MAX_UNDEFINED_SIZE);
        Self {
            code: region + UNDEFINED_CODE,
            data: UNDEFINED_DATA.start,
            stride,
            near: 0,
        }
    }

    fn add(&mut self, name: &str, need: Need) -> Piece {
        let (next, step, size) = match need {
            Need {
                is_called: true, ..
            } => (&mut self.code, SMALL_SIZE, 4),
            Need { is_near: true, .. } => (&mut self.near, SMALL_SIZE, SMALL_SIZE),
            _ => (&mut self.data, self.stride, self.stride / 2),
        };
        *next = next.wrapping_add(step);
        Piece {
            name: name.into(),
            address: next.wrapping_sub(step),
            size,
            ..Piece::default()
        }
    }
}

/// Links `input`, with an address made up for each name in `wanted` that `plan` lacks.
fn link<'a>(
    input: &Input,
    wanted: &BTreeMap<&'a str, Need>,
    mut plan: Plan<'a>,
    undefined: &mut Undefined,
    cpu: &Cpu,
) -> Result<Image> {
    undefined.near = plan
        .near
        .wrapping_add(object::near_size(&input.objects)?.next_multiple_of(SMALL_SIZE));
    let mut pieces = vec![];
    for (name, need) in wanted.iter().filter(|(_, need)| !need.is_defined) {
        plan.names
            .entry(name)
            .or_insert_with(|| pieces.push_mut(undefined.add(name, *need)).address);
    }
    let linked = object::link(&input.objects, &plan)?;
    Ok(Image::of_objects(
        &input.objects,
        linked,
        pieces,
        plan.gp,
        cpu,
    ))
}

/// The original by itself. Names in `other` are placed so that the other build can use them too.
pub(crate) fn link_alone(input: &Input, other: &BTreeMap<&str, Need>, cpu: &Cpu) -> Result<Image> {
    if let Some(program) = &input.program {
        return Ok(Image::of_program(program, &input.objects[0], &[], cpu));
    }
    let mut wanted = object::needs(&input.objects);
    for (name, need) in &mut wanted {
        let other = other.get(name).copied().unwrap_or_default();
        (need.is_called, need.is_near) = (
            need.is_called | other.is_called,
            need.is_near | other.is_near,
        );
    }
    let plan = Plan {
        base: BASES[0],
        gp: GP,
        near: GP - REACH,
        ..Plan::default()
    };
    link(
        input,
        &wanted,
        plan,
        &mut Undefined::new(wanted.len() + other.len(), 0),
        cpu,
    )
}

/// Links `rebuilt` against the names of `original`, so that variables and callees coincide.
fn link_against(rebuilt: &Input, original: &Image, cpu: &Cpu) -> Result<Image> {
    let (wanted, variables) = (object::needs(&rebuilt.objects), rebuilt.variables());
    let region = original
        .pieces
        .first()
        .map_or(0, |it| it.address & 0xf000_0000);
    let gp = if original.gp == 0 {
        region + BASES[1] - REACH
    } else {
        original.gp
    };
    let window = gp.saturating_sub(REACH)..gp.saturating_add(REACH);
    let mut plan = Plan {
        base: region + BASES[1],
        gp,
        ..Plan::default()
    };
    for (name, need) in &wanted {
        let in_name = || {
            Piece::address_in_name(name)
                .filter(|it| original.is_linked && original.piece(*it).is_some())
        };
        let Some(address) = original.address(name).or_else(in_name) else {
            continue;
        };
        let content = original.piece(address).and_then(|it| it.content);
        let is_shared =
            variables.contains(name) && !matches!(content, Some(Content::Constant | Content::Code));
        let is_reached = (!need.is_near || window.contains(&address))
            && (!need.is_called || address >> 28 == region >> 28);
        if is_reached && (is_shared || !need.is_defined) {
            plan.names.insert(name, address);
        }
    }
    // Its own small data goes in the widest stretch around gp that it has no other use for.
    let used = original
        .pieces
        .iter()
        .filter(|it| !original.is_linked && window.contains(&it.address));
    let named = plan.names.values().filter_map(|it| original.piece(*it));
    let mut taken: Vec<_> = used
        .chain(named)
        .map(Piece::range)
        .filter(|it| it.end > window.start && it.start < window.end)
        .collect();
    taken.extend([window.start..window.start, window.end..window.end]);
    taken.sort_by_key(|it| (it.start, it.end));
    let widest = taken
        .windows(2)
        .max_by_key(|pair| pair[1].start.saturating_sub(pair[0].end));
    plan.near = widest.map_or(window.start, |pair| {
        (pair[0].end + SMALL_SIZE) & !(SMALL_SIZE - 1)
    });

    let made_up = original
        .pieces
        .iter()
        .filter(|it| it.content.is_none() && !original.is_linked);
    let mut undefined = Undefined::new(made_up.clone().count() + wanted.len(), region);
    for piece in made_up {
        match UNDEFINED_DATA.contains(&piece.address) {
            true => undefined.data = undefined.data.max(piece.address + 2 * piece.size),
            false => undefined.code = undefined.code.max(piece.address + SMALL_SIZE),
        }
    }
    link(rebuilt, &wanted, plan, &mut undefined, cpu)
}

/// The overlays to load in turn. `None` is the file as it was opened.
fn overlays(original: &Input, rebuilt: &Input) -> Result<Vec<Option<String>>> {
    let Some(program) = &original.program else {
        return Ok(vec![None]);
    };
    let mut homes: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for symbol in program
        .search("")
        .into_iter()
        .filter(|it| it.kind != SymbolKind::Object)
    {
        if let Some(overlay) = &symbol.overlay {
            homes.entry(overlay).or_default().insert(&symbol.name);
        }
    }
    if homes.is_empty() || program.symbols().any(|it| it.overlay.is_some()) {
        return Ok(vec![None]);
    }
    if rebuilt.program.is_some() {
        return Ok([None]
            .into_iter()
            .chain(homes.keys().map(|it| Some((*it).into())))
            .collect());
    }
    let defined = rebuilt.objects.iter().flat_map(|it| &it.symbols);
    let defined: Vec<_> = defined
        .filter(|it| it.kind == SymbolKind::Function && it.home != Home::Elsewhere)
        .collect();
    let count = |names: &BTreeSet<&str>| {
        defined
            .iter()
            .filter(|it| names.contains(&*it.name))
            .count()
    };
    let most = homes.values().map(count).max().filter(|most| *most > 0);
    match Vec::from_iter(
        homes
            .iter()
            .filter(|it| Some(count(it.1)) == most)
            .map(|it| *it.0),
    )[..]
    {
        [] => Ok(vec![None]),
        [one] => Ok(vec![Some(one.into())]),
        ref several => Err(Error::invalid(format!(
            "the functions of {} are in the overlays {}; choose one with --overlay",
            rebuilt.name,
            several.join(", ")
        ))),
    }
}

/// The two builds in memory: once, or once for each overlay.
pub(crate) fn link_pairs<'a>(
    original: &'a Input,
    rebuilt: &'a Input,
    cpu: &'a Cpu,
) -> Result<impl Iterator<Item = Result<(Option<String>, [Image; 2])>> + 'a> {
    if original.abi != rebuilt.abi {
        let (a, b) = (original, rebuilt);
        return Err(Error::invalid(format!(
            "{} is built for {}, but {} for {}",
            a.name, a.abi, b.name, b.abi
        )));
    }
    Ok(overlays(original, rebuilt)?
        .into_iter()
        .map(move |overlay| {
            let load = |input: &Input, other: &Input| -> Result<Option<Image>> {
                let Some(program) = input.program.clone() else {
                    return Ok(None);
                };
                let program = overlay
                    .iter()
                    .try_fold(program, |it, name| it.with_overlay(name))?;
                Ok(Some(Image::of_program(
                    &program,
                    &input.objects[0],
                    &other.objects,
                    cpu,
                )))
            };
            let images = match rayon::join(|| load(original, rebuilt), || load(rebuilt, original)) {
                (Err(error), _) | (_, Err(error)) => return Err(error),
                (Ok(Some(first)), Ok(Some(second))) => [first, second],
                (Ok(None), Ok(Some(second))) => [link_against(original, &second, cpu)?, second],
                (Ok(first), Ok(None)) => {
                    let first = first.map_or_else(
                        || link_alone(original, &object::needs(&rebuilt.objects), cpu),
                        Ok,
                    )?;
                    let second = link_against(rebuilt, &first, cpu)?;
                    [first, second]
                }
            };
            Ok((overlay, images))
        }))
}
