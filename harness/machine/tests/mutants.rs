//! What `ci/mutants values` runs on each mutant: the tests of effects, which build quickly alone.

#![allow(dead_code)]

#[path = "machine/asm.rs"]
mod asm;
#[path = "machine/audit.rs"]
mod audit;
#[path = "machine/blocks.rs"]
mod blocks;
#[path = "machine/effects.rs"]
mod effects;
