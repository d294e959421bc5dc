//! Where things lie in the guest's address space.

use std::ops::Range;

/// The size of the RAM of the PS2 and of MIPS32, which starts at address 0.
pub const RAM_SIZE: u32 = 32 << 20;
/// What is added to the addresses of a shared object.
pub const LOAD_BIAS: u32 = 0x0010_0000;
/// The address of the first imported function, counted from the start of RAM. It is outside RAM.
pub const IMPORT_BASE: u32 = 0x0f00_0000;
/// The address of the first imported data object. A machine maps nothing from here up to
/// [`IMPORT_BASE`], so using such an object is a fault at an address that has its name.
pub const IMPORT_DATA_BASE: u32 = 0x0b00_0000;
/// The PS2's scratchpad.
pub const SCRATCHPAD: Range<u32> = 0x7000_0000..0x7000_4000;
/// The other addresses at which the PS2's RAM starts.
pub const RAM_MIRRORS: [u32; 4] = [0x2000_0000, 0x3000_0000, 0x8000_0000, 0xa000_0000];
