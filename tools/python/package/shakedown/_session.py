"""A suite as the harness drives it during one command."""

import hashlib
import itertools
import os
import traceback
from collections.abc import Iterable, Iterator
from functools import partial
from random import Random
from types import CodeType, FunctionType
from typing import Any

from ._machine import Machine
from ._native import Error, Fault, FloatModel, Image, Observations
from ._program import Program, StrPath, path_list
from ._random import Choose, SteeredRandom
from ._suite import Port, Suite

_ABSENT = object()


class Session:
    """Runs the user's own suite object, though shrinking and explaining use several machines.

    An attribute that `set_up` assigns has a value for each machine. All others are simply shared.
    """

    def __init__(self, suite: Suite) -> None:
        self.suite = suite
        self._own: dict[str, Any] = {}
        """Where the attributes of the last machine are kept while another is in use."""
        self._names: set[str] = set()

    def image(self, console: str | None) -> Image:
        program = self.suite.program
        if not isinstance(program, Program):
            program = Program(program, console=console or self.suite.console)
        return program._image

    def files(self) -> tuple[list[str], list[StrPath]]:
        overlays = path_list(self.suite.overlay or None)
        return [os.fspath(it) for it in overlays], path_list(self.suite.library)

    def ignored(self) -> list[str]:
        names = self.suite.ignore
        return [names] if isinstance(names, str) else list(names)

    def new_machine(self, image: Image, model: FloatModel) -> Machine:
        return Machine._for_suite(Program._wrap(image), model)

    def set_up(self, machine: Machine) -> dict[str, Any]:
        self._turn_to({})
        before = vars(self.suite).copy()
        self.suite.set_up(machine)
        after = vars(self.suite).items()
        self._names |= {name for name, it in after if before.get(name, _ABSENT) is not it}
        return self._own

    def _turn_to(self, own: dict[str, Any]) -> None:
        attributes = vars(self.suite)
        self._own.update({name: attributes[name] for name in self._names & attributes.keys()})
        attributes.update(own)
        self._own = own

    def apply(
        self, own: dict[str, Any], is_first: bool, machine: Machine, event: Any, out: Observations
    ) -> None:
        if own is not self._own:
            self._turn_to(own)
        if is_first:
            self.suite.restart(machine)
        self.suite.apply(machine, event, out)

    def new_port(self, model: FloatModel) -> Port:
        if self.suite.port is None:
            raise Error("there is no port: give the suite one, or name a command that serves it")
        return self.suite.port(model)

    def frames(self, seed: int, choose: Choose | None) -> Iterator[list[Any]]:
        for events in self.suite.draw(SteeredRandom(seed, choose) if choose else Random(seed)):
            if not isinstance(events, list):
                raise TypeError(f"`draw` must yield a list of events for each frame: {events!r}")
            yield events
        yield from itertools.repeat([])

    @staticmethod
    def explain(error: Exception) -> str:
        if isinstance(error, Fault):
            return str(error)
        if isinstance(error, Error):
            # An unknown symbol is wrong input, whenever it is looked up.
            raise error
        return "it raised an exception\n" + "".join(traceback.format_exception(error)).rstrip()

    def port_identity(self) -> str:
        """What tells shards that were run with different ports apart."""
        port: Any = self.suite.port
        facts = []
        if isinstance(port, partial):
            port, facts = port.func, [*port.args, *port.keywords.values()]
        cells = getattr(port, "__closure__", None) or ()
        facts += [getattr(it.cell_contents, "__qualname__", it.cell_contents) for it in cells]
        members = (it for base in getattr(port, "__mro__", ()) for it in vars(base).values())
        # A class's data may change while it runs, but its methods do not.
        facts += [port, *(it for it in members if isinstance(it, FunctionType))]
        return f"{getattr(port, '__qualname__', type(port).__qualname__)} {_digest(facts)}"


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
