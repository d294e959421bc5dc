//! Memory holds bytes in the guest's order, and the host is little-endian.

use bytemuck::{Pod, bytes_of_mut};

/// A number as memory holds it, or the reverse.
#[inline(always)]
pub fn in_order<T: Pod>(is_big_endian: bool, mut number: T) -> T {
    if is_big_endian {
        bytes_of_mut(&mut number).reverse();
    }
    number
}
