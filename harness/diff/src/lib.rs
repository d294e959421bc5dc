//! Runs an original and its port on random scenarios and compares them.
