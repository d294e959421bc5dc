//! The camera shake of .hack//Infection, ported bit for bit.
