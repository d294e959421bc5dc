//! The PS-X EXE files of PS1 discs: a header, and then the bytes of one segment.

use bytes::Bytes;

use crate::Abi;
use crate::elf::Executable;
use crate::error::Parsed;
use crate::input::word;

pub(crate) const MAGIC: &[u8] = b"PS-X EXE";
const HEADER_SIZE: usize = 0x800;

pub(crate) fn load(bytes: &Bytes) -> Parsed<Executable> {
    let [entry, gp, address, size, bss, bss_size] =
        [0x10, 0x14, 0x18, 0x1c, 0x28, 0x2c].map(|at| word(bytes, at).unwrap_or(0));
    let (end, length) = (HEADER_SIZE + size as usize, bytes.len());
    // The size counts whole sectors, and some tools do not fill the last one.
    if length < HEADER_SIZE || length.next_multiple_of(HEADER_SIZE) < end {
        return Err(format!(
            "truncated: the file ends at {length:#x}, and its header says {end:#x}"
        ));
    }
    let mut executable = Executable {
        bytes: bytes.clone(),
        entry,
        gp: Some(gp).filter(|&gp| gp != 0 && gp != u32::MAX),
        ..Executable::empty(Abi::O32Soft)
    };
    let text = bytes.slice(HEADER_SIZE..end.min(length));
    let in_header = |problem| format!("the header: {problem}");
    (executable.add_segment(address.into(), size.into(), text)).map_err(in_header)?;
    if bss_size != 0 {
        (executable.add_segment(bss.into(), bss_size.into(), Bytes::new())).map_err(in_header)?;
    }
    Ok(executable)
}
