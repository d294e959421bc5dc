//! The machine through its public API, against values that were worked out without it.

mod access;
mod asm;
mod blocks;
mod branches;
mod calls;
mod changing_code;
mod effects;
mod faults;
mod float_vectors;
mod fpu;
mod hooks;
mod ieee;
mod integer;
mod memory;
mod mips32;
mod mmi;
mod observing;
mod random_code;
mod real_programs;
mod rig;
mod silent;
mod system;
mod unicorn_faults;
mod vu0_arithmetic;
mod vu0_transfer;
mod watching;
