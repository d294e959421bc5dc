//! Compares many functions: the files that describe a project, the cache, and the work's order.

mod cache;
mod data;
mod function;
mod objdiff;
mod run;
mod settings;
mod store;
mod unit;

pub(crate) use self::run::run;
