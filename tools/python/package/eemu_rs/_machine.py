"""A machine with the conventions of `eemu`."""

import warnings
from functools import cached_property
from typing import Any, NoReturn

from shakedown import FloatModel
from shakedown._base import Base
from shakedown._native import RAM_SIZE, STACK_TOP, StringFunction

from ._program import loaded
from ._stop import make_stop

HLE = {function.name: function for function in StringFunction.all()}
"""The hooks that a new machine installs on those of these functions that the program names."""

_STACK_BOTTOM = STACK_TOP - 0x100000
_INSTRUCTION_METHODS = ("exec", "cop2", "mmi")


def _refuse(name: str, action: str) -> NoReturn:
    raise NotImplementedError(
        f"`{name}` cannot be {action}: instructions run in native code. Use a hook, or "
        "`run_until(start, until)`. VU0, MMI and the console's division by zero are built in."
    )


class _Sealed:
    """A method of `eemu`'s interpreter. No instruction passes through it here."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, machine: object, owner: type | None = None) -> "_Sealed":
        return self

    def __set__(self, machine: object, value: object) -> None:
        _refuse(self._name, "replaced")

    def __call__(self, *arguments: object) -> NoReturn:
        _refuse(self._name, "called")


class _Guard(type):
    """Refuses a class whose own `exec`, `cop2` or `mmi` would never be called."""

    def __init__(cls, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        for name in _INSTRUCTION_METHODS:
            if any(
                not isinstance(vars(it)[name], _Sealed) for it in cls.__mro__ if name in vars(it)
            ):
                _refuse(name, f"overridden in {cls.__name__}")
        for name in {"load", "store"} & vars(cls).keys():
            message = f"{cls.__name__}.{name} will not see the guest's own loads and stores"
            warnings.warn(message, RuntimeWarning, stacklevel=2)

    def __setattr__(cls, name: str, value: object) -> None:
        if name in _INSTRUCTION_METHODS:
            _refuse(name, "replaced")
        super().__setattr__(name, value)


class Machine(Base, metaclass=_Guard):
    """32 MB of RAM with a program loaded, and the string functions hooked. No constructor runs.

    `vu`, `vi` and `ee_div` change nothing: VU0 and the console's division are always there.
    """

    exec = _Sealed()
    cop2 = _Sealed()
    mmi = _Sealed()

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

    @cached_property
    def pristine(self) -> bytes:
        """RAM as it was when the machine was made."""
        return self.__loaded.read(0, RAM_SIZE)

    def changed(self) -> list[tuple[int, int]]:
        """The start and end of each run of bytes below the stack that differ from `pristine`."""
        return self.mem.differences(self.pristine, _STACK_BOTTOM)

    def _fault(self, message: str, pc: int | None) -> Exception:
        # Only the script's own kind of program knows its names.
        can_name = pc is not None and self.p is not self.__loaded and hasattr(self.p, "name_at")
        if can_name and (name := self.p.name_at(pc)):
            message = message.replace(f"at {pc:#010x}", f"at {name} ({pc:#010x})", 1)
        return make_stop(message)


class VuMachine(Machine):
    """The same as `Machine`, under the name that scripts use when they need VU0."""
