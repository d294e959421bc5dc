//! The stand-ins, as a guest and a suite see them.

mod conformance;
mod support;
