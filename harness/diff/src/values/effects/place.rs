//! What a guest address is called, in a report and in a waiver.

use std::ops::Range;

use shakedown_machine::{Block, Machine};

use super::parts::Hidden;

/// What the guest allocates, through a hook or with its own allocator.
pub(super) const HEAP: &str = "heap";

/// A run of bytes that go by the same names.
pub(super) struct Place {
    /// The name that a report gives, which waives all that is alike.
    pub subject: String,
    /// Other names that waive it.
    pub aliases: Vec<String>,
    /// The byte that was asked for, in words.
    pub detail: String,
    pub extent: Range<u32>,
    /// Whether it is allocated, so that its addresses may soon hold something else.
    pub is_block: bool,
}

pub(super) fn name_of(block: &Block) -> &str {
    match block.from_hook {
        true => HEAP,
        false => block.name.as_deref().unwrap_or("alloc"),
    }
}

impl Place {
    pub fn at(machine: &Machine, address: u32) -> Self {
        let (program, word) = (machine.program(), address & !3);
        let place = |subject: &str, detail, extent| Self {
            subject: subject.into(),
            aliases: Vec::new(),
            detail,
            extent,
            is_block: false,
        };
        if let Some(block) = machine.inspect().block_at(address) {
            let (offset, size) = (address.wrapping_sub(block.address), block.size);
            let detail = format!("byte {offset:#x} of a block of {size} bytes");
            let extent = block.address.min(address)..(block.address + size).max(address + 1);
            return Self {
                is_block: true,
                ..place(name_of(block), detail, extent)
            };
        }
        let hex = format!("{address:#010x}");
        let linked = program.as_linked(address);
        if let Some(symbol) = program.symbol_at(linked) {
            let start = address - (linked - symbol.address);
            if symbol.size == 0 && word > start {
                // It may be an array, or a neighbour that has no name, so its name alone is not enough.
                let (name, at) = (&symbol.name, word - start);
                let subject = format!("{name}+{at:#x}..{name}+{:#x}", at + 4);
                return place(
                    &subject,
                    format!("{} ({hex})", program.describe(address)),
                    word..word + 4,
                );
            }
            let extent = match symbol.size {
                0 => address..word + 4,
                size => start..start.saturating_add(size),
            };
            let demangled = symbol.demangled();
            let subject = demangled.as_ref().unwrap_or(&symbol.name);
            let area = machine
                .platform()
                .area(address)
                .map(|(name, _)| name.into());
            return Self {
                aliases: [symbol.name.clone()].into_iter().chain(area).collect(),
                ..place(
                    subject,
                    format!("{} ({hex})", program.describe(address)),
                    extent,
                )
            };
        }
        let unnamed_end = program
            .symbol_after(linked)
            .map_or(u32::MAX, |it| address.saturating_add(it.address - linked));
        match machine.platform().area(address) {
            Some((name, extent)) => place(name, hex, address..extent.end.min(unnamed_end)),
            _ if address >= program.end() => place(
                HEAP,
                hex,
                address..unnamed_end.min((address | 0xfff).saturating_add(1)),
            ),
            _ => place(&format!("{word:#x}..{:#x}", word + 4), hex, word..word + 4),
        }
    }

    /// Narrows it to a part of an observed value. Every item of a list has the same subject.
    pub fn narrow(&mut self, machine: &Machine, address: u32, hidden: Hidden) {
        let Hidden { value, path, end } = hidden;
        self.extent = address..end.min(self.extent.end);
        self.detail = format!("{}, in `{}{path}`", self.detail, value.0);
        let [linked, start] = [address, value.1].map(|it| machine.program().as_linked(it));
        let is_whole = (machine.program().symbol_at(linked)).is_some_and(|it| it.address == start);
        let own = if is_whole {
            self.subject.clone()
        } else {
            value.0.clone()
        };
        for owner in [&own, &value.0] {
            let cuts = path
                .match_indices(['.', '['])
                .map(|(at, _)| at)
                .chain([path.len()]);
            let names = cuts.map(|cut| format!("{owner}{}", &path[..cut]));
            self.aliases.extend(names);
        }
        if !path.is_empty() {
            let parts = path
                .split('[')
                .map(|part| part.trim_start_matches(char::is_numeric));
            let subject = own + &parts.collect::<Vec<_>>().join("[*");
            self.aliases
                .push(std::mem::replace(&mut self.subject, subject));
        }
    }
}
