"""Numbers that say more about themselves than `int` and `float` can."""

from typing import Any

from ._native import Float


class Double(float):
    """A `float` that is passed, stored and compared as a C `double`."""

    __slots__ = ()


class Quad(int):
    """An `int` that is passed and returned in all 128 bits of a register."""

    __slots__ = ()


class Pattern(int):
    """The bits of a float, as a model's methods give them.

    Beside a `Float` they stand for that float. Any other arithmetic would take them for its value.
    """

    __slots__ = ()

    def _refuse(self, other: object = None) -> Any:
        if isinstance(other, Float):
            return NotImplemented
        raise TypeError(
            f"{self:#010x} is a float's bit pattern: `model.from_bits(pattern)` gives its Float, "
            "and `int(pattern)` the plain integer"
        )

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _refuse
    __truediv__ = __rtruediv__ = __neg__ = __abs__ = __float__ = _refuse
