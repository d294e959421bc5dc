"""What `shakedown.Machine` and `eemu_rs.Machine` share beyond the native core."""

import weakref
from collections.abc import Callable, Iterator, Mapping, MutableMapping, Sequence
from typing import Any, Generic, Self, TypeAlias, TypeVar, overload

from ._native import Core, Fault, Registers

Place: TypeAlias = int | str
Hook: TypeAlias = Callable[..., Any] | str

_Value = TypeVar("_Value")
_Given = TypeVar("_Given")


class Hooks(MutableMapping[Place, Hook]):
    """A machine's hooks by address. A name may stand for its address."""

    def __init__(self, machine: Core) -> None:
        self._machine = machine

    def __getitem__(self, place: Place) -> Hook:
        if not isinstance(place, Place):
            raise KeyError(place)
        hook: Hook = self._machine._hooks[self._machine._resolve(place)]
        return hook

    def get(self, place: Place, default: Any = None) -> Any:
        # Scripts that step by themselves ask at every instruction.
        if type(place) is int:
            return self._machine._hooks.get(place & 0xFFFFFFFF, default)
        return super().get(place, default)

    def __setitem__(self, place: Place, hook: Hook) -> None:
        self._machine._hook(self._machine._resolve(place), hook)

    def __delitem__(self, place: Place) -> None:
        self._machine._unhook(self._machine._resolve(place))

    def __iter__(self) -> Iterator[int]:
        return iter(list(self._machine._hooks))

    def __len__(self) -> int:
        return len(self._machine._hooks)

    def copy(self) -> dict[int, Hook]:
        """The hooks as a plain dict."""
        return self._machine._hooks.copy()

    def __or__(self, other: Mapping[Any, Hook]) -> dict[Any, Hook]:
        return {**self, **other}

    def __ror__(self, other: Mapping[Any, Hook]) -> dict[Any, Hook]:
        return {**other, **self}

    def __repr__(self) -> str:
        return "{" + ", ".join(f"{at:#010x}: {hook!r}" for at, hook in self.copy().items()) + "}"


class _Register(Generic[_Value, _Given]):
    """The register, or the bank of them, that has the attribute's name."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    @overload
    def __get__(self, machine: None, owner: type | None = None) -> Self: ...
    @overload
    def __get__(self, machine: Core, owner: type | None = None) -> _Value: ...
    def __get__(self, machine: Core | None, owner: type | None = None) -> Any:
        return self if machine is None else machine._register(self._name)

    def __set__(self, machine: Core, value: _Given) -> None:
        machine._set_register(self._name, value)


class Base(Core):
    """Scripts subclass this, so it has no public name that `eemu` lacks, but for `run_until`."""

    _view: "weakref.ref[Hooks] | None" = None

    hi = _Register[int, int]()
    lo = _Register[int, int]()
    hi1 = _Register[int, int]()
    lo1 = _Register[int, int]()
    acc = _Register[int, int]()
    fcr31 = _Register[int, int]()
    q = _Register[int, int]()
    vi = _Register[Registers[int], Sequence[int]]()
    vacc = _Register[Registers[int], Sequence[int]]()
    vf = _Register[Registers[Registers[int]], Sequence[Sequence[int]]]()

    @property
    def hooks(self) -> Hooks:
        """The functions that are replaced, as `hook(machine, a0, a1, a2, a3)`. It is live."""
        view = self._view() if self._view else None
        if view is None:
            view = Hooks(self)
            self._view = weakref.ref(view)
        return view

    @hooks.setter
    def hooks(self, hooks: Mapping[Any, Hook]) -> None:
        self._replace_hooks(hooks)

    def _replace_hooks(self, hooks: Mapping[Any, Hook]) -> None:
        wanted = {self._resolve(place): hook for place, hook in hooks.items()}
        self.hooks.update(wanted.items())
        for address in self._hooks.keys() - wanted.keys():
            self._unhook(address)

    def _fault(self, message: str, pc: int | None) -> Exception:
        """Makes the exception for a guest's failure."""
        return Fault(message)

    def _breathe(self) -> None:
        """Is called during a long run, since entering Python handles signals and shares the GIL."""

    def __reduce__(self) -> str:
        raise TypeError("a machine cannot be pickled or copied: make a new one from its program")
