"""The outcome of a run, a replay or a check."""

from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from ._native import FloatModel, RawReport
from ._program import StrPath
from ._records import (
    Divergence,
    Executable,
    Frame,
    Function,
    Plan,
    Reason,
    SearchCount,
    SideFault,
    convert,
)


class Report:
    """What a command found. It is true only if the sides were equal, and `str` prints it."""

    status: Literal["equal", "inconclusive", "diverged", "fault", "interrupted", "empty"]
    suite: str
    executable: Executable
    symbols: str
    float: str
    port: str | None
    port_cmd: str | None
    seed: int | None
    file: Path | None
    recording: Path | None
    runs: int
    frames: int
    values: int
    regressions: int
    other_suites: dict[str, int]
    plan: Plan | None
    searched: SearchCount
    not_compared: list[str]
    waived: list[str]
    stubs: list[str]
    unset: list[str]
    reasons: list[Reason]
    waiver: str | None
    stats: dict[str, int]
    divergence: Divergence | None
    fault: SideFault | None

    def __init__(self, raw: RawReport) -> None:
        self._raw = raw
        summary = raw.summary()
        self._model = FloatModel(summary["float"])
        del summary["coverage"]
        vars(self).update({key: convert(key, it, self._model) for key, it in summary.items()})

    @classmethod
    def open(cls, path: StrPath) -> Self:
        """Reads a report that `to_json` or `shakedown run --json` wrote."""
        return cls(RawReport.open(path))

    @cached_property
    def coverage(self) -> list[Function]:
        """Each function that the original entered, in address order."""
        return list(convert("coverage", self._raw.coverage(), self._model))

    @cached_property
    def timeline(self) -> list[Frame]:
        """In a replay, the frames with both sides' values."""
        return list(convert("timeline", self._raw.timeline(), self._model))

    @property
    def exit_status(self) -> int:
        """What the `shakedown` command would exit with."""
        return self._raw.exit_status()

    def text(self, *, coverage: bool = False, unreached: bool = False) -> str:
        """The report for people, with a row for each function or with all that never ran."""
        return self._raw.text(coverage, unreached)

    def to_json(self) -> str:
        """The object that `--json` prints."""
        return self._raw.json()

    def __bool__(self) -> bool:
        return self.status == "equal"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Report) and self._raw == other._raw

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._raw,)

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        detail = f", {self.runs} runs, {self.frames} frames"
        if site := self.divergence or self.fault:
            what = f"in {self.divergence.field}" if self.divergence else f"in the {site.side}"
            detail = f" {what} at {site.file or f'seed {site.seed}'}, frame {site.frame}"
        return f"<Report of {self.suite}: {self.status}{detail}>"
