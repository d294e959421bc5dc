//! Tiny stripped PS2 executables, made of instruction words.

pub const BASE: u32 = 0x10_0000;
/// Holds no code. The programs print by calling it, so tests hook it as `write`.
pub const WRITE: &str = "--hook 0x200000=write";

pub const NOP: u32 = 0;
/// `jr ra`
pub const RETURN: u32 = 0x03e0_0008;
/// `b .; nop`
pub const SPIN: [u32; 2] = [0x1000_ffff, NOP];
/// `write(1, BASE + 0x100, 3)`, which prints the text that [`elf`] puts there.
pub const SAY_HI: [u32; 5] = [
    0x2404_0001, // li a0, 1
    0x3c05_0010, // lui a1, 0x10
    0x34a5_0100, // ori a1, 0x100
    0x0c08_0000, // jal 0x200000
    0x2406_0003, // li a2, 3
];

/// `li a0, status; li v1, 4; syscall`
pub fn exit(status: u32) -> [u32; 3] {
    [0x2404_0000 | status, 0x2403_0004, 0x0000_000c]
}

/// An EABI64 executable that starts with `code`, and has `hi\n` at `BASE + 0x100`.
pub fn elf(code: &[&[u32]]) -> Vec<u8> {
    let mut body = code.concat();
    body.resize(0x40, NOP);
    body.push(u32::from_le_bytes(*b"hi\n\0"));
    let size = 4 * body.len() as u32;
    #[rustfmt::skip]
    let headers = [
        u32::from_le_bytes(*b"\x7fELF"), 0x0001_0101, 0, 0,
        // An executable for MIPS; version, entry, the two tables' offsets, flags, sizes and counts.
        0x0008_0002, 1, BASE, 52, 0, 0x2092_4001, 0x0020_0034, 0x0028_0001, 0,
        // The one segment.
        1, 84, BASE, BASE, size, size, 7, 4,
    ];
    let words = headers.iter().chain(&body);
    words.flat_map(|word| word.to_le_bytes()).collect()
}
