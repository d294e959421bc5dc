//! Thread-local storage, laid out for one thread as the MIPS ABI has it.

use goblin::elf::program_header::PT_TLS;

use super::Module;
use crate::elf::Executable;
use crate::error::Parsed;
use crate::{Symbol, SymbolKind};

/// The thread pointer lies this far past the first block.
const POINTER_OFFSET: u32 = 0x7000;
/// What `__tls_get_addr` adds to an offset.
pub const TLS_OFFSET: u32 = 0x8000;
/// Room before the first block for the C library's record of the thread.
const CONTROL_SIZE: u32 = 4096;

/// Gives each module's thread-local variables their place, if the program has or uses any.
pub(super) fn place(modules: &mut [Module], executable: &mut Executable) -> Parsed<()> {
    if !modules.iter().any(Module::uses_tls) {
        return Ok(());
    }
    // The table of blocks has two words an entry: its length, its generation, one for each module,
    // and a last one at address 0 for variables that no module defines.
    let length = modules.len() as u32 + 1;
    let table = executable.reserve(8 * (u64::from(length) + 2), 8)?;
    let control = executable.reserve(CONTROL_SIZE.into(), CONTROL_SIZE)?;
    let first = control + CONTROL_SIZE;
    let mut entries = vec![length, 0, 0, 0];
    for module in modules.iter_mut() {
        if let Some(header) = module.file.program_header(PT_TLS) {
            let alignment = header.p_align.clamp(1, CONTROL_SIZE.into()) as u32;
            module.tls = executable.reserve(header.p_memsz.max(header.p_filesz), alignment)?;
        }
        entries.extend([module.tls, 0]);
    }
    let bytes: Vec<_> = entries.into_iter().flat_map(u32::to_le_bytes).collect();
    let to_table = (table + 8).to_le_bytes().to_vec();
    (executable.segments).extend([(table, bytes.into()), (first - 8, to_table.into())]);
    executable.thread_pointer = Some(first + POINTER_OFFSET);
    let name = "__thread_control_block".into();
    (modules[0].symbols).push(Symbol::new(name, table, first - table, SymbolKind::Object));
    Ok(())
}

/// Gives a relocated module's variables their first values.
pub(super) fn fill(module: &Module, executable: &mut Executable) -> Parsed<()> {
    if let Some(header) = module.file.program_header(PT_TLS) {
        let what = "the thread-local data";
        let bytes = module.image.get(what, header.p_vaddr, header.p_filesz)?;
        executable
            .segments
            .push((module.tls, bytes.to_vec().into()));
    }
    Ok(())
}
