//! The CPU and calling convention that an ELF's flags declare.

use std::fmt;

use crate::error::Parsed;

/// The machine that a program is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Console {
    /// The PlayStation 2.
    Ps2,
    /// A plain MIPS32 system, such as Android's.
    Mips32,
}

/// A calling convention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Abi {
    /// The R5900 under older toolchains: integer and float arguments are numbered separately.
    Eabi64,
    /// The R5900 under current ps2sdk: integer and float arguments are numbered together.
    N32,
    /// Plain MIPS32 with IEEE floats, as on Android.
    O32,
}

const ABI_N32: u32 = 0x20;
const ABI_FIELD: u32 = 0xf000;
const ABI_O32: u32 = 0x1000;
const ABI_EABI64: u32 = 0x4000;
const CPU_FIELD: u32 = 0x00ff_0000;
const CPU_R5900: u32 = 0x0092_0000;
/// MIPS I, MIPS II, MIPS32 and MIPS32 release 2, in the top four bits.
const ARCH_32_BIT: [u32; 4] = [0, 1, 5, 7];
const ARCH_RELEASE_6: [u32; 2] = [9, 10];
const UNSUPPORTED: [(u32, &str); 4] = [
    (0x0400_0000, "MIPS16 code"),
    (0x0200_0000, "microMIPS code"),
    (0x400, "IEEE 754-2008 NaN encoding"),
    (0x200, "64-bit FPU registers"),
];

impl Abi {
    /// The console that uses it.
    pub(crate) fn console(self) -> Console {
        match self {
            Self::Eabi64 | Self::N32 => Console::Ps2,
            Self::O32 => Console::Mips32,
        }
    }

    pub(crate) fn from_flags(flags: u32) -> Parsed<Self> {
        let refuse = |what: &str| Err(format!("ELF flags {flags:#010x}: no support for {what}"));
        let arch = flags >> 28;
        if ARCH_RELEASE_6.contains(&arch) {
            return refuse("MIPS release 6");
        }
        if let Some((_, what)) = UNSUPPORTED.iter().find(|(bit, _)| flags & bit != 0) {
            return refuse(what);
        }
        // Older linkers leave the ABI field empty, which means the platform's usual one.
        match (flags & CPU_FIELD, flags & (ABI_FIELD | ABI_N32)) {
            (CPU_R5900, ABI_EABI64 | 0) => Ok(Self::Eabi64),
            (CPU_R5900, ABI_N32) => Ok(Self::N32),
            (0, ABI_O32 | 0) if ARCH_32_BIT.contains(&arch) => Ok(Self::O32),
            _ => refuse("this CPU and ABI; only the R5900 (EABI64 or n32) and MIPS32 (o32) run"),
        }
    }
}

impl fmt::Display for Abi {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Eabi64 => "eabi64",
            Self::N32 => "n32",
            Self::O32 => "o32",
        })
    }
}
