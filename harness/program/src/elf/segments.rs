//! Puts a file's segments in RAM, less the bytes of its overlays.

use goblin::elf::program_header::PT_LOAD;
use goblin::elf::section_header::SHT_NOTE;

use super::file::File;
use super::overlays::Overlays;
use super::{Executable, ProgramHeader, SHT_MIPS_ABIFLAGS, SHT_MIPS_REGINFO};
use crate::error::Parsed;
use crate::layout::RAM_SIZE;

impl Executable {
    pub(super) fn load_segments(&mut self, file: &File, overlays: &Overlays) -> Parsed<()> {
        let (mut total, console) = (0, self.abi.console());
        for (index, header) in file.program_headers.iter().enumerate() {
            let (address, size) = (header.p_vaddr + u64::from(self.bias), header.p_memsz);
            let (offset, file_size) = (header.p_offset, header.p_filesz);
            self.program_headers.push(ProgramHeader {
                kind: header.p_type,
                offset: offset as u32,
                address: header.p_vaddr as u32,
                file_size: file_size as u32,
                memory_size: size as u32,
            });
            let scratchpad = &console.facts().scratchpad;
            let in_scratchpad =
                address >= scratchpad.start.into() && address + size <= scratchpad.end.into();
            if header.p_type != PT_LOAD || file_size == 0 && (size == 0 || in_scratchpad) {
                continue;
            }
            let what = format!("segment {index}");
            let bytes = file.slice(&what, offset, file_size)?;
            if file_size > size {
                return Err(format!(
                    "{what}: file size {file_size:#x} exceeds memory size {size:#x}"
                ));
            }
            let range = console.place(address, size);
            let is_astray = range.is_err() || address < console.ram().start.into();
            if is_astray && only_describes_the_file(file, header)
                || (console.facts().is_for_the_medium)(header, bytes, range.is_ok())
            {
                continue;
            }
            let mut add = |executable: &mut Self, address, size, bytes: &[u8]| {
                // Segments may overlap, so each one fitting in RAM does not bound their sum.
                total += bytes.len();
                if total > 2 * RAM_SIZE as usize {
                    return Err("the segments' bytes pass the limit of 64 MiB".into());
                }
                executable.add_segment(address, size, executable.bytes.slice_ref(bytes))
            };
            let place = |problem: String| format!("{what}: {problem}");
            let pieces = overlays.outside(offset..offset + file_size);
            if pieces.iter().map(|it| it.end - it.start).sum::<u64>() == file_size {
                add(self, address, size, bytes).map_err(place)?;
                continue;
            }
            if let Ok(range) = range {
                self.occupy(range);
            }
            for piece in pieces {
                let (start, end) = (piece.start - offset, piece.end - offset);
                let bytes = &bytes[start as usize..end as usize];
                // Zeros next to an overlay are padding.
                if bytes.iter().any(|byte| *byte != 0) {
                    add(self, address + start, end - start, bytes).map_err(place)?;
                }
            }
        }
        Ok(())
    }
}

/// GNU ld leaves the headers, `.MIPS.abiflags` and `.reginfo` at its default address when told
/// where the code goes. No program reads them.
fn only_describes_the_file(file: &File, header: &goblin::elf::ProgramHeader) -> bool {
    let range = header.p_vaddr..header.p_vaddr + header.p_memsz;
    let mut inside = (file.sections.iter())
        .filter(|it| it.is_alloc() && it.sh_size != 0 && range.contains(&it.sh_addr))
        .peekable();
    inside.peek().is_some()
        && inside.all(|it| matches!(it.sh_type, SHT_MIPS_ABIFLAGS | SHT_MIPS_REGINFO | SHT_NOTE))
}
