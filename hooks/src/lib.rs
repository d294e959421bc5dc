//! Reusable stand-ins for guest functions.
