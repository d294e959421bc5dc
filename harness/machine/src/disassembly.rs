//! Instructions as text. rabbitizer writes most; it stops short of MIPS32, and of two R5900 forms.

use rabbitizer::{InstrCategory, Instruction};
use shakedown_program::Abi;

use crate::isa::word::Word;
use crate::register::Register;

/// The fixed bits, their mask, and the text. See [`operand`] for what follows a `%`.
type Form = (u32, u32, &'static str);

const R5900: [Form; 2] = [
    (0x0000_0019, 0xfc00_07ff, "multu %d, %s, %t"),
    (0x4600_0004, 0xffe0_003f, "sqrt.s %D, %T"),
];

const MIPS32: [Form; 30] = [
    (0x0000_0001, 0xfc02_07ff, "mov%w %d, %s, %c"),
    (0x0020_0002, 0xffe0_003f, "ror %d, %t, %a"),
    (0x0000_0046, 0xfc00_07ff, "rorv %d, %t, %s"),
    (0x7000_0000, 0xfc00_ffff, "madd %s, %t"),
    (0x7000_0001, 0xfc00_ffff, "maddu %s, %t"),
    (0x7000_0002, 0xfc00_07ff, "mul %d, %s, %t"),
    (0x7000_0004, 0xfc00_ffff, "msub %s, %t"),
    (0x7000_0005, 0xfc00_ffff, "msubu %s, %t"),
    (0x7000_0020, 0xfc00_07ff, "clz %d, %s"),
    (0x7000_0021, 0xfc00_07ff, "clo %d, %s"),
    (0x7c00_0000, 0xfc00_003f, "ext %t, %s, %a, %e"),
    (0x7c00_0004, 0xfc00_003f, "ins %t, %s, %a, %i"),
    (0x7c00_00a0, 0xffe0_07ff, "wsbh %d, %t"),
    (0x7c00_0420, 0xffe0_07ff, "seb %d, %t"),
    (0x7c00_0620, 0xffe0_07ff, "seh %d, %t"),
    (0x4460_0000, 0xffe0_07ff, "mfhc1 %t, %S"),
    (0x44e0_0000, 0xffe0_07ff, "mthc1 %t, %S"),
    (0x4500_0000, 0xffe2_0000, "bc1%w %c, %b"),
    (0x4502_0000, 0xffe2_0000, "bc1%wl %c, %b"),
    (0x4600_0011, 0xffc2_003f, "mov%w.%f %D, %S, %c"),
    (0x4600_0012, 0xffc0_003f, "movz.%f %D, %S, %t"),
    (0x4600_0013, 0xffc0_003f, "movn.%f %D, %S, %t"),
    (0x4600_0030, 0xffc0_00f0, "c.%n.%f %C, %S, %T"),
    (0x4c00_0000, 0xfc00_f83f, "lwxc1 %D, %t(%s)"),
    (0x4c00_0001, 0xfc00_f83f, "ldxc1 %D, %t(%s)"),
    (0x4c00_0008, 0xfc00_07ff, "swxc1 %S, %t(%s)"),
    (0x4c00_0009, 0xfc00_07ff, "sdxc1 %S, %t(%s)"),
    (0x4c00_0020, 0xfc00_0026, "%m.%F %D, %R, %S, %T"),
    (0x041f_0000, 0xfc1f_0000, "synci %o(%s)"),
    (0x7c00_003b, 0xffe0_07ff, "rdhwr %t, $%h"),
];

const CONDITIONS: [&str; 16] = [
    "f", "un", "eq", "ueq", "olt", "ult", "ole", "ule", "sf", "ngle", "seq", "ngl", "lt", "nge",
    "le", "ngt",
];

/// `target` names where a branch goes.
pub fn text(abi: Abi, address: u32, word: Word, target: Option<&str>) -> String {
    let (forms, category) = match abi {
        Abi::O32 => (&MIPS32[..], InstrCategory::CPU),
        _ => (&R5900[..], InstrCategory::R5900),
    };
    if let Some((.., form)) = forms.iter().find(|(bits, mask, _)| word.0 & mask == *bits) {
        let mut parts = form.split('%');
        let start = parts.next().unwrap_or_default().to_owned();
        return parts.fold(start, |text, part| {
            let (code, rest) = part.split_at(1);
            text + &operand(code, word, target) + rest
        });
    }
    let instruction = Instruction::new(word.0, address, category);
    if !instruction.is_valid() {
        return format!(".word {:#010x}", word.0);
    }
    // What an assembler might not give back is written as `.word N # the instruction # remarks`.
    let text = instruction.disassemble(target, 0);
    let commented = text
        .strip_prefix(".word")
        .and_then(|rest| rest.split('#').nth(1));
    let words = commented.unwrap_or(&text).split_whitespace();
    words.collect::<Vec<_>>().join(" ")
}

fn operand(code: &str, w: Word, target: Option<&str>) -> String {
    let general = |number: usize| format!("${}", Register::Gpr(number as u8));
    let pick = |names: &[&str], shift| names[w.field(shift) % names.len()].to_owned();
    match code {
        "s" => general(w.rs()),
        "t" => general(w.rt()),
        "d" => general(w.rd()),
        "R" => format!("$f{}", w.rs()),
        "S" => format!("$f{}", w.fs()),
        "T" => format!("$f{}", w.ft()),
        "D" => format!("$f{}", w.fd()),
        // The condition bit that is tested, and the one that is set.
        "c" => format!("$fcc{}", w.field(18) & 7),
        "C" => format!("$fcc{}", w.field(8) & 7),
        // A shift or a field's position, the sizes of `ext` and `ins`, and other plain numbers.
        "a" => w.sa().to_string(),
        "e" => (w.rd() + 1).to_string(),
        "i" => (w.rd() as i32 + 1 - w.sa() as i32).to_string(),
        "h" => w.rd().to_string(),
        "o" => (w.signed() as i64).to_string(),
        // Parts of the name.
        "w" => pick(&["f", "t"], 16),
        "f" => pick(&["s", "d"], 21),
        "F" => pick(&["s", "d"], 0),
        "m" => pick(&["madd", "msub", "nmadd", "nmsub"], 3),
        "n" => pick(&CONDITIONS, 0),
        _ => target.unwrap_or_default().to_owned(),
    }
}
