//! Loads MIPS executables, overlays and symbol files.
