//! Plain MIPS32, releases 1 and 2, as user code sees it.

mod fpu;
mod integer;

use super::Row;

pub(super) fn rows() -> Vec<Row> {
    [integer::rows(), fpu::rows()].concat()
}
