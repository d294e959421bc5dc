//! PS2 floating-point arithmetic, bit for bit.
