//! Drives the real binary through a shell, in a folder of its own for each test.

mod call;
mod call_arguments;
mod compare;
mod exec;
mod help;
mod inputs;
mod interrupt;
mod mips;
mod objects;
mod ports;
mod recordings;
mod replay;
mod run;
mod shell;
mod streams;
mod symbols;
