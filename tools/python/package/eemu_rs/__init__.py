"""Shakedown under the names of `eemu`, so that scripts written for that module run unchanged.

Floats are 32-bit patterns, and follow the `truncate` model.
"""

import struct
from typing import Any

from shakedown import truncate
from shakedown._native import (
    RAM_SIZE,
    RETURN_ADDRESS,
    STACK_TOP,
    f_add,
    f_div,
    f_from_int,
    f_mul,
    f_rsqrt,
    f_sqrt,
    f_sub,
)

from . import _shared
from ._machine import HLE, Machine, Vu0Machine, VuMachine
from ._program import Program

Stop: type[Exception] = _shared.OwnStop
RAM = RAM_SIZE
RETURN_SENTINEL = RETURN_ADDRESS
M64 = (1 << 64) - 1
M128 = (1 << 128) - 1
FMAX = 0x7FFFFFFF
C_BIT = 1 << 23
"""The bit of `fcr31` that a comparison sets."""
ANNUL = _shared.ANNUL
"""What `exec` gives for a likely branch that is not taken."""

f_to_int = truncate.to_int
f_cmp = truncate.compare
f_to_py = truncate.exact


def f_from_py(x: float) -> int:
    """The pattern of the nearest 32-bit float."""
    return int.from_bytes(struct.pack("<f", x), "little")


def f_value(v: int) -> tuple[int, int]:
    """The exact value, as `n` and `e` of `n * 2**e`."""
    exponent = v >> 23 & 0xFF
    significand = (v & 0x7FFFFF | 0x800000) * bool(exponent)
    return -significand if v >> 31 & 1 else significand, exponent - 150


def sx(v: int, bits: int) -> int:
    """The low `bits` of `v`, as a signed number."""
    sign = 1 << bits - 1
    return (v + sign) % (2 * sign) - sign


def machine_class() -> type[Machine]:
    """The class that has VU0 and MMI. Here every machine has."""
    return VuMachine


def run_ctors(program: Any) -> Machine:
    """A machine on which the overlay's constructors have run, in order."""
    if program.overlay is None:
        raise ValueError("the program has no overlay, so there are no constructors to run")
    machine = Machine(program)
    for slot in range(program.overlay.ctor_start, program.overlay.ctor_end, 4):
        machine.call(machine.load(slot, 4))
    return machine


def _cstr(machine: Machine, address: int) -> bytes:
    return machine._c_string(address)


def __getattr__(name: str) -> Any:
    """Any other name is that of the scripts' own `eemu`."""
    if name.startswith("__") or (found := _shared.theirs(name, __getattr__)) is __getattr__:
        raise AttributeError(f"module 'eemu_rs' has no attribute {name!r}")
    return found


__all__ = [
    "ANNUL",
    "C_BIT",
    "FMAX",
    "HLE",
    "M64",
    "M128",
    "RAM",
    "RETURN_SENTINEL",
    "STACK_TOP",
    "Machine",
    "Program",
    "Stop",
    "Vu0Machine",
    "VuMachine",
    "f_add",
    "f_cmp",
    "f_div",
    "f_from_int",
    "f_from_py",
    "f_mul",
    "f_rsqrt",
    "f_sqrt",
    "f_sub",
    "f_to_int",
    "f_to_py",
    "f_value",
    "machine_class",
    "run_ctors",
    "sx",
]

# Last, so that an `eemu` which imports from this module finds it complete.
Stop = _shared.theirs("Stop", Stop)
ANNUL = _shared.ANNUL = _shared.theirs("ANNUL", ANNUL)
