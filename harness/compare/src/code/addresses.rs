//! Finds the addresses that a function forms.
//!
//! An object has relocations for them. A linked file has none, so each `lui` is followed to the
//! instructions that complete it. Compilers form an address with `addiu` or a load's offset, and a
//! number with `ori`, which tells the two apart.

use std::collections::BTreeSet;

use shakedown_program::object::Field;

use super::{Class, Exit, Flow, Function, Reg, Regs};
use crate::build::Image;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Part {
    /// The half that another instruction completes.
    Upper,
    /// The address is whole here, and goes into a register or is used with an index.
    Taken,
    /// Exactly the bytes at the address are loaded or stored.
    Accessed,
    /// The target of a call or a jump.
    Called,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Address {
    pub index: usize,
    pub part: Part,
    pub target: u32,
}

impl Address {
    /// The bits of its instruction that do not depend on it.
    pub fn mask(&self, word: u32) -> u32 {
        if matches!(word >> 26, 2 | 3) {
            0xfc00_0000
        } else {
            0xffff_0000
        }
    }
}

/// Also resolves calls through a register that was loaded with one function's address.
pub(super) fn find(function: &mut Function, image: &Image) -> Vec<Address> {
    let mut found = BTreeSet::new();
    for (index, op) in function.ops.iter().enumerate() {
        match op.flow {
            Flow::Call(Some(target)) => {
                _ = found.insert(Address {
                    index,
                    part: Part::Called,
                    target,
                })
            }
            Flow::Branch { target, .. } if op.opcode() == 2 || function.index(target).is_none() => {
                found.insert(Address {
                    index,
                    part: Part::Called,
                    target,
                });
            }
            _ if op.class == Class::Upper && op.rt() != Reg::GP => {
                complete(function, image, index, &mut found)
            }
            _ if op.rs() == Reg::GP
                && op.rt() != Reg::GP
                && image.reference(function.pc(index)).is_none() =>
            {
                let target = image.gp.wrapping_add(op.immediate());
                found.extend(use_of(function, index, false).map(|part| Address {
                    index,
                    part,
                    target,
                }));
            }
            _ => (),
        }
    }
    for index in 0..function.ops.len() {
        let Some(reference) = image.reference(function.pc(index)) else {
            continue;
        };
        function.ops[index].is_got_load =
            function.ops[index].size == 4 && matches!(reference.field, Field::Got | Field::High);
        let same = Address {
            index,
            part: Part::Upper,
            target: 0,
        }..Address {
            index: index + 1,
            part: Part::Upper,
            target: 0,
        };
        let part = match reference.field {
            Field::High => Part::Upper,
            Field::Near if function.ops[index].size > 0 => Part::Accessed,
            Field::Jump | Field::Branch | Field::Word => continue,
            _ => Part::Taken,
        };
        if found.range(same).next().is_none() {
            found.insert(Address {
                index,
                part,
                target: reference.target,
            });
        }
    }
    let mut found = Vec::from_iter(found);
    for address in found.iter().filter(|it| it.part != Part::Called) {
        let named = image
            .reference(function.pc(address.index))
            .map(|it| it.symbol.unwrap_or(address.target));
        let is_known = || {
            [address.target, address.target.wrapping_sub(1)]
                .iter()
                .any(|it| image.piece(*it).is_some())
        };
        function.ops[address.index].anchor = named
            .or_else(|| is_known().then_some(address.target))
            .unwrap_or(0);
    }
    for address in found.iter_mut().filter(|it| it.part == Part::Taken) {
        let loaded = function.ops[address.index].writes;
        let is_address = function.ops[address.index].size == 0
            || image
                .reference(function.pc(address.index))
                .is_some_and(|it| it.field == Field::Got);
        if is_address && loaded == Regs::one(Reg::T9) && resolve_call(function, address) {
            address.part = Part::Called;
        }
    }
    found
}

/// How the instruction at `index` uses the address in `rs`, if it adds an offset to it.
fn use_of(function: &Function, index: usize, has_index: bool) -> Option<Part> {
    let op = &function.ops[index];
    match op.class {
        Class::AddImmediate => Some(Part::Taken),
        Class::Load | Class::Store if op.is_indexed() => None,
        Class::Load | Class::Store if has_index || op.is_unaligned() => Some(Part::Taken),
        Class::Load | Class::Store => Some(Part::Accessed),
        _ => None,
    }
}

/// Follows the `lui` at `upper` through copies and added indexes.
fn complete(function: &Function, image: &Image, upper: usize, found: &mut BTreeSet<Address>) {
    const MAX_COPIES: usize = 16;
    let half = function.ops[upper].word << 16;
    let mut holders = vec![(upper, function.ops[upper].rt(), false)];
    let mut next = 0;
    while let Some(&(from, reg, has_index)) = holders.get(next).filter(|_| next < MAX_COPIES) {
        next += 1;
        function.walk(from, |index| {
            let op = &function.ops[index];
            if op.reads.has(reg) {
                let target = half.wrapping_add(op.immediate());
                let is_relocated =
                    || image.is_linked || image.reference(function.pc(index)).is_some();
                if let Some(part) =
                    use_of(function, index, has_index).filter(|_| op.rs() == reg && is_relocated())
                {
                    found.insert(Address {
                        index,
                        part,
                        target,
                    });
                    found.insert(Address {
                        index: upper,
                        part: Part::Upper,
                        target,
                    });
                }
                let copy = (index, op.results[0], has_index || op.class == Class::Add);
                if matches!(op.class, Class::Move | Class::Add)
                    && copy.1.is_general()
                    && !holders.contains(&copy)
                {
                    holders.push(copy);
                }
            }
            let is_result = matches!(function.exits[index], Exit::Call(_)) && reg == Reg::V0;
            !op.writes.has(reg) && !is_result
        });
    }
}

/// Position-independent code calls through `t9`.
fn resolve_call(function: &mut Function, address: &Address) -> bool {
    let mut slots = vec![];
    function.walk(address.index, |index| {
        let op = &function.ops[index];
        let is_call = matches!(op.flow, Flow::Call(None) | Flow::Jump) && op.rs() == Reg::T9;
        slots.extend(
            is_call
                .then_some(index + 1)
                .filter(|slot| *slot < function.ops.len()),
        );
        !is_call && !op.writes.has(Reg::T9)
    });
    for slot in &slots {
        if let Exit::Call(callee) | Exit::Tail(callee) = &mut function.exits[*slot] {
            *callee = Some(address.target);
        }
    }
    !slots.is_empty()
}
