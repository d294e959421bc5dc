"""The commands, for a built-in suite by its name or for a `Suite` of your own."""

import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, Unpack

from . import _native
from ._options import CheckOptions, RecordOptions, ReplayOptions, RunOptions
from ._program import StrPath, path_list
from ._records import Executable, Recording
from ._report import Report
from ._suite import Suite

_DEFAULT_SUITE = _native.SUITES[0]


def run(suite: Suite | str = _DEFAULT_SUITE, **options: Unpack[RunOptions]) -> Report:
    """Compares random scenarios, up to the first that fails. That one is shrunk and explained."""
    return Report(command(suite, options, RunOptions, _replay_call(suite, options)).run())


def replay(
    source: int | StrPath,
    suite: Suite | str | None = None,
    *,
    frame: int | None = None,
    trace: Literal["calls", "instructions"] | None = None,
    **options: Unpack[ReplayOptions],
) -> Report:
    """Compares one seed or scenario file. The report's `timeline` has `frame`, or all frames."""
    if suite is None:
        suite = _DEFAULT_SUITE if isinstance(source, int) else _native.saved_suite(source)
    again = _replay_call(suite, options)
    return Report(command(suite, options, ReplayOptions, again).replay(source, frame, trace))


def record(suite: Suite | str, path: StrPath, **options: Unpack[RecordOptions]) -> Recording:
    """Saves random scenarios with the original's observations, and none of its code."""
    fields = command(suite, options, RecordOptions).record(path)
    return Recording(**fields | {"executable": Executable(**fields["executable"])})


def check(
    path: StrPath, suite: Suite | str | None = None, **options: Unpack[CheckOptions]
) -> Report:
    """Compares the port with a recording. No executable is needed."""
    suite = _native.recorded_suite(path) if suite is None else suite
    call = _call("check", path, options)
    again = (lambda *_: call) if isinstance(suite, Suite) else None
    return Report(command(suite, options, CheckOptions, again).check(path))


def merge(reports: Iterable[Report]) -> Report:
    """Joins the reports of all shards of one run, in any order, into that of the whole run."""
    return Report(_native.RawReport.merge([report._raw for report in reports]))


def serve(suite: Suite, float: _native.FloatModel | str | None = None) -> None:
    """Serves a suite's port on standard input and output, as `port_cmd` expects."""
    command(suite, {"float": float}, CheckOptions).serve()


def command(
    suite: Suite | str,
    options: Mapping[str, Any],
    accepted: type,
    describe_replay: Callable[[int | StrPath], str] | None = None,
    in_test: bool = False,
) -> _native.Command:
    """Checks the arguments of a command that takes the options in `accepted`."""
    names = accepted.__annotations__.keys()
    if unknown := options.keys() - names:
        raise TypeError(f"unknown option `{min(unknown)}`: choose from {', '.join(sorted(names))}")
    if not isinstance(suite, Suite | str):
        raise TypeError(f"expected a suite's name or an instance of Suite, not {suite!r}")
    port_cmd = options.get("port_cmd") or (in_test and os.environ.get("SHAKEDOWN_PORT_CMD"))
    if isinstance(suite, Suite) and "port_cmd" in names and not (suite.port or port_cmd):
        raise TypeError("there is no port: give the suite one, or use the option `port_cmd`")
    if isinstance(suite, Suite) and suite.port:
        _require_port_maker(suite.port)
    keywords = dict(options)
    for name in ("symbols", "library", "overlay", "ignore"):
        keywords[name] = [os.fspath(it) for it in path_list(options.get(name))]
    keywords["hooks"] = _hook_requests(options.get("hooks") or {})
    html = keywords.pop("html", None)
    return _native.Command(suite, keywords, html, describe_replay)


def _hook_requests(hooks: Mapping[str | int, str]) -> list[str]:
    if not isinstance(hooks, Mapping) or not all(isinstance(it, str) for it in hooks.values()):
        raise TypeError(f'`hooks` maps places to kinds, as in {{"beep": "nop"}}, unlike {hooks!r}')
    return [f"{place}={kind}" for place, kind in hooks.items()]


def _require_port_maker(port: Callable[..., object]) -> None:
    try:
        inspect.signature(port).bind(None)
    except ValueError:
        pass  # Native code need not tell its signature.
    except TypeError:
        raise TypeError(
            "a port is a class or a function that takes the float model, as in "
            f"`def __init__(self, ps2)`, and {port!r} is not"
        ) from None


def _replay_call(
    suite: Suite | str, options: Mapping[str, Any]
) -> Callable[[int | StrPath], str] | None:
    """`shakedown replay` does not know a suite in Python, so its reports print a call."""
    kept = {name: it for name, it in options.items() if name in ReplayOptions.__annotations__}
    if isinstance(suite, Suite):
        return lambda source: _call("replay", source, kept)
    return None


def _call(function: str, source: object, options: Mapping[str, Any]) -> str:
    def literal(value: object) -> str:
        if isinstance(value, list | tuple):
            return f"[{', '.join(map(literal, value))}]"
        if isinstance(value, _native.FloatModel):
            return repr(value.name)
        return repr(os.fspath(value) if isinstance(value, os.PathLike) else value)

    keywords = (f", {name}={literal(it)}" for name, it in options.items() if name != "html")
    return f"shakedown.{function}({literal(source)}, suite{''.join(keywords)})"
