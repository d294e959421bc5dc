//! `eemu`'s float functions. Scripts do arithmetic on their results, so those are plain integers.

use pyo3::prelude::*;
use shakedown_float::{Arithmetic, Truncate};

use crate::number::Wrapped;

macro_rules! functions {
    ($($name:ident = $operation:ident($($operand:ident),+);)+) => {$(
        #[pyfunction]
        pub fn $name($($operand: Wrapped),+) -> u32 {
            Truncate::$operation($($operand.word()),+).bits
        }
    )+};
}

functions! {
    f_add = add(a, b);
    f_sub = sub(a, b);
    f_mul = mul(a, b);
    f_div = div(a, b);
    f_sqrt = sqrt(v);
    f_rsqrt = rsqrt(a, b);
}

#[pyfunction]
pub fn f_from_int(i: Wrapped) -> u32 {
    shakedown_float::from_int(i.word() as i32, 0)
}
