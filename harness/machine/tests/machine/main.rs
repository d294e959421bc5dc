//! The machine through its public API, against values that were worked out without it.

mod access;
mod asm;
mod branches;
mod calls;
mod changing_code;
mod faults;
mod float_vectors;
mod fpu;
mod hooks;
mod integer;
mod memory;
mod mips32;
mod mmi;
mod random_code;
mod real_programs;
mod rig;
mod system;
mod unicorn_faults;
mod vu0_arithmetic;
mod vu0_transfer;
mod watching;
