"""The keyword arguments of the commands. `None` always means the default."""

import builtins
from typing import TypedDict

from ._native import FloatModel
from ._program import Paths, StrPath


class _Floats(TypedDict, total=False):
    float: FloatModel | str | None


class _Original(_Floats, total=False):
    elf: StrPath | None
    symbols: Paths
    frames: int | None


class CheckOptions(_Floats, total=False):
    port_cmd: str | None
    port_timeout: builtins.float | None
    html: StrPath | None


class RecordOptions(_Original, total=False):
    seed: int | None
    runs: int | None


class ReplayOptions(_Original, CheckOptions, total=False):
    shrink: bool | builtins.float | None
    save_in: StrPath | None


class RunOptions(ReplayOptions, RecordOptions, total=False):
    jobs: int | None
    shard: str | tuple[int, int] | None
    regressions: StrPath | None
