//! A Rust function's own types as a signature.

use std::sync::Arc;

use shakedown_machine::Model;

use super::data::Data;
use super::{Parameter, Passing, Signature};
use crate::Result;

fn parameter<T: Data<How>, How>(name: String, aggregate: Passing) -> Result<Parameter> {
    let mut parameter = Parameter::new(name, &T::layout()?, aggregate)?;
    if T::IS_QUAD {
        parameter.passing = Passing::Quad;
    } else if parameter.number().is_some() {
        parameter.passing = Passing::Number;
    }
    Ok(parameter)
}

/// What a port may take: [`Data`], or a reference to it where the original takes a pointer.
#[diagnostic::on_unimplemented(
    message = "a port cannot take `{Self}`",
    note = "use numbers, `Float`, structs from `guest_struct!`, arrays of these, and references"
)]
pub trait Input<How> {
    /// What holds the value during a call.
    type Held;

    /// The same type, borrowed for another time.
    type Lent<'a>;

    /// Describes it.
    fn parameter(name: String) -> Result<Parameter>;

    /// The value with these bytes.
    fn hold(bytes: &[u8]) -> Self::Held;

    /// The argument for the port.
    fn lend(held: &mut Self::Held) -> Self::Lent<'_>;

    /// Stores what the port has made of the value.
    fn release(_held: Self::Held, _bytes: &mut [u8]) {}
}

pub struct ByValue<How>(How);
pub struct ByPointer<How>(How);

impl<T: Data<How>, How> Input<ByValue<How>> for T {
    type Held = T;
    type Lent<'a> = T;

    fn parameter(name: String) -> Result<Parameter> {
        parameter::<T, How>(name, Passing::Unknown)
    }

    fn hold(bytes: &[u8]) -> T {
        T::load(bytes)
    }

    fn lend(held: &mut T) -> T {
        *held
    }
}

impl<T: Data<How>, How> Input<ByPointer<How>> for &T {
    type Held = T;
    type Lent<'a> = &'a T;

    fn parameter(name: String) -> Result<Parameter> {
        Parameter::new(name, &T::layout()?, Passing::Pointer)
    }

    fn hold(bytes: &[u8]) -> T {
        T::load(bytes)
    }

    fn lend(held: &mut T) -> &T {
        held
    }
}

impl<T: Data<How>, How> Input<ByPointer<How>> for &mut T {
    type Held = T;
    type Lent<'a> = &'a mut T;

    fn parameter(name: String) -> Result<Parameter> {
        <&T>::parameter(name)
    }

    fn hold(bytes: &[u8]) -> T {
        T::load(bytes)
    }

    fn lend(held: &mut T) -> &mut T {
        held
    }

    fn release(held: T, bytes: &mut [u8]) {
        held.store(bytes);
    }
}

/// What a port may return: [`Data`], or nothing.
#[diagnostic::on_unimplemented(message = "a port cannot return `{Self}`")]
pub trait Output<How> {
    /// Describes it.
    fn parameter() -> Result<Option<Parameter>>;

    /// Overwrites `bytes` with its own.
    fn keep(self, bytes: &mut [u8]);
}

impl Output<()> for () {
    fn parameter() -> Result<Option<Parameter>> {
        Ok(None)
    }

    fn keep(self, _: &mut [u8]) {}
}

impl<T: Data<How>, How> Output<ByValue<How>> for T {
    fn parameter() -> Result<Option<Parameter>> {
        parameter::<T, How>("result".into(), Passing::Pointer).map(Some)
    }

    fn keep(self, bytes: &mut [u8]) {
        self.store(bytes);
    }
}

/// The port of one function, such as a Rust function or closure with up to 12 parameters.
#[diagnostic::on_unimplemented(
    message = "this cannot be the port of one function",
    note = "give each parameter of a closure its type: a number, a `Float`, a struct from \
            `guest_struct!`, an array of these, or a reference to one"
)]
pub trait Callable<How>: Send + Sync + 'static {
    /// Its types. The inputs of a Rust function are named `arg0`, `arg1` and so on.
    fn signature(&self) -> Result<Signature>;

    /// The port as a scenario begins.
    fn start(self: Arc<Self>, model: Model) -> Box<dyn Call>;

    /// What tells it from other ports, if it runs in another process and so can end its own hangs.
    fn foreign_name(&self) -> Option<String> {
        None
    }
}

/// The port of one function, within one scenario.
pub trait Call {
    /// Calls it with the bytes of each input, which it may change, and fills in those of its result.
    fn call(&mut self, inputs: &mut [Vec<u8>], result: &mut [u8]) -> Result;

    /// Tells it of the calls to come.
    fn foresee(&mut self, _signature: &Signature, _calls: &[serde_json::Value]) {}
}

impl<F: FnMut(&mut [Vec<u8>], &mut [u8]) -> Result> Call for F {
    fn call(&mut self, inputs: &mut [Vec<u8>], result: &mut [u8]) -> Result {
        self(inputs, result)
    }
}

macro_rules! callable {
    (@one $($type:ident $how:ident $value:ident),*) => {
        impl<F, R: Output<How>, How, $($type: Input<$how>, $how),*>
            Callable<(fn($($type),*) -> R, How, $($how),*)> for F
        where
            // The first bound infers the types, and the second lets it borrow for any time.
            F: Fn($($type),*) -> R + Fn($($type::Lent<'_>),*) -> R + Send + Sync + 'static,
        {
            fn signature(&self) -> Result<Signature> {
                let makers: &[fn(String) -> Result<Parameter>] = &[$($type::parameter),*];
                let made = makers.iter().enumerate().map(|(at, make)| make(format!("arg{at}")));
                Ok(Signature {
                    parameters: made.collect::<Result<_>>()?,
                    result: R::parameter()?,
                    fixed: Vec::new(),
                })
            }

            #[allow(clippy::too_many_arguments)]
            fn start(self: Arc<Self>, _: Model) -> Box<dyn Call> {
                fn with<R, $($type),*>(port: impl Fn($($type),*) -> R, $($value: $type),*) -> R {
                    port($($value),*)
                }
                Box::new(move |inputs: &mut [Vec<u8>], result: &mut [u8]| {
                    let [$($value),*] = inputs else { panic!("each input must have its bytes") };
                    $(let mut $value = ($type::hold($value), $value);)*
                    with(&*self, $($type::lend(&mut $value.0)),*).keep(result);
                    $($type::release($value.0, $value.1);)*
                    Ok(())
                })
            }
        }
    };
    () => { callable!(@one); };
    ($type:ident $how:ident $value:ident $(, $($rest:ident)+)*) => {
        callable!(@one $type $how $value $(, $($rest)+)*);
        callable!($($($rest)+),*);
    };
}

callable!(
    A A1 a, B B1 b, C C1 c, D D1 d, E E1 e, G G1 g, H H1 h, I I1 i, J J1 j, K K1 k, L L1 l, M M1 m
);
