//! The rows and conventions that several platforms share.

pub mod access;
pub mod branches;
pub mod cop0;
pub mod ieee;
pub mod integer;
pub mod o32;
pub mod stack;
pub mod wide;
