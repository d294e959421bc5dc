"""The test of one function, whose port's own annotations give the types."""

import ctypes
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from random import Random
from typing import Any, TypeAlias

from ._base import Hook
from ._machine import Machine
from ._native import CFunction, Error, Float, FloatModel, Layout, Observations, Signature
from ._numbers import Double, Quad
from ._program import Program, StrPath
from ._random import native_source
from ._suite import Suite
from ._types import form

Range: TypeAlias = range | tuple[float, float]
_Way: TypeAlias = tuple[str, list[str]]

_TYPES: dict[object, Any] = {
    bool: ctypes.c_bool,
    int: ctypes.c_int32,
    float: ctypes.c_float,
    Float: ctypes.c_float,
    Double: ctypes.c_double,
    Quad: ctypes.c_uint64 * 2,
}


class Function(Suite):
    """Compares the function `name` of `program` with `port`. Each event is one call.

    An array or a struct stands for a pointer to one. `ranges` keeps inputs to `range` objects or
    `(lowest, highest)` pairs. `globals` names the symbol of an input that is not passed,
    `registers` those in which an input or `"result"` travels, and `result_in` the array into
    which the original returns a pointer. `insert` has what only the original takes, by the index
    of the input that comes next.
    """

    _shrinks_freely = True

    def __init__(
        self,
        program: Program | StrPath,
        name: str,
        port: Callable[..., object] | CFunction,
        *,
        ranges: Mapping[str, Range | list[Range]] | None = None,
        globals: Mapping[str, str] | None = None,
        registers: Mapping[str, str | Sequence[str]] | None = None,
        result_in: str | None = None,
        insert: Mapping[int, object] | None = None,
        hooks: Mapping[Any, Hook] | None = None,
        ignore: Sequence[str] = (),
        console: str | None = None,
    ) -> None:
        self.program, self.name, self.console = program, name, console
        self._insert, self._hooks, self._ranges = insert or {}, hooks or {}, ranges or {}
        self._ways: dict[str, _Way] = {"result": ("index", [result_in])} if result_in else {}
        self._ways |= {value: ("global", [it]) for value, it in (globals or {}).items()}
        self._ways |= {value: ("registers", _listed(it)) for value, it in (registers or {}).items()}
        self._function, self._works_ahead = port, isinstance(port, CFunction)
        self._declare()
        self.ignore = [*_listed(ignore), *self._signature.waived()]
        self._max_frames = self._signature.max_calls()

    def _declare(self) -> None:
        if isinstance(self._function, CFunction):
            self._signature = Signature.of_c(self._function, self._ways)
            self.port = partial(self._function._begin, self._signature, repr(self._function))
        else:
            self._declare_annotated(self._function)
        for pattern, ranges in self._ranges.items():
            for it in _listed(ranges):
                if isinstance(it, range) and it.step != 1:
                    raise ValueError(f"the range for `{pattern}` cannot have a step")
                if not isinstance(it, range | tuple):
                    raise TypeError(f"write the range for `{pattern}` as (1, 100) or range(1, 101)")
                self._signature.limit(
                    pattern, *((it.start, it.stop - 1) if isinstance(it, range) else it)
                )

    def _declare_annotated(self, function: Callable[..., object]) -> None:
        own = inspect.signature(function, eval_str=True)
        types = {name: it.annotation for name, it in own.parameters.items()}
        models = [name for name, kind in types.items() if kind is FloatModel]
        positional = (name for name, it in own.parameters.items() if it.kind < it.VAR_POSITIONAL)
        inputs = [name for name in positional if name not in models]
        if models and inputs and list(types).index(models[0]) < list(types).index(inputs[-1]):
            raise TypeError(f"`{models[0]}` must come after the port's inputs")
        if "result" in inputs:
            raise TypeError("an input cannot be named `result`")
        if own.return_annotation is not None:
            types["result"] = own.return_annotation
        declared = {
            name: self._declared(name, types[name]) for name in (*inputs, "result") if name in types
        }
        if unknown := self._ways.keys() - declared.keys():
            raise Error(f"`{min(unknown)}` names nothing: choose from {', '.join(declared)}")

        self._signature = Signature([declared[it] for it in inputs], declared.get("result"))
        self.port = partial(_Port, self._signature, function, models)

    def _declared(self, name: str, annotation: Any) -> tuple[str, Layout, _Way, str]:
        if annotation is inspect.Parameter.empty:
            example = "-> Float" if name == "result" else f"{name}: Float"
            raise TypeError(f"the port's `{name}` needs an annotation, such as `{example}`")
        kind = _TYPES.get(annotation, annotation)
        if not isinstance(kind, type):
            raise TypeError(f"`{name}` needs a type such as int or c_int32 * 4, not {kind!r}")
        if issubclass(kind, ctypes._Pointer):
            kind = getattr(kind, "_type_") * 1  # noqa: B009
        layout = form(kind).layout
        way = "number" if issubclass(kind, ctypes._SimpleCData) else "pointer"
        default: _Way = ("quad" if annotation is Quad else way, [])
        own_class = annotation.__name__ if annotation in (float, Quad) else ""
        return name, layout, self._ways.get(name, default), own_class

    def set_up(self, machine: Machine, /) -> None:
        machine.hooks.update(self._hooks)
        # They have run, unless they failed for want of those hooks.
        machine.run_constructors()
        fixed = [(at, it) for at, given in self._insert.items() for it in _listed(given)]
        values = [_argument(machine, it) for _, it in fixed]
        address = machine.program.address(self.name)
        self._original = self._signature.place(machine, address, [at for at, _ in fixed], values)

    def draw(self, random: Random, /) -> Iterator[list[Any]]:
        while True:
            yield [self._signature.draw(*native_source(random))]

    def apply(self, machine: Machine, event: Any, out: Observations, /) -> None:
        self._original.apply(machine, event, out)

    def validate(self, frames: list[list[Any]], /) -> str | None:
        return self._signature.validate(frames)

    def __getstate__(self) -> dict[str, Any]:
        native = ("_signature", "_original", "port")
        return {name: it for name, it in vars(self).items() if name not in native}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._declare()


class _Port:
    def __init__(
        self,
        signature: Signature,
        function: Callable[..., object],
        models: list[str],
        model: FloatModel,
    ) -> None:
        if models:
            function = partial(function, **dict.fromkeys(models, model))
        self._apply = partial(signature.apply, function, model)

    def apply(self, event: Any, out: Observations, /) -> None:
        self._apply(event, out)


def _listed(given: Any) -> list[Any]:
    is_pair = isinstance(given, tuple) and given and not isinstance(given[0], str)
    return list(given) if isinstance(given, list | tuple) and not is_pair else [given]


def _argument(machine: Machine, given: object) -> object:
    """Text and callbacks are given an address."""
    if isinstance(given, bytes):
        return machine.alloc(given + b"\0")
    if callable(given):
        machine.hooks[address := machine.alloc(bytes(4))] = given
        return address
    return given
