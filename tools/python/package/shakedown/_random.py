"""A `random.Random` that search and shrinking can steer."""

from collections.abc import Callable
from random import Random
from typing import Any

Choose = Callable[[int, int], int]
"""Takes a number that was drawn and the most that it could be, and gives the number to use."""

_FRACTIONS = 1 << 53
_WIDEST = 1 << 64


class SteeredRandom(Random):
    """Unless `choose` steps in, it gives what `Random(seed)` does.

    Every other method of `Random` is written in terms of the four that draw here.
    """

    def __init__(self, seed: int, choose: Choose) -> None:
        self._plain: Any = Random(seed)
        self._choose = choose
        self.gauss_next = None

    def random(self) -> float:
        return self._choose(int(self._plain.random() * _FRACTIONS), _FRACTIONS - 1) / _FRACTIONS

    def _randbelow(self, count: int) -> int:
        drawn: int = self._plain._randbelow(count)
        return self._choose(drawn, count - 1) if count <= _WIDEST else drawn

    def getrandbits(self, k: int, /) -> int:
        drawn = self._plain.getrandbits(k)
        if k <= 64:
            return self._choose(drawn, (1 << k) - 1)
        masks = ((at, (1 << min(32, k - at)) - 1) for at in range(0, k, 32))
        return sum(self._choose(drawn >> at & mask, mask) << at for at, mask in masks)

    def randbytes(self, n: int) -> bytes:
        return bytes(self._choose(byte, 255) for byte in self._plain.randbytes(n))

    def getstate(self) -> tuple[Any, ...]:
        """Also ends the steering, since the generator may want the same numbers again."""
        self._let_go()
        return (*self._plain.getstate()[:2], self.gauss_next)

    def setstate(self, state: tuple[Any, ...]) -> None:
        self._let_go()
        self._plain.setstate(state)
        self.gauss_next = state[2]

    def seed(self, *arguments: Any, **keywords: Any) -> None:
        self._let_go()
        self._plain.seed(*arguments, **keywords)
        self.gauss_next = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Random, (), self.getstate()

    def _let_go(self) -> None:
        self._choose = lambda drawn, _: drawn


def native_source(random: Random) -> tuple[int, object]:
    """A seed for what native code draws, and what steers that, if anything does."""
    if isinstance(random, SteeredRandom):
        return random._plain.getrandbits(64), getattr(random._choose, "__self__", None)
    return random.getrandbits(64), None
