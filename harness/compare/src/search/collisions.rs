//! Finds accesses that meet in a way that no valid C program may make them meet.
//!
//! An optimiser relies on an index staying in its array, and on pointers of different types
//! reaching different objects. Code shows neither sizes nor types, so a difference that needs such
//! a meeting is neither proven nor dismissed.

use rustc_hash::FxHashMap;

use super::Search;
use crate::code::Seen;
use crate::trial::{Access, Doubt, Key, Place, STACK, Trace};

/// Of the accesses to one word, this many kinds are paired.
const MAX_KINDS: usize = 32;

impl Search<'_> {
    /// What is doubtful about the last trial, which must have been watchful.
    pub(super) fn collision(&self) -> Option<Doubt> {
        let each = self.traces[..2].iter();
        each.filter_map(|it| self.collision_in(it))
            .next()
            .or_else(|| self.misplaced_end())
    }

    fn collision_in(&self, trace: &Trace) -> Option<Doubt> {
        let mut words: FxHashMap<u32, Vec<&Access>> = FxHashMap::default();
        for access in &trace.accesses {
            let end = |it: &Access| it.address.wrapping_add(it.size.into());
            for word in (access.address & !3..end(access)).step_by(4) {
                let earlier = words.entry(word).or_default();
                let meets = |it: &&&Access| {
                    (it.is_write || access.is_write)
                        && it.address < end(access)
                        && access.address < end(it)
                };
                let mut pairs = earlier
                    .iter()
                    .filter(meets)
                    .flat_map(|it| [[*it, access], [access, it]]);
                if let Some(doubt) = pairs.find_map(|it| self.doubt_of(it, trace)) {
                    return Some(doubt);
                }
                let kind = |it: &Access| (it.number, it.address, it.through, it.place, it.is_far);
                if earlier.len() < MAX_KINDS && earlier.iter().all(|it| kind(it) != kind(access)) {
                    earlier.push(access);
                }
            }
        }
        None
    }

    fn doubt_of(&self, [a, b]: [&Access; 2], trace: &Trace) -> Option<Doubt> {
        let is_local = STACK.contains(&a.address);
        let is_field = b.place == Place::Fixed
            || !is_local && (a.place, b.place) == (Place::Indexed, Place::Walked);
        // An item of an array has one size, however it is reached.
        if a.is_far && is_field && (is_local || a.size != b.size) {
            return Some(Doubt::Overrun);
        }
        let own = a.through.filter(|_| !is_local && a.through != b.through)?;
        // A pointer that was worked out from many inputs may be either.
        let is_known = b.through.is_some() || self.trial.pair.home(b.address).is_some();
        (is_known && !self.may_share([a, b], trace) && !self.may_share([b, a], trace))
            .then_some(Doubt::Sharing(own, b.through))
    }

    /// Whether something shows that the pointers of both may reach one object.
    fn may_share(&self, [a, b]: [&Access; 2], trace: &Trace) -> bool {
        let (source, Some(own)) = (&self.trial.source, a.through) else {
            return false;
        };
        let cell = &source.input.cells[own];
        let other = b.through.map(|it| &source.input.cells[it]);
        let is_real = source.is_as_in_ram(cell) && other.is_none_or(|it| source.is_as_in_ram(it));
        // C compares and subtracts only pointers of one type.
        let are_compared = self.trial.compared.iter().any(|it| {
            let has = |cell: usize| it.origins.iter().any(|it| it.cell() == Some(cell));
            has(own) && b.through.map_or(!it.operands.contains(&0), has)
        });
        let kind = |cell: usize| source.names.of(cell)?.kind;
        let declared = kind(own).zip(b.through.and_then(kind));
        let declared = declared.and_then(|(a, b)| source.names.types.may_share([a, b]));
        if is_real || are_compared || declared.is_some() {
            return is_real || are_compared || declared == Some(true);
        }

        let is_argument = |key: Key| matches!(key, Key::Register { .. } | Key::Stack { .. });
        let mut uses = trace.accesses.iter().filter(|it| it.through == a.through);
        let is_scalar = uses.all(|it| it.address == cell.value as u32);
        let are_kin = other
            .is_some_and(|it| it.site == cell.site || is_argument(it.key) && is_argument(cell.key));
        // Numbers of one size may have one type, but there are many types of pointers.
        !a.moves_pointer && !b.moves_pointer && (are_kin || is_scalar && is_argument(cell.key))
    }

    /// A pointer that ends a walk through an array lies at one of its items.
    fn misplaced_end(&self) -> Option<Doubt> {
        let source = &self.trial.source;
        let is_misplaced = |address: u32| {
            let start = self.trial.pair.images[0].piece(address)?.address;
            let strides = self.traces[..2].iter().flat_map(|it| &it.strides);
            let least = strides.filter(|it| it.0 == start).map(|it| it.1).min()?;
            Some(!(address - start).is_multiple_of(least))
        };
        let mut ends = source.input.cells.iter().filter(|it| {
            it.seen.contains(Seen::COMPARED)
                && self.trial.is_address(it)
                && !source.is_as_in_ram(it)
        });
        ends.any(|it| is_misplaced(it.value as u32) == Some(true))
            .then_some(Doubt::Misplaced)
    }
}
