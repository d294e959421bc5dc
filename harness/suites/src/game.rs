//! Loads .hack//Infection or its stand-in, and finds things in it.

use shakedown_diff::prelude::*;

/// The overlay with the player and the map.
const OVERLAY: &str = "gcmn";
/// The retail addresses hold only in a build with this `gp`. Later volumes move everything.
const RETAIL_GP: u32 = 0x0037_faf0;

/// A symbol, and its address in `SLUS_202.67` as Toyz/piney_apples found it.
pub(crate) struct Known(pub &'static str, pub u32);

impl Known {
    /// The symbol's address, or the retail one if the symbol is absent and the layout is retail's.
    pub fn address(self, machine: &Machine) -> Result<u32> {
        let (Self(name, retail), program) = (self, machine.program());
        if program.gp() == Some(RETAIL_GP) && program.find_symbol(name)?.is_none() {
            return Ok(retail);
        }
        Ok(program.symbol(name)?.address)
    }

    /// The same, as a variable.
    pub fn global<T>(self, machine: &Machine) -> Result<Ptr<T>> {
        self.address(machine).map(Ptr::new)
    }
}

/// The embedded stand-in, with its overlay.
pub(crate) fn stand_in() -> Result<Program> {
    let program = Program::from_bytes("STANDIN.ELF", shakedown_fixtures::CAMERA)?;
    Ok(program.with_overlay_bytes(OVERLAY, shakedown_fixtures::CAMERA_OVERLAY)?)
}

/// Loads the overlay from beside the executable, unless it is loaded already.
pub(crate) fn with_overlay(program: Program) -> Result<Program> {
    match program.overlay() {
        Some(_) => Ok(program),
        None => Ok(program.with_overlay(OVERLAY)?),
    }
}

/// As [`with_overlay`], for a suite that can do without.
pub(crate) fn with_any_overlay(program: Program) -> Result<Program> {
    match program.has_overlay(OVERLAY) {
        true => with_overlay(program),
        false => Ok(program),
    }
}
