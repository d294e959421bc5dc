//! What memory holds at the start: the executable or a dump, and the overlays over it.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;

use super::Program;
use crate::dump::Dump;
use crate::error::{Error, Result};
use crate::overlay::Finder;
use crate::{Overlay, SymbolKind};

/// A machine takes this many zeros for a lack of code. Fewer run as `nop`.
const NO_CODE: u32 = 4096;
const BREAK: u32 = 0x0d;

/// What the overlays change about the starting state.
pub(super) struct Start {
    segments: Vec<(u32, Bytes)>,
    constructors: Vec<u32>,
}

impl Program {
    /// Loads an overlay, in place of those that share its addresses.
    ///
    /// `name` is that of a section of the executable or of a file `DATA/<NAME>.PRG` beside it, or a
    /// file's path. The longest form is `NAME=PATH@ADDRESS`.
    pub fn with_overlay(self, name: &str) -> Result<Self> {
        let overlay = self.finder().load(name)?;
        Ok(self.add_overlay(overlay))
    }

    /// Whether [`Self::with_overlay`] would find bytes for `name`, sound or not.
    pub fn has_overlay(&self, name: &str) -> bool {
        self.finder().has(name)
    }

    /// Like [`Self::with_overlay`], from memory.
    pub fn with_overlay_bytes(
        self,
        name: &str,
        bytes: impl Into<Cow<'static, [u8]>>,
    ) -> Result<Self> {
        let overlay = self
            .finder()
            .parse(name, Bytes::from_owner(bytes.into()), None);
        Ok(self.add_overlay(overlay.map_err(|problem| Error::invalid(name, problem))?))
    }

