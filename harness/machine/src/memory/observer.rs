//! Watching the guest, instruction by instruction.

use std::any::Any;

/// How two operands were compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ComparisonKind {
    /// For equality, as integers.
    Equal,
    /// For order, as signed integers.
    Signed,
    /// For order, as unsigned integers.
    Unsigned,
    /// As `float`s.
    Float,
    /// As `double`s.
    Double,
}

/// The operands of a comparison. Integers are as 64-bit registers hold them, and floats are bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Comparison {
    /// What the operands are.
    pub kind: ComparisonKind,
    /// The first operand.
    pub left: u64,
    /// The second, which is zero for a test against zero.
    pub right: u64,
}

impl ComparisonKind {
    pub(crate) fn of(self, left: u64, right: u64) -> Comparison {
        let kind = self;
        Comparison { kind, left, right }
    }
}

/// Is told what the guest does. Observed code is stepped, to the same result.
#[allow(unused_variables)]
pub trait Observer: Any + Send {
    /// The instruction at `pc` is about to run.
    fn instruction(&mut self, pc: u32) {}

    /// It loaded `bytes`.
    fn read(&mut self, pc: u32, address: u32, bytes: &[u8]) {}

    /// It is storing `new` over `old`, which may be the same.
    fn write(&mut self, pc: u32, address: u32, old: &[u8], new: &[u8]) {}

    /// It is about to compare two values.
    fn compare(&mut self, pc: u32, comparison: Comparison) {}

    /// It is a conditional branch, and went this way.
    fn branch(&mut self, pc: u32, taken: bool) {}

    /// It jumps through a register other than ra, as a switch does.
    fn jump(&mut self, pc: u32, target: u32) {}

    /// It calls `target`. Its delay slot has yet to run.
    fn call(&mut self, pc: u32, target: u32) {}

    /// It jumps through ra.
    fn returned(&mut self, pc: u32) {}

    /// The hook or breakpoint at `address` is about to run.
    fn hook(&mut self, address: u32) {}

    /// A hook, or the host between calls, is about to write `length` bytes.
    fn host_write(&mut self, address: u32, length: usize) {}

    /// Stands in for memory, mapped or not, by filling `bytes` and giving true.
    fn serve_read(&mut self, pc: u32, address: u32, bytes: &mut [u8]) -> bool {
        false
    }

    /// Stands in for memory, mapped or not, by taking `bytes` and giving true.
    fn serve_write(&mut self, pc: u32, address: u32, bytes: &[u8]) -> bool {
        false
    }
}
