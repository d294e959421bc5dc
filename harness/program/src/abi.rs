//! The console and calling convention that an ELF file is for.

use std::fmt;

use crate::error::Parsed;
use crate::{ByteOrder, Console};

/// A calling convention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Abi {
    /// The R5900 under older toolchains: integer and float arguments are numbered separately.
    Eabi64,
    /// The R5900 under current ps2sdk: integer and float arguments are numbered together.
    N32,
    /// Plain MIPS32 with IEEE floats, as on Android.
    O32,
    /// The PS1: o32 with floats in integer registers.
    O32Soft,
    /// The N64: o32, big-endian.
    O32Big,
}

/// What an ELF file says of its machine.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Marks {
    pub flags: u32,
    pub order: ByteOrder,
    /// GNU's number for its float convention.
    pub floats: Option<u8>,
    /// Whether its code lies at 0x80000000 or above. An object that is not linked has no answer.
    pub is_high: Option<bool>,
}

const POSITION_INDEPENDENT: u32 = 6;
const ABI_N32: u32 = 0x20;
const ABI_FIELD: u32 = 0xf000;
const ABI_O32: u32 = 0x1000;
const ABI_EABI64: u32 = 0x4000;
const CPU_FIELD: u32 = 0x00ff_0000;
const CPU_R5900: u32 = 0x0092_0000;
const MIPS_1: u32 = 0;
const MIPS_3: u32 = 2;
/// MIPS I, MIPS II, MIPS32 and MIPS32 release 2, in the top four bits.
const ARCH_32_BIT: [u32; 4] = [MIPS_1, 1, 5, 7];
const ARCH_RELEASE_6: [u32; 2] = [9, 10];
const UNSUPPORTED: [(u32, &str); 4] = [
    (0x0400_0000, "MIPS16 code"),
    (0x0200_0000, "microMIPS code"),
    (0x400, "IEEE 754-2008 NaN encoding"),
    (0x200, "64-bit FPU registers"),
];

const SOFT_FLOAT: u8 = 3;
const WIDE_FLOATS: [u8; 3] = [4, 6, 7];

impl Abi {
    /// Every convention.
    pub const ALL: [Self; 5] = [
        Self::Eabi64,
        Self::N32,
        Self::O32,
        Self::O32Soft,
        Self::O32Big,
    ];

    /// The console that uses it.
    pub fn console(self) -> Console {
        match self {
            Self::Eabi64 | Self::N32 => Console::Ps2,
            Self::O32 => Console::Mips32,
            Self::O32Soft => Console::Ps1,
            Self::O32Big => Console::N64,
        }
    }
}

impl Marks {
    /// The float convention that the `.MIPS.abiflags` or else the `.gnu.attributes` give.
    pub fn floats_in(flags: Option<&[u8]>, attributes: Option<&[u8]>) -> Option<u8> {
        const IN_FLAGS: usize = 7;
        /// The first attribute of the first vendor, where GNU tools put tag 4.
        const IN_ATTRIBUTES: usize = 14;
        let attribute = match attributes.and_then(|it| it.get(IN_ATTRIBUTES..)) {
            Some([4, value, ..]) => Some(value),
            _ => None,
        };
        flags.and_then(|it| it.get(IN_FLAGS)).or(attribute).copied()
    }

    /// The convention on the console that the user `wanted`, or else on the one that fits.
    pub fn abi(self, wanted: Option<Console>) -> Parsed<Abi> {
        if ARCH_RELEASE_6.contains(&(self.flags >> 28)) {
            return self.refuse("MIPS release 6");
        }
        if let Some((_, what)) = UNSUPPORTED.iter().find(|(bit, _)| self.flags & bit != 0) {
            return self.refuse(what);
        }
        let console = wanted.map_or_else(|| self.console(), Ok)?;
        if console.byte_order() != self.order {
            let order = format!("{:?}-endian", self.order).to_lowercase();
            return Err(format!("the ELF header: {order}, unlike the {console}"));
        }
        // Older linkers leave the ABI field empty, which means the platform's usual one.
        let abi = match (console, self.flags & (ABI_FIELD | ABI_N32)) {
            (Console::Ps2, ABI_EABI64 | 0) => Abi::Eabi64,
            (Console::Ps2, ABI_N32) => Abi::N32,
            (Console::Mips32, ABI_O32 | 0) => Abi::O32,
            (Console::Ps1, ABI_O32 | 0) => Abi::O32Soft,
            (Console::N64, ABI_O32 | 0) => Abi::O32Big,
            _ => return self.refuse(&format!("this CPU and ABI on the {console}")),
        };
        // Other float conventions use the registers otherwise, so a call would compute with garbage.
        let unsupported = match self.floats {
            Some(SOFT_FLOAT) if console != Console::Ps1 => {
                "the soft-float calling convention but on the PS1 (--console ps1)"
            }
            Some(kind) if WIDE_FLOATS.contains(&kind) => "64-bit FPU registers, as from -mfp64",
            _ => return Ok(abi),
        };
        Err(format!("the ABI flags: no support for {unsupported}"))
    }

    /// Assemblers mark PS1 code as hard float unless they are told otherwise, so its addresses count.
    fn console(self) -> Parsed<Console> {
        let (arch, cpu) = (self.flags >> 28, self.flags & CPU_FIELD);
        let ask = |why| {
            Err(format!(
                "is it for the PS1 or for MIPS32? {why}; say which with --console ps1 or --console mips32"
            ))
        };
        match self.order {
            ByteOrder::Big if cpu == 0 && arch <= MIPS_3 => Ok(Console::N64),
            ByteOrder::Big => {
                self.refuse("big-endian code but the N64's, which is MIPS I to III (--console n64)")
            }
            _ if cpu == CPU_R5900 => Ok(Console::Ps2),
            _ if cpu != 0 || !ARCH_32_BIT.contains(&arch) => {
                self.refuse("this CPU and ABI; those of the PS2, the PS1, the N64 and MIPS32 run")
            }
            _ => match (arch, self.is_high) {
                (MIPS_1, _) if self.floats == Some(SOFT_FLOAT) => Ok(Console::Ps1),
                (MIPS_1, Some(true)) => Ok(Console::Ps1),
                (MIPS_1, None) if self.flags & POSITION_INDEPENDENT == 0 => {
                    ask("It is MIPS I, and is not marked as soft float")
                }
                (_, Some(true)) => ask("It has the PS1's addresses, and the flags of a later CPU"),
                _ => Ok(Console::Mips32),
            },
        }
    }

    fn refuse<T>(self, what: &str) -> Parsed<T> {
        let flags = self.flags;
        Err(format!("ELF flags {flags:#010x}: no support for {what}"))
    }
}

impl fmt::Display for Abi {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Eabi64 => "eabi64",
            Self::N32 => "n32",
            Self::O32 => "o32",
            Self::O32Soft => "o32-soft",
            Self::O32Big => "o32-big",
        })
    }
}
