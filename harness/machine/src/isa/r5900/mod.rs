//! The PS2's CPU.

mod cop0;
mod fpu;
mod lanes;
mod mmi;
mod mmi_multiply;
mod scalar;
mod vu0;
mod vu0_arithmetic;
mod vu0_transfer;

use shakedown_float::Arithmetic;

pub use self::cop0::Cop0;
pub use self::fpu::Fpu;
pub use self::vu0::Vu0;
use super::Row;

pub(super) fn rows<A: Arithmetic>() -> Vec<Row> {
    [
        scalar::rows(),
        mmi::rows(),
        mmi_multiply::rows(),
        cop0::rows(),
        fpu::rows::<A>(),
        vu0_arithmetic::rows::<A>(),
        vu0_transfer::rows(),
    ]
    .concat()
}
