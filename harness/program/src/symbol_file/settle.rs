//! Completes the names of a symbol file: their overlays, sizes and kinds.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use crate::Symbol;
use crate::overlay::Slot;

/// Corrects what the file `file` says by what the executable knows: its symbols, its overlays and
/// the RAM that is always its own.
pub(crate) fn settle(
    symbols: &mut Vec<Symbol>,
    file: &str,
    known: &[Symbol],
    slots: &[Slot],
    resident: &[Range<u32>],
) {
    // A project may have a hundred small files, so only the known names at their addresses count.
    let mut addresses: Vec<_> = symbols.iter().map(|it| it.address).collect();
    addresses.sort_unstable();
    let mut twins = HashMap::new();
    let span = *addresses.first().unwrap_or(&0)..=*addresses.last().unwrap_or(&0);
    let is_near =
        |it: &&Symbol| span.contains(&it.address) && addresses.binary_search(&it.address).is_ok();
    for symbol in known.iter().filter(is_near) {
        // Two overlays may each start with an `init`. Then neither is the twin.
        let twin = twins
            .entry((&symbol.name, symbol.address))
            .or_insert(Some(symbol));
        twin.take_if(|twin| twin.overlay != symbol.overlay);
    }
    let named = slot_named_by(file, slots);
    let parts = slots.iter().flat_map(|slot| &slot.parts);
    let lowest = parts.map(|part| part.range.start).min().unwrap_or(u32::MAX);
    symbols.retain_mut(|symbol| {
        let address = symbol.address;
        let twins = twins.get(&(&symbol.name, address)).copied();
        let twin = twins.flatten();
        let is_shared = || address >= lowest && slots.iter().any(|slot| slot.contains(address));
        if resident.iter().any(|segment| segment.contains(&address)) && !is_shared() {
            // Tools also give names to the segments of the executable itself.
            symbol.overlay = None;
        } else if symbol.overlay.is_none() {
            let by_file = named.filter(|slot| slot.contains(address) || slot.parts.is_empty());
            let by_name = twin.and_then(|twin| twin.overlay.clone());
            symbol.overlay = by_name.or_else(|| by_file.map(|slot| slot.name.clone()));
        }
        if let Some(twin) = twin.filter(|twin| symbol.size == 0 && twin.overlay == symbol.overlay) {
            (symbol.size, symbol.kind) = (twin.size, twin.kind.min(symbol.kind));
        }
        // What is known for several overlays must not come to stand for all of them.
        symbol.overlay.is_some() || twins != Some(None)
    });
}

/// Projects keep a file for each overlay, such as `town_symbol_addrs.txt` or `sym.town.txt`.
fn slot_named_by<'a>(file: &str, slots: &'a [Slot]) -> Option<&'a Slot> {
    let words = |text: &str| format!("_{}_", text.to_lowercase().replace(['.', '-', ' '], "_"));
    let file = words(&Path::new(file).file_name()?.to_string_lossy());
    let named = slots
        .iter()
        .filter(|slot| file.contains(&words(&slot.name)));
    named.max_by_key(|slot| slot.name.len())
}
