"""A suite as the body of a pytest test."""

import os
import shlex
import sys
import sysconfig
import traceback
from pathlib import Path
from typing import Unpack

from ._commands import command
from ._native import Error
from ._options import RunOptions
from ._program import StrPath
from ._pytest import PASSED
from ._report import Report
from ._suite import Suite


def assert_equal(
    suite: Suite | str, recording: StrPath | None = None, **options: Unpack[RunOptions]
) -> Report:
    """Runs a suite, and raises `AssertionError` with the report unless all is equal.

    The files in `regressions/` beside the test are replayed first, and the `SHAKEDOWN_` variables
    override the options. With `recording`, the port is checked against that file.
    """
    __tracebackhide__ = True
    callers = traceback.walk_stack(sys._getframe(1))
    files = [Path(frame.f_code.co_filename).absolute() for frame, _ in callers]
    test_file, test_command = _this_test(files)
    if options.get("regressions") is None:
        options["regressions"] = _regressions(files[0], test_file)
    report = Report(command(suite, options, RunOptions, in_test=True).test(test_command, recording))
    if not report:
        raise AssertionError(f"\n{report}\n")
    print(report)
    PASSED.append(report._raw.brief())
    return report


def _regressions(caller: Path, test: Path) -> Path | None:
    """The folder beside the test, or else beside a helper that calls for it."""
    folders = [file.with_name("regressions") for file in (test, caller)]
    found = list(dict.fromkeys(it.resolve() for it in folders if it.exists()))
    if len(found) > 1:
        raise Error(f"both {found[0]} and {found[1]} exist: name one with `regressions=`")
    return next((it for it in folders if it.exists()), None)


def _this_test(files: list[Path]) -> tuple[Path, str]:
    """The file of the calling test, and the command that runs it alone from any folder."""
    test = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" (")[0]
    # pytest's path is relative to a root that it does not tell, but the file is on the stack.
    path, _, name = test.partition("::")
    for file in reversed(files):
        if name and file.name == Path(path).name:
            return file, shlex.join(["pytest", "-s", f"{file}::{name}"])
    # Any other runner is installed, as is Python's own library, and a user's script is not.
    installed = [sysconfig.get_path(it) for it in ("stdlib", "purelib", "platlib", "scripts")]
    own = [it for it in files if it.exists() and not any(map(it.is_relative_to, installed))]
    tests = [it for it in own if it.name.startswith("test") or it.stem.endswith("_test")]
    return (tests or own or files[:1])[-1], shlex.join([sys.executable, *sys.orig_argv[1:]])
