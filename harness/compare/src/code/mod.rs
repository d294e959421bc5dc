//! What can be learned from code without running it.
//!
//! A [`Function`] is decoded instructions with their control flow and the addresses that they
//! form. Its [`Outline`] says which registers it takes, gives and passes on, and [`Facts`] joins
//! the outlines of a whole program, since callers know what a function returns and callees know
//! what they take.

mod addresses;
mod bus;
mod cpu;
mod facts;
mod frame;
mod function;
mod op;
mod outline;
mod registers;

pub(crate) use self::addresses::{Address, Part};
pub(crate) use self::bus::Bus;
pub(crate) use self::cpu::{Convention, Cpu, Place};
pub(crate) use self::facts::{Facts, Summary};
pub(crate) use self::function::{Exit, Function};
pub(crate) use self::op::{Class, Flow, Focus, Op, Seen, Stored};
pub(crate) use self::outline::Outline;
pub(crate) use self::registers::{Reg, Regs};
