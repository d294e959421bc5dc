//! Loads MIPS executables, overlays and symbol files.
//!
//! A [`Program`] is the starting state of a machine and the names for its addresses. Nothing here
//! runs guest code.
//!
//! ```no_run
//! # use shakedown_program::Program;
//! let program = Program::open("disc/GAME.ELF")?
//!     .with_symbols("config/symbol_addrs.txt")?
//!     .with_overlay("battle")?;
//! let address = program.address("Camera::update+0x10")?;
//! println!("{}", program.describe(address));
//! # Ok::<(), shakedown_program::Error>(())
//! ```

mod abi;
mod console;
mod dump;
mod elf;
mod error;
mod files;
mod input;
mod layout;
mod number;
pub mod object;
mod overlay;
mod program;
mod psx_exe;
mod symbol_file;
mod symbols;

pub use abi::Abi;
pub use console::{ByteOrder, Console};
pub use elf::{Import, Mapping, ProgramHeader, TLS_OFFSET};
pub use error::{Error, Result};
pub use files::Files;
pub use layout::{IMPORT_BASE, IMPORT_DATA_BASE, LOAD_BIAS, RAM_SIZE, SCRATCHPAD};
pub use number::parse_number;
pub use overlay::Overlay;
pub use program::Program;
pub use symbols::{Symbol, SymbolKind};
