//! A small assembler, so that tests read as code and need no cross compiler.
//!
//! Statements end at a `;` or a line's end. `name:` is a symbol and `.name:` a local label.
//! A number alone is a word, and `li` is always two.

use std::collections::HashMap;
use std::sync::LazyLock;

use shakedown_machine::{Abi, Machine, Model, Program, Register};

pub const CODE: u32 = 0x10_0000;
pub const DATA: u32 = 0x20_0000;

type Labels<'a> = HashMap<&'a str, u32>;

pub struct Opcode {
    pub name: &'static str,
    pub fields: &'static str,
    bits: u32,
    is_mips32: bool,
}

impl Opcode {
    /// The word at `pc` with a value for each field, and a mask for most of VU0's arithmetic.
    pub fn with_operands(&self, pc: u32, mut value: impl FnMut(char) -> u32) -> u32 {
        let mask = match self.name {
            "vilwr" | "viswr" => 8,
            "vopmula" | "vopmsub" | "vclipw" => 14,
            name if name.starts_with('v') && self.fields == "adt" && !name.starts_with("vi") => 13,
            _ => 0,
        };
        let fields = self
            .fields
            .chars()
            .map(|field| place(field, (value(field), 0), pc));
        fields.fold(self.bits | mask << 21, |word, bits| word | bits)
    }
}

/// Every instruction of the CPU that `abi` implies. The PS1 and the N64 get all of any CPU.
pub fn opcodes(abi: Abi) -> &'static [Opcode] {
    static TABLES: LazyLock<[Vec<Opcode>; 3]> =
        LazyLock::new(|| ["r5900", "mips32", "older"].map(table));
    &TABLES[match abi {
        Abi::Eabi64 | Abi::N32 => 0,
        Abi::O32 => 1,
        Abi::O32Soft | Abi::O32Big => 2,
    }]
}

fn table(cpu: &str) -> Vec<Opcode> {
    let mut table = Vec::new();
    for line in include_str!("opcodes.txt").lines() {
        let mut words = line.split_whitespace();
        if words
            .next()
            .is_some_and(|of| of == cpu || of == "both" || cpu == "older" && of != "#")
        {
            let fields = words.next().unwrap().trim_matches('-');
            table.extend(words.map(|entry| {
                let (name, bits) = entry.split_once('=').unwrap();
                let bits = u32::from_str_radix(bits, 16).unwrap();
                Opcode {
                    name,
                    fields,
                    bits,
                    is_mips32: line.starts_with("mips32"),
                }
            }));
        }
    }
    table.sort_by_key(|it| cpu == "older" && !it.is_mips32);
    table
}

/// The words of `source` at [`CODE`].
pub fn assemble(abi: Abi, source: &str) -> Vec<u32> {
    assemble_with_labels(abi, source).0
}

/// `source` at [`CODE`], with its symbols.
pub fn program(abi: Abi, source: &str) -> Program {
    let (words, labels) = assemble_with_labels(abi, source);
    let order = abi.console().byte_order();
    let mut segments = vec![(
        CODE,
        words
            .into_iter()
            .flat_map(|word| order.bytes(word))
            .collect(),
    )];
    if abi.console().ram().start != 0 {
        // The N64 maps only what a program has, and the PS1 needs a reason for more than 2 MB.
        segments.push((DATA, vec![0; 0x1000]));
    }
    let program = Program::from_segments("test", abi, Some(DATA), segments).unwrap();
    let symbols: String = (labels.iter().filter(|(name, _)| !name.starts_with('.')))
        .map(|(name, address)| format!("{address:08x} T {name}\n"))
        .collect();
    if symbols.is_empty() {
        return program;
    }
    program
        .with_symbol_bytes("test", symbols.as_bytes())
        .unwrap()
}

/// A PS2 with `source` loaded.
pub fn ps2(source: &str) -> Machine {
    machine(Abi::Eabi64, source)
}

pub fn machine(abi: Abi, source: &str) -> Machine {
    let mut machine = Machine::new(&program(abi, source), Model::Console).unwrap();
    // A trace makes it step, so tests reach both tiers.
    machine.driver().translate_after(0);
    machine
}

