//! Code that runs once, and more code than fits the translator's buffer.

use std::fs;

use anyhow::Result;
use shakedown_fixtures::KERNELS;

use crate::measure::{Cli, best};
use crate::table::{self, Figure::Seconds, Target};

const START: u32 = 0x10_0000;
const INSTRUCTIONS: usize = 200_000;
const FUNCTIONS: u32 = 8000;
const CALLS: u32 = 800_000;
const RETURN: [u32; 2] = [0x03e0_0008, 0];

/// Four words each, which are repeated.
#[rustfmt::skip]
const MIXES: [(&str, [u32; 4]); 3] = [
    // sll v1, v0, 5; addu v0, v0, v1; xori v0, v0, 0x55; addiu v0, v0, 7
    ("Arithmetic", [0x0002_1940, 0x0043_1021, 0x3842_0055, 0x2442_0007]),
    // lw v1, -16(sp); addiu v1, v1, 7; sw v1, -16(sp); addu v0, v0, v1
    ("Loads and stores", [0x8fa3_fff0, 0x2463_0007, 0xafa3_fff0, 0x0043_1021]),
    // andi v1, v0, 64; beqz v1, the next four; addiu v0, v0, 7; xori v0, v0, 0x15
    ("Branches", [0x3043_0040, 0x1060_0002, 0x2442_0007, 0x3842_0015]),
];

/// `other` is another build of the command, to be the baseline of code that runs once.
pub fn print(cli: &Cli, other: Option<&Cli>) -> Result<()> {
    let title = "Code that runs once: time of one instruction";
    match other {
        Some(_) => table::ratios(title, "Code", "Other build"),
        None => table::header(title, &["Code", "Measured"]),
    }
    for (work, mix) in MIXES {
        let code = [&RETURN[..], &mix.repeat(INSTRUCTIONS / 4), &RETURN].concat();
        let time = |cli| Ok(Seconds(call_time(cli, &code, "")? / INSTRUCTIONS as f64));
        let ours: Result<_> = time(cli);
        match other {
            Some(other) => table::ratio(work, ours?, time(other)?, Target::AtMost(0.1)),
            None => println!("| {work} | {} |", ours?),
        }
    }

    let code = many_functions();
    let time = |count| call_time(cli, &code, &format!("{} {count}", CALLS / count));
    table::ratios("Many functions", "Work, and its baseline", "Baseline");
    table::ratio(
        "800,000 calls over 8,000 functions, against 2,000",
        Seconds(time(FUNCTIONS)?),
        Seconds(time(FUNCTIONS / 4)?),
        Target::AtMost(2.5),
    );
    Ok(())
}

/// `code` holds an empty function and then the one to time. Calling the first gives the cost of
/// the process, which is taken off.
fn call_time(cli: &Cli, code: &[u32], arguments: &str) -> Result<f64> {
    fs::write(cli.folder.path().join("code.elf"), executable(code))?;
    let call = |at: u32| cli.time(&format!("call code.elf {at:#x} {arguments}"), 0);
    let [whole, empty] = best(5, [&mut || call(START + 8), &mut || call(START)])?;
    Ok(whole - empty)
}

/// After the empty function, `f(passes, count)` calls the first `count` of many small functions.
#[rustfmt::skip]
fn many_functions() -> Vec<u32> {
    let mut code = RETURN.to_vec();
    code.extend([
        0x03e0_a025,               // move s4, ra
        0x3c19_0000 | START >> 16, // lui t9, START
        0x3739_0100,               // ori t9, t9, 0x100
        0x00a0_8825,               // move s1, a1
        0x0320_f809, 0x2631_ffff,  // jalr t9; addiu s1, s1, -1
        0x1620_fffd, 0x2739_0020,  // bnez s1, the jalr; addiu t9, t9, 32
        0x2484_ffff,               // addiu a0, a0, -1
        0x1480_fff7, 0,            // bnez a0, the lui
        0x0280_0008, 0,            // jr s4
    ]);
    code.resize(0x100 / 4, 0);
    for number in 0..FUNCTIONS {
        code.extend([
            0x0002_1940, 0x0043_1021,        // sll v1, v0, 5; addu v0, v0, v1
            0x3043_0040,                     // andi v1, v0, 64
            0x1060_0002, 0,                  // beqz v1, the jr
            0x3842_0000 | number,            // xori v0, v0, number
            RETURN[0], 0x2442_0000 | number, // jr ra; addiu v0, v0, number
        ]);
    }
    code
}

/// A PS2 executable of one segment.
fn executable(code: &[u32]) -> Vec<u8> {
    const HEADERS: u32 = 52 + 32;
    let size = 4 * code.len() as u32;
    // From e_entry on: one program header, no sections, and the flags of the kernels.
    let flags = u32::from_le_bytes([36, 37, 38, 39].map(|at| KERNELS[at]));
    let header = [START, 52, 0, flags, 52 | 32 << 16, 1, 0];
    let segment = [1, HEADERS, START, START, size, size, 5, 4];
    let words = header.iter().chain(&segment).chain(code);
    let mut file = KERNELS[..24].to_vec();
    file.extend(words.flat_map(|word| word.to_le_bytes()));
    file
}
