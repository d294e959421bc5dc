"""The parts of a report. Their attributes are the keys of its JSON form."""

import struct
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeAlias

from ._native import Float, FloatModel

Number: TypeAlias = int | Float | float
"""An observed integer, 32-bit float or double."""


class Executable(SimpleNamespace):
    name: str
    sha256: str
    ieee: bool
    console: str


class Recording(SimpleNamespace):
    """What a file written by `record` holds."""

    suite: str
    executable: Executable
    float: str
    seed: int
    runs: int
    frames: int
    search: int
    found: int
    waived: list[str]


class Plan(SimpleNamespace):
    """The scenarios that were asked for."""

    seed: int
    runs: int
    frames: int
    search: int
    shard: str


class SearchCount(SimpleNamespace):
    """How much a search compared."""

    scenarios: int
    frames: int


class Reason(SimpleNamespace):
    """Why a run in which nothing differed did not earn "equal"."""

    subject: str
    cause: str
    remedy: str
    waivable: bool


class Field(SimpleNamespace):
    """One number, as each side observed it."""

    name: str
    original: Number | None
    port: Number | None


class Shrunk(SimpleNamespace):
    """A smaller scenario that fails in the same way."""

    frames: int
    events: int
    file: Path | None
    replay: str | None
    scenario: list[list[Any]]
    outcome: str
    minimal: bool


class Site(SimpleNamespace):
    """Where a scenario failed, and how to see it again."""

    seed: int | None
    file: Path | None
    frame: int
    index: int
    event: Any
    replay: str
    shrunk: Shrunk | None
    notes: list[str]


class Writer(SimpleNamespace):
    """The last write to a guest value before it was observed."""

    field: str
    address: int
    frame: int | None
    by: str
    pc: int | None
    instruction: str | None


class HookedCalls(SimpleNamespace):
    """The hooked functions that each side called during one event."""

    frame: int
    event: Any
    original: list[str]
    port: list[str]


class FloatHint(SimpleNamespace):
    """A change of float model, for one side or for both, under which a difference vanishes."""

    model: str
    only: str | None


class Divergence(Site):
    """The first value that differed."""

    field: str
    original: Number | None
    port: Number | None
    ulps: int | None
    others: list[Field]
    writer: Writer | None
    hooked_calls: HookedCalls | None
    vanishes: FloatHint | None


class SideFault(Site):
    """A side that could not go on."""

    side: str
    message: str


class Reached(SimpleNamespace):
    reached: int
    total: int


class Function(SimpleNamespace):
    """The coverage of one guest function. `lines` is its disassembly, as dicts."""

    name: str
    instructions: Reached
    directions: Reached
    lines: list[dict[str, Any]]

    def __repr__(self) -> str:
        counts = (f"{it.reached}/{it.total}" for it in (self.instructions, self.directions))
        return "<Function {}: {} instructions, {} directions>".format(self.name, *counts)


class Step(SimpleNamespace):
    """One event of a replay, with every number that was observed after it."""

    event: Any
    fields: list[Field]
    trace: list[str]


class Frame(SimpleNamespace):
    frame: int
    steps: list[Step]


_PARTS: dict[str, type[SimpleNamespace]] = {
    "coverage": Function,
    "directions": Reached,
    "divergence": Divergence,
    "executable": Executable,
    "fault": SideFault,
    "hooked_calls": HookedCalls,
    "instructions": Reached,
    "plan": Plan,
    "searched": SearchCount,
    "reasons": Reason,
    "shrunk": Shrunk,
    "steps": Step,
    "timeline": Frame,
    "vanishes": FloatHint,
    "writer": Writer,
}


def convert(key: str, value: Any, model: FloatModel) -> Any:
    """The value of a JSON key as an attribute. Floats compute by `model`."""
    if value is None:
        return None
    if key in ("original", "port"):
        return _number(value, model)
    if key in ("fields", "others"):
        return [_field(item, model) for item in value]
    if key in ("file", "recording"):
        return Path(value)
    if key not in _PARTS:
        return value
    if isinstance(value, list):
        return [convert(key, item, model) for item in value]
    if key == "steps":
        value.setdefault("trace", [])
    return _PARTS[key](**{name: convert(name, part, model) for name, part in value.items()})


# A replay has tens of thousands of these, so they take no detour.
def _field(field: dict[str, Any], model: FloatModel) -> Field:
    original, port = _number(field["original"], model), _number(field["port"], model)
    return Field(name=field["name"], original=original, port=port)


def _number(value: Any, model: FloatModel) -> Any:
    if not isinstance(value, dict):
        return value
    if "f32" in value:
        return model.from_bits(value["bits"])
    return struct.unpack("d", struct.pack("Q", value["bits"]))[0]
