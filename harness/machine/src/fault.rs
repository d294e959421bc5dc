//! Why a guest stopped, in terms that say what to do about it.

use std::fmt;

/// What was being done with an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// A load.
    Read,
    /// A store.
    Write,
    /// An instruction fetch.
    Execute,
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Read => "read of",
            Self::Write => "write to",
            Self::Execute => "jump to",
        })
    }
}

/// What went wrong in the guest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum FaultKind {
    #[error("unknown instruction")]
    UnknownInstruction,
    #[error("{access} unmapped address {address:#010x}")]
    Unmapped { access: Access, address: u32 },
    #[error("{access} misaligned address {address:#010x}")]
    Misaligned { access: Access, address: u32 },
    #[error("{access} hardware register {address:#010x}, which is not emulated")]
    Hardware { access: Access, address: u32 },
    #[error("call through a null pointer")]
    NullCall,
    #[error("no code here, only zeros, as where an overlay is not loaded")]
    NoCode,
    #[error("start of a VU microprogram, which is not emulated")]
    Microprogram,
    #[error("{0}, which is not emulated")]
    Unsupported(&'static str),
    #[error("system call {number}, which nothing serves")]
    Syscall { number: i32 },
    #[error("call of an import that nothing serves")]
    UnservedImport,
    #[error("stack overflow: the stack would run into other data below {floor:#010x}")]
    StackOverflow { floor: u32 },
    #[error("write to {address:#010x}, outside the block at {block:#010x}")]
    Overrun { address: u32, block: u32 },
    #[error("read of {what} before the console has it ready, so it may see the old value")]
    EarlyRead { what: &'static str, origin: u32 },
    #[error("floating-point exception")]
    FloatException,
    #[error(
        "floating-point exception: the FPU stops at a subnormal number, a NaN or a conversion out of range"
    )]
    UnimplementedFloat,
    #[error("BIOS function {table}({number:#04x}), which nothing serves")]
    Bios { table: char, number: u8 },
    #[error("integer overflow")]
    Overflow,
    #[error("trap")]
    Trap,
    #[error("break")]
    Break,
    #[error("step limit of {limit} exceeded")]
    StepLimit { limit: u64 },
    #[error("calls from hooks nested more than {limit} deep")]
    NestingLimit { limit: u32 },
}

impl FaultKind {
    /// Whether a hook on the function at fault would get past it.
    pub fn wants_hook(self) -> bool {
        use FaultKind::{Bios, Hardware, Microprogram, Syscall, UnservedImport, Unsupported};
        matches!(
            self,
            Bios { .. }
                | Hardware { .. }
                | Microprogram
                | Unsupported(_)
                | Syscall { .. }
                | UnservedImport
        )
    }
}

/// A guest's failure, with where it happened. The machine stays usable afterwards.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// What went wrong.
    pub kind: FaultKind,
    /// The address of the instruction, which has had no effect. An overrun is found when the call
    /// ends, and gives the function that was called.
    pub pc: u32,
    /// `pc` as a symbol and an offset.
    pub location: String,
    /// The function that contains `pc`: its name or else its address, if either is known.
    pub function: Option<String>,
    /// The instruction's word and disassembly, if `pc` can be read.
    pub instruction: Option<String>,
    /// What else is known of the addresses that `kind` gives.
    pub note: Option<String>,
    /// The calls that led here, innermost first, as far as they can be found.
    pub callers: Vec<String>,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}\n  at {}", self.kind, self.location)?;
        if self.function.is_some() {
            write!(f, " ({:#010x})", self.pc)?;
        }
        if let Some(instruction) = &self.instruction {
            write!(f, ": {instruction}")?;
        }
        if let Some(note) = &self.note {
            write!(f, "\n  {note}")?;
        }
        for caller in &self.callers {
            write!(f, "\n  called from {caller}")?;
        }
        if self.kind.wants_hook() {
            let function = self.function.as_deref().unwrap_or("this function");
            write!(
                f,
                "\n  hook {function}, or one of its callers, to get past it"
            )?;
        }
        Ok(())
    }
}

impl std::error::Error for Fault {}
