"""Whether two builds of a function behave alike."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from os import fspath
from typing import Any, Literal

from . import _native
from ._native import FloatModel
from ._program import Paths, StrPath, path_list


@dataclass(frozen=True)
class ComparedFunction:
    """One function, with the fields of the JSON. It is true if identical or equal."""

    name: str
    demangled: str | None
    unit: str | None
    verdict: Literal["identical", "equal", "inconclusive", "diverged"]
    reason: str | None
    remedy: str | None
    trials: int
    coverage: dict[str, dict[str, int]] | None
    difference: dict[str, Any] | None
    assumptions: list[str]
    cached: bool
    known: bool
    text: str

    def __bool__(self) -> bool:
        return self.verdict in ("identical", "equal")

    def __repr__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Comparison:
    """Every function's verdict. It is true if all passed, and `comparison[name]` gives one."""

    status: Literal["equal", "inconclusive", "diverged"]
    functions: list[ComparedFunction]
    skipped: list[str]
    warnings: list[str]
    text: str = field(compare=False)

    def __bool__(self) -> bool:
        return self.status == "equal"

    def __getitem__(self, name: str) -> ComparedFunction:
        for function in self.functions:
            if name in (function.name, function.demangled):
                return function
        raise KeyError(name)

    def __repr__(self) -> str:
        return self.text


def compare(
    original: StrPath = "objdiff.json",
    rebuilt: StrPath | None = None,
    functions: str | Iterable[str] = (),
    *,
    symbols: Paths = None,
    overlay: Paths = None,
    ram: StrPath | None = None,
    console: str | None = None,
    context: StrPath | None = None,
    settings: StrPath | None = None,
    baseline: StrPath | None = None,
    replay: StrPath | None = None,
    html: StrPath | None = None,
    float: FloatModel | str | None = None,
    search: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    cache: bool = True,
) -> Comparison:
    """Compares two files, or with no `rebuilt` the units of an `objdiff.json`.

    The options are those of `shakedown compare`.
    """
    request = locals() | {
        "functions": [functions] if isinstance(functions, str) else list(functions),
        "symbols": path_list(symbols),
        "overlay": [fspath(it) for it in path_list(overlay)],
    }
    report, text, texts = _native.compare(request)
    each = zip(report.pop("functions"), texts, strict=True)
    found = [ComparedFunction(**fields, text=own) for fields, own in each]
    return Comparison(**report, functions=found, text=text)
