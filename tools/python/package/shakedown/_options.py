"""The keyword arguments of the commands. `None` always means the default."""

import builtins
from collections.abc import Iterable, Mapping
from typing import TypedDict

from ._native import FloatModel
from ._program import Paths, StrPath


class _Floats(TypedDict, total=False):
    float: FloatModel | str | None


class _Original(_Floats, total=False):
    elf: StrPath | None
    console: str | None
    symbols: Paths
    overlay: Paths
    library: Paths
    ram: StrPath | None
    hooks: Mapping[str, str] | Mapping[int, str] | None
    ignore: str | Iterable[str] | None
    frames: int | None


class _Jobs(TypedDict, total=False):
    jobs: int | None


class _Port(_Floats, total=False):
    port_cmd: str | None
    port_timeout: builtins.float | None
    html: StrPath | None


class _Seeds(_Original, _Jobs, total=False):
    seed: int | None
    runs: int | None
    search: int | None


class CheckOptions(_Port, _Jobs, total=False):
    pass


class RecordOptions(_Seeds, total=False):
    replace: bool | None


class ReplayOptions(_Original, _Port, total=False):
    shrink: bool | builtins.float | None
    save_in: StrPath | None


class RunOptions(ReplayOptions, _Seeds, total=False):
    shard: str | tuple[int, int] | None
    regressions: StrPath | None
