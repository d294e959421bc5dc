"""What a user writes: a suite, which drives the original, and a port."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from random import Random
from typing import Any, Protocol

from ._machine import Machine
from ._native import FloatModel, Observations
from ._program import Paths, Program, StrPath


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
    console: str | None = None
    """The console of a `program` that is a path, if the file does not say."""
    overlay: Paths = None
    """One or more overlays to load with whichever executable is used."""
    library: Paths = None
    """One or more shared objects that serve that executable's imports."""
    ignore: str | Iterable[str] = ()
    """What the original may change unobserved: globals, fields, patterns, ranges or `"heap"`."""
    port: Callable[[FloatModel], Port] | None = None
    _shrinks_freely = False
    _works_ahead = False
    _max_frames: int | None = None

    def __init__(self, port: Callable[[FloatModel], Port] | None = None) -> None:
        if port is not None:
            self.port = port

    def set_up(self, machine: Machine, /) -> None:  # noqa: B027
        """Installs hooks and writes the state that every scenario starts from.

        It is called for each machine, and the attributes that it assigns belong to that machine.
        """

    def restart(self, machine: Machine, /) -> None:  # noqa: B027
        """Begins a scenario. Memory and registers are already reset: reset Python's state here."""

    @abstractmethod
    def draw(self, random: Random, /) -> Iterable[list[Any]]:
        """Yields a list of events for each frame. An event holds numbers, text, lists and dicts."""

    @abstractmethod
    def apply(self, machine: Machine, event: Any, out: Observations, /) -> None:
        """Applies one event to the original, and adds to `out` what is to be compared."""

    def validate(self, frames: list[list[Any]], /) -> str | None:
        """Says why the original is not meant to take a scenario. Shrinking then avoids it."""
        return None

    def is_silent(self, event: Any, /) -> bool:
        """Whether this event may leave nothing to compare. After any other, that is an error."""
        return False
