//! Makes an executable of an object or archive alone, so that its functions can be called.

use std::collections::HashSet;

use bytes::Bytes;

use super::{Content, Home, Linked, Object, Plan, link, near_size, needs, read};
use crate::elf::{Executable, Import};
use crate::error::Parsed;
use crate::{Console, Error, IMPORT_BASE, IMPORT_DATA_BASE, LOAD_BIAS, Symbol, SymbolKind};

/// How far `gp` reaches in each direction.
const REACH: u32 = 0x8000;
const FUNCTION_SIZE: u32 = 16;
const OBJECT_SIZE: u32 = 4096;
/// What an undefined variable gets if code reaches it through `gp`.
const NEAR_SIZE: u32 = 16;
const MAX_IMPORTS: usize = ((IMPORT_BASE - IMPORT_DATA_BASE) / OBJECT_SIZE) as usize;

/// The caller adds the file's name, so only a member's is kept.
fn problem(error: Error) -> String {
    match error {
        Error::Invalid { file, problem } if file.is_empty() => problem,
        Error::Invalid { file, problem } => {
            format!("member {}: {problem}", file.trim_matches(['(', ')']))
        }
        other => other.to_string(),
    }
}

/// Undefined functions become imports, and undefined variables get addresses that fault.
pub(crate) fn load(bytes: Bytes, console: Option<Console>) -> Parsed<(Executable, Vec<Symbol>)> {
    let objects = read("", bytes.clone()).and_then(|all| all.into_iter().collect());
    let objects: Vec<Object> = objects.map_err(problem)?;
    let abi = objects
        .first()
        .ok_or("an archive with no objects")?
        .abi(console)
        .map_err(problem)?;
    for object in &objects {
        if object.is_linked || object.abi(console).map_err(problem)? != abi {
            return Err(problem(Error::invalid(
                &object.name,
                format!("not an {abi} object, as the first is"),
            )));
        }
    }
    let ram = abi.console().ram();
    let mut undefined = needs(&objects);
    undefined.retain(|_, need| !need.is_defined);
    // Undefined variables that are reached through gp lie just past RAM, so that they fault too.
    let mut plan = Plan {
        base: ram.start + LOAD_BIAS + 2 * REACH,
        near: ram.start + LOAD_BIAS,
        ..Plan::default()
    };
    if undefined.values().any(|need| need.is_near) {
        let size = near_size(&objects).map_err(problem)?;
        plan.near = ram.end.saturating_sub(size.next_multiple_of(OBJECT_SIZE));
    }
    plan.gp = plan.near + REACH;
    let mut executable = Executable {
        bytes,
        gp: Some(plan.gp),
        ..Executable::empty(abi)
    };
    let (mut near, mut symbols) = (ram.end, vec![]);
    for (name, need) in undefined {
        if symbols.len() == MAX_IMPORTS {
            return Err(format!(
                "the undefined names pass the limit of {MAX_IMPORTS}"
            ));
        }
        let functions = executable.imports.len() as u32;
        let (address, size, kind) = if need.is_optional {
            plan.names.insert(name, 0);
            continue;
        } else if need.is_called {
            let address = abi.console().import_base() + functions * FUNCTION_SIZE;
            executable.imports.push(Import {
                name: name.into(),
                address,
            });
            (address, FUNCTION_SIZE, SymbolKind::Function)
        } else if need.is_near {
            near += NEAR_SIZE;
            (near - NEAR_SIZE, NEAR_SIZE, SymbolKind::Object)
        } else {
            let index = symbols.len() as u32 - functions;
            (
                IMPORT_DATA_BASE + index * OBJECT_SIZE,
                OBJECT_SIZE,
                SymbolKind::Object,
            )
        };
        plan.names.insert(name, address);
        symbols.push(Symbol::new(name.into(), address, size, kind));
    }
    let linked = link(&objects, &plan).map_err(problem)?;
    // An archive serves for its other members.
    if let ([_], [(_, why), ..]) = (&objects[..], &linked.failures[..]) {
        return Err(why.trim_start_matches(": ").into());
    }
    symbols.extend(defined(&objects, &linked));

    // Sections lie close together, so two segments hold them all.
    let mut segments = [(plan.near, vec![]), (plan.base, vec![])];
    let near = plan.near..plan.near + 2 * REACH;
    for section in linked.sections.iter().filter(|it| it.size > 0) {
        let (start, bytes) = &mut segments[usize::from(!near.contains(&section.address))];
        if section.address < *start {
            return Err("the data that is reached through gp passes 64 KB".into());
        }
        bytes.resize((section.address - *start) as usize, 0);
        bytes.extend(&section.bytes);
        bytes.resize((section.address - *start + section.size) as usize, 0);
        if section.content == Content::Code && executable.entry == 0 {
            executable.entry = section.address;
        }
        // A linker takes only the members that are used, so an archive's constructors do not run.
        if objects.len() == 1 && matches!(&*section.name, ".ctors" | ".init_array") {
            let words = section.bytes.as_chunks().0.iter();
            executable
                .constructors
                .extend(words.map(|it| objects[0].word(*it)));
        }
    }
    for (start, bytes) in segments {
        executable.add_segment(start.into(), bytes.len() as u64, bytes.into())?;
    }
    Ok((executable, symbols))
}

/// Every definition, but for weak and common ones that another takes the place of.
fn defined<'a>(objects: &'a [Object], linked: &'a Linked) -> impl Iterator<Item = Symbol> + 'a {
    let all = || {
        let each = objects.iter().zip(&linked.addresses);
        each.flat_map(|(object, addresses)| object.symbols.iter().zip(addresses))
            .filter_map(|(entry, address)| Some((entry, (*address)?)))
            .filter(|(entry, _)| !entry.name.is_empty())
            .map(|(entry, address)| (entry, address, !entry.is_weak && entry.home != Home::Common))
    };
    let firm: HashSet<_> = all()
        .filter(|it| it.2 && !it.0.is_local)
        .map(|it| &it.0.name)
        .collect();
    all()
        .filter(move |(entry, _, is_firm)| *is_firm || !firm.contains(&entry.name))
        .map(|(entry, address, _)| Symbol::new(entry.name.clone(), address, entry.size, entry.kind))
}
