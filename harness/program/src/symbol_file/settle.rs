//! Completes the names of a symbol file: their overlays, sizes and kinds.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use crate::Symbol;
use crate::overlay::Slot;

/// Corrects what the file `file` says by what the executable knows: its symbols, its overlays and
/// the RAM that is always its own.
pub(crate) fn settle(
    symbols: &mut [Symbol],
    file: &str,
    known: &[Symbol],
    slots: &[Slot],
    resident: &[Range<u32>],
) {
    let mut twins = HashMap::new();
    for symbol in known {
        // Two overlays may each start with an `init`, which then tells nothing.
        let twin = twins
            .entry((&symbol.name, symbol.address))
            .or_insert(Some(symbol));
        twin.take_if(|twin| twin.overlay != symbol.overlay);
    }
    let named = slot_named_by(file, slots);
    let is_unplaced = |slot: &Slot| slot.parts.is_empty();
    for symbol in symbols {
        let address = symbol.address;
        let twin = twins.get(&(&symbol.name, address)).copied().flatten();
        let is_resident = resident.iter().any(|segment| segment.contains(&address));
        if is_resident && !slots.iter().any(|slot| slot.contains(address)) {
            // Tools also give names to the segments of the executable itself.
            symbol.overlay = None;
        } else if symbol.overlay.is_none() {
            let by_file = named.filter(|slot| slot.contains(address) || is_unplaced(slot));
            let by_name = twin.and_then(|twin| twin.overlay.clone());
            symbol.overlay = by_name.or_else(|| by_file.map(|slot| slot.name.clone()));
        }
        if let Some(twin) = twin.filter(|twin| symbol.size == 0 && twin.overlay == symbol.overlay) {
            (symbol.size, symbol.kind) = (twin.size, twin.kind.min(symbol.kind));
        }
    }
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
