"""Shows that a port behaves exactly like the original game's machine code.

`run` compares a suite's two sides on random scenarios. `Function` is the suite for one function,
and `Suite` the base of any other. `Program` and `Machine` load and call an executable.
`compare` finds out whether two builds of a function behave alike.
"""

from . import port, stand_ins
from ._commands import check, merge, record, replay, run, serve
from ._compare import ComparedFunction, Comparison, compare
from ._function import Function
from ._machine import Machine
from ._native import SUITES, VERSION, CFunction, Error, Fault, Float, FloatModel, Observations
from ._numbers import Double, Quad
from ._program import Program, Symbol
from ._report import Report
from ._suite import Port, Suite
from ._testing import assert_equal
from ._types import guest_struct

__version__ = VERSION

console = FloatModel("console")
"""What the hardware does."""
truncate = FloatModel("truncate")
"""The exact result cut toward zero, which most interpreters and ports assume."""
ieee = FloatModel("ieee")
"""The host's own 32-bit arithmetic, which is not the console's."""

__all__ = [
    "SUITES",
    "CFunction",
    "ComparedFunction",
    "Comparison",
    "Double",
    "Error",
    "Fault",
    "Float",
    "FloatModel",
    "Function",
    "Machine",
    "Observations",
    "Port",
    "Program",
    "Quad",
    "Report",
    "Suite",
    "Symbol",
    "assert_equal",
    "check",
    "compare",
    "console",
    "guest_struct",
    "ieee",
    "merge",
    "port",
    "record",
    "replay",
    "run",
    "serve",
    "stand_ins",
    "truncate",
]
