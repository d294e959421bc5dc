//! The calling conventions: where arguments and results travel.

use shakedown_program::Abi;

use crate::cpu::{A0, Cpu, SP, V0, V1};
use crate::error::{Error, Result};
use crate::machine::Machine;
use crate::pointer::Ptr;

const F12: usize = 12;

/// An argument or a result. Floats are bit patterns, since a PS2 float need not be an IEEE one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    /// An integer of up to 32 bits, or a pointer.
    Int(i32),
    /// A 64-bit integer.
    Long(i64),
    /// A `float`.
    Float(u32),
    /// A `double`.
    Double(u64),
}

macro_rules! values_from {
    ($($($source:ty),+ => |$x:ident| $value:expr;)+) => {$($(
        impl From<$source> for Value {
            fn from($x: $source) -> Self {
                $value
            }
        }
    )+)+};
}

values_from! {
    bool, i8, u8, i16, u16 => |x| Value::Int(x.into());
    i32 => |x| Value::Int(x);
    u32 => |x| Value::Int(x as i32);
    i64 => |x| Value::Long(x);
    u64 => |x| Value::Long(x as i64);
    f32 => |x| Value::Float(x.to_bits());
    f64 => |x| Value::Double(x.to_bits());
}

impl<T> From<Ptr<T>> for Value {
    fn from(pointer: Ptr<T>) -> Self {
        pointer.address().into()
    }
}

/// Builds the arguments of a call: `args![1, 2.5f32, pointer]`.
#[macro_export]
macro_rules! args {
    ($($argument:expr),* $(,)?) => { &[$($crate::Value::from($argument)),*] };
}

impl Value {
    fn is_wide(self) -> bool {
        matches!(self, Self::Long(_) | Self::Double(_))
    }

    /// As a 64-bit register holds it.
    fn bits(self) -> u64 {
        match self {
            Self::Int(value) => value as u64,
            Self::Float(bits) => bits as i32 as u64,
            Self::Long(value) => value as u64,
            Self::Double(bits) => bits,
        }
    }
}

#[derive(Clone, Copy)]
enum Location {
    Gpr(usize),
    GprPair(usize),
    Fpr(usize),
    FprPair(usize),
    /// An offset from sp.
    Stack(u32),
}

impl Location {
    fn of_result(abi: Abi, kind: Value) -> Self {
        match (abi, kind) {
            (_, Value::Float(_)) => Self::Fpr(0),
            (Abi::O32, Value::Double(_)) => Self::FprPair(0),
            (Abi::O32, Value::Long(_)) => Self::GprPair(V0),
            _ => Self::Gpr(V0),
        }
    }

    fn write(self, cpu: &mut Cpu, value: Value) {
        let bits = value.bits();
        match self {
            Self::Gpr(register) => cpu.set(register, bits),
            Self::GprPair(register) => {
                cpu.set32(register, bits as u32);
                cpu.set32(register + 1, (bits >> 32) as u32);
            }
            Self::Fpr(register) => cpu.fpr[register] = bits as u32,
            Self::FprPair(register) => cpu.set_fpr_pair(register, bits),
            Self::Stack(offset) => {
                let address = cpu.get32(SP).wrapping_add(offset);
                // Arguments go in rising order, so a four-byte slot's upper half is overwritten or spare.
                cpu.store(address, bits as u32);
                cpu.store(address.wrapping_add(4), (bits >> 32) as u32);
            }
        }
    }
}

/// Hands out the places of a call's arguments, in order.
struct Allocator {
    abi: Abi,
    /// Argument slots used. On o32 they are words, and go on into the stack.
    slots: usize,
    floats: usize,
    only_floats: bool,
    stack: u32,
}

impl Allocator {
    fn new(abi: Abi) -> Self {
        Self {
            abi,
            slots: 0,
            floats: 0,
            only_floats: true,
            stack: if abi == Abi::O32 { 16 } else { 0 },
        }
    }

    #[inline]
    fn next(&mut self, kind: Value) -> Location {
        if self.abi == Abi::O32 {
            return self.next_o32(kind);
        }
        // The R5900 has no doubles, so they travel as integers. EABI counts floats apart; n32 does not.
        let is_float = matches!(kind, Value::Float(_));
        let count = if is_float && self.abi == Abi::Eabi64 {
            &mut self.floats
        } else {
            &mut self.slots
        };
        let index = std::mem::replace(count, *count + 1);
        match (index < 8, is_float) {
            (true, true) => Location::Fpr(F12 + index),
            (true, false) => Location::Gpr(A0 + index),
            (false, _) => {
                self.stack += 8;
                Location::Stack(self.stack - 8)
            }
        }
    }

