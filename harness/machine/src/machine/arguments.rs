//! A hook's view of the call that it replaces.

use super::Machine;
use crate::call::{Convention, Slots, Value};
use crate::error::{Error, Result};
use crate::pointer::Ptr;

/// The arguments of a hooked function. Ask for them in order, each by its type.
pub struct Args<'a> {
    machine: &'a Machine,
    slots: Slots,
}

impl Args<'_> {
    #[inline]
    fn next(&mut self, kind: Value) -> Result<u128> {
        let place = self.machine.convention.place(&mut self.slots, kind)?;
        place.read(&self.machine.cpu).map_err(Error::Memory)
    }

    /// Says that the function is variadic, before the first argument is asked for.
    #[must_use]
    pub fn variadic(mut self) -> Self {
        self.slots.variadic = true;
        self
    }

    /// The next argument, a 128-bit integer or vector.
    pub fn quad(&mut self) -> Result<u128> {
        self.next(Value::Quad(0))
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
        Ok(f64::from_bits(self.next(Value::Double(0))? as u64))
    }
}

impl Machine {
    /// In a hook, the arguments of the function that it replaces.
    pub fn args(&self) -> Args<'_> {
        Args {
            machine: self,
            slots: self.convention.slots(false),
        }
    }

    /// In a hook, sets what the function returns.
    pub fn set_result(&mut self, value: impl Into<Value>) {
        match value.into() {
            Value::In(register, value) => self.set_register(register, value),
            value => (self.convention.result)(value).write(&mut self.cpu, value),
        }
    }

    /// Where the program's arguments and results travel.
    pub fn convention(&self) -> &'static Convention {
        self.convention
    }
}
