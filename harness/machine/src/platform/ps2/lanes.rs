//! A 128-bit register as lanes, lowest first, and the encodings of the MMI groups.

use bytemuck::{Pod, cast};
use wide::u64x2;

use super::scalar::MMI;
use crate::cpu::Cpu;
use crate::isa::word::Word;

/// The fixed bits of instruction `selector` in the group MMI0, MMI1, MMI2 or MMI3.
pub const fn mmi(group: usize, selector: u32) -> u32 {
    MMI | selector << 6 | [0x08, 0x28, 0x09, 0x29][group]
}

/// Sets rd from the whole of rs and rt.
pub fn whole<In: Pod, Out: Pod>(cpu: &mut Cpu, w: Word, operation: impl Fn(In, In) -> Out) {
    // Starting from a vector type keeps the compiler from taking the lanes apart one by one.
    let get = |register| cast(u64x2::from([cpu.get(register), cpu.upper[register]]));
    let result = operation(get(w.rs()), get(w.rt()));
    cpu.set128(w.rd(), cast(result));
}

/// Sets each lane of rd from the same lane of rs and rt.
pub fn each<T: Pod, const N: usize>(cpu: &mut Cpu, w: Word, operation: impl Fn(T, T) -> T) {
    whole(cpu, w, |s: [T; N], t| {
        std::array::from_fn::<T, N, _>(|i| operation(s[i], t[i]))
    });
}

/// Sets lane `i` of rd to lane `source(i)` of rt followed by rs.
pub fn shuffle<T: Pod, const N: usize>(cpu: &mut Cpu, w: Word, source: impl Fn(usize) -> usize) {
    whole(cpu, w, |s: [T; N], t| {
        std::array::from_fn::<T, N, _>(|i| [t, s][source(i) / N][source(i) % N])
    });
}