    fn next_o32(&mut self, kind: Value) -> Location {
        let words = if kind.is_wide() { 2 } else { 1 };
        let slot = self.slots.next_multiple_of(words);
        self.slots = slot + words;
        self.stack = self.stack.max(4 * self.slots as u32);
        self.only_floats &= matches!(kind, Value::Float(_) | Value::Double(_)) && self.floats < 2;
        let register = F12 + 2 * self.floats;
        self.floats += 1;
        match (self.only_floats, slot < 4, kind.is_wide()) {
            (true, _, false) => Location::Fpr(register),
            (true, _, true) => Location::FprPair(register),
            (_, true, false) => Location::Gpr(A0 + slot),
            (_, true, true) => Location::GprPair(A0 + slot),
            (_, false, _) => Location::Stack(4 * slot as u32),
        }
    }
}

/// Puts `arguments` in place, with the stack ones just below `stack_top`, and sets sp.
#[inline]
pub(crate) fn pass(cpu: &mut Cpu, abi: Abi, arguments: &[Value], stack_top: u32) -> Result<()> {
    let mut measure = Allocator::new(abi);
    arguments
        .iter()
        .for_each(|&argument| _ = measure.next(argument));
    // One spare word keeps the last o32 slot's upper half inside the frame.
    let size = if measure.stack == 0 {
        0
    } else {
        (measure.stack + 4).next_multiple_of(16)
    };
    cpu.set32(SP, stack_top.wrapping_sub(size));
    let mut allocator = Allocator::new(abi);
    arguments
        .iter()
        .for_each(|&argument| allocator.next(argument).write(cpu, argument));
    cpu.fault
        .take()
        .map_or(Ok(()), |kind| Err(Error::Memory(kind)))
}

/// What a function left in its result registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Returned {
    long: u64,
    float: u32,
    double: u64,
}

impl Returned {
    #[inline]
    pub(crate) fn new(cpu: &Cpu, abi: Abi) -> Self {
        let (long, double) = match abi {
            Abi::O32 => (
                cpu.get(V1) << 32 | u64::from(cpu.get32(V0)),
                cpu.fpr_pair(0),
            ),
            _ => (cpu.get(V0), cpu.get(V0)),
        };
        Self {
            long,
            float: cpu.fpr[0],
            double,
        }
    }

    /// The result as an `int`.
    pub fn int(self) -> i32 {
        self.long as i32
    }

    /// The result as a pointer.
    pub fn pointer<T>(self) -> Ptr<T> {
        Ptr::new(self.long as u32)
    }

    /// The result as a 64-bit integer.
    pub fn long(self) -> i64 {
        self.long as i64
    }

    /// The result as a `float`, with its bits unchanged.
    pub fn float(self) -> f32 {
        f32::from_bits(self.float)
    }

    /// The result as a `double`.
    pub fn double(self) -> f64 {
        f64::from_bits(self.double)
    }
}

/// The arguments of a hooked function. Ask for them in order, each by its type.
pub struct Args<'a> {
    machine: &'a Machine,
    allocator: Allocator,
}

impl Args<'_> {
    #[inline]
    fn next(&mut self, kind: Value) -> Result<u64> {
        let cpu = &self.machine.cpu;
        Ok(match self.allocator.next(kind) {
            Location::Gpr(register) => cpu.get(register),
            Location::GprPair(register) => {
                cpu.get(register + 1) << 32 | u64::from(cpu.get32(register))
            }
            Location::Fpr(register) => cpu.fpr[register].into(),
            Location::FprPair(register) => cpu.fpr_pair(register),
            Location::Stack(offset) => self
                .machine
                .read(Ptr::new(cpu.get32(SP).wrapping_add(offset)))?,
        })
    }

    /// The next argument, an integer of up to 32 bits.
    pub fn int(&mut self) -> Result<i32> {
        Ok(self.next(Value::Int(0))? as i32)
    }

    /// The next argument, a pointer.
    pub fn pointer<T>(&mut self) -> Result<Ptr<T>> {
        Ok(Ptr::new(self.int()? as u32))
    }

    /// The next argument, a 64-bit integer.
    pub fn long(&mut self) -> Result<i64> {
        Ok(self.next(Value::Long(0))? as i64)
    }

    /// The next argument, a `float`.
    pub fn float(&mut self) -> Result<f32> {
        Ok(f32::from_bits(self.next(Value::Float(0))? as u32))
    }

    /// The next argument, a `double`.
    pub fn double(&mut self) -> Result<f64> {
        Ok(f64::from_bits(self.next(Value::Double(0))?))
    }
}

impl Machine {
    /// In a hook, the arguments of the function that it replaces.
    pub fn args(&self) -> Args<'_> {
        Args {
            machine: self,
            allocator: Allocator::new(self.program.abi()),
        }
    }

    /// In a hook, sets what the function returns.
    pub fn set_result(&mut self, value: impl Into<Value>) {
        let value = value.into();
        Location::of_result(self.program.abi(), value).write(&mut self.cpu, value);
    }
}
