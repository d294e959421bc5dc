//! The worker's end of a call.
//!
//! A message holds the bytes of each input in turn. Then come the result's register, and one more
//! than the index of an input before whose start the port wrote, or 0.

use std::path::Path;

use shakedown_machine::Model;

use super::library::{Library, MOST_OF_A_KIND, Pointee};
use super::prototype::{Prototype, Way, by_value};
use crate::function::HOST;

/// How many bytes follow the inputs.
pub(super) const TAIL: usize = 9;

/// Loads the function, and gives what answers a message.
pub(super) fn load(
    path: &Path,
    prototype: &Prototype,
    model: Model,
) -> Result<impl FnMut(&mut [u8], bool), String> {
    let library = Library::open(path, model)?;
    let function = library.function(&prototype.name)?;
    let result = prototype.result.as_ref().map(|it| by_value("result", it));
    let returns_float = matches!(result, Some(Ok(Way::Float(_))));
    let mut places = Vec::new();
    for input in &prototype.inputs {
        let size = input.layout.size() as usize;
        let pointee = match input.way {
            Way::Pointer => Some(Pointee::new(size)?),
            Way::Global => Some(library.global(&input.name, size)?),
            _ => None,
        };
        places.push((input.way, size, pointee));
    }

    let globals = function.globals();
    Ok(move |message: &mut [u8], rewinds: bool| {
        if rewinds {
            globals.restore();
        }
        let (mut integers, mut floats) = (Arguments::default(), Arguments::default());
        let mut rest = &*message;
        for (way, size, pointee) in &mut places {
            let bytes;
            (bytes, rest) = rest.split_at(*size);
            let address = pointee.as_mut().map_or(0, |it| it.fill(bytes));
            match way {
                Way::Integer(slot) => integers.push(slot.read(bytes, HOST)),
                Way::Float(slot) => floats.push(slot.read(bytes, HOST)),
                Way::Pointer => integers.push(address),
                Way::Global => {}
            }
        }
        let bits = function.call(integers.bits, floats.bits, returns_float);

        let (mut rest, mut underrun) = (message, 0);
        for (index, (_, size, pointee)) in places.iter().enumerate() {
            let bytes;
            (bytes, rest) = rest.split_at_mut(*size);
            if pointee.as_ref().is_some_and(|it| !it.read(bytes)) {
                underrun = index as u8 + 1;
            }
        }
        rest[..8].copy_from_slice(&bits.to_le_bytes());
        rest[8] = underrun;
    })
}

#[derive(Default)]
struct Arguments {
    bits: [u64; MOST_OF_A_KIND],
    count: usize,
}

impl Arguments {
    fn push(&mut self, bits: u64) {
        self.bits[self.count] = bits;
        self.count += 1;
    }
}
