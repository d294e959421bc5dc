//! Calling conventions: where arguments and results travel. The platforms fill them in.

mod location;
mod value;

pub use self::location::Location;
pub use self::value::{Returned, Value};
use crate::cpu::{Cpu, SP, V0};
use crate::error::{Error, Result};

pub(crate) const F12: usize = 12;

/// A calling convention.
pub struct Convention {
    /// The place of the next argument, if it can have one.
    pub(crate) next: fn(&mut Slots, Value) -> Option<Location>,
    /// The place of a result of this kind.
    pub result: fn(Value) -> Location,
    /// The bytes above sp that a callee may use as its own.
    pub reserved_stack: u32,
    /// The general register in which a function expects its own address.
    pub entry_register: Option<usize>,
    /// A bit for each general register that a function must leave as it found it.
    pub preserved_general: u32,
    /// The same for float registers.
    pub preserved_floats: u32,
}

/// What the arguments so far have used.
pub(crate) struct Slots {
    pub general: usize,
    pub floats: usize,
    /// How many of `general` the floats have used.
    pub float_words: usize,
    pub stack: u32,
    pub variadic: bool,
}

impl Convention {
    pub(crate) fn slots(&self, variadic: bool) -> Slots {
        Slots {
            general: 0,
            floats: 0,
            float_words: 0,
            stack: self.reserved_stack,
            variadic,
        }
    }

    #[inline]
    pub(crate) fn place(&self, slots: &mut Slots, kind: Value) -> Result<Location> {
        (self.next)(slots, kind).ok_or(Error::Argument("a 128-bit value"))
    }

    /// The place of each of `arguments` that takes one.
    pub fn places(&self, arguments: &[Value]) -> Result<Vec<Location>> {
        let mut places = Vec::new();
        self.assign(arguments, |place, _| places.push(place))?;
        Ok(places)
    }

    /// Gives each argument its place, and then the size of those on the stack.
    #[inline]
    pub(crate) fn assign(
        &self,
        arguments: &[Value],
        mut put: impl FnMut(Location, Value),
    ) -> Result<u32> {
        let (mut slots, mut promotes) = (self.slots(arguments.contains(&Value::Ellipsis)), false);
        for &argument in arguments {
            let argument = match argument {
                Value::In(..) | Value::Ellipsis => {
                    promotes |= argument == Value::Ellipsis;
                    continue;
                }
                Value::Float(bits) if promotes => f64::from(f32::from_bits(bits)).into(),
                other => other,
            };
            put(self.place(&mut slots, argument)?, argument);
        }
        Ok(slots.stack)
    }

    /// Puts `arguments` in place, with the stack ones just below `stack_top`, and sets sp.
    #[inline]
    pub(crate) fn pass(&self, cpu: &mut Cpu, arguments: &[Value], stack_top: u32) -> Result<()> {
        let mut on_stack = Vec::new();
        let size = self.assign(arguments, |place, value| match place {
            Location::Stack { .. } => on_stack.push((place, value)),
            _ => place.write(cpu, value),
        })?;
        cpu.set32(SP, stack_top.wrapping_sub(size.next_multiple_of(16)));
        on_stack
            .into_iter()
            .for_each(|(place, value)| place.write(cpu, value));
        cpu.fault
            .take()
            .map_or(Ok(()), |kind| Err(Error::Memory(kind)))
    }

    #[inline]
    pub(crate) fn returned(&self, cpu: &Cpu) -> Returned {
        let read = |kind| (self.result)(kind).read(cpu).unwrap_or_default();
        Returned {
            int: cpu.get32(V0),
            long: read(Value::Long(0)) as u64,
            float: read(Value::Float(0)) as u32,
            double: read(Value::Double(0)) as u64,
            quad: read(Value::Quad(0)),
        }
    }
}
