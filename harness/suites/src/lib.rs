//! The built-in differential suites.
