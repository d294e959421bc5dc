//! Writes small ELF and overlay files, field by field.

pub const FUNC: u8 = 0x12;
pub const OBJECT: u8 = 0x11;
pub const NOTYPE: u8 = 0x10;
pub const LOAD: u32 = 1;
pub const PROGRAM_HEADERS: usize = 52;
pub const OVERLAY_BASE: u32 = 0x10_1000;

/// Name, value, size, `st_info` and section index.
pub type Sym = (&'static [u8], u32, u32, u8, u16);

pub fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub fn patched(mut bytes: Vec<u8>, offset: usize, with: &[u8]) -> Vec<u8> {
    bytes[offset..][..with.len()].copy_from_slice(with);
    bytes
}

/// A symbol table and its strings.
fn symbol_table(symbols: &[Sym]) -> (Vec<u8>, Vec<u8>) {
    let (mut table, mut strings) = (vec![0; 16], vec![0]);
    for &(name, value, size, info, section) in symbols {
        let last = u32::from(info) | u32::from(section) << 16;
        table.extend(words(&[strings.len() as u32, value, size, last]));
        strings.extend([name, b"\0"].concat());
    }
    (table, strings)
}

/// Segments are type, address, bytes and memory size. Sections are name, type and bytes; a
/// section's link is the next one. The section table comes last.
fn elf(
    kind: u32,
    flags: u32,
    segments: &[(u32, u32, Vec<u8>, u32)],
    sections: &[(&str, u32, Vec<u8>)],
) -> Vec<u8> {
    let mut file = vec![0; PROGRAM_HEADERS + 32 * segments.len()];
    let mut append = |bytes: &[u8]| {
        file.extend(bytes);
        (file.len() - bytes.len()) as u32
    };
    let mut program_headers = vec![];
    for (kind, address, bytes, size) in segments {
        let length = bytes.len() as u32;
        program_headers.extend([
            *kind,
            append(bytes),
            *address,
            *address,
            length,
            *size,
            7,
            16,
        ]);
    }
    let (mut table, mut names) = (vec![0; 10], vec![0]);
    for (next, (name, kind, bytes)) in (2..).zip(sections) {
        table.extend([
            names.len() as u32,
            *kind,
            0,
            0,
            append(bytes),
            bytes.len() as u32,
            next,
            0,
            1,
            0,
        ]);
        names.extend(name.bytes().chain([0]));
    }
    table.extend([0, 3, 0, 0, append(&names), names.len() as u32, 0, 0, 1, 0]);
    let table_offset = append(&words(&table));
    let count = table.len() as u32 / 10;
    let identity = [
        u32::from_le_bytes(*b"\x7fELF"),
        0x01_0101,
        0,
        0,
        kind | 8 << 16,
        1,
    ];
    let places = [
        segments[0].1 + 8,
        PROGRAM_HEADERS as u32,
        table_offset,
        flags,
    ];
    let sizes = [
        52 | 32 << 16,
        segments.len() as u32 | 40 << 16,
        count | (count - 1) << 16,
    ];
    patched(
        file,
        0,
        &words(&[&identity[..], &places, &sizes, &program_headers].concat()),
    )
}

/// An executable as CodeWarrior links it: two overlays that share addresses and have no bytes.
pub fn game() -> Vec<u8> {
    let (table, strings) = symbol_table(&[
        (b"main", 0x10_0008, 8, FUNC, 1),
        (b"copy", 0x10_0000, 4, OBJECT, 1),
        (b"copy", 0x10_0018, 4, 0xd2, 1),
        (b"copy", 0x10_0010, 4, 0xd2, 1),
        (b"copy", 0x10_0010, 8, 0xd2, 1),
        (b"\x83\x4a\x83\x81\x83\x89", 0x10_0800, 4, OBJECT, 1),
        (b"attack__5EnemyFi", OVERLAY_BASE + 0x40, 8, FUNC, 2),
        (b"init", OVERLAY_BASE + 0x48, 4, FUNC, 2),
        (b"init", OVERLAY_BASE + 0x40, 4, FUNC, 3),
        (b"_gp", 0x10_7000, 0, NOTYPE, 0xfff1),
        (b"undefined", 0, 0, FUNC, 0),
        (b"main.c", 0, 0, 4, 0xfff1),
        (b"section", 0x10_0000, 0, 3, 1),
        (b"", 0x10_0004, 0, NOTYPE, 1),
    ]);
    let segments = [
        (LOAD, 0x10_0000, words(&[1, 2, 3, 4, 5, 6, 7, 8]), 0x1000),
        (LOAD, OVERLAY_BASE, vec![], 0x3000),
        (LOAD, OVERLAY_BASE, vec![], 0x100),
        (LOAD, 0x10_4000, vec![], 0),
    ];
    let sections = [
        ("main", 1, vec![]),
        ("battle.prg", 1, vec![]),
        ("MENU.PRG", 1, vec![]),
        (".symtab", 2, table),
        (".strtab", 3, strings),
        (".reginfo", 0x7000_0006, words(&[0, 0, 0, 0, 0, 0x10_8000])),
    ];
    elf(2, 0x2092_4000, &segments, &sections)
}

/// An overlay for [`game`]: 12 bytes of text that start with `id`, one constructor, 16 of bss.
pub fn overlay(id: u32) -> Vec<u8> {
    let table = OVERLAY_BASE + 0x4c;
    let header = words(&[id, OVERLAY_BASE, 12, 4, 16, table, table + 4]);
    [
        &b"MWo3"[..],
        &header,
        &[0; 32],
        &words(&[id, 0, 0, OVERLAY_BASE + 0x40 + 4 * id]),
    ]
    .concat()
}

/// A shared object with its GOT at 0 and data at 0x40, and relocations of offset, symbol and type.
pub fn library(relocations: &[(u32, u32, u32)]) -> Vec<u8> {
    let (table, strings) = symbol_table(&[
        (b"exported", 0x70, 8, FUNC, 1),
        (b"powf", 0x78, 0, FUNC, 0),
        (b"_Znwj", 0, 0, NOTYPE, 0),
        (b"_ZTVN10__cxxabiv117__class_type_infoE", 0, 0, NOTYPE, 0),
        (b"__gmon_start__", 0, 0, 0x22, 0),
        (b"__stack_chk_guard", 0, 0, OBJECT, 0),
    ]);
    let got = words(&[0, 0x8000_0000, 0x44, 0x70, 0x78, 0, 0, 0, 0]);
    let data = words(&[0x74, 4, 8, 0, u32::MAX]);
    let relocations: Vec<_> = relocations
        .iter()
        .flat_map(|it| [it.0, it.1 << 8 | it.2])
        .collect();
    let mut image = vec![0; 0x400];
    for (at, bytes) in [(0, &got), (0x40, &data), (0x100, &table), (0x200, &strings)] {
        image = patched(image, at, bytes);
    }
    let image = patched(image, 0x300, &words(&relocations));
    let tags = [
        [3, 0],                             // PLTGOT
        [0x7000_000a, 3],                   // LOCAL_GOTNO
        [0x7000_0013, 1],                   // GOTSYM
        [0x7000_0011, 7],                   // SYMTABNO
        [6, 0x100],                         // SYMTAB
        [5, 0x200],                         // STRTAB
        [10, strings.len() as u32],         // STRSZ
        [17, 0x300],                        // REL
        [18, 4 * relocations.len() as u32], // RELSZ
        [25, 0x4c],                         // INIT_ARRAY
        [27, 8],                            // INIT_ARRAYSZ
        [0, 0],
    ];
    let segments = [
        (LOAD, 0, image, 0x500),
        (2, 0x400, words(tags.as_flattened()), 0),
    ];
    elf(3, 0x5000_1007, &segments, &[])
}
