//! The stand-ins, as a guest and a suite see them.

#[path = "../../../harness/machine/tests/machine/asm.rs"]
#[allow(dead_code, reason = "the machine's tests use the rest")]
mod asm;
mod bios;
mod capture;
mod conformance;
mod glibc;
mod heap;
mod kernel;
mod kinds;
mod library;
mod linked;
mod random;
mod startup;
mod strings;
mod support;