    fn finder(&self) -> Finder<'_> {
        Finder {
            program: &self.name,
            path: self.path.as_deref(),
            slots: &self.executable.slots,
            console: self.console(),
        }
    }

    fn add_overlay(mut self, overlay: Overlay) -> Self {
        self.overlays.retain(|other| {
            other.name() != overlay.name()
                && !other.parts.iter().any(|it| overlay.overlaps(&it.range))
        });
        self.overlays.push(Arc::new(overlay));
        let shown = self.overlays().flat_map(|overlay| {
            let ranges = overlay
                .parts
                .iter()
                .map(|it| self.executable.as_linked(&it.range));
            ranges.map(|range| (overlay.name().into(), range))
        });
        let shown = shown.collect();
        Arc::make_mut(&mut self.table).show_overlays(shown);
        self.derived = Arc::default();
        self
    }

    /// Starts from a PCSX2 save state or a raw dump of RAM, in place of the executable's bytes.
    ///
    /// An overlay that the dump already holds keeps its live state. Any other is loaded over it.
    pub fn with_ram(self, path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self {
            dump: Some(Arc::new(Dump::read(path.as_ref(), &self.executable)?)),
            derived: Arc::default(),
            ..self
        })
    }

    /// The loaded overlays.
    pub fn overlays(&self) -> impl Iterator<Item = &Overlay> {
        self.overlays.iter().map(AsRef::as_ref)
    }

    /// The overlay that was loaded last.
    pub fn overlay(&self) -> Option<&Overlay> {
        self.overlays().last()
    }

    /// The overlays that could fill `address`, unless one does.
    pub fn overlays_at(&self, address: u32) -> Vec<&str> {
        let is_filled = self
            .overlays()
            .any(|it| it.overlaps(&(address..address.saturating_add(1))));
        let slots = self
            .executable
            .slots
            .iter()
            .filter(|it| !is_filled && it.contains(address));
        slots.map(|slot| &*slot.name).collect()
    }

    /// The RAM dump.
    pub fn ram(&self) -> Option<&[u8]> {
        self.dump.as_ref().map(|dump| &dump.ram[..])
    }

    /// Whether the executable or an overlay has a word at a usual `address`, and the start from a
    /// RAM dump has another there. Zeros do not count, since files keep room with them.
    pub fn is_replaced(&self, address: u32) -> bool {
        if self.dump.is_none() {
            return false;
        }
        let parts = self.overlays().flat_map(|it| &it.parts);
        let files = (self.executable.segments.iter())
            .map(|(at, bytes)| (*at, &bytes[..]))
            .chain(parts.map(|it| (it.range.start, &it.bytes[..])));
        let own = word_in(files, address).filter(|&own| own != [0; 4]);
        own.is_some() && own != word_in(self.segments(), address)
    }

    /// What a save state holds outside RAM, by address: the scratchpad and VU0's memory.
    pub fn other_memory(&self) -> impl Iterator<Item = (u32, &[u8])> {
        let areas = self.dump.iter().flat_map(|dump| &dump.other);
        areas.map(|(address, bytes)| (*address, &bytes[..]))
    }

    /// Usual addresses and bytes. Copied in this order into zeroed memory, they give the starting state.
    pub fn segments(&self) -> impl Iterator<Item = (u32, &[u8])> {
        let addresses = self.console().ram();
        let start = addresses.start;
        let own = (self.executable.segments.iter())
            .filter(move |(at, _)| self.dump.is_none() || !addresses.contains(at));
        let rest = own
            .chain(&self.start().segments)
            .map(|(at, bytes)| (*at, &bytes[..]));
        let all = self.ram().map(|ram| (start, ram)).into_iter().chain(rest);
        all.filter(|(_, bytes)| !bytes.is_empty())
    }

    /// The address that the program's code and names have for a usual one. They differ only if it
    /// is linked at a mirror of RAM.
    pub fn as_linked(&self, address: u32) -> u32 {
        self.executable.as_linked(&(address..address)).start
    }

    /// The addresses outside RAM that an N64 program occupies, which the game maps through the TLB.
    pub fn mapped(&self) -> impl Iterator<Item = Range<u32>> {
        let (ram, parts) = (
            self.console().ram(),
            self.overlays().flat_map(|it| &it.parts),
        );
        let all = parts.map(|part| &part.range).chain(&self.executable.mapped);
        all.filter(move |it| !it.is_empty() && !ram.contains(&it.start))
            .cloned()
    }

    /// The first address in RAM above the executable, its bss, its libraries and every overlay's space.
    pub fn end(&self) -> u32 {
        self.overlays()
            .map(Overlay::end)
            .filter(|end| self.console().ram().contains(&end.wrapping_sub(1)))
            .fold(self.executable.end, u32::max)
    }

    /// Functions to call, in order, before any other: the constructors of the libraries, of a
    /// dynamically linked file and of the overlays, but for those that had run by the time of the
    /// RAM dump.
    pub fn constructors(&self) -> &[u32] {
        &self.start().constructors
    }

    fn start(&self) -> &Start {
        self.derived.start.get_or_init(|| {
            let (mut segments, mut constructors) = match self.dump {
                Some(_) => (vec![], vec![]),
                None => (self.fences(), self.executable.constructors.clone()),
            };
            for overlay in self.overlays().filter(|it| !self.dump_holds(it)) {
                constructors.extend(&overlay.constructors);
                for part in &overlay.parts {
                    let bss = part.range.start + part.bytes.len() as u32..part.range.end;
                    segments.push((part.range.start, part.bytes.clone()));
                    if self.dump.is_some() {
                        segments.push((bss.start, vec![0; bss.len()].into()));
                    }
                }
            }
            Start {
                segments,
                constructors,
            }
        })
    }

    fn dump_holds(&self, overlay: &Overlay) -> bool {
        let functions = (self.table.all().iter())
            .filter(|it| it.overlay.as_deref() == Some(overlay.name()))
            .filter(|it| it.kind == SymbolKind::Function && it.size != 0)
            .map(|it| it.address..it.address.saturating_add(it.size));
        let start = self.console().ram().start;
        (self.ram()).is_some_and(|ram| overlay.is_in(ram, start, &functions.collect::<Vec<_>>()))
    }

    /// A `break` at the end of each absent overlay that has other code close behind it, into which
    /// a call would otherwise slide.
    fn fences(&self) -> Vec<(u32, Bytes)> {
        let loaded = self
            .overlays()
            .flat_map(|it| &it.parts)
            .map(|part| &part.range);
        let filled: Vec<&Range<u32>> = loaded.chain(&self.executable.resident).collect();
        let parts = self.executable.slots.iter().flat_map(|slot| &slot.parts);
        let last_words = parts
            .filter(|it| it.range.len() >= 4)
            .map(|it| (it.range.end - 4) & !3);
        last_words
            .filter(|&at| !filled.iter().any(|it| it.start < at + 4 && at < it.end))
            .filter(|&at| filled.iter().any(|it| it.start.wrapping_sub(at) < NO_CODE))
            .map(|at| {
                (
                    at,
                    Bytes::copy_from_slice(&self.console().byte_order().bytes(BREAK)),
                )
            })
            .collect()
    }
}

/// The word at `address` in the last of these `parts` that has one.
fn word_in<'a>(parts: impl Iterator<Item = (u32, &'a [u8])>, address: u32) -> Option<&'a [u8]> {
    let word =
        |(at, bytes): (u32, &'a [u8])| bytes.get(address.checked_sub(at)? as usize..)?.get(..4);
    parts.filter_map(word).last()
}
