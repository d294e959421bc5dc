"""A machine with the conventions of `eemu`."""

import warnings
import weakref
from collections import UserDict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from shakedown import FloatModel
from shakedown._base import Hook, Hooks
from shakedown._native import RAM_SIZE, STACK_TOP, Ram, StringFunction

from ._interpreter import Interpreter
from ._program import loaded
from ._shared import make_stop

HLE = {function.name: function for function in StringFunction.all()}
"""The hooks that a new machine installs on those of these functions that the program names."""

_STACK_BOTTOM = STACK_TOP - 0x100000


class Machine(Interpreter):
    """32 MB of RAM with a program loaded, and the string functions hooked. No constructor runs.

    `vu`, `vi` and `ee_div` change nothing: VU0 and the console's division are always there.
    """

    def __init__(
        self,
        program: Any,
        vu: bool = True,
        vi: bool = True,
        ee_div: bool = True,
        *,
        float: FloatModel | str = "truncate",
    ) -> None:
        self.p = program
        self.__loaded = loaded(program)
        self._open(self.__loaded._image, float, True)
        for name, function in HLE.items():
            if (symbol := program.symbol_named(name)) is not None:
                self.hooks[symbol.value] = function

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for name in {"load", "store"} & vars(cls).keys():
            message = f"{cls.__name__}.{name} will not see the guest's own loads and stores"
            warnings.warn(message, RuntimeWarning, stacklevel=2)

    @cached_property
    def pristine(self) -> bytes:
        """RAM as it was when the machine was made."""
        return self.__loaded.read(0, RAM_SIZE)

    @property
    def vumem(self) -> Ram:
        """The 4 KB of VU0's data memory, live."""
        return self._vumem

    @vumem.setter
    def vumem(self, data: bytes | bytearray) -> None:
        self._vumem[:] = data

    def changed(self) -> list[tuple[int, int]]:
        """The start and end of each run of bytes below the stack that differ from `pristine`."""
        return self.mem.differences(self.pristine, _STACK_BOTTOM)

    def vset(self, i: int, mask: int, vals: Sequence[int]) -> None:
        """Sets those lanes of `vf[i]` that `mask` has. Its highest bit of four is x."""
        for lane in range(4):
            if mask << lane & 8:
                self.vf[i][lane] = vals[lane]

    def state(self) -> tuple[Any, ...]:
        """Everything but memory, in a form that can be compared."""

        def frozen(value: Any) -> Any:
            return tuple(map(frozen, value)) if not isinstance(value, int) else value

        scalars = self.hi, self.lo, self.hi1, self.lo1, self.fcr31, self.acc, self.steps
        return tuple(map(frozen, (self.r, self.f, *scalars, self.vf, self.vacc, self.q, self.vi)))

    def _replace_hooks(self, hooks: Mapping[Any, Hook]) -> None:
        # In `eemu` they are a dict, which a script may hold on to and put back later.
        old: Any = self.hooks
        old.data, old.__class__, self._view = old.copy(), UserDict, None
        super()._replace_hooks(hooks)
        if getattr(hooks, "_machine", None) is self:
            old = hooks
            old.__class__, self._view = Hooks, weakref.ref(old)

    def _fault(self, message: str, pc: int | None) -> Exception:
        # Only the script's own kind of program knows its names.
        can_name = pc is not None and self.p is not self.__loaded and hasattr(self.p, "name_at")
        if can_name and (name := self.p.name_at(pc)):
            message = message.replace(f"at {pc:#010x}", f"at {name} ({pc:#010x})", 1)
        return make_stop(message)


class VuMachine(Machine):
    """The same as `Machine`, under the name that scripts use when they need VU0."""


class Vu0Machine(VuMachine):
    """The same again, for scripts that need VU0's integer registers and its memory."""
