"""What a user writes: a suite, which drives the original, and a port."""

import copy
import hashlib
import itertools
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from random import Random
from types import CodeType, FunctionType
from typing import Any, Protocol, Self

from ._machine import Machine
from ._native import Error, Fault, FloatModel, Image, Observations
from ._program import Program, StrPath


class Port(Protocol):
    """The code under test. A new one is made for each scenario."""

    def apply(self, event: Any, out: Observations, /) -> object:
        """Applies one event, and adds to `out` the same names as the suite does."""


class Suite(ABC):
    """A part of a program to compare: how to draw its events, and how the original takes them.

    `port` makes the port in its start state, given the float model. It may be left out for
    `record`, and where `port_cmd` serves the port.
    """

    name: str
    """The name in reports and saved files."""
    program: Program | StrPath
    """The executable, unless the option `elf` names another."""
    overlay: str | None = None
    """An overlay to load with whichever executable is used."""
    port: Callable[[FloatModel], Port] | None = None

    def __init__(self, port: Callable[[FloatModel], Port] | None = None) -> None:
        if port is not None:
            self.port = port

    def set_up(self, machine: Machine, /) -> None:  # noqa: B027
        """Installs hooks and writes the state that every scenario starts from.

        Each machine gets its own shallow copy of the suite, so attributes set here belong to it.
        """

    def restart(self, machine: Machine, /) -> None:  # noqa: B027
        """Begins a scenario. Memory and registers are already reset: reset Python's state here."""

    @abstractmethod
    def draw(self, random: Random, /) -> Iterable[list[Any]]:
        """Yields a list of events for each frame. An event is anything that JSON can hold."""

    @abstractmethod
    def apply(self, machine: Machine, event: Any, out: Observations, /) -> None:
        """Applies one event to the original, and adds to `out` what is to be compared."""

    def validate(self, frames: list[list[Any]], /) -> str | None:
        """Says why the original is not meant to take a scenario. Shrinking then avoids it."""
        return None

    def is_silent(self, event: Any, /) -> bool:
        """Whether this event may leave nothing to compare. After any other, that is an error."""
        return False

    # The rest is what the harness calls.

    def _image(self) -> Image:
        program = self.program
        return (program if isinstance(program, Program) else Program(program))._image

    def _port_identity(self) -> str:
        """What tells shards that were run with different ports apart."""
        port: Any = self.port
        facts = []
        if isinstance(port, partial):
            port, facts = port.func, [*port.args, *port.keywords.values()]
        cells = getattr(port, "__closure__", None) or ()
        facts += [getattr(it.cell_contents, "__qualname__", it.cell_contents) for it in cells]
        members = (it for base in getattr(port, "__mro__", ()) for it in vars(base).values())
        # A class's data may change while it runs, but its methods do not.
        facts += [port, *(it for it in members if isinstance(it, FunctionType))]
        return f"{getattr(port, '__qualname__', type(port).__qualname__)} {_digest(facts)}"

    def _for_machine(self, image: Image, model: FloatModel) -> tuple[Self, Machine]:
        return copy.copy(self), Machine(Program._wrap(image), model)

    def _set_up(self, machine: Machine) -> None:
        machine._serve_imports()
        self.set_up(machine)

    def _frames(self, seed: int) -> Iterator[list[Any]]:
        for events in self.draw(Random(seed)):
            if not isinstance(events, list):
                raise TypeError(f"`draw` must yield a list of events for each frame: {events!r}")
            yield events
        yield from itertools.repeat([])

    @staticmethod
    def _explain(error: Exception) -> str:
        if isinstance(error, Fault):
            return str(error)
        if isinstance(error, Error):
            # An unknown symbol is wrong input, whenever it is looked up.
            raise error
        return "it raised an exception\n" + "".join(traceback.format_exception(error)).rstrip()


def _digest(facts: Iterable[object]) -> str:
    """Covers code and plain constants, which are the same in every process."""

    def plain(fact: object) -> Iterator[object]:
        if isinstance(fact, FunctionType):
            yield from plain((fact.__code__, fact.__defaults__))
        elif isinstance(fact, CodeType):
            yield from plain((fact.co_code, fact.co_names, fact.co_consts))
        elif isinstance(fact, tuple):
            yield from itertools.chain.from_iterable(map(plain, fact))
        elif isinstance(fact, int | float | bytes | str):
            yield fact

    return hashlib.sha256(repr(list(plain(tuple(facts)))).encode()).hexdigest()[:12]
