"""Numbers that say more about themselves than `int` and `float` can."""

import operator
from collections.abc import Callable
from typing import Any

from ._native import Float


class Double(float):
    """A `float` that is passed, stored and compared as a C `double`."""

    __slots__ = ()


class Quad(int):
    """An `int` that is passed and returned in all 128 bits of a register."""

    __slots__ = ()


def _on_bits(operation: Callable[[int, int], Any]) -> Any:
    def method(self: "Pattern", other: object) -> Any:
        if isinstance(other, float):
            return self._refuse()
        return (
            operation(self._bits, int(other))
            if isinstance(other, int | Pattern)
            else NotImplemented
        )

    return method


class Pattern:
    """The bits of a float, as a model's methods give them.

    Beside a `Float` they stand for that float, and they serve wherever Python takes an index. Any
    other arithmetic would take them for the float's value. This is no `int`, because a `float`
    computes with one of those without asking it.
    """

    __slots__ = ("_bits",)

    def __init__(self, bits: int) -> None:
        self._bits = bits

    def __index__(self) -> int:
        return self._bits

    def __bool__(self) -> bool:
        return self._bits != 0

    def __hash__(self) -> int:
        return hash(self._bits)

    def __repr__(self) -> str:
        return repr(self._bits)

    def __format__(self, spec: str) -> str:
        return format(self._bits, spec)

    def __invert__(self) -> int:
        return ~self._bits

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return Pattern, (self._bits,)

    def to_bytes(self, *arguments: Any, **keywords: Any) -> bytes:
        """As an `int`'s."""
        return self._bits.to_bytes(*arguments, **keywords)

    def _refuse(self, other: object = None) -> Any:
        if isinstance(other, Float):
            return NotImplemented
        raise TypeError(
            f"{self:#010x} is a float's bit pattern: `model.from_bits(pattern)` gives its Float, "
            "and `int(pattern)` the plain integer"
        )

    __eq__, __lt__, __le__ = _on_bits(operator.eq), _on_bits(operator.lt), _on_bits(operator.le)
    __gt__, __ge__ = _on_bits(operator.gt), _on_bits(operator.ge)
    __lshift__, __rshift__ = _on_bits(operator.lshift), _on_bits(operator.rshift)
    __and__ = __rand__ = _on_bits(operator.and_)
    __or__ = __ror__ = _on_bits(operator.or_)
    __xor__ = __rxor__ = _on_bits(operator.xor)
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __pow__ = __rpow__ = _refuse
    __truediv__ = __rtruediv__ = __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = _refuse
    __neg__ = __abs__ = __float__ = _refuse
