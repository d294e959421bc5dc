//! Calls the functions of a PS2 or MIPS32 executable in Unicorn.
