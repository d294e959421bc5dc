//! Runs one input through both builds of a function, and finds how their effects differ.
//!
//! The machine executes one instruction at a time and holds only the registers. Memory is ours: a
//! value comes into being when it is first read, and the [`Source`] gives both sides the same.
//! Beside each value goes a [`Tag`](tag::Tag) that says which inputs it came from and which object
//! it points into.

mod access;
mod accesses;
mod bank;
mod calls;
mod comparisons;
mod draw;
mod input;
mod judge;
mod library;
mod locals;
mod memory;
mod names;
mod overflow;
mod reach;
mod registers;
mod run;
mod source;
mod stack;
mod step;
mod tables;
mod tag;
mod trace;
mod transfer;
mod walk;

pub(crate) use self::accesses::{Access, Place};
pub(crate) use self::comparisons::{Compared, Scale};
pub(crate) use self::input::{Cell, Input, Key, Modes, Origin, Overwrite};
pub(crate) use self::judge::{Difference, Doubt, Judge, Shown, What};
pub(crate) use self::names::Name;
pub(crate) use self::run::{Code, FIRST_LIMIT, Hit, Trial, Wish};
pub(crate) use self::source::{Source, slot};
pub(crate) use self::stack::STACK;
pub(crate) use self::trace::{Call, End, EventKind, Trace, Via};
