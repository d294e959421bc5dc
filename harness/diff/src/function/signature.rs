//! What a function takes and gives. It draws calls, makes them, and observes either side.

use std::ops::Bound;

use serde_json::Value as Json;
use shakedown_machine::{Location, Machine, Returned, Value};

use super::draw::Drawer;
use super::parameter::order;
use super::{HOST, Limit, Outline, Parameter, Passing};
use crate::{Error, Number, Observations, Random, Result, Scenario};

/// The most numbers that the calls of one scenario may have together. Each takes 32 bytes.
const MAX_NUMBERS: usize = 1 << 24;

/// An argument that the original takes and the port does not. It is the same in every call.
#[derive(Clone, Debug)]
pub enum Fixed {
    /// A number, or [`Value::Ellipsis`] before the variadic arguments.
    Value(Value),
    /// The address of a symbol, such as a callback.
    Symbol(String),
    /// The address of a copy of these bytes, with a zero after them.
    Text(Vec<u8>),
}

impl<T: Into<Value>> From<T> for Fixed {
    fn from(value: T) -> Self {
        Self::Value(value.into())
    }
}

/// The types of one function, for a port in any language.
///
/// An event is one call: a JSON object with each input by name. A port takes the bytes that
/// [`inputs`](Self::inputs) gives, and [`observe_port`](Self::observe_port) reads them afterwards.
#[derive(Clone, Debug)]
pub struct Signature {
    /// The inputs, in the port's order.
    pub parameters: Vec<Parameter>,
    /// What it returns, if anything.
    pub result: Option<Parameter>,
    /// Each goes before the input with that index, or last if there is none.
    pub fixed: Vec<(usize, Fixed)>,
}

/// Where the values of a [`Signature`] lie in one machine.
#[derive(Clone, Debug)]
pub struct Places {
    parameters: Vec<u32>,
    result: u32,
    fixed: Vec<Value>,
}

impl Signature {
    /// The input with this name, or the result.
    pub fn parameter(&mut self, name: &str) -> Result<&mut Parameter> {
        let unknown = self.unknown(name);
        let mut all = self.parameters.iter_mut().chain(&mut self.result);
        all.find(|it| it.name == name).ok_or(unknown)
    }

    /// Draws the numbers that `pattern` names between these limits. More ranges for one pattern
    /// add up, and those of a later pattern replace those of an earlier one.
    pub fn limit(&mut self, pattern: &str, limits: (Bound<Limit>, Bound<Limit>)) -> Result {
        let mut is_found = false;
        for parameter in &mut self.parameters {
            is_found |= parameter.limit(pattern, limits)?;
        }
        is_found.then_some(()).ok_or_else(|| self.unknown(pattern))
    }

    fn unknown(&self, name: &str) -> Error {
        let names: Vec<_> = self.parameters.iter().map(|it| it.name.as_str()).collect();
        let names = names.join(", ");
        Error::invalid(format!("`{name}` names nothing: the inputs are ({names})"))
    }

    /// What a report lists as waived. Nothing shows whether the original returns a value.
    pub fn waived(&self) -> Vec<String> {
        let waiver = "any result # the port returns none".to_owned();
        Vec::from_iter(self.result.is_none().then_some(waiver))
    }

    /// How many calls one scenario may have.
    pub fn max_calls(&self) -> usize {
        let numbers: usize = self.parameters.iter().map(Parameter::numbers).sum();
        MAX_NUMBERS / numbers.max(1)
    }

    /// One call.
    pub fn draw(&self, random: &mut Random) -> Json {
        let mut drawer = Drawer::new(random);
        let inputs = self.parameters.iter();
        inputs.map(|it| (&it.name, it.draw(&mut drawer))).collect()
    }

    /// The bytes of each input of a call, in the host's order.
    pub fn inputs(&self, call: &Json) -> Result<Vec<Vec<u8>>> {
        let count = self.parameters.len();
        if call.as_object().is_none_or(|it| it.len() != count) {
            return Err(Error::invalid(format!("a call must name {count} inputs")));
        }
        let bytes = |it: &Parameter| {
            let mut bytes = vec![0; it.size];
            let stored = it.outline.store(&call[&it.name], &mut bytes);
            stored.map_err(|why| Error::invalid(format!("the input {}{why}", it.name)))?;
            Ok(bytes)
        };
        self.parameters.iter().map(bytes).collect()
    }

    /// Refuses a call whose inputs do not have their types, or are outside their ranges.
    pub fn validate(&self, scenario: &Scenario<Json>) -> Result<(), String> {
        scenario.events().iter().try_for_each(|call| {
            let inputs = self.inputs(call).map_err(|error| error.to_string())?;
            let stray =
                (self.parameters.iter().zip(inputs)).find_map(|(it, bytes)| it.stray(&bytes));
            stray.map_or(Ok(()), |it| Err(format!("`{it}` is outside its range")))
        })
    }