fn assemble_with_labels(abi: Abi, source: &str) -> (Vec<u32>, Labels<'_>) {
    let (mut labels, mut statements, mut pc) = (Labels::new(), Vec::new(), CODE);
    for mut statement in source.split([';', '\n']).map(str::trim) {
        while let Some((label, rest)) = statement.split_once(':') {
            labels.insert(label, pc);
            statement = rest.trim();
        }
        if !statement.is_empty() {
            statements.push((pc, statement));
            pc += if statement.starts_with("li ") { 8 } else { 4 };
        }
    }
    let mut words = Vec::new();
    for (pc, statement) in statements {
        let (name, rest) = statement.split_once(' ').unwrap_or((statement, ""));
        let rest = rest.replace("++", "").replace("--", "");
        let operands: Vec<_> = (rest.split([',', ' ', '(', ')']))
            .filter(|token| !["", "ACC", "Q", "I", "R"].contains(token))
            .map(|token| operand(token, &labels))
            .collect();
        match (name, &operands[..]) {
            ("li", &[(register, _), (value, _)]) => words.extend([
                encode(abi, pc, "lui", &[(register, 0), (value >> 16, 0)]),
                encode(abi, pc, "ori", &[(register, 0), (register, 0), (value, 0)]),
            ]),
            _ => words.push(number(name).unwrap_or_else(|| encode(abi, pc, name, &operands))),
        }
    }
    (words, labels)
}

fn encode(abi: Abi, pc: u32, name: &str, operands: &[(u32, u32)]) -> u32 {
    let masked = name.split_once('.').filter(|_| name.starts_with('v'));
    let (name, lanes) = masked.unwrap_or((name, ""));
    let opcode = opcodes(abi).iter().find(|opcode| opcode.name == name);
    let opcode = opcode.unwrap_or_else(|| panic!("no instruction {name}"));
    assert_eq!(opcode.fields.len(), operands.len(), "operands of {name}");
    let mask = lanes.chars().map(|name| 1 << (24 - lane(name).unwrap()));
    let fields = opcode.fields.chars().zip(operands);
    let fields = fields.map(|(field, &operand)| place(field, operand, pc));
    mask.chain(fields)
        .fold(opcode.bits, |word, bits| word | bits)
}

/// The bits that a value and its lane make in one field of the instruction at `pc`.
fn place(field: char, (value, lane): (u32, u32), pc: u32) -> u32 {
    let five = value & 31;
    match field {
        's' => five << 21,
        't' => five << 16,
        'd' => five << 11,
        'a' => five << 6,
        'D' => five << 11 | lane << 21,
        'T' => five << 16 | lane << 23,
        'c' => (value & 7) << 8,
        'C' => (value & 7) << 18,
        'i' => value & 0xffff,
        'b' => value.wrapping_sub(pc + 4) >> 2 & 0xffff,
        'j' => value >> 2 & 0x03ff_ffff,
        _ => panic!("no field {field}"),
    }
}

fn lane(name: char) -> Option<u32> {
    "xyzw".find(name).map(|lane| lane as u32)
}

fn number(text: &str) -> Option<u32> {
    match text.strip_prefix("0x") {
        Some(hex) => u32::from_str_radix(hex, 16).ok(),
        None => text.parse::<i32>().ok().map(|value| value as u32),
    }
}

/// A label's address, a number or a register's number, and the lane that follows it.
fn operand(token: &str, labels: &Labels) -> (u32, u32) {
    let general = || (0..32).find(|&n| Register::Gpr(n).to_string() == token);
    let plain = labels.get(token).copied().or_else(|| number(token));
    if let Some(value) = plain.or_else(|| general().map(u32::from)) {
        return (value, 0);
    }
    let register = number(token.trim_matches(char::is_alphabetic));
    let register = register.unwrap_or_else(|| panic!("no operand {token}"));
    (register, token.chars().last().and_then(lane).unwrap_or(0))
}