    /// Makes room for the values in `machine`, once.
    pub fn place(&self, machine: &mut Machine) -> Result<Places> {
        if self.result.is_none() && !self.parameters.iter().any(Parameter::is_in_memory) {
            return Err(Error::invalid(
                "the port gives nothing to compare: it needs a result, a pointer, or a global input",
            ));
        }
        let mut place = |it: &Parameter, is_result: bool| match &it.passing {
            Passing::Pointer => {
                let address = machine.alloc_bytes(it.size)?;
                machine.name_block(address, it.name.as_str());
                Ok(address)
            }
            Passing::Global(name) if !is_result => Ok(machine.program().global(name, it.size)?),
            Passing::Index(array) if is_result && it.number().is_some() => {
                self.array(array).map(|_| 0)
            }
            Passing::Number | Passing::Quad | Passing::Registers(_) => {
                it.fit_registers(machine).map(|()| 0)
            }
            _ => Err(Error::invalid(format!(
                "`{}` has {} bytes, and cannot travel that way: pass a pointer to it, or name \
                 enough registers",
                it.name, it.size
            ))),
        };
        let parameters = self.parameters.iter().map(|it| place(it, false));
        let parameters = parameters.collect::<Result<_>>()?;
        let result = self.result.as_ref().map_or(Ok(0), |it| place(it, true))?;
        let fixed = self.fixed.iter().map(|(_, fixed)| match fixed {
            Fixed::Value(value) => Ok(*value),
            Fixed::Symbol(name) => Ok(machine.program().address(name)?.into()),
            Fixed::Text(text) => {
                let address = machine.alloc_bytes(text.len() + 1)?;
                machine.write_bytes(address, text)?;
                Ok(address.into())
            }
        });
        Ok(Places {
            fixed: fixed.collect::<Result<_>>()?,
            parameters,
            result,
        })
    }

    /// The index of an array among the inputs, and the size of its items.
    fn array(&self, name: &str) -> Result<(usize, usize)> {
        let mut all = self.parameters.iter().enumerate();
        let found = all.find_map(|(index, it)| match &it.outline {
            Outline::List(items) if it.name == name && it.is_in_memory() => {
                Some((index, it.size.checked_div(items.len())?))
            }
            _ => None,
        });
        found.ok_or_else(|| Error::invalid(format!("no input `{name}` is an array in memory")))
    }

    /// Writes the inputs of `call` that live in memory, and gives the original's arguments.
    pub fn arguments(&self, machine: &mut Machine, at: &Places, call: &Json) -> Result<Vec<Value>> {
        let (inputs, mut arguments) = (self.inputs(call)?, Vec::new());
        if let Some(result) = self.result.as_ref().filter(|it| it.is_in_memory()) {
            result.pass(&vec![0; result.size], machine, at.result, &mut arguments)?;
        }
        for index in 0..=inputs.len() {
            let fixed = self.fixed.iter().zip(&at.fixed);
            let here = fixed.filter(|((before, _), _)| index == inputs.len().min(*before));
            arguments.extend(here.map(|(_, value)| *value));
            if let Some(it) = self.parameters.get(index) {
                it.pass(
                    &inputs[index],
                    machine,
                    at.parameters[index],
                    &mut arguments,
                )?;
            }
        }
        Ok(arguments)
    }

    /// After the original's call, adds its result and each input that lives in memory.
    pub fn observe_original(
        &self,
        machine: &Machine,
        at: &Places,
        returned: Returned,
        out: &mut Observations,
    ) -> Result {
        if let Some(result) = self.result.as_ref().filter(|it| !it.is_in_memory()) {
            match (&result.passing, result.number()) {
                (Passing::Index(array), _) => {
                    let index = self.index(array, at, returned.int() as u32)?;
                    result.observe_bits(&[index as u64], None, out);
                }
                (Passing::Number, Some(slot)) => {
                    // A whole `int` is compared, so that a narrow type hides none of it.
                    let bits = match (slot.number, slot.width) {
                        (Number::Float, 32) => returned.float().to_bits().into(),
                        (Number::Float, _) => returned.double().to_bits(),
                        (_, 64) => returned.long() as u64,
                        (Number::Signed, _) => word(machine, returned)? as u64,
                        _ => (word(machine, returned)? as u32).into(),
                    };
                    result.observe_bits(&[bits], None, out);
                }
                (Passing::Registers(all), _) => {
                    let values = all.iter().map(|it| machine.register(*it));
                    result.observe_registers(values, order(machine), out);
                }
                _ => result.observe_registers([returned.quad()].into_iter(), order(machine), out),
            }
        }
        let result = self.result.iter().zip([&at.result]);
        for (it, &address) in result.chain(self.parameters.iter().zip(&at.parameters)) {
            if it.is_in_memory() {
                let (bytes, origin) = (
                    machine.bytes(address, it.size)?,
                    machine.inspect().origin(address),
                );
                it.observe(bytes, order(machine), Some(origin), out);
            }
        }
        Ok(())
    }

    fn index(&self, array: &str, at: &Places, pointer: u32) -> Result<i64> {
        let (parameter, stride) = self.array(array)?;
        let offset = pointer.wrapping_sub(at.parameters[parameter]) as usize;
        match pointer {
            0 => Ok(-1),
            _ if offset <= self.parameters[parameter].size && offset.is_multiple_of(stride) => {
                Ok((offset / stride) as i64)
            }
            _ => Err(Error::Fault(format!(
                "it returned {pointer:#010x}, which points at no item of `{array}`"
            ))),
        }
    }

    /// After the port's call, adds the same from the bytes of its inputs and its result.
    pub fn observe_port(&self, inputs: &[Vec<u8>], result: &[u8], out: &mut Observations) {
        (self.result.iter()).for_each(|it| it.observe(result, HOST, None, out));
        let all = self.parameters.iter().zip(inputs);
        all.filter(|(it, _)| it.is_in_memory())
            .for_each(|(it, bytes)| it.observe(bytes, HOST, None, out));
    }
}

/// A result of 32 bits, unless its register shows that it has 64.
fn word(machine: &Machine, returned: Returned) -> Result<i32> {
    let (word, long) = (returned.int(), returned.long());
    let has_one_register = matches!(
        (machine.convention().result)(Value::Long(0)),
        Location::Gpr(_)
    );
    match has_one_register && long != i64::from(word) && long != i64::from(word as u32) {
        true => Err(Error::Fault(format!(
            "it returned {long:#x}, which has 64 bits: let the port return as many, or name the \
             register `v0` for the result to compare its low part"
        ))),
        false => Ok(word),
    }
}
